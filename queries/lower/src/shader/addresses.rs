//! Buffer device addresses. The passes leave an `inttoptr` before each access, which alone knows the pointee.

use rspirv::spirv::{self, Capability, Op as Spv, StorageClass};
use spvd_ir::{Refusal, Type, Value};
use spvd_passes::spaces;

use crate::{
    Decoration, Global, Key, Keys, Needs, Version,
    code::words,
    writer::{Typed, Writer},
};

const CLASS: StorageClass = StorageClass::PhysicalStorageBuffer;

impl Writer<'_> {
    pub fn is_device_address(&self, ty: Type) -> bool {
        !self.cx.target.is_opencl() && ty == Type::Ptr(spaces::DEVICE_ADDRESS)
    }

    /// The pointee is the one member of a block, since only a member can be declared `Coherent`.
    pub fn device_pointer(&mut self, address: Value, pointee: Key) -> Result<Typed, Refusal> {
        self.cx.needs.capability(Capability::PhysicalStorageBufferAddresses);
        self.cx.extension_before(Version(5), "SPV_KHR_physical_storage_buffer");
        let lane = self.cx.member_type(pointee, 0).unwrap_or(pointee);
        if let Global::Int { bits, .. } | Global::Float { bits } = *self.cx.global(lane) {
            self.cx.allow_storage(StorageClass::StorageBuffer, |width| width == bits);
        }
        let offset = Decoration { member: Some(0), ..Decoration::new(spirv::Decoration::Offset, [0]) };
        let decorations = [offset, Decoration::new(spirv::Decoration::Block, [])].into();
        let block = self.cx.key(Global::Block { members: [pointee].into(), decorations, name: None, names: [].into() });
        let (address, first) = (self.value(address)?, self.cx.u32(0));
        let whole = self.op(Spv::ConvertUToPtr, self.cx.pointer_type(CLASS, block), words![address]);
        Ok(self.op(Spv::AccessChain, self.cx.pointer_type(CLASS, pointee), words![whole, first]))
    }
}

/// If `key` is a pointer to a block at a device address: the block, and what a module with these needs adds to it.
///
/// In the GLSL450 memory model, barriers and orderings cover plain accesses only to `Coherent` memory.
pub fn device_block_decoration(keys: &Keys, needs: &Needs, key: Key) -> Option<(Key, Decoration)> {
    let Global::Pointer { class: CLASS, pointee } = keys[key] else { return None };
    let coherent = Decoration { member: Some(0), ..Decoration::new(spirv::Decoration::Coherent, []) };
    (needs.orders_resources && matches!(keys[pointee], Global::Block { .. })).then_some((pointee, coherent))
}

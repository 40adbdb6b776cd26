//! The explicitly laid out types of buffers and push constants. No value has one of these types.

use rspirv::spirv::{self, Capability, StorageClass};
use spvd_ir::{Name, Refusal, refuse};
use spvd_passes::{Field, Shape, ShapeKind};

use crate::{Decoration, Global, Key, Version, context::Context, types::MAX_MEMBERS};

/// What each class needs to hold scalars of 8 and of 16 bits.
const NARROW_STORAGE: [(StorageClass, [Capability; 2]); 3] = [
    (StorageClass::StorageBuffer, [Capability::StorageBuffer8BitAccess, Capability::StorageBuffer16BitAccess]),
    (
        StorageClass::Uniform,
        [Capability::UniformAndStorageBuffer8BitAccess, Capability::UniformAndStorageBuffer16BitAccess],
    ),
    (StorageClass::PushConstant, [Capability::StoragePushConstant8, Capability::StoragePushConstant16]),
];

/// For each of those widths, its extension and the version that took that in.
const NARROW_WIDTHS: [(u16, &str, Version); 2] =
    [(8, "SPV_KHR_8bit_storage", Version(5)), (16, "SPV_KHR_16bit_storage", Version(3))];

impl Context<'_> {
    /// The outermost struct, whose members have `names` if there are any.
    pub(super) fn block_type(
        &mut self,
        shape: &Shape,
        class: StorageClass,
        is_read_only: bool,
        names: Box<[Option<Name>]>,
    ) -> Result<Key, Refusal> {
        let ShapeKind::Struct(fields) = &shape.kind else { unreachable!("a block's shape is a struct") };
        self.allow_shape(class, shape);
        let is_open = |shape: &Shape| matches!(shape.kind, ShapeKind::Sequence { length: 0, .. });
        let may_be_open = |field: &&Field| class == StorageClass::StorageBuffer && is_open(&field.shape);
        if fields.iter().filter(|field| !may_be_open(field)).any(|field| field.shape.contains(&is_open)) {
            refuse!("only the last member of a storage buffer can be an array of no fixed length");
        }
        let (members, mut decorations) = self.laid_out_members(fields, is_read_only)?;
        decorations.push(Decoration::new(spirv::Decoration::Block, []));
        Ok(self.key(Global::Block { members, decorations: decorations.into(), name: None, names }))
    }

    pub(super) fn allow_shape(&mut self, class: StorageClass, shape: &Shape) {
        self.allow_storage(class, |bits| shape.contains(&|shape| shape.ty.lane_bits() == bits));
    }

    /// Asks for what memory of `class` needs for the narrow scalars that it `holds`.
    pub(super) fn allow_storage(&mut self, class: StorageClass, holds: impl Fn(u16) -> bool) {
        let capabilities = NARROW_STORAGE.iter().filter(|row| row.0 == class).flat_map(|row| row.1);
        for (capability, (bits, extension, version)) in capabilities.zip(NARROW_WIDTHS) {
            if holds(bits) {
                self.needs.capability(capability);
                self.extension_before(version, extension);
            }
        }
    }

    /// Asks for an extension, unless the target has it built in.
    pub(super) fn extension_before(&mut self, version: Version, extension: &'static str) {
        if !self.target.has(version) {
            self.needs.extension(extension);
        }
    }

    fn laid_out_members(
        &mut self,
        fields: &[Field],
        is_read_only: bool,
    ) -> Result<(Box<[Key]>, Vec<Decoration>), Refusal> {
        if fields.len() > MAX_MEMBERS {
            refuse!("a struct has {} members, and SPIR-V's limit is {MAX_MEMBERS}", fields.len());
        }
        let mut by_offset: Vec<&Field> = fields.iter().collect();
        by_offset.sort_by_key(|field| field.host_offset);
        if let Some([_, second]) =
            by_offset.array_windows().find(|[a, b]| a.host_offset.saturating_add(a.shape.host_size()) > b.host_offset)
        {
            refuse!("a buffer's member at offset {} overlaps the one before it", second.host_offset);
        }
        let mut decorations = Vec::new();
        for (field, index) in fields.iter().zip(0..) {
            check_alignment(&field.shape, "member lies at offset", field.host_offset)?;
            let offset = Decoration::new(spirv::Decoration::Offset, [bytes(field.host_offset)?]);
            let read_only = is_read_only.then(|| Decoration::new(spirv::Decoration::NonWritable, []));
            decorations
                .extend([offset].into_iter().chain(read_only).map(|it| Decoration { member: Some(index), ..it }));
        }
        Ok((fields.iter().map(|field| self.laid_out(&field.shape)).collect::<Result<_, _>>()?, decorations))
    }

    fn laid_out(&mut self, shape: &Shape) -> Result<Key, Refusal> {
        let global = match &shape.kind {
            &ShapeKind::Sequence { ref element, length, host_stride, .. } if !shape.ty.is_vector() => {
                check_alignment(element, "array has the stride", host_stride)?;
                if host_stride < element.host_size() {
                    refuse!("the elements of a buffer's array overlap, with a stride of {host_stride}");
                }
                let (element, stride) = (self.laid_out(element)?, Some(bytes(host_stride)?));
                Global::Array { element, length: (length != 0).then_some(length), stride }
            }
            ShapeKind::Struct(fields) => {
                let (members, decorations) = self.laid_out_members(fields, false)?;
                Global::Struct { members, decorations: decorations.into() }
            }
            _ => return self.ty(shape.ty),
        };
        Ok(self.key(global))
    }
}

fn check_alignment(shape: &Shape, what: &str, place: u64) -> Result<(), Refusal> {
    let holds = |bytes: u64| shape.contains(&|shape| u64::from(shape.ty.lane_bits()) == 8 * bytes);
    match [8, 4, 2].into_iter().find(|&align| !place.is_multiple_of(align) && holds(align)) {
        Some(align) => refuse!("a buffer's {what} {place}, and Vulkan needs it aligned to {align}"),
        None => Ok(()),
    }
}

fn bytes(count: u64) -> Result<u32, Refusal> {
    match i32::try_from(count) {
        Ok(count) => Ok(count as u32),
        Err(_) => refuse!("a buffer's offsets and strides must be below 2 GiB"),
    }
}

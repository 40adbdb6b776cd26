//! A kernel module's variables.

use rspirv::spirv::{self, Capability, LinkageType, StorageClass};
use spvd_ir::{Linkage, Refusal, Space, Symbol, Value, VariableHeader, refuse};

use super::{
    long_arrays::{split_constant, split_type},
    types::storage_class,
};
use crate::{Declaration, Decoration, Global, Key, Target, context::Context, decorations::Decorated};

const CONSTANT_SPACE: Space = 2;

pub(crate) fn memory_decorations(constant: bool, align: u32) -> impl Iterator<Item = Decoration> {
    let constant = constant.then(|| Decoration::new(spirv::Decoration::Constant, []));
    constant.into_iter().chain((align != 0).then(|| Decoration::new(spirv::Decoration::Alignment, [align])))
}

/// No variable outside a function can be private or generic, so those of these spaces live in memory that can hold one.
/// So does a constant of local memory, which nothing could initialize.
pub(super) fn variable_class(target: &Target, space: Space, constant: bool) -> Result<StorageClass, Refusal> {
    Ok(match storage_class(target, space)? {
        StorageClass::Function | StorageClass::Workgroup if constant => storage_class(target, CONSTANT_SPACE)?,
        StorageClass::Function | StorageClass::Generic => StorageClass::CrossWorkgroup,
        class => class,
    })
}

impl Context<'_> {
    /// A variable's storage class and the type that it holds.
    pub(super) fn variable_type(
        &mut self,
        space: Space,
        variable: &VariableHeader,
    ) -> Result<(StorageClass, Key), Refusal> {
        let (class, stored) = (variable_class(self.target, space, variable.constant)?, self.storage_type(variable.ty));
        // Local memory has no initializer.
        let ty = if class == StorageClass::Workgroup { stored } else { split_type(self.pool, stored) };
        Ok((class, self.pointee_type(ty)?))
    }

    /// A constant as a variable holds it.
    pub(super) fn initial_value(&self, value: Value) -> Result<Value, Refusal> {
        self.storage_constant(value).map(|value| split_constant(self.pool, value))
    }

    pub fn kernel_variable(&mut self, symbol: Symbol) -> Result<Declaration, Refusal> {
        let header = self.env.header(symbol);
        let Some(variable) = header.variable() else { refuse!("`@{}` is no variable", header.name) };
        let (class, ty) = self.variable_type(header.space, variable)?;
        if variable.thread_local && !variable.constant && class != StorageClass::Input {
            refuse!("a kernel cannot have a `thread_local` variable: all work-items would share it");
        }
        if class == StorageClass::Workgroup
            && self
                .pool
                .contains(variable.ty, &|ty| self.pool.member_count(ty) == Some(0) && self.pool.member(ty, 0).is_some())
            && (!header.defined || self.layout.size(variable.ty) == 0)
        {
            refuse!(
                "`@{}` is local memory of no length, which a launch cannot size; make it a parameter of the kernel",
                header.name
            );
        }
        if self.target.constants_are_global && !header.defined && header.space == CONSTANT_SPACE {
            refuse!("`@{}` is imported as constant memory, which this module must keep in global memory", header.name);
        }
        let is_late = self.target.late_variables.contains(&symbol);
        self.needs.casts_constants |= is_late && class == StorageClass::UniformConstant;
        let initializer = match header.defined.then(|| self.env.initializer(symbol)).flatten() {
            Some(_) if is_late && class != StorageClass::Workgroup => Some(self.key(Global::Null(ty))),
            Some(value) if !value.is_undef() && class == StorageClass::Input => {
                refuse!("an input variable cannot have an initializer")
            }
            Some(value) if !value.is_undef() && !value.is_zero() && class == StorageClass::Workgroup => {
                refuse!("OpenCL does not initialize local memory; store this value in the kernel")
            }
            Some(value) if !value.is_undef() => {
                Some(self.initial_value(value).and_then(|value| self.constant_as(value, ty))?)
            }
            _ => None,
        };
        let linkage = match header.linkage {
            _ if !header.defined => Some(LinkageType::Import),
            Linkage::External | Linkage::Weak => Some(LinkageType::Export),
            _ => None,
        };
        if linkage.is_some() {
            self.needs.capability(Capability::Linkage);
        }
        let asked_for =
            self.decorations(header.attachment(self.pool, "spirv.Decorations"), Decorated::Variable(class))?;
        let is_import = |it: &Decoration| {
            it.kind == spirv::Decoration::LinkageAttributes && it.operands.last() == Some(&(LinkageType::Import as u32))
        };
        if initializer.is_some() && asked_for.iter().any(is_import) {
            refuse!("an imported variable cannot have an initializer");
        }
        let mut declaration = Declaration::variable(self.pointer_type(class, ty), class, initializer)
            .decorated(asked_for)
            .decorated(linkage.map(|linkage| Decoration::linkage(&header.name, linkage)))
            .decorated(memory_decorations(
                variable.constant && !is_late,
                self.storage_alignment(variable.ty, variable.align),
            ));
        declaration.details_mut().name = Some(header.name.clone());
        Ok(declaration)
    }
}

//! The way to the GPU's operations: `__spvd_apply`, as docs/interface.md describes it.
//!
//! Its name and its codes must be constants in the IR, so all that leads to a call is `#[inline(always)]`.

use core::ffi::{CStr, c_char};

use crate::{Scalar, ScalarOrVector};

unsafe extern "C" {
    pub fn __spvd_apply(name: *const c_char, ...);
}

/// Whether this build is for a GPU. If not, no call of `__spvd_apply` is compiled.
pub const IS_GPU: bool = cfg!(spvd);

#[inline(always)]
#[track_caller]
pub fn require_gpu() {
    if !IS_GPU {
        panic!("only a GPU can do this");
    }
}

/// A type's code, and what stands for the value.
pub type Operand<T> = (u32, T);

/// For an operation with no result.
pub const NOTHING: Operand<u32> = (0, 0);

/// The first `count` of the scalars at an address.
#[inline(always)]
pub fn lanes<S: Scalar>(first: *const S, count: u32) -> Operand<*const S> {
    (count << 16 | S::CODE, first)
}

#[inline(always)]
pub fn whole<T: ScalarOrVector>(value: *const T) -> Operand<*const T::Scalar> {
    lanes(value.cast(), T::N.get() as u32)
}

/// A word or a pointer that is passed as it is.
#[inline(always)]
pub fn direct<T>(value: T) -> Operand<T> {
    (0, value)
}

/// Runs an operation on a result and arguments, each of which is an [`Operand`] that is evaluated twice.
#[doc(hidden)]
#[macro_export]
macro_rules! __operate {
    ($name:expr $(, $operand:expr)*) => {{
        $crate::__private::require_gpu();
        if $crate::__private::IS_GPU {
            let name: &::core::ffi::CStr = $name;
            // SAFETY: spvd replaces the call, and checks the operands against the operation. Each address is that of
            // as many lanes as its code says.
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe { $crate::__private::__spvd_apply(name.as_ptr() $(, $operand.0, $operand.1)*) }
        }
    }};
}

/// The same, and gives a result of the type that is asked for.
macro_rules! compute {
    ($name:expr $(, $operand:expr)*) => {{
        let mut result = Default::default();
        $crate::__operate!($name, $crate::operation::whole(&raw mut result) $(, $operand)*);
        result
    }};
}

/// The same, with no result.
macro_rules! perform {
    ($name:expr $(, $operand:expr)*) => {
        $crate::__operate!($name, $crate::operation::NOTHING $(, $operand)*)
    };
}

#[inline(always)]
pub(crate) fn unary<T: ScalarOrVector, R: ScalarOrVector>(name: &CStr, value: T) -> R {
    compute!(name, whole(&value))
}

/// Prints through the validation layers' `debugPrintf`, with its formats: `%u`, `%d`, `%f`, `%v3f` and so on.
///
/// It prints nothing on the CPU.
#[macro_export]
macro_rules! debug_printf {
    (@bind $format:expr, [$($bound:ident)*]) => {
        if $crate::__private::IS_GPU {
            use $crate::__private::{NOTHING, direct, whole};
            $crate::__operate!(c"printf", NOTHING, direct(concat!($format, "\0").as_ptr()) $(, whole(&$bound))*)
        }
    };
    (@bind $format:expr, [$($bound:ident)*] $first:expr, $($rest:expr,)*) => {{
        let value = $first;
        $crate::debug_printf!(@bind $format, [$($bound)* value] $($rest,)*)
    }};
    ($format:expr $(, $value:expr)* $(,)?) => {
        $crate::debug_printf!(@bind $format, [] $($value,)*)
    };
}

/// As [`debug_printf!`], with a line break at the end.
#[macro_export]
macro_rules! debug_printfln {
    ($format:literal $(, $value:expr)* $(,)?) => {
        $crate::debug_printf!(concat!($format, "\n") $(, $value)*)
    };
}

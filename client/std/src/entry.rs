//! What `#[spirv(STAGE)]` adds to a function when it is built for a GPU.
//!
//! A wrapper with no parameters calls the function with the addresses of external variables. spvd then describes those
//! in the IR. Only the compiler knows their types, so spvd builds a tiny crate with debug information that calls
//! [`Probe::describe`], and reads the types of its calls of [`note`]. The shader's own crate needs no debug information.

use core::{ffi::CStr, marker::PhantomData, ptr};

use crate::{
    RuntimeArray, Scalar, TypedBuffer,
    operation::{direct, whole},
};

#[cfg(not(spvd))]
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ($($ignored:tt)*) => {};
}

#[cfg(spvd)]
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    (@path $function:ident) => { concat!(module_path!(), "::", stringify!($function)) };
    (@pass value $address:expr) => { ::core::ptr::read($address) };
    (@pass shared $address:expr) => { &*$address };
    (@pass exclusive $address:expr) => { &mut *$address };
    (@argument $function:ident $number:literal [$ty:ty] widened $($source:tt)*) => {
        $crate::__entry!(@argument $function $number [$ty] value $($source)*) as _
    };
    (@argument $function:ident $number:literal [$ty:ty] $way:ident constant($($constant:expr),*)) => {
        <$ty as $crate::__private::Specialized>::constant($($constant),*)
    };
    (@argument $function:ident $number:literal [$ty:ty] $way:ident $source:ident()) => {{
        unsafe extern "C" {
            #[link_name = concat!("__spvd_variable ", $crate::__entry!(@path $function), " ", $number)]
            static mut __SPVD_VARIABLE: [u8; 0];
        }
        $crate::__entry!(@pass $way $crate::__private::Parameter::<$ty>::$source((&raw mut __SPVD_VARIABLE).cast()))
    }};
    ($function:ident $entry:literal $(($(#[$cfg:meta])* $number:literal $about:literal [$ty:ty] $($rest:tt)*))*) => {
        #[allow(unused, non_local_definitions)]
        const _: () = {
            use $crate::__private::Contents as _;

            #[unsafe(export_name = concat!("__spvd_entry ", $crate::__entry!(@path $function)))]
            extern "C" fn __spvd_entry() {
                unsafe { $function($($(#[$cfg])* $crate::__entry!(@argument $function $number [$ty] $($rest)*)),*) }
            }

            pub struct SpvdLocal;

            impl $crate::__private::Probe<SpvdLocal>
                for $crate::__private::Entry<{ $crate::__private::id($crate::__entry!(@path $function)) }>
            {
                #[inline]
                fn describe() {
                    $crate::__private::note::<()>(concat!($crate::__entry!(@path $function), " ", $entry));
                    $($(#[$cfg])* $crate::__private::note::<*const $ty>($about);)*
                }
            }
        };
    };
}

/// Names an entry point from outside its crate, though it may be private.
pub struct Entry<const ID: u64>;

/// FNV-1a.
pub const fn id(path: &str) -> u64 {
    let (mut hash, mut bytes) = (0xCBF2_9CE4_8422_2325u64, path.as_bytes());
    while let [first, rest @ ..] = bytes {
        (hash, bytes) = ((hash ^ *first as u64).wrapping_mul(0x100_0000_01B3), rest);
    }
    hash
}

/// `Local` only satisfies the orphan rule. Each [`Entry`] has one implementation, so it is inferred.
pub trait Probe<Local> {
    fn describe();
}

#[inline(never)]
pub fn note<T>(_about: &'static str) {}

/// Gives the address of a parameter of type `T` from that of its variable.
pub struct Parameter<T: ?Sized>(PhantomData<T>);

impl<T> Parameter<T> {
    #[inline(always)]
    pub fn variable(variable: *mut u8) -> *mut T {
        variable.cast()
    }
}

/// What is the handles of buffers, rather than their contents.
pub trait Handles {}

impl<T: ?Sized> Handles for TypedBuffer<T> {}
impl<T: Handles> Handles for RuntimeArray<T> {}
impl<T: Handles, const N: usize> Handles for [T; N] {}

impl<T: Handles> Parameter<T> {
    /// Where this applies, it is chosen before [`Contents::buffer`].
    #[inline(always)]
    pub fn buffer(variable: *mut u8) -> *mut T {
        variable.cast()
    }
}

pub trait Contents<T: ?Sized> {
    /// # Safety
    ///
    /// `variable` holds the handle of a buffer.
    unsafe fn buffer(variable: *mut u8) -> *mut T;
}

impl<T> Contents<T> for Parameter<T> {
    #[inline(always)]
    unsafe fn buffer(variable: *mut u8) -> *mut T {
        unsafe extern "C" {
            fn __spvd_resource_getbasepointer(handle: u32) -> *mut u8;
        }
        crate::operation::require_gpu();
        // SAFETY: the caller promises a handle.
        if cfg!(spvd) { unsafe { __spvd_resource_getbasepointer(*variable.cast()).cast() } } else { ptr::null_mut() }
    }
}

impl<T> Contents<[T]> for Parameter<[T]> {
    #[inline(always)]
    unsafe fn buffer(variable: *mut u8) -> *mut [T] {
        // SAFETY: the caller promises a handle.
        let (handle, first) = unsafe { (*variable.cast::<u32>(), <Parameter<T> as Contents<T>>::buffer(variable)) };
        let length: u32 = compute!(c"resource.getdimensions.x", direct(handle));
        ptr::slice_from_raw_parts_mut(first, length as usize)
    }
}

/// What a specialization constant can be.
pub trait Specialized {
    fn constant(id: u32, default: f64, name: &CStr) -> Self;
}

#[inline(always)]
fn specialized<T: Scalar>(id: u32, default: T, name: &CStr, is_signed: bool) -> T {
    compute!(
        c"specialization.constant",
        direct(id),
        whole(&default),
        direct(name.as_ptr()),
        direct(u32::from(is_signed))
    )
}

macro_rules! specialized {
    ($($ty:ty: $signed:literal, $convert:expr;)*) => {
        $(impl Specialized for $ty {
            #[inline(always)]
            fn constant(id: u32, default: f64, name: &CStr) -> Self {
                specialized(id, $convert(default), name, $signed)
            }
        })*
    };
}

specialized! {
    u32: false, |default| default as u32;
    i32: true, |default| default as i32;
    f32: false, |default| default as f32;
    bool: false, |default| default != 0.0;
}

/// Each element takes the next id.
impl<const N: usize> Specialized for [u32; N] {
    #[inline(always)]
    fn constant(id: u32, default: f64, name: &CStr) -> Self {
        const { assert!(N <= 16, "a specialization constant has at most 16 elements") };
        let mut all = [0; N];
        // An id must be a constant, which a loop's counter is not.
        macro_rules! each {
            ($($index:literal)*) => {
                $(if let Some(element) = all.get_mut($index) {
                    *element = u32::constant(id + $index, default, name);
                })*
            };
        }
        each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        all
    }
}

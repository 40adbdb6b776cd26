//! Arrays of descriptors, and buffers as their elements.

use core::{
    marker::PhantomData,
    mem::MaybeUninit,
    ops::{Deref, DerefMut},
};

use crate::entry::{Contents, Parameter};

/// An array of descriptors whose length only the host knows.
#[repr(C)]
pub struct RuntimeArray<T>([T; 0]);

impl<T> RuntimeArray<T> {
    /// One element. If invocations differ in `index`, pass it through [`non_uniform`](crate::arch::non_uniform).
    ///
    /// # Safety
    ///
    /// The array has such an element.
    #[inline(always)]
    pub unsafe fn index(&self, index: usize) -> &T {
        // SAFETY: the caller promises it.
        unsafe { &*self.0.as_ptr().add(index) }
    }

    /// As [`Self::index`].
    ///
    /// # Safety
    ///
    /// The array has such an element.
    #[inline(always)]
    pub unsafe fn index_mut(&mut self, index: usize) -> &mut T {
        // SAFETY: the caller promises it.
        unsafe { &mut *self.0.as_mut_ptr().add(index) }
    }
}

/// A buffer that holds a `T`, for arrays of buffers: `RuntimeArray<TypedBuffer<[u32]>>`.
#[repr(C)]
pub struct TypedBuffer<T: ?Sized> {
    handle: MaybeUninit<u32>,
    /// Unlike a `PhantomData<T>`, it shows a slice as one in the debug information.
    contents: PhantomData<*const T>,
}

impl<T: ?Sized> Deref for TypedBuffer<T>
where
    Parameter<T>: Contents<T>,
{
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: only an entry point's wrapper makes one, from a buffer's variable.
        unsafe { &*<Parameter<T> as Contents<T>>::buffer(self.handle.as_ptr().cast_mut().cast()) }
    }
}

impl<T: ?Sized> DerefMut for TypedBuffer<T>
where
    Parameter<T>: Contents<T>,
{
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *<Parameter<T> as Contents<T>>::buffer(self.handle.as_mut_ptr().cast()) }
    }
}

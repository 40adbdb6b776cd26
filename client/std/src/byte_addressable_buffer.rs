//! Values of any type in a buffer of words.

/// A slice of words that is read and written by byte offsets, each a multiple of 4.
#[repr(transparent)]
pub struct ByteAddressableBuffer<T> {
    /// The words.
    pub data: T,
}

#[inline]
#[track_caller]
fn check<T>(words: &[u32], byte_index: u32) {
    assert!(byte_index.is_multiple_of(4), "the offset is not that of a word");
    assert!(byte_index as usize / 4 + size_of::<T>().div_ceil(4) <= words.len(), "the value ends past the buffer");
}

/// Both kinds of buffer can be read.
macro_rules! loads {
    () => {
        /// The value at an offset. It panics if that is not in the buffer.
        ///
        /// # Safety
        ///
        /// The bytes there are a valid `T`.
        #[inline]
        #[track_caller]
        pub unsafe fn load<T>(&self, byte_index: u32) -> T {
            check::<T>(self.data, byte_index);
            // SAFETY: it was checked.
            unsafe { self.load_unchecked(byte_index) }
        }

        /// The value at an offset.
        ///
        /// # Safety
        ///
        /// The bytes there are in the buffer, and are a valid `T`.
        #[inline]
        pub unsafe fn load_unchecked<T>(&self, byte_index: u32) -> T {
            // SAFETY: the caller promises it.
            unsafe { self.data.as_ptr().add(byte_index as usize / 4).cast::<T>().read_unaligned() }
        }
    };
}

impl<'a> ByteAddressableBuffer<&'a [u32]> {
    /// One that can only be read.
    #[inline]
    pub fn from_slice(data: &'a [u32]) -> Self {
        Self { data }
    }

    loads!();
}

impl<'a> ByteAddressableBuffer<&'a mut [u32]> {
    /// One that can be written too.
    #[inline]
    pub fn from_mut_slice(data: &'a mut [u32]) -> Self {
        Self { data }
    }

    /// The older name of [`Self::from_mut_slice`].
    #[inline]
    pub fn new(data: &'a mut [u32]) -> Self {
        Self { data }
    }

    /// The same words, only to be read.
    #[inline]
    pub fn as_ref(&self) -> ByteAddressableBuffer<&[u32]> {
        ByteAddressableBuffer { data: self.data }
    }

    loads!();

    /// Writes a value at an offset. It panics if that is not in the buffer.
    ///
    /// # Safety
    ///
    /// No word is read that has padding of the value in it.
    #[inline]
    #[track_caller]
    pub unsafe fn store<T>(&mut self, byte_index: u32, value: T) {
        check::<T>(self.data, byte_index);
        // SAFETY: it was checked.
        unsafe { self.store_unchecked(byte_index, value) }
    }

    /// Writes a value at an offset.
    ///
    /// # Safety
    ///
    /// As for [`Self::store`], and the bytes are in the buffer.
    #[inline]
    pub unsafe fn store_unchecked<T>(&mut self, byte_index: u32, value: T) {
        // SAFETY: the caller promises it.
        unsafe { self.data.as_mut_ptr().add(byte_index as usize / 4).cast::<T>().write_unaligned(value) }
    }
}

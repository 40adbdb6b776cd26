//! mimalloc, with the first few middle-sized blocks packed together.
//!
//! mimalloc gives each size over 8 KB a page of 512 KB or more, on huge pages that the system must clear.
//! A small build uses a block or two of many such sizes, and clearing their pages took a tenth of its time.
#![allow(unsafe_code, reason = "an allocator; docs/performance.md has the measured gain")]

use std::{
    alloc::{GlobalAlloc, Layout},
    ops::RangeInclusive,
    ptr,
    sync::{
        Once,
        atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed},
    },
};

use mimalloc::MiMalloc;

const PACKED_SIZES: RangeInclusive<usize> = 8193..=512 << 10;
const ALIGN: usize = 64;
/// Blocks in the region are never reused, so this is also the most that it can waste.
const REGION: Layout = Layout::new::<[Aligned; (1 << 20) / ALIGN]>();

#[repr(align(64))]
struct Aligned(#[expect(dead_code, reason = "it only gives the size")] [u8; ALIGN]);

pub struct Allocator {
    reserved: Once,
    /// Null until it is first wanted, and if it cannot be had.
    region: AtomicPtr<u8>,
    used: AtomicUsize,
}

impl Allocator {
    pub const fn new() -> Self {
        Self { reserved: Once::new(), region: AtomicPtr::new(ptr::null_mut()), used: AtomicUsize::new(0) }
    }

    /// A part of the region that no one else has, if the block is one to pack and there is room.
    #[inline]
    fn pack(&self, layout: Layout) -> Option<*mut u8> {
        if !PACKED_SIZES.contains(&layout.size()) || layout.align() > ALIGN {
            return None;
        }
        let grow = |used: usize| Some(used + layout.size().next_multiple_of(ALIGN)).filter(|&end| end <= REGION.size());
        let offset = self.used.fetch_update(Relaxed, Relaxed, grow).ok()?;
        // SAFETY: the region's size is not zero.
        self.reserved.call_once(|| self.region.store(unsafe { MiMalloc.alloc(REGION) }, Relaxed));
        let region = self.region.load(Relaxed);
        (!region.is_null()).then(|| region.wrapping_add(offset))
    }

    #[inline]
    fn is_packed(&self, block: *mut u8, layout: Layout) -> bool {
        PACKED_SIZES.contains(&layout.size()) && {
            let region = self.region.load(Relaxed);
            !region.is_null() && block.addr().wrapping_sub(region.addr()) < REGION.size()
        }
    }
}

// SAFETY: a block is either an aligned part of the region, given out once, or mimalloc's and handed back to it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that mimalloc needs.
        self.pack(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !self.is_packed(block, layout) {
            // SAFETY: any other block came from mimalloc, with this layout.
            unsafe { MiMalloc.dealloc(block, layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `size` makes a layout, and that `block` is live with `layout`.
        // A new block overlaps no live one.
        unsafe {
            let resized = Layout::from_size_align_unchecked(size, layout.align());
            let new = match self.pack(resized) {
                Some(packed) => packed,
                None if self.is_packed(block, layout) => MiMalloc.alloc(resized),
                None => return MiMalloc.realloc(block, layout, size),
            };
            if !new.is_null() {
                ptr::copy_nonoverlapping(block, new, layout.size().min(size));
                self.dealloc(block, layout);
            }
            new
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn blocks_keep_their_bytes_as_they_grow_into_and_out_of_the_region() {
        let mut blocks = [Vec::new(), Vec::new()];
        for n in 0..1_000_000u32 {
            blocks[0].push(n);
            blocks[1].push(!n);
        }
        blocks.iter_mut().for_each(|block| block.truncate(5000));
        blocks.iter_mut().for_each(Vec::shrink_to_fit);
        assert!((0..5000).all(|n| blocks[0][n as usize] == n && blocks[1][n as usize] == !n));
    }
}

//! A dense heap for the start of the process, with mimalloc behind it.
//!
//! mimalloc gives each size its own page in each thread, on huge pages that the system must clear. A short build
//! fills a quarter of those, and clearing them took a fifth of its time. Here all sizes share a huge page.
#![allow(unsafe_code, reason = "an allocator; docs/performance.md has the measured gain")]

use std::{
    alloc::{GlobalAlloc, Layout},
    cell::{Cell, UnsafeCell},
    ptr::{self, NonNull},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use mimalloc::MiMalloc;

/// A thread takes a huge page at a time, so that none waits while another's is cleared.
const CHUNK: usize = 2 << 20;
const CHUNKS: usize = 32;
const LARGEST: usize = CHUNK / 4;
/// Every block's size and address are multiples of this.
const UNIT: usize = 16;

/// With room to align the first chunk. It takes no memory until it is touched.
struct Region(UnsafeCell<[u8; (CHUNKS + 1) * CHUNK]>);

// SAFETY: each chunk goes to one thread, which gives each part of it to one owner at a time.
unsafe impl Sync for Region {}

static REGION: Region = Region(UnsafeCell::new([0; _]));
static CHUNKS_TAKEN: AtomicUsize = AtomicUsize::new(0);

type FreeList = Option<NonNull<u8>>;

struct ThreadHeap {
    /// By size class. A free block starts with the rest of its list.
    free: [Cell<FreeList>; class(LARGEST).0 + 1],
    /// The unused part of the thread's chunk, as offsets into the region.
    unused: Cell<(usize, usize)>,
}

thread_local! {
    static HEAP: ThreadHeap = const { ThreadHeap { free: [const { Cell::new(None) }; _], unused: Cell::new((0, 0)) } };
}

/// The class of a size that is not zero, and the size of that class's blocks. There are four to each doubling.
const fn class(size: usize) -> (usize, usize) {
    let units = (size - 1) / UNIT;
    let shift = (units | 4).ilog2() as usize - 2;
    (4 * shift + (units >> shift), (((units >> shift) + 1) << shift) * UNIT)
}

impl Region {
    fn at(&self, offset: usize) -> *mut u8 {
        self.0.get().cast::<u8>().wrapping_add(offset)
    }

    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.at(0).addr()) < size_of::<Self>()
    }
}

impl ThreadHeap {
    #[inline]
    fn take(&self, layout: Layout) -> FreeList {
        let (class, size) = class(layout.size());
        let list = self.free.get(class)?;
        match list.get().filter(|_| layout.align() <= UNIT) {
            // SAFETY: `dealloc` wrote the rest of the list there, and nothing has owned the block since.
            Some(block) => list.replace(unsafe { block.cast::<FreeList>().read() }),
            None => self.carve(size, layout.align()),
        }
    }

    #[inline(never)]
    fn carve(&self, size: usize, align: usize) -> FreeList {
        let (start, end) = self.unused.get();
        let start = start + (REGION.at(start).addr().wrapping_neg() & (align - 1));
        if start + size <= end {
            self.unused.set((start + size, end));
            return NonNull::new(REGION.at(start));
        }
        let one_more = |taken: usize| (taken < CHUNKS && align <= CHUNK).then_some(taken + 1);
        let start =
            REGION.at(0).align_offset(CHUNK) + CHUNKS_TAKEN.fetch_update(Relaxed, Relaxed, one_more).ok()? * CHUNK;
        // SAFETY: the advice changes no byte of the chunk.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(REGION.at(start).cast(), CHUNK, libc::MADV_HUGEPAGE)
        };
        self.unused.set((start + size, start + CHUNK));
        NonNull::new(REGION.at(start))
    }
}

pub struct Allocator;

impl Allocator {
    /// Leaves the rest of the process to mimalloc, which returns memory to the system and moves it between threads.
    pub fn settle() {
        CHUNKS_TAKEN.store(CHUNKS, Relaxed);
        HEAP.with(|heap| heap.unused.take());
    }
}

// SAFETY: a block is either an aligned part of the region with the size of its class, which is on a free list
// only while no one owns it, or mimalloc's and handed back to it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that mimalloc needs.
        HEAP.with(|heap| heap.take(layout)).map_or_else(|| unsafe { MiMalloc.alloc(layout) }, NonNull::as_ptr)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: a block of the region has the room and the alignment for a pointer. Any other came from mimalloc.
        unsafe {
            if !REGION.holds(block) {
                return MiMalloc.dealloc(block, layout);
            }
            let rest = HEAP.with(|heap| heap.free[class(layout.size()).0].replace(NonNull::new(block)));
            block.cast::<FreeList>().write(rest);
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `size` makes a layout, and that `block` is live with `layout`.
        // A new block overlaps no live one.
        unsafe {
            if !REGION.holds(block) {
                return MiMalloc.realloc(block, layout, size);
            }
            if class(size) == class(layout.size()) {
                return block;
            }
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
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
    use super::*;

    #[test]
    fn a_class_has_one_size_which_holds_all_of_its_blocks() {
        for size in 1..=LARGEST {
            let (index, room) = class(size);
            assert!(room >= size && room % UNIT == 0 && class(room) == (index, room), "{size}");
            assert_eq!(class(room + 1).0, index + 1);
        }
    }

    #[test]
    fn blocks_keep_their_bytes_as_they_grow_out_of_the_region_and_change_threads() {
        let fill = |mask: u32| (0..1_000_000).filter(|_| true).map(|n| n ^ mask).collect::<Vec<_>>();
        let boxes = std::thread::spawn(move || (fill(!0), Vec::from_iter((0..5000).map(Box::new))));
        let (mut plain, (inverted, mut boxes)) = (fill(0), boxes.join().unwrap());
        boxes.retain(|n| **n % 2 == 0);
        boxes.extend((0..2500).map(|n| Box::new(2 * n + 1)));
        boxes.sort();
        plain.truncate(5000);
        plain.shrink_to_fit();
        assert!((0..5000).all(|n| [plain[n as usize], !inverted[n as usize], *boxes[n as usize]] == [n; 3]));
    }

    #[test]
    fn a_block_has_the_alignment_that_it_asks_for() {
        #[repr(align(256))]
        struct Aligned(#[expect(dead_code, reason = "it only gives the size")] u8);
        let blocks: Vec<_> = (0..100).map(|n| (Box::new(n), Box::new(Aligned(n)))).collect();
        assert!(blocks.iter().all(|(_, block)| ptr::from_ref(&**block).is_aligned()));
    }
}

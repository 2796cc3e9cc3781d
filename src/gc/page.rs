//! Pages of equal cells, and the chunks of address space that hold them.
//!
//! A chunk starts with the headers of all its pages. At the start of each page they would all compete for the same few
//! cache sets, and marking reads one for every reference.

use std::ptr::{self, NonNull};

pub const PAGE_SIZE: usize = 1 << 15;
const CHUNK_SIZE: usize = 1 << 22;
const PAGES: usize = CHUNK_SIZE / PAGE_SIZE;
/// How many pages of a chunk its headers take.
const HEADER_PAGES: usize = (PAGES * size_of::<Header>()).div_ceil(PAGE_SIZE);
const BITMAP_WORDS: usize = PAGE_SIZE / 32 / 64;
const ADDRESS_BITS: usize = 47;

const CELL_SIZES: [usize; 24] = [
    32, 48, 64, 80, 96, 112, 128, 160, 192, 256, 320, 384, 512, 640, 768, 1024, 1280, 1536, 2048, 2720, 4096, 5456,
    8192, 16384,
];

/// The largest object. A larger buffer comes from the system allocator.
pub const MAX_CELL: usize = CELL_SIZES[CELL_SIZES.len() - 1];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Kind {
    Object,
    /// A buffer of references. Its owner traces them, unless only a conservative root reaches it.
    Words,
    Bytes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SizeClass(u8);

impl SizeClass {
    pub const COUNT: usize = CELL_SIZES.len();

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The smallest class that holds `size` bytes, which must be at most [`MAX_CELL`].
    #[inline(always)]
    pub const fn holding(size: usize) -> Self {
        const BY_SIXTEENTH: [u8; MAX_CELL / 16 + 1] = {
            let mut table = [0; MAX_CELL / 16 + 1];
            let (mut at, mut class) = (0, 0);
            while at < table.len() {
                class += (at * 16 > CELL_SIZES[class]) as usize;
                table[at] = class as u8;
                at += 1;
            }
            table
        };
        let table: &'static [u8] = &BY_SIXTEENTH;
        Self(table[size.div_ceil(16)])
    }

    #[inline(always)]
    pub const fn size(self) -> usize {
        let sizes: &'static [usize] = &CELL_SIZES;
        sizes[self.0 as usize]
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub struct Bitmap(pub [u64; BITMAP_WORDS]);

impl Bitmap {
    pub const EMPTY: Self = Self([0; BITMAP_WORDS]);

    #[inline(always)]
    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64 % BITMAP_WORDS] >> (index % 64) & 1 != 0
    }

    /// Sets a bit, and says whether it was clear.
    #[inline(always)]
    pub fn insert(&mut self, index: usize) -> bool {
        let (word, bit) = (&mut self.0[index / 64 % BITMAP_WORDS], 1 << (index % 64));
        let fresh = *word & bit == 0;
        *word |= bit;
        fresh
    }

    pub fn fill(&mut self, mut from: usize, to: usize, value: bool) {
        while from < to {
            let count = (64 - from % 64).min(to - from);
            let mask = (u64::MAX >> (64 - count)) << (from % 64);
            let word = &mut self.0[from / 64];
            *word = if value { *word | mask } else { *word & !mask };
            from += count;
        }
    }

    /// The first index in `from..limit` whose bit is `value`, or else `limit`.
    pub fn find(&self, mut from: usize, limit: usize, value: bool) -> usize {
        while from < limit {
            let word = if value { self.0[from / 64] } else { !self.0[from / 64] } >> (from % 64);
            if word != 0 {
                return (from + word.trailing_zeros() as usize).min(limit);
            }
            from = (from / 64 + 1) * 64;
        }
        limit
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn without(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= !other);
        self
    }

    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (at, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(at * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

/// All zero is a valid header of a page with no cells.
#[repr(C, align(64))]
pub struct Header {
    pub cell_size: u32,
    /// `2^32 / cell_size`, rounded up: exact for every offset within a page.
    reciprocal: u32,
    pub cell_count: u32,
    /// The cells that were marked when the page was last swept.
    pub survivors: u32,
    pub kind: Kind,
    pub class: SizeClass,
    pub marked: Bitmap,
    /// Survived the last collection or was handed out since. Only these cells count for conservative roots.
    pub allocated: Bitmap,
    pub needs_finalizer: Bitmap,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Page(NonNull<u8>);

impl Page {
    /// # Safety
    /// `address` lies in a chunk.
    #[inline(always)]
    pub unsafe fn containing(address: usize) -> Self {
        // SAFETY: no chunk is at address zero.
        Self(unsafe { NonNull::new_unchecked((address & !(PAGE_SIZE - 1)) as *mut u8) })
    }

    /// The borrow must end before the client is called.
    #[inline(always)]
    pub fn header<'a>(self) -> &'a mut Header {
        let start = self.0.as_ptr() as usize;
        // SAFETY: no page is kept once its chunk is unmapped, and the heap's lock excludes other threads.
        unsafe { &mut *((start & !(CHUNK_SIZE - 1)) as *mut Header).add(start / PAGE_SIZE % PAGES) }
    }

    pub fn format(self, kind: Kind, class: SizeClass) {
        if self.header().cell_size == 0 {
            // One call costs less than a fault for each of the system's pages.
            // SAFETY: the page is mapped, and this changes no contents.
            unsafe { libc::madvise(self.0.as_ptr().cast(), PAGE_SIZE, libc::MADV_POPULATE_WRITE) };
        }
        let size = class.size();
        *self.header() = Header {
            cell_size: size as u32,
            reciprocal: (1u64 << 32).div_ceil(size as u64) as u32,
            cell_count: (PAGE_SIZE / size) as u32,
            survivors: 0,
            kind,
            class,
            marked: Bitmap::EMPTY,
            allocated: Bitmap::EMPTY,
            needs_finalizer: Bitmap::EMPTY,
        };
    }

    pub fn is_mapped(self) -> bool {
        is_in_chunk(self.0.as_ptr() as usize)
    }

    /// Lets the system take back the memory of an empty page.
    pub fn release(self) {
        self.header().cell_size = 0;
        // SAFETY: the page holds no cell.
        unsafe { libc::madvise(self.0.as_ptr().cast(), PAGE_SIZE, libc::MADV_DONTNEED) };
    }

    #[inline(always)]
    pub fn cell(self, index: usize) -> usize {
        self.0.as_ptr() as usize + index * self.header().cell_size as usize
    }

    /// The index of the cell around an address in this page.
    #[inline(always)]
    pub fn index_of(self, address: usize) -> usize {
        (address % PAGE_SIZE * self.header().reciprocal as usize) >> 32
    }

    /// The allocated cell around any word.
    #[inline]
    pub fn find(address: usize) -> Option<(Self, usize)> {
        if !is_in_chunk(address) {
            return None;
        }
        // SAFETY: checked above.
        let page = unsafe { Self::containing(address) };
        let index = page.index_of(address);
        page.header().allocated.get(index).then_some((page, index))
    }
}

/// One bit for each possible chunk. The untouched part costs no memory.
static mut CHUNKS: [u8; (1 << ADDRESS_BITS) / CHUNK_SIZE / 8] = [0; _];

#[inline(always)]
pub fn is_in_chunk(address: usize) -> bool {
    let chunk = address / CHUNK_SIZE;
    // SAFETY: the heap's lock guards the table.
    address >> ADDRESS_BITS == 0 && unsafe { CHUNKS[chunk / 8] } >> (chunk % 8) & 1 != 0
}

/// Maps a new chunk and returns its pages, last first.
pub fn map_chunk(huge_pages: bool) -> Option<impl Iterator<Item = Page>> {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a fresh anonymous mapping, of which we keep the aligned part; the heap's lock guards the table.
    unsafe {
        let mapped = libc::mmap(ptr::null_mut(), 2 * CHUNK_SIZE, protection, flags, -1, 0);
        if mapped == libc::MAP_FAILED {
            return None;
        }
        let start = (mapped as usize).next_multiple_of(CHUNK_SIZE);
        libc::munmap(mapped, start - mapped as usize);
        libc::munmap((start + CHUNK_SIZE) as *mut _, mapped as usize + CHUNK_SIZE - start);
        if huge_pages {
            libc::madvise(start as *mut _, CHUNK_SIZE, libc::MADV_HUGEPAGE);
        }
        CHUNKS[start / CHUNK_SIZE / 8] |= 1 << (start / CHUNK_SIZE % 8);
        Some((HEADER_PAGES..PAGES).rev().map(move |index| Page::containing(start + index * PAGE_SIZE)))
    }
}

/// Unmaps each chunk that has all its pages among the empty `pages`, and takes those out of the list.
pub fn unmap_whole_chunks(pages: &mut Vec<Page>) {
    let chunk_of = |page: &Page| page.0.as_ptr() as usize / CHUNK_SIZE;
    pages.sort_unstable_by_key(|page| std::cmp::Reverse(page.0));
    for whole in pages.chunk_by(|a, b| chunk_of(a) == chunk_of(b)).filter(|run| run.len() == PAGES - HEADER_PAGES) {
        let chunk = chunk_of(&whole[0]);
        // SAFETY: the chunk holds no cell; the heap's lock guards the table.
        unsafe {
            CHUNKS[chunk / 8] &= !(1 << (chunk % 8));
            libc::munmap((chunk * CHUNK_SIZE) as *mut _, CHUNK_SIZE);
        }
    }
    pages.retain(|page| page.is_mapped());
}

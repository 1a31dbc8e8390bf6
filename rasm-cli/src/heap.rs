//! Asks for glibc's heap in huge pages. On macro-heavy code, faulting in small ones takes a tenth of the time.

#![allow(unsafe_code)]

/// Does nothing where the kernel has no such pages.
pub fn use_huge_pages() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Address space, which takes no memory until it is used. Vectors that grow in it leave holes, so it is small.
    const RESERVE: usize = 4 * HUGE_PAGE;
    /// Larger blocks get mappings of their own, which grow without a copy.
    const LARGEST_BLOCK: usize = 1 << 20;

    // SAFETY: Each parameter is a number of bytes, and no other thread is allocating.
    let set = |parameter, bytes: usize| unsafe { libc::mallopt(parameter, bytes as libc::c_int) };
    // The reserve must come from the heap, and stay there once it is given back.
    set(libc::M_TRIM_THRESHOLD, 2 * RESERVE);
    set(libc::M_MMAP_THRESHOLD, RESERVE + HUGE_PAGE);
    let mut block = Vec::<u8>::new();
    if block.try_reserve_exact(RESERVE).is_ok() {
        // At least one byte is kept, since an empty block would be freed whole.
        let skipped = block.as_ptr().wrapping_add(1).align_offset(HUGE_PAGE) + 1;
        let aligned = &mut block.spare_capacity_mut()[skipped..];
        // SAFETY: The pages are this block's, and the advice changes nothing in them.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), aligned.len(), libc::MADV_HUGEPAGE) };
        // The allocator gets the rest back, and serves from there.
        block.shrink_to(skipped);
        std::mem::forget(block);
    }
    set(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
}

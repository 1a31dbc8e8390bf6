//! The growable array of the hot loops. Unoptimised, `Vec` pays several calls for each push and each index.

use std::ops::{Index, IndexMut};

pub(super) struct Buffer<T> {
    /// Those past `len` are left over, and mean nothing.
    items: Box<[T]>,
    len: usize,
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Buffer { items: Box::new([]), len: 0 }
    }
}

impl<T: Copy> Buffer<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len == self.items.len() {
            // A copy goes to the call, so that `item` can stay in registers.
            self.grow(&[item]);
        }
        self.items[self.len] = item;
        self.len += 1;
    }

    pub fn extend(&mut self, items: &[T]) {
        let end = self.len + items.len();
        if end > self.items.len() {
            self.grow(items);
        }
        self.items[self.len..end].copy_from_slice(items);
        self.len = end;
    }

    /// Holds just `items` from now on. If it must grow for that, it gets no room to spare.
    #[inline(always)]
    pub fn replace(&mut self, items: &[T]) {
        if items.len() > self.items.len() {
            self.items = items.into();
        } else if let [only] = items {
            self.items[0] = *only;
        } else {
            self.items[..items.len()].copy_from_slice(items);
        }
        self.len = items.len();
    }

    /// Makes room for some `more` items.
    #[cold]
    fn grow(&mut self, more: &[T]) {
        const FIRST_CAPACITY: usize = 16;
        let (needed, filler) = (self.len + more.len(), more[0]);
        if needed <= FIRST_CAPACITY && self.items.is_empty() {
            self.items = Box::new([filler; FIRST_CAPACITY]);
            return;
        }
        let mut items = std::mem::take(&mut self.items).into_vec();
        let capacity = needed.max(items.len() + items.len() / 2 + FIRST_CAPACITY);
        items.reserve_exact(capacity - items.len());
        items.push(filler);
        while items.len() < capacity {
            items.extend_from_within(..items.len().min(capacity - items.len()));
        }
        self.items = items.into();
    }

    /// Drops the items from `len` on.
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        debug_assert!(len <= self.len);
        self.len = len;
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn all(&self) -> &[T] {
        &self.items[..self.len]
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }

    #[inline(always)]
    pub fn slice(&self, extent: Extent) -> &[T] {
        debug_assert!(extent.end() <= self.len);
        &self.items[extent.start()..extent.end()]
    }

    /// The last item, which must exist.
    #[inline(always)]
    pub fn top(&mut self) -> &mut T {
        &mut self.items[self.len - 1]
    }

    /// Removes the last item, which must exist.
    #[inline(always)]
    pub fn pop(&mut self) -> T {
        self.len -= 1;
        self.items[self.len]
    }

    /// The bytes that it has allocated.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.items.len() * const { size_of::<T>() }
    }
}

impl<T> Index<usize> for Buffer<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        debug_assert!(index < self.len);
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Buffer<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        debug_assert!(index < self.len);
        &mut self.items[index]
    }
}

/// A stretch of tokens, lines or bytes. Unlike a range, it is `Copy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Extent {
    start: u32,
    end: u32,
}

impl Extent {
    pub const EMPTY: Extent = Extent { start: 0, end: 0 };

    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Self {
        debug_assert!(start <= end);
        Extent { start: start as u32, end: end as u32 }
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        self.start as usize
    }

    #[inline(always)]
    pub fn end(self) -> usize {
        self.end as usize
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_keeps_the_items() {
        let mut buffer = Buffer::default();
        (0..100).for_each(|item| buffer.push(item));
        buffer.extend(&[7; 300]);
        assert_eq!((buffer.len(), buffer[99], buffer.pop()), (400, 99, 7));
        assert_eq!(buffer.slice(Extent::new(98, 101)), [98, 99, 7]);
    }

    #[test]
    fn a_buffer_can_grow_from_any_size() {
        for (first, second) in [(0, 40), (3, 0), (3, 1), (16, 1)] {
            let mut buffer = Buffer::default();
            buffer.replace(&vec![1; first]);
            buffer.extend(&vec![2; second]);
            assert_eq!(buffer.all(), [vec![1; first], vec![2; second]].concat());
        }
    }

    #[test]
    fn replacing_takes_no_more_room_than_it_must() {
        let mut buffer = Buffer::default();
        for items in [&[1_u8, 2, 3][..], &[4], &[5, 6], &[]] {
            buffer.replace(items);
            assert_eq!((buffer.all(), buffer.size()), (items, 3));
        }
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "index < self.len"]
    fn a_dropped_item_cannot_be_read() {
        let mut buffer = Buffer::default();
        buffer.extend(&[1, 2]);
        buffer.truncate(1);
        let _ = buffer[1];
    }
}

//! One copy of the standard library's sort, for all that is not sorted often.
//!
//! Each type and key that `sort_by_key` meets compiles the whole algorithm again. Twenty of them took a tenth of the
//! core's compile time, which is part of every user's first build.

use std::cmp::Ordering;

pub(crate) trait SortRarely<T> {
    /// Does what `sort_by_key` does.
    fn sort_rarely<Key: Ord>(&mut self, key: impl Fn(&T) -> Key);
}

impl<T> SortRarely<T> for [T] {
    fn sort_rarely<Key: Ord>(&mut self, key: impl Fn(&T) -> Key) {
        for (first, second) in swaps(self.len(), &|first, second| key(&self[first]).cmp(&key(&self[second]))) {
            self.swap(first, second);
        }
    }
}

/// The swaps that put `length` items in order, given how those at two indices compare.
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&first, &second| compare(first, second));
    let mut swaps = Vec::new();
    for start in 0..length {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_stable_sort() {
        for length in 0..40_u32 {
            let items: Vec<(u32, u32)> = (0..length).map(|index| (index * 7919 % (length / 2 + 3), index)).collect();
            let (mut shared, mut plain) = (items.clone(), items);
            shared.sort_rarely(|item| item.0);
            plain.sort_by_key(|item| item.0);
            assert_eq!(shared, plain);
        }
    }
}

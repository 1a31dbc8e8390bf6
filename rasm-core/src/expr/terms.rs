//! Sums of things with whole factors.

use crate::sort::SortRarely;

/// Leaves each key once and in order, with the sum of its factors, unless that is zero.
pub(super) fn combine_like_terms<Key: Copy + Ord>(terms: &mut Vec<(Key, i64)>) {
    terms.sort_rarely(|term| term.0);
    terms.dedup_by(|next, kept| {
        let is_like = next.0 == kept.0;
        kept.1 = kept.1.wrapping_add(if is_like { next.1 } else { 0 });
        is_like
    });
    terms.retain(|term| term.1 != 0);
}

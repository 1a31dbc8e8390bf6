//! A map that keeps its entries in the order of their coming, so that the output never depends on a hash.
//!
//! Every type of key and value compiles a map of the standard library anew, and that is part of every user's first
//! build. These all share one.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};

#[derive(Debug)]
pub(super) struct Map<K, V = ()> {
    pub entries: Vec<(K, V)>,
    /// Where a key's hash is taken, it goes by the next number.
    positions: HashMap<u64, usize, BuildHasherDefault<Mixer>>,
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Map { entries: Vec::new(), positions: HashMap::default() }
    }
}

impl<K: Hash + Eq, V> Map<K, V> {
    /// The key's position among the entries, or else the number that it would go by.
    fn find(&self, key: &K) -> Result<usize, u64> {
        let mut mixer = Mixer::default();
        key.hash(&mut mixer);
        let mut number = mixer.finish();
        loop {
            match self.positions.get(&number) {
                Some(&position) if self.entries[position].0 == *key => return Ok(position),
                Some(_) => number = number.wrapping_add(1),
                None => return Err(number),
            }
        }
    }

    pub fn position(&self, key: &K) -> Option<usize> {
        self.find(key).ok()
    }

    pub fn contains(&self, key: &K) -> bool {
        self.find(key).is_ok()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        Some(&self.entries[self.position(key)?].1)
    }

    /// The key's position. A new key gets `value`.
    pub fn add(&mut self, key: K, value: V) -> usize {
        match self.find(&key) {
            Ok(position) => position,
            Err(number) => {
                self.positions.insert(number, self.entries.len());
                self.entries.push((key, value));
                self.entries.len() - 1
            }
        }
    }

    /// The key's value. A new key gets `value`.
    pub fn entry(&mut self, key: K, value: V) -> &mut V {
        let position = self.add(key, value);
        &mut self.entries[position].1
    }
}

/// The keys are a few small numbers, for which the default hasher would take longer than the analysis.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u8(byte);
        }
    }

    fn write_u8(&mut self, number: u8) {
        self.write_u64(number.into());
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_u64(&mut self, number: u64) {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        self.0 = (self.0 ^ number).wrapping_mul(GOLDEN_RATIO).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(PartialEq, Eq)]
    struct Colliding(u32);

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }

    #[test]
    fn keys_with_one_hash_stay_apart() {
        let mut map = Map::default();
        assert_eq!([7, 8, 7, 9].map(|key| map.add(Colliding(key), key + 1)), [0, 1, 0, 2]);
        assert_eq!([8, 9, 10].map(|key| map.get(&Colliding(key))), [Some(&9), Some(&10), None]);
    }
}

//! The interner: each distinct spelling gets a dense index, so that later stages look names up in plain vectors.

use super::{Integer, LexError, integer};

/// An interned spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name(pub u32);

/// The longest spelling that is kept as one number, with its last byte lowest. Nearly all are this short.
pub(super) const SHORT: usize = 8;

struct Entry {
    /// A short spelling itself, at the end. For any other, its offset in `long_spellings`.
    key: [u8; SHORT],
    length: u32,
    hash: u32,
    folded: Name,
    /// The value of a spelling that is a well-formed integer below [`NO_VALUE`].
    value: u32,
}

const NO_VALUE: u32 = u32::MAX;

/// A hash table of its own, because the standard one is several times slower when it is not optimised.
pub(crate) struct Names {
    long_spellings: Vec<u8>,
    entries: Vec<Entry>,
    /// Open addressing: `VACANT`, or an entry's index below its [`tag`]. The length is a power of two.
    slots: Vec<u32>,
    /// `VACANT` or the name of each number below [`DECIMALS`], once the slots are too many for the processor's cache.
    decimals: Vec<u32>,
}

/// These tokens have the first names, in this order.
pub(super) const PUNCTUATION: &[u8] = b",:()[]{}+-*";
pub(super) const DECIMALS: usize = 10_000;

const VACANT: u32 = u32::MAX;

impl Default for Names {
    fn default() -> Self {
        let (entries, slots) = (Vec::with_capacity(128), [VACANT; 256].into());
        let mut names = Names { long_spellings: Vec::new(), entries, slots, decimals: Vec::new() };
        for byte in PUNCTUATION {
            names.intern(&[*byte]);
        }
        names
    }
}

impl Names {
    pub fn intern(&mut self, text: &[u8]) -> Name {
        if text.len() > SHORT {
            return self.intern_long(text);
        }
        let (mut key, mut rest) = (0, text);
        while let [byte, tail @ ..] = rest {
            (key, rest) = (key << 8 | *byte as u64, tail);
        }
        self.intern_short(key, text.len())
    }

    /// Interns the `length` bytes that `key` is made of.
    #[inline(always)]
    pub(super) fn intern_short(&mut self, key: u64, length: usize) -> Name {
        // A new name with capitals brings its folded form along, which then finds its slot in the same cache line.
        const LOWER_CASE: u64 = u64::from_be_bytes([b'a' - b'A'; SHORT]);
        let hash = (mix(key | LOWER_CASE) >> 32) as u32;
        let (slots, entries) = (&*self.slots, &*self.entries);
        let (mut slot, tag) = (first_slot(hash, slots.len()), tag(hash, slots.len()));
        while slots[slot] != VACANT {
            let index = (slots[slot] ^ tag) as usize;
            if index < entries.len()
                && entries[index].length as usize == length
                && u64::from_be_bytes(entries[index].key) == key
            {
                return Name(index as u32);
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
        self.insert(&key.to_be_bytes()[SHORT - length..], key, hash, slot)
    }

    /// Interns `digits`, which spell `value` with no leading zero.
    #[inline(always)]
    pub(super) fn intern_decimal(&mut self, value: usize, digits: &[u8]) -> Name {
        if value >= self.decimals.len() {
            return self.intern(digits);
        }
        if self.decimals[value] == VACANT {
            self.decimals[value] = self.intern(digits).0;
        }
        Name(self.decimals[value])
    }

    fn intern_long(&mut self, text: &[u8]) -> Name {
        let hash = hash_long(text);
        let (mut slot, tag) = (first_slot(hash, self.slots.len()), tag(hash, self.slots.len()));
        while (*self.slots)[slot] != VACANT {
            let name = Name((*self.slots)[slot] ^ tag);
            if (name.0 as usize) < self.entries.len() && self.text(name) == text {
                return name;
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        let offset = self.long_spellings.len() as u64;
        self.long_spellings.extend_from_slice(text);
        self.insert(text, offset, hash, slot)
    }

    #[inline(never)]
    fn insert(&mut self, text: &[u8], key: u64, hash: u32, slot: usize) -> Name {
        let name = Name(self.entries.len() as u32);
        let value = match text {
            [b'0'..=b'9', ..] | [b'$', b'0'..=b'9', ..] => integer(text).ok().filter(|number| !number.overflowed),
            _ => None,
        };
        let value = value.and_then(|number| number.value.try_into().ok()).unwrap_or(NO_VALUE);
        self.entries.push(Entry { key: key.to_be_bytes(), length: text.len() as u32, hash, folded: name, value });
        self.slots[slot] = name.0 | tag(hash, self.slots.len());
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        if !matches!(text, [b'\'' | b'"' | b'`', ..]) && has_capital(text) {
            self.entries[name.0 as usize].folded = self.intern(&text.to_ascii_lowercase());
        }
        name
    }

    fn grow(&mut self) {
        const MANY_SLOTS: usize = 1 << 16;
        let factor = if self.slots.len() < MANY_SLOTS { 4 } else { 2 };
        self.slots = vec![VACANT; self.slots.len() * factor];
        if self.slots.len() == MANY_SLOTS {
            self.decimals = vec![VACANT; DECIMALS];
        }
        let mask = self.slots.len() - 1;
        for (index, entry) in self.entries.iter().enumerate() {
            let mut slot = first_slot(entry.hash, self.slots.len());
            while self.slots[slot] != VACANT {
                slot = (slot + 1) & mask;
            }
            self.slots[slot] = index as u32 | tag(entry.hash, self.slots.len());
        }
    }

    #[inline(always)]
    pub fn text(&self, name: Name) -> &[u8] {
        let entry = &(*self.entries)[name.0 as usize];
        let length = entry.length as usize;
        if length <= SHORT {
            return &entry.key[SHORT - length..];
        }
        let start = u64::from_be_bytes(entry.key) as usize;
        &self.long_spellings[start..start + length]
    }

    /// The spelling in lower case. A string is its own folded form.
    #[inline(always)]
    pub fn folded(&self, name: Name) -> Name {
        (*self.entries)[name.0 as usize].folded
    }

    /// What [`integer`] gives for the spelling, without reading it again.
    #[inline(always)]
    pub fn integer(&self, name: Name) -> Result<Integer, LexError> {
        match (*self.entries)[name.0 as usize].value {
            NO_VALUE => integer(self.text(name)),
            value => Ok(Integer { value: value as u64, overflowed: false }),
        }
    }

    /// How many names there are. Every name's index is below this.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// About how many bytes the names take.
    pub fn size(&self) -> usize {
        self.long_spellings.len() + size_of_val(&*self.entries) + size_of_val(&*self.slots)
    }

    /// The spelling for a message.
    pub fn show(&self, name: Name) -> String {
        String::from_utf8_lossy(self.text(name)).into_owned()
    }
}

#[inline(always)]
fn has_capital(mut text: &[u8]) -> bool {
    while let [byte, rest @ ..] = text
        && !byte.is_ascii_uppercase()
    {
        text = rest;
    }
    !text.is_empty()
}

/// Makes the high bits of the result depend on every bit of `word`.
#[inline(always)]
fn mix(word: u64) -> u64 {
    word.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The high bits choose the slot, since they are the best mixed.
#[inline(always)]
fn first_slot(hash: u32, slots: usize) -> usize {
    ((hash as u64 * slots as u64) >> 32) as usize
}

/// The bits of the hash that do not choose the slot, above any index. They spare a look at most entries that differ.
#[inline(always)]
fn tag(hash: u32, slots: usize) -> u32 {
    (hash as u64 * slots as u64) as u32
}

fn hash_long(text: &[u8]) -> u32 {
    let (mut hash, mut rest) = (text.len() as u64, text);
    while let [a, b, c, d, e, f, g, h, ref tail @ ..] = *rest {
        (hash, rest) = (mix(hash.rotate_left(23) ^ u64::from_le_bytes([a, b, c, d, e, f, g, h])), tail);
    }
    // The last word overlaps the one before it.
    let last = if let [.., a, b, c, d, e, f, g, h] = *text { u64::from_le_bytes([a, b, c, d, e, f, g, h]) } else { 0 };
    (mix(hash.rotate_left(23) ^ last) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_one_name_whatever_its_length() {
        let spellings: Vec<Vec<u8>> = (0..20)
            .flat_map(|length| (0..=255).map(move |byte| [vec![0; length], vec![byte]].concat()))
            .chain([Vec::new()])
            .collect();
        let mut names = Names::default();
        let first: Vec<Name> = spellings.iter().map(|spelling| names.intern(spelling)).collect();
        assert_eq!(names.len(), spellings.len());
        for (spelling, name) in spellings.iter().zip(first) {
            assert_eq!((names.intern(spelling), names.text(name)), (name, &spelling[..]));
            assert_eq!(names.text(names.folded(name)), spelling.to_ascii_lowercase());
        }
    }

    #[test]
    fn a_number_keeps_its_name_when_the_table_grows() {
        let mut names = Names::default();
        for value in (0..2 * DECIMALS).chain(0..2 * DECIMALS) {
            let digits = value.to_string();
            assert_eq!(names.intern_decimal(value, digits.as_bytes()), names.intern(digits.as_bytes()));
        }
        assert!(names.decimals.len() == DECIMALS && !names.decimals.contains(&VACANT));
    }

    #[test]
    fn a_remembered_integer_is_the_one_spelled() {
        let mut names = Names::default();
        for spelling in ["0", "$1f", "4294967294", "4294967295", "0x100000000", "99999999999999999999", "1z"] {
            let name = names.intern(spelling.as_bytes());
            let parts = |number: Integer| (number.value, number.overflowed);
            assert_eq!(names.integer(name).ok().map(parts), integer(spelling.as_bytes()).ok().map(parts));
        }
    }
}

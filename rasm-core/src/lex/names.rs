//! The interner: each distinct spelling gets a dense index, so that later stages look names up in plain vectors.

use super::{Integer, LexError, integer};

/// An interned spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name(pub u32);

/// The longest spelling that is kept as one number, with its last byte lowest. Nearly all are this short.
pub(super) const SHORT: usize = 8;
/// Literals up to this length are few, and come again.
const LONGEST_COMMON_LITERAL: usize = 4;
/// Setting this bit in each byte makes capitals small.
const IGNORING_CASE: u64 = u64::from_be_bytes([b'a' - b'A'; SHORT]);
const MINDING_CASE: u64 = 0;

struct Interned {
    /// A short spelling itself, at the end. For any other, its offset in `long_spellings`.
    key: [u8; SHORT],
    length: u32,
    hash: u32,
    caseless: Name,
    /// The value of a spelling that is a well-formed integer below [`NO_VALUE`].
    value: u32,
}

const NO_VALUE: u32 = u32::MAX;

/// Where a new spelling goes.
struct Vacancy {
    slot: usize,
    /// The first spelling that differs from it only in case.
    other_case: Option<Name>,
}

/// A hash table of its own, because the standard one is several times slower when it is not optimised.
pub(crate) struct Names {
    long_spellings: Vec<u8>,
    entries: Vec<Interned>,
    /// Open addressing: `VACANT`, or an entry's index below its [`tag`]. The length is a power of two.
    slots: Vec<u32>,
    /// `VACANT` or the name of each number below [`DECIMALS`], once the slots are too many for the processor's cache.
    decimals: Vec<u32>,
    /// The first of the names that only the latest line has.
    first_transient: Option<Name>,
}

/// These tokens have the first names, in this order.
pub(super) const PUNCTUATION: &[u8] = b",:()[]{}+-*";
pub(super) const DECIMALS: usize = 10_000;

const VACANT: u32 = u32::MAX;

impl Default for Names {
    fn default() -> Self {
        let (entries, slots) = (Vec::with_capacity(128), [VACANT; 256].into());
        let mut names =
            Names { long_spellings: Vec::new(), entries, slots, decimals: Vec::new(), first_transient: None };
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
        let hash = (mix(key | IGNORING_CASE) >> 32) as u32;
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
        self.insert_short(key, length, hash)
    }

    #[inline(never)]
    fn insert_short(&mut self, key: u64, length: usize, hash: u32) -> Name {
        let text = &key.to_be_bytes()[SHORT - length..];
        self.find(text, hash).unwrap_or_else(|Vacancy { slot, other_case }| self.insert(text, hash, slot, other_case))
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

    /// A long name can be spelled in countless cases, so only the first of them has the hash that ignores case.
    fn intern_long(&mut self, text: &[u8]) -> Name {
        let hash = hash_long(text, if is_string(text) { MINDING_CASE } else { IGNORING_CASE });
        let first = match self.find(text, hash) {
            Ok(name) => return name,
            Err(Vacancy { slot, other_case: None }) => return self.insert(text, hash, slot, None),
            Err(Vacancy { other_case, .. }) => other_case,
        };
        let hash = hash_long(text, MINDING_CASE);
        self.find(text, hash).unwrap_or_else(|Vacancy { slot, .. }| self.insert(text, hash, slot, first))
    }

    #[inline(always)]
    fn find(&self, text: &[u8], hash: u32) -> Result<Name, Vacancy> {
        let (slots, count, mut other_case) = (&*self.slots, self.entries.len(), None);
        let (mut slot, tag) = (first_slot(hash, slots.len()), tag(hash, slots.len()));
        while slots[slot] != VACANT {
            let name = Name(slots[slot] ^ tag);
            if (name.0 as usize) < count {
                if self.text(name) == text {
                    return Ok(name);
                } else if self.text(name).eq_ignore_ascii_case(text) && !is_string(text) {
                    other_case = Some(self.caseless(name));
                }
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
        Err(Vacancy { slot, other_case })
    }

    #[inline(never)]
    fn insert(&mut self, text: &[u8], hash: u32, slot: usize, other_case: Option<Name>) -> Name {
        let (name, length) = (Name(self.entries.len() as u32), text.len());
        let mut key = [0; SHORT];
        if length <= SHORT {
            key[SHORT - length..].copy_from_slice(text);
        } else {
            key = (self.long_spellings.len() as u64).to_be_bytes();
            self.long_spellings.extend_from_slice(text);
        }
        let value = match is_number(text).then(|| integer(text)) {
            Some(Ok(Integer { value, overflowed: false })) => value.try_into().unwrap_or(NO_VALUE),
            _ => NO_VALUE,
        };
        self.entries.push(Interned { key, length: length as u32, hash, caseless: other_case.unwrap_or(name), value });
        self.slots[slot] = name.0 | tag(hash, self.slots.len());
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        name
    }

    /// Says that nothing will keep the numbers and strings that came since there were `count` names.
    #[inline(always)]
    pub fn mark_transient(&mut self, count: usize) {
        if count < self.entries.len() {
            self.first_transient = Some(Name(count as u32));
        }
    }

    /// Takes those literals out again. A table of data can have millions, which would outweigh its bytes.
    #[inline(always)]
    pub fn forget_transient(&mut self) {
        if let Some(first) = self.first_transient {
            self.first_transient = None;
            self.pop_literals(first);
        }
    }

    fn pop_literals(&mut self, first: Name) {
        while self.entries.len() > first.0 as usize {
            let newest = Name(self.entries.len() as u32 - 1);
            let (text, hash) = (self.text(newest), self.entries[newest.0 as usize].hash);
            let length = text.len();
            if length <= LONGEST_COMMON_LITERAL || !is_number(text) && !is_string(text) {
                return;
            }
            // No older entry was placed behind the newest, so its slot can simply be vacated.
            let (mut slot, tag) = (first_slot(hash, self.slots.len()), tag(hash, self.slots.len()));
            while self.slots[slot] != newest.0 | tag {
                slot = (slot + 1) & (self.slots.len() - 1);
            }
            self.slots[slot] = VACANT;
            self.entries.pop();
            if length > SHORT {
                self.long_spellings.truncate(self.long_spellings.len() - length);
            }
        }
    }

    fn grow(&mut self) {
        const MANY_SLOTS: usize = 1 << 16;
        let factor = if self.slots.len() < MANY_SLOTS { 4 } else { 2 };
        self.slots = [VACANT].repeat(self.slots.len() * factor);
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

    /// The name that stands for this one in any case: the first such spelling. A string stands only for itself.
    #[inline(always)]
    pub fn caseless(&self, name: Name) -> Name {
        (*self.entries)[name.0 as usize].caseless
    }

    pub fn lowercase(&self, name: Name) -> Vec<u8> {
        self.text(name).to_ascii_lowercase()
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
fn is_number(text: &[u8]) -> bool {
    matches!(text, [b'0'..=b'9', ..] | [b'$', b'0'..=b'9', ..])
}

#[inline(always)]
fn is_string(text: &[u8]) -> bool {
    matches!(text, [b'\'' | b'"' | b'`', ..])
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

fn hash_long(text: &[u8], case: u64) -> u32 {
    let (mut hash, mut rest) = (text.len() as u64, text);
    // Bytes beyond ASCII have no case. Folding them too would give countless names one hash.
    let fold = |word: u64| word | !word >> 2 & case;
    while let [a, b, c, d, e, f, g, h, ref tail @ ..] = *rest {
        (hash, rest) = (mix(hash.rotate_left(23) ^ fold(u64::from_le_bytes([a, b, c, d, e, f, g, h]))), tail);
    }
    // The last word overlaps the one before it.
    let last = if let [.., a, b, c, d, e, f, g, h] = *text { u64::from_le_bytes([a, b, c, d, e, f, g, h]) } else { 0 };
    (mix(hash.rotate_left(23) ^ fold(last)) >> 32) as u32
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
            assert_eq!(names.text(names.caseless(name)), spelling.to_ascii_uppercase());
        }
    }

    #[test]
    fn the_first_spelling_stands_for_all_cases_unless_it_is_a_string() {
        for stem in ["abc", "abcdefghijklmn", "'abc'", "'abcdefghijklm'"] {
            let variant = |bits: usize| -> Vec<u8> {
                stem.bytes()
                    .zip(0..)
                    .map(|(byte, at)| if bits >> at & 1 == 0 { byte.to_ascii_uppercase() } else { byte })
                    .collect()
            };
            let mut names = Names::default();
            let first = names.intern(&variant(2));
            for spelling in (0..1 << stem.len()).chain(0..1 << stem.len()).map(variant) {
                let name = names.intern(&spelling);
                assert_eq!(names.text(name), spelling);
                assert_eq!(names.caseless(name), if stem.starts_with('\'') { name } else { first });
            }
            assert_eq!(names.len(), PUNCTUATION.len() + (1 << stem.trim_matches('\'').len()));
        }
    }

    #[test]
    fn only_ascii_letters_share_a_hash_across_cases() {
        let hash = |byte| hash_long(&[byte; 12], IGNORING_CASE);
        assert_eq!(hash(b'A'), hash(b'a'));
        assert_ne!(hash(0xc0), hash(0xe0));
    }

    #[test]
    fn transient_literals_leave_no_trace() {
        let (mut names, mut labels) = (Names::default(), Vec::new());
        for line in 0..5000 {
            let count = names.len();
            labels.push(names.intern(format!("label{line}").as_bytes()));
            for literal in [format!("0x{line:04x}"), format!("0x{line:04X}"), format!("'line number {line}'")] {
                let name = names.intern(literal.as_bytes());
                assert_eq!(names.show(name), literal);
            }
            names.mark_transient(count);
            names.forget_transient();
            assert_eq!(names.len(), count + 1);
        }
        assert_eq!(names.slots.iter().filter(|&&slot| slot != VACANT).count(), names.len());
        assert!(labels.iter().zip(0..).all(|(&name, line)| names.intern(format!("label{line}").as_bytes()) == name));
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

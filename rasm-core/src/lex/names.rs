//! The interner: each distinct spelling gets a dense index, so that later stages look names up in plain vectors.

use super::{Integer, LexError, integer};

/// An interned spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name(pub u32);

struct Entry {
    start: usize,
    end: usize,
    hash: u32,
    folded: Name,
    /// The value of a spelling that is a well-formed integer.
    value: Option<u64>,
}

/// A hash table of its own, because the standard one is several times slower when it is not optimised.
pub(crate) struct Names {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// Open addressing: an entry's index, or `VACANT`. The length is a power of two.
    slots: Vec<u32>,
}

const VACANT: u32 = u32::MAX;

impl Default for Names {
    fn default() -> Self {
        Names { bytes: Vec::with_capacity(1024), entries: Vec::with_capacity(128), slots: [VACANT; 256].into() }
    }
}

impl Names {
    pub fn intern(&mut self, text: &[u8]) -> Name {
        let hash = hash(text);
        match self.probe(text, hash) {
            Ok(name) => name,
            Err(slot) => self.insert(text, hash, slot),
        }
    }

    /// The name for `text`, or else the slot where it belongs.
    #[inline(always)]
    fn probe(&self, text: &[u8], hash: u32) -> Result<Name, usize> {
        let (slots, entries) = (&*self.slots, &*self.entries);
        let mask = slots.len() - 1;
        let mut slot = hash as usize & mask;
        while slots[slot] != VACANT {
            let entry = &entries[slots[slot] as usize];
            if entry.hash == hash && self.bytes[entry.start..entry.end] == *text {
                return Ok(Name(slots[slot]));
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }

    fn insert(&mut self, text: &[u8], hash: u32, slot: usize) -> Name {
        let name = Name(self.entries.len() as u32);
        let value = match text {
            [b'0'..=b'9', ..] | [b'$', b'0'..=b'9', ..] => integer(text).ok().filter(|number| !number.overflowed),
            _ => None,
        };
        let start = self.bytes.len();
        self.bytes.extend_from_slice(text);
        let value = value.map(|number| number.value);
        self.entries.push(Entry { start, end: self.bytes.len(), hash, folded: name, value });
        self.slots[slot] = name.0;
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        if !matches!(text, [b'\'' | b'"' | b'`', ..]) && text.iter().any(u8::is_ascii_uppercase) {
            self.entries[name.0 as usize].folded = self.intern(&text.to_ascii_lowercase());
        }
        name
    }

    fn grow(&mut self) {
        let factor = if self.slots.len() < 1 << 16 { 4 } else { 2 };
        self.slots = vec![VACANT; self.slots.len() * factor];
        let mask = self.slots.len() - 1;
        for (index, entry) in self.entries.iter().enumerate() {
            let mut slot = entry.hash as usize & mask;
            while self.slots[slot] != VACANT {
                slot = (slot + 1) & mask;
            }
            self.slots[slot] = index as u32;
        }
    }

    #[inline(always)]
    pub fn text(&self, name: Name) -> &[u8] {
        let entry = &(*self.entries)[name.0 as usize];
        &self.bytes[entry.start..entry.end]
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
            Some(value) => Ok(Integer { value, overflowed: false }),
            None => integer(self.text(name)),
        }
    }

    /// How many names there are. Every name's index is below this.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// About how many bytes the names take.
    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.entries) + size_of_val(&*self.slots)
    }

    /// The spelling for a message.
    pub fn show(&self, name: Name) -> String {
        String::from_utf8_lossy(self.text(name)).into_owned()
    }
}

/// FNV-1a, with the high bits mixed into the low ones that choose the slot.
#[inline(always)]
fn hash(text: &[u8]) -> u32 {
    let mut hash = 0x811c_9dc5_u32;
    let mut rest = text;
    while let [byte, tail @ ..] = rest {
        hash = ((hash ^ *byte as u32) as u64 * 0x0100_0193) as u32;
        rest = tail;
    }
    hash ^ (hash >> 15)
}

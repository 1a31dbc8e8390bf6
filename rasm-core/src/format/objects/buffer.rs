//! Lays out the little-endian fields and the string tables that object files are made of.

use super::record::FileRecord;
use crate::module::{Module, SectionId, append_owned};

#[derive(Default)]
pub(super) struct ByteBuffer {
    pub bytes: Vec<u8>,
    /// Whether an address has 64 bits, rather than 32.
    pub is_wide: bool,
}

impl ByteBuffer {
    pub fn new(is_wide: bool) -> Self {
        ByteBuffer { bytes: Vec::new(), is_wide }
    }

    /// An empty buffer with room for about all of the module's file. One that grew to that would leave its earlier
    /// copies behind as holes in the heap.
    pub fn for_file(module: &Module, is_wide: bool) -> Self {
        const HEADER: usize = 256;
        const TABLE_ENTRY: usize = 25;
        let sections = module.sections.iter().map(|it| HEADER + it.bytes.len() + TABLE_ENTRY * it.relocations.len());
        let symbols = module.symbols.iter().map(|symbol| TABLE_ENTRY + symbol.name.len());
        ByteBuffer { bytes: Vec::with_capacity(4 * HEADER + sections.chain(symbols).sum::<usize>()), is_wide }
    }

    pub fn len(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn address_size(&self) -> u8 {
        if self.is_wide { 8 } else { 4 }
    }

    pub fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn record(&mut self, record: &dyn FileRecord) -> &mut Self {
        record.write(self);
        self
    }

    /// How many bytes `record` takes in this file.
    pub fn size_of(&self, record: &dyn FileRecord) -> u64 {
        ByteBuffer::new(self.is_wide).record(record).len()
    }

    pub fn u8(&mut self, value: u8) -> &mut Self {
        self.put(&[value])
    }

    pub fn u16(&mut self, value: u16) -> &mut Self {
        self.put(&value.to_le_bytes())
    }

    pub fn u32(&mut self, value: u32) -> &mut Self {
        self.put(&value.to_le_bytes())
    }

    /// A field as wide as an address.
    pub fn address(&mut self, value: u64) -> &mut Self {
        self.put(&value.to_le_bytes()[..self.address_size().into()])
    }

    /// Text and the zero that ends it.
    pub fn string(&mut self, text: &[u8]) -> &mut Self {
        self.put(text).u8(0)
    }

    pub fn zeros(&mut self, count: usize) -> &mut Self {
        self.bytes.resize(self.bytes.len() + count, 0);
        self
    }

    pub fn align(&mut self, alignment: usize) -> &mut Self {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), 0);
        self
    }

    /// Adds `bytes`, and gives them back with their offset, for fields to be filled in.
    pub fn append(&mut self, bytes: &[u8]) -> (u64, &mut [u8]) {
        let start = self.bytes.len();
        (start as u64, &mut self.put(bytes).bytes[start..])
    }

    /// The same for the bytes of a section, which are taken out of `contents`.
    pub fn append_section(&mut self, contents: &mut [Vec<u8>], id: SectionId) -> (u64, &mut [u8]) {
        let start = self.bytes.len();
        append_owned(&mut self.bytes, std::mem::take(&mut contents[id.index()]));
        (start as u64, &mut self.bytes[start..])
    }

    /// Adds a name to a string table, and gives its offset.
    pub fn add_name(&mut self, name: &[u8]) -> u32 {
        let offset = self.bytes.len() as u32;
        self.string(name);
        offset
    }

    /// Writes over what is at `offset`: a header or a length that was not known in time.
    pub fn fill_in(&mut self, offset: u64, bytes: &[u8]) {
        self.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

//! Declares the fixed records of an object file, such as its headers, by their named fields.

use super::buffer::ByteBuffer;

/// A field as wide as the file's addresses.
pub(super) type AddressField = u64;

/// Something with a layout in a file: a field, or a record of them.
pub(super) trait FileRecord {
    fn write(&self, buffer: &mut ByteBuffer);
}

/// Declares structs whose fields are written in their order, with no padding.
macro_rules! records {
    ($(
        $(#[$meta:meta])*
        struct $name:ident { $( $(#[$field_meta:meta])* $field:ident: $type:ty ),* $(,)? }
    )*) => {$(
        $(#[$meta])*
        #[derive(Default)]
        pub(super) struct $name {
            $( $(#[$field_meta])* pub $field: $type ),*
        }

        impl $crate::format::objects::record::FileRecord for $name {
            fn write(&self, buffer: &mut $crate::format::objects::buffer::ByteBuffer) {
                $( $crate::format::objects::record::FileRecord::write(&self.$field, buffer); )*
            }
        }
    )*};
}
pub(super) use records;

impl FileRecord for u8 {
    fn write(&self, buffer: &mut ByteBuffer) {
        buffer.u8(*self);
    }
}

impl FileRecord for u16 {
    fn write(&self, buffer: &mut ByteBuffer) {
        buffer.u16(*self);
    }
}

impl FileRecord for u32 {
    fn write(&self, buffer: &mut ByteBuffer) {
        buffer.u32(*self);
    }
}

impl FileRecord for AddressField {
    fn write(&self, buffer: &mut ByteBuffer) {
        buffer.address(*self);
    }
}

impl<const SIZE: usize> FileRecord for [u8; SIZE] {
    fn write(&self, buffer: &mut ByteBuffer) {
        buffer.put(self);
    }
}

/// A field that only some kinds of the format have.
impl FileRecord for Option<u32> {
    fn write(&self, buffer: &mut ByteBuffer) {
        if let Some(value) = *self {
            buffer.u32(value);
        }
    }
}

/// A field for text, which is cut to fit or filled up with zeros.
pub(super) fn text_field<const SIZE: usize>(text: &[u8]) -> [u8; SIZE] {
    let (mut field, length) = ([0; SIZE], text.len().min(SIZE));
    field[..length].copy_from_slice(&text[..length]);
    field
}

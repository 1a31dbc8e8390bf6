//! The listing: each source line beside its offset and bytes.

//! The interner: each distinct spelling gets a dense index, so that later stages look names up in plain vectors.

use std::collections::HashMap;

/// An interned spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name(pub u32);

#[derive(Default)]
pub(crate) struct Names {
    indices: HashMap<Box<[u8]>, Name>,
    texts: Vec<Box<[u8]>>,
}

impl Names {
    pub fn intern(&mut self, text: &[u8]) -> Name {
        *self.indices.entry(text.into()).or_insert_with(|| {
            self.texts.push(text.into());
            Name(self.texts.len() as u32 - 1)
        })
    }

    pub fn text(&self, name: Name) -> &[u8] {
        &self.texts[name.0 as usize]
    }

    /// The spelling for a message.
    pub fn show(&self, name: Name) -> String {
        String::from_utf8_lossy(self.text(name)).into_owned()
    }
}

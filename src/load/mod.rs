//! Puts code on pages of its own, where it can run.

mod layout;
#[cfg(feature = "jit")]
mod module;
mod pages;

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::string::String;
use core::fmt;
use core::ops::Range;

use layout::Layout;
#[cfg(feature = "jit")]
pub use module::load_module;
use pages::{Filled, Pages};

#[cfg(feature = "disassemble")]
use crate::disassembly::Outline;
use crate::{Code, LinkError, Relocation, Section};

/// Code as the loader sees it. A module that was assembled at run time has no `'static` text, so this lends it.
pub(crate) trait Loadable {
    fn origin(&self) -> Option<u64>;
    fn sections(&self) -> &[Section];
    fn relocations(&self) -> &[Relocation];
    fn bytes_of(&self, section: usize) -> &[u8];
    #[cfg(feature = "disassemble")]
    fn name_of(&self, section: usize) -> Cow<'_, str>;
    /// The name of a relocation's target, and the file that uses it.
    fn names_in(&self, relocation: usize) -> (Cow<'_, str>, Cow<'_, str>);
    /// Each label with its section and its offset into that.
    fn labels(&self) -> impl Iterator<Item = (String, usize, u64)>;
}

impl Loadable for Code {
    fn origin(&self) -> Option<u64> {
        self.origin
    }

    fn sections(&self) -> &[Section] {
        self.sections
    }

    fn relocations(&self) -> &[Relocation] {
        self.relocations
    }

    fn bytes_of(&self, section: usize) -> &[u8] {
        self.contents(&self.sections[section])
    }

    #[cfg(feature = "disassemble")]
    fn name_of(&self, section: usize) -> Cow<'_, str> {
        self.sections[section].name.into()
    }

    fn names_in(&self, relocation: usize) -> (Cow<'_, str>, Cow<'_, str>) {
        (self.relocations[relocation].symbol.into(), self.relocations[relocation].file.into())
    }

    fn labels(&self) -> impl Iterator<Item = (String, usize, u64)> {
        self.labels.iter().map(|label| {
            (label.name.into(), label.section, label.offset.wrapping_sub(self.sections[label.section].offset as u64))
        })
    }
}

/// Why code could not be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// The code could not be linked to its pages.
    Link(LinkError<String>),
    /// The system has no memory for the pages.
    OutOfMemory,
    /// The system refused to protect the pages, as a policy against executable memory does.
    Protection,
    /// The module was assembled for an object file, whose relocations are a linker's to apply.
    NotAnImage,
}

impl From<LinkError<String>> for LoadError {
    fn from(error: LinkError<String>) -> Self {
        LoadError::Link(error)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Link(error) => error.fmt(formatter),
            Self::OutOfMemory => formatter.write_str("the system has no memory for the code's pages"),
            Self::Protection => formatter.write_str("the system refused to make the pages executable or read-only"),
            Self::NotAnImage => formatter.write_str("only a module assembled with `Format::Image` can be loaded"),
        }
    }
}

impl core::error::Error for LoadError {}

/// Code in memory, ready to run. Dropping it releases the pages.
///
/// Code, constants and variables lie on separate pages: read and execute, read, and read and write.
#[derive(Debug)]
#[must_use = "dropping loaded code releases its pages"]
pub struct Loaded {
    pages: Filled,
    /// The offsets of the executable sections.
    code: Range<usize>,
    labels: BTreeMap<String, usize>,
    #[cfg(feature = "disassemble")]
    outline: Outline,
}

impl Code {
    /// Copies the code to new pages, links it to them and protects them. `resolve` gives the address of each `extern`.
    ///
    /// ```
    /// # #[cfg(target_arch = "x86_64")] {
    /// let loaded = rasm::x86! { double: lea eax, [rdi + rdi]; ret }.load(|_| None)?;
    /// // SAFETY: the code follows this signature, and `loaded` outlives the call.
    /// let double: extern "sysv64" fn(u32) -> u32 = unsafe { loaded.function("double") }.unwrap();
    /// assert_eq!(double(21), 42);
    /// # }
    /// # Ok::<(), rasm::LoadError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`LoadError`]. Code with an `org` cannot be loaded.
    pub fn load(&self, resolve: impl FnMut(&str) -> Option<u64>) -> Result<Loaded, LoadError> {
        Loaded::new(self, resolve)
    }
}

impl Loaded {
    fn new(code: &impl Loadable, resolve: impl FnMut(&str) -> Option<u64>) -> Result<Loaded, LoadError> {
        if let Some(origin) = code.origin() {
            return Err(LinkError::FixedOrigin { origin }.into());
        }
        let layout = Layout::new(code, resolve)?;
        let pages = Pages::allocate(layout.size(), layout.alignment(), layout.reachable_bases())?;
        let pages = pages.fill(|bytes, base| layout.write(bytes, base), layout.protections())?;
        let labels = code
            .labels()
            .map(|(name, section, offset)| (name, layout.offset_of(section).wrapping_add(offset as usize)));
        Ok(Loaded {
            #[cfg(feature = "disassemble")]
            outline: Outline::of(code, |section| (pages.start().addr() + layout.offset_of(section)) as u64),
            pages,
            code: layout.code(),
            labels: labels.collect(),
        })
    }

    /// The code as text, as [`Code::disassemble`] gives it, but linked and at its addresses in memory.
    ///
    /// Variables are not read, since the code may be writing them.
    #[cfg(feature = "disassemble")]
    pub fn disassemble(&self) -> String {
        let mode = if cfg!(target_arch = "x86") { crate::Mode::Bits32 } else { crate::Mode::Bits64 };
        let offset = |address: u64| address as usize - self.start().addr();
        let bytes = self.pages.read_only();
        self.outline
            .print(mode, |_, addresses| bytes.get(offset(addresses.start)..offset(addresses.end)).unwrap_or_default())
    }

    /// The address of the first byte of code.
    pub fn start(&self) -> *const u8 {
        self.pages.start()
    }

    /// The address of a label in any section. Only variables may be written through it.
    pub fn address(&self, label: &str) -> Option<*mut u8> {
        self.labels.get(label).map(|&offset| self.pages.start().wrapping_add(offset))
    }

    /// The code at a label, as the function pointer `F`. `None` if no executable section has that label.
    ///
    /// # Safety
    ///
    /// `F` must be an `extern` function pointer whose signature and calling convention the code follows. It must not
    /// be called once `self` is dropped.
    #[allow(unsafe_code)]
    pub unsafe fn function<F: Copy>(&self, label: &str) -> Option<F> {
        const { assert!(size_of::<F>() == size_of::<*const u8>(), "`F` must be a function pointer") };
        let offset = self.labels.get(label).filter(|offset| self.code.contains(offset))?;
        // SAFETY: the caller vouches that `F` is a function pointer, and the address is that of executable code.
        Some(unsafe { core::mem::transmute_copy(&self.start().wrapping_add(*offset)) })
    }
}

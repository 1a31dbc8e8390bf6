//! Loads text that was assembled at run time.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use rasm_core::Module;
use rasm_core::embed::{Contents, FieldKind, Referent};

use super::{LoadError, Loadable, Loaded};
use crate::relocation::{Field, Relocation, RelocationKind, Target};
use crate::section::{Section, SectionKind};

/// Loads a module that was assembled with [`Format::Image`](rasm_core::Format::Image), as
/// [`Code::load`](crate::Code::load) does.
///
/// ```
/// # #[cfg(target_arch = "x86_64")] {
/// use rasm::rasm_core::{FileSystem, Format, Options, assemble};
///
/// let source = format!("scale: imul eax, edi, {}\n ret", 6);
/// let assembly = assemble("scale.asm", source, &Options::new(Format::Image), &FileSystem);
/// let loaded = rasm::load_module(assembly.module().unwrap(), |_| None)?;
/// // SAFETY: the code follows this signature, and `loaded` outlives the call.
/// let scale: extern "sysv64" fn(u32) -> u32 = unsafe { loaded.function("scale") }.unwrap();
/// assert_eq!(scale(7), 42);
/// # }
/// # Ok::<(), rasm::LoadError>(())
/// ```
///
/// # Errors
///
/// See [`LoadError`]. A module of another format, or with an `org`, cannot be loaded.
pub fn load_module(module: &Module, resolve: impl FnMut(&str) -> Option<u64>) -> Result<Loaded, LoadError> {
    if module.sections().iter().any(|section| section.load_address().is_none()) {
        return Err(LoadError::NotAnImage);
    }
    let sections = module.sections().iter().enumerate();
    let originals = sections.flat_map(|(index, section)| section.relocations().iter().map(move |it| (index, it)));
    let (relocations, originals) = originals.map(|(section, it)| (relocation(it, section, module), it)).unzip();
    let sections = module.sections().iter().map(section).collect();
    Loaded::new(&Borrowed { module, sections, relocations, originals }, resolve)
}

/// A module in the terms of `Code`, with every name left empty and every section at the offset zero.
struct Borrowed<'a> {
    module: &'a Module,
    sections: Vec<Section>,
    relocations: Vec<Relocation>,
    originals: Vec<&'a rasm_core::Relocation>,
}

fn section(section: &rasm_core::Section) -> Section {
    let kind = match Contents::of(section) {
        Contents::Code => SectionKind::Code,
        Contents::Constants => SectionKind::Constants,
        Contents::Variables => SectionKind::Variables,
        Contents::Zeroed => SectionKind::Zeroed,
    };
    let [alignment, size] = [section.alignment(), section.size()].map(|it| it.try_into().unwrap_or(usize::MAX));
    Section { name: "", kind, alignment, offset: 0, size, address: None }
}

fn relocation(relocation: &rasm_core::Relocation, section: usize, module: &Module) -> Relocation {
    let kind = match FieldKind::of(relocation) {
        FieldKind::Absolute => RelocationKind::Absolute,
        FieldKind::Signed => RelocationKind::Signed,
        FieldKind::Relative => RelocationKind::Relative,
    };
    let target = match Referent::of(relocation, module) {
        Referent::Zero => Target::Address,
        Referent::Section(id) => Target::Section(id.index()),
        Referent::External(_) => Target::External(""),
    };
    let field = Field { kind, width: relocation.width().into(), branch_bits: relocation.branch_bits() };
    let (offset, addend, line) = (relocation.offset() as usize, relocation.addend(), relocation.line());
    Relocation { section, offset, field, target, addend, line, ..Relocation::UNUSED }
}

impl Loadable for Borrowed<'_> {
    fn origin(&self) -> Option<u64> {
        self.module.origin()
    }

    fn sections(&self) -> &[Section] {
        &self.sections
    }

    fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    fn bytes_of(&self, section: usize) -> &[u8] {
        self.module.sections()[section].bytes()
    }

    #[cfg(feature = "disassemble")]
    fn name_of(&self, section: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.module.sections()[section].name())
    }

    fn names_in(&self, relocation: usize) -> (Cow<'_, str>, Cow<'_, str>) {
        let relocation = self.originals[relocation];
        let name = Referent::of(relocation, self.module).name(self.module);
        (String::from_utf8_lossy(name), relocation.path().to_string_lossy())
    }

    fn labels(&self) -> impl Iterator<Item = (String, usize, u64)> {
        self.module.symbols().iter().filter_map(|symbol| match Referent::of_symbol(symbol, self.module) {
            (Referent::Section(id), offset) => {
                Some((String::from_utf8_lossy(symbol.name()).into_owned(), id.index(), offset as u64))
            }
            (Referent::Zero | Referent::External(_), _) => None,
        })
    }
}

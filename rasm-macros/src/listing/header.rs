//! What each platform calls a section, and the attributes that it gets there.

use rasm_core::embed::{Container, Contents, Permissions, Role, SectionTemplate, SectionType};
use rasm_core::{Section, SectionId};

use super::{INSTANCE, Listing, Owner, escaped};
use crate::program::{Aim, Program};
use crate::target::Target;

/// The families of sections that every linker knows how to keep or drop.
const ORDINARY: [&str; 7] = [".text", ".rodata", ".rdata", ".data", ".bss", ".tdata", ".tbss"];

/// What `link_section` must say for a function that starts in this section, unless rustc's choice will do.
pub fn own_section(program: &Program, id: SectionId, target: Target) -> Option<String> {
    let (section, late) = (&program.module.sections()[id.index()], &program.template.sections[id.index()]);
    (section.name() != b".text").then(|| match target.container {
        Container::MachO => macho_name(section, late),
        Container::Elf | Container::Coff => String::from_utf8_lossy(section.name()).into_owned(),
    })
}

/// An ELF section of its own, even where another has its name. The linker can then drop it alone, and rustc's own
/// sections keep their flags. The number stays clear of those that LLVM gives out.
pub fn unique() -> String {
    format!("unique,1000000000+{INSTANCE}")
}

/// Whether the section has one of these names, alone or before a `.` or a `$`.
fn is_in_family(section: &Section, names: &[&str]) -> bool {
    names.iter().any(|name| matches!(section.name().strip_prefix(name.as_bytes()), Some([] | [b'.' | b'$', ..])))
}

fn holds_addresses(late: &SectionTemplate) -> bool {
    late.fields.iter().any(|field| field.role == Role::Addend)
}

/// The segment and the section.
fn macho_name(section: &Section, late: &SectionTemplate) -> String {
    let name = String::from_utf8_lossy(section.name());
    // The dynamic loader can fill addresses in only outside `__TEXT`.
    let segment = if late.linkage.access.is_writable || holds_addresses(late) { "__DATA" } else { "__TEXT" };
    match (&*name, Contents::of(section)) {
        _ if name.contains(',') => name.into_owned(),
        (".text", Contents::Code) => "__TEXT,__text".into(),
        (_, Contents::Code) => format!("__TEXT,{name}"),
        (".rodata" | ".rdata", Contents::Constants) => format!("{segment},__const"),
        (".data", Contents::Variables) => "__DATA,__data".into(),
        (".bss", Contents::Zeroed) => "__DATA,__bss".into(),
        (_, Contents::Constants | Contents::Variables | Contents::Zeroed) => format!("{segment},{name}"),
    }
}

fn flags(letters: &[(bool, char)]) -> String {
    letters.iter().filter(|(is_set, _)| *is_set).map(|(_, letter)| letter).collect()
}

impl Listing<'_> {
    /// Whether a section has a name of its own, and no other section refers to it.
    pub(super) fn is_only_for_linker(&self, id: SectionId, section: &Section) -> bool {
        let others = self.program.sections().filter(|(other, ..)| *other != id);
        let mut aims = others.flat_map(|(_, _, late)| &late.fields).map(|field| self.program.aim(field));
        section.size() > 0
            && !is_in_family(section, &ORDINARY)
            && !aims.any(|aim| matches!(aim, Aim::Section(to) if to == id))
    }

    /// The arguments of `.pushsection`.
    pub(super) fn header(&self, section: &Section, late: &SectionTemplate, is_retained: bool) -> String {
        let Permissions { is_loaded, is_writable, is_executable, is_thread_local } = late.linkage.access;
        let (name, contents) = (escaped(section.name()), Contents::of(section));
        let is_function = matches!(self.owner, Owner::Function(..));
        match self.target.container {
            // The dynamic loader fills addresses in before it makes such constants read-only.
            Container::Elf if is_function && is_in_family(section, &[".rodata", ".rdata"]) && holds_addresses(late) => {
                format!(r#".data.rel.ro,"aw",@progbits,{}"#, unique())
            }
            Container::Elf => {
                let is_retained = is_retained && is_loaded;
                let flags = [
                    (is_loaded, 'a'),
                    (is_writable, 'w'),
                    (is_executable, 'x'),
                    (is_thread_local, 'T'),
                    (is_retained, 'R'),
                ];
                let section_type = match late.linkage.section_type {
                    SectionType::Bytes => "progbits",
                    SectionType::Zeros => "nobits",
                    SectionType::Note => "note",
                    SectionType::PreinitArray => "preinit_array",
                    SectionType::InitArray => "init_array",
                    SectionType::FiniArray => "fini_array",
                };
                let name = if name == ".rdata" { ".rodata" } else { &name };
                format!(r#""{name}","{}",@{section_type},{}"#, self::flags(&flags), unique())
            }
            Container::Coff => {
                let flags = match contents {
                    _ if !is_loaded => "yni",
                    Contents::Code if is_writable => "xw",
                    Contents::Code => "xr",
                    Contents::Constants => "dr",
                    Contents::Variables => "dw",
                    Contents::Zeroed => "bw",
                };
                format!(r#""{}","{flags}""#, if name == ".rodata" { ".rdata" } else { &name })
            }
            Container::MachO => {
                let name = macho_name(section, late);
                let section_type = match (name.rsplit(',').next(), contents) {
                    (_, Contents::Code) => ",regular,pure_instructions",
                    (_, Contents::Zeroed) => ",zerofill",
                    (Some("__mod_init_func"), _) => ",mod_init_funcs",
                    (Some("__mod_term_func"), _) => ",mod_term_funcs",
                    (_, Contents::Constants | Contents::Variables) => "",
                };
                name + section_type
            }
        }
    }
}

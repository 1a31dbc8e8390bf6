//! What a section's name and attributes ask of the linker.

use super::placed;
use crate::diagnostic::{Problem, nearest};
use crate::embed::{Container, Linkage, Linker, Permissions, SectionType, SourceKind};
use crate::format::Environment;
use crate::format::error::show;
use crate::format::words::{split_attribute, split_outside_parentheses};
use crate::module::SectionKind;

causes! {
    enum SectionError {
        Unknown { word: String } => "`{word}` is not a section attribute that the macros can pass on",
        NotOnPlatform { name: String, what: &'static str } => "section `{name}` {what}, which only ELF targets can",
        FixedByName { name: String } => "rustc gives a section called `{name}` attributes that these take away",
        MachOName { name: String } => "`{name}` is too long for Mach-O, whose names have at most 16 bytes",
        Spelling { name: String } => "a section's name cannot have the characters of `{name}`",
    }
}

#[derive(Clone, Copy)]
enum AttributeEffect {
    Loaded(bool),
    Writable(bool),
    Executable(bool),
    ThreadLocal(bool),
    Type(SectionType),
    Retained,
}

const CODE: &[AttributeEffect] = &[AttributeEffect::Executable(true), AttributeEffect::Writable(false)];
const CONSTANTS: &[AttributeEffect] = &[AttributeEffect::Executable(false), AttributeEffect::Writable(false)];
const VARIABLES: &[AttributeEffect] = &[AttributeEffect::Executable(false), AttributeEffect::Writable(true)];
const ZEROED: &[AttributeEffect] =
    &[AttributeEffect::Executable(false), AttributeEffect::Writable(true), AttributeEffect::Type(SectionType::Zeros)];
const THREAD_VARIABLES: &[AttributeEffect] = &[AttributeEffect::Writable(true), AttributeEffect::ThreadLocal(true)];
const THREAD_ZEROED: &[AttributeEffect] =
    &[AttributeEffect::Writable(true), AttributeEffect::ThreadLocal(true), AttributeEffect::Type(SectionType::Zeros)];

const ATTRIBUTES: &[(&str, &[AttributeEffect])] = &[
    ("alloc", &[AttributeEffect::Loaded(true)]),
    ("noalloc", &[AttributeEffect::Loaded(false), AttributeEffect::Writable(false)]),
    ("exec", &[AttributeEffect::Executable(true)]),
    ("noexec", &[AttributeEffect::Executable(false)]),
    ("write", &[AttributeEffect::Writable(true)]),
    ("nowrite", &[AttributeEffect::Writable(false)]),
    ("readonly", &[AttributeEffect::Writable(false)]),
    ("tls", &[AttributeEffect::ThreadLocal(true)]),
    ("notls", &[AttributeEffect::ThreadLocal(false)]),
    ("progbits", &[AttributeEffect::Type(SectionType::Bytes)]),
    ("nobits", &[AttributeEffect::Type(SectionType::Zeros)]),
    ("note", &[AttributeEffect::Type(SectionType::Note)]),
    ("preinit_array", &[AttributeEffect::Type(SectionType::PreinitArray)]),
    ("init_array", &[AttributeEffect::Type(SectionType::InitArray)]),
    ("fini_array", &[AttributeEffect::Type(SectionType::FiniArray)]),
    ("code", CODE),
    ("text", CODE),
    ("rdata", CONSTANTS),
    ("data", VARIABLES),
    ("bss", ZEROED),
    ("zerofill", ZEROED),
    ("info", &[AttributeEffect::Loaded(false), AttributeEffect::Writable(false), AttributeEffect::Executable(false)]),
    ("no_dead_strip", &[AttributeEffect::Retained]),
];

/// Names that mean something, alone or before a `.` or `$`. LLVM gives the ELF ones their access whatever it is told.
const FAMILIES: &[(&str, &[AttributeEffect])] = &[
    (".text", CODE),
    (".rodata", CONSTANTS),
    (".rdata", CONSTANTS),
    (".data", VARIABLES),
    (".bss", ZEROED),
    (".tdata", THREAD_VARIABLES),
    (".tbss", THREAD_ZEROED),
    (".preinit_array", &[AttributeEffect::Writable(true), AttributeEffect::Type(SectionType::PreinitArray)]),
    (".init_array", &[AttributeEffect::Writable(true), AttributeEffect::Type(SectionType::InitArray)]),
    (".fini_array", &[AttributeEffect::Writable(true), AttributeEffect::Type(SectionType::FiniArray)]),
    (
        ".note",
        &[AttributeEffect::Loaded(false), AttributeEffect::Writable(false), AttributeEffect::Type(SectionType::Note)],
    ),
    (".comment", &[AttributeEffect::Loaded(false), AttributeEffect::Writable(false)]),
    (".pdata", CONSTANTS),
    (".xdata", CONSTANTS),
    (".CRT", CONSTANTS),
    ("__TEXT,__text", CODE),
    ("__DATA,__bss", ZEROED),
];

/// What one `section` directive says.
#[derive(Default)]
pub(super) struct SectionRequest {
    effects: Vec<AttributeEffect>,
    pub alignment: Option<u64>,
}

fn apply(mut linkage: Linkage, effects: &[AttributeEffect]) -> Linkage {
    for effect in effects {
        match *effect {
            AttributeEffect::Loaded(is) => linkage.access.is_loaded = is,
            AttributeEffect::Writable(is) => linkage.access.is_writable = is,
            AttributeEffect::Executable(is) => linkage.access.is_executable = is,
            AttributeEffect::ThreadLocal(is) => linkage.access.is_thread_local = is,
            AttributeEffect::Type(section_type) => linkage.section_type = section_type,
            AttributeEffect::Retained => linkage.is_retained = true,
        }
    }
    linkage
}

fn family_of(name: &[u8]) -> Option<&'static (&'static str, &'static [AttributeEffect])> {
    FAMILIES.iter().find(|family| matches!(name.strip_prefix(family.0.as_bytes()), Some([] | [b'.' | b'$', ..])))
}

pub(super) fn kind_of(linkage: Linkage) -> SectionKind {
    match linkage.access {
        _ if linkage.section_type == SectionType::Zeros => SectionKind::Zeroed,
        Permissions { is_executable: true, .. } => SectionKind::Code,
        Permissions { is_writable: true, .. } => SectionKind::Variables,
        _ => SectionKind::Constants,
    }
}

impl SectionRequest {
    pub fn parse(mut text: &[u8], environment: &mut dyn Environment) -> Result<Self, Problem> {
        let mut request = SectionRequest::default();
        while !text.is_empty() {
            let word;
            (word, text) = split_outside_parentheses(text);
            let (name, value) = split_attribute(word);
            match (name.as_str(), value, ATTRIBUTES.iter().find(|known| known.0 == name)) {
                ("align", Some(value), _) => request.alignment = Some(environment.constant(value)? as u64),
                ("start" | "vstart" | "follows" | "vfollows" | "valign", ..) => return Err(placed(&show(word))),
                (_, None, Some((_, effects))) => request.effects.extend_from_slice(effects),
                _ => {
                    let suggestion = nearest(word, ATTRIBUTES.iter().map(|known| known.0.as_bytes()));
                    return Err(Problem::error(SectionError::Unknown { word: show(word) }).suggest(suggestion));
                }
            }
        }
        Ok(request)
    }

    pub fn apply(&self, linkage: Linkage) -> Linkage {
        apply(linkage, &self.effects)
    }

    /// The attributes of a section that this request is the first to name, and its alignment unless one is given.
    pub fn for_new_section(&self, name: &[u8], linker: Linker) -> Result<(Linkage, u64), Problem> {
        let loaded =
            Linkage { access: Permissions { is_loaded: true, ..Permissions::default() }, ..Linkage::default() };
        let family = family_of(name);
        let is_executable = self.apply(loaded).access.is_executable;
        let by_name = match (family, linker.scope, linker.container) {
            // A function's `.bss.name` has always had room for data.
            (Some((".bss", _)), SourceKind::Function, _) if name != b".bss" => VARIABLES,
            (Some((_, effects)), ..) => effects,
            _ if is_executable || name.starts_with(b"__TEXT,") => CONSTANTS,
            (None, SourceKind::Function, _) | (None, _, Container::MachO) => VARIABLES,
            (None, SourceKind::Module, Container::Elf) => CONSTANTS,
            (None, SourceKind::Module, Container::Coff) if self.effects.is_empty() => CODE,
            (None, SourceKind::Module, Container::Coff) => CONSTANTS,
        };
        let default = apply(loaded, by_name);
        let linkage = self.apply(default);
        check(name, linkage, family.map(|_| default.access), linker.container)?;
        let alignment = match (family.map(|family| family.0), linker.scope) {
            _ if self.alignment.is_some() => 1,
            (Some(".text" | "__TEXT,__text"), SourceKind::Module) => 16,
            (None | Some(".text" | "__TEXT,__text" | ".comment"), _) => 1,
            (Some(".preinit_array" | ".init_array" | ".fini_array" | ".CRT"), _) => linker.pointer_size.into(),
            (Some(_), _) => 4,
        };
        Ok((linkage, alignment))
    }
}

/// Refuses what the platform cannot do. `by_name` is the access that the name implies.
fn check(name: &[u8], linkage: Linkage, by_name: Option<Permissions>, container: Container) -> Result<(), Problem> {
    let (shown, access) = (show(name), linkage.access);
    let only_elf = |what| Problem::error(SectionError::NotOnPlatform { name: show(name), what });
    let is_taken_away = |has: fn(Permissions) -> bool| by_name.is_some_and(has) && !has(access);
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    let is_plain_on_macho = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.,$-".contains(byte);
    match (container, linkage.section_type) {
        _ if !name.iter().all(is_plain) => Err(Problem::error(SectionError::Spelling { name: shown })),
        (Container::Elf, _) => {
            let flags: [fn(Permissions) -> bool; 4] =
                [|it| it.is_loaded, |it| it.is_writable, |it| it.is_executable, |it| it.is_thread_local];
            match flags.into_iter().any(is_taken_away) {
                true => Err(Problem::error(SectionError::FixedByName { name: shown }).help("choose another name")),
                false => Ok(()),
            }
        }
        _ if access.is_thread_local => Err(only_elf("is thread-local").help("use `thread_local!` in Rust")),
        (_, SectionType::PreinitArray | SectionType::InitArray | SectionType::FiniArray) => {
            Err(only_elf("has its functions called at start or exit")
                .help("Windows calls those in `.CRT$XCU`, and macOS those in `__DATA,__mod_init_func`"))
        }
        (Container::MachO, _) if access.is_writable && access.is_executable => Err(only_elf("is writable code")),
        (Container::MachO, _) if !name.iter().all(is_plain_on_macho) || shown.matches(',').count() > 1 => {
            Err(Problem::error(SectionError::Spelling { name: shown }))
        }
        (Container::MachO, _) if shown.split(',').any(|part| part.len() > 16) => {
            Err(Problem::error(SectionError::MachOName { name: shown }))
        }
        (Container::Coff | Container::MachO, _) => Ok(()),
    }
}

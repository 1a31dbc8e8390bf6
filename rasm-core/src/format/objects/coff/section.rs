//! The attributes of a `section` directive, and the defaults of the well-known names.

use object::pe;

use super::Flavor;
use super::error::CoffError;
use crate::diagnostic::Problem;
use crate::format::error::{power_of_two, show};
use crate::format::objects::error::ObjectError;
use crate::format::words::{split_attribute, split_before, words};
use crate::module::SectionKind;

pub(super) const LARGEST_ALIGNMENT: u64 = 8192;

/// What a section is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    Data,
    Constants,
    Zeroed,
    /// Text for the linker, which it leaves out of the program.
    Information,
    /// The table of exception handlers.
    Handlers,
    #[cfg(feature = "debug-info")]
    Debug,
}

impl Role {
    pub fn section_kind(self) -> SectionKind {
        match self {
            Role::Code => SectionKind::Code,
            Role::Data => SectionKind::Variables,
            Role::Zeroed => SectionKind::Zeroed,
            _ => SectionKind::Constants,
        }
    }

    /// The flags that every flavor has, and those that only Windows adds.
    fn flags(self) -> (u32, u32) {
        const READ_WRITE: u32 = pe::IMAGE_SCN_MEM_READ | pe::IMAGE_SCN_MEM_WRITE;
        match self {
            Role::Code => (pe::IMAGE_SCN_CNT_CODE, pe::IMAGE_SCN_MEM_READ | pe::IMAGE_SCN_MEM_EXECUTE),
            Role::Data => (pe::IMAGE_SCN_CNT_INITIALIZED_DATA, READ_WRITE),
            Role::Constants => (pe::IMAGE_SCN_CNT_INITIALIZED_DATA, pe::IMAGE_SCN_MEM_READ),
            Role::Zeroed => (pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA, READ_WRITE),
            Role::Information => (pe::IMAGE_SCN_LNK_INFO | pe::IMAGE_SCN_LNK_REMOVE, 0),
            Role::Handlers => (pe::IMAGE_SCN_LNK_INFO, 0),
            #[cfg(feature = "debug-info")]
            Role::Debug => (pe::IMAGE_SCN_CNT_INITIALIZED_DATA, pe::IMAGE_SCN_MEM_READ | pe::IMAGE_SCN_MEM_DISCARDABLE),
        }
    }

    fn default_alignment(self, flavor: Flavor) -> Option<u64> {
        match self {
            Role::Information => Some(1),
            _ if flavor == Flavor::Plain => None,
            Role::Handlers => None,
            Role::Code => Some(16),
            Role::Constants => Some(8),
            _ => Some(4),
        }
    }
}

/// Makes a section one of many of its name, which the linker keeps or drops by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Comdat {
    pub selection: u8,
    pub name: Vec<u8>,
}

impl Comdat {
    fn parse(text: &[u8]) -> Option<Self> {
        let (selection, name) = split_before(text, |byte| byte == b':');
        let selection = show(selection).parse().ok().filter(|&selection| selection > 0)?;
        Some(Comdat { selection, name: name.get(1..).filter(|name| !name.is_empty())?.into() })
    }

    /// What makes another section share this one's fate.
    pub fn associate(&self) -> Comdat {
        Comdat { selection: pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE, name: self.name.clone() }
    }

    /// Whether the section shares the fate of the one called `name`, instead of having that name.
    pub fn is_associative(&self) -> bool {
        self.selection == pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE
    }
}

/// What one `section` directive asks for.
#[derive(Default)]
pub(super) struct Request {
    pub role: Option<Role>,
    pub alignment: Option<u64>,
    pub comdat: Option<Comdat>,
}

impl Request {
    pub fn parse(text: &[u8], flavor: Flavor) -> Result<Self, Problem> {
        let mut request = Request::default();
        for word in words(text) {
            let (name, value) = split_attribute(word);
            match (name.as_str(), value) {
                ("rdata" | "info", None) if flavor == Flavor::Plain => {
                    return Err(Problem::error(CoffError::WindowsOnly { word: name }));
                }
                ("code" | "text", None) => request.role = Some(Role::Code),
                ("data", None) => request.role = Some(Role::Data),
                ("rdata", None) => request.role = Some(Role::Constants),
                ("bss", None) => request.role = Some(Role::Zeroed),
                ("info", None) => request.role = Some(Role::Information),
                ("align", Some(value)) => request.alignment = alignment(value)?,
                ("comdat", Some(value)) => {
                    request.comdat = Some(Comdat::parse(value).ok_or(Problem::error(CoffError::Comdat))?);
                }
                // NASM passes over other words in silence, and portable sources lean on that to give ELF's.
                _ => {}
            }
        }
        Ok(request)
    }

    /// What tells the section apart from others of the same name.
    pub fn key(&self, name: &[u8]) -> Vec<u8> {
        match &self.comdat {
            Some(comdat) => [name, if comdat.is_associative() { b" with " } else { b" as " }, &comdat.name].concat(),
            None => name.into(),
        }
    }
}

/// Only decimal digits count, and 0 asks for the default.
fn alignment(text: &[u8]) -> Result<Option<u64>, Problem> {
    match show(text).parse() {
        _ if text.is_empty() => Ok(None),
        Ok(0) => Ok(None),
        Ok(value) if value > LARGEST_ALIGNMENT => {
            Err(Problem::error(CoffError::AlignmentTooLarge { value, most: LARGEST_ALIGNMENT }))
        }
        Ok(value) => power_of_two(value).map(Some),
        Err(_) => Err(Problem::error(ObjectError::NotAnAlignment { text: show(text) }).help("write it in decimal")),
    }
}

/// What the module does not hold of a section.
pub(super) struct Details {
    pub role: Role,
    pub comdat: Option<Comdat>,
    default_alignment: Option<u64>,
    /// The largest `align=`, which replaces the default.
    pub requested_alignment: Option<u64>,
    /// The largest `sectalign`, which can only raise the alignment.
    pub least_alignment: Option<u64>,
}

impl Details {
    pub fn new(name: &[u8], request: Request, flavor: Flavor) -> Self {
        let role = request.role.unwrap_or(match name {
            b".data" => Role::Data,
            b".rdata" => Role::Constants,
            b".bss" => Role::Zeroed,
            b".pdata" | b".xdata" if flavor == Flavor::Win64 => Role::Constants,
            _ => Role::Code,
        });
        let is_function_table = request.role.is_none() && name == b".pdata" && flavor == Flavor::Win64;
        let default_alignment = if is_function_table { Some(4) } else { role.default_alignment(flavor) };
        let Request { comdat, alignment, .. } = request;
        Details { role, comdat, default_alignment, requested_alignment: alignment, least_alignment: None }
    }

    pub fn alignment(&self) -> Option<u64> {
        self.requested_alignment.or(self.default_alignment).max(self.least_alignment)
    }

    pub fn flags(&self, flavor: Flavor) -> u32 {
        let (flags, permissions) = self.role.flags();
        let alignment = self.alignment().map_or(0, |alignment| alignment.min(LARGEST_ALIGNMENT).ilog2() + 1);
        flags
            | if flavor == Flavor::Plain { 0 } else { permissions }
            | if self.comdat.is_some() { pe::IMAGE_SCN_LNK_COMDAT } else { 0 }
            | (alignment * pe::IMAGE_SCN_ALIGN_1BYTES)
    }
}

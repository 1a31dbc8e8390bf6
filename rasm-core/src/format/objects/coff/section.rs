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
pub(super) enum SectionRole {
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

impl SectionRole {
    pub fn section_kind(self) -> SectionKind {
        match self {
            SectionRole::Code => SectionKind::Code,
            SectionRole::Data => SectionKind::Variables,
            SectionRole::Zeroed => SectionKind::Zeroed,
            _ => SectionKind::Constants,
        }
    }

    /// The flags that every flavor has, and those that only Windows adds.
    fn flags(self) -> (u32, u32) {
        const READ_WRITE: u32 = pe::IMAGE_SCN_MEM_READ | pe::IMAGE_SCN_MEM_WRITE;
        match self {
            SectionRole::Code => (pe::IMAGE_SCN_CNT_CODE, pe::IMAGE_SCN_MEM_READ | pe::IMAGE_SCN_MEM_EXECUTE),
            SectionRole::Data => (pe::IMAGE_SCN_CNT_INITIALIZED_DATA, READ_WRITE),
            SectionRole::Constants => (pe::IMAGE_SCN_CNT_INITIALIZED_DATA, pe::IMAGE_SCN_MEM_READ),
            SectionRole::Zeroed => (pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA, READ_WRITE),
            SectionRole::Information => (pe::IMAGE_SCN_LNK_INFO | pe::IMAGE_SCN_LNK_REMOVE, 0),
            SectionRole::Handlers => (pe::IMAGE_SCN_LNK_INFO, 0),
            #[cfg(feature = "debug-info")]
            SectionRole::Debug => {
                (pe::IMAGE_SCN_CNT_INITIALIZED_DATA, pe::IMAGE_SCN_MEM_READ | pe::IMAGE_SCN_MEM_DISCARDABLE)
            }
        }
    }

    fn default_alignment(self, flavor: Flavor) -> Option<u64> {
        match self {
            SectionRole::Information => Some(1),
            _ if flavor == Flavor::Plain => None,
            SectionRole::Handlers => None,
            SectionRole::Code => Some(16),
            SectionRole::Constants => Some(8),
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
pub(super) struct SectionRequest {
    pub role: Option<SectionRole>,
    pub alignment: Option<u64>,
    pub comdat: Option<Comdat>,
}

impl SectionRequest {
    pub fn parse(text: &[u8], flavor: Flavor) -> Result<Self, Problem> {
        let mut request = SectionRequest::default();
        for word in words(text) {
            let (name, value) = split_attribute(word);
            match (name.as_str(), value) {
                ("rdata" | "info", None) if flavor == Flavor::Plain => {
                    return Err(Problem::error(CoffError::WindowsOnly { word: name }));
                }
                ("code" | "text", None) => request.role = Some(SectionRole::Code),
                ("data", None) => request.role = Some(SectionRole::Data),
                ("rdata", None) => request.role = Some(SectionRole::Constants),
                ("bss", None) => request.role = Some(SectionRole::Zeroed),
                ("info", None) => request.role = Some(SectionRole::Information),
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
pub(super) struct SectionDetails {
    pub role: SectionRole,
    pub comdat: Option<Comdat>,
    default_alignment: Option<u64>,
    /// The largest `align=`, which replaces the default.
    pub requested_alignment: Option<u64>,
    /// The largest `sectalign`, which can only raise the alignment.
    pub least_alignment: Option<u64>,
}

impl SectionDetails {
    pub fn new(name: &[u8], request: SectionRequest, flavor: Flavor) -> Self {
        let role = request.role.unwrap_or(match name {
            b".data" => SectionRole::Data,
            b".rdata" => SectionRole::Constants,
            b".bss" => SectionRole::Zeroed,
            b".pdata" | b".xdata" if flavor == Flavor::Win64 => SectionRole::Constants,
            _ => SectionRole::Code,
        });
        let is_function_table = request.role.is_none() && name == b".pdata" && flavor == Flavor::Win64;
        let default_alignment = if is_function_table { Some(4) } else { role.default_alignment(flavor) };
        let SectionRequest { comdat, alignment, .. } = request;
        SectionDetails { role, comdat, default_alignment, requested_alignment: alignment, least_alignment: None }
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

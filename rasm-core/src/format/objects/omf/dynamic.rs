//! `import` and `export`: the symbols that a program takes from a DLL, and those that it gives.

use super::error::OmfError;
use super::records::RecordBody;
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::show;
use crate::format::objects::leading_number;
use crate::format::words::{split_attribute, words};

const IMPORT: u8 = 1;
const EXPORT: u8 = 2;

const HAS_ORDINAL: u8 = 0x80;
const RESIDENT: u8 = 0x40;
const NO_DATA: u8 = 0x20;
const PARAMETER_WORDS: u8 = 0x1F;

/// How a DLL's table knows a symbol.
enum ImportedBy {
    /// Empty if it is the symbol's own name.
    Name(Vec<u8>),
    Ordinal(u16),
}

pub(super) struct Import {
    symbol: Vec<u8>,
    library: Vec<u8>,
    entry: ImportedBy,
}

impl Import {
    pub fn parse(arguments: &[u8], environment: &mut dyn Environment) -> Result<Self, Problem> {
        let (symbol, library, entry) = match words(arguments).collect::<Vec<_>>()[..] {
            [symbol, library] => (symbol, library, &[][..]),
            [symbol, library, entry] => (symbol, library, entry),
            _ => return Err(Problem::error(OmfError::Import)),
        };
        let entry = match leading_number(entry, environment) {
            Some(_) => ImportedBy::Ordinal(number(entry, u16::MAX, environment)?),
            None => ImportedBy::Name(entry.into()),
        };
        Ok(Import { symbol: symbol.into(), library: library.into(), entry })
    }

    pub fn write(&self, fields: &mut RecordBody) {
        fields
            .u8(IMPORT)
            .u8(matches!(self.entry, ImportedBy::Ordinal(_)).into())
            .name(&self.symbol)
            .name(&self.library);
        match &self.entry {
            ImportedBy::Name(name) => fields.name(name),
            ImportedBy::Ordinal(ordinal) => fields.u16(*ordinal),
        };
    }
}

pub(super) struct DynamicExport {
    exported_name: Vec<u8>,
    /// Empty if it is the exported name.
    symbol: Vec<u8>,
    flags: u8,
    ordinal: Option<u16>,
}

impl DynamicExport {
    pub fn parse(arguments: &[u8], environment: &mut dyn Environment) -> Result<Self, Problem> {
        let mut words = words(arguments);
        let first = words.next().ok_or(Problem::error(OmfError::Export))?;
        let (exported_name, symbol) = words.next().map_or((first, &[][..]), |second| (second, first));
        let mut export =
            DynamicExport { exported_name: exported_name.into(), symbol: symbol.into(), flags: 0, ordinal: None };
        for word in words {
            let (name, value) = split_attribute(word);
            match (name.as_str(), value) {
                ("resident", None) => export.flags |= RESIDENT,
                ("nodata", None) => export.flags |= NO_DATA,
                ("parm", Some(count)) => export.flags |= number(count, PARAMETER_WORDS.into(), environment)? as u8,
                _ if leading_number(word, environment).is_some() => {
                    export.ordinal = Some(number(word, u16::MAX, environment)?)
                }
                _ => return Err(Problem::error(OmfError::ExportAttribute { word: show(word) })),
            }
        }
        Ok(export)
    }

    pub fn write(&self, fields: &mut RecordBody) {
        let flags = self.flags | self.ordinal.map_or(0, |_| HAS_ORDINAL);
        fields.u8(EXPORT).u8(flags).name(&self.exported_name).name(&self.symbol);
        if let Some(ordinal) = self.ordinal {
            fields.u16(ordinal);
        }
    }
}

fn number(text: &[u8], most: u16, environment: &mut dyn Environment) -> Result<u16, Problem> {
    match leading_number(text, environment) {
        Some((number, [])) if number <= most.into() => Ok(number as u16),
        _ => Err(Problem::error(OmfError::NotANumber { text: show(text), most: most.into() })),
    }
}

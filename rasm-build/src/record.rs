//! What is remembered of an assembly, so that the next run can skip it.
//!
//! On disk a record is a list of fields, each its length in eight bytes and then its contents.

use crate::inputs::{Input, Inputs};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Record {
    /// The digest of the assembler, the settings and the name of the source.
    pub recipe: u64,
    pub inputs: Inputs,
    /// The digest of the output, which the build script may have changed since.
    pub output: u64,
    /// Shown again when the assembly is skipped.
    pub warnings: Vec<String>,
    /// The names that the object defines, for a library's index.
    pub symbols: Vec<Vec<u8>>,
    /// One of them, by which a linker can be made to take the object.
    pub handle: Option<Vec<u8>>,
}

impl Record {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut put = |fields: &[&[u8]]| {
            for field in fields {
                bytes.extend_from_slice(&(field.len() as u64).to_le_bytes());
                bytes.extend_from_slice(field);
            }
        };
        put(&[&self.recipe.to_le_bytes(), &self.output.to_le_bytes()]);
        for (input, digest) in &self.inputs {
            match input {
                Input::File { path, limit } => {
                    put(&[b"file", path.as_os_str().as_encoded_bytes(), &limit.to_le_bytes()]);
                }
                Input::Variable(name) => put(&[b"variable", name.as_bytes()]),
            }
            put(&[&digest.map_or(Vec::new(), |digest| digest.to_le_bytes().into())]);
        }
        self.warnings.iter().for_each(|warning| put(&[b"warning", warning.as_bytes()]));
        self.symbols.iter().for_each(|symbol| put(&[b"symbol", symbol]));
        self.handle.iter().for_each(|symbol| put(&[b"handle", symbol]));
        put(&[b"end"]);
        bytes
    }

    /// `None` if the record is damaged or has a path that is not UTF-8. The source is then assembled again.
    pub fn from_bytes(bytes: &[u8]) -> Option<Record> {
        let mut fields = Fields(bytes);
        let mut record = Record { recipe: fields.number()?, output: fields.number()?, ..Record::default() };
        loop {
            match fields.bytes()? {
                b"file" => {
                    let input = Input::File { path: fields.text()?.into(), limit: fields.number()? };
                    record.inputs.insert(input, fields.number());
                }
                b"variable" => drop(record.inputs.insert(Input::Variable(fields.text()?), fields.number())),
                b"warning" => record.warnings.push(fields.text()?),
                b"symbol" => record.symbols.push(fields.bytes()?.into()),
                b"handle" => record.handle = Some(fields.bytes()?.into()),
                b"end" => return Some(record),
                _ => return None,
            }
        }
    }
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self) -> Option<&'a [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        let (field, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        self.0 = rest;
        Some(field)
    }

    fn number(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.bytes()?.try_into().ok()?))
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.into()).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_read_back_whole_or_not_at_all() {
        let record = Record {
            recipe: 1,
            inputs: Inputs::from([
                (Input::File { path: "a.inc".into(), limit: 9 }, Some(2)),
                (Input::File { path: "absent.inc".into(), limit: 9 }, None),
                (Input::Variable("MODE".into()), Some(3)),
            ]),
            output: 4,
            warnings: vec!["two\nlines".into()],
            symbols: vec![b"caf\xE9".into()],
            handle: Some(b"main".into()),
        };
        let bytes = record.to_bytes();
        assert!((0..bytes.len()).all(|length| Record::from_bytes(&bytes[..length]).is_none()));
        assert_eq!(Record::from_bytes(&bytes), Some(record));
    }
}

//! Checks the instruction table and writes its packed form. `rasm-core/src/isa/table/README.md` explains the notation.

pub mod audit;
mod decoding;
mod encoding;
#[path = "../../../rasm-core/src/isa/fact_words.rs"]
mod fact_words;
mod facts;
mod operand;
mod pack;
mod row;
mod shorthand;
#[allow(dead_code, unused_imports, reason = "parts of the file serve only the assembler")]
#[path = "../../../rasm-core/src/isa/vocabulary.rs"]
mod vocabulary;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use row::Row;
use shorthand::Shorthands;
use vocabulary::Trait;

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let rows = read_rows()?;
    let count = rows.len();
    for (path, bytes) in packed_files(rows)? {
        // An unchanged file keeps its time stamp, so that Cargo does not rebuild.
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            fs::write(path, bytes)?;
        }
    }
    println!("{count} forms");
    Ok(())
}

/// The path and contents of each file of the assembler's table and of the decoder's index.
fn packed_files(rows: Vec<Row>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let (table_folder, index_folder) = (isa_folder().join("packed"), isa_folder().with_file_name("decode/index"));
    let index = decoding::pack(&rows, common_shorthands()?)?.map(|(name, bytes)| (index_folder.join(name), bytes));
    Ok(pack::pack(rows)?.into_iter().map(|(name, bytes)| (table_folder.join(name), bytes)).chain(index).collect())
}

/// Every mnemonic, and whether it has a row that NASM 2.16.03 lacks.
pub fn mnemonics() -> Result<Vec<(String, bool)>> {
    let mut mnemonics = BTreeMap::new();
    for row in read_rows()? {
        *mnemonics.entry(row.mnemonic).or_default() |= row.traits.contains(&Trait::Recent);
    }
    Ok(mnemonics.into_iter().collect())
}

fn isa_folder() -> PathBuf {
    crate::tools::workspace().join("rasm-core/src/isa")
}

/// The lines of a table file that are not blank, with their numbers and without comments.
fn lines(file: &str) -> Result<Vec<(usize, String)>> {
    let text = fs::read_to_string(isa_folder().join("table").join(file)).with_context(|| format!("reading {file}"))?;
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        match lines.last_mut() {
            Some((_, continued)) if line.starts_with('|') => continued.extend([" ", line]),
            _ if line.is_empty() => {}
            _ => lines.push((number, line.into())),
        }
    }
    Ok(lines)
}

fn common_shorthands() -> Result<Shorthands> {
    let mut common = Shorthands::default();
    for (number, line) in lines("shorthands.txt")? {
        common.define(line.trim_start_matches("each ")).with_context(|| format!("shorthands.txt:{number}"))?;
    }
    Ok(common)
}

fn read_rows() -> Result<Vec<Row>> {
    let common = common_shorthands()?;
    let (mut rows, mut errors) = (Vec::new(), Vec::new());
    for (_, file) in lines("order.txt")? {
        let mut reader = Reader { shorthands: common.clone(), traits: String::new(), rows: &mut rows };
        for (number, line) in lines(&file)? {
            if let Err(error) = reader.read(&line) {
                errors.push(format!("{file}:{number}: {error:#}"));
            }
        }
    }
    ensure!(errors.is_empty(), "the table has errors:\n{}", errors.join("\n"));
    facts::add_vector_length_extension(&mut rows);
    Ok(rows)
}

/// The state of reading one file.
struct Reader<'a> {
    shorthands: Shorthands,
    traits: String,
    rows: &'a mut Vec<Row>,
}

impl Reader<'_> {
    fn read(&mut self, line: &str) -> Result<()> {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("each", set) => self.shorthands.define(set)?,
            ("traits", traits) => self.traits = traits.into(),
            _ => {
                for text in self.shorthands.expand(line)? {
                    self.rows.push(Row::parse(&text, &self.traits).with_context(|| format!("`{text}`"))?);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_packed_table_is_current() {
        for (path, bytes) in packed_files(read_rows().unwrap()).unwrap() {
            assert!(fs::read(&path).unwrap() == bytes, "{} is stale: run `cargo xtask table`", path.display());
        }
    }

    /// A processor that has the older encoding may lack the newer one, so a line that either fits must get the older.
    #[test]
    fn no_vex_form_gives_way_to_a_newer_evex_form() {
        use fact_words::Extension::{Apx, Avx102};
        use vocabulary::Scheme;

        let mut rows = read_rows().unwrap();
        rows.sort_by_key(|row| (row.mnemonic.clone(), row.traits.contains(&Trait::Recent)));
        for rows in rows.chunk_by(|one, other| one.mnemonic == other.mnemonic) {
            let is_newest = |row: &Row| row.facts.extensions.contains(&Avx102) || row.facts.extensions.contains(&Apx);
            let has_older_evex = rows.iter().any(|row| row.encoding.scheme == Scheme::Evex && !is_newest(row));
            for (index, vex) in rows.iter().enumerate().filter(|(_, row)| row.encoding.scheme == Scheme::Vex) {
                let outranks = |row: &Row| is_newest(row) && !row.traits.contains(&Trait::Promoted);
                assert!(!rows[..index].iter().any(outranks), "{}", vex.mnemonic);
                assert!(has_older_evex || !vex.traits.contains(&Trait::LateVex), "{}", vex.mnemonic);
            }
        }
    }

    #[test]
    fn faulty_rows_are_refused() {
        for (row, cause) in [
            ("add r/m32, r33 = 01 /r", "not an operand"),
            ("add r/m32, r32 = 01", "no place"),
            ("add r/m32, imm8 = 83 /0", "no field"),
            ("inc r/m32 = FF /0 ib", "no operand"),
            ("inc r/m32 = FF /0 ; fast", "not a trait"),
            ("cwd = 99 ; r:ax w:dl", "cannot be implicit"),
            ("int w:imm8 = CD ib", "only be read"),
            ("vaddps xmm{k}, xmm, xmm/m128 = VEX.128.0F 58 /r", "need EVEX"),
            ("add r32, r32, r/m32 = 03 /r", "vvvv"),
        ] {
            let error = format!("{:#}", Row::parse(row, "").expect_err(row));
            assert!(error.contains(cause), "{row}: {error}");
        }
    }
}

//! Reads `rules.txt`, which holds what only the decoder needs to know, and applies it to the rows.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use glob::Pattern;

use super::reading::Reading;
use super::words;
use crate::table::encoding::Encoding;
use crate::table::lines;
use crate::table::operand::Operand;
use crate::table::row::Row;
use crate::table::shorthand::Shorthands;
use crate::table::vocabulary::{Class, Trait, mark};

words! {
    /// The file explains each.
    enum Rule {
        Alias = "alias", First = "first", Last = "last", Unprefixed = "unprefixed", Compares = "compares",
        No64 = "no64", Only64 = "only64", AnyRm = "any-rm",
        BareMemory = "bare-memory", SizedMemory = "sized-memory",
        BareImmediate = "bare-immediate", SizedImmediate = "sized-immediate",
        Misassembled = "misassembled", Explicit = "explicit",
    }
}

/// The rows that are decoded, in the table's order.
pub fn readings(table: &[Row], mut shorthands: Shorthands) -> Result<Vec<Reading>> {
    let (mut rows, mut selectors) = (table.to_vec(), Vec::new());
    for (number, line) in lines("../../decode/index/rules.txt")? {
        read(&line, &mut shorthands, &mut rows, &mut selectors).with_context(|| format!("rules.txt:{number}"))?;
    }
    let mut by_mnemonic: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    let opcode = |row: &Row| (row.encoding.scheme, row.encoding.map, row.encoding.prefix, row.encoding.bytes[0]);
    let mut by_opcode: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        by_mnemonic.entry(&row.mnemonic).or_default().push(index);
        by_opcode.entry(opcode(row)).or_default().push(row);
    }

    let mut rules = vec![BTreeSet::new(); rows.len()];
    for Selector { rule, mnemonic, shape } in selectors {
        let named = by_mnemonic.iter().filter(|(name, _)| mnemonic.matches(name)).flat_map(|pair| pair.1);
        let selected: Vec<_> = named.filter(|&&index| shape.matches(&describe(&rows[index]))).collect();
        ensure!(!selected.is_empty(), "rules.txt: `{} {mnemonic}{shape}` selects no row", rule.name());
        selected.into_iter().for_each(|&index| _ = rules[index].insert(rule));
    }
    let decoded = rows.iter().zip(rules).filter(|(row, rules)| !rules.contains(&Rule::Alias) && !is_shortcut(row));
    let kin = |row: &Row| by_mnemonic[row.mnemonic.as_str()].iter().map(|&index| &rows[index]).collect::<Vec<_>>();
    Ok(decoded.map(|(row, rules)| Reading::new(row, rules, &kin(row), &by_opcode[&opcode(row)])).collect())
}

struct Selector {
    rule: Rule,
    mnemonic: Pattern,
    shape: Pattern,
}

fn read(line: &str, shorthands: &mut Shorthands, rows: &mut Vec<Row>, selectors: &mut Vec<Selector>) -> Result<()> {
    match line.split_once(' ').context("a rule needs rows")? {
        ("each", set) => shorthands.define(set)?,
        ("row", row) => {
            for text in shorthands.expand(row)? {
                rows.push(Row::parse(&text, "").with_context(|| format!("`{text}`"))?);
            }
        }
        (rule, words) => {
            let rule = Rule::named(rule.as_bytes()).with_context(|| format!("`{rule}` is not a rule"))?;
            for word in words.split_whitespace() {
                for text in shorthands.expand(word)? {
                    let (mnemonic, shape) = text.split_at(text.find(['(', '=']).unwrap_or(text.len()));
                    let (operands, opcode) = shape.split_once('=').unwrap_or((shape, "*"));
                    let shape =
                        Pattern::new(&format!("{}={opcode}", if operands.is_empty() { "*" } else { operands }))?;
                    selectors.push(Selector { rule, mnemonic: Pattern::new(mnemonic)?, shape });
                }
            }
        }
    }
    Ok(())
}

/// Whether the row is only an assembler's way to choose or to combine the encodings of others.
fn is_shortcut(row: &Row) -> bool {
    row.traits.contains(&Trait::Optimized)
        || row.traits.contains(&Trait::Detour)
        || row.operands.iter().any(|operand| operand.others >= Class::ByteInWord)
}

/// What a selector sees after the mnemonic: `(r/m32,imm8)=83`, `(xmm,xmm/m128)=VEX0F6F`.
fn describe(row: &Row) -> String {
    let operands: Vec<String> = row.operands.iter().map(describe_operand).collect();
    let Encoding { scheme, map, bytes, .. } = &row.encoding;
    let map = ["", "0F", "0F38", "0F3A"].get(usize::from(*map)).map_or_else(|| format!("MAP{map}"), |&map| map.into());
    format!("({})={}{map}{:02X}", operands.join(","), scheme.name(), bytes[0])
}

fn describe_operand(operand: &Operand) -> String {
    let marks = [(mark::SHORT, "short-"), (mark::NEAR, "near-"), (mark::FAR, "far-")];
    let distance = marks.iter().find(|(mark, _)| operand.marks & mark != 0).map_or("", |pair| pair.1);
    let bits = if operand.size == 0 { String::new() } else { (8 * u32::from(operand.size)).to_string() };
    let others = if operand.is_memory() && operand.others != Class::Offset { "m" } else { operand.others.name() };
    match (operand.registers.name(), others) {
        (registers, "") => format!("{distance}{registers}"),
        ("", others) => format!("{distance}{others}{bits}"),
        (registers, others) => format!("{distance}{registers}/{others}{bits}"),
    }
}

//! The expansion of `x86!` and `include_x86!`: a constant expression of the type `Code`.

use std::collections::HashMap;

use proc_macro::{Delimiter, Group, Literal, TokenStream, TokenTree};
use rasm_core::{RelocationKind, SectionKind};

use super::{checked_operand, dependencies, operand_item, operand_name, shape};
use crate::input::OperandKind;
use crate::program::{Field, Program, Section, Target};
use crate::quote::{SUPPORT, option, parse, quote, string};
use crate::report::Reports;

/// The shape of a field that takes every 64-bit number.
const ANY_64_BITS: &str = "::rasm::__expansion::field(::rasm::__expansion::Absolute, 8, ::core::option::Option::None)";

pub fn code(program: Option<Program>, reports: Reports) -> TokenStream {
    let Some(program) = program.filter(|_| !reports.has_errors()) else { return block(reports.into_items()) };
    let (constants, expression) = Expansion::new(&program).finish();
    let items = TokenStream::from_iter([reports.into_items(), dependencies(&program), constants]);
    if items.is_empty() { expression } else { block(TokenStream::from_iter([items, expression])) }
}

fn block(body: TokenStream) -> TokenStream {
    TokenTree::from(Group::new(Delimiter::Brace, body)).into()
}

struct Expansion<'a> {
    program: &'a Program,
    /// Named constants, whose errors `cargo check` finds as well.
    items: TokenStream,
    /// The name of the constant for each check of an operand.
    checks: HashMap<String, String>,
    /// The section and the offset of each label, with its index in the `Code`; sorted.
    labels: Vec<(usize, i64, usize)>,
}

impl<'a> Expansion<'a> {
    fn new(program: &'a Program) -> Self {
        let items = program.operands.iter().enumerate().map(|(index, operand)| match operand.kind {
            OperandKind::Const => operand_item(index, operand),
            OperandKind::Sym => {
                let item = format!("const {}: {SUPPORT}::Address = ::rasm::__address_of!(@);", operand_name(index));
                quote(&item, operand.span, &operand.value)
            }
        });
        Expansion { program, items: items.collect(), checks: HashMap::new(), labels: Vec::new() }
    }

    /// The items, and the expression that uses them.
    fn finish(mut self) -> (TokenStream, TokenStream) {
        let (labels, constants) = self.symbols();
        let (mut bytes, mut sections) = (Vec::new(), String::new());
        let (mut patches, mut relocations) = (String::new(), String::new());
        for (index, section) in self.program.sections.iter().enumerate() {
            if !section.bytes.is_empty() {
                bytes.resize(section.offset as usize, 0);
                bytes.extend_from_slice(&section.bytes);
            }
            sections += &section_entry(section);
            for field in &section.fields {
                match self.patch(section, field) {
                    Some(patch) => patches += &patch,
                    None => relocations += &self.relocation(index, field),
                }
            }
        }

        let (length, mut bytes) = (bytes.len(), Literal::byte_string(&bytes).to_string());
        if !patches.is_empty() {
            let item = format!("const __RASM_BYTES: [u8; {length}] = {SUPPORT}::patch(*{bytes}, &[{patches}]);");
            self.items.extend([parse(&item)]);
            bytes = "&__RASM_BYTES".into();
        }
        let is_plain = is_only_text(self.program) && constants.is_empty() && relocations.is_empty();
        let origin = option(self.program.origin);
        // Most calls are small and plain, and each expression less makes a crate of them quicker to check.
        let expression = if is_plain && labels.is_empty() {
            format!("{SUPPORT}::text({bytes})")
        } else if is_plain {
            format!("{SUPPORT}::labelled_text({bytes}, const {{ &[{labels}] }})")
        } else {
            let tables = format!("&[{sections}], &[{labels}], &[{constants}], &[{relocations}]");
            let code = format!("{SUPPORT}::code({bytes}, {origin}, {tables})");
            self.items.extend([parse(&format!("const __RASM_CODE: ::rasm::Code = {code};"))]);
            "__RASM_CODE".into()
        };
        (self.items, parse(&expression))
    }

    /// The entries of the table of labels and of the table of constants.
    fn symbols(&mut self) -> (String, String) {
        let (mut labels, mut constants) = (String::new(), String::new());
        for symbol in &self.program.symbols {
            let name = string(&symbol.name);
            let value = match symbol.target {
                Target::Section(section) => {
                    let offset = self.program.sections[section].offset.wrapping_add_signed(symbol.addend);
                    labels += &format!("{SUPPORT}::label({name}, {section}, {offset}),");
                    self.labels.push((section, symbol.addend, self.labels.len()));
                    continue;
                }
                Target::Zero => symbol.addend.to_string(),
                Target::Const(operand) => self.check(operand, symbol.addend, ANY_64_BITS),
                Target::External(_) | Target::Sym(_) => continue,
            };
            constants += &format!("{SUPPORT}::constant({name}, {value}),");
        }
        self.labels.sort_unstable();
        (labels, constants)
    }

    /// The name of a constant that holds the operand plus `addend`, checked to fit `shape`.
    fn check(&mut self, index: usize, addend: i64, shape: &str) -> String {
        let (operand, count) = (&self.program.operands[index], self.checks.len());
        let name = self.checks.entry(checked_operand(index, operand, addend, shape)).or_insert_with_key(|value| {
            let name = format!("__RASM_FIELD_{count}");
            self.items.extend([quote(&format!("const {name}: i64 = {value};"), operand.span, &TokenStream::new())]);
            name
        });
        name.clone()
    }

    /// The entry for a field that a `const` operand fills at compile time.
    fn patch(&mut self, section: &Section, field: &Field) -> Option<String> {
        let Target::Const(operand) = field.target else { return None };
        let place = match field.kind {
            RelocationKind::Relative => section.address?.wrapping_add(field.offset),
            _ => 0,
        };
        let value = self.check(operand, field.addend.wrapping_sub_unsigned(place), &shape(field));
        Some(format!("({}, {}, {value}),", section.offset + field.offset, shape(field)))
    }

    fn relocation(&mut self, section: usize, field: &Field) -> String {
        let (mut addend, mut item, mut label) = (field.addend.to_string(), format!("{SUPPORT}::Address::NULL"), None);
        let target = match &field.target {
            &Target::Section(index) => {
                label = self.label_for(index, field);
                format!("Section({index})")
            }
            Target::External(name) => format!("External({})", string(name)),
            &Target::Sym(index) => {
                item = operand_name(index);
                format!("Item({})", string(&self.program.operands[index].text))
            }
            &Target::Const(index) => {
                addend = format!("{}.wrapping_add({addend})", self.check(index, 0, ANY_64_BITS));
                "Address".into()
            }
            Target::Zero => "Address".into(),
        };
        format!(
            "{SUPPORT}::relocation(({section}, {}), {}, (::rasm::Target::{target}, {item}, {}), {addend}, ({}, {})),",
            self.program.sections[section].offset + field.offset,
            shape(field),
            option(label),
            string(&field.location.file),
            field.location.line,
        )
    }

    /// The label that a field points at or into. The assembler keeps only the section and the offset.
    fn label_for(&self, section: usize, field: &Field) -> Option<usize> {
        let width = if field.kind == RelocationKind::Relative { field.width } else { 0 };
        let place = (section, field.addend.wrapping_add(width.into()), usize::MAX);
        let (before, after) = self.labels.split_at(self.labels.partition_point(|&label| label < place));
        before.last().into_iter().chain(after.first()).find(|label| label.0 == section).map(|label| label.2)
    }
}

fn is_only_text(program: &Program) -> bool {
    matches!(program.sections[..], [Section { kind: SectionKind::Code, alignment: 1, address: None, .. }])
}

fn section_entry(section: &Section) -> String {
    let Section { name, alignment, offset, size, .. } = section;
    let kind = match section.kind {
        SectionKind::Code => "Code",
        SectionKind::Variables => "Variables",
        SectionKind::Zeroed => "Zeroed",
        _ => "Constants",
    };
    let (name, address) = (string(name), option(section.address));
    format!("{SUPPORT}::section({name}, ::rasm::SectionKind::{kind}, {alignment}, {offset}, {size}, {address}),")
}

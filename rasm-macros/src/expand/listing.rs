//! Writes a program as the template of a `naked_asm!`: its bytes, with an expression in each field for the linker.

use std::collections::HashMap;

use proc_macro::TokenStream;
use rasm_core::{RelocationKind, SectionKind};

use super::platform::Platform;
use super::{checked_operand, operand_item, operand_name, shape};
use crate::program::{Field, Program, Section, Target};
use crate::quote::quote;

const BYTES_PER_LINE: usize = 32;
/// In the order of their opcodes.
const CONDITIONS: [&str; 16] = ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

pub struct Listing<'a> {
    program: &'a Program,
    platform: Platform,
    bits: u32,
    /// Sets this function's named labels apart from all others in the program.
    identity: u64,
    pub template: String,
    /// Each is `, name = const …` or `, name = sym …`.
    pub operands: TokenStream,
    /// The name of the operand for each value.
    names: HashMap<String, String>,
}

impl<'a> Listing<'a> {
    pub fn new(program: &'a Program, platform: Platform, bits: u32, identity: u64) -> Self {
        let (template, operands, names) = Default::default();
        let mut listing = Listing { program, platform, bits, identity, template, operands, names };
        for (index, section) in program.sections.iter().enumerate() {
            if section.kind == SectionKind::Code {
                listing.write_section(index, section);
            } else {
                listing.line(&format!(".pushsection {}", platform.section(section)));
                listing.write_section(index, section);
                listing.line(".popsection");
            }
        }
        listing
    }

    fn line(&mut self, line: &str) {
        self.template += line;
        self.template.push('\n');
    }

    fn write_section(&mut self, index: usize, section: &Section) {
        if section.alignment > 1 {
            self.line(&format!(".balign {}", section.alignment));
        }
        if self.program.sections.len() > 1 || !section.fields.is_empty() {
            self.line(&format!("{}:", self.label(index)));
        }
        let mut written = 0;
        for field in &section.fields {
            let (before, target) = (&section.bytes[written..field.offset as usize], self.target(index, field));
            let (before, line) = match branch_mnemonic(before, field) {
                Some((before, mnemonic)) => (before, format!("{mnemonic} {target}")),
                None => (before, data_line(field, &target)),
            };
            self.write_bytes(before);
            self.line(&line);
            written = field.offset as usize + usize::from(field.width);
        }
        self.write_bytes(&section.bytes[written..]);
        if section.kind == SectionKind::Zeroed {
            self.line(&format!(".zero {}", section.size));
        }
    }

    fn write_bytes(&mut self, bytes: &[u8]) {
        for row in bytes.chunks(BYTES_PER_LINE) {
            self.line(&format!(".byte {}", row.iter().map(u8::to_string).collect::<Vec<_>>().join(",")));
        }
    }

    /// The label at the start of a section. On Mach-O, a numeric label in another section links to a wrong address.
    fn label(&self, section: usize) -> String {
        match (self.platform, self.program.sections[section].kind) {
            (Platform::MachO, SectionKind::Code) => format!("Lrasm_{:x}_{section}", self.identity),
            (Platform::MachO, _) => format!("l_rasm_{:x}_{section}", self.identity),
            _ => (section + 2).to_string(),
        }
    }

    /// An expression for the target of a field in `section`. That of a `const` operand includes the addend.
    fn target(&mut self, section: usize, field: &Field) -> String {
        let operands = &self.program.operands;
        match &field.target {
            &Target::Section(index) if self.platform == Platform::MachO => self.label(index),
            &Target::Section(index) => self.label(index) + if index > section { "f" } else { "b" },
            Target::External(name) => format!("\"{}{name}\"", self.platform.symbol_prefix(self.bits)),
            &Target::Sym(index) => {
                self.operand(operand_name(index), |_| quote("sym @", operands[index].span, &operands[index].value))
            }
            &Target::Const(index) => {
                let operand = &operands[index];
                self.operand(checked_operand(index, operand, field.addend, &shape(field)), |value| {
                    let block = format!("const {{ @ const __RASM_FIELD: i64 = {value}; __RASM_FIELD }}");
                    quote(&block, operand.span, &operand_item(index, operand))
                })
            }
            Target::Zero => "0".into(),
        }
    }

    /// The template's reference to the operand for `value`, which `declare` makes the first time.
    fn operand(&mut self, value: String, declare: impl FnOnce(&str) -> TokenStream) -> String {
        let count = self.names.len();
        let name = self.names.entry(value).or_insert_with_key(|value| {
            let name = format!("operand{count}");
            self.operands.extend([crate::quote::parse(&format!(", {name} =")), declare(value)]);
            name
        });
        format!("{{{name}}}")
    }
}

/// Takes the opcode of a branch to another function off the end of `before`. As an instruction, the branch gets the
/// relocation that lets a linker send it through the PLT or a stub.
fn branch_mnemonic<'b>(before: &'b [u8], field: &Field) -> Option<(&'b [u8], String)> {
    let is_to_start = field.width == 4 && field.addend == -4;
    if field.branch_bits.is_none() || !is_to_start || matches!(field.target, Target::Section(_)) {
        return None;
    }
    // `{disp32}` keeps a jump at the length that the layout counted on.
    match before {
        [rest @ .., 0xE8] => Some((rest, "call".into())),
        [rest @ .., 0xE9] => Some((rest, "{{disp32}} jmp".into())),
        [rest @ .., 0x0F, opcode @ 0x80..=0x8F] => {
            Some((rest, format!("{{{{disp32}}}} j{}", CONDITIONS[usize::from(opcode - 0x80)])))
        }
        _ => None,
    }
}

fn data_line(field: &Field, target: &str) -> String {
    let directive = match field.width {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    };
    match (&field.target, field.kind) {
        (Target::Const(_), _) => format!("{directive} {target}"),
        (_, RelocationKind::Relative) => format!("{directive} {target} - . {:+}", field.addend),
        _ => format!("{directive} {target} {:+}", field.addend),
    }
}

//! Spells out forms and operands for messages.

use crate::isa::{Bits, Class, Form, Mnemonic, Slot, Trait, mark};
use crate::parse::instruction::{Operand, OperandKind};
use crate::sort::SortRarely;

/// What kind of thing an operand is, as in "`eax`, memory and a number".
pub(super) fn describe(operand: &Operand) -> String {
    match operand.kind {
        OperandKind::Register(register) => format!("`{}`", register.name()),
        OperandKind::Memory(memory) if memory.index.is_some_and(|index| index.is_vector()) => {
            "memory with a vector index".into()
        }
        OperandKind::Memory(_) => "memory".into(),
        OperandKind::Immediate(_) => "an immediate".into(),
    }
}

/// `a`, `a or b`, `a, b or c`.
pub(super) fn join(items: &[String], conjunction: &str) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// A list of the mnemonic's forms in this mode. Those that `closeness` rates highest are kept when there are many.
pub(super) fn list(mnemonic: Mnemonic, bits: Bits, closeness: impl Fn(Form) -> usize) -> String {
    const MOST_SHOWN: usize = 12;
    let excluded = if bits == Bits::B64 { Trait::No64 } else { Trait::Only64 };
    let mut forms: Vec<Form> = mnemonic.forms().iter().collect();
    if forms.iter().any(|form| !form.has(excluded)) {
        forms.retain(|form| !form.has(excluded));
    }
    forms.sort_rarely(|&form| (form.has(Trait::Recent), std::cmp::Reverse(closeness(form))));
    let mut lines: Vec<String> = Vec::new();
    for &form in &forms {
        let line = format!("\n    {}", signature(mnemonic, form));
        let is_special_case = |other: &Form| covers(*other, form) && !covers(form, *other);
        if !lines.contains(&line) && !forms.iter().any(is_special_case) {
            lines.push(line);
        }
    }
    let rest = lines.len().saturating_sub(MOST_SHOWN);
    lines.truncate(MOST_SHOWN);
    let more = if rest > 0 { format!("\n    and {rest} more") } else { String::new() };
    format!("`{}` has these forms:{}{more}", mnemonic.name(), lines.concat())
}

/// Whether `general` takes all that `special` does, as `add r/m8, imm` covers `add al, imm`.
fn covers(general: Form, special: Form) -> bool {
    general.operand_count() == special.operand_count()
        && general.has(Trait::Recent) == special.has(Trait::Recent)
        && general.scheme() == special.scheme()
        && general.slots().zip(special.slots()).all(|(general, special)| {
            let registers = special.registers();
            let others = match special.others() {
                Class::Nothing => true,
                _ if special.takes_immediates() => general.takes_immediates(),
                Class::Offset => general.others() == Class::Memory,
                class => general.others() == class && (general.size() == special.size() || special.size() == 0),
            };
            general.marks() == special.marks()
                && others
                && [Class::Nothing, general.registers()]
                    .iter()
                    .any(|&class| [registers, registers.family()].contains(&class))
        })
}

fn signature(mnemonic: Mnemonic, form: Form) -> String {
    let mut text = mnemonic.name().to_owned();
    let mut separator = " ";
    for (index, slot) in form.slots().enumerate() {
        let marked = |mark, word| if slot.marks() & mark != 0 { word } else { "" };
        let masking = |fact: Trait| if index == 0 && form.has(fact) { fact.name() } else { "" };
        text.extend([separator, marked(mark::TO, "to "), marked(mark::SHORT, "short ")]);
        text.extend([marked(mark::NEAR, "near "), marked(mark::FAR, "far "), &alternatives(slot, form)]);
        text.extend([masking(Trait::Masking), masking(Trait::Zeroing)]);
        text.extend([marked(mark::ROUNDING, "{er}"), marked(mark::SAE, "{sae}")]);
        separator = if slot.marks() & mark::COLON != 0 { ":" } else { ", " };
    }
    text
}

/// The operand as Intel's manual writes it, such as `r/m32` or `zmm/m512/m32bcst`.
fn alternatives(slot: Slot, form: Form) -> String {
    let bits = if slot.size() == 0 { String::new() } else { (u32::from(slot.size()) * 8).to_string() };
    let registers = if slot.registers() == Class::R32ButEax { Class::R32 } else { slot.registers() }.name();
    let others = match slot.others() {
        Class::Nothing => return registers.into(),
        Class::One => "1".into(),
        _ if slot.takes_immediates() => "imm".into(),
        Class::Memory if form.broadcast_element() != 0 => format!("m{bits}/m{}bcst", form.broadcast_element() * 8),
        Class::Memory | Class::Offset => format!("m{bits}"),
        indexed => format!("m{bits}{}", indexed.name()),
    };
    match registers {
        "" => others,
        _ if registers.strip_prefix('r') == Some(&bits) => format!("r/{others}"),
        _ => format!("{registers}/{others}"),
    }
}

//! The address that compilers write, `[base + index*scale + displacement]`, read with no expression compiled for it.

use crate::expr::{Address, BaseHint, Parser, RegisterTerm, Value, Word};
use crate::isa::Register;
use crate::lex::Kind;

#[derive(Clone, Copy, Debug)]
pub(super) struct PlainAddress {
    base: Register,
    index: Option<Register>,
    scale: u8,
    displacement: i64,
}

impl PlainAddress {
    /// Takes the address and its closing bracket, or else nothing.
    pub fn parse(parser: &mut Parser<'_>) -> Option<Self> {
        let Word::Register(base) = parser.word() else { return None };
        let mut address = PlainAddress { base, index: None, scale: 1, displacement: 0 };
        let mut next = 1;
        if let (Some(Kind::Plus), Word::Register(index)) = (kind_at(parser, next), parser.word_at(next + 1))
            && index != base
        {
            (address.index, next) = (Some(index), next + 2);
            if let (Some(Kind::Star), Some(scale @ 1..=8)) = (kind_at(parser, next), number_at(parser, next + 1)) {
                (address.scale, next) = (scale as u8, next + 2);
            }
        }
        if let Some(sign @ (Kind::Plus | Kind::Minus)) = kind_at(parser, next) {
            let number = number_at(parser, next + 1)?;
            (address.displacement, next) =
                (if let Kind::Plus = sign { number } else { number.wrapping_neg() }, next + 2);
        }
        let Some(Kind::CloseBracket) = kind_at(parser, next) else { return None };
        parser.skip(next + 1);
        Some(address)
    }

    /// What the expression would have come to.
    #[inline(always)]
    pub fn value(self) -> Value {
        let mut value = Value::of(Address::constant(self.displacement));
        value.hint = BaseHint::Base(self.base);
        value.registers[0] = Some(RegisterTerm { register: self.base, scale: 1 });
        if let Some(register) = self.index {
            value.registers[1] = Some(RegisterTerm { register, scale: self.scale as i64 });
        }
        value
    }
}

#[inline(always)]
fn kind_at(parser: &Parser<'_>, distance: usize) -> Option<Kind> {
    Some(parser.peek_at(distance)?.kind)
}

#[inline(always)]
fn number_at(parser: &Parser<'_>, distance: usize) -> Option<i64> {
    let token = parser.peek_at(distance)?;
    let Kind::Integer = token.kind else { return None };
    match parser.names().integer(token.name) {
        Ok(integer) if !integer.overflowed => Some(integer.value as i64),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::Scope;
    use crate::lex::{self, Names};
    use crate::source::Pos;
    use crate::{FileSystem, Format, Options, assemble};

    fn is_plain(address: &str) -> bool {
        let (mut names, mut tokens) = (Names::default(), Vec::new());
        lex::tokenize(format!("{address}]").as_bytes(), Pos(0), &mut names, &mut tokens);
        PlainAddress::parse(&mut Parser::new(&tokens, &mut names, &mut Scope::default(), &mut Vec::new())).is_some()
    }

    /// Parentheses keep an address off the short way.
    #[test]
    fn a_plain_address_is_what_its_expression_comes_to() {
        let outcome = |bits: u8, operand: &str| {
            let source = format!("bits {bits}\nlea ax, [{operand}]");
            let assembly = assemble("a.asm", source, &Options::new(Format::Bin), &FileSystem);
            let messages: Vec<String> = assembly.diagnostics().iter().map(|it| it.message().into()).collect();
            (assembly.output().map(<[u8]>::to_vec), messages)
        };
        for (bits, registers) in [(64, ["rax", "rsp", "rbp", "r12", "ecx"]), (16, ["bx", "si", "bp", "eax", "xmm1"])] {
            for (base, index) in registers.iter().flat_map(|base| registers.map(|index| (base, index))) {
                for indexed in ["", "+@", "+@*1", "+@*3", "+@*8"].map(|part| part.replace('@', index)) {
                    for displacement in ["", "+0", "-128", "+0x80000000"] {
                        let address = format!("{base}{indexed}{displacement}");
                        assert_eq!(is_plain(&address), indexed.is_empty() || *base != index, "{address}");
                        assert_eq!(outcome(bits, &address), outcome(bits, &format!("({address})")), "{address}");
                    }
                }
            }
        }
    }
}

//! `global`, `extern` and the other directives that say who can see a symbol.

use super::statements::FrontEnd;
use super::unit::TranslationUnit;
use crate::diagnostic::Problem;
use crate::expr::{Declaration, Meaning, Word};
use crate::layout::Item;
use crate::lex::{Kind, Token};
use crate::module::{Base, SymbolAttributes, SymbolId};
use crate::parse;
use crate::source::Origin;

causes! {
    enum DeclarationError {
        Conflict { name: String, first: &'static str, second: &'static str } =>
            "`{name}` cannot be both `{first}` and `{second}`",
        Sizes { name: String, first: u64, second: u64 } => "`{name}` is given two sizes, {first} and {second}",
        Attributes { name: String } => "`{name}` is declared twice, with different attributes",
        CommonLabel { name: String } => "`{name}` is a label already, so it cannot be `common`",
    }
}

fn keyword(declaration: Declaration) -> &'static str {
    match declaration {
        Declaration::Static => "static",
        Declaration::Global => "global",
        Declaration::Extern => "extern",
        Declaration::Required => "required",
        Declaration::Common(_) => "common",
    }
}

/// What a symbol is after two declarations, if they agree.
fn combine(first: Declaration, second: Declaration) -> Option<Declaration> {
    use Declaration::*;
    match (first, second) {
        _ if first == second => Some(first),
        (Extern, Required) => Some(Required),
        (Global | Common(_) | Required, Extern | Required) | (Extern | Required, Global) => Some(first),
        _ => None,
    }
}

impl FrontEnd<'_, '_> {
    /// `[global name:attributes]` and its kin.
    pub fn declare(&mut self, arguments: &[Token], declaration: Declaration) -> Result<(), Problem> {
        let (symbol, rest) = self.declared_name(arguments)?;
        self.declare_with(symbol, declaration, rest)
    }

    /// `[common name size:attributes]`.
    pub fn declare_common(&mut self, arguments: &[Token]) -> Result<(), Problem> {
        let (symbol, rest) = self.declared_name(arguments)?;
        let mut parser = self.unit.parser(rest, &mut self.cx.names);
        if parser.is_at_end() {
            return Err(parser.unexpected("a size in bytes"));
        }
        let size = parser.expression()?;
        let rest = &rest[parser.consumed()..];
        let size = self.unit.constant_now(size, &self.cx.names)?;
        let symbols = &self.unit.scope.symbols;
        if symbols.is_defined_in_this_pass(symbol) && symbols.get(symbol).meaning != Some(Meaning::external(symbol)) {
            let name = self.cx.names.show(symbols.get(symbol).name);
            return Err(Problem::error(DeclarationError::CommonLabel { name }));
        }
        self.declare_with(symbol, Declaration::Common(size as u64), rest)
    }

    fn declared_name<'t>(&mut self, arguments: &'t [Token]) -> Result<(SymbolId, &'t [Token]), Problem> {
        let mut parser = self.unit.parser(arguments, &mut self.cx.names);
        let is_recent_register = matches!(parser.word(), Word::Register(register) if register.is_recent());
        let token = parser.expect(Kind::Identifier, "the name of a symbol")?;
        if is_recent_register {
            self.release(token);
        }
        Ok((self.unit.scope.symbols.resolve(token.name, &mut self.cx.names), &arguments[1..]))
    }

    fn declare_with(&mut self, id: SymbolId, declaration: Declaration, rest: &[Token]) -> Result<(), Problem> {
        let mut parser = self.unit.parser(rest, &mut self.cx.names);
        if !parser.is_at_end() {
            parser.expect(Kind::Colon, "`:` and attributes, or nothing")?;
        }
        let text = parse::spelling(rest.get(1..).unwrap_or_default(), &self.cx.names);
        let is_new = self.unit.scope.symbols.get(id).declaration.is_none();
        if self.unit.scope.has_segments && (is_new || !text.is_empty()) {
            self.call_format(|backend, _, environment| backend.declare(Base::External(id), &text, environment));
        }
        let origin = self.origin();
        let symbol = self.unit.scope.symbols.get_mut(id);
        let name = || self.cx.names.show(symbol.name);
        let combined = match (symbol.declaration, declaration) {
            (None, _) => declaration,
            (Some(Declaration::Common(first)), Declaration::Common(second)) if first != second => {
                return Err(Problem::error(DeclarationError::Sizes { name: name(), first, second }));
            }
            (Some(first), second) => combine(first, second).ok_or_else(|| {
                Problem::error(DeclarationError::Conflict {
                    name: name(),
                    first: keyword(first),
                    second: keyword(second),
                })
            })?,
        };
        match &symbol.attributes {
            _ if text.is_empty() => {}
            Some(first) if !first.text.eq_ignore_ascii_case(&text) => {
                let problem = Problem::error(DeclarationError::Attributes { name: name() });
                return Err(problem.related(first.origin, "first declared here"));
            }
            _ => symbol.attributes = Some(Box::new(SymbolAttributes { text, origin })),
        }
        self.unit.declare(id, combined, origin);
        Ok(())
    }
}

impl TranslationUnit {
    pub fn declare(&mut self, id: SymbolId, declaration: Declaration, origin: Origin) {
        let is_label = self.scope.symbols.is_defined_in_this_pass(id);
        let symbol = self.scope.symbols.get_mut(id);
        symbol.declaration = Some(declaration);
        match declaration {
            Declaration::Common(_) => self.push(Item::Common { symbol: id, origin }),
            // An `extern` that this file goes on to define is simply global.
            Declaration::Extern | Declaration::Required if !is_label => {
                symbol.meaning.get_or_insert(Meaning::external(id));
                symbol.origin = origin;
                self.push(Item::External(id));
            }
            _ => {}
        }
    }
}

//! Compiles an expression to postfix steps by precedence, folding constants on the way. Nesting uses the heap.

use super::operator::{Binary, Precedence, Unary};
use super::program::PostfixStep;
use super::unicode::Encoding;
use super::words::BuiltinFunction;
use super::{Expr, Keyword, Parser, Word, Wrt};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token};
use crate::limits::Limit;
use crate::source::Pos;

causes! {
    enum CompileError {
        NumberTooLarge { number: String } => "`{number}` does not fit in 64 bits, and is cut",
        StringTooLong => "only the first 8 bytes of this string count in an expression",
        FloatInExpression => "a floating-point number cannot be part of an expression",
        Segment => "this output format has no segments, so `seg` has no value",
        NoWrt => "this output format has nothing that `wrt` can refer to",
        UnknownWrt { known: String } => "in this output format, `wrt` takes one of {known}",
    }
}

/// An operator or bracket that waits for its right side.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    /// What to emit. A bracket, or a `?` that has not met its `:`, has nothing.
    step: Option<PostfixStep>,
    precedence: Precedence,
}

/// The state of one compilation.
struct Compiler<'p, 'a> {
    parser: &'p mut Parser<'a>,
    start: usize,
    open_brackets: usize,
    has_summed: bool,
}

impl Parser<'_> {
    /// Compiles the expression at the cursor, up to the first token that cannot continue it.
    pub fn expression(&mut self) -> Result<Expr, Problem> {
        let is_lone_number = self.is_at(Kind::Integer)
            && matches!(self.peek_at(1), None | Some(Token { kind: Kind::Comma | Kind::CloseBracket, .. }));
        if is_lone_number {
            self.next += 1;
            return Ok(Expr::Constant(self.integer(self.tokens[self.next - 1])?));
        }
        self.scope.pending.clear();
        let start = self.scope.programs.steps.len();
        Compiler { parser: self, start, open_brackets: 0, has_summed: false }.run()
    }

    /// The same for the test of an `%elif`, where NASM keeps its errors to itself.
    pub fn lenient_expression(&mut self) -> Result<Expr, Problem> {
        self.scope.programs.steps.push(PostfixStep::Lenient);
        Ok(match self.expression()? {
            Expr::Program { start, end } => Expr::Program { start: start - 1, end },
            constant => constant,
        })
    }

    /// The segment of the address that `expression` stands for, if the format has segments.
    pub fn segment_of(&mut self, expression: Expr, pos: Pos) -> Option<Expr> {
        self.scope.has_segments.then(|| self.scope.programs.segment_of(expression, pos))
    }

    /// Takes a string, or a string function with its argument, if one is next.
    pub fn string(&mut self) -> Result<Option<Vec<u8>>, Problem> {
        match self.word() {
            Word::Function(BuiltinFunction::Encode(encoding)) => {
                self.next += 1;
                self.encoded_string(encoding).map(Some)
            }
            _ if self.is_at(Kind::String) => self.quoted().map(Some),
            _ => Ok(None),
        }
    }

    fn quoted(&mut self) -> Result<Vec<u8>, Problem> {
        let token = self.expect(Kind::String, "a string")?;
        lex::unquote(self.names.text(token.name)).map_err(|error| Problem::error(error).at(token.pos))
    }

    fn encoded_string(&mut self, encoding: Encoding) -> Result<Vec<u8>, Problem> {
        let is_bracketed = self.eat(Kind::OpenParen);
        let pos = self.pos();
        let text = self.quoted()?;
        let encoded = encoding.encode(&text).map_err(|error| Problem::error(error).at(pos))?;
        if let Some(flaw) = encoding.flaw(&text) {
            self.warn(Problem::warning(WarningClass::Suspect, flaw).at(pos).help("write the two halves as numbers"));
        }
        if is_bracketed {
            self.expect(Kind::CloseParen, "`)`")?;
        }
        Ok(encoded)
    }

    fn integer(&mut self, token: Token) -> Result<i64, Problem> {
        match self.names.integer(token.name) {
            Ok(integer) => {
                if integer.overflowed {
                    let cause = CompileError::NumberTooLarge { number: self.names.show(token.name) };
                    self.warn(Problem::warning(WarningClass::NumberOverflow, cause).at(token.pos));
                }
                Ok(integer.value as i64)
            }
            Err(error) => Err(Problem::error(error).at(token.pos)),
        }
    }

    /// The little-endian number that a string stands for in an expression.
    fn characters(&mut self, bytes: &[u8], pos: Pos) -> i64 {
        if bytes.iter().skip(8).any(|&byte| byte != 0) {
            self.warn(Problem::warning(WarningClass::Other, CompileError::StringTooLong).at(pos));
        }
        bytes.iter().take(8).rev().fold(0, |number, &byte| number << 8 | i64::from(byte))
    }

    /// The rest of APX's `{dfv=of,sf,zf,cf}`, which stands for a mask of those flags.
    fn default_flags(&mut self) -> Result<i64, Problem> {
        self.expect(Kind::Equal, "`=`")?;
        let mut mask = 0;
        while !self.eat(Kind::CloseBrace) {
            let bit = ["cf", "zf", "sf", "of"].into_iter().position(|flag| self.eat_spelling(flag));
            mask |= 1 << bit.ok_or_else(|| self.unexpected("`of`, `sf`, `zf`, `cf` or `}`"))?;
            self.eat(Kind::Comma);
        }
        Ok(mask)
    }

    fn symbol(&mut self, token: Token) -> PostfixStep {
        let id = self.scope.symbols.resolve(token.name, self.names);
        let symbol = self.scope.symbols.get_mut(id);
        symbol.is_used = true;
        match symbol.meaning {
            Some(meaning) if symbol.is_fixed => PostfixStep::Number(meaning.offset),
            _ => {
                self.reads_layout = true;
                PostfixStep::Symbol(id, token.pos)
            }
        }
    }

    fn position(&mut self, kind: Kind) -> PostfixStep {
        self.reads_layout |= self.scope.fixed_position.is_none();
        match (kind, self.scope.fixed_position) {
            (Kind::Here, Some(offset)) => PostfixStep::Number(offset),
            (Kind::Here, None) => PostfixStep::Here,
            (_, Some(_)) => PostfixStep::Number(0),
            (_, None) => PostfixStep::SectionStart,
        }
    }

    fn wrt_target(&mut self) -> Result<Wrt, Problem> {
        let (targets, pos) = (self.scope.wrt_targets, self.pos());
        let written = self.bump().map(|token| self.names.text(token.name)).unwrap_or_default();
        match targets.iter().position(|target| target.as_bytes() == written) {
            Some(index) => Ok(Wrt::Special(index as u8)),
            None if targets.is_empty() => Err(Problem::error(CompileError::NoWrt).at(pos)),
            None => Err(Problem::error(CompileError::UnknownWrt { known: targets.join(", ") }).at(pos)),
        }
    }
}

impl Compiler<'_, '_> {
    fn run(mut self) -> Result<Expr, Problem> {
        self.operand()?;
        while self.operator()? {
            self.operand()?;
        }
        self.reduce(Precedence::Conditional)?;
        if self.open_brackets > 0 {
            return Err(self.parser.unexpected("`)`"));
        }
        if self.parser.eat_keyword(Keyword::Wrt) {
            let target = self.parser.wrt_target()?;
            self.parser.scope.programs.steps.push(PostfixStep::Wrt(target));
        }
        let steps = &mut self.parser.scope.programs.steps;
        if let [PostfixStep::Number(value)] = steps[self.start..] {
            steps.pop();
            return Ok(Expr::Constant(value));
        }
        if self.has_summed {
            steps.push(PostfixStep::Summed);
        }
        Ok(Expr::Program { start: self.start as u32, end: steps.len() as u32 })
    }

    /// Takes any prefix operators and opening brackets, and then one value.
    fn operand(&mut self) -> Result<(), Problem> {
        loop {
            let parser = &mut *self.parser;
            let Some(token) = parser.peek() else { return Err(parser.unexpected("an expression")) };
            parser.next += 1;
            let step = match token.kind {
                Kind::Integer => PostfixStep::Number(parser.integer(token)?),
                Kind::Identifier => self.word(token)?,
                Kind::Here | Kind::SectionStart => parser.position(token.kind),
                Kind::String => {
                    parser.next -= 1;
                    let bytes = parser.quoted()?;
                    PostfixStep::Number(parser.characters(&bytes, token.pos))
                }
                Kind::Plus => continue,
                Kind::Minus => PostfixStep::Unary(Unary::Negate, token.pos),
                Kind::Tilde => PostfixStep::Unary(Unary::Complement, token.pos),
                Kind::Bang => PostfixStep::Unary(Unary::Not, token.pos),
                Kind::OpenParen => {
                    self.open_brackets += 1;
                    self.postpone(None, Precedence::Bracket)?;
                    continue;
                }
                Kind::OpenBrace if parser.eat_spelling("dfv") => PostfixStep::Number(parser.default_flags()?),
                Kind::Float => return Err(float_in_expression(token.pos)),
                _ => return Err(self.not_a_value()),
            };
            if let PostfixStep::Unary(..) | PostfixStep::Segment(_) = step {
                self.postpone(Some(step), Precedence::Unary)?;
            } else {
                self.parser.scope.programs.steps.push(step);
                return Ok(());
            }
        }
    }

    fn word(&mut self, token: Token) -> Result<PostfixStep, Problem> {
        let parser = &mut *self.parser;
        Ok(match parser.scope.words.get(token.name, parser.names) {
            Word::Register(register) => PostfixStep::Register(register),
            Word::Symbol | Word::Mnemonic(_) | Word::Pseudo(_) => parser.symbol(token),
            Word::Function(BuiltinFunction::Integer(function)) => PostfixStep::Unary(function, token.pos),
            Word::Function(BuiltinFunction::Float(format, part)) => {
                PostfixStep::Number(parser.float_function(format, part)?)
            }
            Word::Function(BuiltinFunction::Encode(encoding)) => {
                let bytes = parser.encoded_string(encoding)?;
                PostfixStep::Number(parser.characters(&bytes, token.pos))
            }
            Word::Float(_) => return Err(float_in_expression(token.pos)),
            Word::Keyword(Keyword::Seg) if parser.scope.has_segments => PostfixStep::Segment(token.pos),
            Word::Keyword(Keyword::Seg) => return Err(Problem::error(CompileError::Segment).at(token.pos)),
            Word::None | Word::Prefix(_) | Word::Size(_) | Word::Keyword(_) => return Err(self.not_a_value()),
        })
    }

    fn not_a_value(&mut self) -> Problem {
        self.parser.next -= 1;
        self.parser.unexpected("an expression")
    }

    /// Takes any closing brackets, and then an operator if there is one.
    fn operator(&mut self) -> Result<bool, Problem> {
        while self.open_brackets > 0 && self.parser.is_at(Kind::CloseParen) {
            self.reduce(Precedence::Conditional)?;
            self.parser.scope.pending.pop();
            self.open_brackets -= 1;
            self.parser.next += 1;
        }
        let Some(token) = self.parser.peek() else { return Ok(false) };
        if let Some((operator, precedence)) = Binary::of(token.kind) {
            self.reduce(precedence)?;
            self.postpone(Some(PostfixStep::Binary(operator, token.pos)), precedence)?;
        } else if self.parser.scope.has_segments && matches!(self.parser.word(), Word::Keyword(Keyword::Wrt)) {
            self.reduce(Precedence::Conditional)?;
            self.postpone(Some(PostfixStep::WrtSegment(token.pos)), Precedence::LogicalOr)?;
        } else if let Kind::Question = token.kind {
            self.reduce(Precedence::LogicalOr)?;
            self.postpone(None, Precedence::Conditional)?;
        } else if !matches!(token.kind, Kind::Colon) || !self.complete_conditional(token.pos) {
            return Ok(false);
        }
        self.parser.next += 1;
        Ok(true)
    }

    /// Gives a `:` to the `?` that waits for it. Any other `:` ends the expression, as in `es:di`.
    fn complete_conditional(&mut self, pos: Pos) -> bool {
        self.emit_pending(Precedence::Conditional);
        match self.parser.scope.pending.last_mut() {
            Some(Pending { step, precedence: Precedence::Conditional }) => *step = Some(PostfixStep::Select(pos)),
            _ => return false,
        }
        true
    }

    fn postpone(&mut self, step: Option<PostfixStep>, precedence: Precedence) -> Result<(), Problem> {
        let scope = &mut *self.parser.scope;
        if scope.pending.len() as u64 >= scope.depth_limit {
            return Err(Limit::Eval.exceeded(scope.depth_limit, "the expression nests too deeply"));
        }
        scope.pending.push(Pending { step, precedence });
        Ok(())
    }

    /// Emits the waiting operators that bind at least as tightly as `floor`.
    fn reduce(&mut self, floor: Precedence) -> Result<(), Problem> {
        self.emit_pending(floor);
        match (floor, self.parser.scope.pending.last()) {
            (Precedence::Conditional, Some(Pending { precedence: Precedence::Conditional, .. })) => {
                Err(self.parser.unexpected("the `:` that goes with `?`"))
            }
            _ => Ok(()),
        }
    }

    fn emit_pending(&mut self, floor: Precedence) {
        while let [.., Pending { step: Some(step), precedence }] = self.parser.scope.pending[..]
            && precedence as u8 >= floor as u8
        {
            self.parser.scope.pending.pop();
            self.emit(step);
        }
    }

    /// Adds an operator, or folds it. What fails is left for evaluation to report.
    fn emit(&mut self, step: PostfixStep) {
        let steps = &mut self.parser.scope.programs.steps;
        let (operands, folded) = match (step, &steps[self.start..]) {
            (PostfixStep::Unary(operator, _), &[.., PostfixStep::Number(value)]) => (1, operator.apply(value)),
            (PostfixStep::Binary(operator, _), &[.., PostfixStep::Number(left), PostfixStep::Number(right)]) => {
                let result = operator.apply(left, right);
                if matches!(operator, Binary::Add | Binary::Subtract) || operator.is_comparison() {
                    let sum = if let Binary::Add = operator { left.wrapping_add(right) } else { left ^ right };
                    self.has_summed |= sum != 0;
                }
                // A sum of zero drops its constant term, which a later sum can tell from a term that is zero.
                match (operator, &result) {
                    (Binary::Add | Binary::Subtract, Ok(0)) => return steps.push(step),
                    _ => (2, result),
                }
            }
            (
                PostfixStep::Select(_),
                &[.., PostfixStep::Number(condition), PostfixStep::Number(yes), PostfixStep::Number(no)],
            ) => (3, Ok(if condition != 0 { yes } else { no })),
            _ => return steps.push(step),
        };
        match folded {
            Ok(value) => {
                let first = steps.len() - operands;
                steps[first] = PostfixStep::Number(value);
                steps.truncate(first + 1);
            }
            Err(_) => steps.push(step),
        }
    }
}

fn float_in_expression(pos: Pos) -> Problem {
    Problem::error(CompileError::FloatInExpression)
        .at(pos)
        .help("write it alone in `dd` or `dq`, or take its bits with `__?float32?__(…)` or `__?float64?__(…)`")
}

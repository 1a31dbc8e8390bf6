//! Turns each line into items. What depends on no label becomes plain bytes at once.

use super::unit::TranslationUnit;
use crate::context::Context;
use crate::diagnostic::{Problem, WarningClass};
use crate::encode::{self, InstructionSite, Recorded};
use crate::expr::{Certainty, Expr, Parser, Pseudo, Word};
use crate::layout::{Cursor, DataItem, EquItem, Item, Listed};
use crate::lex::{Kind, Token};
use crate::limits::Limit;
use crate::module::{SectionKind, SymbolId};
use crate::parse::{self, Count, Label, Repeater, Statement, foreign};
use crate::preprocess::{Assembler, Preprocessor};
use crate::source::Origin;

causes! {
    enum LineError {
        Orphan { name: String } => "`{name}` stands alone without a colon, and is taken as a label",
        NoColon { name: String } => "`{name}` is not an instruction, and a label needs a colon here",
        Prefix { name: String } => "`{name}` is a prefix to the GNU assembler, but is taken as a label here",
        Special { name: String } => "`{name}` is not a special symbol of this output format",
        NegativeExtent => "the offset and length of `incbin` cannot be negative",
    }
}

/// How many short lines go by between two looks at the limits.
const CHECK_INTERVAL: u64 = 16;

/// Everything that works on one line.
pub(super) struct FrontEnd<'f, 'c> {
    pub cx: &'f mut Context<'c>,
    pub unit: &'f mut TranslationUnit,
    pub preprocessor: &'f Preprocessor,
}

impl FrontEnd<'_, '_> {
    pub fn line(&mut self, tokens: &[Token]) {
        self.unit.reading.statements += 1;
        self.mark_row(Listed::OneByOne);
        let mut result = match tokens {
            [Token { kind: Kind::OpenBracket, .. }, ..] => self.directive(tokens),
            _ => self.labelled_statement(tokens),
        };
        if self.unit.reading.statements.is_multiple_of(CHECK_INTERVAL) || tokens.len() as u64 > CHECK_INTERVAL {
            result = self.check_budget().and(result);
        }
        if result.is_err() || !self.unit.warnings.is_empty() {
            let origin = self.origin();
            for problem in self.unit.warnings.drain(..).chain(result.err()) {
                self.cx.report(origin, problem);
            }
        }
        self.cx.reporter.sequence = self.unit.layout.record.items.len() as u32;
    }

    /// Ties what the line records from here on to its row of the listing.
    #[inline(always)]
    fn mark_row(&mut self, listed: Listed) {
        if let Some(listing) = &self.cx.listing {
            self.unit.layout.record.mark_row(listing.current_row(), listed);
        }
    }

    pub fn origin(&mut self) -> Origin {
        self.preprocessor.origin(self.cx)
    }

    fn labelled_statement(&mut self, mut tokens: &[Token]) -> Result<(), Problem> {
        let unit = &mut *self.unit;
        let mut parser = Parser::new(tokens, &mut self.cx.names, &mut unit.scope, &mut unit.warnings);
        let label = match parse::label(&mut parser) {
            Ok(label) => label,
            Err(problem) => return self.recent_directive(tokens).unwrap_or(Err(problem)),
        };
        if let Some(label) = label {
            let is_equ = matches!(parser.word(), Word::Pseudo(Pseudo::Equ));
            tokens = &tokens[parser.consumed()..];
            if label.is_recent_register {
                self.release(label.token);
            }
            if is_equ {
                return self.equ(label.token, &tokens[1..]);
            }
            self.check_colon(label, tokens)?;
            self.label(label.token)?;
        }
        if tokens.is_empty() { Ok(()) } else { self.statement(tokens) }
    }

    /// Makes a name that only later NASM releases reserve, such as `r16`, an ordinary one throughout the source.
    pub fn release(&mut self, token: Token) {
        self.unit.scope.words.release(token.name);
        self.unit.reading.misread_name = true;
    }

    fn check_colon(&mut self, label: Label, rest: &[Token]) -> Result<(), Problem> {
        if label.has_colon {
            return Ok(());
        }
        let name = self.cx.names.show(label.token.name);
        if self.cx.options.labels_need_colon {
            return Err(parse::advise(Problem::error(LineError::NoColon { name }), label.token, &self.cx.names));
        }
        if let [next, ..] = rest {
            if let Word::Mnemonic(_) | Word::Prefix(_) = self.unit.parser(&[*next], &mut self.cx.names).word()
                && let Some(help) = foreign::gnu_prefix(&name)
            {
                let warning = Problem::warning(WarningClass::Suspect, LineError::Prefix { name });
                self.unit.warnings.push(warning.at(label.token.pos).help(help));
            }
        } else if self.cx.reporter.is_enabled(WarningClass::LabelOrphan) {
            let warning = Problem::warning(WarningClass::LabelOrphan, LineError::Orphan { name });
            let is_read = self.cx.reporter.is_short();
            let warning = if is_read { parse::advise(warning, label.token, &self.cx.names) } else { warning };
            self.unit.warnings.push(warning);
        }
        Ok(())
    }

    fn is_special_label(&self, name: &[u8]) -> bool {
        let known = self.unit.reading.backend.as_ref().map_or(&[][..], |backend| backend.special_labels());
        known.iter().any(|label| label.as_bytes() == name)
    }

    /// The symbol that a line is about to define.
    fn definable(&mut self, token: Token) -> Result<SymbolId, Problem> {
        match self.cx.names.text(token.name) {
            name @ [b'.', b'.', rest @ ..] if !rest.starts_with(b"@") && !self.is_special_label(name) => {
                Err(Problem::error(LineError::Special { name: self.cx.names.show(token.name) }).at(token.pos))
            }
            _ => Ok(self.unit.scope.symbols.resolve(token.name, &mut self.cx.names)),
        }
    }

    pub fn label(&mut self, token: Token) -> Result<(), Problem> {
        let symbol = self.definable(token)?;
        self.enter_some_section()?;
        let origin = self.origin();
        self.unit.push(Item::Label { symbol, origin });
        let scope = &mut self.unit.scope;
        scope.symbols.get_mut(symbol).is_fixed = scope.fixed_position.is_some();
        if !matches!(self.cx.names.text(token.name), [b'.', ..] | [b'$', b'.', ..]) {
            scope.symbols.parent = Some(scope.symbols.get(symbol).name);
        }
        Ok(())
    }

    fn equ(&mut self, name: Token, tokens: &[Token]) -> Result<(), Problem> {
        let symbol = self.definable(name)?;
        self.refuse_in_late_block("equ").map_err(|problem| problem.at(name.pos))?;
        let mut parser = self.unit.parser(tokens, &mut self.cx.names);
        let parsed = parser.expression().and_then(|expression| parser.expect_end().map(|()| expression));
        let reads_layout = parser.reads_layout();
        // A broken `equ` still defines its name, so that its uses add no errors.
        let expression = *parsed.as_ref().unwrap_or(&Expr::Constant(0));
        if self.unit.scope.programs.reads_position(expression) {
            self.enter_some_section()?;
        }
        let origin = self.origin();
        self.unit.push(Item::Equ(Box::new(EquItem { symbol, expression, origin })));
        let symbol = self.unit.scope.symbols.get_mut(symbol);
        symbol.is_fixed = !reads_layout && symbol.meaning.is_some_and(|meaning| meaning.base.is_none());
        parsed.map(drop).map_err(|problem| problem.at(name.pos))
    }

    fn statement(&mut self, tokens: &[Token]) -> Result<(), Problem> {
        if self.cx.options.frames.depths.is_some() {
            self.define_depth(tokens)?;
        }
        let unit = &mut *self.unit;
        let programs = unit.scope.programs.len();
        let mut parser = Parser::new(tokens, &mut self.cx.names, &mut unit.scope, &mut unit.warnings);
        let statement = match parse::statement(&mut parser, &mut unit.syntax, &mut unit.data) {
            Ok(statement) => statement,
            Err(problem) => return Err(problem.or_help(|| foreign::line(tokens, &self.cx.names))),
        };
        let reads_layout = parser.reads_layout();
        match statement {
            Statement::Instruction { times } => self.instruction(times, reads_layout, programs),
            Statement::Data { element_size } => {
                if self.cx.options.debug_info {
                    self.unit.push(Item::ElementSize(element_size));
                }
                self.data(Listed::OneByOne)
            }
            Statement::Incbin { file, pos, skip, length, repeat } => {
                self.incbin(&file, skip, length).map_err(|problem| problem.at(pos))?;
                if let Some(repeat) = repeat {
                    self.unit.data.close(repeat);
                }
                self.mark_row(Listed::AsFile);
                self.data(Listed::AsFile)
            }
        }
    }

    /// Whether plain bytes can go here without a word of warning.
    fn takes_bytes(&self) -> bool {
        let section = self.unit.layout.cursor().section.map(|id| id.index());
        let sections = &self.unit.reading.sections;
        matches!(section, Some(index) if index < sections.len() && !matches!(sections[index].kind, SectionKind::Zeroed))
    }

    /// Gets ready for a statement that takes room.
    pub fn begin_contents(&mut self) -> Result<(), Problem> {
        self.enter_some_section()?;
        if self.cx.options.debug_info {
            let origin = self.origin();
            self.unit.push(Item::Line(origin));
        }
        Ok(())
    }

    fn instruction(&mut self, times: Option<Count>, reads_layout: bool, programs: usize) -> Result<(), Problem> {
        if let Some(count) = times
            && self.is_void(count)?
        {
            return Ok(());
        }
        self.begin_contents()?;
        let mode = self.unit.reading.mode;
        if self.unit.reading.modes_used.last() != Some(&(mode.bits as u32)) {
            self.unit.reading.modes_used.retain(|&bits| bits != mode.bits as u32);
            self.unit.reading.modes_used.push(mode.bits as u32);
        }
        if !reads_layout && times.is_none() && self.takes_bytes() && self.encode_now()? {
            self.unit.scope.programs.truncate(programs);
            self.unit.layout.push_bytes(self.unit.encoded.bytes());
            return Ok(());
        }
        let origin = self.origin();
        let item = self.unit.layout.item_for(&self.unit.syntax, mode, times, origin, &self.unit.scope);
        self.unit.push(item);
        Ok(())
    }

    /// Encodes an instruction that names no label. False if its bytes depend on its place after all.
    fn encode_now(&mut self) -> Result<bool, Problem> {
        let TranslationUnit { layout, scope, reading, syntax, instruction, encoded, warnings, keeps_trail, .. } =
            &mut *self.unit;
        let known_warnings = warnings.len();
        syntax.resolve_into(instruction, &mut |expression| layout.evaluate(expression, scope), warnings)?;
        let cursor = layout.cursor();
        let setting = InstructionSite {
            mode: reading.mode,
            section: cursor.section,
            offset: cursor.here.offset,
            late: cursor.here.late,
            force_near: false,
        };
        encode::encode(instruction, &setting, encoded)?;
        if encoded.reads_position || !encoded.fields().is_empty() {
            warnings.truncate(known_warnings);
            return Ok(false);
        }
        if !encoded.warnings.is_empty() || !layout.evaluator().warnings.is_empty() {
            warnings.append(&mut layout.evaluator().warnings);
            warnings.append(&mut encoded.warnings);
        }
        if *keeps_trail && let Some(recorded) = Recorded::new(instruction, reading.mode.bits, encoded) {
            self.keep_instruction(recorded);
        }
        Ok(true)
    }

    /// Checks that a count is known by now, and tells whether its statement does nothing at all: with a count of 0,
    /// NASM does not even open the default section, as when a file starts with `align`.
    fn is_void(&mut self, count: Count) -> Result<bool, Problem> {
        let value =
            self.unit.layout.evaluate(count.expression, &self.unit.scope).unwrap_or(crate::expr::Value::unknown());
        if value.address.certainty == Certainty::Unknown
            && count.repeater != Repeater::Reserve
            && let Some(problem) = self.unit.lacking_value(count.expression, &self.cx.names)
        {
            return Err(problem);
        }
        let is_unplaced = self.unit.layout.cursor().section == Some(Cursor::UNPLACED);
        let is_zero = value.address.certainty == Certainty::Known && value.as_constant() == Some(0);
        Ok(is_unplaced
            && is_zero
            && count.repeater == Repeater::Times
            && !self.unit.scope.programs.has_symbols(count.expression))
    }

    fn data(&mut self, listed: Listed) -> Result<(), Problem> {
        // The bytes of a file may be many, so they become an item as they are.
        if self.unit.data.pieces.is_empty() && listed == Listed::OneByOne {
            self.begin_contents()?;
            if self.takes_bytes() {
                self.unit.layout.push_bytes(&self.unit.data.bytes);
                return self.check_budget();
            }
        }
        let mut data =
            if listed == Listed::AsFile { std::mem::take(&mut self.unit.data) } else { self.unit.data.clone() };
        data.cover_bytes();
        let mut is_fixed = true;
        for count in data.counts() {
            if self.is_void(count)? {
                return Ok(());
            }
            is_fixed &= !self.unit.scope.programs.reads_layout(count.expression);
        }
        self.begin_contents()?;
        let fixed_size = is_fixed.then(|| self.unit.layout.size_of(&data, &self.unit.scope));
        let origin = self.origin();
        self.unit.push(Item::Data(Box::new(DataItem { data, fixed_size, origin })));
        let position = &mut self.unit.scope.fixed_position;
        *position = position.zip(fixed_size).map(|(offset, size)| offset.wrapping_add_unsigned(size));
        self.check_budget()
    }

    /// Stops a runaway source before what it leaves behind takes much time or memory.
    fn check_budget(&self) -> Result<(), Problem> {
        let (TranslationUnit { layout, reading, .. }, limits) = (&*self.unit, &self.cx.limits);
        if reading.statements > limits.get(Limit::Statements) {
            Err(limits.exceeded(Limit::Statements, "the source expands to too many statements"))
        } else if layout.record.output_size() as u64 > limits.get(Limit::Bytes) {
            Err(limits.exceeded(Limit::Bytes, "the output is too large"))
        } else {
            self.cx.check_memory(self.unit.memory())
        }
    }

    fn incbin(&mut self, file: &[u8], skip: Option<Expr>, length: Option<Expr>) -> Result<(), Problem> {
        let mut extent = |expression: Option<Expr>, default: u64| match expression {
            Some(expression) => u64::try_from(self.unit.constant_now(expression, &self.cx.names)?)
                .map_err(|_| Problem::error(LineError::NegativeExtent)),
            None => Ok(default),
        };
        let (skip, length) = (extent(skip, 0)?, extent(length, u64::MAX)?);
        let mut contents = match self.cx.read_start(file, skip.saturating_add(length)) {
            Err(_) if self.cx.options.missing_includes_are_generated => Vec::new(),
            result => result?.1,
        };
        contents.drain(..skip.min(contents.len() as u64) as usize);
        contents.shrink_to_fit();
        self.unit.data.bytes = contents;
        Ok(())
    }
}

//! The program as far as it has been read, and the questions that must be answered while it is read.

use super::inherited::CarriedSettings;
use crate::context::Context;
use crate::diagnostic::{Problem, Warnings};
use crate::encode::{Encoded, EncodingMode};
use crate::expr::{Address, Certainty, Expr, Number, Parser, Scope, Value, needed_now};
use crate::format::{self, Backend, Format};
use crate::isa::{Bits, Cpu};
use crate::layout::{Item, Layout};
use crate::lex::{Names, Token};
use crate::limits::Limit;
use crate::module::{Section, SymbolId};
use crate::parse::Data;
use crate::parse::instruction::{InstructionSyntax, ResolvedInstruction};
use crate::preprocess::{Assembler, Opener, Pass, Preprocessor};
use crate::source::{FileId, Origin};

causes! {
    enum NeededNow {
        Undefined { name: String } => "`{name}` has no value yet, and one is needed here",
        Address => "a plain number is needed here, and this is an address",
        Register => "a number is needed here, and this is a register",
    }
}

pub(super) struct TranslationUnit {
    pub main: FileId,
    pub scope: Scope,
    pub layout: Layout,
    pub pass: Pass,
    /// What a run of the front end starts with.
    pub inherited: CarriedSettings,
    /// Whether the instructions are kept for the analysis of frames.
    pub keeps_trail: bool,
    /// What one run of the front end builds up.
    pub reading: Reading,
    /// Kept where that spares freeing it: its macros are many small blocks.
    pub spent_preprocessor: Option<Preprocessor>,
    /// Buffers that every statement reuses.
    pub syntax: InstructionSyntax,
    pub instruction: ResolvedInstruction,
    pub data: Data,
    pub encoded: Encoded,
    pub warnings: Vec<Problem>,
}

pub(super) struct Reading {
    /// Taken while it is being called.
    pub backend: Option<Box<dyn Backend>>,
    pub sections: Vec<Section>,
    pub mode: EncodingMode,
    pub modes_used: Vec<u32>,
    pub warning_stack: Vec<Warnings>,
    /// The lines that opened the blocks which a late number repeats or leaves out.
    pub late_blocks: Vec<Origin>,
    /// How many lines the preprocessor has given.
    pub statements: u64,
    pub has_probes: bool,
    pub reads_pass: bool,
    /// A setting changed after lines that may have used it.
    pub has_late_setting: bool,
    /// A name was taken for a register, and turned out to be a label.
    pub misread_name: bool,
    /// A directive has turned on a warning that needs the analysis of frames.
    pub wants_frames: bool,
}

impl Reading {
    fn new(cx: &Context<'_>, inherited: CarriedSettings) -> Self {
        let backend = format::backend_for(cx.options);
        let (bits, default_rel) = (backend.default_bits(), backend.default_rel() || inherited.default_rel);
        let (CarriedSettings { default_bnd, has_subsections, .. }, optimization) = (inherited, cx.options.optimization);
        let late_is_address = cx.options.embedding.as_ref().is_some_and(|embedding| embedding.linker.is_none());
        Reading {
            backend: Some(backend),
            sections: Vec::new(),
            mode: EncodingMode {
                bits,
                cpu: Cpu::default(),
                default_rel,
                default_bnd,
                has_subsections,
                late_is_address,
                optimization,
            },
            modes_used: Vec::new(),
            warning_stack: Vec::new(),
            late_blocks: Vec::new(),
            statements: 0,
            has_probes: false,
            reads_pass: false,
            has_late_setting: false,
            misread_name: false,
            wants_frames: false,
        }
    }
}

impl TranslationUnit {
    pub fn new(cx: &Context<'_>, main: FileId) -> Self {
        let (scope, layout, inherited, syntax, instruction, data, encoded, warnings) = Default::default();
        let (pass, reading) = (Pass::Preparatory, Reading::new(cx, inherited));
        let keeps_trail = cx.options.needs_frames(&cx.options.warnings);
        let mut unit = TranslationUnit {
            main,
            scope,
            layout,
            pass,
            inherited,
            keeps_trail,
            reading,
            spent_preprocessor: None,
            syntax,
            instruction,
            data,
            encoded,
            warnings,
        };
        unit.scope.wrt_targets = unit.reading.backend.as_ref().map_or(&[], |backend| backend.wrt_targets());
        unit.scope.has_segments = unit.reading.backend.as_ref().is_some_and(|backend| backend.has_segments());
        unit.scope.depth_limit = cx.limits.get(Limit::Eval);
        unit.layout.evaluator().externals_are_opaque = cx.options.format == Format::Image;
        unit
    }

    /// Forgets all but the symbols' values, for a run of the front end.
    pub fn begin_reading(&mut self, cx: &Context<'_>) {
        self.reading = Reading::new(cx, self.inherited);
        self.scope.begin_reading(self.inherited.float_mode);
        self.layout.begin_recording(&mut self.scope);
    }

    pub fn parser<'a>(&'a mut self, tokens: &'a [Token], names: &'a mut Names) -> Parser<'a> {
        Parser::new(tokens, names, &mut self.scope, &mut self.warnings)
    }

    pub fn push(&mut self, item: Item) {
        self.layout.push(item, &mut self.scope);
    }

    /// The value of an expression that the front end acts on. If a later pass finds another, it runs again.
    pub fn address_now(&mut self, expression: Expr, names: &Names) -> Result<Address, Problem> {
        let value = self.layout.evaluate(expression, &self.scope);
        self.warnings.append(&mut self.layout.evaluator().warnings);
        if self.scope.programs.reads_layout(expression) {
            self.reading.has_probes = true;
            self.push(Item::Probe(Box::new((expression, value.as_ref().ok().copied()))));
        }
        if !value.as_ref().is_ok_and(|value| value.address.certainty == Certainty::Known)
            && let Some(problem) = self.lacking_value(expression, names)
        {
            return Err(problem);
        }
        let value = value?;
        if value.registers[0].is_some() { Err(Problem::error(NeededNow::Register)) } else { Ok(value.address) }
    }

    pub fn constant_now(&mut self, expression: Expr, names: &Names) -> Result<i64, Problem> {
        if let Expr::Constant(value) = expression {
            return Ok(value);
        }
        self.number_now(expression, names)?.known().ok_or_else(|| self.blame_symbol(needed_now(), expression))
    }

    /// Like [`TranslationUnit::constant_now`], where a late number will do.
    pub fn number_now(&mut self, expression: Expr, names: &Names) -> Result<Number, Problem> {
        Value::of(self.address_now(expression, names)?).as_number().ok_or_else(|| {
            let problem = Problem::error(NeededNow::Address).help("the difference of two labels is a number");
            self.blame_symbol(problem, expression)
        })
    }

    fn blame_symbol(&self, problem: Problem, expression: Expr) -> Problem {
        match self.scope.programs.symbols(expression).next() {
            Some((_, pos)) => problem.at(pos),
            None => problem,
        }
    }

    /// The error for the first symbol in `expression` that has no value, if there is one. As in NASM, it stands even
    /// if a second run would find the value.
    pub fn lacking_value(&self, expression: Expr, names: &Names) -> Option<Problem> {
        let has_none = |(id, _): &(SymbolId, _)| self.scope.symbols.get(*id).meaning.is_none();
        let (id, pos) = self.scope.programs.symbols(expression).find(has_none)?;
        let name = names.show(self.scope.symbols.get(id).name);
        let help = format!("define `{name}` above this line, since its value decides what the following lines are");
        Some(Problem::error(NeededNow::Undefined { name }).at(pos).help(help).into_persistent())
    }
}

impl Assembler for TranslationUnit {
    fn evaluate(
        &mut self,
        cx: &mut Context<'_>,
        tokens: &[Token],
        warnings: &mut Vec<Problem>,
    ) -> Result<(i64, usize), Problem> {
        let programs = self.scope.programs.len();
        self.scope.depth_limit = cx.limits.get(Limit::Eval);
        let mut parser = Parser::new(tokens, &mut cx.names, &mut self.scope, warnings);
        let expression = parser.expression()?;
        let (consumed, reads_layout) = (parser.consumed(), parser.reads_layout());
        if let Expr::Constant(value) = expression {
            return Ok((value, consumed));
        }
        let value = self.constant_now(expression, &cx.names);
        warnings.append(&mut self.warnings);
        if !reads_layout {
            self.scope.programs.truncate(programs);
        }
        Ok((value?, consumed))
    }

    fn evaluate_leniently(&mut self, cx: &mut Context<'_>, tokens: &[Token]) -> Option<i64> {
        let expression = self.parser(tokens, &mut cx.names).lenient_expression();
        let value = expression.and_then(|expression| self.constant_now(expression, &cx.names));
        self.warnings.clear();
        value.ok()
    }

    fn open_late(&mut self, cx: &mut Context<'_>, tokens: &[Token], opener: Opener, origin: Origin) -> bool {
        TranslationUnit::open_late(self, cx, tokens, opener, origin)
    }

    fn late_else(&mut self) {
        TranslationUnit::late_else(self);
    }

    fn close_late(&mut self) {
        TranslationUnit::close_late(self);
    }

    fn late_error(&mut self, message: String, origin: Origin) {
        TranslationUnit::late_error(self, message, origin);
    }

    fn bits(&self) -> Bits {
        self.reading.mode.bits
    }

    fn memory(&self) -> usize {
        // A format keeps a section's name and attributes too.
        let sections = 2 * size_of_val(&*self.reading.sections);
        self.layout.record.size() + self.scope.size() + sections + size_of_val(&*self.reading.warning_stack)
    }

    fn pass(&mut self) -> Pass {
        self.reading.reads_pass = true;
        self.pass
    }
}

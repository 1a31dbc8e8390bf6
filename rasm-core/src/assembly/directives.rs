//! The directives in square brackets, which the user-level ones such as `section` expand to.

use std::num::NonZeroU64;

use super::statements::FrontEnd;
use crate::diagnostic::{Problem, WarningClass};
use crate::expr::{Declaration, Expr, Location};
use crate::format::{Backend, Environment, FormatDirective};
use crate::isa::{Bits, Level};
use crate::layout::{Cursor, Item, NopStyle, Padding};
use crate::lex::{Kind, Token};
use crate::module::Section;
use crate::options::Optimization;
use crate::parse::{self, DirectiveLine};

causes! {
    enum DirectiveError {
        Unknown { name: String } => "`{name}` is not a directive of this output format",
        Choice { name: String, choices: &'static str } => "`{name}` takes {choices}",
        ModeTooNew { bits: u8, cpu: &'static str } => "{bits}-bit code needs at least `cpu {cpu}`",
        Trailing => "this text is ignored",
        Alignment { value: i64 } => "an alignment must be a power of two below 2^32, and {value} is not",
        NotAnAddress => "`absolute` takes a number or a label",
        WarningStackEmpty => "there is no `[warning push]` for this to undo",
        UnknownPragma { name: String } => "the pragma `{name}` means nothing here",
    }
}

impl FrontEnd<'_, '_> {
    pub fn directive(&mut self, tokens: &[Token]) -> Result<(), Problem> {
        let line = DirectiveLine::parse(tokens, &self.cx.names)?;
        self.ignore(line.trailing);
        let arguments = line.arguments;
        if !matches!(line.name.as_str(), "sectalign" | "smartalign" | "extern" | "warning" | "list") {
            self.refuse_in_late_block(&line.name).map_err(|problem| problem.at(line.pos))?;
        }
        let result = match line.name.as_str() {
            "section" | "segment" => self.section(arguments),
            "sectalign" => self.align_section(arguments),
            "smartalign" => self.smart_align(arguments),
            "absolute" => self.absolute(arguments),
            "global" => self.declare(arguments, Declaration::Global),
            "static" => self.declare(arguments, Declaration::Static),
            "extern" => self.declare(arguments, Declaration::Extern),
            "required" => self.declare(arguments, Declaration::Required),
            "common" => self.declare_common(arguments),
            "bits" | "default" | "float" | "list" => self.setting(&line),
            "cpu" => self.unit.reading.mode.cpu.apply(&parse::spelling(arguments, &self.cx.names)),
            "warning" => self.warning(arguments),
            "pragma" => self.pragma(arguments),
            // Meant for debug formats that take no such hints.
            "debug" => Ok(()),
            _ => self.format_directive(&line),
        };
        result.map_err(|problem| problem.at(arguments.first().map_or(line.pos, |token| token.pos)))
    }

    fn ignore(&mut self, tokens: &[Token]) {
        if let Some(first) = tokens.first() {
            self.unit.warnings.push(Problem::warning(WarningClass::Suspect, DirectiveError::Trailing).at(first.pos));
        }
    }

    pub fn call_format<T>(
        &mut self,
        call: impl FnOnce(&mut dyn Backend, &mut Vec<Section>, &mut dyn Environment) -> T,
    ) -> Option<T> {
        let origin = self.origin();
        self.unit.call_format(self.cx, origin, call)
    }

    pub fn recent_directive(&mut self, line: &[Token]) -> Option<Result<(), Problem>> {
        let name = self.cx.names.show(line.first()?.name).to_ascii_lowercase();
        let directive = FormatDirective { name: &name, arguments: &parse::spelling(&line[1..], &self.cx.names) };
        self.unit.reading.backend.as_mut()?.recent_directive(&directive)
    }

    fn format_directive(&mut self, line: &DirectiveLine<'_>) -> Result<(), Problem> {
        let directive =
            FormatDirective { name: &line.name, arguments: &parse::spelling(line.arguments, &self.cx.names) };
        self.call_format(|backend, sections, environment| backend.directive(&directive, sections, environment))
            .flatten()
            .unwrap_or_else(|| Err(Problem::error(DirectiveError::Unknown { name: line.name.clone() }).at(line.pos)))
    }

    fn section(&mut self, arguments: &[Token]) -> Result<(), Problem> {
        let (mut specification, origin) = (parse::spelling(arguments, &self.cx.names), self.origin());
        let late_alignment = self.take_late_alignment(&mut specification);
        self.unit.enter_section(self.cx, origin, Some(&specification))?;
        late_alignment.map_or(Ok(()), |alignment| self.align_section(&alignment))
    }

    /// Opens the default section, if none is open yet.
    pub fn enter_some_section(&mut self) -> Result<(), Problem> {
        if self.unit.layout.cursor().section != Some(Cursor::UNPLACED) {
            return Ok(());
        }
        let origin = self.origin();
        self.unit.enter_section(self.cx, origin, None)
    }

    pub fn whole_expression(&mut self, tokens: &[Token]) -> Result<Expr, Problem> {
        let mut parser = self.unit.parser(tokens, &mut self.cx.names);
        let expression = parser.expression()?;
        parser.expect_end()?;
        Ok(expression)
    }

    fn constant(&mut self, tokens: &[Token]) -> Result<i64, Problem> {
        let expression = self.whole_expression(tokens)?;
        self.unit.constant_now(expression, &self.cx.names)
    }

    fn alignment(&mut self, tokens: &[Token]) -> Result<NonZeroU64, Problem> {
        let value = self.constant(tokens)?;
        let alignment = u32::try_from(value).ok().filter(|value| value.is_power_of_two());
        alignment
            .and_then(|value| NonZeroU64::new(value.into()))
            .ok_or_else(|| Problem::error(DirectiveError::Alignment { value }))
    }

    fn align_section(&mut self, arguments: &[Token]) -> Result<(), Problem> {
        if self.align_section_late(arguments)? {
            return Ok(());
        }
        let alignment = self.alignment(arguments)?.get();
        let reading = &mut self.unit.reading;
        match (self.unit.layout.cursor().section, &mut reading.backend) {
            (Some(Cursor::UNPLACED), Some(backend)) => backend.align_default_section(alignment),
            (Some(id), Some(backend)) => backend.align_section(id, alignment, &mut reading.sections),
            _ => {}
        }
        Ok(())
    }

    /// `[smartalign alignment, style, threshold, end label]`, which `align` expands to under `%use smartalign`.
    fn smart_align(&mut self, arguments: &[Token]) -> Result<(), Problem> {
        let choices = "an alignment, a style of no-op, a threshold and a label";
        let malformed = || Problem::error(DirectiveError::Choice { name: "smartalign".into(), choices });
        let arguments: Vec<&[Token]> = arguments.split(|token| token.kind == Kind::Comma).collect();
        let [alignment, [style], threshold, [end @ Token { kind: Kind::Identifier, .. }]] = arguments[..] else {
            return Err(malformed());
        };
        let mode = self.unit.reading.mode;
        let padding = Padding {
            alignment: self.alignment(alignment)?,
            style: NopStyle::named(&self.cx.names.text(style.name).to_ascii_lowercase()).ok_or_else(malformed)?,
            threshold: Some(self.constant(threshold)?).filter(|&threshold| threshold != -1),
            end: self.unit.scope.symbols.resolve(end.name, &mut self.cx.names),
            bits: mode.bits,
            may_jump_short: mode.optimization == Optimization::Full && !mode.has_subsections,
            origin: self.origin(),
        };
        self.begin_contents()?;
        self.unit.push(Item::Padding(Box::new(padding)));
        self.label(*end)
    }

    fn absolute(&mut self, arguments: &[Token]) -> Result<(), Problem> {
        let expression = self.whole_expression(arguments)?;
        if self.unit.scope.programs.reads_position(expression) {
            self.enter_some_section()?;
        }
        let address = self.unit.address_now(expression, &self.cx.names)?;
        if address.wrt.is_some() || address.self_relative {
            return Err(Problem::error(DirectiveError::NotAnAddress));
        }
        let is_fixed = !self.unit.scope.programs.reads_layout(expression);
        self.unit.scope.fixed_position = is_fixed.then_some(address.offset);
        self.unit.push(Item::Absolute(Box::new(Location {
            base: address.base,
            offset: address.offset,
            late: address.late,
        })));
        Ok(())
    }

    /// A directive that takes one word.
    fn setting(&mut self, line: &DirectiveLine<'_>) -> Result<(), Problem> {
        let word = line.arguments.first().map(|token| self.cx.names.text(token.name).to_ascii_lowercase());
        let before = self.unit.settings();
        let (word, mode) = (word.unwrap_or_default(), &mut self.unit.reading.mode);
        let refuse = |choices| Problem::error(DirectiveError::Choice { name: line.name.clone(), choices });
        let too_old = |bits, cpu| Problem::error(DirectiveError::ModeTooNew { bits: bits as u8, cpu });
        match (line.name.as_str(), word.as_slice()) {
            ("bits", b"32") if mode.cpu.level < Level::I386 => return Err(too_old(Bits::B32, "386")),
            ("bits", b"64") if mode.cpu.level < Level::X64 => return Err(too_old(Bits::B64, "x64")),
            ("bits", b"16") => mode.bits = Bits::B16,
            ("bits", b"32") => mode.bits = Bits::B32,
            ("bits", b"64") => mode.bits = Bits::B64,
            ("bits", _) => return Err(refuse("16, 32 or 64")),
            ("default", b"rel" | b"abs") => mode.default_rel = word == b"rel",
            ("default", b"bnd" | b"nobnd") => mode.default_bnd = word == b"bnd",
            ("default", _) => return Err(refuse("`rel`, `abs`, `bnd` or `nobnd`")),
            ("list", b"+" | b"-") => self.cx.listing.iter_mut().for_each(|list| list.set_on(word == b"+")),
            ("list", _) => return Err(refuse("`+` or `-`")),
            (_, setting) => {
                let choices = "`near`, `up`, `down`, `zero`, `daz`, `nodaz` or `default`";
                self.unit.scope.floats.set(setting).ok_or_else(|| refuse(choices))?;
            }
        }
        self.unit.note_change(before);
        self.ignore(line.arguments.get(1..).unwrap_or_default());
        Ok(())
    }

    fn warning(&mut self, arguments: &[Token]) -> Result<(), Problem> {
        let control = String::from_utf8_lossy(&parse::spelling(arguments, &self.cx.names)).to_ascii_lowercase();
        let (warnings, stack) = (&mut self.cx.reporter.warnings, &mut self.unit.reading.warning_stack);
        match control.as_str() {
            "push" => {
                stack.push(warnings.clone());
                return Ok(());
            }
            "pop" => {
                let is_empty = stack.is_empty();
                *warnings = stack.pop().unwrap_or_else(|| self.cx.options.warnings.clone());
                if is_empty {
                    let warning = Problem::warning(WarningClass::WarnStackEmpty, DirectiveError::WarningStackEmpty);
                    self.unit.warnings.push(warning);
                }
            }
            control => {
                let result = warnings.apply(control, &self.cx.options.warnings);
                result.map_err(|error| Problem::warning(WarningClass::UnknownWarning, error))?;
            }
        }
        self.unit.reading.wants_frames |= self.cx.options.needs_frames(&self.cx.reporter.warnings);
        self.unit.push(Item::Warnings(Box::new(self.cx.reporter.warnings.clone())));
        Ok(())
    }

    fn pragma(&mut self, arguments: &[Token]) -> Result<(), Problem> {
        let text = parse::spelling(arguments, &self.cx.names);
        let mut words = text.splitn(3, |&byte| byte == b' ');
        let mut word = || String::from_utf8_lossy(words.next().unwrap_or_default()).to_ascii_lowercase();
        let (namespace, name) = (word(), word());
        let pragma = FormatDirective { name: &name, arguments: words.next().unwrap_or_default() };
        if namespace == "unwind" {
            return self.unwind_pragma(&name, pragma.arguments);
        }
        let unknown =
            |class| Problem::warning(class, DirectiveError::UnknownPragma { name: format!("{namespace} {name}") });
        let backend = self.unit.reading.backend.as_ref();
        let is_for_output =
            namespace == "output" || backend.is_some_and(|backend| backend.owns_pragma_namespace(&namespace));
        match (name.as_str(), self.cx.affixes.named(&name)) {
            _ if matches!(namespace.as_str(), "ignore" | "list" | "debug") || name == "ignore" => Ok(()),
            ("", _) if namespace.is_empty() => Err(unknown(WarningClass::PragmaEmpty)),
            ("", _) => Err(unknown(WarningClass::PragmaBad)),
            _ if !is_for_output => Err(unknown(WarningClass::PragmaUnknown)),
            // First affix wins: it holds for the whole file, and a flag comes before every pragma.
            (_, Some(affix)) => {
                affix.get_or_insert_with(|| pragma.arguments.into());
                Ok(())
            }
            (_, None) => {
                let result = self.call_format(|backend, _, environment| backend.pragma(&pragma, environment));
                let (before, reading) = (self.unit.settings(), &mut self.unit.reading);
                reading.mode.has_subsections |= reading.backend.as_ref().is_some_and(|it| it.has_subsections());
                self.unit.note_change(before);
                result.flatten().unwrap_or_else(|| Err(unknown(WarningClass::PragmaUnknown)))
            }
        }
    }
}

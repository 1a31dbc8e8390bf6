//! Says why no form of a mnemonic takes an instruction.

use super::request::EncodingRequest;
use super::select::{self, Fit, Refusal};
use super::signature::{self, describe, join};
use super::{advice, fields};
use crate::diagnostic::Problem;
use crate::isa::{Baseline, Bits, Class, Extension, Form, Level, Mnemonic, Size, Trait, mark};
use crate::parse::instruction::{Operand, OperandKind};
use crate::sort::SortRarely;

causes! {
    enum MismatchError {
        Count { name: &'static str, expected: String, found: usize } => "`{name}` takes {expected}, not {found}",
        TwoMemories { name: &'static str } => "`{name}` cannot have two memory operands",
        IntoImmediate { name: &'static str } => "the first operand of `{name}` cannot be an immediate",
        SizesDiffer { first: String, second: String } => "the operands differ in size: {first} and {second}",
        Combination { name: &'static str, found: String } => "no form of `{name}` takes {found}",
        Keyword { name: &'static str, word: &'static str } => "`{name}` does not take `{word}` here",
        KeywordMissing { name: &'static str } => "`{name}` needs another way of writing this operand",
        Size { name: &'static str, word: &'static str } => "this operand of `{name}` cannot be `{word}`",
        SizeMissing { name: &'static str } => "nothing says how large this operand of `{name}` is",
        Decorator { name: &'static str, what: &'static str } => "this operand of `{name}` cannot have {what}",
        BroadcastCount { expected: u8, found: u8 } => "these operands need `{{1to{expected}}}`, not `{{1to{found}}}`",
        HighRegister { name: &'static str } => "this form of `{name}` cannot use registers above number 15",
        Prefix { name: &'static str, prefix: &'static str } => "this form of `{name}` has no encoding with `{prefix}`",
        Disabled { name: &'static str, scheme: &'static str } => "`{name}` needs {scheme} here, which is not enabled",
        Level { name: &'static str, needed: &'static str, chosen: &'static str } =>
            "this form of `{name}` needs `cpu {needed}`, but the source chose `cpu {chosen}`",
        Extensions { name: &'static str, needed: String, chosen: &'static str } =>
            "this form of `{name}` needs {needed}, which `cpu {chosen}` lacks",
        Not64Bit { name: &'static str } => "this form of `{name}` does not exist in 64-bit mode",
    }
}

pub(super) fn explain(request: &EncodingRequest<'_>, mnemonic: Mnemonic) -> Problem {
    let operand_count = request.instruction.operand_count;
    let candidates = mnemonic.forms().iter().filter(|form| form.takes(&request.classes, operand_count));
    let misses: Vec<(Refusal, Form)> = candidates.filter_map(|form| Some((refusal(request, form)?, form))).collect();
    let explainer = Explainer { request, mnemonic, name: mnemonic.name(), misses };
    // The first of the nearest misses; a form from NASM 3 is rarely the one meant.
    let nearest = explainer
        .misses
        .iter()
        .rev()
        .max_by_key(|(refusal, form)| (!form.has(Trait::Recent) || request.asks_for_apx(), *refusal));
    match nearest {
        Some(&(refusal, form)) => explainer.near_miss(refusal, form),
        None => explainer.wrong_classes(),
    }
    .at(request.instruction.pos)
}

fn refusal(request: &EncodingRequest<'_>, form: Form) -> Option<Refusal> {
    match (select::fit(request, form), select::availability(request, form)) {
        (Err(Refusal::NotOffered), _) | (Ok(Fit::Exact), Ok(())) => None,
        (Ok(_) | Err(Refusal::SizeMissing(_)), Err(refusal)) | (Err(refusal), _) => Some(refusal),
        (Ok(Fit::Inferring(operand)), Ok(())) => Some(Refusal::SizeMissing(operand)),
    }
}

struct Explainer<'a> {
    request: &'a EncodingRequest<'a>,
    mnemonic: Mnemonic,
    name: &'static str,
    misses: Vec<(Refusal, Form)>,
}

impl Explainer<'_> {
    fn operands(&self) -> &[Operand] {
        self.request.instruction.operands()
    }

    fn blame(&self, operand: usize, cause: MismatchError) -> Problem {
        Problem::error(cause).at(self.operands()[operand].pos)
    }

    /// How many operands, from the first on, a form takes.
    fn closeness(&self, form: Form) -> usize {
        if form.operand_count() != self.operands().len() {
            return 0;
        }
        1 + form.slots().zip(self.request.classes).take_while(|(slot, classes)| slot.takes(*classes)).count()
    }

    fn with_forms(&self, problem: Problem) -> Problem {
        let problem = match advice::for_operands(self.name, self.operands(), self.request.mode.bits) {
            Some(advice) => problem.help(advice),
            None => problem,
        };
        problem.help(signature::list(self.mnemonic, self.request.mode.bits, |form| self.closeness(form)))
    }

    fn near_miss(&self, refusal: Refusal, form: Form) -> Problem {
        let name = self.name;
        let decorator = |operand, what| self.with_forms(self.blame(operand, MismatchError::Decorator { name, what }));
        match refusal {
            Refusal::NotOffered => self.wrong_classes(),
            Refusal::Keyword(operand) => self.with_forms(self.blame(operand, self.keyword_error(operand, form))),
            Refusal::Size(operand) => self.wrong_size(operand),
            Refusal::Group(operand) => decorator(operand, "this register group"),
            Refusal::Mask(operand) => decorator(operand, "a mask"),
            Refusal::Zeroing(operand) => decorator(operand, "`{z}`"),
            Refusal::Broadcast(operand) => decorator(operand, "a broadcast"),
            Refusal::Rounding(operand) => decorator(operand, "this rounding mode or `{sae}` after it"),
            Refusal::BroadcastCount(operand) => {
                let expected = form.slot(operand).size() / form.broadcast_element();
                let found = self.operands()[operand].modifiers.broadcast;
                self.blame(operand, MismatchError::BroadcastCount { expected, found })
            }
            Refusal::HighRegister => Problem::error(MismatchError::HighRegister { name }),
            Refusal::Prefix(prefix) => Problem::error(MismatchError::Prefix { name, prefix: prefix.name() }),
            Refusal::SchemeDisabled => Problem::error(MismatchError::Disabled { name, scheme: form.scheme().name() })
                .help("write `{vex}` or `{evex}` before the instruction, or enable the encoding with `cpu`"),
            Refusal::Processor => self.too_new(form),
            Refusal::Mode if self.request.mode.bits != Bits::B64 => fields::needs_64_bit_mode(self.request),
            Refusal::Mode if self.mnemonic.forms().iter().all(|form| form.has(Trait::No64)) => {
                Problem::error(MismatchError::Not64Bit { name })
            }
            Refusal::Mode => self.with_forms(Problem::error(MismatchError::Not64Bit { name })),
            Refusal::SizeMissing(operand) => self.missing_size(operand),
        }
    }

    fn too_new(&self, form: Form) -> Problem {
        let (name, cpu, bits) = (self.name, self.request.mode.cpu, self.request.mode.bits);
        let names = |extensions: &mut dyn Iterator<Item = Extension>| {
            join(&extensions.map(|extension| extension.name().into()).collect::<Vec<_>>(), "and")
        };
        let lacks = |needed, enough: &str| {
            Problem::error(MismatchError::Extensions { name, needed, chosen: cpu.name() })
                .help(format!("`cpu {enough}` allows it"))
        };
        if self.request.names_apx {
            return lacks(Extension::Apx.name().into(), "default");
        }
        if let Some(baseline) = cpu.baseline {
            let enough = Baseline::ALL.iter().find(|later| later.lacks(form, bits).next().is_none());
            return lacks(names(&mut baseline.lacks(form, bits)), enough.map_or("default", |enough| enough.name()));
        }
        let needed = if form.level() == Level::Future { "default" } else { form.level().name() };
        let problem = Problem::error(MismatchError::Level { name, needed, chosen: cpu.name() });
        match names(&mut form.facts().extensions()).as_str() {
            "" => problem,
            extensions => problem.help(format!("it is part of {extensions}")),
        }
    }

    fn keyword_error(&self, operand: usize, form: Form) -> MismatchError {
        let unwanted = self.operands()[operand].modifiers.marks & !form.slot(operand).marks();
        let words =
            [(mark::TO, "to"), (mark::SHORT, "short"), (mark::NEAR, "near"), (mark::FAR, "far"), (mark::COLON, ":")];
        match words.into_iter().find(|(mark, _)| unwanted & mark != 0) {
            Some((_, word)) => MismatchError::Keyword { name: self.name, word },
            None => MismatchError::KeywordMissing { name: self.name },
        }
    }

    /// The size keywords that the forms which miss for this reason have for an operand.
    fn keywords(&self, reason: Refusal, operand: usize) -> Vec<String> {
        let forms =
            self.misses.iter().filter(|miss| miss.0 == reason && select::availability(self.request, miss.1).is_ok());
        let is_broadcast = self.operands()[operand].modifiers.broadcast != 0;
        let mut sizes: Vec<u8> = forms
            .map(|(_, form)| if is_broadcast { form.broadcast_element() } else { form.slot(operand).size() })
            .collect();
        sizes.sort_rarely(|&item| item);
        sizes.dedup();
        sizes.into_iter().filter(|&size| size != 0).map(|size| format!("`{}`", Size::keyword(size))).collect()
    }

    fn missing_size(&self, operand: usize) -> Problem {
        let operand = self.operands().iter().position(Operand::is_memory).unwrap_or(operand);
        let problem = self.blame(operand, MismatchError::SizeMissing { name: self.name });
        let place = if self.operands()[operand].is_memory() { "the brackets" } else { "it" };
        match self.keywords(Refusal::SizeMissing(operand), operand)[..] {
            [] => self.with_forms(problem),
            ref keywords => problem.help(format!("write {} before {place}", join(keywords, "or"))),
        }
    }

    fn wrong_size(&self, operand: usize) -> Problem {
        let word = Size::keyword(self.operands()[operand].modifiers.size);
        let problem = self.blame(operand, MismatchError::Size { name: self.name, word });
        match self.keywords(Refusal::Size(operand), operand)[..] {
            [] => problem.help("leave the size out"),
            ref keywords => problem.help(format!("with these operands it can be {}", join(keywords, "or"))),
        }
    }

    fn wrong_classes(&self) -> Problem {
        let (name, operands) = (self.name, self.operands());
        let Some(operand) =
            self.mnemonic.forms().iter().map(|form| self.closeness(form)).max().and_then(|best| best.checked_sub(1))
        else {
            return self.with_forms(self.wrong_count());
        };
        let operand = operand.min(operands.len().saturating_sub(1));
        let sized_register = |operand: &Operand| match operand.kind {
            OperandKind::Register(register) if register.is_general() => {
                Some((register.name(), u32::from(register.size()?.bytes()) * 8))
            }
            _ => None,
        };
        if let Some(second) = operands.iter().filter(|operand| operand.is_memory()).nth(1) {
            let problem = Problem::error(MismatchError::TwoMemories { name }).at(second.pos);
            return problem.help("load one of them into a register first");
        }
        let cause = match operands {
            [Operand { kind: OperandKind::Immediate(_), .. }, _, ..] if operand == 0 => {
                let problem = self.blame(0, MismatchError::IntoImmediate { name });
                return problem.help("the destination comes first; write `[name]` for the memory at a label");
            }
            [first, second] if self.takes_equal_sizes() => match (sized_register(first), sized_register(second)) {
                (Some(first), Some(second)) if first.1 != second.1 => {
                    let [first, second] = [first, second].map(|(name, bits)| format!("`{name}` has {bits} bits"));
                    let problem = self.blame(1, MismatchError::SizesDiffer { first, second });
                    return problem.help("use registers of one size; `movzx` and `movsx` widen a value");
                }
                _ => self.combination(),
            },
            _ => self.combination(),
        };
        self.with_forms(if operands.is_empty() { Problem::error(cause) } else { self.blame(operand, cause) })
    }

    /// Whether the mnemonic has forms for two registers, and all of them want the two alike.
    fn takes_equal_sizes(&self) -> bool {
        let pairs = self.mnemonic.forms().iter().filter(|form| form.operand_count() == 2);
        let pairs = pairs.map(|form| [0, 1].map(|index| form.slot(index).registers().family()));
        let mut pairs =
            pairs.filter(|pair| pair.iter().all(|class| (Class::R8..=Class::R64).contains(class))).peekable();
        pairs.peek().is_some() && pairs.all(|[first, second]| first == second)
    }

    fn combination(&self) -> MismatchError {
        let found: Vec<String> = self.operands().iter().map(describe).collect();
        MismatchError::Combination { name: self.name, found: join(&found, "and") }
    }

    fn wrong_count(&self) -> Problem {
        let is_usual = |form: &Form| self.mnemonic.is_recent() || !form.has(Trait::Recent);
        let mut counts: Vec<usize> = self.mnemonic.forms().iter().filter(is_usual).map(Form::operand_count).collect();
        counts.sort_rarely(|&item| item);
        counts.dedup();
        let expected = match counts[..] {
            [0] => "no operands".into(),
            [1] => "1 operand".into(),
            _ => join(&counts.iter().map(usize::to_string).collect::<Vec<_>>(), "or") + " operands",
        };
        Problem::error(MismatchError::Count { name: self.name, expected, found: self.operands().len() })
    }
}

//! The multi-line macros that are built in, such as `section`, `struc` and `align`.
//!
//! Each is chosen, overridden and removed like a macro of the user's. A call runs a function here, which changes the
//! preprocessor's state and writes the few lines that the assembler needs. Those lines are expanded like any others.

use crate::diagnostic::Problem;
use crate::format::Format;
use crate::lex::{self, Kind, Name, Token};
use crate::preprocess::buffer::Tokens;
use crate::preprocess::directive::Case;
use crate::preprocess::errors::Error;
use crate::preprocess::{Outcome, Run};
use crate::source::Pos;

#[derive(Clone, Copy)]
pub(in crate::preprocess) enum Builtin {
    /// One line, with the argument in place of `%1`.
    Line(&'static str),
    /// That line for each argument.
    ForEach(&'static str),
    /// A line that `__?SECT?__` stands for from then on.
    Section(&'static str),
    Float,
    Incbin,
    Struc,
    EndStruc,
    Istruc,
    At,
    Iend,
    Align,
    AlignReserving,
    SectAlign,
    SmartAlign,
    AlignMode,
    MasmSegment,
    MasmEnds,
    MasmProc,
    MasmEndp,
    MasmEnd,
}

/// A macro's name, what would follow the name in a `%imacro` line, and its meaning.
type Row = (&'static str, &'static str, Builtin);

const STANDARD: &[Row] = &[
    ("absolute", "1+", Builtin::Section("[absolute %1]")),
    ("align", "1-2+", Builtin::Align),
    ("alignb", "1-2+", Builtin::AlignReserving),
    ("at", "1-2+", Builtin::At),
    ("bits", "1+", Builtin::Line("[bits %1]")),
    ("common", "1-*", Builtin::ForEach("[common %1]")),
    ("cpu", "1+", Builtin::Line("[cpu %1]")),
    ("default", "1+", Builtin::Line("[default %1]")),
    ("endstruc", "0", Builtin::EndStruc),
    ("extern", "1-*", Builtin::ForEach("[extern %1]")),
    ("float", "1-*", Builtin::Float),
    ("global", "1-*", Builtin::ForEach("[global %1]")),
    ("iend", "0", Builtin::Iend),
    ("incbin", "1-2+", Builtin::Incbin),
    ("istruc", "1", Builtin::Istruc),
    ("required", "1-*", Builtin::ForEach("[required %1]")),
    ("sectalign", "1+", Builtin::SectAlign),
    ("section", "1+", Builtin::Section("[section %1]")),
    ("segment", "1+", Builtin::Section("[segment %1]")),
    ("static", "1-*", Builtin::ForEach("[static %1]")),
    ("struc", "1-2", Builtin::Struc),
    ("use16", "0", Builtin::Line("[bits 16]")),
    ("use32", "0", Builtin::Line("[bits 32]")),
    ("use64", "0", Builtin::Line("[bits 64]")),
    ("useabs", "0", Builtin::Line("[default abs]")),
    ("usebnd", "0", Builtin::Line("[default bnd]")),
    ("usenobnd", "0", Builtin::Line("[default nobnd]")),
    ("userel", "0", Builtin::Line("[default rel]")),
];

const OF_SMARTALIGN: &[Row] = &[("align", "1-2+", Builtin::SmartAlign), ("alignmode", "1-2", Builtin::AlignMode)];

const OF_MASM: &[Row] = &[
    ("end", "0+", Builtin::MasmEnd),
    ("endp", "0", Builtin::MasmEndp),
    ("ends", "0+", Builtin::MasmEnds),
    ("proc", "0-*", Builtin::MasmProc),
    ("segment", "0-1+", Builtin::MasmSegment),
];

/// Each mode of `alignmode`, with the most padding that it does not jump over.
const ALIGN_MODES: [(&str, &str); 5] = [("generic", "8"), ("nop", "16"), ("k7", "16"), ("k8", "16"), ("p6", "16")];

/// The bytes from here to the next multiple of `%1`. It stays an expression, since the boundary may be known only later.
macro_rules! gap {
    () => {
        "((%1) - ($-$$) % (%1)) % (%1)"
    };
}

/// No line is at this position, so a problem with a token that has it is blamed on the call.
const NOWHERE: Pos = Pos(u32::MAX);

impl Builtin {
    /// The parameters and the meaning of the standard macro with this lower-case name.
    pub(super) fn named(name: &[u8], format: Format) -> Option<(&'static str, Builtin)> {
        match STANDARD.binary_search_by(|row| row.0.as_bytes().cmp(name)) {
            Ok(index) => Some((STANDARD[index].1, STANDARD[index].2)),
            Err(_) => format.macro_named(name).map(|found| (found.parameters, Builtin::Line(found.body))),
        }
    }

    pub(super) fn of_package(name: &str) -> &'static [Row] {
        match name {
            "masm" => OF_MASM,
            "smartalign" => OF_SMARTALIGN,
            _ => &[],
        }
    }

    /// Whether the word before the macro's name is an operand, and not a label.
    pub fn takes_label(self) -> bool {
        matches!(self, Builtin::MasmSegment | Builtin::MasmEnds | Builtin::MasmEndp)
    }
}

/// A structure that is being defined or filled in.
#[derive(Clone)]
pub(in crate::preprocess) struct Structure {
    name: Vec<Token>,
    /// The label at the start of an instance.
    start: Option<Token>,
}

/// What `sectalign` and `alignmode` have set.
#[derive(Default)]
pub(super) struct Alignment {
    leaves_section_alone: bool,
    /// The mode and the threshold, as `[smartalign]` takes them.
    smart: Vec<Token>,
}

/// One call, and the lines that it has written so far.
struct Writer<'w, 'r, 'a> {
    run: &'w mut Run<'r, 'a>,
    name: Name,
    lines: Vec<Vec<Token>>,
}

impl Run<'_, '_> {
    /// Carries out a call by the spelling `name`, and gives its lines.
    pub(in crate::preprocess) fn run_builtin(
        &mut self,
        builtin: Builtin,
        name: Name,
        label: Option<Token>,
        arguments: &[&[Token]],
    ) -> Outcome<Vec<Vec<Token>>> {
        let mut writer = Writer { run: self, name, lines: Vec::new() };
        writer.call(builtin, label.as_slice(), arguments)?;
        Ok(writer.lines)
    }
}

impl Writer<'_, '_, '_> {
    fn call(&mut self, builtin: Builtin, label: &[Token], arguments: &[&[Token]]) -> Outcome {
        let (first, second) = (arguments.first().copied().unwrap_or_default(), arguments.get(1).copied());
        match builtin {
            Builtin::Line(line) => self.write(line, &[first]),
            Builtin::ForEach(line) => arguments.iter().for_each(|argument| self.write(line, &[argument])),
            Builtin::Section(line) => self.enter_section(line, &[first])?,
            Builtin::Float => arguments.iter().try_for_each(|setting| self.float(setting))?,
            Builtin::Incbin => self.incbin(first, second)?,
            Builtin::Struc => self.define_structure(first, second)?,
            Builtin::EndStruc => self.end_structure()?,
            Builtin::Istruc => self.begin_instance(first)?,
            Builtin::At => self.fill_field(first, second.unwrap_or_default())?,
            Builtin::Iend => self.end_instance()?,
            Builtin::Align | Builtin::AlignReserving => self.align(builtin, first, second),
            Builtin::SectAlign if self.is_word(first, "on") => self.alignment().leaves_section_alone = false,
            Builtin::SectAlign if self.is_word(first, "off") => self.alignment().leaves_section_alone = true,
            Builtin::SectAlign => self.write("[sectalign %1]", &[first]),
            Builtin::SmartAlign => self.smart_align(first, second.unwrap_or_default()),
            Builtin::AlignMode => self.set_align_mode(first, second.unwrap_or_default())?,
            Builtin::MasmSegment => self.enter_section("[segment %1 %2]", &[label, first])?,
            Builtin::MasmProc if arguments.last().is_some_and(|last| self.is_word(last, "far")) => {
                self.write("%idefine ret retf", &[]);
            }
            Builtin::MasmProc => self.write("%idefine ret retn", &[]),
            Builtin::MasmEndp => self.write("%undef ret", &[]),
            Builtin::MasmEnds | Builtin::MasmEnd => {}
        }
        Ok(())
    }

    /// The tokens of `text`, with `values` in place of `%1`, `%2` and so on.
    fn fill(&mut self, text: &str, values: &[&[Token]]) -> Vec<Token> {
        let (mut pattern, mut line) = (Vec::new(), Tokens::default());
        lex::tokenize(text.as_bytes(), Pos(0), &mut self.run.cx.names, &mut pattern);
        for token in pattern {
            if let (Kind::Parameter, [_, digit]) = (token.kind, self.run.cx.names.text(token.name)) {
                line.space |= token.spaced;
                line.extend(values[usize::from(digit - b'1')]);
            } else {
                line.push(Token { pos: NOWHERE, ..token });
            }
        }
        line.all().to_vec()
    }

    fn write(&mut self, text: &str, values: &[&[Token]]) {
        let line = self.fill(text, values);
        self.lines.push(line);
    }

    fn define(&mut self, name: &str, text: &str, values: &[&[Token]]) -> Outcome {
        let (name, body) = (self.run.token(Kind::Identifier, name.as_bytes(), NOWHERE), self.fill(text, values));
        self.run.define_plain(name, &body)
    }

    /// Whether an argument is the keyword `word`, or what a macro of that name has made of it.
    fn is_word(&mut self, argument: &[Token], word: &str) -> bool {
        let word = self.run.token(Kind::Identifier, word.as_bytes(), NOWHERE);
        self.run.expanded(&[word]).is_ok_and(|word| self.run.are_identical(argument, word.all(), Case::Insensitive))
    }

    fn enter_section(&mut self, line: &str, values: &[&[Token]]) -> Outcome {
        self.write(line, values);
        self.define("__?SECT?__", line, values)
    }

    fn float(&mut self, setting: &[Token]) -> Outcome {
        self.write("[float %1]", &[setting]);
        let among = |words: &[&'static str], default| match setting {
            [first, ..] if self.run.is_word(*first, "default") => Some(default),
            [first, ..] => words.iter().copied().find(|word| self.run.is_word(*first, word)),
            [] => None,
        };
        let (denormals, rounding) = (among(&["daz", "nodaz"], "nodaz"), among(&["near", "up", "down", "zero"], "near"));
        denormals.map_or(Ok(()), |word| self.define("__?FLOAT_DAZ?__", word, &[]))?;
        rounding.map_or(Ok(()), |word| self.define("__?FLOAT_ROUND?__", word, &[]))
    }

    /// The file is looked for here, so that it is a dependency even if nothing is assembled.
    fn incbin(&mut self, file: &[Token], extent: Option<&[Token]>) -> Outcome {
        let (name, rest) =
            self.run.leading_string(file).map_err(|problem| problem.help("a file's name goes in quotes"))?;
        self.run.ignore(rest);
        let path = self.run.find_path(name.clone())?;
        self.run.note_dependency(&path);
        let path = [if path == name { file[0] } else { self.run.string(&path, file[0].pos)? }];
        match extent {
            Some(extent @ [_, ..]) => self.write("incbin %1, %2", &[&path, extent]),
            _ => self.write("incbin %1", &[&path]),
        }
        Ok(())
    }

    /// A structure has a context of its own, in which a `%$` in its name is looked up.
    fn open_structure(&mut self, name: &[Token], is_instance: bool) -> Outcome<Structure> {
        self.run.push_context(&[])?;
        let name = name.iter().map(|&token| self.outside_context(token)).collect::<Outcome<_>>()?;
        // NASM's objects have a symbol of this name.
        let start = self.run.token(Kind::ContextLocal, b"%$strucstart", NOWHERE);
        let structure = Structure { name, start: is_instance.then(|| self.outside_context(start)).transpose()? };
        self.run.pp.contexts.iter_mut().last().into_iter().for_each(|scope| scope.structure = Some(structure.clone()));
        Ok(structure)
    }

    /// The same token, spelled so that it outlives its context.
    fn outside_context(&mut self, token: Token) -> Outcome<Token> {
        match token.kind {
            Kind::ContextLocal => Ok(Token { kind: Kind::Identifier, name: self.run.resolve_context(token)?, ..token }),
            _ => Ok(token),
        }
    }

    /// The innermost context's structure, which `opener` must have opened.
    fn structure(&mut self, opener: &'static str) -> Outcome<Structure> {
        let structure = self.run.pp.contexts.last().and_then(|scope| scope.structure.clone());
        let structure = structure.filter(|structure| structure.start.is_some() == (opener == "istruc"));
        structure.ok_or_else(|| Problem::error(Error::Unopened { closer: self.run.cx.names.show(self.name), opener }))
    }

    fn close_structure(&mut self) -> Outcome {
        self.run.pop_context(Token { kind: Kind::Identifier, spaced: false, name: self.name, pos: NOWHERE }, &[])
    }

    fn define_structure(&mut self, name: &[Token], base: Option<&[Token]>) -> Outcome {
        let Structure { name, .. } = self.open_structure(name, false)?;
        match base {
            Some(base) => self.write("[absolute %1]", &[base]),
            None => self.write("[absolute 0]", &[]),
        }
        self.write("%1:", &[&name]);
        Ok(())
    }

    fn end_structure(&mut self) -> Outcome {
        let Structure { name, .. } = self.structure("struc")?;
        self.write("%1_size equ $ - %1", &[&name]);
        self.write("__?SECT?__", &[]);
        self.close_structure()
    }

    fn begin_instance(&mut self, name: &[Token]) -> Outcome {
        let Structure { start, .. } = self.open_structure(name, true)?;
        self.write("%1:", &[start.as_slice()]);
        Ok(())
    }

    fn fill_field(&mut self, field: &[Token], contents: &[Token]) -> Outcome {
        let Structure { name, start } = self.structure("istruc")?;
        let is_local = field.first().is_some_and(|first| self.run.cx.names.text(first.name).starts_with(b"."));
        let parent = if is_local { &*name } else { &[] };
        self.write("times (%1%2 - %3) - ($ - %4) db 0", &[parent, field, &name, start.as_slice()]);
        self.write("%1", &[contents]);
        Ok(())
    }

    fn end_instance(&mut self) -> Outcome {
        let Structure { name, start } = self.structure("istruc")?;
        self.write("times %1_size - ($ - %2) db 0", &[&name, start.as_slice()]);
        self.close_structure()
    }

    fn alignment(&mut self) -> &mut Alignment {
        &mut self.run.pp.standard.alignment
    }

    fn align(&mut self, builtin: Builtin, boundary: &[Token], filler: Option<&[Token]>) {
        if !self.alignment().leaves_section_alone {
            self.write("sectalign %1", &[boundary]);
        }
        match (builtin, filler) {
            (Builtin::AlignReserving, None | Some([])) => {
                // Zeros are what is wanted where the section has contents.
                self.write("[warning push]", &[]);
                self.write("[warning -zeroing]", &[]);
                self.write(concat!("resb ", gap!()), &[boundary]);
                self.write("[warning pop]", &[]);
            }
            (_, Some(filler)) => self.write(concat!("times ", gap!(), " %2"), &[boundary, filler]),
            (_, None) => self.write(concat!("times ", gap!(), " nop"), &[boundary]),
        }
    }

    fn smart_align(&mut self, boundary: &[Token], filler: &[Token]) {
        self.write("sectalign %1", &[boundary]);
        if filler.is_empty() {
            let (unique, suffix) = (self.run.pp.next_unique(), self.run.token(Kind::Identifier, b"end", NOWHERE));
            let end = Token { name: self.run.local_name(unique, suffix.name, 0), ..suffix };
            let settings = self.alignment().smart.clone();
            self.write("[smartalign %1, %2, %3]", &[boundary, &settings, &[end]]);
        } else {
            self.write(concat!("times ", gap!(), " %2"), &[boundary, filler]);
        }
    }

    fn set_align_mode(&mut self, mode: &[Token], threshold: &[Token]) -> Outcome {
        let Some(&(style, usual)) = ALIGN_MODES.iter().find(|row| self.is_word(mode, row.0)) else {
            let name = String::from_utf8_lossy(&self.run.text_of(mode)?).into();
            return Err(Problem::error(Error::AlignMode { name }).at(mode.first().map_or(NOWHERE, |first| first.pos)));
        };
        let threshold = match threshold {
            [] => self.fill(usual, &[]),
            _ if self.is_word(threshold, "nojmp") => self.fill("-1", &[]),
            _ => threshold.to_vec(),
        };
        // The `$` keeps the style's name from being taken for a macro.
        self.alignment().smart = self.fill(&format!("${style}, %1"), &[&threshold]);
        self.define("__?ALIGNMODE?__", "%1,%2", &[mode, &threshold])
    }
}

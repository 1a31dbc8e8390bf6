//! Carries out the [built-in](Builtin) multi-line macros. A call changes the preprocessor's state directly, and writes
//! the few lines that the assembler needs. Those lines are expanded like any others.

use super::Interpreter;
use crate::diagnostic::Problem;
use crate::lex::{Kind, Name, Token, lex_at};
use crate::preprocess::Outcome;
use crate::preprocess::body::{BodyBuilder, BodySlice};
use crate::preprocess::contexts::Structure;
use crate::preprocess::directive::Case;
use crate::preprocess::errors::Error;
use crate::preprocess::expander::are_identical;
use crate::preprocess::input::Call;
use crate::preprocess::line::Line;
use crate::preprocess::session::Session;
use crate::preprocess::settings::Settings;
use crate::preprocess::standard::Builtin;
use crate::source::Pos;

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

/// One call, and the lines that it has written so far.
struct BuiltinCall<'w, 'i, 'c> {
    interpreter: &'w mut Interpreter<'i, 'c>,
    /// The macro's name as the call spells it.
    name: Name,
    lines: BodyBuilder,
}

/// Carries out a call, and gives its lines.
pub(super) fn run(builtin: Builtin, call: &Call, interpreter: &mut Interpreter<'_, '_>) -> Outcome<BodySlice> {
    let arguments: Vec<&[Token]> = (0..call.count()).map(|index| call.argument(index).tokens).collect();
    let mut writer = BuiltinCall { interpreter, name: call.name(), lines: BodyBuilder::default() };
    writer.call(builtin, call.label().as_slice(), &arguments)?;
    Ok(writer.lines.finish())
}

impl<'c> BuiltinCall<'_, '_, 'c> {
    fn session(&mut self) -> Session<'_, 'c> {
        self.interpreter.session()
    }

    fn settings(&self) -> &Settings {
        &self.interpreter.parts.settings
    }

    /// A setting would outlast a late block, whether or not its lines count.
    fn settings_to_change(&mut self) -> Outcome<&mut Settings> {
        self.interpreter.check_late(self.own_token(), None)?;
        Ok(&mut self.interpreter.parts.settings)
    }

    fn own_token(&self) -> Token {
        Token { kind: Kind::Identifier, spaced: false, name: self.name, pos: NOWHERE }
    }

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
            Builtin::SectAlign if self.is_word(first, "on") => self.settings_to_change()?.align_leaves_section = false,
            Builtin::SectAlign if self.is_word(first, "off") => self.settings_to_change()?.align_leaves_section = true,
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
    fn fill(&mut self, text: &str, values: &[&[Token]]) -> Line {
        let (names, mut line) = (&mut self.interpreter.cx.names, Line::default());
        for token in lex_at(text.as_bytes(), NOWHERE, names) {
            if let (Kind::Parameter, [_, digit]) = (token.kind, names.text(token.name)) {
                line.add_space(token.spaced);
                line.extend(values[usize::from(digit - b'1')]);
            } else {
                line.push(token);
            }
        }
        line
    }

    fn write(&mut self, text: &str, values: &[&[Token]]) {
        let line = self.fill(text, values);
        let directive = self.interpreter.directive_of(line.tokens());
        self.lines.add(line.tokens(), directive, NOWHERE, &self.interpreter.cx.names);
    }

    fn define(&mut self, name: &str, text: &str, values: &[&[Token]]) -> Outcome {
        let (name, body) = (self.session().token(Kind::Identifier, name.as_bytes(), NOWHERE), self.fill(text, values));
        self.interpreter.define_variable(name, &body)
    }

    /// Whether an argument is the keyword `word`, or what a macro of that name has made of it.
    fn is_word(&mut self, argument: &[Token], word: &str) -> bool {
        let word = self.session().token(Kind::Identifier, word.as_bytes(), NOWHERE);
        let word = self.interpreter.expander().expanded(&[word]);
        word.is_ok_and(|word| are_identical(argument, word.tokens(), Case::Insensitive, &self.interpreter.cx.names))
    }

    fn enter_section(&mut self, line: &str, values: &[&[Token]]) -> Outcome {
        self.write(line, values);
        self.define("__?SECT?__", line, values)
    }

    fn float(&mut self, setting: &[Token]) -> Outcome {
        self.write("[float %1]", &[setting]);
        let session = self.session();
        let among = |words: &[&'static str], default| match setting {
            [first, ..] if session.is_word(*first, "default") => Some(default),
            [first, ..] => words.iter().copied().find(|word| session.is_word(*first, word)),
            [] => None,
        };
        let (denormals, rounding) = (among(&["daz", "nodaz"], "nodaz"), among(&["near", "up", "down", "zero"], "near"));
        denormals.map_or(Ok(()), |word| self.define("__?FLOAT_DAZ?__", word, &[]))?;
        rounding.map_or(Ok(()), |word| self.define("__?FLOAT_ROUND?__", word, &[]))
    }

    /// The file is looked for here, so that it is a dependency even if nothing is assembled.
    fn incbin(&mut self, file: &[Token], extent: Option<&[Token]>) -> Outcome {
        let mut session = self.session();
        let name = session.file_name(file)?;
        let path = session.find_file(&name)?.filter(|path| *path != name);
        session.note_dependency(path.as_ref().unwrap_or(&name));
        let path = [path.map_or(Ok(file[0]), |path| session.string(&path, file[0].pos))?];
        match extent {
            Some(extent @ [_, ..]) => self.write("incbin %1, %2", &[&path, extent]),
            _ => self.write("incbin %1", &[&path]),
        }
        Ok(())
    }

    /// A structure has a context of its own, in which a `%$` in its name is looked up.
    fn open_structure(&mut self, name: &[Token], is_instance: bool) -> Outcome<Structure> {
        self.interpreter.push_context(&[])?;
        let mut expander = self.interpreter.expander();
        let name = name.iter().map(|&token| expander.outside_context(token)).collect::<Outcome<_>>()?;
        // NASM's objects have a symbol of this name.
        let start = expander.session.token(Kind::ContextLocal, b"%$strucstart", NOWHERE);
        let structure = Structure { name, start: is_instance.then(|| expander.outside_context(start)).transpose()? };
        self.interpreter.parts.contexts.set_structure(structure.clone());
        Ok(structure)
    }

    /// The innermost context's structure, which `opener` must have opened.
    fn structure(&mut self, opener: &'static str) -> Outcome<Structure> {
        let Interpreter { parts, cx, .. } = &self.interpreter;
        let structure = parts.contexts.innermost().and_then(|context| context.structure.as_deref());
        let structure = structure.filter(|structure| structure.start.is_some() == (opener == "istruc"));
        structure.cloned().ok_or_else(|| Problem::error(Error::Unopened { closer: cx.names.show(self.name), opener }))
    }

    fn close_structure(&mut self) -> Outcome {
        self.interpreter.pop_context(self.own_token(), &[])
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
        let is_local = field.first().is_some_and(|first| self.interpreter.cx.names.text(first.name).starts_with(b"."));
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

    fn align(&mut self, builtin: Builtin, boundary: &[Token], filler: Option<&[Token]>) {
        if !self.settings().align_leaves_section {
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
            let Interpreter { parts, cx, .. } = &mut self.interpreter;
            let (serial, written) = (parts.serials.next(), cx.names.intern(b"%%end"));
            let end = parts.speller.local(serial, written, &mut cx.names).at(NOWHERE);
            let settings = self.settings().align_mode.clone();
            self.write("[smartalign %1, %2, %3]", &[boundary, &settings, &[end]]);
        } else {
            self.write(concat!("times ", gap!(), " %2"), &[boundary, filler]);
        }
    }

    fn set_align_mode(&mut self, mode: &[Token], threshold: &[Token]) -> Outcome {
        let Some(&(style, usual)) = ALIGN_MODES.iter().find(|row| self.is_word(mode, row.0)) else {
            let name = String::from_utf8_lossy(&self.interpreter.expander().text_of(mode)?).into();
            return Err(Problem::error(Error::AlignMode { name }).at(mode.first().map_or(NOWHERE, |first| first.pos)));
        };
        let threshold = match threshold {
            [] => self.fill(usual, &[]),
            _ if self.is_word(threshold, "nojmp") => self.fill("-1", &[]),
            _ => Line::of(threshold),
        };
        // The `$` keeps the style's name from being taken for a macro.
        self.settings_to_change()?.align_mode =
            self.fill(&format!("${style}, %1"), &[threshold.tokens()]).tokens().to_vec();
        self.define("__?ALIGNMODE?__", "%1,%2", &[mode, threshold.tokens()])
    }
}

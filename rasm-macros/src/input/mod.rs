//! Turns a macro's input into text for the assembler, and remembers where each part was written.

mod arguments;
mod block;
mod conditions;
mod file;
mod holes;
mod line;
mod literal;
mod operand;
mod spacing;
mod strings;
mod tokens;

use std::path::{Path, PathBuf};

pub use block::{Block, Function, Header};
pub use conditions::Conditions;
pub use line::Line;
pub use operand::{Operand, OperandKind, may_be_generic};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
pub use strings::LineStart;
use syn::parse::{ParseStream, Parser};
pub use tokens::TokenMap;

use crate::report::Reports;

/// What diagnostics call a source that is written in the call.
const INLINE_PATH: &str = "<x86!>";

/// What reading consults and adds to.
pub struct Context<'a> {
    pub conditions: &'a mut Conditions,
    pub reports: &'a mut Reports,
}

#[derive(Default)]
pub struct Source {
    /// What a block shares with a function comes first, and the source proper last.
    pub parts: Vec<Part>,
    pub operands: Vec<Operand>,
    /// The folders of the files that it was given as, where `%include` and `incbin` look too.
    pub folders: Vec<PathBuf>,
    /// The files and the environment variables that were read.
    pub files: Vec<PathBuf>,
    pub variables: Vec<String>,
}

pub struct Part {
    /// What the assembler calls it.
    pub path: PathBuf,
    pub text: Vec<u8>,
    pub form: Form,
}

impl Part {
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        self.text.split(|&byte| byte == b'\n').map(Line::new)
    }

    /// The line with this number, counted from 1.
    pub fn line(&self, number: u32) -> Option<Line> {
        self.text.split(|&byte| byte == b'\n').nth((number as usize).checked_sub(1)?).map(Line::new)
    }
}

/// How a part was given.
pub enum Form {
    Tokens(TokenMap),
    /// Strings, with the start of each line of their text.
    Strings(Vec<LineStart>),
    /// The file that this literal names.
    File(Span),
}

/// A line of the user's Rust or assembly file.
pub struct Location {
    pub file: String,
    pub line: u32,
    /// The nearest that rustc can point to it.
    pub span: Span,
}

impl Location {
    /// What a message that points at the span must add, to name the line.
    pub fn note(&self) -> String {
        let is_underlined = self.span.start().line == self.line as usize && self.span.file() == self.file;
        if is_underlined { String::new() } else { format!("\n= note: at {}:{}", self.file, self.line) }
    }
}

/// The folder that the paths in assembly are relative to.
pub fn crate_folder() -> PathBuf {
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| ".".into(), PathBuf::from);
    std::path::absolute(&folder).unwrap_or(folder)
}

impl Source {
    /// Adds tokens, or strings and their operands, to `self`. `extent` encloses the input, if that is known.
    pub fn read(mut self, input: TokenStream, extent: Option<Span>, context: &mut Context<'_>) -> Option<Source> {
        let trees: Vec<TokenTree> = input.clone().into_iter().collect();
        if !arguments::starts_text(&trees) {
            self.add_tokens(&trees, extent, INLINE_PATH.into(), context);
            return Some(self);
        }
        let parser = |stream: ParseStream<'_>| arguments::parse_strings(stream, &mut self, context.conditions);
        context.reports.check(parser.parse2(input))?;
        Some(self)
    }

    /// Reads a path and its operands.
    pub fn read_path(input: TokenStream, context: &mut Context<'_>) -> Option<Source> {
        let mut source = Source::default();
        let parser = |stream: ParseStream<'_>| arguments::parse_path(stream, &mut source, context.conditions);
        context.reports.check(parser.parse2(input))?;
        Some(source)
    }

    fn add_tokens(&mut self, trees: &[TokenTree], extent: Option<Span>, path: PathBuf, context: &mut Context<'_>) {
        let (text, map) = tokens::read(trees, extent, &mut self.operands, context);
        self.parts.push(Part { path, text: text.into_bytes(), form: Form::Tokens(map) });
    }

    pub fn part(&self, path: &Path) -> Option<&Part> {
        self.parts.iter().find(|part| part.path == path)
    }

    /// What to underline when nothing closer is known.
    pub fn span(&self) -> Span {
        match self.parts.last().map(|part| &part.form) {
            Some(Form::Strings(lines)) => lines.first().map_or_else(Span::call_site, |line| line.literal),
            Some(Form::File(literal)) => *literal,
            Some(Form::Tokens(_)) | None => Span::call_site(),
        }
    }

    /// Where the user wrote a line of the assembler's.
    pub fn locate(&self, path: &Path, line: u32) -> Location {
        let in_rust =
            |span: Span, below: u32| Location { file: span.file(), line: span.start().line as u32 + below, span };
        let located = match self.part(path).map(|part| &part.form) {
            Some(Form::Tokens(map)) => map.line_start(line).map(|span| in_rust(span, 0)),
            Some(Form::Strings(lines)) => {
                lines.get(line.saturating_sub(1) as usize).map(|start| in_rust(start.literal, start.below))
            }
            Some(Form::File(_)) | None => None,
        };
        located.unwrap_or_else(|| Location { file: path.display().to_string(), line, span: self.span() })
    }
}

/// `trees` without the invisible groups that `macro_rules!` puts around its arguments.
fn flatten(trees: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for tree in trees {
        match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => flat.extend(flatten(group.stream())),
            _ => flat.push(tree),
        }
    }
    flat
}

fn is_mark(tree: &TokenTree, character: char) -> bool {
    matches!(tree, TokenTree::Punct(mark) if mark.as_char() == character)
}

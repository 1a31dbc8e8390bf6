//! Works out strings, and Rust's macros that make strings, with the place where each of their lines was written.

use std::path::{Path, PathBuf};

use proc_macro2::Span;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, ExprUnary, Lit, Macro, Token, UnOp};

use super::literal::{backquoted, bytes_of, line_starts};
use super::{Source, crate_folder};

/// The macros that [`evaluate`] knows.
pub const MACROS: [&str; 4] = ["concat", "env", "include_str", "stringify"];

/// Where a line of a string's value begins.
#[derive(Clone, Copy)]
pub struct LineStart {
    pub literal: Span,
    /// How many lines below the literal's start.
    pub below: u32,
}

/// The value of a string, or of one of Rust's macros that make strings.
pub struct Text {
    pub bytes: Vec<u8>,
    pub lines: Vec<LineStart>,
    /// The file that it is the whole of.
    pub file: Option<PathBuf>,
}

impl Text {
    /// Text whose lines are all blamed on one place.
    fn at(literal: Span, bytes: impl Into<Vec<u8>>) -> Text {
        let bytes = bytes.into();
        let lines = vec![LineStart { literal, below: 0 }; bytes.split(|&byte| byte == b'\n').count()];
        Text { bytes, lines, file: None }
    }

    /// Where it starts.
    pub fn span(&self) -> Span {
        self.lines[0].literal
    }

    /// Joins `texts` with line breaks. A file among others is included, so that it keeps its name and its lines.
    pub fn lines_of(mut texts: Vec<Text>) -> Text {
        if texts.len() > 1 {
            texts = texts.into_iter().map(Text::by_reference).collect();
        }
        let join = |mut whole: Text, text: Text| {
            whole.append(Text::at(text.span(), "\n"));
            whole.append(text);
            whole
        };
        texts.into_iter().reduce(join).unwrap_or_else(|| Text::at(Span::call_site(), ""))
    }

    fn by_reference(self) -> Text {
        let Some(file) = &self.file else { return self };
        Text::at(self.span(), format!("%include {}", backquoted(file.as_os_str().as_encoded_bytes())))
    }

    fn append(&mut self, other: Text) {
        if self.bytes.last().is_none_or(|&byte| byte == b'\n') {
            self.lines.pop();
            self.lines.extend(other.lines);
        } else {
            self.lines.extend(&other.lines[1..]);
        }
        self.bytes.extend(other.bytes);
        self.file = None;
    }

    pub fn into_string(self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

/// Reads a file. An error calls it `written`, and says that this is relative to `base`.
pub fn read(path: &Path, written: &Path, literal: Span, base: &str, source: &mut Source) -> syn::Result<Vec<u8>> {
    source.files.push(path.into());
    std::fs::read(path).map_err(|error| {
        let message = format!("cannot read `{}`: {error}\n= help: the path is relative to {base}", written.display());
        Error::new(literal, message)
    })
}

pub fn evaluate(expression: &Expr, source: &mut Source) -> syn::Result<Text> {
    match expression {
        Expr::Group(group) => evaluate(&group.expr, source),
        Expr::Macro(call) => evaluate_macro(&call.mac, source),
        Expr::Lit(ExprLit { lit, .. }) => {
            let bytes = bytes_of(lit).ok_or_else(|| Error::new(lit.span(), "expected a string"))?;
            let below = line_starts(&lit.to_token_stream().to_string());
            let lines = below.into_iter().map(|below| LineStart { literal: lit.span(), below }).collect();
            Ok(Text { bytes, lines, file: None })
        }
        _ => Err(Error::new_spanned(expression, "expected a string")),
    }
}

/// Rust expands these too late for the assembler, so they are worked out here as Rust would.
fn evaluate_macro(call: &Macro, source: &mut Source) -> syn::Result<Text> {
    let Some(name) = call.path.segments.last().map(|segment| &segment.ident) else {
        return Err(Error::new_spanned(call, "expected a string"));
    };
    let arguments = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    let mut first = || match arguments()?.first() {
        Some(argument) => evaluate(argument, source).map(|text| (text.span(), text.into_string())),
        None => Err(Error::new_spanned(call, format!("`{name}!` takes a string"))),
    };
    match name.to_string().as_str() {
        "stringify" => Ok(Text::at(name.span(), call.tokens.to_string())),
        "env" => {
            let (literal, variable) = first()?;
            let value = std::env::var(&variable)
                .map_err(|error| Error::new(literal, format!("cannot read the variable `{variable}`: {error}")))?;
            source.variables.push(variable);
            Ok(Text::at(literal, value))
        }
        "include_str" => {
            let (literal, written) = first()?;
            let rust_file = literal.local_file().and_then(|file| std::path::absolute(file).ok());
            let path = rust_file.as_deref().and_then(Path::parent).unwrap_or(&crate_folder()).join(&written);
            let bytes = read(&path, written.as_ref(), literal, "this Rust file", source)?;
            let file = path.strip_prefix(crate_folder()).unwrap_or(&path).into();
            Ok(Text { file: Some(file), ..Text::at(literal, bytes) })
        }
        "concat" => arguments()?.iter().try_fold(Text::at(name.span(), ""), |mut whole, argument| {
            whole.append(match spelling_in_concat(argument) {
                Some((span, spelling)) => Text::at(span, spelling),
                None => evaluate(argument, source)?,
            });
            Ok(whole)
        }),
        _ => {
            let help =
                "rasm reads `concat!`, `env!`, `include_str!` and `stringify!` itself; call rasm from your macro";
            let message = format!("`{name}!` cannot supply the source, since Rust expands it too late\n= help: {help}");
            Err(Error::new(name.span(), message))
        }
    }
}

/// What `concat!` makes of a literal that is not a string.
fn spelling_in_concat(expression: &Expr) -> Option<(Span, String)> {
    match expression {
        Expr::Group(group) => spelling_in_concat(&group.expr),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            spelling_in_concat(expr).map(|(span, spelling)| (span, format!("-{spelling}")))
        }
        Expr::Lit(ExprLit { lit, .. }) => Some((
            lit.span(),
            match lit {
                Lit::Int(number) => number.base10_digits().into(),
                Lit::Float(number) => number.base10_digits().into(),
                Lit::Char(character) => character.value().into(),
                Lit::Bool(truth) => truth.value.to_string(),
                _ => return None,
            },
        )),
        _ => None,
    }
}

//! One call, as `rasm`'s `macro_rules!` hand it over: `$crate kind (target) { input } answers`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};

use crate::expand::{self, Runtime};
use crate::input::{Block, Conditions, Context, Source};
use crate::program::Program;
use crate::report::Reports;
use crate::target::Target;

/// Who reads the expansion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Compiler,
    /// rust-analyzer, whose tokens have no lines. Statements cannot be told apart, so nothing is assembled.
    Editor,
}

#[derive(Clone, Copy)]
enum Kind {
    Code,
    File,
    Functions(Target),
    Global(Target),
}

pub struct Call {
    /// `$crate`.
    root: TokenTree,
    kind: Kind,
    /// The kind and the target, as they were written.
    header: (Ident, Group),
    input: Group,
    /// Whether each of the input's first `cfg` predicates holds.
    answers: Vec<bool>,
}

impl Parse for Call {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        let (root, word, target, input): (_, Ident, Group, _) =
            (stream.parse()?, stream.parse()?, stream.parse()?, stream.parse()?);
        let kind = match word.to_string().as_str() {
            "code" => Kind::Code,
            "file" => Kind::File,
            "functions" => Kind::Functions(syn::parse2(target.stream())?),
            "global" => Kind::Global(syn::parse2(target.stream())?),
            _ => return Err(syn::Error::new(word.span(), "use this macro through the `rasm` crate")),
        };
        let mut answers = Vec::new();
        while !stream.is_empty() {
            answers.push(stream.parse::<syn::LitBool>()?.value);
        }
        Ok(Call { root, kind, header: (word, target), input, answers })
    }
}

impl Call {
    pub fn expand(&self, reader: Reader) -> TokenStream {
        let (runtime, mut conditions) = (Runtime::new(self.root.clone()), Conditions::new(&self.answers));
        let input = self.input.stream();
        if let Kind::Functions(target) = self.kind {
            let block = Block::read(input, &mut conditions);
            return match (reader, conditions.unanswered()) {
                (Reader::Editor, _) => block.functions.iter().map(expand::function_for_editor).collect(),
                (Reader::Compiler, Some(predicate)) => self.ask(predicate),
                (Reader::Compiler, None) => expand::functions(block, target, &runtime),
            };
        }
        let mut reports = Reports::default();
        let mut context = Context { conditions: &mut conditions, reports: &mut reports };
        let source = match self.kind {
            Kind::File => Source::read_path(input, &mut context),
            _ => Source::read(Source::default(), input, None, &mut context),
        };
        match (reader, conditions.unanswered(), self.kind) {
            (Reader::Editor, _, Kind::Global(_)) => expand::global_for_editor(source),
            (Reader::Editor, ..) => expand::code_for_editor(source, &runtime),
            (Reader::Compiler, Some(predicate), _) => self.ask(predicate),
            (Reader::Compiler, None, Kind::Global(target)) => expand::global(source, target, reports, &runtime),
            (Reader::Compiler, None, _) => {
                let program = source.and_then(|source| Program::image(source, &mut reports));
                expand::code(program, reports, &runtime)
            }
        }
    }

    /// A macro cannot test a predicate, so it calls itself again with each answer, and rustc keeps one of the calls.
    fn ask(&self, predicate: &TokenStream) -> TokenStream {
        let Call { root, header: (word, target), input, answers, .. } = self;
        let [yes, no] = [true, false]
            .map(|answer| quote!(#root::__expansion::expand! { #root #word #target #input #(#answers)* #answer }));
        match self.kind {
            Kind::Code | Kind::File => quote!({ #[cfg(#predicate)] { #yes } #[cfg(not(#predicate))] { #no } }),
            Kind::Functions(_) | Kind::Global(_) => quote!(#[cfg(#predicate)] #yes #[cfg(not(#predicate))] #no),
        }
    }
}

//! What the fuzzers share. An input is a source whose first line may be a comment with flags, as in `;-felf64 -g`.
//! With just `code` or `linked` there, it is assembled as a macro's source is, and `LATE` is a Rust constant.

mod mutate;

use std::io;
use std::path::Path;

use rasm_core::embed::{Container, Embedding, Linker, SourceKind};
use rasm_core::{Assembly, Format, Host, Limit, Options, Severity, Style, flags};

pub use crate::mutate::mutate;

/// The stack that the core promises to fit.
const STACK: usize = 1 << 20;

/// Low enough that a slow run means work that no limit counts.
const LIMITS: [(Limit, u64); 9] = [
    (Limit::Passes, 200),
    (Limit::StalledPasses, 20),
    (Limit::MacroLevels, 200),
    (Limit::MacroTokens, 10_000),
    (Limit::Rep, 1_000),
    (Limit::Lines, 10_000),
    (Limit::Bytes, 1 << 16),
    (Limit::Memory, 1 << 24),
    (Limit::Errors, 4),
];

/// Answers with the input itself for the file and the variable named `self`.
struct Mirror<'a>(&'a [u8]);

impl Host for Mirror<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let contents = self.0.iter().copied().take(limit as usize);
        if path.ends_with("self") { Ok(contents.collect()) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn variable(&self, name: &str) -> Option<Vec<u8>> {
        (name == "self").then(|| self.0.into())
    }
}

/// Runs `stage` on `input`, and checks that there is an output exactly when there is no error, and that the
/// fast paths of the preprocessor change neither.
pub fn exercise(input: &[u8], stage: fn(&[u8], &Options, &dyn Host) -> Assembly) {
    // A source that raises its own limits may take as long as it likes.
    if input.windows(5).any(|word| word.eq_ignore_ascii_case(b"limit")) {
        return;
    }
    let run = || {
        let [assembly, plain] =
            ["on", "off"].map(|fast_paths| stage(input, &options(input, fast_paths), &Mirror(input)));
        // The two ways count their work differently.
        if let (Some(said), Some(said_plainly)) = (messages_within_limits(&assembly), messages_within_limits(&plain)) {
            assert_eq!((assembly.output(), said), (plain.output(), said_plainly));
        }
        let diagnostics = assembly.diagnostics();
        assert_ne!(assembly.output().is_some(), diagnostics.iter().any(|found| found.severity() == Severity::Error));
        for diagnostic in diagnostics.iter().take(4) {
            assert!(!diagnostic.render(Style::Plain).is_empty());
            assert!(!diagnostic.render(Style::Gnu).contains('\n'));
        }
    };
    std::thread::scope(|scope| _ = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, run).unwrap());
}

fn messages_within_limits(assembly: &Assembly) -> Option<Vec<&str>> {
    let messages = assembly.diagnostics().iter().map(|diagnostic| diagnostic.message());
    messages
        .map(|message| (!message.contains("` limit is") || message.contains("`errors`")).then_some(message))
        .collect()
}

fn options(input: &[u8], fast_paths: &str) -> Options {
    let first_line = input.split(|&byte| byte == b'\n').next().and_then(|line| line.strip_prefix(b";"));
    let first_line = String::from_utf8_lossy(first_line.unwrap_or_default());
    let mut options = match &*first_line {
        "code" => embedded(None),
        "linked" => embedded(Some(Linker {
            container: Container::Elf,
            is_64_bit: true,
            pointer_size: 8,
            scope: SourceKind::Module,
        })),
        _ => {
            let mut options = Options::new(Format::Bin);
            // The flags before a bad one still count.
            _ = flags::parse(first_line.split_whitespace(), &mut options, &Mirror(b""));
            options
        }
    };
    options.before(format!("%pragma preproc fast_paths {fast_paths}"));
    for (limit, value) in LIMITS {
        options.limit(limit, value);
    }
    options
}

fn embedded(linker: Option<Linker>) -> Options {
    let mut options = Options::new(Format::Image);
    options.embed(Embedding { operands: vec![("LATE".into(), 0)], linker }).unwind(linker.is_some());
    options
}

//! Collects errors and warnings, and sends them where the flags say.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use rasm_core::{Diagnostic, Severity, Style};

use crate::error::Error;
use crate::output::Destination;

#[derive(Default)]
pub struct Messages {
    /// Set by `-X`. Otherwise the destination decides on colour.
    pub style: Option<Style>,
    /// What `-s` or `-Z` asked for. It takes effect in [`Messages::redirect_if`].
    requested: Option<Destination>,
    destination: Destination,
    text: String,
    failed: bool,
}

impl Messages {
    pub fn request(&mut self, destination: Destination) {
        self.requested = Some(destination);
    }

    /// Lets messages go where the flags asked, if `is_safe` agrees, and else to the standard error.
    pub fn redirect_if(&mut self, is_safe: impl FnOnce(&Destination) -> Result<(), Error>) -> Result<(), Error> {
        self.destination = Destination::Stderr;
        if let Some(destination) = &self.requested {
            is_safe(destination)?;
            self.destination = destination.clone();
        }
        Ok(())
    }

    pub fn error(&mut self, error: &Error) {
        self.failed = true;
        self.text += &format!("rasm: error: {error}\n");
    }

    pub fn warning(&mut self, text: &dyn Display) {
        self.text += &format!("rasm: warning: {text}\n");
    }

    pub fn diagnostics(&mut self, diagnostics: &[Diagnostic]) {
        if diagnostics.is_empty() {
            return;
        }
        let (style, end) = self.style.map_or_else(|| (self.excerpt_style(), "\n\n"), |style| (style, "\n"));
        for diagnostic in diagnostics {
            self.failed |= diagnostic.severity() == Severity::Error;
            self.text += &diagnostic.render(style);
            self.text += end;
        }
    }

    fn excerpt_style(&self) -> Style {
        let choice = match self.destination {
            Destination::Stderr => AutoStream::auto(io::stderr()).current_choice(),
            Destination::Stdout => AutoStream::auto(io::stdout()).current_choice(),
            Destination::File(_) => ColorChoice::Never,
        };
        if choice == ColorChoice::AlwaysAnsi { Style::Colored } else { Style::Plain }
    }

    pub fn finish(mut self) -> ExitCode {
        if let Err(error) = self.destination.write(self.text.as_bytes()) {
            self.error(&error);
            // If this fails too, the exit status is all that is left to say it with.
            _ = Destination::Stderr.write(self.text.as_bytes());
        }
        if self.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

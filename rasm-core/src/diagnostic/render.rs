//! Turns a diagnostic into text.

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Frame, FrameKind, Severity, Span};

/// Bytes of a line that are kept before, within and after a span. The renderer narrows what is left to the screen.
const REACH: usize = 500;
/// Characters of a message that are shown. One may quote a name or a string of any length.
const LONGEST_MESSAGE: usize = 4000;
/// Frames that are shown at each end of a long chain.
const CHAIN_END: usize = 3;
const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// A way to show a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// With source excerpts.
    Plain,
    /// With source excerpts and ANSI colours.
    Colored,
    /// One line, as `file:line: error: cause`.
    Gnu,
    /// One line, as `file(line) : error: cause`.
    VisualC,
}

impl Diagnostic {
    /// The diagnostic as text, without a final line break.
    ///
    /// ```
    /// use rasm_core::{FileSystem, Format, Options, Style, assemble};
    ///
    /// let assembly = assemble("boot.asm", "%error too large", &Options::new(Format::Bin), &FileSystem);
    /// assert_eq!(assembly.diagnostics()[0].render(Style::Gnu), "boot.asm:1: error: too large");
    /// ```
    pub fn render(&self, style: Style) -> String {
        match style {
            Style::Plain => self.with_excerpts(&Renderer::plain()),
            Style::Colored => self.with_excerpts(&Renderer::styled()),
            Style::Gnu => self.one_line(|span| format!("{}: ", place(span))),
            Style::VisualC => self.one_line(|span| format!("{}({}) : ", span.path.display(), span.line)),
        }
    }

    fn with_excerpts(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut title = level.primary_title(printable(&self.message));
        if let Some(class) = self.class {
            title = title.id(class.name());
        }

        let mut elements = Vec::new();
        elements.extend(self.span.iter().flat_map(|span| excerpt(span, AnnotationKind::Primary, None)));
        let (includes, calls): (Vec<_>, Vec<_>) =
            self.frames.iter().partition(|frame| frame.kind == FrameKind::Include);
        elements.extend(chain(&calls, "macro calls"));
        for (span, label) in &self.related {
            elements.extend(excerpt(span, AnnotationKind::Context, Some(printable(label))));
        }
        elements.extend(chain(&includes, "includes"));
        elements.extend(self.help.iter().map(|help| Level::HELP.message(printable(help)).into()));
        renderer.render(&[title.elements(elements)])
    }

    /// Tools jump to the place given, so for a line of a macro that is the call that the user wrote.
    fn one_line(&self, prefix: impl Fn(&Span) -> String) -> String {
        let in_file = self.frames.iter().take_while(|frame| frame.kind != FrameKind::Include);
        let calls: Vec<&Frame> = in_file.filter(|frame| matches!(frame.kind, FrameKind::Macro(_))).collect();
        let blamed = calls.last().map(|call| &call.span).or(self.span.as_ref());
        let aside = match (self.frames.first(), &self.span) {
            (Some(Frame { kind: FrameKind::Macro(name), .. }), Some(span))
            | (Some(Frame { kind: FrameKind::Use(name), span }), _) => {
                format!(" (in macro `{}` at {})", printable(name), place(span))
            }
            _ => String::new(),
        };
        blamed.map(prefix).unwrap_or_default().replace(LINE_BREAKS, " ") + &self.headline(&aside)
    }

    /// The severity, the cause, an `aside` and the class, on one line.
    pub(super) fn headline(&self, aside: &str) -> String {
        let severity = match self.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        let class = self.class.map(|class| format!(" [-w+{}]", class.name())).unwrap_or_default();
        format!("{severity}: {}{aside}{class}", printable(&self.message)).replace(LINE_BREAKS, " ")
    }
}

/// Both ends of a chain of frames, and a count of those between.
fn chain(frames: &[&Frame], plural: &str) -> Vec<Element<'static>> {
    let step = |frame: &&Frame| {
        let label = match &frame.kind {
            FrameKind::Include => return vec![note(&format!("included from {}", place(&frame.span)))],
            FrameKind::Macro(name) => format!("in this call of `{name}`"),
            FrameKind::Use(name) => format!("`{name}` uses it here"),
        };
        excerpt(&frame.span, AnnotationKind::Context, Some(printable(&label)))
    };
    let hidden = frames.len().saturating_sub(2 * CHAIN_END);
    if hidden < 2 {
        return frames.iter().flat_map(step).collect();
    }
    let (inner, outer) = (&frames[..CHAIN_END], &frames[CHAIN_END + hidden..]);
    let gap = note(&format!("{hidden} more {plural} are not shown"));
    inner.iter().flat_map(step).chain([gap]).chain(outer.iter().flat_map(step)).collect()
}

fn note(text: &str) -> Element<'static> {
    Level::NOTE.message(printable(text)).into()
}

fn place(span: &Span) -> String {
    format!("{}:{}", span.path.display(), span.line)
}

/// The span's line with the span marked. The line may be of any length and in any encoding.
fn excerpt(span: &Span, kind: AnnotationKind, label: Option<String>) -> Vec<Element<'static>> {
    let line = span.line_text.strip_suffix(b"\r").unwrap_or(&span.line_text);
    let start = span.columns.start.min(line.len());
    let end = span.columns.end.clamp(start, line.len().min(start + REACH));
    let first = start.saturating_sub(REACH);

    let mut text = String::from_utf8_lossy(&line[first..start]).into_owned();
    let marked = text.len();
    text += &String::from_utf8_lossy(&line[start..end]);
    let annotation = kind.span(marked..text.len()).label(label);
    text += &String::from_utf8_lossy(&line[end..line.len().min(end + REACH)]);

    let snippet = Snippet::source(text).line_start(span.line as usize).annotation(annotation);
    let path = span.path.display().to_string();
    if first == 0 {
        return vec![snippet.path(path).into()];
    }
    // The renderer would count the column from the cut.
    vec![Origin::path(path).line(span.line as usize).char_column(start + 1).into(), snippet.into()]
}

/// Text from the source, cut to a readable length and without characters that would steer a terminal.
fn printable(text: &str) -> String {
    let mut shown = String::new();
    let mut characters = text.chars();
    for character in characters.by_ref().take(LONGEST_MESSAGE) {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    if characters.next().is_some() {
        shown += "...";
    }
    shown
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::WarningClass;

    fn span(line: u32, text: &[u8], columns: std::ops::Range<usize>) -> Span {
        Span { path: Path::new("a.asm").into(), line, line_text: text.into(), columns, offset: 0 }
    }

    fn error(span: Span) -> Diagnostic {
        let (frames, related, help) = Default::default();
        let message = "no good".into();
        Diagnostic { severity: Severity::Error, class: None, message, span: Some(span), frames, related, help }
    }

    fn warning_in_macros(depth: u32) -> Diagnostic {
        let call = |level| Frame { kind: FrameKind::Macro(format!("m{level}")), span: span(10 + level, b"  m", 2..3) };
        let include = Frame { kind: FrameKind::Include, span: span(99, b"%include 'a.asm'", 0..8) };
        Diagnostic {
            severity: Severity::Warning,
            class: Some(WarningClass::User),
            frames: (0..depth).map(call).chain([include]).collect(),
            related: vec![(span(1, b"x: nop", 0..1), "first here".into())],
            help: vec!["try this".into()],
            ..error(span(2, b"\tmov eax, x\r", 10..11))
        }
    }

    #[test]
    fn an_excerpt_shows_the_chain_the_related_lines_and_the_help() {
        let expected = "\
warning[user]: no good
  --> a.asm:2:11
   |
 2 |     mov eax, x
   |              ^
   |
  ::: a.asm:10:3
   |
10 |   m
   |   - in this call of `m0`
   |
  ::: a.asm:1:1
   |
 1 | x: nop
   | - first here
   |
   = note: included from a.asm:99
   = help: try this";
        assert_eq!(warning_in_macros(1).render(Style::Plain), expected);
    }

    #[test]
    fn a_long_chain_shows_its_ends() {
        let text = warning_in_macros(50).render(Style::Plain);
        assert_eq!(text.matches("in this call of").count(), 6);
        assert!(["`m0`", "44 more macro calls", "`m49`"].iter().all(|part| text.contains(part)), "{text}");
    }

    #[test]
    fn one_line_styles_blame_the_outermost_call() {
        let (warning, rest) = (warning_in_macros(2), "warning: no good (in macro `m0` at a.asm:2) [-w+user]");
        assert_eq!(warning.render(Style::Gnu), format!("a.asm:11: {rest}"));
        assert_eq!(warning.render(Style::VisualC), format!("a.asm(11) : {rest}"));
    }

    #[test]
    fn the_caret_stays_in_place_after_bytes_that_are_not_utf_8() {
        let text = error(span(1, b"db 'caf\xE9', oops ; \xFF", 11..15)).render(Style::Plain);
        assert!(text.ends_with("1 | db 'caf\u{FFFD}', oops ; \u{FFFD}\n  |            ^^^^"), "{text}");
    }

    #[test]
    fn a_very_long_line_is_cut_and_keeps_its_column() {
        let line = [b"1,".repeat(500_000), b"oops".into(), b",1".repeat(500_000)].concat();
        let text = error(span(1, &line, 1_000_000..1_000_004)).render(Style::Plain);
        assert!(text.len() < 500 && text.contains("a.asm:1:1000001") && text.contains("oops"), "{text}");
    }

    #[test]
    fn any_span_of_any_line_renders() {
        for line in ["", "\t", "é\u{200B}字\r", "a\x1B[0m\0", &"字\t".repeat(60)] {
            for start in 0..line.len() + 2 {
                for length in [0, 1, 2, 400] {
                    let text = error(span(1, line.as_bytes(), start..start + length)).render(Style::Plain);
                    assert!(text.contains("a.asm:1") && !text.contains('\x1B'), "{text}");
                }
            }
        }
    }

    #[test]
    fn only_the_coloured_style_has_escape_codes() {
        let diagnostic = Diagnostic { message: "\x1B[2J".into(), ..error(span(1, b"x", 0..1)) };
        assert!(diagnostic.render(Style::Colored).contains('\x1B'));
        assert!(!diagnostic.render(Style::Plain).contains('\x1B') && !diagnostic.render(Style::Gnu).contains('\x1B'));
    }
}

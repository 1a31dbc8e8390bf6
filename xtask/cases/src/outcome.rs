//! What an assembler made of a case, and the text that stands for it in a case file.

use std::collections::BTreeSet;

use crate::describe::{describe, hex_words};

/// The result of assembling one source.
pub enum Outcome {
    /// There was an error.
    Refused,
    /// There was none.
    Assembled {
        /// The output file.
        output: Vec<u8>,
        /// The names of the warning classes raised.
        warnings: BTreeSet<String>,
    },
}

impl Outcome {
    /// The lines that stand for the outcome in a case file.
    pub fn lines(&self) -> Vec<String> {
        match self {
            Outcome::Refused => vec!["refused".into()],
            Outcome::Assembled { output, warnings } => {
                describe(output).into_iter().chain(warnings.iter().map(|class| format!("warns {class}"))).collect()
            }
        }
    }

    /// The outcome in one line.
    pub fn line(&self) -> String {
        words(&self.lines().join("\n")).join(" ")
    }

    /// Whether `expected` says the same, however it is spaced and broken into lines.
    pub fn matches(&self, expected: &str) -> bool {
        words(expected).join(" ") == self.line()
    }
}

/// The words of a description, without the offsets before rows of bytes and with runs of bytes in their short form.
fn words(text: &str) -> Vec<String> {
    let is_offset = |word: &&str| word.strip_suffix(':').is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok());
    let (mut words, mut bytes) = (Vec::new(), Vec::new());
    for word in text.lines().flat_map(|line| line.split_whitespace().skip_while(is_offset)) {
        let (digits, count) = word.split_once('*').unwrap_or((word, "1"));
        match (u8::from_str_radix(digits, 16), count.parse()) {
            (Ok(byte), Ok(count)) if digits.len() == 2 => bytes.extend(std::iter::repeat_n(byte, count)),
            _ => {
                words.extend(hex_words(&std::mem::take(&mut bytes)).into_iter().map(|(_, word)| word));
                words.push(word.into());
            }
        }
    }
    words.extend(hex_words(&bytes).into_iter().map(|(_, word)| word));
    words
}

#[cfg(test)]
mod tests {
    use super::Outcome;

    #[test]
    fn layout_does_not_count_but_every_byte_and_warning_does() {
        let output = [&[0x90; 9][..], &[0xC3]].concat();
        let outcome = Outcome::Assembled { output, warnings: ["user".into()].into() };
        assert_eq!(outcome.line(), "90*9 c3 warns user");
        assert!(outcome.matches("0000: 90 90*8\n0009: C3\nwarns user"));
        for wrong in ["90*8 c3 warns user", "90*9 c3", "refused", ""] {
            assert!(!outcome.matches(wrong), "{wrong}");
        }
    }
}

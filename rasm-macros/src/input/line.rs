//! A rough reading of a line of assembly, which is enough for advice.

pub struct Line {
    /// All but its strings and its comment.
    pub code: String,
    /// What follows the `;`.
    pub comment: Option<String>,
}

impl Line {
    pub fn new(bytes: &[u8]) -> Line {
        let text = String::from_utf8_lossy(bytes);
        let (mut code, mut characters, mut quote) = (String::new(), text.chars(), None);
        while let Some(character) = characters.next() {
            match (quote, character) {
                (None, ';') => return Line { code, comment: Some(characters.collect()) },
                (None, '"' | '\'' | '`') => quote = Some(character),
                (None, _) => code.push(character),
                (Some('`'), '\\') => _ = characters.next(),
                (Some(open), _) if open == character => {
                    code.push('"');
                    quote = None;
                }
                (Some(_), _) => {}
            }
        }
        Line { code, comment: None }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.code.split(|it: char| !it.is_alphanumeric() && !"_.$@?#%".contains(it)).filter(|word| !word.is_empty())
    }

    pub fn has(&self, word: &str) -> bool {
        self.words().any(|other| other == word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hold_no_words() {
        let line = Line::new(br#"a.b: db "c;", `\`;d`, %%e+1; f"#);
        assert_eq!(line.words().collect::<Vec<_>>(), ["a.b", "db", "%%e", "1"]);
        assert_eq!(line.comment.as_deref(), Some(" f"));
    }
}

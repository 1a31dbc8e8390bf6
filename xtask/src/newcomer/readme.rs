//! Reads the snippets of the README.

use anyhow::{Context, Result};

/// What the README writes for rasm's repository.
pub const URL: &str = "https://example.com/rasm.git";

pub struct Readme {
    /// The language and the text of each fenced block.
    blocks: Vec<(String, String)>,
}

impl Readme {
    pub fn new(text: &str) -> Readme {
        let blocks = text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        Readme { blocks: blocks.map(|(language, text)| (language.into(), format!("{text}\n"))).collect() }
    }

    fn blocks(&self, wanted: &'static str) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter(move |(language, _)| language == wanted).map(|(_, text)| text.as_str())
    }

    /// The `toml` blocks that name the repository, as one text.
    pub fn manifest_tables(&self) -> String {
        self.blocks("toml").filter(|text| text.contains(URL)).collect::<Vec<_>>().join("\n")
    }

    /// The path and text of each block whose first line is a comment that holds just a file's name.
    pub fn files(&self) -> Vec<(&str, &str)> {
        let named = self.blocks.iter().filter_map(|(_, text)| {
            let first = text.lines().next()?;
            Some((first.strip_prefix("// ").or(first.strip_prefix("; "))?, text.as_str()))
        });
        named.filter(|(name, _)| name.contains('.') && !name.contains(' ')).collect()
    }

    /// The first line of a `sh` block that starts with `start`, without its comment.
    pub fn command(&self, start: &str) -> Result<&str> {
        let line = self.blocks("sh").flat_map(str::lines).find(|line| line.starts_with(start));
        let line = line.with_context(|| format!("the README has no `{start}` command"))?;
        Ok(line.split_once(" #").map_or(line, |(command, _)| command).trim())
    }
}

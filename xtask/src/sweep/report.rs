//! Counts verdicts, and keeps the shortest example of each for each mnemonic.

use std::collections::BTreeMap;

use super::batch::Outcome;
use super::verdict::Verdict;

pub struct Example {
    pub setting: String,
    pub line: String,
    pub nasm: Outcome,
    pub rasm: Outcome,
}

#[derive(Default)]
struct Group {
    count: usize,
    examples: BTreeMap<String, Example>,
}

#[derive(Default)]
pub struct Report(BTreeMap<Verdict, Group>);

impl Report {
    pub fn add(&mut self, verdict: Verdict, mnemonic: &str, example: Example) {
        let group = self.0.entry(verdict).or_default();
        group.count += 1;
        let length = |example: &Example| example.setting.len() + example.line.len();
        if group.examples.get(mnemonic).is_none_or(|kept| length(&example) < length(kept)) {
            group.examples.insert(mnemonic.to_owned(), example);
        }
    }

    pub fn failures(&self) -> usize {
        self.0.iter().filter(|(verdict, _)| verdict.is_failure()).map(|(_, group)| group.count).sum()
    }

    /// Prints up to `shown` examples of each verdict from `first` on, and then the counts.
    pub fn print(&self, first: Verdict, shown: usize) {
        for (verdict, group) in self.0.range(first..) {
            println!("{}:", verdict.description());
            for Example { setting, line, nasm, rasm } in group.examples.values().take(shown) {
                println!("  {setting}: {line}  ; NASM {}; rasm {}", describe(nasm), describe(rasm));
            }
            println!();
        }
        println!("{:>8} {:>9}", "lines", "mnemonics");
        for (verdict, group) in &self.0 {
            println!("{:8} {:9}  {}", group.count, group.examples.len(), verdict.description());
        }
        println!("{:8} {:9}  in all", self.0.values().map(|group| group.count).sum::<usize>(), "");
    }
}

fn describe(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Taken { bytes, warning } => {
            let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            warning.as_ref().map_or_else(|| hex.clone(), |warning| format!("{hex} ({warning})"))
        }
        Outcome::Refused(message) => format!("refuses: {message}"),
        Outcome::Crashed => "crashes".to_owned(),
    }
}

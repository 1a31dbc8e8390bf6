//! Holds every instruction form against NASM and iced-x86.
//!
//! Lines come from [`forms`] and [`disassembly`], and [`vary`] spoils some. Both assemblers get them in a [`batch`] for
//! each of the [`rounds`]. The [`verdict`] on a line rests on the two outcomes and on the [`meaning`] of the bytes.

pub mod batch;
mod dice;
mod disassembly;
mod exceptions;
mod forms;
mod line;
mod meaning;
mod report;
mod rounds;
mod vary;
mod verdict;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use glob::Pattern;
use lexopt::{Arg::Long, Parser, ValueExt};
use rayon::prelude::*;

use crate::{table, tools};
use batch::{Assembler, Outcome};
use dice::Dice;
use forms::Form;
use line::Line;
use report::{Example, Report};
use rounds::Round;
use verdict::{Judge, Verdict};

const USAGE: &str = "usage: cargo xtask sweep [options]

  --lines N        lines for each form in each mode (default 16)
  --seed N         (default 1)
  --mnemonic GLOB  only these mnemonics, such as 'vpcmp*'
  --show N         examples of each kind of failure (default 30)
  --verbose        also examples of the lines that pass";

/// Lines in one file. Some lines crash NASM, and finding them takes longer in a longer file.
const BATCH: usize = 2000;
pub const RASM_FLAGS: &[&str] = &["--limit-errors", "100000"];

struct Settings {
    lines: usize,
    seed: u64,
    mnemonics: Pattern,
    shown: usize,
    first_shown: Verdict,
}

struct Sweep {
    settings: Settings,
    nasm: PathBuf,
    rasm: PathBuf,
    forms: Vec<Form>,
    judge: Judge,
}

pub fn run(arguments: &mut Parser) -> Result<()> {
    let sweep = Sweep::new(Settings::parse(arguments)?)?;
    let mut report = Report::default();
    let mut rng = Rng::with_seed(sweep.settings.seed);
    for round in rounds::all() {
        let lines = sweep.lines(&round, &mut Dice { rng: rng.fork(), bits: round.bits })?;
        let batches: Vec<_> =
            lines.par_chunks(BATCH).map(|lines| sweep.compare(&round, lines)).collect::<Result<_>>()?;
        for (line, (verdict, example)) in lines.iter().zip(batches.into_iter().flatten()) {
            report.add(verdict, &line.mnemonic, example);
        }
    }
    report.print(sweep.settings.first_shown, sweep.settings.shown);
    ensure!(report.failures() == 0, "{} lines fail with seed {}", report.failures(), sweep.settings.seed);
    Ok(())
}

/// The mode and rasm's bytes for each line of the plain rounds that it takes, with so many `lines` for each form.
pub fn machine_code(lines: usize, seed: u64) -> Result<Vec<(u32, Vec<u8>)>> {
    let sweep = Sweep::new(Settings { lines, seed, ..Settings::usual()? })?;
    let (mut code, mut rng) = (Vec::new(), Rng::with_seed(seed));
    for round in rounds::all().into_iter().filter(|round| round.fraction == 1) {
        for lines in sweep.lines(&round, &mut Dice { rng: rng.fork(), bits: round.bits })?.chunks(BATCH) {
            for outcome in assemble(&sweep.rasm, RASM_FLAGS, &round, lines)? {
                if let Outcome::Taken { bytes, .. } = outcome {
                    code.push((round.bits, bytes));
                }
            }
        }
    }
    Ok(code)
}

/// Whether the form is of an extension that NASM 2.16.03 has only in part.
pub fn is_unfinished(code: iced_x86::Code) -> bool {
    code.cpuid_features().iter().any(|feature| verdict::UNFINISHED.contains(feature))
}

fn assemble(program: &Path, flags: &[&'static str], round: &Round, lines: &[Line]) -> Result<Vec<Outcome>> {
    let texts: Vec<String> = lines.iter().map(Line::to_string).collect();
    let assembler = Assembler { program, flags: flags.iter().copied().chain(round.optimization).collect() };
    assembler.assemble(&round.header(), &texts.iter().map(String::as_str).collect::<Vec<_>>())
}

impl Settings {
    fn usual() -> Result<Settings> {
        Ok(Settings { lines: 16, seed: 1, mnemonics: Pattern::new("*")?, shown: 30, first_shown: Verdict::Corrected })
    }

    fn parse(arguments: &mut Parser) -> Result<Settings> {
        let mut settings = Settings::usual()?;
        while let Some(argument) = arguments.next()? {
            match argument {
                Long("lines") => settings.lines = arguments.value()?.parse()?,
                Long("seed") => settings.seed = arguments.value()?.parse()?,
                Long("mnemonic") => settings.mnemonics = arguments.value()?.parse()?,
                Long("show") => settings.shown = arguments.value()?.parse()?,
                Long("verbose") => settings.first_shown = Verdict::Same,
                _ => bail!("{}\n\n{USAGE}", argument.unexpected()),
            }
        }
        Ok(settings)
    }
}

impl Sweep {
    fn new(settings: Settings) -> Result<Sweep> {
        let mnemonics = table::mnemonics()?;
        let mut forms = forms::all();
        forms.extend(forms::aliases(&forms, mnemonics.iter().map(|(name, _)| name.as_str())));
        forms.retain(|form| settings.mnemonics.matches(&form.mnemonic));
        ensure!(!forms.is_empty(), "no mnemonic matches `{}`", settings.mnemonics);
        let judge =
            Judge::new(mnemonics.into_iter().filter_map(|(name, is_recent)| is_recent.then_some(name)).collect());
        Ok(Sweep { settings, nasm: tools::nasm()?, rasm: tools::rasm()?, forms, judge })
    }

    fn lines(&self, round: &Round, dice: &mut Dice) -> Result<Vec<Line>> {
        let count = self.settings.lines.div_ceil(round.fraction);
        let mut lines = disassembly::lines(&self.nasm.with_file_name("ndisasm"), count * 1000, dice)?;
        lines.retain(|line| self.settings.mnemonics.matches(&line.mnemonic));
        for form in &self.forms {
            let count = if form.exists_in(round.bits) { count } else { count.div_ceil(4) };
            lines.extend((0..count).map(|_| form.line(dice)));
        }
        for line in &mut lines {
            for _ in 0..dice.pick(&[0, 0, 0, 0, 1, 1, 1, 2]) {
                vary::vary(line, dice);
            }
        }
        lines.retain(Line::stands_alone);
        Ok(lines)
    }

    fn compare(&self, round: &Round, lines: &[Line]) -> Result<Vec<(Verdict, Example)>> {
        let outcomes =
            assemble(&self.nasm, &[], round, lines)?.into_iter().zip(assemble(&self.rasm, RASM_FLAGS, round, lines)?);
        let setting = round.description();
        let verdicts = lines.iter().zip(outcomes).map(|(line, (nasm, rasm))| {
            let verdict = self.judge.judge(line, round.bits, &nasm, &rasm);
            (verdict, Example { setting: setting.clone(), line: line.to_string(), nasm, rasm })
        });
        Ok(verdicts.collect())
    }
}

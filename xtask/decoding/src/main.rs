//! The parts of `cargo xtask decode` and `cargo xtask bench` that call the decoder itself.

mod agreement;
mod random;
mod timing;

use std::io::{self, Write};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use rasm_core::Mode;

use crate::agreement::Tally;

const MODES: [Mode; 3] = [Mode::Bits16, Mode::Bits32, Mode::Bits64];
/// What `instructions` pads each to. `nop` fills the rest.
const SLOT: usize = 16;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["random", count, seed] => {
            let mut rng = fastrand::Rng::with_seed(seed.parse()?);
            let mut tally = Tally::default();
            for mode in MODES.into_iter().cycle().take(count.parse()?) {
                let bytes = random::bytes(&mut rng, mode);
                let length = if rng.u8(..8) == 0 { rng.usize(..bytes.len()) } else { bytes.len() };
                tally.compare(&bytes[..length], mode);
            }
            tally.report()
        }
        // Each record of the file is a byte for the mode, one for the length, and the bytes.
        ["records", path] => {
            let (records, mut tally) = (fs::read(path)?, Tally::default());
            let mut rest = &records[..];
            while let [bits, length, tail @ ..] = rest {
                let bytes;
                (bytes, rest) = tail.split_at_checked(usize::from(*length)).context("a record is cut short")?;
                tally.compare(bytes, mode(*bits)?);
            }
            tally.report()
        }
        // Writes random instructions that both decoders take.
        ["instructions", bits, count, seed] => {
            let (mode, mut rng) = (mode(bits.parse()?)?, fastrand::Rng::with_seed(seed.parse()?));
            let slots = std::iter::repeat_with(|| random::bytes(&mut rng, mode)).filter_map(|mut bytes| {
                let length = agreement::common_length(&bytes, mode)?;
                bytes[length..].fill(0x90);
                Some(bytes)
            });
            Ok(io::stdout().write_all(slots.take(count.parse()?).collect::<Vec<_>>().as_flattened())?)
        }
        ["time", work, path] => timing::run(work, &fs::read(path)?),
        _ => bail!("run `cargo xtask decode` or `cargo xtask bench`"),
    }
}

fn mode(bits: u8) -> Result<Mode> {
    MODES.into_iter().find(|&mode| self::bits(mode) == bits.into()).context("no such mode")
}

fn bits(mode: Mode) -> u32 {
    16 << mode as u32
}

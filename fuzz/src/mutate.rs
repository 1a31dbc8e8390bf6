//! Changes an input word by word, which keeps it closer to a valid source than changing bytes does.

use fastrand::Rng;

/// Values at which arithmetic overflows or a case is easily forgotten.
#[rustfmt::skip]
const EXTREMES: [&str; 20] = [
    "", "0", "-1", "64", "128", "65536", "0x7fffffff", "0x80000000", "-0x80000000", "0xffffffff", "0x100000000",
    "0x4000000000000000", "0x7fffffffffffffff", "0x8000000000000000", "0xffffffffffffffff", "18446744073709551615",
    "1e4932", "''", "$", "later",
];

/// Changes the first `size` bytes of `input`, and returns their new count, which is at most `room`.
pub fn mutate(input: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let source = &input[..size];
    let changed = match random.u32(0..4) {
        0 => replace_piece(words(source), is_number, EXTREMES[random.usize(..EXTREMES.len())].as_bytes(), &mut random),
        1 => reuse_piece(words(source), &mut random),
        2 => reuse_piece(source.split_inclusive(|&byte| byte == b'\n').collect(), &mut random),
        _ => None,
    };
    match changed.filter(|changed| changed.len() <= room.min(input.len())) {
        Some(changed) => {
            input[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(input, size, room),
    }
}

/// The runs of letters and digits, and each other byte alone.
fn words(source: &[u8]) -> Vec<&[u8]> {
    source.chunk_by(|left, right| left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric()).collect()
}

fn is_number(word: &[u8]) -> bool {
    word[0].is_ascii_digit()
}

/// Puts one of the pieces in the place of another.
fn reuse_piece(pieces: Vec<&[u8]>, random: &mut Rng) -> Option<Vec<u8>> {
    let piece = *random.choice(&pieces)?;
    replace_piece(pieces, |_| true, piece, random)
}

fn replace_piece<'a>(
    mut pieces: Vec<&'a [u8]>,
    is_candidate: fn(&[u8]) -> bool,
    replacement: &'a [u8],
    random: &mut Rng,
) -> Option<Vec<u8>> {
    let candidates: Vec<usize> = (0..pieces.len()).filter(|&index| is_candidate(pieces[index])).collect();
    pieces[random.choice(candidates)?] = replacement;
    Some(pieces.concat())
}

//! Random bytes. Plain ones would hardly ever reach the deeper opcode maps, so most begin with prefixes and an escape.

use fastrand::Rng;
use rasm_core::Mode;

use crate::SLOT;

const PREFIXES: [u8; 16] =
    [0x66, 0x66, 0x66, 0xF2, 0xF2, 0xF3, 0xF3, 0x67, 0xF0, 0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65, 0x9B];
const ESCAPES: [&[u8]; 9] =
    [&[], &[], &[0x0F], &[0x0F], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A], &[0x0F, 0x01], &[0x0F, 0xAE]];

pub fn bytes(rng: &mut Rng, mode: Mode) -> [u8; SLOT] {
    let mut start = Vec::new();
    let kind = rng.u8(..16);
    let prefixes = match kind {
        0..3 => 0,
        _ if rng.u8(..) == 0 => rng.u8(..15),
        3..9 => rng.u8(..3),
        _ => u8::from(rng.u8(..16) == 0),
    };
    start.extend((0..prefixes).map(|_| PREFIXES[rng.usize(..PREFIXES.len())]));
    // Most instructions need the fields that they do not use to be all ones.
    let mut mostly = |mask: u8| rng.u8(..) | if rng.u8(..4) == 0 { 0 } else { mask };
    let (registers, source, last) =
        (mostly(0xF0), mostly(0x78), mostly(0x08) & !mostly(0x97) | mostly(0) & mostly(0) & 0x17);
    let fixed = if rng.u8(..16) == 0 { 0 } else { 4 };
    match kind {
        0..3 => {}
        3..9 => {
            start.extend((mode == Mode::Bits64 && rng.bool()).then(|| rng.u8(0x40..0x50)));
            start.extend(ESCAPES[rng.usize(..ESCAPES.len())]);
        }
        9 => start.extend([0xC5, source]),
        10 | 11 => start.extend([0xC4, registers & 0xE0 | rng.u8(1..=3), source]),
        12 if rng.bool() => start.extend([0x8F, registers & 0xE0 | rng.u8(8..=10), source & 0xFC]),
        _ => start.extend([0x62, registers & 0xF0 | [1, 1, 2, 2, 2, 3, 4, 5, 6][rng.usize(..9)], source | fixed, last]),
    }
    start.push(rng.u8(..));
    // A register is as likely as memory, and small numbers have short forms.
    start.push(rng.u8(..) | if kind >= 3 && rng.u8(..3) == 0 { 0xC0 } else { 0 });
    let is_small = kind >= 3 && rng.u8(..4) == 0;
    std::array::from_fn(|index| match start.get(index) {
        Some(&byte) => byte,
        None if is_small && rng.u8(..4) != 0 => 0,
        None => rng.u8(..),
    })
}

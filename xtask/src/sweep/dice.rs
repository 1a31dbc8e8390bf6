//! Random registers, numbers and addresses, drawn mostly from what a mode allows.

use fastrand::Rng;
use iced_x86::Register;

use super::line::register_name;

/// Values on both sides of each limit of a field.
#[rustfmt::skip]
const EDGES: [i64; 20] = [
    0, 1, 2, -1, 0x7F, 0x80, 0xFF, 0x100, -0x80, -0x81, 0x7FFF, 0x8000, 0xFF80, 0xFFFF, -0x8000,
    0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FF80, 0xFFFF_FFFF, -0x8000_0000,
];

pub struct Dice {
    pub rng: Rng,
    /// The mode: 16, 32 or 64.
    pub bits: u32,
}

impl Dice {
    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// One of `count` registers from `first` on. Outside 64-bit mode it is rarely one of those above the eighth.
    pub fn register(&mut self, first: Register, count: u32) -> String {
        let count = match first {
            _ if self.bits == 64 || self.one_in(50) => count,
            _ => count.min(8),
        };
        register_name(first + self.rng.u32(..count))
    }

    pub fn general(&mut self, bits: u32) -> String {
        match bits {
            8 => self.register(Register::AL, 20),
            16 => self.register(Register::AX, 16),
            32 => self.register(Register::EAX, 16),
            _ => self.register(Register::RAX, 16),
        }
    }

    /// A number that mostly fits `bits` bits, signed or not.
    pub fn number(&mut self, bits: u32) -> String {
        let unused = 64 - bits;
        hex(match self.rng.u32(..8) {
            0 => self.pick(&EDGES),
            1 | 2 => self.pick(&EDGES) << unused >> unused,
            3 => self.rng.i64(..) >> unused,
            4 => (self.rng.u64(..) >> unused).cast_signed(),
            _ => self.rng.i64(0..32),
        })
    }

    pub fn branch_target(&mut self) -> String {
        let reach = self.pick(&[100, 135, 20_000]);
        format!("${}", signed_hex(self.rng.i64(-reach..reach)))
    }

    pub fn address(&mut self) -> String {
        let registers = match self.address_size() {
            16 => self.pick(&["bx+si", "bx+di", "bp+si", "di+bp", "si", "di", "bp", "bx"]).to_owned(),
            bits => match self.rng.u32(..12) {
                0 => return self.absolute_address(),
                1 if self.bits == 64 => return format!("[rel {}]", self.branch_target()),
                2 => format!("{}*{}", self.general(bits), self.pick(&[1, 2, 3, 4, 5, 8, 9])),
                3 | 4 => format!("{}+{}", self.general(bits), self.general(bits)),
                5..8 => format!("{}+{}*{}", self.general(bits), self.general(bits), self.scale()),
                _ => self.general(bits),
            },
        };
        self.bracket(&registers)
    }

    pub fn absolute_address(&mut self) -> String {
        let bits = self.pick(&[16, self.bits.min(32), self.bits]);
        format!("[{}{}]", self.address_keywords(), self.number(bits))
    }

    /// An address whose index is one of `count` vector registers from `first` on.
    pub fn vector_address(&mut self, first: Register, count: u32) -> String {
        let index = format!("{}*{}", self.register(first, count), self.scale());
        let bits = self.address_size().max(32);
        let registers = if self.one_in(5) { index } else { format!("{}+{index}", self.general(bits)) };
        self.bracket(&registers)
    }

    fn address_size(&mut self) -> u32 {
        let other = if self.bits == 32 { 16 } else { 32 };
        match self.rng.u32(..50) {
            0 => self.pick(&[16, 32, 64]),
            1..10 => other,
            _ => self.bits,
        }
    }

    fn scale(&mut self) -> u32 {
        self.pick(&[1, 2, 4, 8])
    }

    /// Displacements favour multiples of a power of two, which EVEX compresses.
    fn bracket(&mut self, registers: &str) -> String {
        let displacement = match self.rng.u32(..8) {
            0 | 1 => String::new(),
            2 => signed_hex(self.pick(&EDGES)),
            3 => signed_hex(self.pick(&[-129, -128, 127, 128]) << self.rng.u32(..7)),
            _ => signed_hex(self.rng.i64(-8..8) << self.rng.u32(..8)),
        };
        format!("[{}{registers}{displacement}]", self.address_keywords())
    }

    fn address_keywords(&mut self) -> &'static str {
        match self.rng.u32(..20) {
            0 => self.pick(&["es:", "cs:", "ss:", "ds:", "fs:", "gs:"]),
            1 => self.pick(&["byte ", "word ", "dword ", "qword ", "nosplit ", "abs "]),
            _ => "",
        }
    }
}

fn hex(value: i64) -> String {
    signed_hex(value).trim_start_matches('+').to_owned()
}

pub fn signed_hex(value: i64) -> String {
    format!("{}{:#x}", if value < 0 { '-' } else { '+' }, value.unsigned_abs())
}

//! Holds the length and validity of byte strings against iced-x86's.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use iced_x86::{
    Code, Decoder, DecoderError, DecoderOptions as Options, EncodingKind, MandatoryPrefix, OpCodeInfo, OpCodeTableKind,
};
use rasm_core::{Instruction, Mode, decode};

const USUAL: u32 = Options::MPX;
/// With these, iced-x86 takes what other makers and older processors had.
const DIALECTS: [u32; 5] = [
    USUAL | Options::JMPE | Options::MOV_TR | Options::PCOMMIT | Options::AMD,
    USUAL | Options::XBTS | Options::UMOV,
    USUAL | Options::CMPXCHG486A,
    USUAL | Options::CYRIX | Options::CYRIX_SMINT_0F7E,
    USUAL | Options::CYRIX | Options::CYRIX_DMI,
];

/// Why the two may differ on some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Wait,
    Newer,
    OtherMaker,
    WithoutMpx,
    Via,
}

impl Reason {
    fn description(self) -> &'static str {
        match self {
            Reason::Wait => "`finit` and its kin are one instruction, where iced-x86 has a `wait` and another",
            Reason::Newer => "APX, AVX10.2 and other extensions that are newer than iced-x86",
            Reason::OtherMaker => "withdrawn instructions and those of one maker, which iced-x86 takes only on request",
            Reason::Via => "VIA's later instructions, which NASM has no names for, and the address sizes of `montmul`",
            Reason::WithoutMpx => "what MPX refuses is a `hint_nop`, as on a processor without MPX",
        }
    }
}

fn theirs(bytes: &[u8], mode: Mode, options: u32) -> Result<iced_x86::Instruction, DecoderError> {
    let mut decoder = Decoder::new(crate::bits(mode), bytes, options);
    let instruction = decoder.decode();
    if instruction.is_invalid() { Err(decoder.last_error()) } else { Ok(instruction) }
}

/// The length, if both decoders take the bytes and agree on it.
pub fn common_length(bytes: &[u8], mode: Mode) -> Option<usize> {
    let length = decode(bytes, mode, 0).ok()?.length();
    (theirs(bytes, mode, USUAL).ok()?.len() == length).then_some(length)
}

#[derive(Default)]
pub struct Tally {
    valid: usize,
    invalid: usize,
    explained: BTreeMap<Reason, usize>,
    /// A count and an example for each pair of mnemonics.
    unexplained: BTreeMap<String, (usize, String)>,
}

impl Tally {
    pub fn compare(&mut self, bytes: &[u8], mode: Mode) {
        let (ours, theirs) = (decode(bytes, mode, 0), theirs(bytes, mode, USUAL));
        match (&ours, &theirs) {
            (Ok(ours), Ok(theirs)) if ours.length() == theirs.len() => self.valid += 1,
            (Err(_), Err(_)) => self.invalid += 1,
            _ => match reason(bytes, mode, ours.ok(), theirs.ok().map(|theirs| theirs.code())) {
                Some(reason) => *self.explained.entry(reason).or_default() += 1,
                None => {
                    let name = ours.map(|ours| mnemonic(&ours)).unwrap_or_default();
                    let theirs = theirs.map(|theirs| (theirs.code(), theirs.len()));
                    let example = || (0, format!("{mode:?} {bytes:02x?}: rasm {ours:?}, iced-x86 {theirs:?}"));
                    let key = format!("{name} {:?}", theirs.map(|pair| pair.0).ok());
                    self.unexplained.entry(key).or_insert_with(example).0 += 1;
                }
            },
        }
    }

    pub fn report(&self) -> Result<()> {
        for (count, example) in self.unexplained.values() {
            println!("{count:9}  like {}", example.replace(", ", " "));
        }
        println!("{:9}  have the same length\n{:9}  are refused by both", self.valid, self.invalid);
        for (reason, count) in &self.explained {
            println!("{count:9}  differ: {}", reason.description());
        }
        let unexplained: usize = self.unexplained.values().map(|group| group.0).sum();
        ensure!(unexplained == 0, "{unexplained} byte strings differ for no known reason");
        ensure!(self.valid > 0, "no byte string was an instruction");
        Ok(())
    }
}

fn mnemonic(instruction: &Instruction) -> String {
    let text = instruction.to_string();
    let is_prefix = |word: &&str| {
        ["lock", "rep", "repe", "repne", "bnd", "o16", "o32", "o64", "a16", "a32", "{nf}", "{zu}"].contains(word)
            || ["es", "cs", "ss", "ds", "fs", "gs"].contains(word)
    };
    text.split(' ').find(|word| !is_prefix(word)).unwrap_or_default().into()
}

fn reason(bytes: &[u8], mode: Mode, ours: Option<Instruction>, code: Option<Code>) -> Option<Reason> {
    let Some(ours) = &ours else {
        let name = format!("{:?}", code?);
        return ["Ccs_", "Via_undoc", "Xsha512", "Xstore_alt"]
            .iter()
            .any(|start| name.starts_with(start))
            .then_some(Reason::Via);
    };
    let has_length =
        |bytes: &[u8], options, length| theirs(bytes, mode, options).is_ok_and(|theirs| theirs.len() == length);
    if code == Some(Code::Wait) {
        has_length(&bytes[1..], USUAL, ours.length() - 1).then_some(Reason::Wait)
    } else if code.is_some() {
        None
    } else if DIALECTS.into_iter().any(|dialect| has_length(bytes, dialect, ours.length())) {
        Some(Reason::OtherMaker)
    } else if has_length(bytes, Options::NONE, ours.length()) && mnemonic(ours).starts_with("hint_nop") {
        Some(Reason::WithoutMpx)
    } else if mnemonic(ours) == "montmul" {
        Some(Reason::Via)
    } else {
        is_newer(bytes, mode, ours).then_some(Reason::Newer)
    }
}

fn is_newer(bytes: &[u8], mode: Mode, ours: &Instruction) -> bool {
    let is_prefix =
        |byte: &&u8| matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0x40..0x50 | 0x64..0x68 | 0xF0 | 0xF2 | 0xF3);
    let is_long = mode == Mode::Bits64;
    let names_new_register = || {
        let number = |word: &str| word.strip_prefix('r')?.trim_end_matches(['b', 'w', 'd']).parse::<u8>().ok();
        ours.to_string().split(|letter: char| !letter.is_ascii_alphanumeric()).any(|word| number(word) >= Some(16))
    };
    let (encoding, map, second, opcode) = match bytes[bytes.iter().take_while(is_prefix).count()..] {
        [0xD5, ..] => return is_long,
        // The fifth bit of a base, an index or another general register.
        [0x62, first, second, ..] if first & 8 != 0 || second & 4 == 0 || names_new_register() => return is_long,
        [0x62, first, second, _, opcode, ..] => (EncodingKind::EVEX, first & 7, second, opcode),
        [0xC4, first, second, opcode, ..] => (EncodingKind::VEX, first & 0x1F, second, opcode),
        _ => return ["movrs", "urdmsr", "uwrmsr"].contains(&&*mnemonic(ours)),
    };
    // AVX10.2's `vmovd` differs from an old `vmovq` only in W.
    !KNOWN_OPCODES.contains(&(encoding, map, second & 3, opcode))
        || (encoding, map) == (EncodingKind::EVEX, 1) && matches!((second & 0x83, opcode), (2, 0x7E) | (1, 0xD6))
}

/// The scheme, map, mandatory prefix and opcode of each form that iced-x86 has.
static KNOWN_OPCODES: LazyLock<HashSet<(EncodingKind, u8, u8, u8)>> = LazyLock::new(|| {
    let forms = Code::values().map(Code::op_code).filter(|form| form.decoder_option() == 0);
    let key = |form: &OpCodeInfo| {
        let map = match form.table() {
            OpCodeTableKind::T0F => 1,
            OpCodeTableKind::T0F38 => 2,
            OpCodeTableKind::T0F3A => 3,
            OpCodeTableKind::MAP5 => 5,
            OpCodeTableKind::MAP6 => 6,
            _ => 0,
        };
        let prefixes = [MandatoryPrefix::P66, MandatoryPrefix::PF3, MandatoryPrefix::PF2];
        let prefix = prefixes.iter().position(|&prefix| prefix == form.mandatory_prefix()).map_or(0, |index| index + 1);
        (form.encoding(), map, prefix as u8, form.op_code() as u8)
    };
    forms.map(key).collect()
});

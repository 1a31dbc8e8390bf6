//! The attributes of a `segment` directive.

use super::error::OmfError;
use crate::diagnostic::{Problem, WarningClass, nearest};
use crate::format::Environment;
use crate::format::error::show;
use crate::format::objects::leading_number;
use crate::format::words::{split_attribute, words};
use crate::isa::Bits;

/// The alignments that OMF has, each with its code. The last is Phar Lap's.
const ALIGNMENTS: [(u64, u8); 6] = [(1, 1), (2, 2), (4, 5), (16, 3), (256, 4), (4096, 6)];

const KEYWORDS: [&str; 11] =
    ["private", "public", "stack", "common", "use16", "use32", "flat", "align", "absolute", "class", "overlay"];

/// What a linker does with the segments of one name from several objects.
#[derive(Clone, Copy)]
pub(super) enum Combination {
    Private = 0,
    Public = 2,
    Stack = 5,
    Common = 6,
}

#[derive(Clone, Copy)]
pub(super) enum SegmentPlacement {
    Aligned(u64),
    /// At this paragraph of memory.
    At(u16),
}

pub(super) struct SegmentAttributes {
    pub combination: Combination,
    pub placement: SegmentPlacement,
    pub bits: Bits,
    pub is_flat: bool,
    pub class: Vec<u8>,
    pub overlay: Vec<u8>,
}

impl SegmentAttributes {
    pub fn parse(text: &[u8], environment: &mut dyn Environment) -> Result<Self, Problem> {
        let mut attributes = SegmentAttributes {
            combination: Combination::Public,
            placement: SegmentPlacement::Aligned(1),
            bits: Bits::B16,
            is_flat: false,
            class: Vec::new(),
            overlay: Vec::new(),
        };
        for word in words(text) {
            let (name, value) = split_attribute(word);
            match (name.as_str(), value) {
                ("private", None) => attributes.combination = Combination::Private,
                ("public", None) => attributes.combination = Combination::Public,
                ("stack", None) => attributes.combination = Combination::Stack,
                ("common", None) => attributes.combination = Combination::Common,
                ("use16", None) => attributes.bits = Bits::B16,
                ("use32", None) => attributes.bits = Bits::B32,
                ("flat", None) => attributes.is_flat = true,
                ("class", Some(value)) => attributes.class = value.into(),
                ("overlay", Some(value)) => attributes.overlay = value.into(),
                ("align", Some(value)) => {
                    let alignment = lenient_number(value, environment);
                    let alignment = alignment.filter(|&it| it.is_power_of_two() && alignment_code(it).is_some());
                    let refusal = || Problem::error(OmfError::Alignment { text: show(value) });
                    attributes.placement = SegmentPlacement::Aligned(alignment.ok_or_else(refusal)?);
                }
                ("absolute", Some(value)) => {
                    let paragraph = lenient_number(value, environment).and_then(|it| u16::try_from(it).ok());
                    let refusal = || Problem::error(OmfError::NotANumber { text: show(value), most: u16::MAX.into() });
                    attributes.placement = SegmentPlacement::At(paragraph.ok_or_else(refusal)?);
                }
                _ => ignore(word, environment),
            }
        }
        Ok(attributes)
    }
}

/// The code of the least alignment that is at least `alignment`.
pub(super) fn alignment_code(alignment: u64) -> Option<u8> {
    ALIGNMENTS.iter().find(|known| known.0 >= alignment).map(|known| known.1)
}

/// NASM reads the number that `text` starts with, and says nothing of the rest.
fn lenient_number(text: &[u8], environment: &mut dyn Environment) -> Option<u64> {
    let (number, rest) = leading_number(text, environment)?;
    if !matches!(rest, [] | b",") {
        ignore(rest, environment);
    }
    Some(number)
}

/// NASM passes over what it does not know in silence, and portable sources lean on that.
fn ignore(word: &[u8], environment: &mut dyn Environment) {
    let suggestion = nearest(word, KEYWORDS.map(str::as_bytes).into_iter().filter(|&keyword| keyword != word));
    let problem = Problem::warning(WarningClass::Suspect, OmfError::Ignored { word: show(word) });
    environment.report(environment.origin(), problem.suggest(suggestion));
}

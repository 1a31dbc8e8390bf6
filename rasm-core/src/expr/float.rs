//! Floating-point and packed BCD constants.

use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use super::{Parser, Word};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::Kind;

causes! {
    enum FloatError {
        Malformed { text: String } => "`{text}` is not a valid floating-point number",
        BcdWidth => "a packed BCD number takes 80 bits, as in `dt`",
        BcdTooLong => "packed BCD holds 18 digits, so only the last 18 are kept",
        TooManyDigits => "only the first {SIGNIFICANT_DIGITS} digits of this number count",
        Overflow => "the number is too large for its format, and becomes infinity",
        Underflow => "the number is too small for its format, and becomes zero",
        Denormal => "the number is so small that it is stored as a denormal",
        LaterDirective => "as in NASM, a later `float` directive changes this number; end the source with `float default`",
    }
}

/// NASM reads no more decimal digits than this.
const SIGNIFICANT_DIGITS: usize = 52;
/// Far beyond every format's range, and far within what sums of exponents can hold.
const LARGEST_EXPONENT: i64 = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    /// 8 bits: a sign, 4 of exponent and 3 of fraction.
    Quarter,
    Half,
    /// bfloat16.
    Brain,
    Single,
    Double,
    /// The x87's 80 bits.
    Extended,
    Quad,
}

impl FloatFormat {
    /// The format that a data element of `size` bytes holds.
    pub fn of_size(size: u8) -> Option<FloatFormat> {
        Some(match size {
            1 => FloatFormat::Quarter,
            2 => FloatFormat::Half,
            4 => FloatFormat::Single,
            8 => FloatFormat::Double,
            10 => FloatFormat::Extended,
            16 => FloatFormat::Quad,
            _ => return None,
        })
    }
}

/// Which 64 bits of a float a function gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatPart {
    Low,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpecialFloat {
    Infinity,
    QuietNan,
    SignallingNan,
}

/// What `[float]` sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FloatMode {
    rounding: Round,
    flushes_denormals: bool,
}

impl Default for FloatMode {
    fn default() -> Self {
        FloatMode { rounding: Round::NearestTiesToEven, flushes_denormals: false }
    }
}

impl FloatMode {
    /// The mode after `[float setting]`, if that is a setting.
    fn with(self, setting: &[u8]) -> Option<FloatMode> {
        Some(match setting {
            b"near" => FloatMode { rounding: Round::NearestTiesToEven, ..self },
            b"up" => FloatMode { rounding: Round::TowardPositive, ..self },
            b"down" => FloatMode { rounding: Round::TowardNegative, ..self },
            b"zero" => FloatMode { rounding: Round::TowardZero, ..self },
            b"daz" => FloatMode { flushes_denormals: true, ..self },
            b"nodaz" => FloatMode { flushes_denormals: false, ..self },
            b"default" => FloatMode::default(),
            _ => return None,
        })
    }
}

/// How the numbers of one run of the front end are rounded.
#[derive(Default)]
pub(crate) struct Floats {
    pub mode: FloatMode,
    /// What the directives so far ask for, without what an earlier pass left.
    as_written: FloatMode,
    pub are_used: bool,
}

impl Floats {
    pub fn new(inherited: FloatMode) -> Self {
        Floats { mode: inherited, ..Floats::default() }
    }

    /// Carries out `[float setting]`, if that is a setting.
    pub fn set(&mut self, setting: &[u8]) -> Option<()> {
        (self.mode, self.as_written) = (self.mode.with(setting)?, self.as_written.with(setting)?);
        Some(())
    }

    fn round(
        &mut self,
        number: &Magnitude,
        is_negative: bool,
        format: FloatFormat,
        warnings: &mut FloatWarnings,
    ) -> Option<u128> {
        self.are_used = true;
        let bits = convert(number, is_negative, format, self.mode, warnings);
        if self.mode != self.as_written
            && bits != convert(number, is_negative, format, self.as_written, &mut Vec::new())
        {
            warnings.push((WarningClass::Suspect, FloatError::LaterDirective));
        }
        bits
    }
}

struct QuarterSemantics;

impl Semantics for QuarterSemantics {
    const BITS: usize = 8;
    const EXP_BITS: usize = 4;
}

/// A number without its sign.
enum Magnitude {
    /// In the spelling that `rustc_apfloat` reads.
    Finite(String),
    Special(SpecialFloat),
}

type FloatWarnings = Vec<(WarningClass, FloatError)>;

impl Parser<'_> {
    /// Whether a floating-point number is next, perhaps after a sign.
    pub fn is_at_float(&self) -> bool {
        let distance = (self.is_at(Kind::Minus) || self.is_at(Kind::Plus)) as usize;
        match self.peek_at(distance).map(|token| token.kind) {
            Some(Kind::Identifier) => matches!(self.word_at(distance), Word::Float(_)),
            kind => matches!(kind, Some(Kind::Float)),
        }
    }

    /// Takes a floating-point number with its sign, and gives its bits.
    pub fn float(&mut self, format: FloatFormat) -> Result<u128, Problem> {
        let is_negative = !self.eat(Kind::Plus) && self.eat(Kind::Minus);
        let (pos, mut warnings) = (self.pos(), FloatWarnings::new());
        let bits = if let Word::Float(special) = self.word() {
            self.next += 1;
            self.scope.floats.round(&Magnitude::Special(special), is_negative, format, &mut warnings)
        } else {
            let token = self.expect(Kind::Float, "a floating-point number")?;
            let text = self.names.show(token.name).replace('_', "").to_ascii_lowercase();
            match text.strip_prefix("0p").or(text.strip_suffix('p').filter(|_| radix_of(&text).0 == 10)) {
                Some(_) if format != FloatFormat::Extended => return Err(Problem::error(FloatError::BcdWidth).at(pos)),
                Some(digits) => packed_decimal(digits, is_negative, &mut warnings),
                None => normalize(&text, &mut warnings).and_then(|text| {
                    self.scope.floats.round(&Magnitude::Finite(text), is_negative, format, &mut warnings)
                }),
            }
        };
        self.warnings.extend(warnings.into_iter().map(|(class, cause)| Problem::warning(class, cause).at(pos)));
        let text = || self.names.show(self.tokens[self.next - 1].name);
        bits.ok_or_else(|| Problem::error(FloatError::Malformed { text: text() }).at(pos))
    }

    /// Takes the bracketed argument of a function such as `__?float32?__`.
    pub(super) fn float_function(&mut self, format: FloatFormat, part: FloatPart) -> Result<i64, Problem> {
        self.expect(Kind::OpenParen, "`(`")?;
        let bits = self.float(format)?;
        self.expect(Kind::CloseParen, "`)`")?;
        Ok(if part == FloatPart::High { bits >> 64 } else { bits } as i64)
    }
}

fn packed_decimal(digits: &str, is_negative: bool, warnings: &mut FloatWarnings) -> Option<u128> {
    if digits.len() > 18 {
        warnings.push((WarningClass::Other, FloatError::BcdTooLong));
    }
    let number = digits.chars().try_fold(0, |number, digit| Some(number << 4 | u128::from(digit.to_digit(10)?)))?;
    Some(number & ((1 << 72) - 1) | u128::from(is_negative) << 79)
}

fn radix_of(text: &str) -> (u32, &str) {
    match text.as_bytes() {
        [b'$', ..] => (16, &text[1..]),
        [b'0', b'x' | b'h', ..] => (16, &text[2..]),
        [b'0', b'o' | b'q', ..] => (8, &text[2..]),
        [b'0', b'b' | b'y', ..] => (2, &text[2..]),
        [b'0', b'd' | b't', ..] => (10, &text[2..]),
        _ => (10, text),
    }
}

/// Respells a literal as a whole number of bounded length, decimal or hexadecimal, with an exponent.
fn normalize(text: &str, warnings: &mut FloatWarnings) -> Option<String> {
    let (radix, text) = radix_of(text);
    let (significand, exponent) = text.split_once(if radix == 10 { 'e' } else { 'p' }).unwrap_or((text, ""));
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(radix));
    let digits = digits.collect::<Option<Vec<u32>>>()?;
    let digits = &digits[digits.iter().take_while(|&&digit| digit == 0).count()..];

    let mut exponent_digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent).chars();
    let magnitude = exponent_digits
        .try_fold(0, |value: i64, digit| Some((value * 10 + i64::from(digit.to_digit(10)?)).min(1 << 40)))?;
    let exponent = if exponent.starts_with('-') { -magnitude } else { magnitude };

    let digit_bits = radix.ilog2();
    let capacity = if radix == 10 { SIGNIFICANT_DIGITS } else { (126 / digit_bits) as usize };
    let (kept, dropped) = digits.split_at(digits.len().min(capacity));
    let is_inexact = dropped.iter().any(|&digit| digit != 0);
    let places = dropped.len() as i64 - fraction.len() as i64;
    let bound = |exponent: i64| exponent.clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT);
    if radix == 10 {
        if is_inexact {
            warnings.push((WarningClass::FloatToolong, FloatError::TooManyDigits));
        }
        let digits = with_decimal_shortfall(kept, exponent + places + kept.len() as i64);
        let exponent = bound(exponent + places - (digits.len() - kept.len()) as i64);
        let digits: String = digits.into_iter().filter_map(|digit| char::from_digit(digit, 10)).collect();
        return Some(format!("0{digits}e{exponent}"));
    }
    // One more bit stands for all the dropped digits, so that rounding sees them.
    let number = kept.iter().fold(0, |number, &digit| number << digit_bits | u128::from(digit));
    let exponent = bound(exponent + places * i64::from(digit_bits) - 1);
    Some(format!("0x{:x}p{exponent}", number << 1 | u128::from(is_inexact)))
}

/// Decimal shortfall: NASM works out `0.digits * 10^power` in truncated binary, so unless both factors survive that, it
/// rounds a number just below the one written. That decides ties, and makes `1.0` round down under `[float zero]`.
fn with_decimal_shortfall(digits: &[u32], power: i64) -> Vec<u32> {
    let mut fraction = digits.to_vec();
    for _ in digits {
        fraction.iter_mut().rev().fold(0, |carry, digit| {
            let doubled = *digit * 2 + carry;
            *digit = doubled % 10;
            doubled / 10
        });
    }
    let mut digits = digits.to_vec();
    if (power < -1 || fraction.iter().any(|&digit| digit != 0))
        && let Some(last) = digits.iter().rposition(|&digit| digit != 0)
    {
        digits[last] -= 1;
        digits.truncate(last + 1);
        digits.resize(SIGNIFICANT_DIGITS + 4, 9);
    }
    digits
}

fn convert(
    magnitude: &Magnitude,
    is_negative: bool,
    format: FloatFormat,
    mode: FloatMode,
    warnings: &mut FloatWarnings,
) -> Option<u128> {
    let convert = match format {
        FloatFormat::Quarter => convert_to::<IeeeFloat<QuarterSemantics>>,
        FloatFormat::Half => convert_to::<ieee::Half>,
        FloatFormat::Brain => convert_to::<ieee::BFloat>,
        FloatFormat::Single => convert_to::<ieee::Single>,
        FloatFormat::Double => convert_to::<ieee::Double>,
        FloatFormat::Extended => convert_to::<ieee::X87DoubleExtended>,
        FloatFormat::Quad => convert_to::<ieee::Quad>,
    };
    convert(magnitude, is_negative, mode, warnings)
}

fn convert_to<F: Float>(
    magnitude: &Magnitude,
    is_negative: bool,
    mode: FloatMode,
    warnings: &mut FloatWarnings,
) -> Option<u128> {
    let number = match magnitude {
        Magnitude::Special(SpecialFloat::Infinity) => F::INFINITY,
        Magnitude::Special(SpecialFloat::QuietNan) => F::qnan(None),
        Magnitude::Special(SpecialFloat::SignallingNan) => F::snan(Some(1)),
        Magnitude::Finite(text) => {
            let rounding = match if is_negative { -mode.rounding } else { mode.rounding } {
                // Timid rounding: away from zero, NASM only rounds what is at least halfway there.
                Round::TowardPositive => Round::NearestTiesToAway,
                rounding => rounding,
            };
            let StatusAnd { value, status } = F::from_str_r(text, rounding).ok()?;
            let vanishes = value.is_zero() && status != Status::OK;
            if value.is_infinite() || value.is_largest() && is_beyond_range::<F>(text) {
                warnings.push((WarningClass::FloatOverflow, FloatError::Overflow));
                F::INFINITY
            } else if vanishes || value.is_denormal() && mode.flushes_denormals {
                warnings.push((WarningClass::FloatUnderflow, FloatError::Underflow));
                F::ZERO
            } else {
                warnings.extend(value.is_denormal().then_some((WarningClass::FloatDenorm, FloatError::Denormal)));
                value
            }
        }
    };
    Some(if is_negative { -number } else { number }.to_bits())
}

/// Whether a number needs a larger exponent than the format has. Then NASM gives infinity in every rounding mode.
fn is_beyond_range<F: Float>(text: &str) -> bool {
    let wide = ieee::Quad::from_str_r(text, Round::TowardZero);
    wide.is_ok_and(|wide| wide.value.is_largest() || wide.value.ilogb() > F::MAX_EXP)
}

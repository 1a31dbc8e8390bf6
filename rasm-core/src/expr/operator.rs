//! The operators, and what they do to plain numbers.

use crate::lex::Kind;

causes! {
    pub(crate) enum ArithmeticError {
        DivisionByZero => "division by zero",
        NotPowerOfTwo { value: u64 } => "{value} is not a power of two, so it has no exact logarithm",
    }
}

/// What `ilog2` does with a number that is not a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Logarithm {
    Exact,
    Warn,
    Floor,
    Ceiling,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Unary {
    Negate,
    Complement,
    Not,
    Logarithm(Logarithm),
}

impl Unary {
    pub(crate) fn apply(self, value: i64) -> Result<i64, ArithmeticError> {
        let unsigned = value as u64;
        Ok(match self {
            Unary::Negate => value.wrapping_neg(),
            Unary::Complement => !value,
            Unary::Not => (value == 0) as i64,
            Unary::Logarithm(Logarithm::Exact | Logarithm::Warn) if !unsigned.is_power_of_two() => {
                return Err(ArithmeticError::NotPowerOfTwo { value: unsigned });
            }
            Unary::Logarithm(Logarithm::Ceiling) if unsigned > 1 => (unsigned - 1).ilog2() as i64 + 1,
            Unary::Logarithm(_) => unsigned.checked_ilog2().unwrap_or(0) as i64,
        })
    }
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Binary {
    LogicalOr,
    LogicalXor,
    LogicalAnd,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Compare,
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    SignedDivide,
    Modulo,
    SignedModulo,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy)]
pub(crate) enum Precedence {
    Bracket,
    Conditional,
    LogicalOr,
    LogicalXor,
    LogicalAnd,
    Comparison,
    Or,
    Xor,
    And,
    Shift,
    Sum,
    Product,
    Unary,
}

impl Binary {
    pub(crate) fn of(kind: Kind) -> Option<(Binary, Precedence)> {
        Some(match kind {
            Kind::LogicalOr => (Binary::LogicalOr, Precedence::LogicalOr),
            Kind::LogicalXor => (Binary::LogicalXor, Precedence::LogicalXor),
            Kind::LogicalAnd => (Binary::LogicalAnd, Precedence::LogicalAnd),
            Kind::Equal => (Binary::Equal, Precedence::Comparison),
            Kind::NotEqual => (Binary::NotEqual, Precedence::Comparison),
            Kind::Less => (Binary::Less, Precedence::Comparison),
            Kind::LessEqual => (Binary::LessEqual, Precedence::Comparison),
            Kind::Greater => (Binary::Greater, Precedence::Comparison),
            Kind::GreaterEqual => (Binary::GreaterEqual, Precedence::Comparison),
            Kind::Compare => (Binary::Compare, Precedence::Comparison),
            Kind::Pipe => (Binary::Or, Precedence::Or),
            Kind::Caret => (Binary::Xor, Precedence::Xor),
            Kind::Ampersand => (Binary::And, Precedence::And),
            Kind::ShiftLeft => (Binary::ShiftLeft, Precedence::Shift),
            Kind::ShiftRight => (Binary::ShiftRight, Precedence::Shift),
            Kind::SignedShiftRight => (Binary::SignedShiftRight, Precedence::Shift),
            Kind::Plus => (Binary::Add, Precedence::Sum),
            Kind::Minus => (Binary::Subtract, Precedence::Sum),
            Kind::Star => (Binary::Multiply, Precedence::Product),
            Kind::Slash => (Binary::Divide, Precedence::Product),
            Kind::SignedDivide => (Binary::SignedDivide, Precedence::Product),
            Kind::Percent => (Binary::Modulo, Precedence::Product),
            Kind::SignedModulo => (Binary::SignedModulo, Precedence::Product),
            _ => return None,
        })
    }

    pub(super) fn is_comparison(self) -> bool {
        use Binary::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | Compare)
    }

    #[inline(always)]
    pub(crate) fn apply(self, left: i64, right: i64) -> Result<i64, ArithmeticError> {
        // Wrapping comparison: NASM compares the difference with zero, which lets it compare two labels.
        let difference = left.wrapping_sub(right);
        Ok(match self {
            Binary::Divide | Binary::SignedDivide | Binary::Modulo | Binary::SignedModulo if right == 0 => {
                return Err(ArithmeticError::DivisionByZero);
            }
            Binary::LogicalOr => (left != 0 || right != 0) as i64,
            Binary::LogicalXor => ((left != 0) != (right != 0)) as i64,
            Binary::LogicalAnd => (left != 0 && right != 0) as i64,
            Binary::Equal => (difference == 0) as i64,
            Binary::NotEqual => (difference != 0) as i64,
            Binary::Less => (difference < 0) as i64,
            Binary::LessEqual => (difference <= 0) as i64,
            Binary::Greater => (difference > 0) as i64,
            Binary::GreaterEqual => (difference >= 0) as i64,
            Binary::Compare => difference.signum(),
            Binary::Or => left | right,
            Binary::Xor => left ^ right,
            Binary::And => left & right,
            // Masked shift count: NASM shifts as the x86 does, by the count modulo 64.
            Binary::ShiftLeft => left << (right & 63),
            Binary::ShiftRight => (left as u64 >> (right & 63)) as i64,
            Binary::SignedShiftRight => left >> (right & 63),
            Binary::Add => left.wrapping_add(right),
            Binary::Subtract => difference,
            Binary::Multiply => left.wrapping_mul(right),
            Binary::Divide => (left as u64 / right as u64) as i64,
            Binary::SignedDivide => left.wrapping_div(right),
            Binary::Modulo => (left as u64 % right as u64) as i64,
            Binary::SignedModulo => left.wrapping_rem(right),
        })
    }
}

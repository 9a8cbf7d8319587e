//! The operators and functions that a formula may use.

use std::f64::consts::PI;
use std::hash::Hasher;

use twox_hash::XxHash64;

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    /// Looser than any operator.
    Whole,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    /// A leading minus: −2^2 is −4.
    Sign,
    Power,
}

pub(super) struct InfixOperator {
    pub symbol: &'static str,
    pub precedence: Precedence,
    pub apply: fn(f64, f64) -> f64,
}

const fn infix(
    symbol: &'static str,
    precedence: Precedence,
    apply: fn(f64, f64) -> f64,
) -> InfixOperator {
    InfixOperator {
        symbol,
        precedence,
        apply,
    }
}

/// The first symbol that matches is taken, so `<=` comes before `<`. A comparison gives 1 or 0.
pub(super) const OPERATORS: &[InfixOperator] = &[
    infix("or", Precedence::Or, |a, b| f64::from(a != 0.0 || b != 0.0)),
    infix("and", Precedence::And, |a, b| {
        f64::from(a != 0.0 && b != 0.0)
    }),
    infix("==", Precedence::Comparison, |a, b| f64::from(a == b)),
    infix("!=", Precedence::Comparison, |a, b| f64::from(a != b)),
    infix("<=", Precedence::Comparison, |a, b| f64::from(a <= b)),
    infix(">=", Precedence::Comparison, |a, b| f64::from(a >= b)),
    infix("<", Precedence::Comparison, |a, b| f64::from(a < b)),
    infix(">", Precedence::Comparison, |a, b| f64::from(a > b)),
    infix("+", Precedence::Sum, |a, b| a + b),
    infix("-", Precedence::Sum, |a, b| a - b),
    infix("*", Precedence::Product, |a, b| a * b),
    infix("/", Precedence::Product, |a, b| a / b),
    infix("%", Precedence::Product, f64::rem_euclid),
    infix("^", Precedence::Power, f64::powf),
];

/// A function of one argument or of two.
#[derive(Clone, Copy)]
pub(super) enum BuiltInFunction {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

/// The functions, by name.
pub(super) const FUNCTIONS: &[(&str, BuiltInFunction)] = &[
    ("sqrt", BuiltInFunction::Unary(f64::sqrt)),
    ("sin", BuiltInFunction::Unary(f64::sin)),
    ("cos", BuiltInFunction::Unary(f64::cos)),
    ("tan", BuiltInFunction::Unary(f64::tan)),
    ("exp", BuiltInFunction::Unary(f64::exp)),
    ("abs", BuiltInFunction::Unary(f64::abs)),
    ("floor", BuiltInFunction::Unary(f64::floor)),
    ("ceil", BuiltInFunction::Unary(f64::ceil)),
    ("round", BuiltInFunction::Unary(f64::round)),
    ("ramp", BuiltInFunction::Unary(ramp)),
    ("smooth", BuiltInFunction::Unary(smooth)),
    ("min", BuiltInFunction::Binary(f64::min)),
    ("max", BuiltInFunction::Binary(f64::max)),
    ("hypot", BuiltInFunction::Binary(f64::hypot)),
    ("random", BuiltInFunction::Binary(random)),
];

/// Goes straight from 0 to 1 as x does.
fn ramp(x: f64) -> f64 {
    x.clamp(0.0, 1.0)
}

/// Goes from 0 to 1 along a cosine as x does.
fn smooth(x: f64) -> f64 {
    0.5 - 0.5 * (PI * ramp(x)).cos()
}

/// A number in [0, 1) that looks random and depends on nothing but the arguments.
pub(crate) fn random(seed: f64, index: f64) -> f64 {
    let mut hasher = XxHash64::with_seed(seed.to_bits());
    hasher.write(&index.to_le_bytes());
    let leading_bits = hasher.finish() >> (u64::BITS - f64::MANTISSA_DIGITS);
    leading_bits as f64 / (1_u64 << f64::MANTISSA_DIGITS) as f64
}

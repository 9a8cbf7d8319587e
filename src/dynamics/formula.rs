//! Formulas in scene files, such as `2 * (1 - cos(2 * pi * t / period))`.
//!
//! Names are resolved while parsing, so a misspelt one is an error before the run starts.

use std::f64::consts::PI;
use std::hash::Hasher;

use crate::common::{Result, ensure, invalid, suggestion};

/// Bounds the depth of the parser's and the evaluator's recursion.
const MOST_TOKENS: usize = 500;

type Binary = fn(f64, f64) -> f64;

/// Symbol, binding power and meaning. A comparison gives 1 or 0.
const OPERATORS: [(&str, u8, Binary); 14] = [
    ("or", 1, |a, b| f64::from(a != 0.0 || b != 0.0)),
    ("and", 2, |a, b| f64::from(a != 0.0 && b != 0.0)),
    ("==", 3, |a, b| f64::from(a == b)),
    ("!=", 3, |a, b| f64::from(a != b)),
    ("<=", 3, |a, b| f64::from(a <= b)),
    (">=", 3, |a, b| f64::from(a >= b)),
    ("<", 3, |a, b| f64::from(a < b)),
    (">", 3, |a, b| f64::from(a > b)),
    ("+", 4, |a, b| a + b),
    ("-", 4, |a, b| a - b),
    ("*", 5, |a, b| a * b),
    ("/", 5, |a, b| a / b),
    ("%", 5, f64::rem_euclid),
    ("^", POWER, f64::powf),
];
const SIGN: u8 = 6;
const POWER: u8 = 7;

/// Name, number of arguments and meaning.
const FUNCTIONS: [(&str, usize, Binary); 15] = [
    ("sqrt", 1, |x, _| x.sqrt()),
    ("sin", 1, |x, _| x.sin()),
    ("cos", 1, |x, _| x.cos()),
    ("tan", 1, |x, _| x.tan()),
    ("exp", 1, |x, _| x.exp()),
    ("abs", 1, |x, _| x.abs()),
    ("floor", 1, |x, _| x.floor()),
    ("ceil", 1, |x, _| x.ceil()),
    ("round", 1, |x, _| x.round()),
    ("ramp", 1, |x, _| x.clamp(0.0, 1.0)),
    ("smooth", 1, |x, _| {
        0.5 - 0.5 * (PI * x.clamp(0.0, 1.0)).cos()
    }),
    ("min", 2, f64::min),
    ("max", 2, f64::max),
    ("hypot", 2, f64::hypot),
    ("random", 2, random),
];

/// A number in [0, 1) that looks random and depends on nothing but the arguments.
pub(super) fn random(seed: f64, index: f64) -> f64 {
    let mut hasher = twox_hash::XxHash64::with_seed(seed.to_bits());
    hasher.write(&index.to_le_bytes());
    (hasher.finish() >> 11) as f64 / (1_u64 << 53) as f64
}

#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Constant(f64),
    /// An index into the arguments of [`Self::at`].
    Variable(usize),
    Call(Binary, Box<[Formula; 2]>),
}

impl Formula {
    /// Of two constants with one name, the later counts.
    pub fn parse(text: &str, constants: &[(String, f64)], variables: &[&str]) -> Result<Self> {
        let mut parser = Parser {
            rest: text,
            constants,
            variables,
            tokens: 0,
        };
        let formula = parser.operation(0)?;
        ensure!(
            parser.rest.trim().is_empty(),
            "{}",
            parser.expected("an operator")
        );
        Ok(formula)
    }

    pub fn at(&self, arguments: &[f64]) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Variable(index) => arguments[*index],
            Self::Call(function, operands) => {
                function(operands[0].at(arguments), operands[1].at(arguments))
            }
        }
    }

    pub fn negated(self) -> Self {
        Self::call(|zero, value| zero - value, [Self::Constant(0.0), self])
    }

    fn call(function: Binary, operands: [Self; 2]) -> Self {
        match operands {
            [Self::Constant(first), Self::Constant(second)] => {
                Self::Constant(function(first, second))
            }
            _ => Self::Call(function, Box::new(operands)),
        }
    }
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

struct Parser<'a> {
    rest: &'a str,
    constants: &'a [(String, f64)],
    variables: &'a [&'a str],
    tokens: usize,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("the formula ends where {what} should follow"),
            rest => format!(
                "expected {what} at `{}`",
                crate::common::text::excerpt(rest)
            ),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let token;
        (token, self.rest) = self.rest.split_at(length);
        token
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(symbol);
        let whole = after.filter(|after| {
            !(symbol.starts_with(is_name_letter) && after.starts_with(is_name_letter))
        });
        whole.inspect(|after| self.rest = after).is_some()
    }

    /// Operands joined by operators that bind more tightly than `floor`.
    fn operation(&mut self, floor: u8) -> Result<Formula> {
        self.tokens += 1;
        ensure!(
            self.tokens <= MOST_TOKENS,
            "the formula has over {MOST_TOKENS} terms; move parts to [parameters]"
        );
        let mut left = self.operand()?;
        while let Some(&(_, power, function)) = OPERATORS
            .iter()
            .find(|(symbol, power, _)| *power > floor && self.eat(symbol))
        {
            // 2^3^2 is 2^9.
            left = Formula::call(
                function,
                [
                    left,
                    self.operation(if power == POWER { SIGN } else { power })?,
                ],
            );
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Formula> {
        if self.eat("-") {
            return Ok(self.operation(SIGN)?.negated());
        } else if self.eat("(") {
            return self.argument(")");
        }
        self.rest = self.rest.trim_start();
        let word_end = |text: &str| {
            text.find(|letter| !is_name_letter(letter) && letter != '.')
                .unwrap_or(text.len())
        };
        let mut length = word_end(self.rest);
        if !self
            .rest
            .starts_with(|letter: char| letter.is_ascii_digit() || letter == '.')
        {
            ensure!(length > 0, "{}", self.expected("a number or a name"));
            let name = self.take(length);
            return self.named(name);
        }
        if self.rest[..length].ends_with(['e', 'E', 'd', 'D'])
            && self.rest[length..].starts_with(['-', '+'])
        {
            length += 1 + word_end(&self.rest[length + 1..]);
        }
        let number = self.take(length);
        crate::common::text::real(number)
            .map(Formula::Constant)
            .ok_or_else(|| invalid!("`{number}` is not a number"))
    }

    fn argument(&mut self, closer: &str) -> Result<Formula> {
        let formula = self.operation(0)?;
        ensure!(
            self.eat(closer),
            "{}",
            self.expected(&format!("`{closer}`"))
        );
        Ok(formula)
    }

    fn named(&mut self, name: &str) -> Result<Formula> {
        if self.eat("(") {
            let &(_, arity, function) = FUNCTIONS
                .iter()
                .find(|function| function.0 == name)
                .ok_or_else(|| {
                    invalid!(
                        "there is no function `{name}`; {}",
                        suggestion(name, &FUNCTIONS.map(|function| function.0))
                    )
                })?;
            let operands = if arity == 1 {
                [self.argument(")")?, Formula::Constant(0.0)]
            } else {
                [self.argument(",")?, self.argument(")")?]
            };
            return Ok(Formula::call(function, operands));
        }
        let constant = self
            .constants
            .iter()
            .rfind(|(known, _)| known == name)
            .map(|&(_, value)| Formula::Constant(value));
        let variable = self
            .variables
            .iter()
            .position(|&known| known == name)
            .map(Formula::Variable);
        variable.or(constant).ok_or_else(|| {
            let known: Vec<&str> = self
                .constants
                .iter()
                .map(|(name, _)| name.as_str())
                .chain(self.variables.iter().copied())
                .collect();
            invalid!("`{name}` is not known here; {}", suggestion(name, &known))
        })
    }
}

//! Reads a formula by precedence climbing.
//!
//! Names are resolved while parsing, so a misspelt one is an error before the run starts.

use super::builtins::{BuiltInFunction, FUNCTIONS, InfixOperator, OPERATORS, Precedence};
use super::tree::Formula;
use crate::common::{Error, Result, ensure, invalid, suggestion, text};

/// Bounds the depth of the parser's and the evaluator's recursion.
const MOST_TERMS: usize = 500;

/// A name that stands for a number.
#[derive(Clone)]
pub(crate) struct NamedConstant {
    pub name: String,
    pub value: f64,
}

/// A variable hides a constant of its name, and of two constants with one name the later counts.
pub(crate) fn parse_formula(
    text: &str,
    constants: &[NamedConstant],
    variables: &[&str],
) -> Result<Formula> {
    let mut parser = FormulaParser {
        rest: text,
        constants,
        variables,
        terms: 0,
    };
    let formula = parser.expression(Precedence::Whole)?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("an operator"));
    }
    Ok(formula)
}

struct FormulaParser<'a> {
    /// The text that is still to be read.
    rest: &'a str,
    constants: &'a [NamedConstant],
    variables: &'a [&'a str],
    /// The terms read so far.
    terms: usize,
}

impl<'a> FormulaParser<'a> {
    /// Operands joined by operators that bind more tightly than `outer`.
    fn expression(&mut self, outer: Precedence) -> Result<Formula> {
        self.terms += 1;
        ensure!(
            self.terms <= MOST_TERMS,
            "the formula has over {MOST_TERMS} terms; move parts to [parameters]"
        );
        let mut left = self.operand()?;
        while let Some(operator) = self.accept_operator(outer) {
            let right = match operator.precedence {
                // Powers group from the right: 2^3^2 is 2^9.
                Precedence::Power => self.expression(Precedence::Sign)?,
                precedence => self.expression(precedence)?,
            };
            left = Formula::binary(operator.apply, left, right);
        }
        Ok(left)
    }

    /// A whole expression, and the symbol that ends it.
    fn expression_before(&mut self, closer: &str) -> Result<Formula> {
        let formula = self.expression(Precedence::Whole)?;
        if !self.accept(closer) {
            return Err(self.expected(&format!("`{closer}`")));
        }
        Ok(formula)
    }

    fn operand(&mut self) -> Result<Formula> {
        if self.accept("-") {
            return Ok(self.expression(Precedence::Sign)?.negated());
        }
        if self.accept("(") {
            return self.expression_before(")");
        }
        self.rest = self.rest.trim_start();
        if self.rest.starts_with(begins_number) {
            return self.number();
        }
        let name = self.take(word_length(self.rest));
        if name.is_empty() {
            return Err(self.expected("a number or a name"));
        }
        if self.accept("(") {
            self.call(name)
        } else {
            self.variable_or_constant(name)
        }
    }

    fn number(&mut self) -> Result<Formula> {
        let mut length = word_length(self.rest);
        let (word, after) = self.rest.split_at(length);
        // The sign in 1e-3, or in Fortran's 1d-3, is no operator.
        if word.ends_with(['e', 'E', 'd', 'D'])
            && let Some(exponent) = after.strip_prefix(['-', '+'])
        {
            length += 1 + word_length(exponent);
        }
        let number = self.take(length);
        match text::real(number) {
            Some(value) => Ok(Formula::Constant(value)),
            None => Err(invalid!("`{number}` is not a number")),
        }
    }

    /// A function's arguments, after the opening parenthesis.
    fn call(&mut self, name: &str) -> Result<Formula> {
        let Some((_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            let known: Vec<&str> = FUNCTIONS.iter().map(|(known, _)| *known).collect();
            let fix = suggestion(name, &known);
            return Err(invalid!("there is no function `{name}`; {fix}"));
        };
        match *function {
            BuiltInFunction::Unary(function) => {
                let argument = self.expression_before(")")?;
                Ok(Formula::unary(function, argument))
            }
            BuiltInFunction::Binary(function) => {
                let first = self.expression_before(",")?;
                let second = self.expression_before(")")?;
                Ok(Formula::binary(function, first, second))
            }
        }
    }

    fn variable_or_constant(&self, name: &str) -> Result<Formula> {
        if let Some(index) = self.variables.iter().position(|&known| known == name) {
            return Ok(Formula::Variable(index));
        }
        if let Some(constant) = self.constants.iter().rfind(|known| known.name == name) {
            return Ok(Formula::Constant(constant.value));
        }
        let mut known: Vec<&str> = self.constants.iter().map(|known| &*known.name).collect();
        known.extend(self.variables);
        let fix = suggestion(name, &known);
        Err(invalid!("`{name}` is not known here; {fix}"))
    }

    /// Reads the operator that comes next, if it binds more tightly than `outer`.
    fn accept_operator(&mut self, outer: Precedence) -> Option<&'static InfixOperator> {
        OPERATORS
            .iter()
            .find(|operator| operator.precedence > outer && self.accept(operator.symbol))
    }

    /// Reads this symbol if it comes next, and says whether it did.
    fn accept(&mut self, symbol: &str) -> bool {
        let Some(after) = self.rest.trim_start().strip_prefix(symbol) else {
            return false;
        };
        // The `or` of `order` is no operator.
        if symbol.starts_with(is_name_letter) && after.starts_with(is_name_letter) {
            return false;
        }
        self.rest = after;
        true
    }

    /// Reads this many bytes.
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn expected(&self, what: &str) -> Error {
        let rest = self.rest.trim();
        if rest.is_empty() {
            invalid!("the formula ends where {what} should follow")
        } else {
            invalid!("expected {what} at `{}`", text::excerpt(rest))
        }
    }
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn begins_number(letter: char) -> bool {
    letter.is_ascii_digit() || letter == '.'
}

/// The bytes of the name or number that a text begins with.
fn word_length(text: &str) -> usize {
    let end = text.find(|letter| !is_name_letter(letter) && letter != '.');
    end.unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_follow_the_usual_precedence() {
        let constants = [NamedConstant {
            name: "order".to_owned(),
            value: 3.0,
        }];
        let cases = [
            ("-2^2", -4.0),
            ("2^3^2", 512.0),
            ("2^-1", 0.5),
            ("1 - 2 - 3", -4.0),
            ("8 / 2 / 2", 2.0),
            ("-7 % 3", 2.0),
            ("1.5e-1 + max(t, 1)", 3.15),
            ("1 < 2 and order <= t or 0", 1.0),
            ("-sqrt(t + 1) * smooth(t / 6)", -1.0),
        ];
        for (text, expected) in cases {
            let value = parse_formula(text, &constants, &["t"]).unwrap().at(&[3.0]);
            assert!((value - expected).abs() <= 1e-15, "{text} is {value}");
        }
    }

    #[test]
    fn a_malformed_formula_is_refused() {
        let too_deep = "(".repeat(100_000);
        for text in ["", "1 +", "(1", "1 2", "sin(1, 2)", "x", "1,5", &too_deep] {
            assert!(parse_formula(text, &[], &[]).is_err());
        }
    }
}

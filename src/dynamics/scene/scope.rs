//! The names that a scene's formulas may use, and the reading of numbers from its values.

use std::f64::consts::PI;

use crate::common::document::{Node, Value};
use crate::common::{Named, Result, suggestion};
use crate::dynamics::Vector;
use crate::dynamics::formula::Formula;

/// Beyond these bounds, squares and products of a scene's numbers would leave the range of doubles.
const SMALLEST: f64 = 1e-30;
const LARGEST: f64 = 1e30;

#[derive(Clone)]
pub(super) struct Scope {
    constants: Vec<(String, f64)>,
    /// Each parameter that is one of some words, with the word that it is.
    choices: Vec<(String, String)>,
    /// Vectors may then be given as [x, z].
    pub planar: bool,
}

impl Scope {
    pub fn new(planar: bool) -> Self {
        Self {
            constants: vec![("pi".to_owned(), PI), ("deg".to_owned(), PI / 180.0)],
            choices: Vec::new(),
            planar,
        }
    }

    pub fn define(&mut self, name: &str, value: f64) {
        self.constants.push((name.to_owned(), value));
    }

    pub fn with(&self, name: &str, value: f64) -> Self {
        let mut inner = self.clone();
        inner.define(name, value);
        inner
    }

    /// Adds a parameter: a number, a formula, or a list of words of which the first is the default.
    /// Formulas see a word as a number of its own, so that `shape == box` can be asked.
    pub fn declare(&mut self, declared: &Node, given: Option<&Node>) -> Result<()> {
        let Value::List(items) = &declared.value else {
            return self
                .number(given.unwrap_or(declared))
                .map(|value| self.define(&declared.key, value));
        };
        let words: Vec<&str> = items.iter().map(Node::text).collect::<Result<_>>()?;
        let source = given
            .or(items.first())
            .ok_or_else(|| declared.error("list at least one word"))?;
        let chosen = source.text().unwrap_or_default();
        if !words.contains(&chosen) {
            return Err(source.error(format!(
                "this is not one of its words; {}",
                suggestion(chosen, &words)
            )));
        }
        let code = |word: &str| f64::from(twox_hash::XxHash64::oneshot(0, word.as_bytes()) as u32);
        words.iter().for_each(|word| self.define(word, code(word)));
        self.define(&declared.key, code(chosen));
        self.choices.push((declared.key.clone(), chosen.to_owned()));
        Ok(())
    }

    pub fn formula(&self, node: &Node, variables: &[&str]) -> Result<Formula> {
        let formula = match &node.value {
            Value::Number(number) => Formula::Constant(*number),
            Value::Flag(flag) => Formula::Constant(f64::from(*flag)),
            Value::Text(text) => Formula::parse(text, &self.constants, variables)
                .map_err(|error| node.error(error))?,
            _ => return Err(node.error("expected a number, or a formula in quotes")),
        };
        match formula {
            Formula::Constant(value) if value.is_nan() || value.abs() > LARGEST => Err(node.error(
                format!("it is {value:e}; give a finite number of at most {LARGEST:e}"),
            )),
            _ => Ok(formula),
        }
    }

    pub fn number(&self, node: &Node) -> Result<f64> {
        Ok(self.formula(node, &[])?.at(&[]))
    }

    pub fn within(&self, node: &Node, low: f64, high: f64) -> Result<f64> {
        match self.number(node)? {
            value if (low..=high).contains(&value) => Ok(value),
            value if high == f64::INFINITY => {
                Err(node.error(format!("it is {value}, but must be at least {low}")))
            }
            value => Err(node.error(format!("it is {value}, but must be from {low} to {high}"))),
        }
    }

    pub fn positive(&self, node: &Node) -> Result<f64> {
        match self.number(node)? {
            value if value >= SMALLEST => Ok(value),
            value if value > 0.0 => Err(node.error(format!(
                "it is {value:e}, but must be at least {SMALLEST:e}"
            ))),
            value => Err(node.error(format!("it is {value}, but must be positive"))),
        }
    }

    pub fn count(&self, node: &Node, most: u64) -> Result<u64> {
        match self.within(node, 0.0, most as f64)? {
            value if value.fract() == 0.0 => Ok(value as u64),
            value => Err(node.error(format!("it is {value}, but must be a whole number"))),
        }
    }

    /// A word of an enum, given as itself or as a parameter that holds it.
    pub fn variant<T: Named>(&self, node: &Node) -> Result<T> {
        let text = node.text()?;
        let word = self
            .choices
            .iter()
            .find(|(name, _)| name == text)
            .map_or(text, |(_, word)| word);
        word.parse().map_err(|error| node.error(error))
    }

    /// Whether a table's `when` holds, or it has none.
    pub fn includes(&self, table: &Node) -> Result<bool> {
        table.read_or("when", true, |condition| Ok(self.number(condition)? != 0.0))
    }

    /// [x, y, z]. In a planar scene it is [x, z] or has y = 0.
    pub fn formulas(&self, node: &Node, variables: &[&str]) -> Result<[Formula; 3]> {
        let parts: Vec<Formula> = node
            .items()
            .iter()
            .map(|item| self.formula(item, variables))
            .collect::<Result<_>>()?;
        match (&parts[..], self.planar) {
            ([x, z] | [x, Formula::Constant(0.0), z], true) => {
                Ok([x.clone(), Formula::Constant(0.0), z.clone()])
            }
            ([x, y, z], false) => Ok([x.clone(), y.clone(), z.clone()]),
            (_, true) => Err(node.error("expected [x, z] in a planar scene")),
            (_, false) => Err(node.error("expected [x, y, z]")),
        }
    }

    /// A rotation vector, a spin or a torque. In a planar scene it is one number, anticlockwise as
    /// seen with x to the right and z up, which is about −y.
    pub fn axial_formulas(&self, node: &Node, variables: &[&str]) -> Result<[Formula; 3]> {
        if !self.planar {
            return self.formulas(node, variables);
        }
        Ok([
            Formula::Constant(0.0),
            self.formula(node, variables)?.negated(),
            Formula::Constant(0.0),
        ])
    }

    pub fn vector(&self, node: &Node) -> Result<Vector> {
        Ok(self.formulas(node, &[])?.map(|part| part.at(&[])).into())
    }

    /// The vector under a key, or zero.
    pub fn vector_of(&self, table: &Node, key: &str) -> Result<Vector> {
        table.read_or(key, Vector::zeros(), |node| self.vector(node))
    }

    /// The axial vector under a key, or zero.
    pub fn axial_of(&self, table: &Node, key: &str) -> Result<Vector> {
        table.read_or(key, Vector::zeros(), |node| {
            Ok(self
                .axial_formulas(node, &[])?
                .map(|part| part.at(&[]))
                .into())
        })
    }

    pub fn direction(&self, node: &Node) -> Result<Vector> {
        self.vector(node)?
            .try_normalize(SMALLEST)
            .ok_or_else(|| node.error("it is zero; give a direction"))
    }

    /// Lengths along the axes. In a planar scene, y takes x's.
    pub fn extents(&self, node: &Node) -> Result<Vector> {
        let mut extents = self.vector(node)?;
        if self.planar {
            extents.y = extents.x;
        }
        if extents.min() < SMALLEST {
            Err(node.error("every entry must be positive"))
        } else {
            Ok(extents)
        }
    }
}

//! The names that a scene's formulas may use, and the reading of numbers from its values.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use twox_hash::XxHash64;

use crate::common::document::{Node, Value};
use crate::common::{Named, Result, suggestion};
use crate::dynamics::formula::{Formula, NamedConstant, VectorFormula, parse_formula};
use crate::dynamics::{Pose, Space, Vector};

/// Beyond these bounds, squares and products of a scene's numbers would leave the range of doubles.
const SMALLEST: f64 = 1e-30;
const LARGEST: f64 = 1e30;

/// Up to here, every whole number is a double.
pub(super) const LARGEST_COUNT: u64 = 1 << f64::MANTISSA_DIGITS;

/// The variables of a formula of time.
pub(super) const TIME: &[&str] = &["t"];

/// What a value of a recipe can refer to.
#[derive(Clone)]
pub(super) struct Scope {
    constants: Vec<NamedConstant>,
    choices: Vec<WordChoice>,
    /// In the plane, vectors may be given as [x, z].
    pub space: Space,
}

/// A parameter that is one of some words, and the word that it is.
#[derive(Clone)]
struct WordChoice {
    parameter: String,
    word: String,
}

/// Formulas see a word as a number of its own, so that `shape == box` can be asked.
fn word_number(word: &str) -> f64 {
    f64::from(XxHash64::oneshot(0, word.as_bytes()) as u32)
}

/// Defining names.
impl Scope {
    pub fn new(space: Space) -> Self {
        let mut scope = Self {
            constants: Vec::new(),
            choices: Vec::new(),
            space,
        };
        scope.define("pi", PI);
        scope.define("deg", PI / 180.0);
        scope
    }

    pub fn define(&mut self, name: &str, value: f64) {
        self.constants.push(NamedConstant {
            name: name.to_owned(),
            value,
        });
    }

    /// This scope with one more name.
    pub fn with(&self, name: &str, value: f64) -> Self {
        let mut inner = self.clone();
        inner.define(name, value);
        inner
    }

    /// Adds a parameter: a number, a formula, or a list of words of which the first is the default.
    /// `given` is the value that the user chose for it.
    pub fn declare(&mut self, declared: &Node, given: Option<&Node>) -> Result<()> {
        let Value::List(items) = &declared.value else {
            let value = self.number(given.unwrap_or(declared))?;
            self.define(&declared.key, value);
            return Ok(());
        };
        let words: Vec<&str> = items.iter().map(Node::text).collect::<Result<_>>()?;
        let Some(choice) = given.or(items.first()) else {
            return Err(declared.error("list at least one word"));
        };
        let chosen = choice.text().unwrap_or_default();
        if !words.contains(&chosen) {
            let fix = suggestion(chosen, &words);
            return Err(choice.error(format!("this is not one of its words; {fix}")));
        }

        for word in words {
            self.define(word, word_number(word));
        }
        self.define(&declared.key, word_number(chosen));
        self.choices.push(WordChoice {
            parameter: declared.key.clone(),
            word: chosen.to_owned(),
        });
        Ok(())
    }
}

/// Reading one value.
impl Scope {
    pub fn formula(&self, node: &Node, variables: &[&str]) -> Result<Formula> {
        let formula = match &node.value {
            Value::Number(number) => Formula::Constant(*number),
            Value::Flag(flag) => Formula::Constant(f64::from(*flag)),
            Value::Text(text) => parse_formula(text, &self.constants, variables)
                .map_err(|error| node.error(error))?,
            Value::List(_) | Value::Table(_) => {
                return Err(node.error("expected a number, or a formula in quotes"));
            }
        };
        if let Formula::Constant(value) = formula
            && (value.is_nan() || value.abs() > LARGEST)
        {
            return Err(node.error(format!(
                "it is {value:e}; give a finite number of at most {LARGEST:e}"
            )));
        }
        Ok(formula)
    }

    pub fn number(&self, node: &Node) -> Result<f64> {
        Ok(self.formula(node, &[])?.at(&[]))
    }

    pub fn within(&self, node: &Node, range: RangeInclusive<f64>) -> Result<f64> {
        let value = self.number(node)?;
        if range.contains(&value) {
            return Ok(value);
        }
        let (low, high) = range.into_inner();
        if high == f64::INFINITY {
            Err(node.error(format!("it is {value}, but must be at least {low}")))
        } else {
            Err(node.error(format!("it is {value}, but must be from {low} to {high}")))
        }
    }

    pub fn at_least(&self, node: &Node, low: f64) -> Result<f64> {
        self.within(node, low..=f64::INFINITY)
    }

    pub fn positive(&self, node: &Node) -> Result<f64> {
        let value = self.number(node)?;
        if value >= SMALLEST {
            Ok(value)
        } else if value > 0.0 {
            Err(node.error(format!(
                "it is {value:e}, but must be at least {SMALLEST:e}"
            )))
        } else {
            Err(node.error(format!("it is {value}, but must be positive")))
        }
    }

    /// A whole number from 0 to `most`.
    fn count(&self, node: &Node, most: u64) -> Result<u64> {
        let value = self.within(node, 0.0..=most as f64)?;
        if value.fract() != 0.0 {
            return Err(node.error(format!("it is {value}, but must be a whole number")));
        }
        Ok(value as u64)
    }

    /// A word of an enum, given as itself or as a parameter that holds it.
    pub fn variant<T: Named>(&self, node: &Node) -> Result<T> {
        let text = node.text()?;
        let choice = self.choices.iter().find(|choice| choice.parameter == text);
        let word = choice.map_or(text, |choice| &choice.word);
        word.parse().map_err(|error| node.error(error))
    }

    /// [x, y, z]. In a planar scene it is [x, z] or has y = 0.
    pub fn vector_formula(&self, node: &Node, variables: &[&str]) -> Result<VectorFormula> {
        let mut components = Vec::new();
        for item in node.items() {
            components.push(self.formula(item, variables)?);
        }
        match (self.space, components.as_slice()) {
            (Space::Planar, [x, z] | [x, Formula::Constant(0.0), z]) => {
                Ok(VectorFormula::new(x.clone(), Formula::ZERO, z.clone()))
            }
            (Space::Spatial, [x, y, z]) => Ok(VectorFormula::new(x.clone(), y.clone(), z.clone())),
            (Space::Planar, _) => Err(node.error("expected [x, z] in a planar scene")),
            (Space::Spatial, _) => Err(node.error("expected [x, y, z]")),
        }
    }

    /// A rotation vector, a spin or a torque. In a planar scene it is one number, anticlockwise as
    /// seen with x to the right and z up, which is about −y.
    pub fn axial_formula(&self, node: &Node, variables: &[&str]) -> Result<VectorFormula> {
        match self.space {
            Space::Spatial => self.vector_formula(node, variables),
            Space::Planar => {
                let about_y = self.formula(node, variables)?.negated();
                Ok(VectorFormula::new(Formula::ZERO, about_y, Formula::ZERO))
            }
        }
    }

    pub fn vector(&self, node: &Node) -> Result<Vector> {
        Ok(self.vector_formula(node, &[])?.at(&[]))
    }

    /// A list of vectors.
    pub fn vectors(&self, node: &Node) -> Result<Vec<Vector>> {
        node.items().iter().map(|item| self.vector(item)).collect()
    }

    /// A vector, scaled to length 1.
    pub fn direction(&self, node: &Node) -> Result<Vector> {
        let direction = self.vector(node)?.try_normalize(SMALLEST);
        direction.ok_or_else(|| node.error("it is zero; give a direction"))
    }

    /// Lengths along the axes. In a planar scene, y takes x's.
    pub fn extents(&self, node: &Node) -> Result<Vector> {
        let mut extents = self.vector(node)?;
        if self.space.is_planar() {
            extents.y = extents.x;
        }
        if extents.min() < SMALLEST {
            return Err(node.error("every entry must be positive"));
        }
        Ok(extents)
    }
}

/// Reading the value that a table may have under a key.
impl Scope {
    pub fn within_or(
        &self,
        table: &Node,
        key: &str,
        default: f64,
        range: RangeInclusive<f64>,
    ) -> Result<f64> {
        table.read_or(key, default, |node| self.within(node, range))
    }

    pub fn non_negative_or(&self, table: &Node, key: &str, default: f64) -> Result<f64> {
        table.read_or(key, default, |node| self.at_least(node, 0.0))
    }

    pub fn positive_or(&self, table: &Node, key: &str, default: f64) -> Result<f64> {
        table.read_or(key, default, |node| self.positive(node))
    }

    pub fn count_or(&self, table: &Node, key: &str, default: u64, most: u64) -> Result<u64> {
        table.read_or(key, default, |node| self.count(node, most))
    }

    pub fn variant_or<T: Named>(&self, table: &Node, key: &str, default: T) -> Result<T> {
        table.read_or(key, default, |node| self.variant(node))
    }

    pub fn vector_or_zero(&self, table: &Node, key: &str) -> Result<Vector> {
        table.read_or(key, Vector::zeros(), |node| self.vector(node))
    }

    pub fn axial_or_zero(&self, table: &Node, key: &str) -> Result<Vector> {
        match table.get(key) {
            Some(node) => Ok(self.axial_formula(node, &[])?.at(&[])),
            None => Ok(Vector::zeros()),
        }
    }

    /// A table's `position` and `rotation`.
    pub fn pose(&self, table: &Node) -> Result<Pose> {
        let position = self.vector_or_zero(table, "position")?;
        let rotation = self.axial_or_zero(table, "rotation")?;
        Ok(Pose::new(position, rotation))
    }

    /// Whether a table's `when` holds, or it has none.
    pub fn includes(&self, table: &Node) -> Result<bool> {
        match table.get("when") {
            Some(condition) => Ok(self.number(condition)? != 0.0),
            None => Ok(true),
        }
    }
}

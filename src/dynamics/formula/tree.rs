//! A parsed formula, and its value.

use crate::dynamics::Vector;

/// An expression of some variables. Each part that holds no variable is already a constant.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Constant(f64),
    /// An index into the arguments of [`Self::at`].
    Variable(usize),
    Unary(fn(f64) -> f64, Box<Formula>),
    Binary(fn(f64, f64) -> f64, Box<Formula>, Box<Formula>),
}

impl Formula {
    pub const ZERO: Self = Self::Constant(0.0);

    pub(super) fn unary(function: fn(f64) -> f64, operand: Self) -> Self {
        match operand {
            Self::Constant(value) => Self::Constant(function(value)),
            _ => Self::Unary(function, Box::new(operand)),
        }
    }

    pub(super) fn binary(function: fn(f64, f64) -> f64, left: Self, right: Self) -> Self {
        if let Self::Constant(left) = left
            && let Self::Constant(right) = right
        {
            return Self::Constant(function(left, right));
        }
        Self::Binary(function, Box::new(left), Box::new(right))
    }

    /// 0 − x, which unlike −x leaves a zero without a sign.
    pub fn negated(self) -> Self {
        Self::unary(|value| 0.0 - value, self)
    }

    /// The value, given one argument for each of the variables that it was parsed with.
    pub fn at(&self, arguments: &[f64]) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Variable(index) => arguments[*index],
            Self::Unary(function, operand) => function(operand.at(arguments)),
            Self::Binary(function, left, right) => {
                function(left.at(arguments), right.at(arguments))
            }
        }
    }

    /// The value of a formula whose one variable is the time.
    pub fn at_time(&self, time: f64) -> f64 {
        self.at(&[time])
    }
}

/// A formula for each of x, y and z.
#[derive(Clone)]
pub(crate) struct VectorFormula {
    pub components: [Formula; 3],
}

impl VectorFormula {
    pub const ZERO: Self = Self::new(Formula::ZERO, Formula::ZERO, Formula::ZERO);

    pub const fn new(x: Formula, y: Formula, z: Formula) -> Self {
        Self {
            components: [x, y, z],
        }
    }

    pub fn at(&self, arguments: &[f64]) -> Vector {
        let [x, y, z] = &self.components;
        Vector::new(x.at(arguments), y.at(arguments), z.at(arguments))
    }

    /// The value of formulas whose one variable is the time.
    pub fn at_time(&self, time: f64) -> Vector {
        self.at(&[time])
    }
}

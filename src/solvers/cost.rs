//! What a run is charged by, and how much of that it may spend.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::common::words::duration;
use crate::common::{Error, Result, ensure};
use crate::problems::Work;

/// What solvers are compared by. It parses from `seconds`, `iterations` or a counter's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Cost {
    /// The solver's time, without judging.
    #[default]
    Seconds,
    /// The solver's own iterations.
    Iterations,
    /// The counter of this name in a run's [`Work`], such as `products`.
    Counter(String),
}

/// What a solver has spent to reach an iterate.
#[derive(Clone, Copy)]
pub(crate) struct Spending {
    pub iterations: u64,
    pub seconds: f64,
    /// `None` if it is not known.
    pub work: Option<Work>,
}

impl Cost {
    /// Products with N.
    pub fn products() -> Self {
        Self::Counter(Work::PRODUCTS.to_owned())
    }

    /// `None` for a counter if the work is not known. A counter that is yet to be used is 0.
    pub(crate) fn of(&self, spending: Spending) -> Option<f64> {
        match self {
            Self::Seconds => Some(spending.seconds),
            Self::Iterations => Some(spending.iterations as f64),
            Self::Counter(name) => Some(spending.work?.get(name).unwrap_or(0) as f64),
        }
    }

    /// Whether it is one of the two that a solver may spend on a matrix of its own.
    pub(crate) fn is_matrix_work(&self) -> bool {
        let names = [Work::PRODUCTS, Work::FACTORIZATIONS];
        matches!(self, Self::Counter(name) if names.contains(&name.as_str()))
    }

    /// Whether a solver that has done this work keeps count of this cost. No method does without
    /// products, so one that has none did its work where the bench cannot see it.
    pub(crate) fn is_counted_in(&self, work: Option<Work>) -> bool {
        let Self::Counter(name) = self else {
            return true;
        };
        match work.and_then(|work| work.get(name)) {
            Some(count) => count > 0 || name != Work::PRODUCTS,
            None => false,
        }
    }
}

impl FromStr for Cost {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "seconds" | "time" => Ok(Self::Seconds),
            "iterations" | "iteration" => Ok(Self::Iterations),
            _ => {
                let can_name_counter = Work::default().add(text, 0).is_ok();
                ensure!(
                    can_name_counter,
                    "`{text}` is no cost; give seconds, iterations or a counter such as products"
                );
                Ok(Self::Counter(text.to_owned()))
            }
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Seconds => "seconds",
            Self::Iterations => "iterations",
            Self::Counter(name) => name,
        })
    }
}

impl TryFrom<String> for Cost {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Cost> for String {
    fn from(cost: Cost) -> Self {
        cost.to_string()
    }
}

/// The most that a run may spend. Its answer is the last iterate that stays within this.
///
/// Unlike a time limit, a budget of seconds leaves judging out, and only a set-up can overrun it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Budget {
    /// What is spent.
    pub cost: Cost,
    /// In seconds, or as a count.
    pub amount: f64,
}

impl Budget {
    /// Fails unless the amount is finite and above 0.
    pub fn new(cost: Cost, amount: f64) -> Result<Self> {
        ensure!(
            amount > 0.0 && amount.is_finite(),
            "the budget is {amount}; give a finite number above 0"
        );
        Ok(Self { cost, amount })
    }

    /// An iterate whose cost is not known is not within it.
    pub(super) fn covers(&self, spending: Spending) -> bool {
        let spent = self.cost.of(spending);
        spent.is_some_and(|spent| spent <= self.amount)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cost {
            Cost::Seconds => formatter.write_str(&duration(self.amount)),
            count => write!(formatter, "{} {count}", self.amount),
        }
    }
}

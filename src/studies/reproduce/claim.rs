//! A claim, and the numbers by which one pass of its figure tests it.

use std::fmt;

/// What the measured number must be.
#[derive(Clone, Copy, Debug)]
pub(super) enum Criterion {
    Above(f64),
    AtMost(f64),
    /// Both ends are included.
    Between(f64, f64),
}

impl Criterion {
    /// Whether every number from `low` to `high` meets it.
    pub fn admits_all(self, [low, high]: [f64; 2]) -> bool {
        match self {
            Self::Above(bound) => low > bound,
            Self::AtMost(bound) => high <= bound,
            Self::Between(least, most) => least <= low && high <= most,
        }
    }

    /// Whether no number from `low` to `high` meets it. With NaN, neither this is true nor
    /// [`Self::admits_all`].
    pub fn admits_none(self, [low, high]: [f64; 2]) -> bool {
        match self {
            Self::Above(bound) => high <= bound,
            Self::AtMost(bound) => low > bound,
            Self::Between(least, most) => high < least || low > most,
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Above(bound) => write!(formatter, "above {bound}"),
            Self::AtMost(bound) => write!(formatter, "at most {bound}"),
            Self::Between(low, high) => write!(formatter, "{low} to {high}"),
        }
    }
}

/// A number, and what it is.
pub(super) struct NamedNumber {
    pub quantity: String,
    pub value: f64,
}

impl NamedNumber {
    fn new(quantity: &str, value: f64) -> Self {
        Self {
            quantity: quantity.to_owned(),
            value,
        }
    }
}

/// A claim as one pass of a figure states it. Its statement tells it from the figure's others.
pub(super) struct Claim {
    pub statement: String,
    /// One for each way of reading the paper, the plainest first. All have the same criterion.
    pub readings: Vec<NamedNumber>,
    pub criterion: Criterion,
    pub from_paper: bool,
    pub papers_number: Option<String>,
    /// For a claim that depends on the clock: the same comparison, made on counted work.
    pub work: Option<NamedNumber>,
    /// What the runs lack for a verdict.
    pub unmet_need: Option<String>,
    /// Something that decides the outcome, and that the paper leaves too open for a few readings to
    /// cover.
    pub unstated: Option<String>,
    /// Shown if the claim fails or is inconclusive.
    pub explanation: Option<String>,
}

impl Claim {
    /// A claim of the paper's. `quantity` says what `measured` is.
    pub fn new(statement: &str, quantity: &str, measured: f64, criterion: Criterion) -> Self {
        Self {
            statement: statement.to_owned(),
            readings: vec![NamedNumber::new(quantity, measured)],
            criterion,
            from_paper: true,
            papers_number: None,
            work: None,
            unmet_need: None,
            unstated: None,
            explanation: None,
        }
    }

    /// Adds another reasonable reading of the paper's words or set-up.
    pub fn or_read_as(mut self, reading: &str, measured: f64) -> Self {
        self.readings.push(NamedNumber::new(reading, measured));
        self
    }

    /// Gives the number that the paper has for the measured quantity.
    pub fn paper(mut self, number: &str) -> Self {
        self.papers_number = Some(number.to_owned());
        self
    }

    /// Marks the claim as this project's, and not the paper's.
    pub fn ours(mut self) -> Self {
        self.from_paper = false;
        self
    }

    /// Marks the measured number as one that depends on the clock, and gives the work beside it.
    pub fn timed(mut self, work_quantity: &str, work: f64) -> Self {
        self.work = Some(NamedNumber::new(work_quantity, work));
        self
    }

    /// Withholds the verdict unless the runs are large enough. `need` says what that takes.
    pub fn needs(mut self, need: &str, is_met: bool) -> Self {
        if !is_met {
            self.unmet_need = Some(need.to_owned());
        }
        self
    }

    /// Names what the paper leaves open beyond the readings, so that no failure can refute it.
    pub fn depends_on(mut self, unstated: &str) -> Self {
        self.unstated = Some(unstated.to_owned());
        self
    }

    /// Gives the note that is shown if the claim fails or is inconclusive.
    pub fn unless_it_holds(mut self, explanation: &str) -> Self {
        self.explanation = Some(explanation.to_owned());
        self
    }
}

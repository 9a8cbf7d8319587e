//! The stages of `auto`: their order, and what each may cost. These are rules 2 and 4.
//!
//! The numbers here are empirical.

use super::sweeps::SweepBudget;
use crate::problems::Problem;
use crate::solvers::Task;
use crate::solvers::linear::ScaledProblem;

/// Each cycle's effort is this many times that of the one before.
const EFFORT_GROWTH: f64 = 2.0;

/// The methods that factor need about this many steps.
const USUAL_FACTORIZATIONS: f64 = 25.0;
/// The sweeps are granted this share of what those steps would cost, before any is taken.
const SHARE_FOR_FIRST_SWEEPS: f64 = 0.05;
/// On piles the sweeps end sooner than their forecast says, and the other methods need more steps.
/// So on SIMD lanes the rival counts this many times.
const RIVAL_FACTOR_ON_LANES: f64 = 4.0;
/// The budget of a later stage of sweeps in cycle 1, in factorisations.
const SWEEPS_BUDGET_IN_FACTORIZATIONS: f64 = 60.0;
/// The budget of the interior point in every cycle, in steps.
const INTERIOR_POINT_STEPS: f64 = 120.0;
/// The budget of a polish in cycle 1, in steps.
const POLISH_STEPS: f64 = 200.0;
/// The budget of Newton in cycle 1, in steps. It can wander for hundreds before it converges.
const NEWTON_STEPS: f64 = 800.0;
/// The budget of ADMM in cycle 1, in steps, and that of its trial.
const ADMM_STEPS: f64 = 500.0;
const ADMM_TRIAL_STEPS: f64 = 16.0;
/// The budget of Lemke's method, in pivots for each row of the problem.
const PIVOTS_PER_ROW: f64 = 20.0;

/// A sweep off the lanes spends about as long on a block as a factorisation does on this many
/// operations, and on each entry of an assembled N as on this many.
const FLOPS_PER_BLOCK_SWEPT: f64 = 1000.0;
const FLOPS_PER_ENTRY_SWEPT: f64 = 4.0;
/// A step with a factorisation costs this many such sweeps besides the factorisation's operations.
const FACTORIZATION_OVERHEAD_IN_SWEEPS: f64 = 20.0;
/// A sweep on SIMD lanes is this many times as quick.
const SPEED_OF_LANES: f64 = 5.0;
/// Before the analysis, a pile is taken to cost one such sweep more for every so many blocks.
const PILE_BLOCKS_PER_SWEEP: f64 = 50.0;
/// Stands in for a factorisation's cost, in sweeps, where none can be made.
const NOMINAL_FACTORIZATION_IN_SWEEPS: f64 = 100.0;
/// With this many entries in a row of N, a sweep costs nearly as much as a step of ADMM.
const LONG_ROW: usize = 50;
/// The rival of the first sweeps is then ADMM's trial, which costs about this many of them.
const ADMM_TRIAL_IN_SWEEPS: f64 = 100.0;

/// One use of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AutoStage {
    /// Sweeps, for as long as they look cheaper than factorisations.
    FirstSweeps,
    /// Sweeps, for a share of the cycle.
    Sweeps,
    /// A few steps of ADMM, on one factorisation.
    AdmmTrial,
    InteriorPoint,
    /// Newton's method from a good answer, with a small proximal weight.
    Polish,
    /// Newton's method from the task's own start, with a large proximal weight.
    Newton,
    Admm,
    Pivoting,
}

impl AutoStage {
    pub fn method_name(self) -> &'static str {
        match self {
            Self::FirstSweeps | Self::Sweeps => "ansgs",
            Self::InteriorPoint => "ipm",
            Self::Polish | Self::Newton => "newton",
            Self::AdmmTrial | Self::Admm => "admm",
            Self::Pivoting => "lemke",
        }
    }
}

/// What the notes say of a stage.
#[derive(Clone, Copy)]
pub(super) struct StageRecord {
    pub method: &'static str,
    pub steps: u64,
}

/// Such as "steps: ansgs 24, ipm 18". `None` if no stage took a step.
pub(super) fn note_of(records: impl IntoIterator<Item = StageRecord>) -> Option<String> {
    let mut taken: Vec<StageRecord> = Vec::new();
    for record in records.into_iter().filter(|record| record.steps > 0) {
        match taken.last_mut() {
            Some(last) if last.method == record.method => last.steps += record.steps,
            _ => taken.push(record),
        }
    }
    let words: Vec<String> = taken
        .iter()
        .map(|record| format!("{} {}", record.method, record.steps))
        .collect();
    (!words.is_empty()).then(|| format!("steps: {}", words.join(", ")))
}

/// What is known of a factorisation.
#[derive(Clone, Copy, Debug)]
pub(super) enum FactorizationCost {
    /// The pattern has not been analysed, since the first sweeps often make that needless.
    Unknown,
    Flops(f64),
    TooLarge,
}

impl FactorizationCost {
    pub fn of(scaled: Option<&ScaledProblem<'_>>) -> Self {
        scaled.map_or(Self::TooLarge, |scaled| {
            Self::Flops(scaled.flops_per_factorization())
        })
    }

    /// The cost of a step with a factorisation, in sweeps that run on SIMD lanes or do not.
    pub fn in_sweeps(self, problem: &Problem, is_on_lanes: bool) -> f64 {
        let blocks = problem.blocks().len() as f64;
        let sweep_flops = FLOPS_PER_BLOCK_SWEPT * blocks
            + FLOPS_PER_ENTRY_SWEPT * problem.assembled_entries() as f64;
        let off_lanes = match self {
            Self::Unknown if is_on_lanes => {
                FACTORIZATION_OVERHEAD_IN_SWEEPS + blocks / PILE_BLOCKS_PER_SWEEP
            }
            Self::Unknown => FACTORIZATION_OVERHEAD_IN_SWEEPS,
            Self::Flops(flops) => FACTORIZATION_OVERHEAD_IN_SWEEPS + flops / sweep_flops,
            Self::TooLarge => NOMINAL_FACTORIZATION_IN_SWEEPS,
        };
        if is_on_lanes {
            SPEED_OF_LANES * off_lanes
        } else {
            off_lanes
        }
    }
}

/// One pass through the stages.
#[derive(Clone, Copy)]
pub(super) struct Cycle {
    /// From 1; the first sweeps have 0.
    pub number: u32,
    pub factorization: FactorizationCost,
}

impl Cycle {
    pub const OF_FIRST_SWEEPS: Self = Self {
        number: 0,
        factorization: FactorizationCost::Unknown,
    };

    /// The stages of this cycle, in their order.
    pub fn stages(&self, task: &Task<'_>) -> Vec<AutoStage> {
        use AutoStage::{
            Admm, AdmmTrial, FirstSweeps, InteriorPoint, Newton, Pivoting, Polish, Sweeps,
        };

        match self.factorization {
            FactorizationCost::Unknown => return vec![FirstSweeps],
            FactorizationCost::TooLarge => return vec![Sweeps],
            FactorizationCost::Flops(_) => {}
        }
        let is_first = self.number == 1;
        let mut stages = Vec::new();
        if is_first && has_long_rows(task.problem) {
            stages.push(AdmmTrial);
        }
        if is_first {
            stages.push(FirstSweeps);
        }
        if is_first && task.problem.is_compliant_in_every_row() {
            stages.push(Polish);
        }
        stages.extend([InteriorPoint, Polish]);
        if is_first && task.model.facets().is_some() {
            stages.push(Pivoting);
        }
        if task.model.facets().is_some() {
            // On a pyramid, Newton's method seldom converges from afar.
            stages.extend([Sweeps, Polish, Newton, Admm]);
        } else {
            stages.extend([Newton, Sweeps, Polish, Admm]);
        }
        stages
    }

    /// The steps that a stage of another method than the sweeps is given.
    pub fn budget(&self, stage: AutoStage, problem: &Problem) -> f64 {
        match stage {
            AutoStage::FirstSweeps | AutoStage::Sweeps => 0.0,
            AutoStage::AdmmTrial => ADMM_TRIAL_STEPS,
            AutoStage::InteriorPoint => INTERIOR_POINT_STEPS,
            AutoStage::Polish => POLISH_STEPS * self.effort(),
            AutoStage::Newton => NEWTON_STEPS * self.effort(),
            AutoStage::Admm => ADMM_STEPS * self.effort(),
            AutoStage::Pivoting => PIVOTS_PER_ROW * problem.rows() as f64,
        }
    }

    /// For a stage that begins after `first` sweeps.
    pub fn sweep_budget(
        &self,
        stage: AutoStage,
        first: u64,
        problem: &Problem,
        is_on_lanes: bool,
    ) -> SweepBudget {
        let factorization = self.factorization.in_sweeps(problem, is_on_lanes);
        if stage == AutoStage::Sweeps {
            let granted =
                first as f64 + SWEEPS_BUDGET_IN_FACTORIZATIONS * factorization * self.effort();
            return SweepBudget {
                granted,
                rival: granted,
            };
        }
        let mut rival = USUAL_FACTORIZATIONS * factorization;
        if is_on_lanes {
            rival *= RIVAL_FACTOR_ON_LANES;
        } else if self.number == 0 && has_long_rows(problem) {
            rival = ADMM_TRIAL_IN_SWEEPS;
        }
        SweepBudget {
            granted: SHARE_FOR_FIRST_SWEEPS * rival,
            rival,
        }
    }

    /// 1 in cycle 1.
    pub fn effort(&self) -> f64 {
        EFFORT_GROWTH.powi(self.number as i32 - 1)
    }
}

fn has_long_rows(problem: &Problem) -> bool {
    problem.assembled_entries() >= LONG_ROW * problem.rows()
}

//! `auto`: runs the other methods in turn, and keeps the best answer that any of them reaches.
//!
//! It looks only at the problem's structure and at residuals, never at the clock. These are all of
//! its rules. Each number in them is a constant in the file that the rule names, but for the
//! shares that count as progress, which are in `../progress.rs`.
//!
//! 1. **The best answer** is the iterate with the least residual so far, and `auto` returns it.
//!    A guess is the first; the zeros of a cold start give way to any iterate that the driver
//!    would not call diverged. Each stage starts from the best answer, except `ipm` and `lemke`,
//!    which cannot.
//!
//! 2. **The order of the stages** (`cycle.rs`). First comes a *probe* of `nsgs` sweeps. Then come
//!    cycles 1, 2, …, each with these stages. The *effort* e of cycle c is 2ᶜ⁻¹.
//!
//!    | Stage | Method | Budget in its own steps |
//!    |---|---|---|
//!    | interior point | `ipm` | 120 |
//!    | polish | `newton`, with σ the best residual, kept within 10⁻⁹ to 10⁻² | 200e |
//!    | first order | `apgd` under the relaxed law; `nsgs` under Coulomb's | 200fe; 60fe |
//!    | polish | as above | 200e |
//!    | ADMM | `admm` | 500e |
//!    | Newton | `newton`, with its default σ | 200e |
//!
//!    Here f is the cost of a factorisation in sweeps: 20 + its flops / (1000 × the blocks). The
//!    interior point's first impulses are its default times 1, 10², 10⁻², 10⁴, 10, 10³ and 10⁻¹ in
//!    cycles 1 to 7, and then the same again. Four cases change a cycle, in this order:
//!    - If a factorisation is too large to be made at all, the cycle is only the first-order stage
//!      and then `nsgs` (60fe), with f = 100.
//!    - If f is above 250, a further first-order stage comes first.
//!    - On a pyramid, cycle 1 has `lemke` as its third stage, with a budget of 20 pivots a row. It
//!      is passed over if the problem is too large for `LemkeSolve::if_small`.
//!    - If every row has a compliance, N is positive definite and Newton needs no path to lead it.
//!      Cycle 1 then has a further Newton stage before the interior point.
//!
//!    `nsgs` sweeps in file order, with `local=sphere` if every block allows it and otherwise with
//!    `local=newton`. `ipm` knows only round cones, so on a pyramid it solves the cone's problem.
//!    Its iterates are judged on the pyramid like any others.
//!
//! 3. **A round** (`attempt.rs`) is one iteration of `auto`: a batch of the current stage's steps,
//!    whose result is then judged. For `ipm` and `newton` a batch is one step. For the others it is
//!    a quarter of the stage's steps so far, at most 2,000 and at most 2·10⁷ / the rows, but at
//!    least 8. With fewer than 4 blocks a stage's first batch is one step.
//!
//! 4. **A stage ends** (`attempt.rs`) when its method ends or its residual is not finite. `ipm`
//!    ends after 15 steps that do not halve its own error, a polish after 50, and Newton after 60e
//!    (`cycle.rs`). Otherwise the *forecast* decides: the further steps that would reach the
//!    tolerance if the residual kept falling as it did over the last batch. For a stage's first
//!    batch that fall is from the best residual.
//!    - The probe goes on while it has done at most 16 sweeps, and after that while the forecast is
//!      under 400 sweeps and it has done under 1,200.
//!    - Any other stage goes on while it is under its budget. Past that it goes on while the
//!      forecast is under twice the budget and it has done under four times the budget.
//!
//! 5. **The search ends** (here) as `stalled` after 6 cycles in a row without progress. A cycle
//!    makes progress if it leaves the best residual below 90% of what that was after the last
//!    progress, or at first after the probe. The search also ends when the best residual is at most
//!    10⁻¹⁵, which the forecast aims at if the tolerance is smaller. Both hold even for a tolerance
//!    of 0. The driver applies the tolerance and the limits after each round.
//!
//! 6. **A last step** (here). If every row has a compliance, redundant contacts no longer leave
//!    the impulses open, and people compare them. But their error can be a thousand times the
//!    residual. So unless f is above 250, the round that meets the tolerance ends with one step of
//!    polish.
//!
//! Its own judging counts as its time, and its notes list each stage's method and steps.

mod attempt;
mod cycle;
mod search;
mod sweeps;
#[cfg(test)]
mod tests;

use cycle::{StageRecord, note_of};
use search::Search;

use super::primal::{PrimalAnswer, solve_at_once};
use super::split::{PartMethod, SendSolve, SplitSolve, parts_of};
use super::{
    Advice, Cadence, Details, Method, Options, Progress, Solve, Solver, Started, Stop, Task,
};
use crate::common::Result;
use crate::problems::FrictionModel;

pub(super) fn method() -> Method {
    let summary = "Sweeps, the interior point, Newton and the others in turn, as progress suggests";
    Method::new("auto", summary, build)
        .without_device()
        .with_advice(|_| Some(Advice::suits("it tries the others in turn")))
        .with_advice_rank(1)
}

fn build(options: &mut Options) -> Result<Box<dyn Solver>> {
    options.model(FrictionModel::COULOMB)?;
    Ok(Box::new(Auto))
}

struct Auto;

impl Solver for Auto {
    fn iteration(&self) -> &str {
        "round (a factorisation, or a batch of cheaper steps)"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Started::Stepwise(Box::new(AutoSolve {
            task: *task,
            primal: None,
            search: None,
            parts: None,
            has_looked_for_parts: false,
        })))
    }
}

/// Searches each part from the best answer so far.
struct PartSearch {
    /// Whether the whole solve began with a guess.
    is_warm: bool,
}

impl PartMethod for PartSearch {
    fn start_part<'a>(&self, task: &Task<'a>) -> Result<SendSolve<'a>, Stop> {
        Ok(Box::new(Search::new(
            task,
            task.guess.filter(|_| self.is_warm),
        )))
    }
}

/// Each of the three is begun only if the one before has not satisfied the driver.
struct AutoSolve<'a> {
    task: Task<'a>,
    primal: Option<PrimalAnswer>,
    /// On the whole problem. It keeps the best answer.
    search: Option<Box<Search<'a>>>,
    parts: Option<SplitSolve<'a>>,
    has_looked_for_parts: bool,
}

impl AutoSolve<'_> {
    /// One iteration of `auto`. Fails when it has ended.
    fn round(&mut self) -> Result<(), Stop> {
        if self.search.is_none() && self.primal.is_none() {
            self.primal = solve_at_once(&self.task);
            if self.primal.is_some() {
                return Ok(());
            }
        }
        let search = self.search.get_or_insert_with(|| {
            let mut search = Search::new(&self.task, self.task.guess);
            if let Some(primal) = &self.primal {
                search
                    .best
                    .offer(|impulses| impulses.copy_from_slice(&primal.impulses));
                search.ended_stages.extend(records_of(primal));
            }
            Box::new(search)
        });
        if search.is_before_first_cycle() && !self.has_looked_for_parts {
            self.has_looked_for_parts = true;
            if let Some(parts) = parts_of(self.task.problem) {
                let method = match self.task.guess {
                    Some(_) => &PartSearch { is_warm: true },
                    None => &PartSearch { is_warm: false },
                };
                self.parts = Some(SplitSolve::new(
                    method,
                    &self.task,
                    Some(&search.best.impulses),
                    parts,
                )?);
            }
        }
        let Some(parts) = &mut self.parts else {
            return search.round();
        };
        let progress = parts.advance(1);
        search.best.offer(|impulses| parts.copy_impulses(impulses));
        match progress {
            Progress::Continuing => Ok(()),
            Progress::Ended { stop, .. } => Err(stop),
        }
    }
}

fn records_of(primal: &PrimalAnswer) -> [StageRecord; 2] {
    let record = |method, steps| StageRecord { method, steps };
    [
        record("primal-newton", primal.newton_steps),
        record("primal-cg", primal.conjugate_steps),
    ]
}

impl Solve for AutoSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || self.round().err())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        match (&mut self.search, &self.primal) {
            (Some(search), _) => search.copy_impulses(impulses),
            (None, Some(primal)) => impulses.copy_from_slice(&primal.impulses),
            (None, None) => impulses.copy_from_slice(&self.task.initial_impulses()),
        }
    }

    fn has_estimate(&self) -> bool {
        true
    }

    fn estimate_error(&mut self) -> f64 {
        self.search
            .as_mut()
            .map_or(0.0, |search| search.estimate_error())
    }

    fn cadence(&self) -> Cadence {
        Cadence::EveryIteration
    }

    fn describe(&self, details: &mut Details) {
        match (&self.search, &self.primal) {
            (Some(search), _) => search.describe(details),
            (None, Some(primal)) => details.notes.extend(note_of(records_of(primal))),
            (None, None) => {}
        }
        if let Some(parts) = &self.parts {
            parts.describe(details);
        }
    }
}

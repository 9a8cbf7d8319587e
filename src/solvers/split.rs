//! Solves a problem's islands apart, side by side on the threads.
//!
//! Each *part*, which is one island or a few small ones, has a solve of its own, with its own step
//! lengths and weights. So a hard island neither slows the others nor pays for their steps. One
//! iteration is one step of every part that is not yet solved.

use rayon::prelude::*;
use self_cell::self_cell;

use super::{Cadence, Details, Progress, Settings, Solve, Started, Stop, Task};
use crate::kernels::{has_threads, on_this_thread};
use crate::problems::{Judge, Measure, Problem, Subproblem, Work};

/// Islands are joined until a part has this many rows. A smaller part would take longer to set up
/// than to solve.
const FEWEST_ROWS_IN_PART: usize = 96;
/// A problem stays whole if one part has more than this share of its rows.
const LARGEST_SHARE_OF_ONE_PART: f64 = 0.8;
/// A part whose steps are cheap is judged after this many of them.
const CHEAP_STEPS_PER_JUDGING: u64 = 16;
/// If all parts are solved and the whole is not, they are asked for this share of their residual.
const TIGHTENING: f64 = 0.1;

/// A solve that any thread can advance.
pub(super) type SendSolve<'a> = Box<dyn Solve + Send + 'a>;

/// A method that can take a problem's parts one by one.
pub(super) trait PartMethod: Sync {
    fn start_part<'a>(&self, task: &Task<'a>) -> Result<SendSolve<'a>, Stop>;
}

/// Starts the method on each part, or on the whole problem if splitting it would gain nothing.
pub(super) fn start_by_islands<'a>(
    method: &'a dyn PartMethod,
    task: &Task<'a>,
) -> Result<Started<'a>, Stop> {
    let solve: SendSolve<'a> = match parts_of(task.problem) {
        Some(parts) => Box::new(SplitSolve::new(method, task, task.guess, parts)?),
        None => method.start_part(task)?,
    };
    Ok(Started::Stepwise(solve))
}

/// `None` if the problem is to stay whole.
pub(super) fn parts_of(problem: &Problem) -> Option<Vec<Subproblem>> {
    if problem.rows() < 2 * FEWEST_ROWS_IN_PART {
        return None;
    }
    let mut parts: Vec<Vec<usize>> = Vec::new();
    let mut rows_in_last = FEWEST_ROWS_IN_PART;
    let mut most_rows = 0;
    for island in problem.islands() {
        if rows_in_last >= FEWEST_ROWS_IN_PART {
            parts.push(Vec::new());
            rows_in_last = 0;
        }
        rows_in_last += island
            .iter()
            .map(|&block| problem.blocks()[block].rows())
            .sum::<usize>();
        most_rows = most_rows.max(rows_in_last);
        parts.last_mut()?.extend(island);
    }
    if most_rows as f64 > LARGEST_SHARE_OF_ONE_PART * problem.rows() as f64 {
        return None;
    }
    for part in &mut parts {
        part.sort_unstable();
    }
    problem.subproblems(&parts).ok()
}

/// All that a part's task refers to.
struct PartInput {
    subproblem: Subproblem,
    /// The same problem, with a count of work that is not the solver's.
    judged_problem: Problem,
    guess: Option<Vec<f64>>,
    settings: Settings,
}

struct PartState<'a> {
    task: Task<'a>,
    judge: Judge<'a>,
    /// `None` for as long as the guess is good enough.
    solve: Option<SendSolve<'a>>,
    impulses: Vec<f64>,
    /// When it was last judged.
    residual: f64,
    steps: u64,
    /// Why its method has ended.
    stop: Option<Stop>,
}

self_cell!(
    struct Part {
        owner: PartInput,
        #[not_covariant]
        dependent: PartState,
    }
);

impl Part {
    fn of(subproblem: Subproblem, whole: &Task<'_>, guess: Option<&[f64]>) -> Self {
        let pick = |guess: &[f64]| subproblem.rows.iter().map(|&row| guess[row]).collect();
        let input = PartInput {
            guess: guess.map(pick),
            judged_problem: subproblem.problem.with_own_count(),
            subproblem,
            // The published measures do not split into those of parts.
            settings: Settings {
                measure: Measure::Scaled,
                ..whole.settings.clone()
            },
        };
        Self::new(input, |input| {
            let task = Task {
                problem: &input.subproblem.problem,
                model: whole.model,
                guess: input.guess.as_deref(),
                settings: &input.settings,
                deadline: whole.deadline,
            };
            let judge = Judge::new(&input.judged_problem, task.model, Measure::Scaled);
            let impulses = task.initial_impulses();
            PartState {
                residual: judge.residual(&impulses),
                task,
                judge,
                solve: None,
                impulses,
                steps: 0,
                stop: None,
            }
        })
    }

    fn needs_step(&self, goal: f64) -> bool {
        self.with_dependent(|_, state| state.stop.is_none() && state.residual > goal)
    }
}

impl PartState<'_> {
    fn start(&mut self, method: &dyn PartMethod) {
        match method.start_part(&self.task) {
            Ok(solve) => self.solve = Some(solve),
            Err(stop) => self.stop = Some(stop),
        }
    }

    fn step(&mut self, method: &dyn PartMethod, goal: f64) {
        if self.solve.is_none() {
            self.start(method);
        }
        let Some(solve) = &mut self.solve else {
            return;
        };
        if let Progress::Ended { stop, .. } = solve.advance(1) {
            self.stop = Some(stop);
        }
        self.steps += 1;
        let is_cheap = solve.cadence() == Cadence::Sweeps;
        if solve.has_estimate()
            && let Some(divisor) = self.judge.scaled_divisor()
        {
            self.residual = solve.estimate_error() / divisor;
        } else if self.stop.is_some()
            || !is_cheap
            || self.steps.is_multiple_of(CHEAP_STEPS_PER_JUDGING)
        {
            solve.copy_impulses(&mut self.impulses);
            self.residual = self.judge.screened_residual(&self.impulses, goal);
        }
    }
}

pub(super) struct SplitSolve<'a> {
    method: &'a dyn PartMethod,
    task: Task<'a>,
    parts: Vec<Part>,
    /// A part with no more residual than this takes no step. Its residual is relative to its own
    /// load, so if all parts meet a tolerance, the whole nearly always does.
    goal: f64,
    /// What has been counted on the whole problem.
    counted: Work,
}

impl<'a> SplitSolve<'a> {
    /// Fails if the method refuses a part.
    pub fn new(
        method: &'a dyn PartMethod,
        task: &Task<'a>,
        guess: Option<&[f64]>,
        parts: Vec<Subproblem>,
    ) -> Result<Self, Stop> {
        let mut solve = Self {
            method,
            task: *task,
            parts: parts
                .into_iter()
                .map(|part| Part::of(part, task, guess))
                .collect(),
            goal: task.settings.tolerance,
            counted: Work::default(),
        };
        solve.for_each_unsolved(|state| state.start(method));
        let refusal = solve
            .parts
            .iter()
            .find_map(|part| part.with_dependent(|_, state| state.stop.clone()));
        match refusal {
            Some(stop) => Err(stop),
            None => Ok(solve),
        }
    }

    /// Parts that are left when time runs out are passed over.
    fn for_each_unsolved(&mut self, work: impl Fn(&mut PartState<'_>) + Sync) {
        let interruption = self.task.interruption();
        let work_on = |part: &mut &mut Part| {
            if !interruption.is_due() {
                part.with_dependent_mut(|_, state| work(state));
            }
        };
        let parts = self.parts.iter_mut();
        let mut unsolved: Vec<&mut Part> =
            parts.filter(|part| part.needs_step(self.goal)).collect();
        if unsolved.len() > 1 && has_threads() {
            unsolved
                .par_iter_mut()
                .for_each(|part| on_this_thread(|| work_on(part)));
        } else {
            unsolved.iter_mut().for_each(work_on);
        }
        self.count_work();
    }

    /// A part's product or factorisation counts as its share of the rows.
    fn count_work(&mut self) {
        let whole = self.task.problem;
        let mut by_rows = Work::default();
        for part in &self.parts {
            let problem = &part.borrow_owner().subproblem.problem;
            by_rows.products += problem.work().products * problem.rows() as u64;
            by_rows.factorizations += problem.work().factorizations * problem.rows() as u64;
        }
        let total = Work::new(
            by_rows.products.div_ceil(whole.rows() as u64),
            by_rows.factorizations.div_ceil(whole.rows() as u64),
        );
        whole.count_products(total.products - self.counted.products);
        whole.count_factorizations(total.factorizations - self.counted.factorizations);
        self.counted = total;
    }

    fn has_unsolved_part(&self) -> bool {
        self.parts.iter().any(|part| part.needs_step(self.goal))
    }

    fn iterate(&mut self) -> Option<Stop> {
        if !self.has_unsolved_part() {
            let worst = self.worst_part()?;
            if worst.stop.is_some() {
                return worst.stop;
            }
            if worst.residual == 0.0 {
                return Some(Stop::finished("every island is solved exactly"));
            }
            self.goal = TIGHTENING * worst.residual;
        }
        let (method, goal) = (self.method, self.goal);
        self.for_each_unsolved(|state| state.step(method, goal));
        None
    }

    fn worst_part(&self) -> Option<PartOutcome> {
        let outcomes = self.parts.iter().map(|part| {
            part.with_dependent(|_, state| PartOutcome {
                residual: state.residual,
                stop: state.stop.clone(),
            })
        });
        outcomes.max_by(|first, second| first.residual.total_cmp(&second.residual))
    }
}

struct PartOutcome {
    residual: f64,
    stop: Option<Stop>,
}

impl Solve for SplitSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || self.iterate())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        for part in &mut self.parts {
            part.with_dependent_mut(|input, state| {
                if let Some(solve) = &mut state.solve {
                    solve.copy_impulses(&mut state.impulses);
                }
                for (&row, &impulse) in input.subproblem.rows.iter().zip(&state.impulses) {
                    impulses[row] = impulse;
                }
            });
        }
    }

    fn hidden_state(&self) -> Vec<f64> {
        let mut all = Vec::new();
        for part in &self.parts {
            part.with_dependent(|_, state| {
                all.extend(state.solve.iter().flat_map(|solve| solve.hidden_state()));
            });
        }
        all
    }

    fn cadence(&self) -> Cadence {
        let of_part =
            |part: &Part| part.with_dependent(|_, state| Some(state.solve.as_ref()?.cadence()));
        self.parts
            .iter()
            .find_map(of_part)
            .unwrap_or(Cadence::EveryIteration)
    }

    /// The notes are those of the part that took the most steps.
    fn describe(&self, details: &mut Details) {
        let steps_of = |part: &&Part| part.with_dependent(|_, state| state.steps);
        let parts = self.parts.len();
        details
            .notes
            .push(format!("its islands were solved apart, in {parts} parts"));
        let mut of_part = Details::default();
        if let Some(part) = self.parts.iter().max_by_key(steps_of) {
            part.with_dependent(|_, state| {
                if let Some(solve) = &state.solve {
                    solve.describe(&mut of_part);
                }
            });
        }
        for note in of_part.notes {
            details.notes.push(format!("in the slowest part, {note}"));
        }
    }
}

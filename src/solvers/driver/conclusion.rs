//! The verdict on a run that has ended.

use std::time::Instant;

use super::state::RunState;
use crate::problems::Work;
use crate::solvers::run::with_obstacle;
use crate::solvers::{Details, HistoryPoint, Status, Stop, ray};

/// All that the driver has to say of a run.
pub(in crate::solvers) struct Conclusion {
    pub status: Status,
    /// Why it is not solved; `None` if it is.
    pub reason: Option<String>,
    pub is_machine_fault: bool,
    pub impulses: Vec<f64>,
    pub velocities: Vec<f64>,
    /// When the solver reached those impulses, and what the judge finds in them.
    pub answer: HistoryPoint,
    /// The earliest iterate that only the cross-check failed.
    pub natural_pass: Option<HistoryPoint>,
    pub history: Vec<HistoryPoint>,
    pub setup_seconds: f64,
    pub judge_seconds: f64,
    pub work: Work,
    pub work_is_partial: bool,
    pub details: Details,
}

impl Conclusion {
    /// The run is solved if the judge accepts its answer, and otherwise has the status of `stop`.
    pub(super) fn of(mut state: RunState<'_>, stop: Stop) -> Self {
        let begun = Instant::now();
        let stop = ray::check_claim(stop, &state.task);
        let mut answer = state.history_point(&state.answer);
        // A program does its work out of sight, so even one of no iterations may have done some.
        let did_nothing = answer.iteration == 0 && state.details.process.is_none();
        let knows_work = state.work.is_counted() || did_nothing;
        answer.work = knows_work.then_some(state.work);
        if !knows_work {
            for point in state.history.iter_mut().chain(&mut state.natural_pass) {
                point.work = None;
            }
        }
        if state.task.settings.history && !stop.status.declined() {
            let history = &mut state.history;
            history.retain(|point| point.iteration < answer.iteration);
            history.push(answer);
        }

        // A solver that refused or crashed earns no credit for a guess that happens to pass.
        let may_be_solved = !stop.status.declined() && stop.status != Status::Crashed;
        let mut status = Status::Solved;
        let mut reason = None;
        if !(may_be_solved && state.answer_passes()) {
            status = stop.status;
            reason = Some(reason_for_failure(&state, &stop));
        }

        if state.details.process.is_none() {
            state.details.process = stop.process;
        }
        Self {
            status,
            is_machine_fault: reason.is_some() && stop.is_machine_fault,
            reason,
            impulses: state.answer.impulses,
            velocities: state.answer.velocities,
            answer,
            natural_pass: state.natural_pass,
            history: state.history,
            setup_seconds: state.setup_seconds.min(answer.seconds),
            judge_seconds: state.judge_seconds + begun.elapsed().as_secs_f64(),
            work: state.work,
            work_is_partial: state.work_is_partial,
            details: state.details,
        }
    }
}

/// Why the run ended, and what keeps its answer from passing if the residual does not show that.
fn reason_for_failure(state: &RunState<'_>, stop: &Stop) -> String {
    let has_answer = !stop.status.declined() && !stop.status.broke_down();
    let tolerance = state.task.settings.tolerance;
    match state.answer.residual.obstacle(tolerance) {
        Some(obstacle) if has_answer => with_obstacle(&stop.reason, &obstacle),
        _ => stop.reason.clone(),
    }
}

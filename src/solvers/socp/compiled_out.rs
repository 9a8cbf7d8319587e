//! `socp` in a build without the feature `clarabel`.

use crate::solvers::{Started, Status, Stop, Task};

pub(super) const IS_AVAILABLE: bool = false;

/// Refuses every problem, and says how to get the solver.
pub(super) fn start<'a>(_task: &Task<'a>) -> Result<Started<'a>, Stop> {
    Err(Stop::new(
        Status::Unsupported,
        "Clarabel was compiled out of this build of conebench; build it again with \
         `--features clarabel`, or use ipm",
    ))
}

#[cfg(test)]
mod tests {
    use crate::problems::ProblemFile;
    use crate::solvers::{Registry, Settings, Status};

    #[test]
    fn a_run_says_how_to_build_the_solver() {
        let file = ProblemFile::parse(r#"{"blocks": ["unilateral"], "N": [[1]], "r": [-1]}"#);
        let mut socp = Registry::standard().contender("socp").unwrap();
        let outcome = socp.run(&file.unwrap().problem, &Settings::default());
        let run = outcome.unwrap().run;
        assert_eq!(run.status, Status::Unsupported);
        assert!(run.reason.unwrap().contains("--features clarabel"));
    }
}

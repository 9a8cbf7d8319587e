//! An earlier name.

#[deprecated(note = "use Problem::islands")]
pub(crate) fn of_problem(problem: &super::Problem) -> Vec<Vec<usize>> {
    problem.islands()
}

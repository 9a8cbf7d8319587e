//! Races the multifrontal LU against faer's sparse LU, on the matrices that `admm`, `ipm` and
//! `newton` factor:
//!
//! ```text
//! cargo test --release --lib race -- --ignored --nocapture
//! ```
//!
//! It asserts the accuracy and only prints the times. Both run on one thread, with their analysis
//! and their memory kept from one factorisation to the next. Wherever there is a choice, faer has
//! the advantage: it is given its matrix ready, without the entries that happen to be zero, and
//! the faster of its two algorithms counts. The multifrontal time includes forming the matrix.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::lu::{LuSymbolicParams, NumericLu, factorize_symbolic_lu};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Conj, MatMut, Par};

use super::factorization::Factorization;
use super::frontal::AssemblyTree;
use super::scaled::ScaledProblem;
use super::test_problems::TestTask;
use crate::problems::slices::{difference, max_abs};
use crate::problems::{FrictionModel, ProblemFile, SparseMatrix};
use crate::solvers::Solve;
use crate::solvers::admm::{AdmmOptions, AdmmSolve};
use crate::solvers::ipm::{FIRST_IMPULSE, IpmSolve};
use crate::solvers::newton::{FIRST_SIGMA, NewtonSolve};
use crate::solvers::progress::ProgressWatch;

/// Files and folders of files, from the project's root.
const PROBLEMS: [&str; 7] = [
    "datasets",
    "../shared/stacks/stack220.hdf5",
    "../shared/stacks/stack2000.hdf5",
    "../shared/corpus/2d",
    "../shared/corpus/3d",
    "../shared/corpus/lcp",
    "../shared/corpus/mixed",
];
/// The matrices of `ipm` and `newton` are those of this step, where the contacts' states differ.
const STEP: u32 = 10;
/// Each time is the least of at least so many runs, which take at least so long together.
const LEAST_RUNS: u32 = 3;
const LEAST_TIME: Duration = Duration::from_millis(5);
/// Above this many operations of the multifrontal LU, faer's simplicial algorithm takes far longer
/// than its supernodal one, and is not tried.
const MOST_SIMPLICIAL_FLOPS: f64 = 3e8;
/// The summary sets apart the factorisations of at least so many seconds, where a run's time goes.
const COSTLY_SECONDS: f64 = 1e-3;
/// It divides the others by size: up to this many unknowns, and above.
const SMALL_SIZE: usize = 300;
/// The backward error that the multifrontal LU must meet on the matrices of `admm`, which does not
/// refine.
const MOST_BACKWARD_ERROR: f64 = 1e-10;
/// The backward error that the multifrontal LU must meet after one round of refinement. It
/// exchanges rows only within a front, so `ipm` and `newton` refine their steps.
const MOST_REFINED_ERROR: f64 = 1e-14;

/// One LU on one matrix. The times are in seconds.
#[derive(Clone, Copy)]
struct LuTiming {
    analysis: f64,
    factorization: f64,
    solve: f64,
    backward_error: f64,
}

/// Both LUs on one matrix.
struct LuComparison {
    method: &'static str,
    unknowns: usize,
    own: LuTiming,
    faer: LuTiming,
    /// The multifrontal LU's backward error after one round of refinement.
    refined_error: f64,
}

fn least_seconds(mut work: impl FnMut()) -> f64 {
    let begun = Instant::now();
    let mut least = f64::INFINITY;
    let mut runs = 0;
    while runs < LEAST_RUNS || begun.elapsed() < LEAST_TIME {
        let started = Instant::now();
        work();
        least = least.min(started.elapsed().as_secs_f64());
        runs += 1;
    }
    least
}

/// Ax = b, with a known x of moderate size.
struct RacedSystem {
    matrix: SparseMatrix,
    right_side: Vec<f64>,
}

impl RacedSystem {
    fn new(matrix: SparseMatrix) -> Self {
        let solution: Vec<f64> = (0..matrix.rows()).map(|row| (row as f64).cos()).collect();
        Self {
            right_side: matrix.times(&solution),
            matrix,
        }
    }

    /// ‖b − Ax‖/(‖A‖‖x‖ + ‖b‖), in the maximum norm.
    fn backward_error(&self, solution: &[f64]) -> f64 {
        let row_sum = |row: usize| self.matrix.row(row).map(|(_, value)| value.abs()).sum();
        let matrix_norm = (0..self.matrix.rows()).map(row_sum).fold(0.0, f64::max);
        let residual = difference(&self.right_side, &self.matrix.times(solution));
        max_abs(&residual) / (matrix_norm * max_abs(solution) + max_abs(&self.right_side))
    }
}

/// The time of analysing the pattern that this matrix has on the nodes of this tree.
fn own_analysis_seconds(tree: &AssemblyTree, matrix: &SparseMatrix) -> f64 {
    let nodes = tree.diagonal_addresses().len();
    let sizes: Vec<usize> = (0..nodes).map(|node| tree.size_of(node)).collect();
    let mut owners = vec![0; tree.unknowns()];
    for node in 0..nodes {
        owners[tree.unknowns_of(node)].fill(node);
    }
    let entries = matrix.triplets();
    let couplings: BTreeSet<_> = entries.map(|(i, j, _)| (owners[i], owners[j])).collect();
    let couplings = Vec::from_iter(couplings);
    least_seconds(|| {
        let tree = AssemblyTree::new(&sizes, &couplings).unwrap();
        for &(row, column) in &couplings {
            black_box(tree.address(row, column));
        }
    })
}

fn time_faer(system: &RacedSystem, algorithm: SupernodalThreshold) -> LuTiming {
    let size = system.matrix.rows();
    let entries = system.matrix.triplets();
    let entries: Vec<_> = entries
        .map(|(i, j, value)| Triplet::new(i, j, value))
        .collect();
    let matrix = SparseColMat::<usize, f64>::try_new_from_triplets(size, size, &entries).unwrap();
    let parameters = LuSymbolicParams {
        supernodal_flop_ratio_threshold: algorithm,
        ..Default::default()
    };
    let analyse = || factorize_symbolic_lu(matrix.symbolic(), parameters).unwrap();
    let analysis = least_seconds(|| drop(black_box(analyse())));

    let symbolic = analyse();
    let scratch = symbolic.factorize_numeric_lu_scratch::<f64>(Par::Seq, Default::default());
    let mut memory =
        MemBuffer::new(scratch.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq)));
    let stack = MemStack::new(&mut memory);
    let mut numeric = NumericLu::new();
    let a = matrix.as_ref();
    let factorization = least_seconds(|| {
        let lu =
            symbolic.factorize_numeric_lu(&mut numeric, a, Par::Seq, stack, Default::default());
        lu.unwrap();
    });

    let lu = symbolic.factorize_numeric_lu(&mut numeric, a, Par::Seq, stack, Default::default());
    let lu = lu.unwrap();
    let mut solution = vec![0.0; size];
    let solve = least_seconds(|| {
        solution.copy_from_slice(&system.right_side);
        let column = MatMut::from_column_major_slice_mut(&mut solution, size, 1);
        lu.solve_in_place_with_conj(Conj::No, column, Par::Seq, stack);
    });
    LuTiming {
        analysis,
        factorization,
        solve,
        backward_error: system.backward_error(&solution),
    }
}

/// Races on the system that a method has factored last.
fn compare(
    method: &'static str,
    scaled: &Arc<ScaledProblem<'_>>,
    last: &Factorization<'_>,
) -> LuComparison {
    let tree = scaled.form.tree();
    let unknowns = tree.unknowns();
    let mut own_lu = Factorization::new(scaled);
    own_lu.assemble(last.coefficients.clone());
    let matrix = SparseMatrix::assemble(unknowns, unknowns, own_lu.factors.triplets());
    let system = RacedSystem::new(matrix);

    let mut solution = vec![0.0; unknowns];
    let own = LuTiming {
        analysis: own_analysis_seconds(tree, &system.matrix),
        factorization: least_seconds(|| own_lu.factor(last.coefficients.clone()).unwrap()),
        solve: least_seconds(|| {
            solution.copy_from_slice(&system.right_side);
            own_lu.factors.solve(&mut solution);
        }),
        backward_error: system.backward_error(&solution),
    };
    let mut correction = difference(&system.matrix.times(&solution), &system.right_side);
    own_lu.factors.solve(&mut correction);
    let refined_error = system.backward_error(&difference(&solution, &correction));

    let mut faer = time_faer(&system, SupernodalThreshold::FORCE_SUPERNODAL);
    if tree.flops() <= MOST_SIMPLICIAL_FLOPS {
        let simplicial = time_faer(&system, SupernodalThreshold::FORCE_SIMPLICIAL);
        if simplicial.factorization < faer.factorization {
            faer = simplicial;
        }
    }
    LuComparison {
        method,
        unknowns,
        own,
        faer,
        refined_error,
    }
}

fn compare_on(path: &Path) -> [LuComparison; 3] {
    let problem = ProblemFile::read(path).unwrap().problem;
    let task = TestTask::new(problem, FrictionModel::COULOMB);
    let scaled = task.scaled();
    let watch = || ProgressWatch::of_halving(STEP);
    let admm = AdmmSolve::new(Arc::clone(&scaled), None, AdmmOptions::DEFAULT).unwrap();
    let mut ipm = IpmSolve::new(Arc::clone(&scaled), FIRST_IMPULSE, watch());
    ipm.advance(STEP.into());
    let mut newton = NewtonSolve::new(Arc::clone(&scaled), None, FIRST_SIGMA, watch());
    newton.advance(STEP.into());
    [
        compare("admm", &scaled, &admm.shifted_system),
        compare("ipm", &scaled, ipm.jacobian()),
        compare("newton", &scaled, &newton.jacobian),
    ]
}

fn problem_files() -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in PROBLEMS.map(PathBuf::from) {
        if path.is_file() {
            files.push(path);
            continue;
        }
        for entry in std::fs::read_dir(&path).unwrap() {
            let file = entry.unwrap().path();
            if file
                .extension()
                .is_some_and(|end| end == "dat" || end == "hdf5")
            {
                files.push(file);
            }
        }
    }
    files.sort();
    files
}

/// Prints the geometric mean, the least and the largest of faer's time over the multifrontal one's.
fn print_ratios(phase: &str, comparisons: &[&LuComparison], seconds: fn(&LuTiming) -> f64) {
    let mut ratios = Vec::new();
    for comparison in comparisons {
        ratios.push(seconds(&comparison.faer) / seconds(&comparison.own));
    }
    ratios.sort_by(f64::total_cmp);
    let logarithms: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    let mean = (logarithms / ratios.len() as f64).exp();
    let least = ratios[0];
    let largest = ratios[ratios.len() - 1];
    println!("  {phase:<14} {mean:5.2}  (from {least:.2} to {largest:.2})");
}

fn print_summary(title: &str, comparisons: &[&LuComparison]) {
    println!("{title}: {} matrices", comparisons.len());
    print_ratios("analysis", comparisons, |timing| timing.analysis);
    print_ratios("factorisation", comparisons, |timing| timing.factorization);
    print_ratios("solve", comparisons, |timing| timing.solve);
    let mut own_error = 0.0_f64;
    let mut faer_error = 0.0_f64;
    for comparison in comparisons {
        own_error = own_error.max(comparison.own.backward_error);
        faer_error = faer_error.max(comparison.faer.backward_error);
    }
    println!("  largest backward error {own_error:.1e}, and faer's {faer_error:.1e}");
}

fn print_row(path: &Path, comparison: &LuComparison) {
    let LuComparison { own, faer, .. } = comparison;
    println!(
        "{:<6} {:>8} {:>9.3} {:>8.2} {:>8.2} {:>8.2} {:>9.1e} {:>9.1e}  {}",
        comparison.method,
        comparison.unknowns,
        1e3 * own.factorization,
        faer.analysis / own.analysis,
        faer.factorization / own.factorization,
        faer.solve / own.solve,
        own.backward_error,
        faer.backward_error,
        path.display(),
    );
}

#[test]
#[ignore = "needs ../shared, and an optimised build for its times"]
fn race_the_multifrontal_lu_against_faers() {
    println!("Each ratio is faer's time over the multifrontal LU's.");
    println!("method unknowns factor/ms analysis   factor    solve own error faer's error");
    let mut comparisons = Vec::new();
    for path in problem_files() {
        for comparison in compare_on(&path) {
            print_row(&path, &comparison);
            comparisons.push(comparison);
        }
    }
    let (costly, cheap): (Vec<_>, Vec<_>) = comparisons
        .iter()
        .partition(|found| found.own.factorization >= COSTLY_SECONDS);
    let (small, large): (Vec<_>, Vec<_>) = cheap
        .into_iter()
        .partition(|found| found.unknowns <= SMALL_SIZE);
    print_summary(&format!("{COSTLY_SECONDS} s or more"), &costly);
    print_summary(&format!("others over {SMALL_SIZE} unknowns"), &large);
    print_summary(&format!("up to {SMALL_SIZE} unknowns"), &small);
    for comparison in &comparisons {
        assert!(comparison.refined_error < MOST_REFINED_ERROR);
        if comparison.method == "admm" {
            assert!(comparison.own.backward_error < MOST_BACKWARD_ERROR);
        }
    }
}

//! The commands as library calls: the same answers as the program, cancellation and bad requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use conebench::commands::check::{Change, Check};
use conebench::commands::compare::Compare;
use conebench::commands::run::{Campaign, Placement};
use conebench::commands::solve::Solve;
use conebench::{
    Bench, Cancellation, Error, Input, Method, Observer, Registry, Results, Solver, SparseMatrix,
    Started, Status, Stop, Task,
};

use crate::support::{AssertText, CONTACT_DAT, TestDir, one_contact};

/// Cancels the work just before the run with this number, counted from 0.
struct CancelBefore {
    run: u64,
    seen: AtomicU64,
    cancellation: Cancellation,
}

impl Observer for CancelBefore {
    fn progress(&self, _done: u64, _total: u64, _next: &str) {
        if self.seen.fetch_add(1, Ordering::Relaxed) == self.run {
            self.cancellation.cancel();
        }
    }
}

fn cancelled_before(run: u64, bench: &Bench) -> Bench {
    let cancellation = Cancellation::default();
    let observer = CancelBefore {
        run,
        seen: AtomicU64::new(0),
        cancellation: cancellation.clone(),
    };
    bench
        .clone()
        .with_cancellation(cancellation)
        .with_observer(Arc::new(observer))
}

fn two_contacts() -> [Input; 2] {
    [
        Input::in_memory("sliding", one_contact(0.5, [-1.0, 2.0, 0.0])),
        Input::in_memory("sticking", one_contact(0.5, [-1.0, 0.2, 0.0])),
    ]
}

const SUITE: &str = "problems = ['forklift']\nsolvers = ['pgs', 'pgj', 'nsgs']\nmax_iter = 30\n";

#[test]
fn a_comparison_gives_what_the_program_gives() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift -s pgs -s newton --max-iter 40 --out program");
    let mut compare = Compare::new(["forklift"], ["pgs", "newton"]);
    compare.limits.max_iterations = Some(40);
    let library = compare.run(&Bench::default()).unwrap();
    let program = Results::read(dir.path("program")).unwrap();
    assert!(library.page.is_none());
    assert_eq!(library.results.runs.len(), 2);
    for (ours, theirs) in library.results.runs.iter().zip(&program.runs) {
        assert_eq!(ours.run.iterations, theirs.run.iterations);
        assert_eq!(ours.run.assessment.residual, theirs.run.assessment.residual);
    }
}

#[test]
fn a_cancelled_comparison_keeps_its_whole_problems_only() {
    let dir = TestDir::new();
    let mut compare = Compare::new(two_contacts(), ["nsgs", "newton"]);
    compare.out = Some(dir.path("report"));
    let ending = compare.run(&cancelled_before(3, &Bench::default()));
    assert!(matches!(ending, Err(Error::Cancelled)));
    let kept = Results::read(dir.path("report")).unwrap();
    assert_eq!(kept.runs.len(), 2);
    let page = dir.read_text("report/index.md");
    assert!(page.contains("sliding") && !page.contains("sticking ("));
    for record in &kept.runs {
        assert_eq!(record.problem, "sliding");
        assert_eq!(record.run.status, Status::Solved);
    }
}

#[test]
fn cancelling_ends_a_solve_that_has_no_limit() {
    let cancellation = Cancellation::default();
    let bench = Bench::default().with_cancellation(cancellation.clone());
    let mut solve = Solve::new("forklift", "pgj");
    solve.limits.tolerance = Some(0.0);
    solve.limits.max_iterations = Some(u64::MAX);
    let solving = std::thread::spawn(move || solve.run(&bench));
    std::thread::sleep(std::time::Duration::from_millis(300));
    cancellation.cancel();
    assert!(matches!(solving.join().unwrap(), Err(Error::Cancelled)));
    // Another bench knows nothing of it.
    let other = Solve::new(one_contact(0.5, [-1.0, 2.0, 0.0]), "nsgs").run(&Bench::default());
    assert_eq!(other.unwrap().record.run.status, Status::Solved);
}

#[test]
fn a_cancelled_campaign_resumes_on_its_own_bench_and_on_no_other() {
    let dir = TestDir::new();
    dir.write("suite.toml", SUITE);
    let campaign = Campaign::new(dir.path("suite.toml"), dir.path("campaign"));
    let bench = Bench::default();
    let ending = campaign.run(&cancelled_before(2, &bench));
    assert!(matches!(ending, Err(Error::Cancelled)));
    assert_eq!(campaign.run(&bench).unwrap().executed, 1);
    // Nothing tells whether another bench has the same solvers under these names.
    assert_eq!(campaign.run(&Bench::default()).unwrap().executed, 3);
}

#[test]
fn a_campaign_with_a_worker_shares_its_runs_with_the_program() {
    let dir = TestDir::new();
    dir.write("suite.toml", SUITE);
    let campaign = Campaign::new(dir.path("suite.toml"), dir.path("campaign"));
    let bench = Bench::default().with_worker(env!("CARGO_BIN_EXE_conebench"));
    assert_eq!(campaign.run(&bench).unwrap().executed, 3);
    let again = dir.run_ok("run suite.toml --out campaign");
    assert!(again.stderr.starts_with("0 runs done"), "{}", again.stderr);
}

#[test]
fn problems_in_memory_are_gated_by_their_results_files() {
    let dir = TestDir::new();
    let bench = Bench::default();
    for (folder, spec) in [
        ("old", "pgs:label=mine"),
        ("new", "pgs:omega=0.3,label=mine"),
    ] {
        let mut compare = Compare::new(two_contacts(), [spec]);
        compare.out = Some(dir.path(folder));
        compare.run(&bench).unwrap();
    }
    let mut check = Check::new(dir.path("old"));
    check.results = Some(dir.path("new"));
    let outcome = check.run(&bench).unwrap();
    assert!(!outcome.passed);
    assert_eq!(outcome.runs[0].findings[0].kind, Change::MoreIterations);
}

#[test]
fn results_that_are_written_elsewhere_still_lead_to_their_problems() {
    let dir = TestDir::new();
    dir.write("p.dat", CONTACT_DAT);
    dir.run_ok("compare p.dat -s pgs --out report");
    std::fs::create_dir_all(dir.path("far/away")).unwrap();
    let results = Results::read(dir.path("report")).unwrap();
    results.write(dir.path("far/away")).unwrap();
    // The tests' own working folder has no p.dat.
    let outcome = Check::new(dir.path("far/away")).run(&Bench::default());
    assert!(outcome.unwrap().passed);
}

#[test]
fn a_worker_that_is_none_or_lacks_the_solver_is_an_error_and_no_fault_of_the_problem() {
    let dir = TestDir::new();
    dir.write(
        "suite.toml",
        "problems = ['forklift']\nsolvers = ['mine']\n",
    );
    let campaign = Campaign::new(dir.path("suite.toml"), dir.path("campaign"));
    let mut registry = Registry::standard();
    let method = Method::new("mine", "", |_| Ok(Box::new(Idle)));
    registry.add(method).unwrap();
    for (program, words) in [
        (env!("CARGO_BIN_EXE_conebench"), "has other solvers"),
        ("/bin/true", "did not answer as a worker"),
    ] {
        let bench = Bench::new(registry.clone()).with_worker(program);
        assert_refused(campaign.run(&bench), words);
    }
}

struct Idle;

impl Solver for Idle {
    fn iteration(&self) -> &str {
        "step"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        Err(Stop::finished("it does nothing"))
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    match result {
        Ok(_) => panic!("the request was not refused for `{words}`"),
        Err(error) => error.to_string().assert_contains(words),
    }
}

#[test]
fn requests_that_cannot_be_honoured_are_refused() {
    let dir = TestDir::new();
    let bench = Bench::default();

    let mut compare = Compare::new(two_contacts(), ["pgs"]);
    compare.repeats = 0;
    assert_refused(compare.run(&bench), "--repeats");

    assert_refused(SparseMatrix::from_triplets(usize::MAX, 1, []), "memory");

    let named_twin = |mu| Input::in_memory("twin", one_contact(mu, [-1.0, 2.0, 0.0]));
    let compare = Compare::new([named_twin(0.1), named_twin(0.2)], ["pgs"]);
    assert_refused(compare.run(&bench), "two problems are named `twin`");

    let mut solve = Solve::new(one_contact(0.5, [-1.0, 2.0, 0.0]), "pgs");
    solve.guess = Some(vec![1.0].into());
    assert_refused(solve.run(&bench), "3 rows");

    dir.write("suite.toml", SUITE);
    let mut campaign = Campaign::new(dir.path("suite.toml"), dir.path("campaign"));
    campaign.placement = Placement::Slurm;
    assert_refused(campaign.run(&bench), "with_worker");
    campaign.placement = Placement::Here;
    campaign.memory_limit_mib = Some(100);
    assert_refused(campaign.run(&bench), "with_worker");
}

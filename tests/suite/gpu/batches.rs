//! Many problems at once, each against the same solver alone and against the processor.

use conebench::commands::solve::Answer;
use conebench::commands::solve_batch::SolveBatch;
use conebench::{Bench, Block, Problem, SparseMatrix, Status};
use rand::{RngExt, SeedableRng};

use super::adapter::has_adapter;
use crate::support::{
    AssertText, TestDir, WiderKinds, dataset, diagonal_matrix, distance, infeasible_contact,
    limits, norm, parse_problem, random_problem, random_wider_problem, solve_with,
};

fn solve_batch(problems: &[Problem], spec: &str, tolerance: f64, sweeps: u64) -> Vec<Answer> {
    let mut request = SolveBatch::new(problems.to_vec(), spec);
    request.limits.tolerance = Some(tolerance);
    request.limits.max_iterations = Some(sweeps);
    request.run(&Bench::default()).unwrap()
}

/// A wall of 5 by 5 balls with random masses and speeds. Each touches the ball or the floor below
/// it, and the ball or the post on its left: 50 contacts.
fn wall_of_balls(seed: u64) -> Problem {
    const SIDE: usize = 5;
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
    let mut masses = Vec::new();
    let mut momentum = Vec::new();
    let mut entries = Vec::new();
    let mut row = 0;
    for ball in 0..SIDE * SIDE {
        let mass = random.random_range(0.5..2.0);
        masses.extend([mass, mass, mass, 0.4 * mass, 0.4 * mass, 0.4 * mass]);
        momentum.extend([(); 6].map(|()| mass * random.random_range(-1.0..0.3)));
        let left = (ball % SIDE > 0).then(|| ball - 1);
        for (normal, other) in [(0, left), (2, ball.checked_sub(SIDE))] {
            let [tangent, binormal] = [(normal + 1) % 3, (normal + 2) % 3];
            for (body, sign) in other
                .map(|other| (other, -1.0))
                .into_iter()
                .chain([(ball, 1.0)])
            {
                let first = 6 * body;
                entries.push((first + normal, row, sign));
                entries.push((first + tangent, row + 1, sign));
                entries.push((first + binormal, row + 2, sign));
                entries.push((first + 3 + binormal, row + 1, -1.0));
                entries.push((first + 3 + tangent, row + 2, 1.0));
            }
            row += 3;
        }
    }
    let directions = SparseMatrix::from_triplets(masses.len(), row, entries).unwrap();
    let blocks = vec![Block::Contact(random.random_range(0.1..0.6)); row / 3];
    let mass = diagonal_matrix(&masses);
    Problem::matrix_free(blocks, mass, &directions, momentum, vec![0.0; row]).unwrap()
}

#[test]
fn thousands_of_problems_of_fifty_contacts_take_few_dispatches_and_have_the_processors_iterates() {
    if !has_adapter() {
        return;
    }
    let problems: Vec<Problem> = (0..4096).map(wall_of_balls).collect();
    assert_eq!(problems[0].contacts(), 50);
    let answers = solve_batch(&problems, "ansgs-gpu:law=relaxed", 1e-8, 100_000);
    for (problem, Answer { outcome, .. }) in problems.iter().zip(&answers) {
        assert_eq!(outcome.run.status, Status::Solved);
        let same_sweeps = limits(0.0, outcome.run.iterations);
        let expected = solve_with(problem, "ansgs:order=colored,law=relaxed", &same_sweeps);
        let error = distance(&outcome.impulses, &expected.impulses);
        assert!(error < 1e-10 * norm(&expected.impulses), "{error}");
    }
    let device = answers[0].outcome.run.device.as_ref().unwrap();
    assert!(device.dispatches <= 20, "{device:?}");
}

#[test]
fn each_problem_of_a_mixed_batch_ends_as_it_does_alone() {
    if !has_adapter() {
        return;
    }
    let problems = [
        wall_of_balls(0),
        random_problem(1, 30).to_assembled().unwrap(),
        parse_problem(r#"{"N": [], "r": []}"#),
        random_wider_problem(2, 12, WiderKinds::All),
        dataset("sphere-stack"),
        infeasible_contact(),
        parse_problem(r#"{"blocks": ["bilateral", "bilateral"], "N": [[1,9],[9,1]], "r": [1,0]}"#),
        random_wider_problem(3, 30, WiderKinds::Bounds),
    ];
    for spec in ["pgs-gpu", "ansgs-gpu:facets=6,precision=f32", "pgs"] {
        let answers = solve_batch(&problems, spec, 1e-6, 400);
        let mut seconds = 0.0;
        for (problem, Answer { outcome, .. }) in problems.iter().zip(&answers) {
            let alone = solve_with(problem, spec, &limits(1e-6, 400));
            let run = &outcome.run;
            assert_eq!(
                (run.status, &run.reason),
                (alone.run.status, &alone.run.reason),
                "{spec}"
            );
            assert_eq!(
                (run.iterations, outcome.work),
                (alone.run.iterations, alone.work)
            );
            assert!(outcome.impulses == alone.impulses, "{run:?}");
            seconds += run.seconds;
        }
        let batch = answers[0].outcome.run.batch.unwrap();
        assert!((seconds / batch.seconds - 1.0).abs() < 1e-9, "{batch:?}");
    }
}

#[test]
fn a_recorded_sequence_is_raced_as_one_batch_and_passes_the_gate() {
    if !has_adapter() {
        return;
    }
    let dir = TestDir::new();
    dir.run_ok("simulate sphere-stack --set bodies=8 --steps 6 --record steps");
    let line = "compare steps -s ansgs-gpu -s ansgs --batch --out c";
    dir.assert_refused(line, "--warm recorded");
    dir.assert_refused(&format!("{line} --warm none --budget 1"), "--max-iter");
    dir.run_ok(&format!("{line} --warm recorded"))
        .stdout
        .assert_contains("ansgs [batch]");
    let runs = dir.runs("c");
    assert_eq!(runs.len(), 12);
    for run in runs {
        assert_eq!(run["status"], "solved");
        assert_eq!(run["start"], "recorded");
        assert_eq!(run["batch"]["problems"], 6);
    }
    dir.read_text("c/runs.csv").assert_contains("batch.seconds");
    dir.run_ok("check c/results.json");
}

#[test]
fn a_share_of_a_batchs_time_is_never_shown_as_one_problems() {
    let dir = TestDir::new();
    let output = dir.run_ok("compare tower --grid bodies=2,4,8 -s pgs --batch --out towers");
    output.stdout.assert_contains("an equal share");
    output.stdout.assert_lacks("exponent");
    let plot = "plot towers --against bodies --out scaling.svg";
    dir.assert_refused(plot, "no times of their own");
    dir.run_ok(&format!("{plot} --cost products"));

    dir.run_ok("simulate sphere-stack --set bodies=8 --steps 3 --record steps");
    dir.run_ok("compare steps -s pgs --batch --warm none --out c");
    dir.assert_refused("plot c --out steps.svg", "no times of their own");
    // Only the total is a time; the worst step is not known.
    let table = dir.run_ok("table c").stdout;
    let row = table.lines().find(|line| line.contains("3 of 3")).unwrap();
    let is_unit = |word: &&str| ["ns", "µs", "ms", "s"].contains(word);
    assert_eq!(row.split_whitespace().filter(is_unit).count(), 1, "{row}");
}

#[test]
fn the_gate_reruns_a_batch_as_a_batch() {
    if !has_adapter() {
        return;
    }
    // Alone, a table with so many legs would take the grid, and other iterates.
    let dir = TestDir::new();
    dir.run_ok("compare 'table;legs=300' tower --batch -s pgs-gpu -s pgs --out b");
    dir.run_ok("check b/results.json --update");
    for run in dir.runs("b") {
        assert_eq!(run["batch"]["problems"], 2);
    }
    dir.run_ok("check b/results.json");
}

#[test]
fn the_time_limit_is_the_whole_batchs_on_the_processor_too() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"blocks": ["bilateral"], "N": [[1]], "r": [-1]}"#,
    );
    dir.write(
        "q.json",
        r#"{"blocks": ["bilateral"], "N": [[2]], "r": [-2]}"#,
    );
    dir.write(
        "keep.sh",
        r#"cat "$1" >> requests; echo '{"impulses": [1]}' > "$3""#,
    );
    let external = "--external 'keep=sh keep.sh {request} {problem} {solution}' -s keep";
    dir.run_ok(&format!(
        "compare p.json q.json --batch --threads 1 --time-limit 1000 {external}"
    ));
    let requests = dir.read_text("requests");
    let requests = serde_json::Deserializer::from_str(&requests).into_iter::<serde_json::Value>();
    let limits = requests.map(|request| request.unwrap()["time_limit"].as_f64().unwrap());
    let whole = limits.filter(|limit| (1500.0..=2000.0).contains(limit));
    assert_eq!(whole.count(), 2);
}

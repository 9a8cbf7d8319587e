//! `auto`, the methods under it, and the friction study that rests on them.

use conebench::Status;

use crate::support::{
    Desk, dataset, distance, limits, norm, read, shared, shared_files, small_stacks, solve,
    solve_with,
};

#[test]
fn auto_solves_the_datasets_under_both_laws() {
    for (name, law) in ["sphere-stack", "brazil-nut", "forklift"]
        .into_iter()
        .flat_map(|name| [(name, "coulomb"), (name, "relaxed")])
    {
        let run = solve(&dataset(name), &format!("auto:law={law}")).run;
        assert_eq!(run.status, Status::Solved, "{name}: {run:?}");
    }
}

#[test]
fn the_interior_point_is_more_accurate_than_clarabel_and_agrees_with_the_gradient_method() {
    let problem = dataset("sphere-stack");
    let [ipm, socp, apgd] = ["ipm:law=relaxed", "socp", "apgd"]
        .map(|spec| solve_with(&problem, spec, &limits(1e-11, 100_000)));
    assert!(
        ipm.run.assessment.residual < 0.1 * socp.run.assessment.residual,
        "{:?}",
        ipm.run
    );
    assert!(
        apgd.run.status == Status::Solved
            && distance(&ipm.velocities, &apgd.velocities) < 1e-7 * norm(problem.free_velocities())
    );
}

#[test]
fn auto_solves_redundant_boxes_with_high_friction_and_wide_mass_ratios() {
    let desk = Desk::new();
    desk.write(
        "boxes.toml",
        "steps = 8\nenvelope = 0.02\nlaw = 'coulomb'\ntolerance = 0\nstabilization = 'none'\n[parameters]\nratio = 1\n\
         [[body]]\nfixed = true\nshape = { kind = 'plane' }\n\
         [[body]]\ncount = 12\nmass = 'ratio^random(seed, i)'\nshape = { kind = 'box', size = [1, 1, 1] }\n\
         position = ['1.02 * (i % 2)', '1.02 * (floor(i / 2) % 2) + 0.03 * floor(i / 4)', '0.5 + floor(i / 4)']\n\
         velocity = ['random(seed, i + 100) - 0.5', 'random(seed, i + 200) - 0.5', 0]\n",
    );
    for (friction, ratio) in [(0.3, 1e2), (1.0, 1e6), (2.0, 1e2), (2.0, 1e6)] {
        desk.succeed(&format!(
            "simulate boxes.toml --set friction={friction} --set ratio={ratio} --export p.hdf5"
        ));
        for spec in ["auto", "auto:law=relaxed", "auto:facets=4"] {
            let run = solve(&read(&desk.path("p.hdf5")), spec).run;
            assert_eq!(run.status, Status::Solved, "{friction}, {ratio}: {run:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn auto_solves_the_corpus_and_the_stacks() {
    let unsolved = |paths: Vec<std::path::PathBuf>, spec: &str, tolerance: f64| {
        let failed = |path: &std::path::PathBuf| {
            solve_with(&read(path), spec, &limits(tolerance, 1000))
                .run
                .status
                != Status::Solved
        };
        paths.into_iter().filter(failed).collect::<Vec<_>>()
    };
    for spec in ["auto", "auto:law=relaxed"] {
        assert!(
            unsolved(shared_files("corpus/3d"), spec, 1e-8)
                .iter()
                .all(|path| path.ends_with("RockPile_tob1.dat")),
            "{spec}"
        );
        assert!(
            unsolved(shared_files("corpus/3d"), spec, 1e-12).len() <= 3,
            "{spec}"
        );
        assert!(
            unsolved(
                [shared_files("corpus/2d"), small_stacks()].concat(),
                spec,
                1e-8
            )
            .is_empty(),
            "{spec}"
        );
    }
}

#[test]
fn the_study_finds_a_sliding_contacts_closed_form() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,5,5], "mu": 0.5}"#,
    );
    let reply = desk.succeed(
        "friction p.json --facets 4,8,64 --target-error 0.004 --rotations 6 --scene incline --set steps=20 --out f",
    );
    assert!(
        reply.out.lines().any(|line| line
            .split_whitespace()
            .take(4)
            .eq(["p.json", "coulomb", "inner", "64"]))
            && reply.out.contains("Missing: 0"),
        "{}",
        reply.out
    );
    let points = desk.json("f/results.json")["problems"][0]["points"].clone();
    let errors = |facets: Option<u64>| {
        points
            .as_array()
            .unwrap()
            .iter()
            .filter(move |point| point["facets"].as_u64() == facets)
            .map(|point| point["error"].as_f64().unwrap())
    };
    // Between two edges a square has cos 45° of the cone's friction, and an octagon has an edge there.
    assert!(
        (errors(Some(4)).next().unwrap() - 0.5 * (1.0 - 0.5_f64.sqrt()) / 51.0_f64.sqrt()).abs()
            < 1e-8
    );
    assert!(
        errors(Some(8)).next().unwrap() < 1e-8
            && errors(Some(8)).nth(1).unwrap() > 1e-4
            && errors(None).all(|error| error < 1e-8)
    );
}

#[test]
#[ignore = "needs ../shared"]
fn in_one_frame_of_a_corpus_file_the_error_need_not_fall_with_the_facets() {
    let file = shared("corpus/3d/Rover11035.dat");
    let study = Desk::new()
        .run_words(&[
            "friction",
            file.to_str().unwrap(),
            "--facets",
            "4,8,16,32",
            "--rotations",
            "0",
            "--scene",
            "incline",
            "--json",
        ])
        .json();
    let error = |index: usize| {
        study["problems"][0]["points"][index]["error"]
            .as_f64()
            .unwrap()
    };
    assert!(
        (1..)
            .zip([0.29, 0.0096, 0.023, 0.023])
            .all(|(index, known)| (error(index) / known - 1.0).abs() < 0.02),
        "{study}"
    );
}

//! `simulate` as a user runs it.

use crate::support::{AssertText, TestDir, quoted, read_problem};

const HINGE: &str = "[[joint]]\nkind = 'revolute'\naxis = [0, 0, 1]\nanchor = [0, 0, 0]
    bodies = ['ground', 'ball']\n";

/// The hash of the final state that these arguments of `simulate` lead to.
fn state_hash(dir: &TestDir, arguments: &str) -> String {
    let summary = dir.run_ok(&format!("simulate {arguments} --json")).json();
    summary["state_hash"].as_str().unwrap().to_owned()
}

#[test]
fn a_seed_gives_the_same_bits_on_any_thread_count() {
    let dir = TestDir::new();
    for scene in [
        "sphere-stack --set bodies=6000 --set start=dense --steps 4",
        "sphere-stack --set bodies=5000 --steps 8",
        "forklift --set trucks=500 --steps 3 --max-iter 20",
    ] {
        let on_one_thread = state_hash(&dir, &format!("{scene} --threads 1"));
        for threads in [2, 3] {
            let hash = state_hash(&dir, &format!("{scene} --threads {threads}"));
            assert_eq!(hash, on_one_thread, "{scene}");
        }
    }
    assert_ne!(
        state_hash(&dir, "sphere-stack --steps 1 --set seed=1"),
        state_hash(&dir, "sphere-stack --steps 1 --set seed=2")
    );
}

#[test]
fn the_output_folder_and_the_exports_hold_the_run() {
    let dir = TestDir::new();
    let line = "simulate forklift --steps 20 --out o --export o/s.hdf5 --export-every 10 --json";
    let summary = dir.run_ok(line).json();
    assert_eq!(summary["bodies"], 8);
    assert_eq!(summary["bilateral_rows"], 34);
    assert_eq!(summary["steps"], 20);

    let exported = read_problem(&dir.path("o/s-000020.hdf5"));
    let contacts = summary["contacts"].as_u64().unwrap();
    assert_eq!(exported.rows() as u64, 3 * contacts + 34);
    assert_eq!(dir.read_text("o/steps.csv").lines().count(), 21);
    dir.read_text("o/scene.pvd")
        .assert_contains("vtk/step-000020.vtp");
    dir.read_text("o/vtk/step-000020.vtp")
        .assert_contains("<Polys>");
    let animation = dir.read_bytes("o/animation.gif");
    assert!(animation.starts_with(b"GIF89a"));
    for name in ["s-000010.hdf5", "frame-6.png", "history.svg", "index.html"] {
        assert!(dir.path("o").join(name).is_file(), "{name}");
    }
}

#[test]
fn a_step_that_diverges_stops_the_run_and_saves_its_problem() {
    let dir = TestDir::new();
    let output = dir.run_failing("simulate sphere-stack --set start=dense -s pgj:omega=2 --json");
    output.stderr.assert_contains("diverged");
    let summary = output.json();
    assert_eq!(summary["steps"], 0);
    let saved = quoted(summary["failed_problem"].as_str().unwrap());
    let run = dir
        .run(&format!("solve {saved} -s pgj:omega=2 --json"))
        .json();
    assert_eq!(run["status"], "diverged");
}

#[test]
fn a_printed_recipe_is_the_scene() {
    let dir = TestDir::new();
    let recipe = dir.run_ok("simulate cannonballs --print-recipe").stdout;
    dir.write("mine.toml", recipe);
    let mine = dir.run_ok("simulate mine.toml --steps 5 --json").json();
    assert_eq!(mine["bodies"], 21);
    assert_eq!(
        mine["state_hash"],
        state_hash(&dir, "cannonballs --steps 5")
    );
}

#[test]
fn a_mistake_in_a_scene_is_named_with_its_line() {
    let dir = TestDir::new();
    let ball = "[[body]]\nname = 'ball'\nshape = { kind = 'sphere', radius = 1 }\n";
    let cases = [
        (
            format!("{ball}mas = 1"),
            "line 4: mas: unknown key; did you mean `mass`",
        ),
        (format!("{ball}\nmass = -1"), "line 5: mass: it is -1"),
        (
            format!(
                "{ball}[[joint]]\nkind = 'ball'\nanchor = [0, 0, 0]\nbodies = ['ground', 'bal']"
            ),
            "line 7: bodies: there is no body `bal`",
        ),
        (
            format!("{ball}position = [0, 'widht', 0]"),
            "line 4: position: `widht`",
        ),
        (format!("stepp = 1\n{ball}"), "line 1: stepp"),
        (format!("{ball}mass = = 1"), "line 4: not valid TOML"),
        (format!("version = 2\n{ball}"), "upgrade"),
        (format!("restitution = 0.5\n{ball}"), "moreau"),
        (
            format!("{ball}damping = 3"),
            "line 4: damping: a rigid contact has none",
        ),
        (
            format!("planar = true\n{ball}torsional_friction = 1"),
            "nothing twists",
        ),
        (format!("{ball}{HINGE}limits = [0.1, 1]"), "must hold 0"),
        (format!("{ball}{HINGE}max_effort = 1"), "it limits a motor"),
        (
            format!("{ball}{HINGE}friction = 1").replace("'revolute'\naxis = [0, 0, 1]", "'ball'"),
            "only a revolute or prismatic",
        ),
    ];
    for (text, words) in cases {
        dir.write("scene.toml", text);
        dir.assert_refused("simulate scene.toml --out o", words);
    }
    dir.assert_refused(
        "simulate sphere-stack --set bodys=3",
        "did you mean `bodies`",
    );
    dir.assert_refused("simulate sphere-stack --set bodies=1e12", "must be from 0");
    dir.assert_refused("simulate sphere-stack --set start=dens", "`dense`");
    dir.assert_refused("simulate sphere-stack --set width=1", "do not fit");
}

#[test]
fn unfinished_pivoting_is_never_applied() {
    let dir = TestDir::new();
    let line = "simulate sphere-stack -s lemke:facets=4 --set bodies=40 --set start=dense \
                --steps 2 --json";
    assert!(dir.run_ok(line).json()["max_residual"].as_f64().unwrap() < 1e-8);
    dir.run_failing(&format!("{line} --max-iter 5"));
}

#[test]
fn a_formula_that_stops_being_finite_ends_the_run_and_keeps_its_report() {
    let dir = TestDir::new();
    dir.write(
        "s.toml",
        "duration = 2\n[[body]]\nname = 'kite'\nmass = 1\ninertia = 1\n\
         force = ['sqrt(0.1 - t)', 0, 0]\n",
    );
    let output = dir.run_failing("simulate s.toml --out o");
    output
        .stderr
        .assert_contains("the force of the body `kite`");
    assert!(dir.read_text("o/steps.csv").lines().count() > 9);
    dir.read_text("o/bodies.csv").assert_lacks("NaN");
}

#[test]
fn a_scenes_law_holds_for_any_solver_that_names_none() {
    let law = |flags: &str| {
        let line = format!("simulate incline --steps 1 --json {flags}");
        TestDir::new().run_ok(&line).json()["law"].clone()
    };
    assert_eq!(law("-s pgs"), "coulomb");
    assert_eq!(law("-s nsgs --set law=relaxed"), "relaxed");
    assert_eq!(law("--law relaxed"), "relaxed");
}

#[test]
fn a_parameter_may_still_have_the_name_of_a_newer_setting() {
    let dir = TestDir::new();
    dir.write(
        "s.toml",
        "gravity = [0, 0, 0]\n[parameters]\nstiffness = 1\n[[body]]\nmass = 2\ninertia = 1\n\
         force = ['stiffness', 0, 0]",
    );
    let summary = dir
        .run_ok("simulate s.toml --set stiffness=4 --json")
        .json();
    assert!((summary["kinetic_energy"].as_f64().unwrap() - 4.0).abs() < 1e-12);
}

#[test]
fn a_warning_is_on_stderr_in_the_json_and_on_the_page() {
    let dir = TestDir::new();
    dir.write(
        "s.toml",
        "steps = 3\nstabilization = 'full'
        [[body]]\nfixed = true\nshape = { kind = 'plane' }\n\
         [[body]]\nname = '<b>cork'\nposition = [0, 0, 0.9]
        shape = { kind = 'sphere', radius = 1 }",
    );
    let output = dir.run_ok("simulate s.toml --out o --json");
    let warnings = output.json()["warnings"].clone();
    assert_eq!(warnings[0]["kind"], "energy");
    assert_eq!(warnings[0]["step"], 1);
    assert_eq!(warnings[0]["bodies"][0], "<b>cork");
    output
        .stderr
        .assert_contains(warnings[0]["message"].as_str().unwrap());
    assert_eq!(dir.read_json("o/simulation.json")["warnings"], warnings);
    let page = dir.read_text("o/index.html");
    page.assert_contains("energy at step 1");
    page.assert_lacks("<b>cork");

    let sound = dir.run_ok("simulate incline --json");
    assert_eq!(sound.json()["warnings"], serde_json::json!([]));
    assert_eq!(sound.stderr, "");
}

/// A ball with every kind of friction on a soft floor, beside an arm with every kind of row.
const ROBOT: &str = "steps = 6\nlaw = 'coulomb'\nmax_iter = 5000\nstiffness = 1e4\ndamping = 30
    [[body]]\nfixed = true\nshape = { kind = 'plane' }
    [[body]]\nname = 'ball'\nmass = 1\nposition = [1, 0, 0.1]\nspin = [1, 2, 3]
    rolling_friction = 0.01\ntorsional_friction = 0.01\nshape = { kind = 'sphere', radius = 0.1 }
    [[joint]]\nkind = 'prismatic'\naxis = [1, 0, 1]\nanchor = [1, 0, 0.1]
    bodies = ['ground', 'arm']
    friction = 1\nlimits = [-0.001, 1]\nspeed = 1\nmax_effort = 2
    [[body]]\nname = 'arm'\nmass = 1\nposition = [0, 0, 1]
    shape = { kind = 'capsule', radius = 0.1, length = 0.4 }";

#[test]
fn a_robots_steps_are_exported_and_replayed() {
    let dir = TestDir::new();
    dir.write("s.toml", ROBOT);
    for file in ["p.json", "p.hdf5"] {
        dir.run_ok(&format!(
            "simulate s.toml --export {file} --record steps --out o"
        ));
        let problem = read_problem(&dir.path(file));
        assert_eq!(problem.rows(), 6 + 5 + 4);
        assert_eq!(problem.friction_sets(0).unwrap().iter().count(), 3);
        assert_eq!(problem.bounds(6).unwrap().upper, 0.02);
        assert!((problem.compliance().unwrap()[0] - 1.0 / 1.3).abs() < 1e-12);
    }
    dir.run_ok("compare steps --warm recorded -s pgs:order=colored --max-iter 5000 --out again");
    let recorded = dir.read_json("steps/sequence.json");
    for (run, step) in dir
        .runs("again")
        .iter()
        .zip(recorded["steps"].as_array().unwrap())
    {
        assert_eq!(run["iterations"], step["iterations"]);
    }
}

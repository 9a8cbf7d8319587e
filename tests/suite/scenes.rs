//! `simulate` as a user runs it.

use crate::support::{Desk, read};

/// The hash of the final state that these arguments of `simulate` lead to.
fn state_hash(desk: &Desk, arguments: &str) -> String {
    let summary = desk.succeed(&format!("simulate {arguments} --json")).json();
    summary["state_hash"].as_str().unwrap().to_owned()
}

#[test]
fn a_seed_gives_the_same_bits_on_any_thread_count() {
    let desk = Desk::new();
    for scene in [
        "sphere-stack --set bodies=6000 --set start=dense --steps 4",
        "sphere-stack --set bodies=5000 --steps 8",
        "forklift --set trucks=500 --steps 3 --max-iter 20",
    ] {
        let on_one_thread = state_hash(&desk, &format!("{scene} --threads 1"));
        for threads in [2, 3] {
            let hash = state_hash(&desk, &format!("{scene} --threads {threads}"));
            assert_eq!(hash, on_one_thread, "{scene}");
        }
    }
    assert_ne!(
        state_hash(&desk, "sphere-stack --steps 1 --set seed=1"),
        state_hash(&desk, "sphere-stack --steps 1 --set seed=2")
    );
}

#[test]
fn the_output_folder_and_the_exports_hold_the_run() {
    let desk = Desk::new();
    let line = "simulate forklift --steps 20 --out o --export o/s.hdf5 --export-every 10 --json";
    let summary = desk.succeed(line).json();
    assert_eq!(summary["bodies"], 8);
    assert_eq!(summary["bilateral_rows"], 34);
    assert_eq!(summary["steps"], 20);

    let exported = read(&desk.path("o/s-000020.hdf5"));
    let contacts = summary["contacts"].as_u64().unwrap();
    assert_eq!(exported.rows() as u64, 3 * contacts + 34);
    assert_eq!(desk.text("o/steps.csv").lines().count(), 21);
    assert!(desk.text("o/scene.pvd").contains("vtk/step-000020.vtp"));
    assert!(desk.text("o/vtk/step-000020.vtp").contains("<Polys>"));
    let animation = std::fs::read(desk.path("o/animation.gif")).unwrap();
    assert!(animation.starts_with(b"GIF89a"));
    for name in ["s-000010.hdf5", "frame-6.png", "history.svg", "index.html"] {
        assert!(desk.path("o").join(name).is_file(), "{name}");
    }
}

#[test]
fn a_step_that_diverges_stops_the_run_and_saves_its_problem() {
    let desk = Desk::new();
    let reply = desk.run("simulate sphere-stack --set start=dense -s pgj:omega=2 --json");
    assert!(
        reply.status == 1 && reply.err.contains("diverged") && reply.json()["steps"] == 0,
        "{}",
        reply.err
    );
    let saved = reply.json()["failed_problem"].as_str().unwrap().to_owned();
    assert_eq!(
        desk.run(&format!("solve {saved} -s pgj:omega=2 --json"))
            .json()["status"],
        "diverged"
    );
}

#[test]
fn a_printed_recipe_is_the_scene() {
    let desk = Desk::new();
    let recipe = desk.succeed("simulate cannonballs --print-recipe").out;
    desk.write("mine.toml", recipe);
    let mine = desk.succeed("simulate mine.toml --steps 5 --json").json();
    assert_eq!(mine["bodies"], 21);
    assert_eq!(
        mine["state_hash"],
        state_hash(&desk, "cannonballs --steps 5")
    );
}

#[test]
fn a_mistake_in_a_scene_is_named_with_its_line() {
    let desk = Desk::new();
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
    ];
    for (text, words) in cases {
        desk.write("scene.toml", text);
        desk.refuse("simulate scene.toml --out o", words);
    }
    desk.refuse(
        "simulate sphere-stack --set bodys=3",
        "did you mean `bodies`",
    );
    desk.refuse("simulate sphere-stack --set bodies=1e12", "must be from 0");
    desk.refuse("simulate sphere-stack --set start=dens", "`dense`");
    desk.refuse("simulate sphere-stack --set width=1", "do not fit");
}

#[test]
fn unfinished_pivoting_is_never_applied() {
    let desk = Desk::new();
    let line = "simulate sphere-stack -s lemke:facets=4 --set bodies=40 --set start=dense \
                --steps 2 --json";
    assert!(desk.succeed(line).json()["max_residual"].as_f64().unwrap() < 1e-8);
    assert_eq!(desk.run(&format!("{line} --max-iter 5")).status, 1);
}

#[test]
fn a_formula_that_stops_being_finite_ends_the_run_and_keeps_its_report() {
    let desk = Desk::new();
    desk.write(
        "s.toml",
        "duration = 2\n[[body]]\nname = 'kite'\nmass = 1\ninertia = 1\n\
         force = ['sqrt(0.1 - t)', 0, 0]\n",
    );
    let reply = desk.run("simulate s.toml --out o");
    assert!(
        reply.status == 1 && reply.err.contains("the force of the body `kite`"),
        "{}",
        reply.err
    );
    assert!(
        desk.text("o/steps.csv").lines().count() > 9 && !desk.text("o/bodies.csv").contains("NaN")
    );
}

#[test]
fn a_scenes_law_holds_for_any_solver_that_names_none() {
    let law = |flags: &str| {
        Desk::new()
            .succeed(&format!("simulate incline --steps 1 --json {flags}"))
            .json()["law"]
            .clone()
    };
    assert_eq!(law("-s pgs"), "coulomb");
    assert_eq!(law("-s nsgs --set law=relaxed"), "relaxed");
    assert_eq!(law("--law relaxed"), "relaxed");
}

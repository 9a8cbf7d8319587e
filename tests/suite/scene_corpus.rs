//! The scenes in `../shared/scenes`, each against the value in its first comment.

use serde_json::Value;

use crate::support::{TestDir, quoted, shared};

/// A scene's summary, and its tables by their columns.
struct SceneRun {
    summary: Value,
    dir: TestDir,
}

impl SceneRun {
    fn of(name: &str, flags: &str) -> Self {
        let dir = TestDir::new();
        let scene = quoted(shared(&format!("scenes/{name}.toml")));
        let summary = dir
            .run_ok(&format!("simulate {scene} --out o --json {flags}"))
            .json();
        Self { summary, dir }
    }

    #[track_caller]
    fn sound(name: &str, flags: &str) -> Self {
        let run = Self::of(name, flags);
        assert_eq!(run.summary["warnings"], serde_json::json!([]), "{name}");
        run
    }

    fn column(&self, table: &str, heading: &str) -> Vec<f64> {
        let mut reader = csv::Reader::from_path(self.dir.path(&format!("o/{table}.csv"))).unwrap();
        let place = reader
            .headers()
            .unwrap()
            .iter()
            .position(|own| own == heading)
            .unwrap();
        reader
            .records()
            .map(|row| row.unwrap()[place].parse().unwrap())
            .collect()
    }

    /// Of the last body, at the end.
    fn last(&self, heading: &str) -> f64 {
        *self.column("bodies", heading).last().unwrap()
    }

    fn energies(&self) -> Vec<f64> {
        let kinetic = self.column("steps", "kinetic_energy");
        let potential = self.column("steps", "potential_energy");
        kinetic
            .iter()
            .zip(potential)
            .map(|(kinetic, potential)| kinetic + potential)
            .collect()
    }
}

#[test]
#[ignore = "needs ../shared"]
fn what_should_rest_stays_where_it_is() {
    for name in ["coins", "prism", "touching-hulls", "wheel-on-slab"] {
        let [start, end] = ["--steps 0", ""].map(|flags| SceneRun::sound(name, flags));
        for axis in ["x", "y", "z"] {
            for (before, after) in start
                .column("bodies", axis)
                .iter()
                .zip(end.column("bodies", axis))
            {
                assert!((after - before).abs() < 1e-4, "{name}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn no_contact_is_false_and_none_is_missed() {
    assert!((SceneRun::sound("tile-seams", "").last("x") - 3.242).abs() < 0.01);
    let passed = SceneRun::sound("near-miss", "");
    assert_eq!([passed.last("vx"), passed.last("vy")], [20.0, 0.0]);
    assert!(SceneRun::sound("moreau-tunnel", "").last("x") < 0.0);
}

#[test]
#[ignore = "needs ../shared"]
fn no_energy_comes_from_nowhere() {
    let spun = SceneRun::sound("fast-spin", "").energies();
    assert!(
        spun.iter()
            .all(|energy| (energy / spun[0] - 1.0).abs() < 1e-9)
    );
    // The box weighs 9,810 N.
    let buried = SceneRun::of("overlap", "").energies();
    assert!(
        buried
            .iter()
            .all(|energy| (energy / 9810.0 - 0.5).abs() < 1e-6)
    );

    for (name, flags, allowed) in [
        ("chain-moreau", "", 2.0),
        ("chain-heavy-end", "-s auto", 370.0),
    ] {
        let run = SceneRun::sound(name, flags);
        assert!(
            run.energies().iter().all(|&energy| energy < allowed),
            "{name}"
        );
        assert!(
            run.summary["max_joint_error"].as_f64().unwrap() < 0.01,
            "{name}"
        );
    }
    let unsolved = SceneRun::of("chain-heavy-end", "");
    assert!(unsolved.summary["max_joint_error"].as_f64().unwrap() < 0.01);
    assert!(unsolved.energies().iter().all(|&energy| energy < 370.0));
}

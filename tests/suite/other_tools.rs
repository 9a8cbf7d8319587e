//! Our files in other people's readers.

use crate::support::{Output, TestDir, project_file, quoted};

#[test]
#[ignore = "needs Siconos and its source, which .ci/siconos-source fetches"]
fn siconos_reads_both_forms_with_its_own_reader_and_solves_them() {
    let dir = TestDir::new();
    let sources = project_file("target/siconos-source/numerics/src");
    let sources = sources.display();
    let reader = [
        format!("{sources}/FrictionContact/fclib_reader.c"),
        format!("-idirafter{sources}/tools"),
        format!("-idirafter{sources}/tools/internal"),
        "-DWITH_FCLIB".to_owned(),
        "-lcxsparse".to_owned(),
    ];
    dir.compile_with_siconos_and("tests/siconos_reader.c", "reader", &reader);
    dir.run_ok("simulate sphere-stack --set bodies=30 --steps 100 --export global.hdf5");
    dir.run_ok("convert global.hdf5 local.hdf5 --assemble");
    for form in ["global", "local"] {
        let mut siconos = dir.command_of(dir.path("reader"), &format!("{form} {form}.hdf5 answer"));
        Output::of(&mut siconos).assert_status(0);
        let verdict = dir
            .run_ok("verify global.hdf5 answer --law coulomb --tol 1e-7 --json")
            .json();
        assert!(verdict["sticking"].as_u64().unwrap() > 10, "{verdict}");
    }
}

/// A ball in free flight beside a cube.
const FLIGHT: &str = r#"
step = 0.01
steps = 4
gravity = [0, 0, 0]
[[body]]
position = [0, 0, 1]
velocity = [2, 0, 0]
shape = { kind = "sphere", radius = 0.25 }
[[body]]
position = [0, 5, 1]
shape = { kind = "box", size = [1, 1, 1] }
"#;

#[test]
#[ignore = "needs the Python package vtk"]
fn vtk_reads_a_films_frames() {
    let dir = TestDir::new();
    dir.write("flight.toml", FLIGHT);
    dir.run_ok("simulate flight.toml --out film");
    let script = quoted(project_file("tests/vtk_frames.py"));
    let film =
        Output::of(&mut dir.command_of("python3", &format!("{script} film/scene.pvd"))).json();
    assert_eq!(film["complaints"], "");
    let frames = film["frames"].as_array().unwrap();
    assert_eq!(frames.len(), 5);
    for frame in frames {
        assert_eq!(frame["spheres"], 1);
        assert_eq!(frame["triangles"], 12);
        assert_eq!(frame["radius"][0], 0.25);
        assert_eq!(frame["velocity"][0][0], 2.0);
        let flown = frame["positions"][0][0].as_f64().unwrap();
        assert!((flown - 2.0 * frame["time"].as_f64().unwrap()).abs() < 1e-6);
        assert_eq!(frame["positions"][1][0].as_f64().unwrap().abs(), 0.5);
    }
}

//! Files as people have them: each reads as the clean file does, or the message names the cause.

use std::process::Command;

use conebench::ProblemFile;
use serde_json::{Value, json};

use crate::formats::DAT;
use crate::support::{Desk, parse, project_file};

const JSON: &str = "{\n \"N\": [[2, 0.25, 0], [0.25, 1, 0], [0, 0, 1]],\n \
    \"r\": [-1.0e-3, 0.5, 0],\n \"mu\": 0.5\n}\n";
const SCENE: &str = "step = 1.0e-3\nsteps = 3\n[[body]]\n# It's \"1d3\".\n\
    position = [0, 0, 0.5]\nshape = { kind = \"sphere\", radius = 0.25 }\n";
const SUITE: &str =
    "problems = [\"forklift\"]\nsolvers = [\"pgs\"]\ntolerance = 1.0e-3\nmax_iter = 9\n";
const LOWER_TRIANGLE: &str = "%%MatrixMarket matrix coordinate real symmetric\n% a comment\n\
    3 3 4\n1 1 2\n2 1 0.25\n2 2 1\n3 3 1\n";

/// The same text as editors and other programs save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace(' ', "\t"),
        format!("\n\n{}", text.replace('\n', "  \n\n")),
        text.trim_end().to_owned(),
        text.replace("1.0e-3", "1.0D-3"),
        text.replace("1.0e-3", "1.d-03"),
    ];
    let wide = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    texts
        .into_iter()
        .map(String::into_bytes)
        .chain([wide])
        .collect()
}

fn hash(desk: &Desk, name: &str) -> Value {
    let reply = desk.run_words(&["info", name, "--json"]);
    assert_eq!(reply.status, 0, "{name}: {}", reply.err);
    reply.json()["problem_hash"].clone()
}

fn identity(rows: usize) -> Value {
    let entries: Vec<_> = (0..rows).map(|row| (row, row, 1)).collect();
    json!({"rows": rows, "columns": rows, "entries": entries})
}

#[test]
fn problems_are_the_same_however_they_are_saved_and_named() {
    let desk = Desk::new();
    let clean = parse(DAT).hash();
    for bytes in [
        saved_forms(DAT),
        saved_forms(JSON),
        vec![DAT.replace('.', ",").into_bytes()],
    ]
    .concat()
    {
        desk.write("p", &bytes);
        assert_eq!(
            hash(&desk, "p"),
            clean,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
    assert_eq!(
        parse(&DAT.replace("-1.0e-3", "-1.0-100")).free_velocities()[0],
        -1e-100
    );
    desk.write("mes données/é è.DAT", DAT);
    desk.write("mes données/no extension", DAT);
    desk.write("mes données/P.JSON", JSON);
    assert_eq!(
        desk.run_words(&["convert", "p", "mes données/ü ö.HDF5"])
            .status,
        0
    );
    std::fs::copy(
        desk.path("mes données/ü ö.HDF5"),
        desk.path("mes données/binary"),
    )
    .unwrap();
    let found = desk.run_words(&["info", "mes données", "--json"]).json();
    assert!(
        found.as_array().unwrap().len() == 5
            && found
                .as_array()
                .unwrap()
                .iter()
                .all(|one| one["problem_hash"] == clean)
    );
}

#[test]
fn scenes_suites_and_answers_are_the_same_however_they_are_saved() {
    let desk = Desk::new();
    desk.write("p.json", JSON);
    let cases = [
        (SCENE, "simulate file --json", "/state_hash"),
        (SUITE, "run file --json", "/runs/0/tolerance"),
        (
            "{\"impulses\": [1.0e-3, 0, 0]}\n",
            "verify p.json file --json",
            "/residual",
        ),
        (
            "# γ\n1.0e-3,0,0\n",
            "verify p.json file --json",
            "/residual",
        ),
        ("1.0e-3 0\n0\n", "verify p.json file --json", "/residual"),
    ];
    for (text, line, key) in cases {
        let result = |bytes: &[u8]| {
            desk.write("file", bytes);
            desk.run(line).json().pointer(key).unwrap().clone()
        };
        let clean = result(text.as_bytes());
        for bytes in saved_forms(text) {
            assert_eq!(result(&bytes), clean, "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_latin_1_letter_is_harmless_in_a_title_or_a_comment_and_refused_in_a_number() {
    let desk = Desk::new();
    let write_latin_1 = |name: &str, text: &str| {
        let bytes: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
        desk.write(name, bytes);
    };
    write_latin_1("p.json", &JSON.replace('{', "{\"title\": \"café\","));
    write_latin_1("p.dat", &format!("{DAT}modèle à un contact\n"));
    write_latin_1("N.mtx", &LOWER_TRIANGLE.replace("a comment", "rigidité"));
    write_latin_1("r.txt", "# en µm/s\n-1.0e-3 0.5 0\n");
    desk.succeed("convert N.mtx q.json --r r.txt --mu 0.5");
    for name in ["p.json", "p.dat", "q.json"] {
        assert_eq!(hash(&desk, name), parse(DAT).hash(), "{name}");
    }
    let titled = ProblemFile::read(desk.path("p.json")).unwrap();
    assert!(titled.warnings[0].contains("save the file as UTF-8"));
    write_latin_1("scene.toml", &format!("# une sphère\n{SCENE}"));
    desk.succeed("simulate scene.toml");

    write_latin_1("p.dat", &DAT.replace("-1.0e-3", "±1.0e-3"));
    desk.refuse("info p.dat", "expected a number for entry 0 of q");
}

#[test]
fn what_is_ambiguous_or_not_the_data_is_refused_with_its_cause() {
    let desk = Desk::new();
    desk.write("p.json", JSON);
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    let cases = [
        (
            JSON.replace("0.5\n", "0,5\n"),
            "solve file",
            "`0,5` on line 4 has a decimal comma",
        ),
        (
            JSON.replace("0.25", "0,25"),
            "solve file",
            "`0,25` on line 2 has a decimal comma",
        ),
        (
            SCENE.replace("1.0e-3", "0,001"),
            "simulate file",
            "`0,001` on line 1 has a decimal comma",
        ),
        (
            SUITE.replace("1.0e-3", "0,001"),
            "run file",
            "decimal comma",
        ),
        (pointer.to_owned(), "solve file", "git lfs pull"),
        (pointer.to_owned(), "verify p.json file", "git lfs pull"),
        (
            "%%MatrixMarket matrix array real general\n1 1\n1\n".to_owned(),
            "solve file",
            "conebench convert",
        ),
    ];
    for (text, line, words) in cases {
        desk.write("file", text);
        desk.refuse(line, words);
    }
}

#[test]
fn a_table_of_impulses_is_read_by_its_contacts_whichever_way_it_lies() {
    let desk = Desk::new();
    for (dimension, contacts) in [(3, 2), (3, 4), (3, 5), (2, 3), (2, 6)] {
        // With N = I and no friction limit, γ = −r solves the problem in no other order.
        let by_contact: Vec<Vec<f64>> = (0..contacts)
            .map(|contact| {
                (0..dimension)
                    .map(|row| f64::from(100 / (1 + row) + contact))
                    .collect()
            })
            .collect();
        let by_row: Vec<Vec<f64>> = (0..dimension as usize)
            .map(|row| by_contact.iter().map(|one| one[row]).collect())
            .collect();
        let free_velocities: Vec<f64> = by_contact.concat().iter().map(|value| -value).collect();
        let delassus = identity(free_velocities.len());
        let problem = json!({"N": delassus, "r": free_velocities, "mu": 9, "dimension": dimension});
        desk.write("p.json", problem.to_string());
        for table in [by_contact, by_row] {
            let line = |row: &Vec<f64>| {
                row.iter().map(f64::to_string).collect::<Vec<_>>().join(" ") + "\n"
            };
            let texts = [
                json!({ "impulses": table }).to_string(),
                table.iter().map(line).collect(),
            ];
            for text in texts {
                desk.write("answer", &text);
                desk.succeed("verify p.json answer");
                assert_eq!(
                    desk.succeed("solve p.json --guess answer --json").json()["iterations"],
                    0,
                    "{text}"
                );
            }
        }
    }
    desk.write("answer", "1 2 3\n4 5 6\n7 8 9\n10 11 12");
    desk.refuse("verify p.json answer", "neither the rows nor the columns");
    desk.write(
        "p.json",
        r#"{"N": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]],
            "r": [-9,1,-8,2], "mu": 1, "dimension": 2}"#,
    );
    desk.write("answer", "9 -1\n8 -2");
    assert!(
        desk.succeed("verify p.json answer")
            .err
            .contains("could be a row or a column")
    );
}

#[test]
fn a_table_of_impulses_with_joints_is_read_by_its_blocks_or_named_ambiguous() {
    let desk = Desk::new();
    let blocks = [["contact"; 5].as_slice(), &["bilateral"; 3]].concat();
    let free_velocities: Vec<i32> = (1..=18).map(|row| -row).collect();
    let ball_joint = json!({"N": identity(18), "r": free_velocities, "mu": 9, "blocks": blocks});
    desk.write("p.json", ball_joint.to_string());
    desk.write("answer", "1 4 7 10 13 16\n2 5 8 11 14 17\n3 6 9 12 15 18");
    assert!(
        desk.succeed("verify p.json answer")
            .err
            .contains("in each column")
    );

    let blocks = ["unilateral"; 6];
    let plain = json!({"N": identity(6), "r": free_velocities[..6], "blocks": blocks});
    desk.write("p.json", plain.to_string());
    desk.write("answer", "1 2 3\n4 5 6");
    assert!(
        desk.succeed("verify p.json answer")
            .err
            .contains("could run either way")
    );
}

#[test]
fn one_impulse_may_be_a_bare_number() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"blocks": ["bilateral"], "N": [[2]], "r": [1]}"#,
    );
    desk.write("answer.json", r#"{"impulses": -0.5}"#);
    desk.succeed("verify p.json answer.json");
}

#[test]
fn matrix_market_with_plain_vectors_gives_the_problem() {
    let desk = Desk::new();
    let clean = parse(DAT).hash();
    let dense = "%%MatrixMarket matrix array real symmetric\n3 3\n2\n0.25\n0\n1\n0\n1\n";
    let vectors = [
        "# r\n-1.0e-3\n0.5\n0\n",
        "-0.001,0.5,0\n",
        "-0,001;0,5;0",
        "%%MatrixMarket matrix array real general\n3 1\n-1e-3\n0.5\n0\n",
    ];
    desk.write("mu.txt", "0,5\n");
    for (matrix, vector) in [saved_forms(LOWER_TRIANGLE), saved_forms(dense)]
        .concat()
        .into_iter()
        .zip(vectors.iter().cycle())
    {
        desk.write("N.mtx", matrix);
        desk.write("r.txt", vector);
        desk.succeed("convert N.mtx p.json --r r.txt --mu mu.txt");
        assert_eq!(hash(&desk, "p.json"), clean);
    }
    // A dense matrix is stored by columns.
    desk.write(
        "N.mtx",
        "%%MatrixMarket matrix array integer general\n2 2\n1\n7\n0\n1\n",
    );
    desk.write("r.txt", "-1 0");
    desk.succeed("convert N.mtx p.json --r r.txt --mu 0.3 --dimension 2");
    assert_eq!(
        parse(&desk.text("p.json")).velocities(&[1.0, 0.0]).unwrap(),
        [0.0, 7.0]
    );
    desk.write("r.txt", "0,1\r1,2\r");
    let warnings = desk
        .succeed("convert N.mtx p.json --r r.txt --mu 0,3 --dimension 2")
        .err;
    assert!(
        warnings.contains("decimal commas") && warnings.contains("triangular"),
        "{warnings}"
    );
}

#[test]
fn bad_matrix_market_files_are_refused_with_their_cause() {
    let desk = Desk::new();
    let lower = LOWER_TRIANGLE;
    for (matrix, vector, words) in [
        (
            lower.replace("1 1 2", "0 0 2"),
            "1 2 3",
            "indices start at 1",
        ),
        (lower.replace("3 3 4", "3 3 3"), "1 2 3", "more entries"),
        (
            lower.replace("3 3 4", "3 3 999999999999"),
            "1 2 3",
            "claims too much",
        ),
        (lower.replace("2 2 1", "1 3 1"), "1 2 3", "both triangles"),
        (lower.replace("real", "complex"), "1 2 3", "real or integer"),
        (lower.to_owned(), "1 2 3\n4 5 6", "one column"),
        (lower.to_owned(), "-1,500\n2.5\n0", "one column"),
        (lower.to_owned(), "-1,,2,0", "missing"),
        (lower.to_owned(), "1 2", "r has 2 values"),
    ] {
        desk.write("N.mtx", matrix);
        desk.write("r.txt", vector);
        desk.refuse("convert N.mtx q.json --r r.txt --mu 0.5", words);
    }
}

/// The files in `bad/` that `tests/hdf5_forms.py` writes, each with words of its refusal.
const REFUSED_HDF5: &[(&str, &str)] = &[
    ("table", "one column"),
    ("from-one", "start at 0"),
    ("fraction", "whole numbers"),
    ("no-triplets", "nz is 0"),
    ("unwritten", "claims"),
    ("bomb", "memory"),
    ("linked", "other files"),
    ("link-outside", "other files"),
    (
        "link-to-nowhere",
        "/fclib_local/V is a link that leads nowhere",
    ),
    ("link-circle", "circle"),
    ("compliance", "/fclib_global/C"),
    ("rolling-vector", "vectors/mu_r"),
    ("bound", "vectors/max_impulse"),
    ("in-a-subgroup", "`compliance`"),
    ("base-attribute", "`index_base`"),
    ("index-base", "W/index_base"),
    ("half-a-joint", "/fclib_local/V is missing"),
    ("scale-attribute", "scale_factor"),
    ("packed-elsewhere", "symmetric_packed"),
    ("packed-in-words", "`symmetry`"),
    ("packed-on-values", "`storage`"),
    ("called-symmetric", "one triangle"),
    ("is-symmetric", "`is_symmetric`"),
    ("like-a-statistic", "W/rank_one_update"),
    ("like-a-mark", "classical_bound"),
    ("packed-camel", "symmetricPacked"),
    ("packed-at-root", "which matrix"),
    ("packed-disagrees", "disagree"),
];

/// Those that are read with a warning, each with words of it.
const WARNED_HDF5: &[(&str, &str)] = &[
    ("good/described", "`timestep`"),
    ("good/not-packed", "W/cond"),
    ("unmarked", "W is triangular"),
    ("called-unsymmetric", "W is triangular"),
    ("unmarked-joints", "R is triangular"),
    ("good/file-attribute", "`scale_factor` of the file"),
];

/// Runs the manual's recipes, and the script that writes HDF5 in many forms.
fn write_files_with_python(desk: &Desk) {
    let manual = std::fs::read_to_string(project_file("docs/formats.md")).unwrap();
    let recipes = manual
        .split("```python\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    desk.write("recipes.py", recipes.collect::<String>());
    for script in [desk.path("recipes.py"), project_file("tests/hdf5_forms.py")] {
        let output = Command::new("python3")
            .arg(script)
            .current_dir(desk.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

/// The folder holds so many problems, all the same as the file `clean`.
#[track_caller]
fn assert_all_read_as(desk: &Desk, folder: &str, count: usize, clean: &str) {
    let expected = hash(desk, clean);
    let found = desk.succeed(&format!("info {folder} --json")).json();
    let problems = found.as_array().unwrap();
    assert_eq!(problems.len(), count);
    for problem in problems {
        assert_eq!(problem["problem_hash"], expected, "{}", problem["problem"]);
    }
}

#[test]
#[ignore = "needs h5py and SciPy"]
fn files_from_h5py_and_scipy_give_the_problem() {
    let desk = Desk::new();
    write_files_with_python(&desk);
    desk.succeed("convert N.mtx converted.hdf5 --r r.txt --mu mu.txt");
    assert_eq!(hash(&desk, "converted.hdf5"), hash(&desk, "problem.hdf5"));
    assert_all_read_as(&desk, "good", 18, "clean.json");
    assert_all_read_as(&desk, "joint", 12, "joint.json");
    assert_eq!(desk.succeed("info good/statistics.hdf5").err, "");
    desk.refuse("verify clean.json solution-table.hdf5", "one column");
    for (name, words) in WARNED_HDF5 {
        let warnings = desk.succeed(&format!("info {name}.hdf5")).err;
        assert!(warnings.contains(words), "{name}: {warnings}");
    }
    for (name, words) in REFUSED_HDF5 {
        let reply = desk.run_limited("ulimit -v 1048576", &format!("info bad/{name}.hdf5"));
        assert!(
            reply.status == 2 && reply.err.contains(words),
            "{name}: {}",
            reply.err
        );
    }
}

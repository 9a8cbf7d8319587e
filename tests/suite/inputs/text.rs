//! Text in any encoding and spelling: problems, scenes, suites, answers and Matrix Market files.

use conebench::ProblemFile;

use crate::support::{AssertText, CONTACT_DAT, CONTACT_JSON, TestDir, parse_problem};

const SCENE: &str = "step = 1.0e-3\nsteps = 3\n[[body]]\n# It's \"1d3\".\n\
    position = [0, 0, 0.5]\nshape = { kind = \"sphere\", radius = 0.25 }\n";

const SUITE: &str =
    "problems = [\"forklift\"]\nsolvers = [\"pgs\"]\ntolerance = 1.0e-3\nmax_iter = 9\n";

const LOWER_TRIANGLE: &str = "%%MatrixMarket matrix coordinate real symmetric\n% a comment\n\
    3 3 4\n1 1 2\n2 1 0.25\n2 2 1\n3 3 1\n";

/// The same text as editors and other programs save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let with_byte_order_mark = format!("\u{feff}{text}");
    let utf_16 = with_byte_order_mark.encode_utf16();
    vec![
        text.replace('\n', "\r\n").into(),
        with_byte_order_mark.as_bytes().into(),
        text.replace(' ', "\t").into(),
        format!("\n\n{}", text.replace('\n', "  \n\n")).into(),
        text.trim_end().into(),
        // Fortran's exponents.
        text.replace("1.0e-3", "1.0D-3").into(),
        text.replace("1.0e-3", "1.d-03").into(),
        utf_16.flat_map(u16::to_le_bytes).collect(),
    ]
}

#[test]
fn problems_are_the_same_however_they_are_saved_and_named() {
    let dir = TestDir::new();
    let clean = parse_problem(CONTACT_DAT).hash();
    let mut forms = [saved_forms(CONTACT_DAT), saved_forms(CONTACT_JSON)].concat();
    forms.push(CONTACT_DAT.replace('.', ",").into_bytes());
    for bytes in forms {
        dir.write("p", &bytes);
        assert_eq!(
            dir.problem_hash("p"),
            clean,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
    // Fortran drops the letter before an exponent of three digits.
    let tiny = parse_problem(&CONTACT_DAT.replace("-1.0e-3", "-1.0-100"));
    assert_eq!(tiny.free_velocities()[0], -1e-100);

    dir.write("mes données/é è.DAT", CONTACT_DAT);
    dir.write("mes données/no extension", CONTACT_DAT);
    dir.write("mes données/P.JSON", CONTACT_JSON);
    dir.run_ok("convert p 'mes données/ü ö.HDF5'");
    dir.write("mes données/binary", dir.read_bytes("mes données/ü ö.HDF5"));
    let found = dir.run("info 'mes données' --json").json();
    let problems = found.as_array().unwrap();
    assert_eq!(problems.len(), 5);
    for problem in problems {
        assert_eq!(problem["problem_hash"], clean, "{}", problem["problem"]);
    }
}

#[test]
fn scenes_suites_and_answers_are_the_same_however_they_are_saved() {
    let dir = TestDir::new();
    dir.write("p.json", CONTACT_JSON);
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
            dir.write("file", bytes);
            dir.run(line).json().pointer(key).unwrap().clone()
        };
        let clean = result(text.as_bytes());
        for bytes in saved_forms(text) {
            assert_eq!(result(&bytes), clean, "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_latin_1_letter_is_harmless_in_a_title_or_a_comment_and_refused_in_a_number() {
    let dir = TestDir::new();
    let write_latin_1 = |name: &str, text: &str| {
        let bytes: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
        dir.write(name, bytes);
    };
    write_latin_1(
        "p.json",
        &CONTACT_JSON.replace('{', "{\"title\": \"café\","),
    );
    write_latin_1("p.dat", &format!("{CONTACT_DAT}modèle à un contact\n"));
    write_latin_1("N.mtx", &LOWER_TRIANGLE.replace("a comment", "rigidité"));
    write_latin_1("r.txt", "# en µm/s\n-1.0e-3 0.5 0\n");
    dir.run_ok("convert N.mtx q.json --r r.txt --mu 0.5");
    for name in ["p.json", "p.dat", "q.json"] {
        assert_eq!(
            dir.problem_hash(name),
            parse_problem(CONTACT_DAT).hash(),
            "{name}"
        );
    }
    let titled = ProblemFile::read(dir.path("p.json")).unwrap();
    titled.warnings[0].assert_contains("save the file as UTF-8");
    write_latin_1("scene.toml", &format!("# une sphère\n{SCENE}"));
    dir.run_ok("simulate scene.toml");

    write_latin_1("p.dat", &CONTACT_DAT.replace("-1.0e-3", "±1.0e-3"));
    dir.assert_refused("info p.dat", "expected a number for entry 0 of q");
    write_latin_1(
        "suite.toml",
        "problems = ['café.json']\nsolvers = ['pgs']\n",
    );
    for line in ["info p.dat", "run suite.toml"] {
        dir.assert_refused(line, "save the text as UTF-8");
    }
}

#[test]
fn what_is_ambiguous_or_not_the_data_is_refused_with_its_cause() {
    let dir = TestDir::new();
    dir.write("p.json", CONTACT_JSON);
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    let cases = [
        (
            CONTACT_JSON.replace("0.5\n", "0,5\n"),
            "solve file",
            "`0,5` on line 4 has a decimal comma",
        ),
        (
            CONTACT_JSON.replace("0.25", "0,25"),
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
        dir.write("file", text);
        dir.assert_refused(line, words);
    }
}

#[test]
fn what_a_spreadsheet_a_script_or_a_word_processor_left_is_named() {
    let dir = TestDir::new();
    dir.write("p.json", CONTACT_JSON);
    let verify = "verify p.json file";
    let cases = [
        (
            "1\n#N/A\n0\n0\n".to_owned(),
            verify,
            "line 2: `#N/A` is a spreadsheet's error",
        ),
        (
            "1;#DIV/0!;0\n".to_owned(),
            verify,
            "`#DIV/0!` is a spreadsheet's error",
        ),
        (
            "\"1,500\",0.5,0\n".to_owned(),
            verify,
            "no separator of thousands",
        ),
        ("[1,\nNaN, 0]".to_owned(), verify, "line 2 has a NaN"),
        (
            CONTACT_JSON.replace("0.25", "NaN"),
            "solve file",
            "line 2 has a NaN",
        ),
        (
            CONTACT_JSON.replace("-1", "\u{2212}1"),
            "solve file",
            "minus or dash (U+2212)",
        ),
        (
            SCENE.replace("steps = ", "steps\u{a0}= "),
            "simulate file",
            "no-break space",
        ),
        (
            SUITE.replace("= 9", "=\u{a0}9"),
            "run file",
            "no-break space",
        ),
        (
            SUITE.replace("\"pgs\"", "“pgs”"),
            "run file",
            "curly quotation mark",
        ),
    ];
    for (text, line, words) in cases {
        dir.write("file", text);
        dir.assert_refused(line, words);
    }
}

#[test]
fn a_list_that_cannot_be_read_for_sure_is_refused_by_its_cause() {
    let dir = TestDir::new();
    dir.write("p.json", CONTACT_JSON);
    for (text, words) in [
        ("\"1,500\",\"2,250\",0\n", "may be decimal or not"),
        ("1\n#Н/Д\n0\n", "spreadsheet's error"),
        ("\"\",\"x\"\n\"1\",1\n", "remove any header"),
        ("[1, -Infinity, 0]", "no Infinity"),
        ("1,\u{2212}0.5,0\n", "typographic minus"),
    ] {
        dir.write("file", text);
        dir.assert_refused("verify p.json file", words);
    }
}

#[test]
fn a_hint_never_blames_what_is_not_the_cause() {
    let dir = TestDir::new();
    for (text, line) in [
        (r#"{"N": [[1]], math_info: "x"}"#, "solve file"),
        ("{\"N\": [[1]] // more info, nan’s\n}", "solve file"),
        ("tolerance=1,5 # Moreau’s", "run file"),
        ("solvers=[pgs] # pages 3–5", "run file"),
    ] {
        dir.write("file", text);
        let output = dir.run(line);
        output.assert_status(2);
        for words in ["Infinity", "NaN", "U+"] {
            output.stderr.assert_lacks(words);
        }
    }
    dir.write("p.json", CONTACT_JSON);
    dir.write("padded", "\"  1.0\",\" 0 \",\"0\"\n");
    dir.write("plain", "1.0,0,0\n");
    let residual =
        |file: &str| dir.run(&format!("verify p.json {file} --json")).json()["residual"].clone();
    assert_eq!(residual("padded"), residual("plain"));
}

#[test]
fn half_of_a_symmetric_matrix_in_a_dat_file_is_mirrored() {
    let half = "3 1\n2\n3\n3\n4\ntriplet: 3-by-3, nzmax: 4 nnz: 4\n\
        0 0 : 2\n1 0 : 0.25\n1 1 : 1\n2 2 : 1\n-1.0e-3 0.5 0\n0.5\n";
    assert_eq!(
        parse_problem(half).hash(),
        parse_problem(CONTACT_DAT).hash()
    );
    let both_halves = half.replace("2 2 :", "0 2 :");
    let refusal = ProblemFile::parse(&both_halves).unwrap_err();
    refusal.to_string().assert_contains("both triangles");
}

#[test]
fn matrix_market_with_plain_vectors_gives_the_problem() {
    let dir = TestDir::new();
    let clean = parse_problem(CONTACT_DAT).hash();
    let dense = "%%MatrixMarket matrix array real symmetric\n3 3\n2\n0.25\n0\n1\n0\n1\n";
    let vectors = [
        "# r\n-1.0e-3\n0.5\n0\n",
        "-0.001,0.5,0\n",
        "-0,001;0,5;0",
        "\"-0.001\",\"0.5\",\"0\"\n",
        "\"-0,001\",\"0,5\",0\n",
        "#NOTE! not an error, #N/A\n\"-0,001\"\n\"0,5\"\n\"0\"\n",
        "%%MatrixMarket matrix array real general\n3 1\n-1e-3\n0.5\n0\n",
    ];
    dir.write("mu.txt", "0,5\n");
    let matrices = [saved_forms(LOWER_TRIANGLE), saved_forms(dense)].concat();
    for (matrix, vector) in matrices.iter().zip(vectors.iter().cycle()) {
        dir.write("N.mtx", matrix);
        dir.write("r.txt", vector);
        dir.run_ok("convert N.mtx p.json --r r.txt --mu mu.txt");
        assert_eq!(dir.problem_hash("p.json"), clean);
    }
    // A dense matrix is stored by columns.
    dir.write(
        "N.mtx",
        "%%MatrixMarket matrix array unsigned-integer general\n2 2\n1\n7\n0\n1\n",
    );
    dir.write("r.txt", "-1 0");
    dir.run_ok("convert N.mtx p.json --r r.txt --mu 0.3 --dimension 2");
    let problem = parse_problem(&dir.read_text("p.json"));
    assert_eq!(problem.velocities(&[1.0, 0.0]).unwrap(), [0.0, 7.0]);
    dir.write("r.txt", "0,1\r1,2\r");
    let warnings = dir
        .run_ok("convert N.mtx p.json --r r.txt --mu 0,3 --dimension 2")
        .stderr;
    warnings.assert_contains("decimal commas");
    warnings.assert_contains("triangular");
}

#[test]
fn bad_matrix_market_files_are_refused_with_their_cause() {
    let dir = TestDir::new();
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
        dir.write("N.mtx", matrix);
        dir.write("r.txt", vector);
        dir.assert_refused("convert N.mtx q.json --r r.txt --mu 0.5", words);
    }
}

//! Which solvers suit a problem, from its size and structure alone. `docs/solvers.md` has the experience behind it.

use serde::Serialize;

use super::diagnosis::Diagnosis;
use super::results::SYMMETRIC;

/// Above about this many rows in an island, a factorisation of a 3D pile takes too long.
const LARGEST_FACTORED: usize = 100_000;
/// From about this many rows, sweeps keep a graphics card busy.
const SMALLEST_ON_DEVICE: usize = 300_000;
/// Above about this many rows in an island, Lemke's path grows too long.
const LARGEST_PIVOTED: usize = 900;
/// Sweeps need about as many iterations as the condition number.
const STIFF: f64 = 1e4;

#[derive(Serialize)]
pub(crate) struct Advice {
    pub solver: &'static str,
    pub suits: bool,
    pub reason: String,
}

pub(super) fn for_problem(found: &Diagnosis) -> Vec<Advice> {
    let Some(spectrum) = found
        .spectrum
        .as_ref()
        .filter(|spectrum| spectrum.largest > 0.0)
    else {
        return Vec::new();
    };
    let mut advice = Vec::new();
    let mut add = |solver: &'static str, obstacle: Option<&str>, merit: &str| {
        advice.push(Advice {
            solver,
            suits: obstacle.is_none(),
            reason: obstacle.unwrap_or(merit).to_owned(),
        });
    };
    let indefinite = (spectrum.indefinite || found.definite_mass == Some(false))
        .then_some("it needs a positive semidefinite N");
    let convex = indefinite.or((found.asymmetry > SYMMETRIC).then_some("it needs a symmetric N"));
    let large = (found.largest_island_rows > LARGEST_FACTORED)
        .then_some("an island is too large to factor in good time");
    // With redundant contacts, those that end up loaded can be far worse conditioned than all together.
    let stiff = (spectrum.condition > STIFF || spectrum.redundant_rows > 0).then_some(
        "good for a few digits; redundancy or a large condition number can make the rest slow",
    );
    let pivots = (found.largest_island_rows > LARGEST_PIVOTED)
        .then_some("an island is too large to pivot on");
    add("auto", None, "it tries the others in turn");
    add(
        "nsgs",
        indefinite.or(stiff),
        "the problem is well conditioned",
    );
    add(
        "pgs",
        indefinite.or(stiff),
        "the problem is well conditioned",
    );
    let step = format!(
        "with omega below {:.3}, which is 2 over the largest eigenvalue",
        2.0 / spectrum.largest
    );
    add(
        "pgj",
        indefinite
            .or(stiff)
            .map(|obstacle| format!("{obstacle}; use it {step}"))
            .as_deref(),
        &step,
    );
    if found.rows >= SMALLEST_ON_DEVICE {
        add(
            "pgs-gpu",
            indefinite,
            "there are enough blocks for a graphics card",
        );
    }
    add("apgd", convex, "for the relaxed law, with no factorisation");
    add(
        "ipm",
        indefinite.or(large),
        "for cones; conditioning hardly slows it",
    );
    add(
        "admm",
        indefinite.or(large),
        "for modest accuracy on stiff structures",
    );
    add(
        "newton",
        large,
        "for the last digits, also with redundant contacts",
    );
    add(
        "socp",
        convex.or(large),
        "for the relaxed law, as an outside reference",
    );
    add(
        "lemke",
        pivots,
        if found.contacts == found.planar_contacts {
            "it is exact here"
        } else {
            "it is exact on pyramids"
        },
    );
    advice
}

//! The cost of block splitting with each local solver.

use super::prelude::*;
use super::shared::nsgs_variants::{
    CLEARLY_SLOWER, LEMKE, LOCAL_SOLVES, NEWTON, NEWTON_ON_PYRAMID, PYRAMID_NOTE, QP,
    SPHERE_FORMULA, relative_work, slowdown, solver_time_panels,
};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "local-solvers",
    source: "Renouf & Acary 2006, §5",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(3),
    default_seconds: 40.0,
    full_seconds: 210.0,
    make,
};

const SOLVERS: [&str; 5] = [SPHERE_FORMULA, NEWTON, NEWTON_ON_PYRAMID, LEMKE, QP];
/// QP and Lemke on the coarsest usual pyramid, since the paper does not give its facets.
const ON_SQUARE: [&str; 2] = ["nsgs:local=qp,facets=4", "nsgs:local=lemke,facets=4"];
/// The residual at which a step's sweeps stop.
const TOLERANCE: &str = "1e-4";

struct PackingSize {
    spheres: u32,
    /// Of the box, in metres; `None` for the recipe's.
    width: Option<f64>,
    seconds: f64,
}

const DEFAULT_SIZE: PackingSize = PackingSize {
    spheres: 100,
    width: Some(14.0),
    seconds: 3.0,
};
const FULL_SIZE: PackingSize = PackingSize {
    spheres: 220,
    width: None,
    seconds: 5.0,
};

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    let size = runner.sized(DEFAULT_SIZE, FULL_SIZE);
    describe(section, &size);
    let specs = runner.with_user_solvers(&SOLVERS);
    let trials: Vec<Trial> = specs.iter().map(|spec| trial(spec, &size)).collect();
    let records = runner.simulate_timed(&trials)?;
    section.plot(
        "Time by local solver",
        solver_time_panels(&records),
        "The contacts, and with them the cost of a step, grow as the spheres land.",
    );
    section.costs(&records);

    let [formula, newton, newton_on_pyramid, lemke, qp, ..] = records.as_slice() else {
        unreachable!("each solver has a record");
    };
    section.claim(formula_is_cheapest(formula, newton));
    section.claim(newton_beats_lemke(newton_on_pyramid, lemke));
    let on_square = runner.simulate_timed(&ON_SQUARE.map(|spec| trial(spec, &size)))?;
    section.claim(qp_is_slowest(qp, lemke).or_read_as(
        "the same with 4 facets",
        slowdown(&on_square[0], &on_square[1]),
    ));
    Ok(())
}

fn describe(section: &mut FigureSection<'_>, size: &PackingSize) {
    let set_up = format!(
        "{} spheres fall into a box and come to rest, by Moreau's scheme with θ = 0.5. Each step \
         has up to 100 sweeps to reach a residual of {TOLERANCE}. Most use them all, so the times \
         compare the cost of a sweep.",
        size.spheres
    );
    let differences = format!(
        "The paper gives no numbers for its packing, and its plot is missing. {PYRAMID_NOTE} \
         The formula for spheres also runs on SIMD lanes, and the others do not."
    );
    section.describe(&set_up, &differences);
}

fn trial(spec: &str, size: &PackingSize) -> Trial {
    let mut packing = Trial::new("sphere-stack", spec).set("bodies", size.spheres);
    if let Some(width) = size.width {
        packing = packing.set("width", width);
    }
    packing
        .set("duration", size.seconds)
        .set("scheme", "moreau")
        .set("stabilization", "none")
        .set("tolerance", TOLERANCE)
}

fn formula_is_cheapest(formula: &TrialRecord, newton: &TrialRecord) -> Claim {
    Claim::new(
        "The formula for spheres is the cheapest.",
        "Newton's time over the formula's",
        slowdown(newton, formula),
        CLEARLY_SLOWER,
    )
    .timed(LOCAL_SOLVES, relative_work(newton, formula))
    .ours()
}

fn newton_beats_lemke(newton: &TrialRecord, lemke: &TrialRecord) -> Claim {
    Claim::new(
        "Newton is faster than Lemke.",
        "Lemke's time over Newton's",
        slowdown(lemke, newton),
        CLEARLY_SLOWER,
    )
    .timed(LOCAL_SOLVES, relative_work(lemke, newton))
}

fn qp_is_slowest(qp: &TrialRecord, lemke: &TrialRecord) -> Claim {
    Claim::new(
        "QP is the slowest.",
        "QP's time over Lemke's, with 8 facets",
        slowdown(qp, lemke),
        CLEARLY_SLOWER,
    )
    .timed(LOCAL_SOLVES, relative_work(qp, lemke))
    .depends_on("the code for one contact's QP")
    .unless_it_holds("This compares two implementations, and ours are not the paper's.")
}

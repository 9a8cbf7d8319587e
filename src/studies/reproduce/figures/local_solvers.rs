//! The cost of block splitting with each local solver.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "local-solvers",
    source: "Renouf & Acary 2006, §5",
    origin: Origin::Reconstructed,
    seconds: [15.0, 70.0],
    make,
};

/// Newton runs on both friction sets, so that each of the others has its peer.
pub(super) const SPHERE: &str = "nsgs:local=sphere,label=sphere formula";
pub(super) const NEWTON: &str = "nsgs:label=Newton";
pub(super) const ON_PYRAMID: [&str; 3] = [
    "nsgs:facets=8,label=Newton on the pyramid",
    "nsgs:local=lemke,label=Lemke",
    "nsgs:local=qp,label=QP",
];
pub(super) const PYRAMID_NOTE: &str = "Lemke and QP need a pyramid, here of 8 facets, so their times are compared with Newton's on that pyramid.";

/// A smaller ratio of two times could be noise.
pub(super) const CLEARLY_SLOWER: f64 = 1.2;

pub(super) fn solver_time(traces: &[Trace]) -> Vec<Panel> {
    by_model(
        traces,
        &simulated_time(),
        &Axis::linear("solver time so far (s)"),
        |trace| trace.accumulated(|step| step.solve_seconds),
    )
}

/// One run's solver time over another's.
pub(super) fn slowdown(trace: &Trace, peer: &Trace) -> f64 {
    trace.mean(.., |step| step.solve_seconds) / peer.mean(.., |step| step.solve_seconds)
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    let (bodies, size) = lab.sized((100, "width=14 duration=3"), (220, "duration=5"));
    exhibit.describe(
        &format!("{bodies} spheres fall into a box and come to rest, by Moreau's scheme with θ = 0.5. Each step has up to 100 sweeps to reach a residual of 1e-4. Most use them all, so the times compare the cost of a sweep."),
        &format!("The paper gives no numbers for its packing, and its plot is missing. {PYRAMID_NOTE}"),
    );
    let changes = format!("bodies={bodies} {size} scheme=moreau stabilization=none tolerance=1e-4");
    let specs = lab.with_guests(&[&[SPHERE, NEWTON][..], &ON_PYRAMID].concat());
    let traces = lab.time(
        &specs
            .iter()
            .map(|spec| Trial::new("sphere-stack", &changes, spec))
            .collect::<Vec<_>>(),
    )?;
    exhibit.plot(
        "Time by local solver",
        solver_time(&traces),
        "The contacts, and with them the cost of a step, grow as the spheres land.",
    );
    exhibit.costs(&traces);
    let slower = |claim: &str, quantity: &str, trace: usize, peer: usize| {
        Claim::new(
            claim,
            quantity,
            slowdown(&traces[trace], &traces[peer]),
            Above(CLEARLY_SLOWER),
        )
        .timed()
    };
    exhibit.claim(
        slower(
            "The formula for spheres is the cheapest.",
            "Newton's time over the formula's",
            1,
            0,
        )
        .ours(),
    );
    exhibit.claim(slower(
        "Newton is faster than Lemke.",
        "Lemke's time over Newton's",
        3,
        2,
    ));
    exhibit.claim(
        slower("QP is the slowest.", "QP's time over Lemke's", 4, 3)
            .if_it_fails("A difference under 20% could be the machine's noise."),
    );
    Ok(())
}

//! A large sphere rises through shaken small ones.

use super::prelude::*;
use super::shared::nsgs_variants::{LEMKE, NEWTON, QP, SPHERE_FORMULA};
use super::shared::nut_rank::{NutRank, final_rank, nut_rank, rank_panels};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "brazil-nut",
    source: "Renouf & Acary 2006, Figure 2",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(5),
    default_seconds: 140.0,
    full_seconds: 2000.0,
    make,
};

struct ShakerSize {
    grains: u32,
    /// Of the box, in radii of a grain.
    width: u32,
    shakes: u64,
}

const DEFAULT_SIZE: ShakerSize = ShakerSize {
    grains: 300,
    width: 14,
    shakes: 20,
};
const FULL_SIZE: ShakerSize = ShakerSize {
    grains: 800,
    width: 22,
    shakes: 30,
};
const FRAMES: u64 = 3;
/// Lemke and QP take most of the time, so the later seeds serve the controls alone.
const SEEDS_WITH_EVERY_SOLVER: u64 = 3;

/// For the nut's final rank, in %.
const RISEN: Criterion = Above(65.0);
/// For the difference of two ranks, in percentage points.
const CLEAR_LEAD: Criterion = Above(20.0);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    let size = runner.sized(DEFAULT_SIZE, FULL_SIZE);
    describe(section, &size);
    let mut trials = Vec::new();
    let has_every_solver = runner.pass() <= SEEDS_WITH_EVERY_SOLVER;
    if has_every_solver {
        trials.extend([QP, LEMKE, SPHERE_FORMULA].map(|spec| trial(spec, &size)));
    }
    let newtons_place = trials.len();
    trials.extend([
        trial(NEWTON, &size).filmed(FRAMES),
        trial(NEWTON, &size)
            .set("nut_radius", 1)
            .labelled("control: a nut of radius 1"),
        trial(NEWTON, &size)
            .set("wall_friction", 0)
            .labelled("control: frictionless walls"),
    ]);
    for spec in runner.user_solvers() {
        trials.push(trial(spec, &size));
    }
    let records = runner.simulate(&trials)?;
    let [newton, small_nut, smooth_walls, ..] = &records[newtons_place..] else {
        unreachable!("each trial has a record");
    };

    section.frames(&trial(NEWTON, &size), newton)?;
    section.plot(
        "The nut's rise",
        rank_panels(&records),
        "Measured once a shake, with the floor at its lowest.",
    );
    section.costs(&records);

    if has_every_solver {
        section.claim(nut_rises_with_each(&records[..=newtons_place]));
    }
    section.claim(size_is_the_cause(newton, small_nut));
    section.claim(wall_friction_is_needed(newton, smooth_walls));
    Ok(())
}

fn describe(section: &mut FigureSection<'_>, size: &ShakerSize) {
    let set_up = format!(
        "A sphere of radius 2 starts under {} of radius 1, in a box {} wide. The floor rises and \
         falls by 4, {} times. Each step of 10 ms has 50 sweeps under Coulomb's law.",
        size.grains, size.width, size.shakes
    );
    section.describe(
        &set_up,
        "The paper gives the radii and a count of 800. All else is ours, the two controls \
         included. The motion is chaotic, so the solvers' curves can agree only in kind.",
    );
}

fn trial(spec: &str, size: &ShakerSize) -> Trial<NutRank> {
    Trial::new("brazil-nut", spec)
        .set("bodies", size.grains)
        .set("width", size.width)
        .set("shakes", size.shakes)
        .set("law", "coulomb")
        .probed(nut_rank, size.shakes)
}

fn nut_rises_with_each(solvers: &[TrialRecord<NutRank>]) -> Claim {
    Claim::new(
        "The large sphere rises, with every local solver.",
        "grains below it over the last four shakes, in %; the least of the four solvers",
        least(solvers.iter().map(final_rank)),
        RISEN,
    )
}

fn size_is_the_cause(large_nut: &TrialRecord<NutRank>, small_nut: &TrialRecord<NutRank>) -> Claim {
    Claim::new(
        "It rises because it is large.",
        "its lead over a nut of radius 1, in points",
        final_rank(large_nut) - final_rank(small_nut),
        CLEAR_LEAD,
    )
    .unless_it_holds(
        "Convection carries a small nut up too, and round again, so where it ends is largely \
         chance. The same control in Chrono ended at 26% with 300 spheres and 53% with 800.",
    )
    .ours()
}

fn wall_friction_is_needed(rough: &TrialRecord<NutRank>, smooth: &TrialRecord<NutRank>) -> Claim {
    Claim::new(
        "It needs the walls' friction.",
        "its lead over a nut between frictionless walls",
        final_rank(rough) - final_rank(smooth),
        CLEAR_LEAD,
    )
    .ours()
}

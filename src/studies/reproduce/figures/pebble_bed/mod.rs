//! Porosity and mixing in a recirculating bed of two sizes of pebbles.

mod settling;
mod survey;

use settling::{FULL_CLOSED_SECONDS, SOLVER};
use survey::{BedSurvey, FUEL_DIAMETER, RINGS, ring_area};

use super::prelude::*;
use crate::common::words::{duration, rounded};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "pebble-bed",
    source: "Tasora & Anitescu 2011, Figure 12",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(3),
    default_seconds: 260.0,
    full_seconds: 2400.0,
    make,
};

/// At the default size the whole bed passes through the silo once.
const DEFAULT_PEBBLES: u32 = 3000;
const DEFAULT_SECONDS: f64 = 14.0;
/// The paper's bed settles and then begins to flow, far short of the paper's duration.
const FULL_PEBBLES: u32 = 170_000;
const FULL_SECONDS: f64 = FULL_CLOSED_SECONDS + 0.25;
const SURVEY_INTERVALS: u64 = 20;
const FRAMES: u64 = 2;
/// The rings within half of the column's radius.
const CORE_RINGS: usize = 5;

/// For the share of one material that is in the other's place, in %.
const HARDLY_MIXED: Criterion = AtMost(5.0);
/// For the void fraction.
const RANDOM_PACKING: Criterion = Between(0.36, 0.45);
/// For an overlap, in % of a fuel diameter.
const SMALL_OVERLAP: Criterion = AtMost(1.0);
/// What the paper's bed is said to exceed.
const PAPERS_CONTACTS: f64 = 500_000.0;
const PAPERS_UNKNOWNS: f64 = 2_000_000.0;

type BedRecord = TrialRecord<BedSurvey>;

/// The figure's simulations.
struct BedRecords {
    /// With the figure's solver, and then with each of the user's.
    flowing: Vec<BedRecord>,
    /// The first of those without its guide ring. The paper's size has none.
    unguided: Option<BedRecord>,
    /// The paper's bed is closed at first, and so needs none of these smaller ones.
    closed: Vec<BedRecord>,
}

impl BedRecords {
    fn simulate(runner: &mut FigureRunner<'_>) -> Result<Self> {
        let mut trials = vec![trial(runner, SOLVER).filmed(FRAMES)];
        for spec in runner.user_solvers() {
            trials.push(trial(runner, spec));
        }
        if runner.is_full() {
            return Ok(Self {
                flowing: runner.simulate_timed(&trials)?,
                unguided: None,
                closed: Vec::new(),
            });
        }
        let solvers = trials.len();
        trials.push(trial(runner, SOLVER).set("guided", 0));
        trials.extend(settling::trials(runner.is_shown()));
        let mut flowing = runner.simulate(&trials)?;
        let closed = flowing.split_off(solvers + 1);
        let unguided = flowing.pop();
        Ok(Self {
            flowing,
            unguided,
            closed,
        })
    }

    /// A claim on the flowing bed, with and without its guide ring.
    fn claim(
        &self,
        statement: &str,
        quantity: &str,
        measure: fn(&BedRecord) -> f64,
        criterion: Criterion,
    ) -> Claim {
        let claim = Claim::new(statement, quantity, measure(&self.flowing[0]), criterion);
        match &self.unguided {
            Some(bed) => claim.or_read_as("the same without the guide ring", measure(bed)),
            None => claim,
        }
    }

    /// The beds that start with a closed outlet.
    fn settling(&self) -> &[BedRecord] {
        if self.closed.is_empty() {
            &self.flowing[..1]
        } else {
            &self.closed
        }
    }
}

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    let records = BedRecords::simulate(runner)?;
    let bed = &records.flowing[0];
    describe(section, bed);
    section.frames(&trial(runner, SOLVER), bed)?;
    plot(section, &records.flowing);
    settling::plot(section, records.settling());
    section.costs(&records.flowing);

    let is_renewed = turnover(bed) >= 1.0;
    for claim in [
        graphite_stays_in(&records),
        fuel_stays_out(&records),
        porosity_is_right(&records),
    ] {
        section.claim(claim.needs("the whole bed to have passed through once", is_renewed));
    }
    for claim in problem_is_as_large_as_the_papers(bed) {
        section.claim(claim.needs("--full", runner.is_full()));
    }
    section.claim(overlaps_stay_small(bed));
    section.claim(settling::bed_comes_to_rest(&records.settling()[0]));
    Ok(())
}

fn trial(runner: &FigureRunner<'_>, spec: &str) -> Trial<BedSurvey> {
    let bed = Trial::new("pebble-bed", spec).probed(BedSurvey::of, SURVEY_INTERVALS);
    if runner.is_full() {
        bed.set("bodies", FULL_PEBBLES)
            .set("opening", FULL_CLOSED_SECONDS)
            .set("duration", FULL_SECONDS)
    } else {
        bed.set("bodies", DEFAULT_PEBBLES)
            .set("duration", DEFAULT_SECONDS)
    }
}

/// The pebbles that left the silo, over those in the bed.
fn turnover(bed: &BedRecord) -> f64 {
    let recycled: usize = bed.steps.iter().map(|step| step.recycled).sum();
    recycled as f64 / bed.bodies as f64
}

fn describe(section: &mut FigureSection<'_>, bed: &BedRecord) {
    let set_up = format!(
        "{} pebbles flow through a silo and return at its top, with 100 sweeps on the speeds \
         and 50 on the positions in each step. {} steps of 5 ms simulate {} s, in which {}% of \
         the bed leaves. They took {}.",
        bed.bodies,
        bed.steps.len(),
        rounded(bed.duration),
        rounded(100.0 * turnover(bed)),
        duration(bed.seconds())
    );
    section.describe(
        &set_up,
        "The paper gives the count, the fuel's diameter of 60 mm and the layout, and uses \
         post-stabilisation for dense flows. The silo, the ring that keeps the two kinds apart as \
         they enter, the graphite's 50 mm, the friction and the free outflow are ours. The bed \
         starts as a lattice, which it forgets only as it is replaced.",
    );
}

fn plot(section: &mut FigureSection<'_>, records: &[BedRecord]) {
    let profile = |label: &str, quantity: fn(&BedSurvey, usize) -> f64| {
        let x = Axis::linear("distance from the axis / silo's radius");
        by_model(records, &x, &Axis::linear(label), |bed| {
            final_profile(bed, quantity)
        })
    };
    let history = |label: &str, quantity: fn(&BedSurvey) -> f64| {
        over_time(records, &Axis::linear(label), |bed| bed.probed(quantity))
    };
    let panels = [
        profile("void fraction at the end", BedSurvey::void_fraction_in),
        profile("graphite's share at the end", BedSurvey::graphite_share_in),
        history("void fraction", BedSurvey::void_fraction),
        history(
            "graphite outside its column (%)",
            BedSurvey::strayed_percent,
        ),
    ];
    section.plot(
        "The middle of the bed",
        panels.concat(),
        "Measured between 1.2 and 2.8 radii of the silo above the outlet.",
    );
}

/// A quantity of each ring after the last step, against the ring's middle.
fn final_profile(bed: &BedRecord, quantity: fn(&BedSurvey, usize) -> f64) -> Vec<[f64; 2]> {
    let mut points = Vec::new();
    for ring in 0..RINGS {
        let middle = (ring as f64 + 0.5) / RINGS as f64;
        points.push([middle, bed.at_end(|survey| quantity(survey, ring))]);
    }
    points
}

fn graphite_stays_in(records: &BedRecords) -> Claim {
    hardly_mixed(
        "The graphite column hardly spreads into the fuel.",
        "graphite pebbles more than a fuel diameter outside the column's first radius, in %; the \
         most at any time",
        records,
        |bed| largest(bed.measurements().map(BedSurvey::strayed_percent)),
    )
}

fn fuel_stays_out(records: &BedRecords) -> Claim {
    hardly_mixed(
        "Nor does the fuel get into the column.",
        "fuel's share of the solid in the column's inner half at the end, in %",
        records,
        |bed| bed.at_end(fuel_percent_in_core),
    )
}

fn hardly_mixed(
    statement: &str,
    quantity: &str,
    records: &BedRecords,
    mixing: fn(&BedRecord) -> f64,
) -> Claim {
    records
        .claim(statement, quantity, mixing, HARDLY_MIXED)
        .depends_on("the silo and the rate of extraction")
        .unless_it_holds(
            "The paper does not say how the pebbles enter. Without a guide they mix as they land, \
         before they join the flow, in a column that is only some five pebbles wide.",
        )
}

/// The fuel's share in the core's rings, each weighted by its area.
fn fuel_percent_in_core(survey: &BedSurvey) -> f64 {
    let fuel_in = |ring: usize| ring_area(ring) * (1.0 - survey.graphite_share_in(ring));
    let fuel: f64 = (0..CORE_RINGS).map(fuel_in).sum();
    let core_area: f64 = (0..CORE_RINGS).map(ring_area).sum();
    100.0 * fuel / core_area
}

fn porosity_is_right(records: &BedRecords) -> Claim {
    records.claim(
        "The porosity comes out right: we take that to mean within the range of random packings.",
        "void fraction",
        |bed| bed.at_end(BedSurvey::void_fraction),
        RANDOM_PACKING,
    )
}

fn problem_is_as_large_as_the_papers(bed: &BedRecord) -> [Claim; 2] {
    let contacts = bed.mean(|step| step.contacts as f64).round();
    let unknowns = 3.0 * contacts + 6.0 * bed.bodies as f64;
    [
        Claim::new(
            "170,000 pebbles have over half a million contacts.",
            "mean number of contacts",
            contacts,
            Above(PAPERS_CONTACTS),
        )
        .paper(&format!("over {PAPERS_CONTACTS}")),
        Claim::new(
            "They make over two million unknowns.",
            "3 a contact and 6 a body",
            unknowns,
            Above(PAPERS_UNKNOWNS),
        )
        .paper(&format!("over {PAPERS_UNKNOWNS}")),
    ]
}

fn overlaps_stay_small(bed: &BedRecord) -> Claim {
    Claim::new(
        "The overlaps stay small, so that they do not falsify the porosity.",
        "mean overlap in the worst step, in % of a fuel diameter",
        100.0 * bed.peak(|step| step.mean_penetration) / FUEL_DIAMETER,
        SMALL_OVERLAP,
    )
    .ours()
}

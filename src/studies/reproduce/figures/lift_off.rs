//! The gap that the relaxed law opens under a sliding ball.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "lift-off",
    source: "Tasora & Anitescu 2011, §2.7; Negrut, Serban & Tasora 2017, §3",
    origin: Origin::Extension,
    seconds: [1.0, 1.0],
    make,
};

const STEPS: [f64; 5] = [0.02, 0.01, 0.005, 0.0025, 0.00125];
const MU: f64 = 0.3;
const RADIUS: f64 = 0.5;
/// A slope of 60°, on which a ball cannot roll without slipping: tan 60° > 7μ/2.
const SLOPE: &str = "speed=0 gravity=[8.496,0,-4.905]";
const THROW: &str = "speed=5";
const GAP: usize = 0;
const SLIP: usize = 1;
const TRAVEL: usize = 2;

fn measure(_: &World, world: &World) -> Vec<f64> {
    let ball = world.bodies_named("ball");
    ball.flat_map(|ball| {
        [
            ball.centre().z - RADIUS,
            (ball.velocity.x - RADIUS * ball.spin.y).abs(),
            ball.centre().x,
        ]
    })
    .collect()
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "A ball with μ = 0.3 slips down a slope of 60° from rest. Another is thrown along a level floor at 5 m/s without spin. \
         Every step is solved to a residual of 1e-12.",
        "The papers argue these effects and show no experiment. They belong to the friction law and not to the solver, so -s adds nothing here.",
    );
    let rows = lab.sweep(
        &[(SLOPE, "relaxed"), (SLOPE, "coulomb"), (THROW, "relaxed")],
        &STEPS,
        |(start, law), step| {
            let changes = format!(
                "{start} step={step} duration=1 envelope=1 friction={MU} radius={RADIUS} law={law}"
            );
            Trial::new("sliding-ball", &changes, "nsgs")
                .labelled(format!("h = {step} s"))
                .probed(measure, 200)
        },
    )?;
    let gaps = |title: &str, traces: &[Trace]| {
        let panels = by_model(
            traces,
            &simulated_time(),
            &Axis::linear("gap (m)"),
            |trace| trace.probed(GAP),
        );
        panels
            .into_iter()
            .map(|panel| Panel {
                title: title.to_owned(),
                ..panel
            })
            .collect::<Vec<_>>()
    };
    let mut panels = [
        gaps("from rest on the slope", &rows[0]),
        gaps("thrown", &rows[2]),
    ]
    .concat();
    panels[0]
        .series
        .extend(rows[0].iter().zip(STEPS).map(|(trace, step)| {
            Series {
                label: "μh × slip speed".to_owned(),
                points: trace
                    .probed(SLIP)
                    .into_iter()
                    .map(|[time, slip]| [time, MU * step * slip])
                    .collect(),
                style: Style::guide(Stroke::Line),
            }
        }));
    exhibit.plot(
        "The gap under the relaxed law",
        panels,
        "Under Coulomb's law both gaps are zero.",
    );

    let distance = |index: usize| {
        let [relaxed, coulomb] = [0, 1].map(|row| rows[row][index].ending());
        (relaxed[GAP] - coulomb[GAP]).hypot(relaxed[TRAVEL] - coulomb[TRAVEL])
    };
    let distances: Vec<[f64; 2]> = STEPS
        .iter()
        .enumerate()
        .map(|(index, &step)| [step, distance(index)])
        .collect();
    let highest = |trace: &Trace| largest(trace.probed(GAP).into_iter().map(|point| point[1]));
    let hops: Vec<[f64; 2]> = STEPS
        .iter()
        .zip(&rows[2])
        .map(|(&step, trace)| [step, highest(trace)])
        .collect();
    let curves = vec![
        Series::marked("from rest: distance after 1 s", 0, distances.clone()),
        Series::marked("thrown: highest gap", 1, hops.clone()),
    ];
    let panel = Panel::new(
        Axis::log("time step h (s)"),
        Axis::log("departure from Coulomb's motion (m)"),
        curves,
    );
    exhibit.plot(
        "The relaxed motion as h falls",
        vec![panel],
        "A slope of 1 is an error of first order.",
    );

    let end = rows[0][1].ending();
    exhibit.claim(
        Claim::new(
            "A sliding body rides on a gap of μh times its slip speed.",
            "gap over that product, at h = 0.01 s",
            end[GAP] / (MU * STEPS[1] * end[SLIP]),
            Between(0.95, 1.05),
        )
        .paper("1"),
    );
    exhibit.claim(Claim::new(
        "As h falls, the relaxed motion from rest approaches Coulomb's.",
        "order of their distance in h",
        exponent(&distances),
        Above(0.8),
    ));
    exhibit.claim(Claim::new(
        "The exception is a body that starts in contact and slides fast: it takes off, however small h is.",
        "order of the highest gap in h",
        exponent(&hops),
        Between(-0.2, 0.2),
    ));
    Ok(())
}

//! Infeasibility of a tumbling ellipse, with and without stabilisation.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "ellipse",
    source: "Hart & Anitescu, Figures 1 and 2",
    origin: Origin::Reproduced,
    seconds: [1.0, 1.0],
    make,
};

const STEPS: [f64; 5] = [0.05, 0.025, 0.0125, 0.00625, 0.003125];

/// Plots a scene's frames and infeasibility. Returns the stabilised run and the unstabilised one, then the user's.
pub(super) fn compare_stabilization(
    lab: &Lab<'_>,
    exhibit: &mut Exhibit<'_>,
    recipe: &'static str,
    frames: u64,
    y: fn(&str) -> Axis,
) -> Result<Vec<Trace>> {
    let mut trials = vec![
        Trial::new(recipe, "", "lemke")
            .labelled("stabilised")
            .filmed(frames)
            .probed(heights, 1),
        Trial::new(recipe, "stabilization=zero", "lemke").labelled("not stabilised"),
    ];
    trials.extend(
        lab.with_guests(&[])
            .iter()
            .map(|spec| Trial::new(recipe, "", spec)),
    );
    let traces = lab.simulate(&trials)?;
    exhibit.frames(&trials[0], &traces[0])?;
    let panels = by_model(
        &traces,
        &simulated_time(),
        &y("infeasibility (m)"),
        |trace| trace.history(|step| step.penetration),
    );
    exhibit.plot("The deepest overlap", panels, "After each step.");
    exhibit.costs(&traces);
    Ok(traces)
}

fn heights(_: &World, world: &World) -> Vec<f64> {
    world
        .free_bodies()
        .map(|(body, _)| body.centre().z)
        .collect()
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "An ellipse with axes of 8 and 4 drops from a height of 8, spinning at 3 rad/s, with μ = 0.3. Each of 400 steps of 0.05 s solves one LCP. Without stabilisation the gaps are left out of it.",
        "Lexicographic Lemke stands in for PATH. We take g = 9.81 and the long axis level at the start. The runs with shorter steps are ours.",
    );
    let traces = compare_stabilization(lab, exhibit, "ellipse", 10, |label| Axis {
        low: Some(1e-7),
        ..Axis::log(label)
    })?;
    let refined =
        lab.simulate(&STEPS.map(|step| Trial::new("ellipse", &format!("step={step}"), "lemke")))?;
    let worst: Vec<[f64; 2]> = STEPS
        .iter()
        .zip(&refined)
        .map(|(&step, trace)| [step, trace.peak(0.25.., |step| step.penetration)])
        .collect();
    let square = STEPS
        .map(|step| [step, worst[0][1] * (step / STEPS[0]).powi(2)])
        .into();
    let curves = vec![
        Series::marked("stabilised", 0, worst.clone()),
        Series {
            label: "∝ h²".to_owned(),
            points: square,
            style: Style::guide(Stroke::Line),
        },
    ];
    let panel = Panel::new(
        Axis::log("time step h (s)"),
        Axis::log("largest infeasibility after 5 s (m)"),
        curves,
    );
    exhibit.plot(
        "Infeasibility by time step",
        vec![panel],
        "The first 5 s, with the landing, are left out.",
    );

    let overlap =
        |run: usize, from: f64, to: f64| traces[run].mean(from..=to, |step| step.penetration);
    exhibit.claim(
        Claim::new(
            "Towards the end, stabilisation makes the infeasibility over 100 times smaller.",
            "mean over the last 2 s, without stabilisation over with",
            overlap(1, 0.9, 1.0) / overlap(0, 0.9, 1.0),
            Above(100.0),
        )
        .paper("over 100"),
    );
    let growth = "its mean over the last 5 s over that from 5 to 10 s";
    exhibit.claim(Claim::new(
        "With stabilisation it does not grow.",
        growth,
        overlap(0, 0.75, 1.0) / overlap(0, 0.25, 0.5),
        AtMost(1.2),
    ));
    exhibit.claim(Claim::new(
        "Without, it keeps drifting.",
        growth,
        overlap(1, 0.75, 1.0) / overlap(1, 0.25, 0.5),
        Above(1.2),
    ));
    exhibit.claim(
        Claim::new(
            "With stabilisation it is of second order in h.",
            "exponent of the fitted power law",
            exponent(&worst),
            Above(1.8),
        )
        .paper("2, as a bound"),
    );
    Ok(())
}

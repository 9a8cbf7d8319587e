//! One truck's joint errors, under each reading of what the paper leaves open.

use std::ops::{RangeBounds, RangeInclusive};

use super::truck::{MORE_SWEEPS, PGJ, STEPS, SWEEPS, truck_trial};
use crate::charts::Table;
use crate::common::words::rounded;
use crate::studies::reproduce::figures::prelude::*;

/// The truck's whole manoeuvre, of which the paper's steps are a twentieth.
const MANOEUVRE_STEPS: u32 = 20 * STEPS;
/// As shares of that. In the first 100 steps the truck's weight comes down on joints that carry
/// nothing yet. In the next 100 it creeps straight ahead, and later it lifts, steers and brakes.
const FROM_THE_START: RangeInclusive<f64> = 0.0..=0.0501;
const CREEPING: RangeInclusive<f64> = 0.0502..=0.1001;
/// A seventh of the truck, in kg.
const EQUAL_MASS: f64 = 460.0;
const MASS_PARAMETERS: [&str; 5] = [
    "frame_mass",
    "wheel_mass",
    "strut_mass",
    "mast_mass",
    "carriage_mass",
];
/// The share K of a joint's error that a step undoes. With a warm start, a larger one makes so few
/// sweeps oscillate.
const GENTLE_FACTOR: f64 = 0.01;

/// The paper's errors with [`SWEEPS`], and with [`MORE_SWEEPS`].
const PAPERS_ERRORS: [JointErrors; 2] = [
    JointErrors {
        position: 0.031,
        speed: 0.024,
    },
    JointErrors {
        position: 0.006,
        speed: 0.002,
    },
];
/// An error may be this many times the paper's.
const ERROR_ALLOWANCE: f64 = 2.0;

const EXPLANATION: &str = "The paper states neither the masses, nor whether it starts warm, nor \
    which of its stabilisations it uses, nor what the truck does when it reads the errors. Its \
    position error is a quarter of what its speed error adds in one step, which suggests \
    post-stabilisation. From a cold start, Jacobi's sweeps must carry the frame's whole weight \
    across wheels 48 times lighter in every step. Equal masses and a warm start come near the \
    paper while the truck creeps, but not over the whole manoeuvre. The exact solver's row shows \
    that the joints are not at fault. Its error over the whole manoeuvre is that of a straight \
    step along a curve, which no solver removes.";

/// The largest errors of any joint.
#[derive(Clone, Copy)]
pub(super) struct JointErrors {
    /// In mm or mrad.
    pub position: f64,
    /// In m/s or rad/s.
    pub speed: f64,
}

impl JointErrors {
    pub fn during(record: &TrialRecord, window: impl RangeBounds<f64> + Clone) -> Self {
        Self {
            position: 1e3 * record.peak_during(window.clone(), |step| step.joint_error),
            speed: record.peak_during(window, |step| step.joint_speed_error),
        }
    }
}

/// How a step starts and mends its errors. The paper offers each (Algorithm 1 and §5.2).
#[derive(Clone, Copy)]
enum JointScheme {
    ColdClamped,
    WarmScaled,
    WarmPost,
}

#[derive(Clone, Copy)]
struct TruckReading {
    has_equal_masses: bool,
    scheme: JointScheme,
}

impl TruckReading {
    /// The figure's own set-up comes first.
    fn all() -> Vec<Self> {
        let mut readings = Vec::new();
        for has_equal_masses in [false, true] {
            for scheme in [
                JointScheme::ColdClamped,
                JointScheme::WarmScaled,
                JointScheme::WarmPost,
            ] {
                readings.push(Self {
                    has_equal_masses,
                    scheme,
                });
            }
        }
        readings
    }

    fn label(self) -> String {
        let masses = if self.has_equal_masses {
            "equal masses"
        } else {
            "a real truck's masses"
        };
        let scheme = match self.scheme {
            JointScheme::ColdClamped => "cold start, clamped stabilisation",
            JointScheme::WarmScaled => "warm start, scaled stabilisation",
            JointScheme::WarmPost => "warm start, post-stabilisation with as many sweeps again",
        };
        format!("{masses}, {scheme}")
    }

    fn trial(self, sweeps: u32) -> Trial {
        let mut trial = truck_trial(PGJ, 1, MANOEUVRE_STEPS).set("max_iter", sweeps);
        if self.has_equal_masses {
            for parameter in MASS_PARAMETERS {
                trial = trial.set(parameter, EQUAL_MASS);
            }
        }
        match self.scheme {
            JointScheme::ColdClamped => trial
                .set("warm_start", false)
                .set("stabilization", "clamped"),
            JointScheme::WarmScaled => trial
                .set("stabilization", "scaled")
                .set("stabilization_factor", GENTLE_FACTOR),
            JointScheme::WarmPost => trial
                .set("stabilization", "post")
                .set("position_iterations", sweeps),
        }
    }
}

/// One truck under each reading, and with an exact solver.
pub(super) struct JointExperiment {
    readings: Vec<TruckReading>,
    /// For each reading, with [`SWEEPS`] and with [`MORE_SWEEPS`].
    records: Vec<Vec<TrialRecord>>,
    exact: Vec<TrialRecord>,
}

impl JointExperiment {
    pub fn run(runner: &mut FigureRunner<'_>) -> Result<Self> {
        let readings = TruckReading::all();
        let records =
            runner.simulate_grid(&readings, &[SWEEPS, MORE_SWEEPS], TruckReading::trial)?;
        let exact_trial = truck_trial("auto", 1, MANOEUVRE_STEPS)
            .set("stabilization", "clamped")
            .set("tolerance", "1e-8");
        Ok(Self {
            readings,
            records,
            exact: runner.simulate(&[exact_trial])?,
        })
    }

    pub fn table(&self) -> Table {
        let headers = [
            "set-up",
            "iterations",
            "first 100 steps: mm or mrad",
            "m/s or rad/s",
            "next 100: mm or mrad",
            "m/s or rad/s",
            "all 2,000: mm or mrad",
            "m/s or rad/s",
        ];
        let mut table = Table::new(&headers, 1);
        let mut add_row = |label: &str, iterations: String, windows: [JointErrors; 3]| {
            let mut row = vec![label.into(), iterations.into()];
            for errors in windows {
                row.push(rounded(errors.position).into());
                row.push(rounded(errors.speed).into());
            }
            table.rows.push(row);
        };
        let windows = |record| {
            [
                JointErrors::during(record, FROM_THE_START),
                JointErrors::during(record, CREEPING),
                JointErrors::during(record, ..),
            ]
        };
        for (column, sweeps) in [SWEEPS, MORE_SWEEPS].into_iter().enumerate() {
            add_row(
                "the paper, at a time that it does not give",
                sweeps.to_string(),
                [PAPERS_ERRORS[column]; 3],
            );
            for (reading, records) in self.readings.iter().zip(&self.records) {
                add_row(
                    &reading.label(),
                    sweeps.to_string(),
                    windows(&records[column]),
                );
            }
        }
        add_row(
            "a real truck's masses, solved exactly by auto",
            "to 1e-8".to_owned(),
            windows(&self.exact[0]),
        );
        table
    }

    pub fn claims(&self) -> [Claim; 5] {
        let position = |errors: JointErrors| errors.position;
        let speed = |errors: JointErrors| errors.speed;
        [
            self.near_the_paper(
                "20 iterations hold the joints' positions closely.",
                "mm or mrad",
                0,
                position,
            ),
            self.near_the_paper(
                "80 iterations hold the positions more closely.",
                "mm or mrad",
                1,
                position,
            ),
            self.near_the_paper(
                "20 iterations hold the joints' speeds closely.",
                "m/s or rad/s",
                0,
                speed,
            ),
            self.near_the_paper(
                "80 iterations hold the speeds more closely.",
                "m/s or rad/s",
                1,
                speed,
            ),
            self.more_sweeps_are_more_precise(),
        ]
    }

    /// `column` picks the number of sweeps.
    fn near_the_paper(
        &self,
        statement: &str,
        unit: &str,
        column: usize,
        error: fn(JointErrors) -> f64,
    ) -> Claim {
        let papers = error(PAPERS_ERRORS[column]);
        let mut claim = Claim::new(
            statement,
            &format!(
                "largest error of the first 100 steps, in {unit}; {}",
                self.readings[0].label()
            ),
            error(JointErrors::during(
                &self.records[0][column],
                FROM_THE_START,
            )),
            AtMost(ERROR_ALLOWANCE * papers),
        );
        for (reading, records) in self.readings.iter().zip(&self.records) {
            let creeping = JointErrors::during(&records[column], CREEPING);
            claim = claim.or_read_as(
                &format!("the next 100 steps; {}", reading.label()),
                error(creeping),
            );
            let whole = JointErrors::during(&records[column], ..);
            claim = claim.or_read_as(
                &format!("the whole manoeuvre; {}", reading.label()),
                error(whole),
            );
        }
        claim
            .paper(&papers.to_string())
            .unless_it_holds(EXPLANATION)
    }

    fn more_sweeps_are_more_precise(&self) -> Claim {
        let error =
            |column: usize| JointErrors::during(&self.records[0][column], FROM_THE_START).position;
        Claim::new(
            "More iterations are more precise.",
            "position error at 20 iterations over that at 80",
            error(0) / error(1),
            Above(1.0),
        )
        .paper("5.2")
    }
}

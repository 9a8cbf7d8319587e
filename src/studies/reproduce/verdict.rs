//! The verdict that follows from a claim's numbers over all seeds, repeats and readings.

use serde::Serialize;

use super::claim::{Claim, Criterion};
use super::repetition::Repetition;
use super::statistics::interval;
use crate::common::named_enum;
use crate::common::sample::median;

/// The same code's times, their ratios and the exponents of their growth differ this much between
/// machines. A timed claim fails only if it misses its criterion by more.
const MACHINE_FACTOR: f64 = 1.5;

named_enum! {
    /// What the runs say of a claim.
    #[non_exhaustive]
    pub enum ClaimVerdict {
        /// The whole interval meets the criterion, under every reading.
        Holds = "holds",
        /// The whole interval misses it, under every reading.
        Fails = "does not hold",
        /// The runs were too small or too short to tell.
        Untestable = "not testable at this size",
        /// The outcome lies within the spread of the runs, or depends on something that the paper
        /// does not state, or the runs gave no number.
        Inconclusive = "inconclusive",
    }
}

/// A claim with its verdict: an entry of `claims` in `results.json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedClaim {
    /// The name of the figure that tests it.
    pub figure: &'static str,
    /// The claim, in this project's words.
    pub claim: String,
    /// Whether the paper makes the claim, or else this project.
    pub from_paper: bool,
    /// The paper's number, if it gives one.
    pub paper: Option<String>,
    /// What `measured` is.
    pub quantity: String,
    /// The number that tests the claim, as the median over the seeds or repeats; NaN if a run
    /// failed.
    pub measured: f64,
    /// Its interval; `None` if it was measured once, since nothing in it is random or timed.
    pub interval: Option<[f64; 2]>,
    /// What `measured` must be for the claim to hold.
    pub criterion: String,
    /// Whether it holds.
    pub verdict: ClaimVerdict,
    /// Whether `measured` depends on the clock, and so differs from run to run.
    pub timed: bool,
    /// For a timed claim, the same comparison on counted work.
    pub work: Option<CountedWork>,
    /// The seeds of the scene; empty if nothing in it is random.
    pub seeds: Vec<u64>,
    /// Each way of reading the claim that was tried. The first is that of `measured`.
    pub readings: Vec<CheckedReading>,
    /// Why the claim does not plainly hold.
    pub note: Option<String>,
}

/// One way of reading a claim, with a verdict of its own.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedReading {
    /// What is measured, or how that differs from the first reading.
    pub reading: String,
    /// One number for each seed or repeat.
    pub samples: Vec<f64>,
    /// Their median.
    pub measured: f64,
    /// It holds all of them, and the 95% confidence interval of their mean.
    pub interval: Option<[f64; 2]>,
    /// What this reading alone would give.
    pub verdict: ClaimVerdict,
}

/// A number that stands beside a time, and does not depend on the clock.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CountedWork {
    /// What is counted.
    pub quantity: String,
    /// The median over the seeds.
    pub measured: f64,
}

/// A claim as the pass with this number, from 1, states it.
pub(super) struct StatedClaim {
    pub pass: u64,
    pub claim: Claim,
}

/// Gives one figure's claims their verdicts.
pub(super) struct ClaimJudge {
    pub figure: &'static str,
    pub repetition: Repetition,
    /// Whether other work held a processor while a run was timed.
    pub was_busy: bool,
}

impl ClaimJudge {
    /// The verdict on one claim, from all the passes that state it.
    pub fn check(&self, mut passes: &[StatedClaim]) -> CheckedClaim {
        let claim = &passes[0].claim;
        let is_seeded = matches!(self.repetition, Repetition::Seeds(_));
        if !is_seeded && claim.work.is_none() {
            // A repeat changes nothing but times.
            passes = &passes[..1];
        }
        let unmet_need = passes
            .iter()
            .find_map(|pass| pass.claim.unmet_need.as_ref());
        let mut readings: Vec<CheckedReading> = (0..claim.readings.len())
            .map(|index| self.reading(passes, index))
            .collect();
        let (verdict, note) = if let Some(need) = unmet_need {
            for reading in &mut readings {
                reading.verdict = ClaimVerdict::Untestable;
            }
            (ClaimVerdict::Untestable, Some(format!("It needs {need}.")))
        } else {
            let verdict = common_verdict(claim, &readings);
            (verdict, self.note(claim, &readings, verdict))
        };
        CheckedClaim {
            figure: self.figure,
            claim: claim.statement.clone(),
            from_paper: claim.from_paper,
            paper: claim.papers_number.clone(),
            quantity: readings[0].reading.clone(),
            measured: readings[0].measured,
            interval: readings[0].interval,
            criterion: claim.criterion.to_string(),
            verdict,
            timed: claim.work.is_some(),
            work: counted_work(passes),
            seeds: passes
                .iter()
                .filter(|_| is_seeded)
                .map(|pass| pass.pass)
                .collect(),
            readings,
            note,
        }
    }

    fn reading(&self, passes: &[StatedClaim], index: usize) -> CheckedReading {
        let claim = &passes[0].claim;
        let samples: Vec<f64> = passes
            .iter()
            .map(|pass| pass.claim.readings[index].value)
            .collect();
        let range = interval(&samples);
        let verdict = if claim.criterion.admits_all(range) {
            ClaimVerdict::Holds
        } else if self.refutes(claim.criterion, range, claim.work.is_some()) {
            ClaimVerdict::Fails
        } else {
            ClaimVerdict::Inconclusive
        };
        CheckedReading {
            reading: claim.readings[index].quantity.clone(),
            measured: median(&samples),
            interval: (samples.len() > 1).then_some(range),
            samples,
            verdict,
        }
    }

    /// Repeats on one machine cannot show what another machine, or an idle one, would give.
    fn refutes(&self, criterion: Criterion, [low, high]: [f64; 2], is_timed: bool) -> bool {
        if !criterion.admits_none([low, high]) {
            return false;
        }
        let on_any_machine = [low / MACHINE_FACTOR, high * MACHINE_FACTOR];
        !is_timed || (!self.was_busy && criterion.admits_none(on_any_machine))
    }

    fn note(
        &self,
        claim: &Claim,
        readings: &[CheckedReading],
        verdict: ClaimVerdict,
    ) -> Option<String> {
        if readings.iter().any(|reading| reading.measured.is_nan()) {
            return Some("The runs gave no number.".to_owned());
        }
        let mut sentences = Vec::new();
        match verdict {
            ClaimVerdict::Holds | ClaimVerdict::Untestable => return None,
            ClaimVerdict::Fails => {}
            ClaimVerdict::Inconclusive => sentences.push(self.doubt(claim, readings)),
        }
        sentences.extend(claim.explanation.clone());
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// Why a claim is inconclusive.
    fn doubt(&self, claim: &Claim, readings: &[CheckedReading]) -> String {
        let first = readings[0].verdict;
        if readings.iter().any(|reading| reading.verdict != first) {
            "It depends on the reading.".to_owned()
        } else if let Some(unstated) = &claim.unstated
            && first == ClaimVerdict::Fails
        {
            format!("It fails here, but depends on {unstated}, which the paper does not state.")
        } else if claim.work.is_none() {
            "It lies within the spread of the seeds.".to_owned()
        } else if self.was_busy {
            "The machine was busy, so its times can refute nothing.".to_owned()
        } else {
            format!(
                "It lies within the spread of the repeats, or within the factor of \
                 {MACHINE_FACTOR} by which machines differ."
            )
        }
    }
}

fn common_verdict(claim: &Claim, readings: &[CheckedReading]) -> ClaimVerdict {
    let all_are = |verdict| readings.iter().all(|reading| reading.verdict == verdict);
    if all_are(ClaimVerdict::Holds) {
        ClaimVerdict::Holds
    } else if all_are(ClaimVerdict::Fails) && claim.unstated.is_none() {
        ClaimVerdict::Fails
    } else {
        ClaimVerdict::Inconclusive
    }
}

fn counted_work(passes: &[StatedClaim]) -> Option<CountedWork> {
    let works = passes.iter().filter_map(|pass| pass.claim.work.as_ref());
    let values: Vec<f64> = works.map(|work| work.value).collect();
    Some(CountedWork {
        quantity: passes[0].claim.work.as_ref()?.quantity.clone(),
        measured: median(&values),
    })
}

#[cfg(test)]
mod tests {
    use super::ClaimVerdict::{Fails, Holds, Inconclusive, Untestable};
    use super::*;

    const IDLE: ClaimJudge = ClaimJudge {
        figure: "",
        repetition: Repetition::Seeds(3),
        was_busy: false,
    };

    fn check(judge: &ClaimJudge, samples: &[f64], state: impl Fn(f64) -> Claim) -> CheckedClaim {
        let mut passes = Vec::new();
        for (pass, &sample) in (1..).zip(samples) {
            passes.push(StatedClaim {
                pass,
                claim: state(sample),
            });
        }
        judge.check(&passes)
    }

    fn above_one(measured: f64) -> Claim {
        Claim::new("", "", measured, Criterion::Above(1.0))
    }

    #[test]
    fn one_number_decides_and_a_missing_one_decides_nothing() {
        for (criterion, good, bad) in [
            (Criterion::Above(1.0), 1.1, 1.0),
            (Criterion::AtMost(1.0), 1.0, 1.1),
            (Criterion::Between(1.0, 2.0), 2.0, 0.9),
        ] {
            let state = |measured| Claim::new("", "", measured, criterion);
            assert_eq!(check(&IDLE, &[good], state).verdict, Holds);
            assert_eq!(check(&IDLE, &[bad], state).verdict, Fails);
            assert_eq!(
                check(&IDLE, &[bad, f64::NAN, bad], state).verdict,
                Inconclusive
            );
        }
    }

    #[test]
    fn a_spread_that_reaches_the_criterion_is_inconclusive_although_each_seed_agrees() {
        assert_eq!(check(&IDLE, &[2.0, 2.1, 2.2], above_one).verdict, Holds);
        assert_eq!(
            check(&IDLE, &[1.01, 2.1, 2.2], above_one).verdict,
            Inconclusive
        );
        assert_eq!(
            check(&IDLE, &[0.99, 0.5, 0.5], above_one).verdict,
            Inconclusive
        );
        let failed = check(&IDLE, &[0.5, 0.52, 0.51], above_one);
        assert_eq!((failed.verdict, failed.measured), (Fails, 0.51));
        assert_eq!(failed.seeds, [1, 2, 3]);
    }

    #[test]
    fn a_claim_fails_only_under_every_reading() {
        let verdict = |other| {
            check(&IDLE, &[0.5], |first| {
                above_one(first).or_read_as("", other)
            })
            .verdict
        };
        assert_eq!(verdict(0.6), Fails);
        assert_eq!(verdict(2.0), Inconclusive);
        let open = check(&IDLE, &[0.5], |measured| {
            above_one(measured).depends_on("the masses")
        });
        assert_eq!(open.verdict, Inconclusive);
        assert!(open.note.unwrap().contains("the masses"));
    }

    #[test]
    fn times_refute_only_by_a_wide_margin_on_an_idle_machine() {
        let linear =
            |exponent| Claim::new("", "", exponent, Criterion::Between(0.8, 1.2)).timed("", 1.0);
        let busy = ClaimJudge {
            was_busy: true,
            ..IDLE
        };
        assert_eq!(check(&IDLE, &[0.97; 3], linear).verdict, Holds);
        assert_eq!(check(&IDLE, &[1.45; 3], linear).verdict, Inconclusive);
        assert_eq!(check(&IDLE, &[2.0; 3], linear).verdict, Fails);
        assert_eq!(check(&busy, &[2.0; 3], linear).verdict, Inconclusive);
    }

    #[test]
    fn an_unmet_need_withholds_the_verdict_and_is_named() {
        let checked = check(&IDLE, &[2.0], |measured| {
            above_one(measured).needs("more", false)
        });
        assert_eq!(checked.verdict, Untestable);
        assert_eq!(checked.note.as_deref(), Some("It needs more."));
    }

    #[test]
    fn only_a_measured_failure_is_explained() {
        let note = |measured| {
            check(&IDLE, &[measured], |value| {
                above_one(value).unless_it_holds("Why.")
            })
            .note
        };
        assert_eq!(note(2.0), None);
        assert_eq!(note(0.0).as_deref(), Some("Why."));
        assert_eq!(note(f64::NAN).as_deref(), Some("The runs gave no number."));
    }
}

//! A motion's finding in words and in tables, for the terminal and the page.

use super::findings::{Drift, ModelOnMotion, MotionErrors};
use super::recommendation::is_large;
use crate::charts::{Cell, Table, Tone};
use crate::common::words::{MISSING, counted, duration, rounded};
use crate::problems::{FrictionModel, Law};
use crate::studies::friction::cells::{best_text, error_text};
use crate::studies::friction::facets_needed::{FacetsNeeded, TargetStanding};

/// In metres. A smaller drift is the solver's.
const NEGLIGIBLE_DRIFT: f64 = 1e-7;

impl MotionErrors {
    /// One sentence to a line.
    pub(super) fn write_headline(&self, target: f64) -> String {
        let mut sentences = vec![format!(
            "On the Coulomb cone, {} of its {} solved, and a contact slides in {}.",
            self.measured_steps,
            counted(self.steps, "step") + if self.steps == 1 { " was" } else { " were" },
            self.sliding_steps
        )];
        if self.measured_steps == 0 {
            return sentences.concat();
        }
        sentences.push(self.answer(target));
        for model in self.telling_models(target) {
            sentences.push(self.model_sentence(model, target));
        }
        if !self.cannot_tell_facets() {
            sentences.extend(self.cone_sentence());
            sentences.push(self.nudge_sentence());
        }
        sentences.join("\n")
    }

    fn is_planar(&self) -> bool {
        self.recommendations.is_empty()
    }

    fn cannot_tell_facets(&self) -> bool {
        if self.is_planar() {
            return !self.slides_enough();
        }
        let mut coulomb = self
            .recommendations
            .iter()
            .filter(|found| found.law == Law::Coulomb);
        coulomb.all(|found| found.facets_needed == FacetsNeeded::TooLittleSliding)
    }

    fn answer(&self, target: f64) -> String {
        if self.cannot_tell_facets() {
            let misses = |model| self.standing(model, target) == TargetStanding::Misses;
            let sentence = if self.models.iter().any(misses) {
                "That is too little sliding to tell which models are enough, so the study \
                 recommends nothing. Some are wrong even so."
            } else {
                "That is too little sliding: the study cannot tell the models apart, and \
                 recommends nothing."
            };
            return sentence.to_owned();
        }
        if self.is_planar() {
            return "Its contacts are planar and take no facets, so only the laws can differ."
                .to_owned();
        }
        let is_turned = self.models.iter().any(|found| found.turns.len() > 1);
        let turn = if is_turned {
            " and the worst turn of the pyramid"
        } else {
            ", with the pyramid unturned (another turn may need far more)"
        };
        let mut counts = Vec::new();
        for found in &self.recommendations {
            if found.law == Law::Coulomb {
                counts.push(format!("{} ({} fit)", found.facets_needed, found.fit));
            }
        }
        format!(
            "Facets needed under Coulomb's law, for an error within {target} at every \
             step{turn}: {}.",
            counts.join(", ")
        )
    }

    /// Under Coulomb's law, the coarsest pyramid that misses the target, and the coarsest that is
    /// recommended or else the finest. Then the relaxed cone, if it misses.
    fn telling_models(&self, target: f64) -> Vec<&ModelOnMotion> {
        let misses =
            |model: &&ModelOnMotion| self.standing(model, target) == TargetStanding::Misses;
        let mut pyramids: Vec<&ModelOnMotion> = self.models.iter().collect();
        pyramids.retain(|found| found.model.law() == Law::Coulomb && found.model.fit().is_some());
        pyramids.sort_by_key(|found| found.model.facets());
        let mut telling = Vec::from_iter(pyramids.iter().copied().find(misses));
        if !self.cannot_tell_facets() {
            let is_recommended = |found: &&ModelOnMotion| {
                let needed = found
                    .model
                    .fit()
                    .map(|fit| self.facets_needed(Law::Coulomb, fit));
                needed.and_then(FacetsNeeded::enough) == found.model.facets()
            };
            telling.extend(
                pyramids
                    .iter()
                    .copied()
                    .find(is_recommended)
                    .or(pyramids.last().copied()),
            );
            telling.dedup_by_key(|found| found.model);
        }
        telling.extend(self.of_model(FrictionModel::RELAXED).filter(misses));
        telling
    }

    fn of_model(&self, model: FrictionModel) -> Option<&ModelOnMotion> {
        self.models.iter().find(|found| found.model == model)
    }

    fn model_sentence(&self, found: &ModelOnMotion, target: f64) -> String {
        let worst = &found.worst;
        let mut sentence = format!(
            "{}: the worst error is {}",
            found.model,
            error_text(worst.error)
        );
        if let Some(step) = worst.step {
            sentence += &format!(", at step {step}");
        }
        if let Some(body) = &worst.body {
            sentence += &format!(" on {body}");
        }
        if let Some(drift) = found.largest_drift() {
            sentence += &format!("; run free, it drifts {} m", drift_text(drift));
            if self.drifts_away(found, target) {
                sentence += ", which is too far";
            } else if is_large(drift.share_of_path, target) {
                sentence += ", which cannot be told from chaos";
            }
        }
        if let Some(best) = &found.best {
            sentence += &format!("; a step takes {}", duration(best.seconds));
        }
        sentence + "."
    }

    fn cone_sentence(&self) -> Option<String> {
        let best = self.of_model(FrictionModel::COULOMB)?.best.as_ref()?;
        Some(format!(
            "The Coulomb cone itself has no error, and a step takes {}.",
            duration(best.seconds)
        ))
    }

    fn nudge_sentence(&self) -> String {
        let mut clauses = Vec::new();
        for nudge in &self.nudges {
            clauses.push(format!(
                "{} m after a nudge of up to {} m/s",
                drift_text(&nudge.drift),
                rounded(nudge.speed)
            ));
        }
        if clauses.is_empty() {
            "A sequence cannot run free; use --scene to measure the drift too.".to_owned()
        } else {
            format!(
                "For comparison, the cone drifts {}.",
                clauses.join(", and ")
            )
        }
    }

    /// A row for each model.
    pub(crate) fn table(&self, target: f64) -> Table {
        let headers = [
            "model",
            "enough",
            "at step",
            "on",
            "worst error",
            "at turn",
            "unturned",
            "median",
            "drift, m",
            "turned, m",
            "best solver",
        ];
        let mut table = Table::new(&headers, 4);
        let drift_cell = |drift: Option<&Drift>| drift.map_or(MISSING.to_owned(), drift_text);
        for found in &self.models {
            let worst = &found.worst;
            table.rows.push(vec![
                found.model.into(),
                self.standing_cell(found, target),
                worst.step.map_or(MISSING.into(), Into::into),
                worst.body.as_deref().unwrap_or(MISSING).into(),
                error_text(worst.error).into(),
                worst
                    .step
                    .map_or(MISSING.to_owned(), |_| format!("{:.2}°", worst.turn))
                    .into(),
                error_text(found.turns[0].error).into(),
                worst
                    .median_error
                    .map_or(MISSING.to_owned(), |error| error_text(Some(error)))
                    .into(),
                drift_cell(found.drift.as_ref()).into(),
                drift_cell(found.turned_drift.as_ref()).into(),
                best_text(found.best.as_ref()).into(),
            ]);
        }
        table
    }

    fn standing_cell(&self, found: &ModelOnMotion, target: f64) -> Cell {
        let is_untested = match found.model.fit() {
            Some(fit) => {
                self.facets_needed(found.model.law(), fit) == FacetsNeeded::TooLittleSliding
            }
            None => !self.slides_enough(),
        };
        match self.standing(found, target) {
            _ if found.model == FrictionModel::COULOMB => "reference".into(),
            TargetStanding::Misses if found.worst.error > Some(target) => {
                Cell::toned("no", Tone::Bad)
            }
            TargetStanding::Misses => Cell::toned("no: drifts", Tone::Bad),
            _ if is_untested => Cell::toned(FacetsNeeded::TooLittleSliding, Tone::Weak),
            TargetStanding::Meets => Cell::toned("yes", Tone::Good),
            TargetStanding::Open => Cell::toned(FacetsNeeded::Unknown, Tone::Weak),
        }
    }

    /// The headline and the table, for the terminal.
    pub(crate) fn text(&self, target: f64) -> String {
        let mut text = self.motion.replace(char::is_control, " ") + "\n";
        for sentence in self.headline.lines() {
            text += &format!("  {sentence}\n");
        }
        let differs = |model| self.standing(model, target) == TargetStanding::Misses;
        if !self.cannot_tell_facets() || self.models.iter().any(differs) {
            text += &format!("\n{}", self.table(target).text());
        }
        text
    }
}

/// In metres.
fn drift_text(drift: &Drift) -> String {
    if !drift.is_complete {
        format!("at least {}", rounded(drift.distance))
    } else if drift.distance < NEGLIGIBLE_DRIFT {
        format!("below {NEGLIGIBLE_DRIFT:e}")
    } else {
        rounded(drift.distance)
    }
}

//! An explanation in words and tables, for the terminal and as a page.

use std::path::{Path, PathBuf};

use super::blocks::{ExplainedBlock, Explanation, HELD_SHARE};
use super::picture::ContactPlaces;
use crate::charts::plot::{Axis, Figure, Panel, Series, thinned};
use crate::charts::{Cell, Page, Table};
use crate::common::words::{MISSING, counted, scientific};
use crate::common::{Result, atomic, text};
use crate::problems::Problem;

/// The explanation's JSON in a report's folder.
const FILE_NAME: &str = "explanation.json";

impl Explanation {
    /// The sentences and the tables that the command prints.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for sentence in self.findings() {
            text += &format!("{}\n", Cell::from(sentence).text);
        }
        for (title, table) in self.tables() {
            text += &format!("\n{title}\n{}", table.text());
        }
        for note in &self.notes {
            text += &format!("note: {}\n", Cell::from(note).text);
        }
        text
    }

    fn findings(&self) -> Vec<String> {
        let mut findings = vec![format!(
            "{}, {}: the residual is {} ({}), so it is {} at {:e}.",
            self.problem,
            self.model,
            scientific(self.residual),
            self.measure,
            self.status,
            self.tolerance
        )];
        if self.holders > 0 {
            findings.push(format!(
                "{:.0}% of the squared error is in {} of the {}.",
                100.0 * HELD_SHARE,
                self.holders,
                counted(self.block_count, "block")
            ));
        }
        if let Some(reference) = &self.reference {
            findings.push(format!(
                "The reference is {}, with a residual of {}. It has another state in {}.",
                reference.origin,
                scientific(reference.residual),
                counted(reference.other_states, "block")
            ));
        }
        if let Some(solver) = &self.watched_solver {
            findings.push(format!(
                "Over {} more of {solver}, {} kept switching state.",
                counted(self.watched_iterations, "iteration"),
                counted(self.switching.len(), "block")
            ));
        }
        findings
    }

    /// Those that have a row, each with its title.
    fn tables(&self) -> Vec<(&'static str, Table)> {
        let worst = self.blocks.iter().filter(|block| block.share > 0.0);
        let differs = |block: &&ExplainedBlock| block.has_other_state();
        let lists = [
            ("The blocks with the largest error", worst.collect()),
            (
                "The blocks whose state is not the reference's",
                self.blocks.iter().filter(differs).collect(),
            ),
            (
                "The blocks that keep switching",
                Vec::from_iter(&self.switching),
            ),
        ];
        let mut tables = Vec::new();
        for (title, mut blocks) in lists {
            blocks.truncate(self.shown_blocks);
            if !blocks.is_empty() {
                tables.push((title, self.table(&blocks)));
            }
        }
        tables
    }

    fn table(&self, blocks: &[&ExplainedBlock]) -> Table {
        let has_bodies = blocks.iter().any(|block| !block.bodies.is_empty());
        let mut headers = vec!["block", "state", "share", "error", "normal γ", "normal u"];
        headers.extend(has_bodies.then_some("bodies"));
        if self.reference.is_some() {
            headers.extend(["reference", "‖Δu‖", "‖Δγ‖"]);
        }
        headers.extend(self.watched_solver.as_ref().map(|_| "switches"));
        let mut table = Table::new(&headers, 2);
        for block in blocks {
            let mut row = vec![
                block.block.to_string(),
                block.state.to_string(),
                format!("{:.1}%", 100.0 * block.share),
            ];
            row.extend([block.error, block.impulse[0], block.velocity[0]].map(scientific));
            if has_bodies {
                let bodies = Vec::from_iter(block.bodies.iter().map(usize::to_string)).join(", ");
                row.push(if bodies.is_empty() {
                    MISSING.to_owned()
                } else {
                    bodies
                });
            }
            if let Some(other) = &block.reference {
                row.push(other.state.to_string());
                row.extend([other.velocity_difference, other.impulse_difference].map(scientific));
            }
            row.extend(block.switches.map(|switches| switches.to_string()));
            table.rows.push(row.into_iter().map(Cell::from).collect());
        }
        table
    }

    /// Writes the page and the JSON, and returns the page's path.
    pub(crate) fn write_page(&self, problem: &Problem, folder: &Path) -> Result<PathBuf> {
        let mut page = Page::new(&format!("Where the error sits in {}", self.problem));
        for sentence in self.findings() {
            page.paragraph(sentence);
        }
        page.remarks(self.notes.clone());
        page.links(&[FILE_NAME]);
        match ContactPlaces::of(problem) {
            Some(places) => page.plot(
                "contacts",
                places.figure(self),
                picture_caption(places.clusters),
            ),
            None => page.paragraph(
                "There is no picture, since the problem does not tell where its contacts are. That \
                 takes M and D of rigid bodies, in the world's axes.",
            ),
        }
        for (title, table) in self.tables() {
            page.heading(title);
            page.table(table);
        }
        let shares = self.share_panel();
        if shares.has_data() {
            page.plot(
                "shares",
                Figure::new("", vec![shares]),
                "A steep fall means that few blocks hold the error.",
            );
        }
        atomic::create_folder(folder)?;
        atomic::write(
            &folder.join(FILE_NAME),
            text::readable_json(self)?.as_bytes(),
        )?;
        page.write(folder)
    }

    fn share_panel(&self) -> Panel {
        let ranked = self.blocks.iter().zip(1..);
        let points: Vec<[f64; 2]> = ranked
            .map(|(block, rank)| [f64::from(rank), block.share])
            .collect();
        let series = Series {
            points: thinned(&points),
            ..Series::default()
        };
        Panel::new(
            Axis::linear("blocks, the worst first"),
            Axis::log("share of ‖F‖²"),
            vec![series],
        )
    }
}

fn picture_caption(clusters: usize) -> String {
    let mut caption = "The contacts, placed by the lever arms in D.".to_owned();
    if clusters > 1 {
        caption += &format!(
            " They form {clusters} clusters, which the problem does not place against one \
             another, so those are shown side by side."
        );
    }
    caption
}

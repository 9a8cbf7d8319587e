//! The tables of some runs, as a paper has them.

use super::groups::by_problem;
use super::overview::overviews;
use super::presentation::Presentation;
use super::ranking::{self, RankingWidth};
use super::sequences::sequences;
use crate::charts::Table;
use crate::harness::results::Record;

const HOW_TO_READ: &str = "A dash or > marks a run that was not solved, and ± is half the range of \
    the repeats. The least cost is bold, with any whose range overlaps its own.";

pub(crate) struct TitledTable {
    pub title: String,
    pub table: Table,
    /// What its caption should say.
    pub remarks: Vec<String>,
}

/// One table for each sequence, and one for the other problems of each criterion. A `summary` has
/// no row for each problem.
pub(crate) fn paper_tables(
    records: &[&Record],
    summary: bool,
    presentation: &Presentation,
) -> Vec<TitledTable> {
    let mut tables = Vec::new();
    for sequence in sequences(records) {
        tables.push(TitledTable {
            title: sequence.title(presentation),
            table: sequence.table(presentation),
            remarks: [vec![sequence.method()], sequence.remarks()].concat(),
        });
    }
    let problems = by_problem(
        records
            .iter()
            .copied()
            .filter(|record| record.sequence.is_none()),
    );
    if let [problem] = &problems[..]
        && !summary
    {
        for group in &problem.groups {
            let name = presentation.sheet.problem_title(problem);
            tables.push(TitledTable {
                title: format!("{name}: {}", group.criterion.title()),
                table: ranking::table(group, RankingWidth::Print, presentation),
                remarks: [vec![HOW_TO_READ.to_owned()], ranking::remarks(group)].concat(),
            });
        }
        return tables;
    }
    for overview in overviews(&problems, presentation) {
        if overview.problems() > 0 {
            tables.push(TitledTable {
                title: format!(
                    "{}, {}",
                    presentation.cost.noun(),
                    overview.criterion.title()
                ),
                table: if summary {
                    overview.means()
                } else {
                    overview.grid_with_means()
                },
                remarks: vec![HOW_TO_READ.to_owned(), overview.means_remark()],
            });
        }
    }
    tables
}

//! `conebench list`.

use clap::Args;
use serde_json::Value;

use super::console::{Console, Exit};
use crate::charts::Table;
use crate::commands::list::{Catalogue, List, ListedAdapter, ListedName, ListedSolver};
use crate::common::Result;
use crate::harness::Bench;

#[cfg(feature = "gpu")]
const NO_ADAPTER: &str = "  none, so the GPU solvers are unsupported; install a Vulkan driver\n";
#[cfg(not(feature = "gpu"))]
const NO_ADAPTER: &str =
    "  none, since this build has no GPU support; build it again with `--features gpu`\n";

#[derive(Args)]
pub(super) struct ListArgs {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl ListArgs {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let catalogue = List::new().run(bench)?;
        if self.json {
            console.print_json(&catalogue)?;
        } else {
            console.print(&catalogue_text(&catalogue))?;
        }
        Ok(Exit::Done)
    }
}

fn catalogue_text(catalogue: &Catalogue) -> String {
    let mut text = String::new();
    text += "Solvers. Write -s name:key=value,…; each also takes law, facets, fit and label.\n";
    for solver in &catalogue.solvers {
        text += &solver_text(solver);
    }

    text += "\nDatasets\n";
    text += &names_text(&catalogue.datasets);

    text += "\nFamilies with known answers. Write NAME;KEY=VALUE, or use --grid.\n";
    let mut families = two_columns();
    for family in &catalogue.families {
        let name = format!("{} ({})", family.name, family.parameters.join(", "));
        add_row(&mut families, &name, &family.summary);
    }
    text += &families.text();

    text += "\nScenes. `simulate NAME --print-recipe` shows the parameters that --set can \
             change.\n";
    let mut scenes = two_columns();
    for scene in &catalogue.scenes {
        add_row(&mut scenes, &scene.name, &scene.summary);
    }
    text += &scenes.text();

    text += "\nFigures, for `reproduce`\n";
    text += &names_text(&catalogue.figures);

    text += "\nGraphics adapters, for --device\n";
    for adapter in &catalogue.adapters {
        text += &adapter_text(adapter);
    }
    if catalogue.adapters.is_empty() {
        text += NO_ADAPTER;
    }
    text
}

fn solver_text(solver: &ListedSolver) -> String {
    let mut text = format!("\n{}: {}\n", solver.name, solver.summary);
    let Some(defaults) = &solver.defaults else {
        return text;
    };
    text += &format!(
        "  Default model: {}. An iteration is one {}.\n",
        defaults.model, defaults.iteration_unit
    );
    let mut options = two_columns();
    for option in &defaults.options {
        let setting = match &option.default {
            Value::String(word) => format!("{}={word}", option.key),
            value => format!("{}={value}", option.key),
        };
        add_row(&mut options, &setting, &option.help);
    }
    text + &options.text()
}

fn names_text(names: &[ListedName]) -> String {
    let mut table = two_columns();
    for entry in names {
        add_row(&mut table, &entry.name, &entry.summary);
    }
    table.text()
}

fn adapter_text(adapter: &ListedAdapter) -> String {
    let precisions = if adapter.f64 {
        "f64 and f32"
    } else {
        "f32 only"
    };
    let description = &adapter.description;
    format!("  {}  {description}, {precisions}\n", adapter.index)
}

/// A table of words with no headers.
fn two_columns() -> Table {
    let headers = ["", ""];
    Table::new(&headers, headers.len())
}

fn add_row(table: &mut Table, name: &str, explanation: &str) {
    table.rows.push(vec![name.into(), explanation.into()]);
}

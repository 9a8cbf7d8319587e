//! `conebench throughput`.

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{MachineFlags, count};
use crate::charts::{Cell, Table};
use crate::commands::throughput::{Measurement, Throughput, ThroughputReport};
use crate::common::Result;
use crate::common::words::{MISSING, counted, duration, rounded, scientific};
use crate::harness::Bench;

const HEADINGS: [&str; 9] = [
    "solver",
    "check",
    "contacts",
    "threads",
    "ns a contact",
    "GB/s",
    "set-up in sweeps",
    "upload",
    "deviation",
];
/// The first columns hold words, and are aligned to the left.
const TEXT_COLUMNS: usize = 2;

#[derive(Args)]
#[command(
    after_help = "Ten million contacts need about 12 GiB of main memory. The status is 1 if \
        any solver disagrees."
)]
pub(super) struct ThroughputArgs {
    /// About these numbers of contacts [default: 1e3 to 1e7 by tens, or to 1e6 without a real card]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    contacts: Vec<u64>,
    /// Measure the processor's sweeps alone
    #[arg(long, conflicts_with = "device")]
    no_gpu: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

impl ThroughputArgs {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let throughput = Throughput {
            contacts: self.contacts,
            gpu: !self.no_gpu,
            threads: self.machine.threads,
            device: self.machine.device,
        };
        let report = throughput.run(bench)?;
        if self.json {
            console.print_json(&report)?;
        } else {
            console.print(&text(&report))?;
        }
        Ok(Exit::done_if(report.all_agree()))
    }
}

fn text(report: &ThroughputReport) -> String {
    let mut table = Table::new(&HEADINGS, TEXT_COLUMNS);
    for measurement in &report.measurements {
        table.rows.push(row(measurement));
    }
    let [to_one, to_all] = report.memory_gigabytes_per_second;
    format!(
        "{}\nMain memory streams {} GB/s to one thread and {} GB/s to {}.\n{}",
        report.provenance.sentence(),
        rounded(to_one),
        rounded(to_all),
        counted(report.provenance.threads, "thread"),
        table.text()
    )
}

fn row(found: &Measurement) -> Vec<Cell> {
    let check = match &found.declined {
        Some(reason) => reason.as_str(),
        None if found.agrees => "agrees",
        None => "DISAGREES",
    };
    let mut cells = vec![
        Cell::from(&found.solver),
        Cell::from(check),
        Cell::from(found.contacts),
        Cell::from(found.threads),
    ];
    if found.declined.is_none() {
        let upload = found.upload_seconds.map_or(MISSING.to_owned(), duration);
        cells.extend([
            Cell::from(rounded(found.nanoseconds)),
            Cell::from(rounded(found.gigabytes_per_second)),
            Cell::from(rounded(found.setup_sweeps)),
            Cell::from(upload),
            Cell::from(scientific(found.deviation)),
        ]);
    }
    cells
}

//! `conebench throughput`.

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{MachineFlags, count};
use crate::charts::{Cell, Table};
use crate::common::words::{MISSING, counted, duration, rounded, scientific};
use crate::common::{Result, ensure};
use crate::gpu;
use crate::harness::Bench;
use crate::harness::throughput::measure;
use crate::solvers::Settings;

#[derive(Args)]
#[command(
    after_help = "Ten million contacts need about 12 GiB of main memory. The status is 1 if any solver disagrees."
)]
pub(super) struct Throughput {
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

impl Throughput {
    pub fn run(mut self, bench: &Bench, console: &Console) -> Result<Exit> {
        let registry = bench.registry();
        let settings = self.machine.over(Settings::default())?;
        ensure!(
            self.contacts
                .iter()
                .all(|size| (1000..=30_000_000).contains(size)),
            "--contacts takes sizes from 1000 to 3e7"
        );
        let adapter = (!self.no_gpu)
            .then(|| gpu::choose(settings.device.as_deref()))
            .transpose();
        let adapter =
            adapter.map_err(|error| crate::common::invalid!("{error}; or pass --no-gpu"))?;
        if self.contacts.is_empty() {
            self.contacts = (3..=if adapter.is_some_and(|adapter| !adapter.software) {
                7
            } else {
                6
            })
                .map(|power| 10_u64.pow(power))
                .collect();
        }
        let found = measure(
            registry,
            &self.contacts,
            &settings,
            adapter.is_some(),
            console,
        )?;
        let mut table = Table::new(
            &[
                "solver",
                "check",
                "contacts",
                "threads",
                "ns a contact",
                "GB/s",
                "set-up in sweeps",
                "upload",
                "deviation",
            ],
            2,
        );
        for row in &found.measurements {
            let check =
                row.declined
                    .as_deref()
                    .unwrap_or(if row.agrees { "agrees" } else { "DISAGREES" });
            let mut cells: Vec<Cell> = vec![
                (&row.solver).into(),
                check.into(),
                row.contacts.into(),
                row.threads.into(),
            ];
            if row.declined.is_none() {
                cells.extend(
                    [row.nanoseconds, row.gigabytes_per_second, row.setup_sweeps]
                        .map(|figure| rounded(figure).into()),
                );
                cells.extend([
                    row.upload_seconds
                        .map_or(MISSING.to_owned(), duration)
                        .into(),
                    scientific(row.deviation).into(),
                ]);
            }
            table.rows.push(cells);
        }
        if self.json {
            console.print_json(&found)?;
        } else {
            let ([one, all], threads) = (
                found.memory_gigabytes_per_second.map(rounded),
                counted(settings.threads, "thread"),
            );
            console.print(&format!(
                "{}\nMain memory streams {one} GB/s to one thread and {all} GB/s to {threads}.\n{}",
                found.provenance.sentence(),
                table.text()
            ))?;
        }
        Ok(Exit::done_if(
            found
                .measurements
                .iter()
                .all(|row| row.agrees || row.declined.is_some()),
        ))
    }
}

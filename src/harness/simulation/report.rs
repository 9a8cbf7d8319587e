//! The folder that `simulate --out` fills.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::SimulationSummary;
use super::history_plot::history_panels;
use crate::charts::Page;
use crate::charts::film::{Film, vtk};
use crate::charts::plot::{Figure, csv_bytes};
use crate::common::text::readable_json;
use crate::common::words::{counted, duration, scientific};
use crate::common::{Error, Result, atomic, invalid};
use crate::dynamics::scene::View;
use crate::dynamics::world::World;
use crate::dynamics::{Simulation, Step, StepObserver, StepStatistics, pose_to_numbers};

const SUMMARY_FILE: &str = "simulation.json";
const STEPS_FILE: &str = "steps.csv";
const BODIES_FILE: &str = "bodies.csv";
const ANIMATION_FILE: &str = "animation.gif";
/// ParaView's list of the frames, which are in the folder below.
const COLLECTION_FILE: &str = "scene.pvd";
const VTK_FOLDER: &str = "vtk";

const BODIES_HEADER: &str = "body,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz";

/// The pictures on the page, and their size in pixels.
const STILLS: usize = 6;
const STILL_SIZE: f64 = 900.0;

/// Writes the VTK frames as the run goes, and keeps what the other files need.
pub(super) struct SimulationReport<'a> {
    folder: &'a Path,
    /// The length of the run, unless it fails.
    planned_steps: u64,
    film: Film,
    history: Vec<StepStatistics>,
}

impl<'a> SimulationReport<'a> {
    /// Makes the folder, and writes the frame of t = 0.
    pub fn new(
        folder: &'a Path,
        simulation: &Simulation,
        view: View,
        planned_steps: u64,
    ) -> Result<Self> {
        atomic::create_folder(&folder.join(VTK_FOLDER))?;
        let mut report = Self {
            folder,
            planned_steps,
            film: Film::new(&simulation.world, view, planned_steps),
            history: Vec::new(),
        };
        report.remove_earlier_frames();
        report.take_frame(simulation)?;
        Ok(report)
    }

    fn frame_path(&self, step: u64) -> PathBuf {
        self.folder.join(VTK_FOLDER).join(vtk::file_name(step))
    }

    /// An earlier run's frames would join this one's series in ParaView. Only those that its
    /// collection lists are removed.
    fn remove_earlier_frames(&self) {
        let Ok(collection) = std::fs::read_to_string(self.folder.join(COLLECTION_FILE)) else {
            return;
        };
        for step in vtk::steps_in_collection(&collection) {
            // The frame may be gone already.
            _ = std::fs::remove_file(self.frame_path(step));
        }
        // If this run is cut short, that list would else name its frames as the earlier run's.
        _ = std::fs::remove_file(self.folder.join(COLLECTION_FILE));
    }

    fn take_frame(&mut self, simulation: &Simulation) -> Result<()> {
        let world = &simulation.world;
        let step = simulation.steps_done;
        let is_new = self.film.capture(world, step, simulation.time());
        if is_new {
            atomic::write(&self.frame_path(step), &vtk::poly_data(world)?)?;
        }
        Ok(())
    }

    /// Writes the rest, and returns the page's path.
    pub fn write(self, world: &World, summary: &SimulationSummary) -> Result<PathBuf> {
        let collection = vtk::collection(VTK_FOLDER, &self.film.frames);
        let files = [
            (SUMMARY_FILE, readable_json(summary)?.into_bytes()),
            (STEPS_FILE, steps_csv(&self.history)?),
            (BODIES_FILE, bodies_csv(world)?),
            (ANIMATION_FILE, self.film.gif(world)?),
            (COLLECTION_FILE, collection.into_bytes()),
        ];
        for (name, bytes) in &files {
            atomic::write(&self.folder.join(name), bytes)?;
        }
        let file_names = files.map(|(name, _)| name);
        self.page(world, summary, &file_names).write(self.folder)
    }

    fn page(&self, world: &World, summary: &SimulationSummary, file_names: &[&str]) -> Page {
        let changes = summary.set.join(" ");
        let mut page = Page::new(&format!("Simulation of {} {changes}", summary.scene));
        page.paragraph(summary.provenance.sentence());
        page.paragraph(overview(summary));
        if let Some(failure) = &summary.failure {
            page.heading(format!("The run stopped at {failure}"));
        }
        page.links(file_names);
        let stills = self.film.captioned_stills(world, STILLS, STILL_SIZE);
        page.gallery("frame", stills);
        let panels = history_panels(&self.history);
        if !panels.is_empty() {
            page.plot(
                "history",
                Figure::new(&summary.scene, panels),
                "Each step's figures. A log axis leaves out exact zeros.",
            );
        }
        page
    }
}

impl StepObserver for SimulationReport<'_> {
    fn after_step(&mut self, simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        self.history.push(step.statistics);
        let is_last = step.statistics.step == self.planned_steps || step.failure.is_some();
        if is_last || self.film.is_due(simulation.steps_done) {
            self.take_frame(simulation)?;
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn overview(summary: &SimulationSummary) -> String {
    let steps = counted(summary.steps as usize, "step");
    let iterations = counted(summary.max_iterations as usize, "iteration");
    let time = duration(summary.seconds);
    let contacts = counted(summary.contacts, "contact");
    let overlap = scientific(summary.max_penetration);
    format!(
        "{steps} of {} on the {}, with at most {iterations} each, in {time}. \
         At the end there are {contacts} and the deepest overlap is {overlap}.",
        summary.solver, summary.model
    )
}

fn steps_csv(history: &[StepStatistics]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for step in history {
        writer.serialize(step).map_err(csv_error)?;
    }
    writer.into_inner().map_err(csv_error)
}

fn csv_error(error: impl std::fmt::Display) -> Error {
    invalid!("cannot write CSV: {error}")
}

/// The final state of each body but the ground.
fn bodies_csv(world: &World) -> Result<Vec<u8>> {
    let header: Vec<String> = BODIES_HEADER.split(',').map(str::to_owned).collect();
    let bodies = world.bodies.iter().enumerate().skip(1);
    let rows = bodies.map(|(index, body)| {
        let mut row = vec![index.to_string(), world.prototype(body).name.clone()];
        let pose = pose_to_numbers(&body.pose);
        for value in pose.iter().chain(&body.velocity).chain(&body.spin) {
            row.push(format!("{value:?}"));
        }
        row
    });
    csv_bytes(std::iter::once(header).chain(rows))
}

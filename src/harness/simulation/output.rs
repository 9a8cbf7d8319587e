//! The folder that `simulate --out` fills.

use std::path::{Path, PathBuf};

use super::Summary;
use crate::charts::Page;
use crate::charts::film::{Film, vtk};
use crate::charts::plot::{Axis, Figure, Panel, Series, Style, csv_bytes, thinned};
use crate::common::text::readable_json;
use crate::common::words::{counted, duration, rounded, scientific};
use crate::common::{Result, atomic, invalid};
use crate::dynamics::scene::View;
use crate::dynamics::world::World;
use crate::dynamics::{Simulation, StepStatistics};

const VTK_FOLDER: &str = "vtk";

pub(super) struct Output<'a> {
    folder: &'a Path,
    film: Film,
    steps: Vec<StepStatistics>,
}

impl<'a> Output<'a> {
    pub fn begin(
        folder: &'a Path,
        simulation: &Simulation,
        view: View,
        steps: u64,
    ) -> Result<Self> {
        atomic::create_folder(&folder.join(VTK_FOLDER))?;
        // An earlier run's frames would join this one's series in ParaView.
        let earlier = std::fs::read_to_string(folder.join("scene.pvd")).unwrap_or_default();
        for step in earlier
            .split("/step-")
            .filter_map(|rest| rest.split_once(".vtp")?.0.parse().ok())
        {
            _ = std::fs::remove_file(folder.join(VTK_FOLDER).join(vtk::file_name(step)));
        }
        let mut output = Self {
            folder,
            film: Film::new(&simulation.world, view, steps),
            steps: Vec::new(),
        };
        output.take_frame(simulation, false).map(|()| output)
    }

    pub fn add(&mut self, simulation: &Simulation, step: StepStatistics, last: bool) -> Result<()> {
        self.steps.push(step);
        self.take_frame(simulation, last)
    }

    fn take_frame(&mut self, simulation: &Simulation, last: bool) -> Result<()> {
        if self.film.offer(
            &simulation.world,
            simulation.steps_done,
            simulation.time(),
            last,
        ) {
            let path = self
                .folder
                .join(VTK_FOLDER)
                .join(vtk::file_name(simulation.steps_done));
            atomic::write(&path, vtk::snapshot(&simulation.world).as_bytes())?;
        }
        Ok(())
    }

    /// Writes the rest, and returns the page's path.
    pub fn finish(self, world: &World, summary: &Summary) -> Result<PathBuf> {
        let files = [
            ("simulation.json", readable_json(summary)?.into_bytes()),
            ("steps.csv", self.steps_csv()?),
            ("bodies.csv", bodies_csv(world)?),
            ("animation.gif", self.film.gif(world)?),
            (
                "scene.pvd",
                vtk::collection(VTK_FOLDER, &self.film.frames).into_bytes(),
            ),
        ];
        for (name, bytes) in &files {
            atomic::write(&self.folder.join(name), bytes)?;
        }
        let mut page = Page::new(&format!(
            "Simulation of {} {}",
            summary.scene,
            summary.set.join(" ")
        ));
        page.paragraph(summary.provenance.sentence());
        page.paragraph(format!(
            "{} of {} on the {}, with at most {} each, in {}. At the end there are {} and the deepest overlap is {}.",
            counted(summary.steps as usize, "step"),
            summary.solver,
            summary.model,
            counted(summary.max_iterations as usize, "iteration"),
            duration(summary.seconds),
            counted(summary.contacts, "contact"),
            scientific(summary.max_penetration)
        ));
        summary
            .failure
            .iter()
            .for_each(|failure| page.heading(format!("The run stopped at {failure}")));
        page.links(&files.map(|(name, _)| name));
        page.stills(
            "frame",
            self.film
                .stills(world, 6, 900.0)
                .into_iter()
                .map(|(frame, picture)| (format!("t = {} s", rounded(frame.time)), picture)),
        );
        let panels = self.panels();
        if !panels.is_empty() {
            page.plot(
                "history",
                Figure::new(&summary.scene, panels),
                "Each step's figures. A log axis leaves out exact zeros.",
            );
        }
        page.write(self.folder)
    }

    fn steps_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        self.steps
            .iter()
            .try_for_each(|step| writer.serialize(step))
            .map_err(|error| invalid!("cannot write CSV: {error}"))?;
        writer
            .into_inner()
            .map_err(|error| invalid!("cannot write CSV: {error}"))
    }

    fn panels(&self) -> Vec<Panel> {
        type Quantity = fn(&StepStatistics) -> f64;
        let panel = |y: Axis, quantities: &[(&str, usize, Quantity)]| {
            let series = quantities.iter().map(|&(label, style, quantity)| {
                let points: Vec<[f64; 2]> = self
                    .steps
                    .iter()
                    .map(|step| [step.time, quantity(step)])
                    .collect();
                Series {
                    label: label.to_owned(),
                    points: thinned(&points),
                    style: Style {
                        width: 1.2,
                        ..Style::nth(style)
                    },
                }
            });
            let mut panel = Panel::new(Axis::linear("simulated time (s)"), y, series.collect());
            panel
                .series
                .retain(|series| series.points.iter().any(|point| point[1] != 0.0));
            panel
        };
        let mut panels = vec![
            panel(
                Axis::linear("contacts"),
                &[("", 0, |step| step.contacts as f64)],
            ),
            panel(
                Axis::linear("iterations"),
                &[("", 0, |step| step.iterations as f64)],
            ),
            panel(Axis::log("residual"), &[("", 0, |step| step.residual)]),
            panel(
                Axis::log("deepest overlap (m)"),
                &[("", 0, |step| step.penetration)],
            ),
            panel(
                Axis::log("largest joint error (m or rad)"),
                &[("", 0, |step| step.joint_error)],
            ),
            panel(
                Axis::log("kinetic energy (J)"),
                &[("", 0, |step| step.kinetic_energy)],
            ),
            panel(
                Axis::linear("kinetic + potential energy (J)"),
                &[("", 0, |step| step.kinetic_energy + step.potential_energy)],
            ),
            panel(
                Axis::log("wall time of a step (s)"),
                &[
                    ("whole step", 3, |step| step.seconds),
                    ("solver", 1, |step| step.solve_seconds),
                    ("collision", 2, |step| step.collision_seconds),
                ],
            ),
        ];
        panels.retain(Panel::has_data);
        panels
    }
}

/// The final state of each body but the ground.
fn bodies_csv(world: &World) -> Result<Vec<u8>> {
    let header = "body,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz"
        .split(',')
        .map(str::to_owned)
        .collect();
    let rows = world
        .bodies
        .iter()
        .enumerate()
        .skip(1)
        .map(|(index, body)| {
            let centre = body.centre();
            let numbers = centre
                .iter()
                .chain(&body.pose.rotation.coords)
                .chain(&body.velocity)
                .chain(&body.spin);
            [index.to_string(), world.prototype(body).name.clone()]
                .into_iter()
                .chain(numbers.map(|value| format!("{value:?}")))
                .collect()
        });
    csv_bytes(std::iter::once(header).chain(rows))
}

//! A picture of a problem's contacts, in which those that hold the error stand out.
//!
//! A problem holds no positions, but the lever arms of rigid bodies give them: a contact lies at
//! x₁ + r₁ = x₂ + r₂, but for its gap. That places the bodies that touch one another, up to a shift
//! of each such cluster.

use std::collections::VecDeque;

use nalgebra::Vector3;

use super::blocks::{ExplainedBlock, Explanation};
use crate::charts::plot::{Axis, Color, Dashes, Figure, Panel, Series, SeriesKind, Style};
use crate::problems::contact_geometry::LeverArm;
use crate::problems::{BlockState, Problem};

/// Of the contacts that hold no error, about so many are drawn. More would only fill the picture.
const MOST_PLAIN_CONTACTS: usize = 4000;
/// So many of the blocks that hold the error stand out, and so many of those that keep switching.
const MOST_MARKED: usize = 100;
/// The widths of the styles, which the sizes of their dots follow.
const PLAIN_WIDTH: f64 = 1.0;
const HOLDER_WIDTH: f64 = 2.4;
const WORST_WIDTH: f64 = 4.2;
/// The height of a panel's frame over its width, by which both axes get the same scale.
const FRAME_ASPECT: f64 = 0.7;
/// The frame is this much wider than what it shows.
const FRAME_MARGIN: f64 = 1.15;

/// Where each contact is.
pub(super) struct ContactPlaces {
    /// For each block; `None` for one that is no plain contact.
    places: Vec<Option<Vector3<f64>>>,
    /// The groups of bodies that touch one another.
    pub clusters: usize,
}

impl ContactPlaces {
    /// `None` unless the problem has plain contacts, and all of them tell their lever arms.
    pub fn of(problem: &Problem) -> Option<Self> {
        let bodies = problem.rigid_system()?.moving_bodies();
        let arms: Vec<Vec<LeverArm>> = (0..problem.blocks().len())
            .map(|block| problem.lever_arms(block).unwrap_or_default())
            .collect();
        let placed = arms.iter().filter(|arms| !arms.is_empty()).count();
        if placed == 0 || placed < problem.contacts() {
            return None;
        }
        let mut contacts_of = vec![Vec::new(); bodies];
        for (block, sides) in arms.iter().enumerate() {
            for side in sides {
                contacts_of[side.body].push((block, side.arm));
            }
        }
        let mut found = Self {
            places: vec![None; arms.len()],
            clusters: 0,
        };
        // Clusters stand side by side along x, a lever arm apart.
        let mut left = 0.0;
        for block in 0..arms.len() {
            if let (None, Some(side)) = (found.places[block], arms[block].first()) {
                let cluster = found.place_cluster(block, &arms, &mut contacts_of);
                left = found.shift_to(&cluster, left) + 2.0 * side.arm.norm();
                found.clusters += 1;
            }
        }
        Some(found)
    }

    /// Puts one contact at the origin, and returns all those that it places. It empties the lists
    /// of the bodies that it has passed.
    fn place_cluster(
        &mut self,
        first: usize,
        arms: &[Vec<LeverArm>],
        contacts_of: &mut [Vec<(usize, Vector3<f64>)>],
    ) -> Vec<usize> {
        self.places[first] = Some(Vector3::zeros());
        let mut cluster = vec![first];
        let mut waiting = VecDeque::from([(first, Vector3::zeros())]);
        while let Some((block, place)) = waiting.pop_front() {
            for side in &arms[block] {
                let centre = place - side.arm;
                for (other, arm) in std::mem::take(&mut contacts_of[side.body]) {
                    if self.places[other].is_none() {
                        self.places[other] = Some(centre + arm);
                        cluster.push(other);
                        waiting.push_back((other, centre + arm));
                    }
                }
            }
        }
        cluster
    }

    /// Moves a cluster so that its box starts at (`left`, 0, 0), and returns where that ends in x.
    fn shift_to(&mut self, cluster: &[usize], left: f64) -> f64 {
        let [low, high] = bounding_box(cluster.iter().filter_map(|&block| self.places[block]));
        let shift = left * Vector3::x() - low;
        for &block in cluster {
            self.places[block] = self.places[block].map(|place| place + shift);
        }
        high.x + shift.x
    }

    /// From the side and, unless the contacts lie in a plane, from above.
    pub fn figure(&self, explanation: &Explanation) -> Figure {
        let [low, high] = bounding_box(self.places.iter().flatten().copied());
        let mut views = vec![("from the side", "z", 2)];
        if high.y > low.y {
            views.push(("from above", "y", 1));
        }
        let groups = groups_of_dots(explanation);
        let mut panels = Vec::new();
        for (title, upwards, axis) in views {
            let size = high - low;
            let width = FRAME_MARGIN * size.x.max(size[axis] / FRAME_ASPECT);
            let around = |label: &str, along: usize, length: f64| {
                let middle = low[along].midpoint(high[along]);
                Axis::linear(label).with_range(middle - 0.5 * length, middle + 0.5 * length)
            };
            let mut panel = Panel::new(
                around("x", 0, width),
                around(upwards, axis, FRAME_ASPECT * width),
                Vec::new(),
            );
            title.clone_into(&mut panel.title);
            for (series, blocks) in &groups {
                let places = blocks.iter().filter_map(|block| self.places[block.block]);
                let points: Vec<[f64; 2]> = places.map(|place| [place.x, place[axis]]).collect();
                if !points.is_empty() {
                    panel.series.push(Series {
                        points,
                        ..series.clone()
                    });
                }
            }
            panels.push(panel);
        }
        Figure::new("", panels)
    }
}

/// The lowest and the highest corner.
fn bounding_box(places: impl Iterator<Item = Vector3<f64>>) -> [Vector3<f64>; 2] {
    let mut low = Vector3::repeat(f64::INFINITY);
    let mut high = Vector3::repeat(f64::NEG_INFINITY);
    for place in places {
        low = low.inf(&place);
        high = high.sup(&place);
    }
    [low, high]
}

/// Each kind of dot with its blocks, in the order in which they are drawn.
fn groups_of_dots(explanation: &Explanation) -> Vec<(Series, Vec<&ExplainedBlock>)> {
    let dots = |label: &str, color: Color, width: f64| Series {
        label: label.to_owned(),
        style: Style::line(color.rgb(), Dashes::Solid)
            .with_kind(SeriesKind::Dots)
            .with_width(width),
        ..Series::default()
    };
    let blocks = &explanation.blocks;
    let stride = blocks.len().div_ceil(MOST_PLAIN_CONTACTS).max(1);
    let mut groups = Vec::new();
    for (state, color) in [
        (BlockState::Open, Color::Sky),
        (BlockState::Sticking, Color::Blue),
        (BlockState::Sliding, Color::Green),
    ] {
        let plain = blocks
            .iter()
            .filter(|block| block.state == state)
            .step_by(stride);
        groups.push((
            dots(&state.to_string(), color, PLAIN_WIDTH),
            plain.collect(),
        ));
    }
    let holders = &blocks[..explanation.holders.min(MOST_MARKED)];
    if let Some((worst, others)) = holders.split_first() {
        groups.push((
            dots("holds error", Color::Orange, HOLDER_WIDTH),
            others.iter().collect(),
        ));
        let label = format!("block {}, the worst", worst.block);
        groups.push((dots(&label, Color::Vermilion, WORST_WIDTH), vec![worst]));
    }
    let switching = explanation.switching.iter().take(MOST_MARKED);
    groups.push((
        dots("keeps switching", Color::Black, PLAIN_WIDTH),
        switching.collect(),
    ));
    groups
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::harness::families::Family;

    #[test]
    fn a_towers_contacts_stand_one_diameter_apart() {
        let tower = Family::named(Path::new("tower"))
            .unwrap()
            .problem(&[])
            .unwrap();
        let found = ContactPlaces::of(&tower.problem).unwrap();
        assert_eq!(found.clusters, 1);
        for (block, place) in found.places.iter().enumerate() {
            assert!((place.unwrap() - block as f64 * Vector3::z()).norm() < 1e-12);
        }
        assert!(ContactPlaces::of(&tower.problem.to_assembled().unwrap()).is_none());
    }
}

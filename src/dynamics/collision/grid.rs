//! Finds the points near a point, in time that does not grow with their number.

use std::ops::Range;

use crate::dynamics::Vector;

/// Keeps the product of the three axes' counts within an `i64`.
const MOST_CELLS_PER_AXIS: i64 = 1 << 20;
/// Keeps the grid's memory in proportion to its points.
const MOST_CELLS_PER_POINT: i64 = 4;
/// A cell and those around it, which a grid may have however few its points are.
const NEIGHBOURHOOD_CELLS: i64 = 27;

/// A point, and the number by which the caller knows it.
#[derive(Clone, Copy)]
pub(crate) struct GridPoint {
    pub index: u32,
    pub position: Vector,
}

impl GridPoint {
    pub fn new(index: usize, position: Vector) -> Self {
        Self {
            index: index as u32,
            position,
        }
    }

    /// The points at these positions, numbered from 0.
    pub fn numbered(positions: impl IntoIterator<Item = Vector>) -> Vec<Self> {
        let numbered = positions.into_iter().enumerate();
        numbered
            .map(|(index, position)| Self::new(index, position))
            .collect()
    }
}

/// Points sorted into cubic cells. The cells wrap around, so that a few far-flung points cannot
/// make the grid large; they only share cells with others.
pub(crate) struct UniformGrid {
    /// The lowest corner of the first cell.
    origin: Vector,
    cell_width: f64,
    /// The cells along x, y and z.
    counts: [i64; 3],
    /// Where each cell's points start in `points`, and then the number of points.
    starts: Vec<u32>,
    /// By cell, with x running fastest, and within a cell in the order given.
    points: Vec<GridPoint>,
}

impl UniformGrid {
    /// [`Self::visit_near`] will find every point within `search_radius`.
    pub fn new(points: &[GridPoint], search_radius: f64) -> Self {
        let mut lowest = points.first().map_or(Vector::zeros(), |one| one.position);
        let mut highest = lowest;
        for point in points {
            lowest = lowest.inf(&point.position);
            highest = highest.sup(&point.position);
        }
        let mut grid = Self {
            origin: lowest,
            cell_width: search_radius,
            counts: cell_counts(highest - lowest, search_radius, points.len()),
            starts: Vec::new(),
            points: points.to_vec(),
        };
        grid.sort_into_cells(points);
        grid
    }

    /// A counting sort.
    fn sort_into_cells(&mut self, points: &[GridPoint]) {
        let cell_count = self.counts.iter().product::<i64>() as usize;
        let cells: Vec<usize> = points
            .iter()
            .map(|point| self.cell_index(self.cell_of(point.position)))
            .collect();
        self.starts = vec![0; cell_count + 1];
        for &cell in &cells {
            self.starts[cell] += 1;
        }
        for cell in 1..=cell_count {
            self.starts[cell] += self.starts[cell - 1];
        }
        // Each entry is its cell's end, and becomes its start as the cell fills from the back.
        for (&cell, point) in cells.iter().zip(points).rev() {
            self.starts[cell] -= 1;
            self.points[self.starts[cell] as usize] = *point;
        }
    }

    fn cell_of(&self, position: Vector) -> [i64; 3] {
        std::array::from_fn(|axis| {
            let place = ((position[axis] - self.origin[axis]) / self.cell_width).floor() as i64;
            // Most places need no wrapping, and are spared the division.
            if (0..self.counts[axis]).contains(&place) {
                place
            } else {
                place.rem_euclid(self.counts[axis])
            }
        })
    }

    fn cell_index(&self, [x, y, z]: [i64; 3]) -> usize {
        ((z * self.counts[1] + y) * self.counts[0] + x) as usize
    }

    /// Calls `visit` once for each point within the search radius, and for some others.
    #[inline]
    pub fn visit_near(&self, position: Vector, mut visit: impl FnMut(&GridPoint)) {
        let [own_x, own_y, own_z] = self.cell_of(position);
        let [count_x, count_y, count_z] = self.counts;
        // Unless they wrap around, three cells along x are one stretch of memory.
        let is_contiguous = (1..count_x - 1).contains(&own_x);
        for z in places_around(own_z, count_z) {
            for y in places_around(own_y, count_y) {
                if is_contiguous {
                    let first = self.cell_index([own_x - 1, y, z]);
                    self.visit_cells(first..first + 3, &mut visit);
                } else {
                    for x in places_around(own_x, count_x) {
                        let cell = self.cell_index([x, y, z]);
                        self.visit_cells(cell..cell + 1, &mut visit);
                    }
                }
            }
        }
    }

    #[inline]
    fn visit_cells(&self, cells: Range<usize>, visit: &mut impl FnMut(&GridPoint)) {
        let start = self.starts[cells.start] as usize;
        let end = self.starts[cells.end] as usize;
        for point in &self.points[start..end] {
            visit(point);
        }
    }
}

/// Enough cells to cover the extent. While those are too many, the longest axis is halved.
fn cell_counts(extent: Vector, cell_width: f64, points: usize) -> [i64; 3] {
    let mut counts = [0; 3];
    for (count, length) in counts.iter_mut().zip(&extent) {
        *count = ((length / cell_width) as i64).clamp(0, MOST_CELLS_PER_AXIS) + 1;
    }
    let most_cells = MOST_CELLS_PER_POINT * points as i64 + NEIGHBOURHOOD_CELLS;
    while counts.iter().product::<i64>() > most_cells {
        if let Some(largest) = counts.iter_mut().max() {
            *largest = (*largest + 1) / 2;
        }
    }
    counts
}

/// A place and its two neighbours on a ring of `count` places, each once.
#[inline]
fn places_around(place: i64, count: i64) -> impl Iterator<Item = i64> {
    let next = if place + 1 == count { 0 } else { place + 1 };
    let previous = if place == 0 { count - 1 } else { place - 1 };
    [place, next, previous].into_iter().take(count as usize)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_near_point_is_visited_once_also_where_the_cells_wrap() {
        let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let mut positions: Vec<Vector> = (0..200)
            .map(|_| Vector::from_fn(|_, _| generator.random_range(0.0..5.0)))
            .collect();
        positions.push(Vector::new(-1e6, 3e4, 2.0));
        let grid = UniformGrid::new(&GridPoint::numbered(positions.iter().copied()), 1.0);
        for &position in &positions {
            let mut visits = vec![0; positions.len()];
            grid.visit_near(position, |point| visits[point.index as usize] += 1);
            for (other, visits) in positions.iter().zip(visits) {
                let is_near = (other - position).norm() <= 1.0;
                assert!(visits == 1 || (visits == 0 && !is_near));
            }
        }
    }
}

//! Finds the points near a point, in time that does not grow with their number.

use crate::dynamics::Vector;

/// Points sorted into cubic cells. The cells wrap around, so that a few far-flung points cannot
/// make the grid large; they only share cells with others.
pub(crate) struct Grid {
    origin: Vector,
    cell: f64,
    counts: [i64; 3],
    starts: Vec<u32>,
    members: Vec<(u32, Vector)>,
}

impl Grid {
    /// [`Self::visit_near`] will find every point within `reach`.
    pub fn new(points: &[(u32, Vector)], reach: f64) -> Self {
        let first = points
            .first()
            .map_or_else(Vector::zeros, |(_, point)| *point);
        let (origin, top) = points
            .iter()
            .fold((first, first), |(low, high), (_, point)| {
                (low.inf(point), high.sup(point))
            });
        let mut counts: [i64; 3] = std::array::from_fn(|axis| {
            (((top - origin)[axis] / reach) as i64).clamp(0, 1 << 20) + 1
        });
        while counts.iter().product::<i64>() > 4 * points.len() as i64 + 27 {
            counts
                .iter_mut()
                .max()
                .into_iter()
                .for_each(|largest| *largest = (*largest + 1) / 2);
        }
        let cells = counts.iter().product::<i64>() as usize;
        let mut grid = Self {
            origin,
            cell: reach,
            counts,
            starts: vec![0; cells + 1],
            members: points.to_vec(),
        };
        let homes: Vec<usize> = points
            .iter()
            .map(|(_, point)| grid.index(grid.cell_of(*point)))
            .collect();
        homes.iter().for_each(|&home| grid.starts[home] += 1);
        (1..=cells).for_each(|cell| grid.starts[cell] += grid.starts[cell - 1]);
        for (&home, point) in homes.iter().zip(points).rev() {
            grid.starts[home] -= 1;
            grid.members[grid.starts[home] as usize] = *point;
        }
        grid
    }

    fn cell_of(&self, point: Vector) -> [i64; 3] {
        std::array::from_fn(|axis| {
            let place = ((point[axis] - self.origin[axis]) / self.cell).floor() as i64;
            if (0..self.counts[axis]).contains(&place) {
                place
            } else {
                place.rem_euclid(self.counts[axis])
            }
        })
    }

    fn index(&self, [x, y, z]: [i64; 3]) -> usize {
        ((z * self.counts[1] + y) * self.counts[0] + x) as usize
    }

    /// Calls `visit` once for each point within reach, and for some others.
    #[inline]
    pub fn visit_near(&self, point: Vector, mut visit: impl FnMut(u32, Vector)) {
        let home = self.cell_of(point);
        let around = |axis: usize| {
            let (at, count) = (home[axis], self.counts[axis]);
            [
                at,
                if at + 1 == count { 0 } else { at + 1 },
                if at == 0 { count - 1 } else { at - 1 },
            ]
            .into_iter()
            .take(count as usize)
        };
        let mut visit_cells = |first: usize, count: usize| {
            let span = self.starts[first] as usize..self.starts[first + count] as usize;
            self.members[span]
                .iter()
                .for_each(|&(member, position)| visit(member, position));
        };
        for z in around(2) {
            for y in around(1) {
                if (1..self.counts[0] - 1).contains(&home[0]) {
                    visit_cells(self.index([home[0] - 1, y, z]), 3);
                } else {
                    around(0).for_each(|x| visit_cells(self.index([x, y, z]), 1));
                }
            }
        }
    }
}

//! The friction pyramid whose k edges are (1, μd_j).

use std::f64::consts::PI;

use super::cone::Projection;
use super::model::{Fit, MAX_FACETS};
use super::real::{Real, pick3};

/// One mirror for the lower half plane, one for each halving, and one that swaps edge and facet.
const MAX_MIRRORS: usize = MAX_FACETS.ilog2() as usize + 2;

/// A pyramid's geometry for μ = 1.
///
/// The pyramid is symmetric about every line at a multiple of π/k. About log₂k reflections
/// therefore fold any tangent vector onto half of one facet, with no trigonometry and no branch
/// that depends on the data. In that facet's frame the first axis points out through its middle
/// and the second along it, towards an edge.
#[derive(Clone, Debug)]
pub(crate) struct Pyramid {
    /// Unit normals of the mirrors. A vector on the positive side is reflected.
    mirrors: Vec<[f64; 2]>,
    /// The edge direction in the facet's frame.
    reach: f64,
    half_width: f64,
    /// The d_j.
    pub directions: Vec<[f64; 2]>,
    /// Outward unit normals of the polygon's sides.
    pub side_normals: Vec<[f64; 2]>,
}

/// The unit vector at `half_turns`·π, exact on the axes.
fn heading(half_turns: f64) -> [f64; 2] {
    let (sin, cos) = (half_turns * PI).sin_cos();
    [cos, sin].map(|component| {
        if component.abs() < 1e-15 {
            0.0
        } else {
            component
        }
    })
}

impl Pyramid {
    pub fn new(facets: u32, fit: Fit) -> Self {
        let wedge = 1.0 / f64::from(facets);
        let mut mirrors = vec![[0.0, -1.0]];
        let mut wedges = facets;
        while wedges > 1 {
            wedges = wedges.div_ceil(2);
            mirrors.push(heading(f64::from(wedges) * wedge + 0.5));
        }
        let [cos, sin] = heading(wedge);
        let (length, first_edge) = match fit {
            Fit::Inner => (1.0, 0.0),
            Fit::Outer => (1.0 / cos, wedge),
        };
        let around = |first: f64, length: f64| -> Vec<[f64; 2]> {
            (0..facets)
                .map(|j| heading(first + 2.0 * f64::from(j) * wedge).map(|part| part * length))
                .collect()
        };
        if fit == Fit::Inner {
            // The last wedge starts on an edge. This mirror, which always acts, makes it start on a facet.
            mirrors.push(heading(0.5 * wedge + 0.5));
        }
        Self {
            mirrors,
            reach: cos * length,
            half_width: sin * length,
            directions: around(first_edge, length),
            side_normals: around(first_edge + wedge, 1.0),
        }
    }

    /// The distance from the polygon's centre to its sides.
    pub fn inradius(&self) -> f64 {
        self.reach
    }

    /// For a shader: the number of mirrors and of conditional ones, the edge, and the mirrors.
    pub fn numbers(&self) -> Vec<f64> {
        let counts = [
            self.mirrors.len(),
            self.mirrors.len() - usize::from(self.swaps()),
        ]
        .map(|count| count as f64);
        [
            &counts[..],
            &[self.reach, self.half_width],
            self.mirrors.as_flattened(),
        ]
        .concat()
    }

    /// Whether the last mirror acts on every vector. It does when the first edge is on the axis.
    #[inline(always)]
    fn swaps(&self) -> bool {
        self.directions[0][1] == 0.0
    }

    /// The tangent vector in the facet's frame, and which mirrors acted.
    #[inline(always)]
    fn fold<R: Real>(&self, mut tangent: [R; 2]) -> ([R; 2], [R::Mask; MAX_MIRRORS]) {
        let zero = tangent[0].constant(0.0);
        let mut acted = [zero.at_most(zero); MAX_MIRRORS];
        let conditional = self.mirrors.len() - usize::from(self.swaps());
        for (index, &mirror) in self.mirrors.iter().enumerate() {
            if index < conditional {
                acted[index] = zero.below(height(tangent, mirror));
            }
            tangent = reflect(tangent, mirror, acted[index]);
        }
        (tangent, acted)
    }

    /// The inverse of [`Self::fold`].
    #[inline(always)]
    fn unfold<R: Real>(&self, mut tangent: [R; 2], acted: &[R::Mask; MAX_MIRRORS]) -> [R; 2] {
        for (index, &mirror) in self.mirrors.iter().enumerate().rev() {
            tangent = reflect(tangent, mirror, acted[index]);
        }
        tangent
    }

    /// The nearest point of the polygon whose corners are `size`·d_j.
    pub fn project_on_section(&self, tangent: [f64; 2], size: f64) -> [f64; 2] {
        let ([out, along], acted) = self.fold(tangent);
        if out <= size * self.reach {
            return tangent;
        }
        // Rounding in the mirrors can leave `along` below zero, and a polygon of size 0 must still give exactly 0.
        let half_side = size * self.half_width;
        self.unfold(
            [size * self.reach, along.min(half_side).max(-half_side)],
            &acted,
        )
    }

    /// max_j d_j·t.
    #[inline(always)]
    pub fn support<R: Real>(&self, tangent: [R; 2]) -> R {
        height(self.fold(tangent).0, [self.reach, self.half_width])
    }

    /// Π_K(z): z itself, or a point of the facing facet, of its edge, or the apex.
    #[inline(always)]
    pub fn project<R: Real>(&self, z: [R; 3], mu: R) -> Projection<R> {
        let (zero, one) = (mu.constant(0.0), mu.constant(1.0));
        let ([out, along], acted) = self.fold([z[1], z[2]]);
        let (reach, half_width) = (
            mu * mu.constant(self.reach),
            mu * mu.constant(self.half_width),
        );
        let inside = R::both(out.at_most(reach * z[0]), zero.at_most(z[0]));
        if R::shortcut(inside) {
            return Projection { point: z, inside };
        }
        let (facet_dot, facet_square) = (z[0] + reach * out, one + reach * reach);
        let facet_normal = facet_dot / facet_square;
        let edge_normal = ((facet_dot + half_width * along)
            / (facet_square + half_width * half_width))
            .positive_part();
        let on_facet = R::both(
            zero.below(facet_normal),
            along.at_most(half_width * facet_normal),
        );
        let normal = R::pick(on_facet, facet_normal, edge_normal);
        let tangent = self.unfold(
            [
                reach * normal,
                R::pick(on_facet, along, half_width * normal),
            ],
            &acted,
        );
        Projection {
            point: pick3(inside, z, [normal, tangent[0], tangent[1]]),
            inside,
        }
    }
}

#[inline(always)]
fn height<R: Real>(tangent: [R; 2], normal: [f64; 2]) -> R {
    tangent[0] * tangent[0].constant(normal[0]) + tangent[1] * tangent[1].constant(normal[1])
}

#[inline(always)]
fn reflect<R: Real>(tangent: [R; 2], mirror: [f64; 2], acts: R::Mask) -> [R; 2] {
    let shift = R::pick(acts, height(tangent, mirror), tangent[0].constant(0.0));
    [
        tangent[0] - shift * shift.constant(2.0 * mirror[0]),
        tangent[1] - shift * shift.constant(2.0 * mirror[1]),
    ]
}

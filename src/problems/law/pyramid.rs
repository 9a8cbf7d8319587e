//! The friction pyramid whose k edges are (1, μd_j).

use std::f64::consts::PI;

use super::cone::Projection;
use crate::problems::bounds::clamp;
use crate::problems::model::{Fit, MAX_FACETS};
use crate::problems::real::{Real, pick3};

/// One mirror for the lower half plane, one for each halving, and one that swaps edge and facet.
const MAX_MIRRORS: usize = MAX_FACETS.ilog2() as usize + 2;
/// A sine or cosine below this is that of a multiple of π/2, off by the rounding of π.
const ROUNDED_ZERO: f64 = 1e-15;

/// A pyramid's geometry for μ = 1.
///
/// The pyramid is symmetric about every line at a multiple of π/k. About log₂k reflections
/// therefore fold any tangent vector onto half of one facet, with no trigonometry and no branch
/// that depends on the data. In that facet's frame the first axis points out through its middle
/// and the second along it, towards an edge.
#[derive(Clone, Debug)]
pub(crate) struct Pyramid {
    /// Unit normals of the mirrors.
    mirrors: Vec<[f64; 2]>,
    /// This many of the first mirrors reflect only a vector on their positive side. Any that
    /// follows reflects every vector.
    conditional_mirrors: usize,
    /// The distance from the polygon's centre to its sides.
    inradius: f64,
    /// Half the length of a side. In the facet's frame, its edge is at (`inradius`, `half_side`).
    half_side: f64,
    /// The d_j.
    pub directions: Vec<[f64; 2]>,
    /// Outward unit normals of the polygon's sides.
    pub side_normals: Vec<[f64; 2]>,
}

/// A tangent vector in the frame of the facet that it faces.
struct FoldedTangent<R: Real> {
    out: R,
    along: R,
    /// Which mirrors reflected it.
    reflected: [R::Mask; MAX_MIRRORS],
}

impl Pyramid {
    pub fn new(facets: u32, fit: Fit) -> Self {
        // Angles are in half turns, so this is π/k: from an edge to the middle of a facet.
        let wedge = 1.0 / f64::from(facets);
        let [cos, sin] = heading(wedge);
        let mut mirrors = folding_mirrors(facets, wedge);
        let conditional_mirrors = mirrors.len();
        let first_edge;
        let edge_length;
        match fit {
            Fit::Inner => {
                first_edge = 0.0;
                edge_length = 1.0;
                // The last wedge starts on an edge. This mirror makes it start on a facet.
                mirrors.push(heading(0.5 * wedge + 0.5));
            }
            Fit::Outer => {
                first_edge = wedge;
                edge_length = 1.0 / cos;
            }
        }
        let mut directions = Vec::new();
        let mut side_normals = Vec::new();
        for facet in 0..facets {
            let turn = 2.0 * f64::from(facet) * wedge;
            let [x, y] = heading(first_edge + turn);
            directions.push([x * edge_length, y * edge_length]);
            side_normals.push(heading(first_edge + wedge + turn));
        }
        Self {
            mirrors,
            conditional_mirrors,
            inradius: cos * edge_length,
            half_side: sin * edge_length,
            directions,
            side_normals,
        }
    }

    /// The distance from the polygon's centre to its sides.
    pub fn inradius(&self) -> f64 {
        self.inradius
    }

    /// Its part of `model` in `friction.wgsl`.
    #[cfg(feature = "gpu")]
    pub fn numbers(&self) -> Vec<f64> {
        let mut numbers = vec![
            self.mirrors.len() as f64,
            self.conditional_mirrors as f64,
            self.inradius,
            self.half_side,
        ];
        numbers.extend(self.mirrors.as_flattened());
        numbers
    }

    /// The mirrors that fold a point onto one half of a facet.
    pub fn mirror_count(&self) -> usize {
        self.mirrors.len()
    }

    /// Π_K(z): z itself, or a point of the facing facet, of its edge, or the apex.
    #[inline(always)]
    pub fn project<R: Real>(&self, z: [R; 3], mu: R) -> Projection<R> {
        let zero = mu.constant(0.0);
        let one = mu.constant(1.0);
        let folded = self.fold([z[1], z[2]]);
        let inradius = mu * mu.constant(self.inradius);
        let half_side = mu * mu.constant(self.half_side);
        let inside = R::both(folded.out.at_most(inradius * z[0]), zero.at_most(z[0]));
        if R::shortcut(inside) {
            return Projection { point: z, inside };
        }

        // The normal part of the projection on the facet's plane, which holds (1, inradius, 0).
        let facet_dot = z[0] + inradius * folded.out;
        let facet_square = one + inradius * inradius;
        let facet_normal = facet_dot / facet_square;
        // The same for the edge (1, inradius, half_side), which ends at the apex.
        let edge_dot = facet_dot + half_side * folded.along;
        let edge_square = facet_square + half_side * half_side;
        let edge_normal = (edge_dot / edge_square).positive_part();

        let on_facet = R::both(
            zero.below(facet_normal),
            folded.along.at_most(half_side * facet_normal),
        );
        let normal = R::pick(on_facet, facet_normal, edge_normal);
        let along = R::pick(on_facet, folded.along, half_side * normal);
        let tangent = self.unfold([inradius * normal, along], &folded.reflected);
        Projection {
            point: pick3(inside, z, [normal, tangent[0], tangent[1]]),
            inside,
        }
    }

    /// The nearest point of the polygon whose corners are `size`·d_j.
    #[inline(always)]
    pub fn project_on_section<R: Real>(&self, tangent: [R; 2], size: R) -> [R; 2] {
        let folded = self.fold(tangent);
        let inradius = size * size.constant(self.inradius);
        let inside = folded.out.at_most(inradius);
        if R::shortcut(inside) {
            return tangent;
        }
        // Rounding in the mirrors can leave `along` below zero, and a polygon of size 0 must still
        // give exactly 0.
        let half_side = size * size.constant(self.half_side);
        let along = clamp(folded.along, -half_side, half_side);
        let nearest = self.unfold([inradius, along], &folded.reflected);
        [
            R::pick(inside, tangent[0], nearest[0]),
            R::pick(inside, tangent[1], nearest[1]),
        ]
    }

    /// max_j d_j·t.
    #[inline(always)]
    pub fn support<R: Real>(&self, tangent: [R; 2]) -> R {
        let folded = self.fold(tangent);
        height([folded.out, folded.along], [self.inradius, self.half_side])
    }

    #[inline(always)]
    fn fold<R: Real>(&self, mut tangent: [R; 2]) -> FoldedTangent<R> {
        let zero = tangent[0].constant(0.0);
        let mut reflected = [zero.true_mask(); MAX_MIRRORS];
        for (index, &mirror) in self.mirrors.iter().enumerate() {
            if index < self.conditional_mirrors {
                reflected[index] = zero.below(height(tangent, mirror));
            }
            tangent = reflect(tangent, mirror, reflected[index]);
        }
        FoldedTangent {
            out: tangent[0],
            along: tangent[1],
            reflected,
        }
    }

    /// The inverse of [`Self::fold`].
    #[inline(always)]
    fn unfold<R: Real>(&self, mut tangent: [R; 2], reflected: &[R::Mask; MAX_MIRRORS]) -> [R; 2] {
        for (index, &mirror) in self.mirrors.iter().enumerate().rev() {
            tangent = reflect(tangent, mirror, reflected[index]);
        }
        tangent
    }
}

/// The mirrors that fold the plane onto its first wedge. The first leaves the k wedges of the upper
/// half plane, and each other halves them.
fn folding_mirrors(facets: u32, wedge: f64) -> Vec<[f64; 2]> {
    let mut mirrors = vec![[0.0, -1.0]];
    let mut wedges = facets;
    while wedges > 1 {
        wedges = wedges.div_ceil(2);
        mirrors.push(heading(f64::from(wedges) * wedge + 0.5));
    }
    mirrors
}

/// The unit vector at `half_turns`·π, exact on the axes.
fn heading(half_turns: f64) -> [f64; 2] {
    let (sin, cos) = (half_turns * PI).sin_cos();
    let mut heading = [cos, sin];
    for component in &mut heading {
        if component.abs() < ROUNDED_ZERO {
            *component = 0.0;
        }
    }
    heading
}

/// t·n.
#[inline(always)]
fn height<R: Real>(tangent: [R; 2], normal: [f64; 2]) -> R {
    tangent[0] * tangent[0].constant(normal[0]) + tangent[1] * tangent[1].constant(normal[1])
}

/// t − 2(t·n)n where `acts` is true, and t elsewhere.
#[inline(always)]
fn reflect<R: Real>(tangent: [R; 2], mirror: [f64; 2], acts: R::Mask) -> [R; 2] {
    let shift = R::pick(acts, height(tangent, mirror), tangent[0].constant(0.0));
    [
        tangent[0] - shift * shift.constant(2.0 * mirror[0]),
        tangent[1] - shift * shift.constant(2.0 * mirror[1]),
    ]
}

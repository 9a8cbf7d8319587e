//! A convex polyhedron with whole faces: a box, a hull, or a planar scene's prism.

use std::f64::consts::TAU;

use parry3d_f64::math::Vector as ParryVector;
use parry3d_f64::transformation::try_convex_hull;

use super::Vector;
use super::geometry::perpendicular;

/// A vertex lies on a face if it is this near to its plane, as a share of the polytope's radius.
/// It covers rounding alone: a face that is bent by more becomes several.
const COPLANAR_SHARE: f64 = 1e-11;

/// A hull is flat, up to rounding, if its thickness is at most this share of its radius.
const FLAT_SHARE: f64 = 1e-9;

/// The origin lies inside it.
pub(crate) struct Polytope {
    pub vertices: Vec<Vector>,
    pub faces: Vec<PolytopeFace>,
    /// The largest |x|, |y| and |z| of a vertex.
    pub(super) half_extents: Vector,
}

pub(crate) struct PolytopeFace {
    /// The unit vector that points outwards.
    pub(super) normal: Vector,
    /// The distance of its plane from the origin.
    pub(super) offset: f64,
    /// Indices of vertices, anticlockwise as seen from outside.
    pub(super) corners: Vec<u32>,
}

impl Polytope {
    /// A box with these half lengths.
    pub(super) fn cuboid(half: Vector) -> Self {
        let mut vertices = Vec::new();
        for z in [-half.z, half.z] {
            for y in [-half.y, half.y] {
                for x in [-half.x, half.x] {
                    vertices.push(Vector::new(x, y, z));
                }
            }
        }
        let mut cuboid = Self::without_faces(vertices);
        for axis in 0..3 {
            let normal = Vector::ith(axis, 1.0);
            cuboid.add_face(normal, half[axis], 0.0);
            cuboid.add_face(-normal, half[axis], 0.0);
        }
        cuboid
    }

    /// The convex hull of points whose mean is the origin. `None` if they enclose no volume.
    pub(super) fn hull(points: &[Vector]) -> Option<Self> {
        let points: Vec<ParryVector> = points.iter().copied().map(to_parry).collect();
        let (vertices, mut triangles) = try_convex_hull(&points).ok()?;
        let vertices = vertices.iter().map(|vertex| vertex.to_array().into());
        let mut hull = Self::without_faces(vertices.collect());
        let radius = hull.half_extents.norm();

        // A face's largest triangle gives its plane best, so it comes first.
        let area = |triangle: &[u32; 3]| hull.area_vector(triangle).norm();
        triangles.sort_by(|one, other| area(other).total_cmp(&area(one)));
        for triangle in &triangles {
            let holds_triangle =
                |face: &PolytopeFace| triangle.iter().all(|corner| face.corners.contains(corner));
            if hull.faces.iter().any(holds_triangle) {
                continue;
            }
            let Some(normal) = hull.area_vector(triangle).try_normalize(0.0) else {
                continue;
            };
            let offset = normal.dot(&hull.vertices[triangle[0] as usize]);
            let outwards = normal * offset.signum();
            hull.add_face(outwards, offset.abs(), COPLANAR_SHARE * radius);
        }
        let is_solid = !hull.faces.is_empty() && hull.half_thickness() > FLAT_SHARE * radius;
        is_solid.then_some(hull)
    }

    fn without_faces(vertices: Vec<Vector>) -> Self {
        let mut half_extents = Vector::zeros();
        for vertex in &vertices {
            half_extents = half_extents.sup(&vertex.abs());
        }
        Self {
            vertices,
            faces: Vec::new(),
            half_extents,
        }
    }

    /// Along a triangle's normal, and twice its area long.
    fn area_vector(&self, triangle: &[u32; 3]) -> Vector {
        let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize]);
        (b - a).cross(&(c - a))
    }

    /// Adds the face of all the vertices that are within `tolerance` of a plane.
    fn add_face(&mut self, normal: Vector, offset: f64, tolerance: f64) {
        let mut corners = Vec::new();
        let mut sum = Vector::zeros();
        for (index, vertex) in (0..).zip(&self.vertices) {
            if (normal.dot(vertex) - offset).abs() <= tolerance {
                corners.push(index);
                sum += vertex;
            }
        }
        let middle = sum / corners.len() as f64;
        let right = perpendicular(normal);
        let up = normal.cross(&right);
        let angle = |corner: &u32| {
            let arm = self.vertices[*corner as usize] - middle;
            f64::atan2(up.dot(&arm), right.dot(&arm)).rem_euclid(TAU)
        };
        corners.sort_by(|one, other| angle(one).total_cmp(&angle(other)));
        self.faces.push(PolytopeFace {
            normal,
            offset,
            corners,
        });
    }

    /// The index of the vertex that lies farthest along a direction.
    #[inline]
    pub(super) fn farthest_vertex(&self, direction: Vector) -> usize {
        let mut farthest = 0;
        let mut longest = f64::NEG_INFINITY;
        for (index, vertex) in self.vertices.iter().enumerate() {
            let reach = direction.dot(vertex);
            if reach > longest {
                farthest = index;
                longest = reach;
            }
        }
        farthest
    }

    /// Half of its least height when it lies on a face.
    pub(super) fn half_thickness(&self) -> f64 {
        let mut least = f64::INFINITY;
        for face in &self.faces {
            let opposite = self.vertices[self.farthest_vertex(-face.normal)];
            least = least.min(face.offset - face.normal.dot(&opposite));
        }
        0.5 * least
    }

    /// The surface as triangles of vertices, anticlockwise as seen from outside.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles = Vec::new();
        for face in &self.faces {
            for &[second, third] in face.corners[1..].array_windows() {
                triangles.push([face.corners[0], second, third]);
            }
        }
        triangles
    }
}

impl PolytopeFace {
    /// Each corner, and the one after it.
    pub(super) fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        let following = self.corners.iter().cycle().skip(1);
        let ends = self.corners.iter().zip(following);
        ends.map(|(&start, &end)| [start as usize, end as usize])
    }
}

pub(super) fn to_parry(vector: Vector) -> ParryVector {
    ParryVector::from_array(vector.into())
}

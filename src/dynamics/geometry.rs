//! Vectors, rotations and poses in space.

use std::ops::{AddAssign, Mul, Neg, Sub};

use nalgebra::Quaternion;

use crate::problems::BlockKind;

pub(crate) type Vector = nalgebra::Vector3<f64>;
pub(crate) type Rotation = nalgebra::UnitQuaternion<f64>;
/// A frame: where its origin is, and how its axes are turned.
pub(crate) type Pose = nalgebra::Isometry3<f64>;

/// Where the cosine between an axis and x is this large, too little of x is left at right angles
/// to the axis to give an accurate direction.
const NEARLY_PARALLEL_COSINE: f64 = 0.9;

/// A unit vector's y component that is about ±1 is above this, and one that is about 0 is below.
const ALONG_Y: f64 = 0.5;

/// Where the bodies of a scene move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// In the x–z plane, turning about y.
    Planar,
    /// In three dimensions.
    Spatial,
}

impl Space {
    pub fn is_planar(self) -> bool {
        self == Self::Planar
    }

    /// The part of a vector that lies in the space.
    #[inline]
    pub(super) fn flattened(self, vector: Vector) -> Vector {
        match self {
            Self::Planar => Vector::new(vector.x, 0.0, vector.z),
            Self::Spatial => vector,
        }
    }

    /// Whether a unit vector that is either along y or at right angles to it lies in the space.
    pub(super) fn contains(self, axis: Vector) -> bool {
        self == Self::Spatial || axis.y.abs() < ALONG_Y
    }

    /// The block that a frictional contact becomes.
    pub(super) fn contact_kind(self) -> BlockKind {
        match self {
            Self::Planar => BlockKind::PlanarContact,
            Self::Spatial => BlockKind::Contact,
        }
    }

    /// The normal and the two tangents of a contact. Tangent 1 is x on a level floor.
    pub(super) fn contact_axes(self, normal: Vector) -> [Vector; 3] {
        let tangent = match self {
            Self::Planar => Vector::y().cross(&normal),
            Self::Spatial => perpendicular(normal),
        };
        [normal, tangent, normal.cross(&tangent)]
    }
}

/// A sphere that holds a shape or a body.
#[derive(Clone, Copy)]
pub(super) struct BoundingSphere {
    pub centre: Vector,
    pub radius: f64,
}

/// Six numbers of one body, at its centre and in world axes: a velocity and a spin, a force and a
/// torque, a displacement and a rotation vector, or the body's part of a Jacobian row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpatialVector {
    pub linear: Vector,
    pub angular: Vector,
}

impl SpatialVector {
    /// The Jacobian row that gives the speed along `axis` of the point at `arm` from the centre.
    pub fn along(axis: Vector, arm: Vector) -> Self {
        Self {
            linear: axis,
            angular: arm.cross(&axis),
        }
    }

    /// The Jacobian row that gives the spin about `axis`.
    pub fn about(axis: Vector) -> Self {
        Self {
            linear: Vector::zeros(),
            angular: axis,
        }
    }

    pub fn from_array([x, y, z, p, q, r]: [f64; 6]) -> Self {
        Self {
            linear: Vector::new(x, y, z),
            angular: Vector::new(p, q, r),
        }
    }

    /// Each free body's motion, from a problem's six numbers a body.
    pub fn of_each_body(numbers: &[f64], space: Space) -> impl Iterator<Item = Self> + '_ {
        let (bodies, _) = numbers.as_chunks();
        bodies
            .iter()
            .map(move |&body| Self::from_array(body).within(space))
    }

    pub fn to_array(self) -> [f64; 6] {
        let [x, y, z] = self.linear.into();
        let [p, q, r] = self.angular.into();
        [x, y, z, p, q, r]
    }

    pub fn is_zero(&self) -> bool {
        self.linear == Vector::zeros() && self.angular == Vector::zeros()
    }

    /// A body's twist as its point at `arm` from the centre has it.
    pub fn at(self, arm: Vector) -> Self {
        Self {
            linear: self.linear + self.angular.cross(&arm),
            angular: self.angular,
        }
    }

    pub fn dot(&self, other: &Self) -> f64 {
        self.linear.dot(&other.linear) + self.angular.dot(&other.angular)
    }

    /// (1 − θ) of this, and θ of the other.
    pub fn lerp(&self, other: &Self, theta: f64) -> Self {
        Self {
            linear: self.linear.lerp(&other.linear, theta),
            angular: self.angular.lerp(&other.angular, theta),
        }
    }

    /// The part of a motion that the space allows. Nothing resists motion out of the plane, so the
    /// rounding errors in that direction are cut off before they can grow.
    pub fn within(self, space: Space) -> Self {
        match space {
            Space::Spatial => self,
            Space::Planar => Self {
                linear: Vector::new(self.linear.x, 0.0, self.linear.z),
                angular: Vector::new(0.0, self.angular.y, 0.0),
            },
        }
    }
}

impl Neg for SpatialVector {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            linear: -self.linear,
            angular: -self.angular,
        }
    }
}

impl Mul<f64> for SpatialVector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self {
            linear: self.linear * factor,
            angular: self.angular * factor,
        }
    }
}

impl Sub for SpatialVector {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        self += -other;
        self
    }
}

impl AddAssign for SpatialVector {
    fn add_assign(&mut self, other: Self) {
        self.linear += other.linear;
        self.angular += other.angular;
    }
}

/// Where a point that is given in the pose's frame lies.
pub(crate) fn transform_point(pose: &Pose, point: Vector) -> Vector {
    pose.rotation * point + pose.translation.vector
}

/// The inverse of [`transform_point`].
pub(super) fn inverse_transform_point(pose: &Pose, point: Vector) -> Vector {
    pose.inverse_transform_point(&point.into()).coords
}

/// The position, then the quaternion with its scalar part last.
pub(crate) fn pose_to_numbers(pose: &Pose) -> [f64; 7] {
    let [x, y, z] = pose.translation.vector.into();
    let [i, j, k, w] = pose.rotation.coords.into();
    [x, y, z, i, j, k, w]
}

/// The inverse of [`pose_to_numbers`], to the bit.
pub(crate) fn pose_from_numbers(&[x, y, z, i, j, k, w]: &[f64; 7]) -> Pose {
    let rotation = Rotation::new_unchecked(Quaternion::new(w, i, j, k));
    Pose::from_parts([x, y, z].into(), rotation)
}

/// A unit vector at right angles to the unit vector `axis`: as near to x as can be, or else to y.
pub(super) fn perpendicular(axis: Vector) -> Vector {
    let target = if axis.x.abs() < NEARLY_PARALLEL_COSINE {
        Vector::x()
    } else {
        Vector::y()
    };
    (target - axis * axis.dot(&target)).normalize()
}

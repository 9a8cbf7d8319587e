//! Every pair of shapes: in random poses against parry's distances, and at rest on each other.

use parry3d_f64::math::{Pose as ParryPose, Rotation as ParryRotation, Vector as ParryVector};
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::shape::{Ball, Capsule, ConvexPolyhedron, Cuboid, Cylinder, SupportMap};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::support::{FLOOR, assert_near, body, run_soundly, scene};
use crate::dynamics::collision::{ColliderPair, ContactPoint};
use crate::dynamics::polytope::to_parry;
use crate::dynamics::{Pose, Rotation, Simulation, Vector};

/// Parry's distance to a thin curved shape is off by up to this many metres.
const PARRY_ERROR: f64 = 2e-5;

/// A shape as a scene has it, and as parry does.
struct Specimen {
    text: String,
    oracle: Box<dyn SupportMap>,
}

struct Ellipsoid(ParryVector);

impl SupportMap for Ellipsoid {
    fn local_support_point(&self, direction: ParryVector) -> ParryVector {
        self.0 * (self.0 * direction).normalize()
    }
}

fn specimen(text: &str, oracle: impl SupportMap + 'static) -> Specimen {
    Specimen {
        text: format!("{{ {text} }}"),
        oracle: Box::new(oracle),
    }
}

fn hull(points: &[[f64; 3]]) -> Specimen {
    let corners: Vec<ParryVector> = points
        .iter()
        .copied()
        .map(ParryVector::from_array)
        .collect();
    let oracle = ConvexPolyhedron::from_convex_hull(&corners).unwrap();
    specimen(&format!("kind = 'hull', points = {points:?}"), oracle)
}

fn cuboid(x: f64, y: f64, z: f64) -> Specimen {
    let oracle = Cuboid::new(ParryVector::new(x, y, z) / 2.0);
    specimen(&format!("kind = 'box', size = [{x}, {y}, {z}]"), oracle)
}

/// It lies along y.
fn cylinder(radius: f64, length: f64) -> Specimen {
    let text = format!("kind = 'cylinder', radius = {radius}, length = {length}, axis = [0, 1, 0]");
    specimen(&text, Cylinder::new(length / 2.0, radius))
}

/// It stands on a regular polygon, and is 0.4 high.
fn prism(sides: u32) -> Specimen {
    let mut points = Vec::new();
    for side in 0..sides {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(side) / f64::from(sides)).sin_cos();
        points.extend([-0.2, 0.2].map(|z| [0.4 * cos, 0.4 * sin, z]));
    }
    hull(&points)
}

/// Each is stable on a level floor, and symmetric about the z axis.
fn upright_specimens() -> Vec<Specimen> {
    let semi_axes = ParryVector::new(0.5, 0.4, 0.15);
    vec![
        specimen("kind = 'sphere', radius = 0.3", Ball::new(0.3)),
        specimen(
            "kind = 'ellipse', size = [1, 0.8, 0.3]",
            Ellipsoid(semi_axes),
        ),
        specimen(
            "kind = 'capsule', radius = 0.2, length = 0.8, axis = [0, 1, 0]",
            Capsule::new_y(0.4, 0.2),
        ),
        cylinder(0.3, 0.7),
        cuboid(0.8, 0.6, 0.4),
        cuboid(1.0, 1.0, 0.004),
        prism(12),
    ]
}

fn all_specimens() -> Vec<Specimen> {
    let mut specimens = upright_specimens();
    specimens.extend([
        cylinder(0.5, 0.004),
        cylinder(0.01, 2.0),
        cuboid(2000.0, 2000.0, 1.0),
        hull(&[
            [0.0, 0.0, 1.0],
            [0.1, 0.0, -0.3],
            [-0.1, 0.1, -0.3],
            [0.0, -0.2, -0.2],
        ]),
    ]);
    specimens
}

fn parry_pose(pose: &Pose) -> ParryPose {
    let rotation = ParryRotation::from_array(pose.rotation.coords.into());
    ParryPose::from_parts(to_parry(pose.translation.vector), rotation)
}

impl Specimen {
    fn support(&self, pose: &Pose, direction: Vector) -> Vector {
        let point = self
            .oracle
            .support_point(&parry_pose(pose), to_parry(direction));
        point.to_array().into()
    }

    /// Parry's signed distance to another shape, and the direction to it.
    fn distance(&self, pose: &Pose, other: &dyn SupportMap, other_pose: &Pose) -> (f64, Vector) {
        let relative = parry_pose(&pose.inv_mul(other_pose));
        let contact =
            contact_support_map_support_map(&relative, &*self.oracle, other, 1e9).unwrap();
        (
            contact.dist,
            pose.rotation * Vector::from(contact.normal1.to_array()),
        )
    }

    /// The distance from the shape to a point 1 mm beyond this one. It is 1 mm for a point of the
    /// surface, and less for one within.
    fn distance_beyond(&self, pose: &Pose, point: Vector, outwards: Vector) -> f64 {
        let probe = Pose::from(point + outwards * 1e-3);
        self.distance(pose, &Cuboid::new(ParryVector::ZERO), &probe)
            .0
    }
}

fn random_vector(generator: &mut Pcg64Mcg) -> Vector {
    Vector::from_fn(|_, _| generator.random_range(-1.0..1.0))
}

/// Poses at which two shapes are `gap` apart along their line of nearest approach.
fn poses_at_gap(shapes: [&Specimen; 2], gap: f64, generator: &mut Pcg64Mcg) -> [Pose; 2] {
    let mut poses = [0, 1].map(|_| Pose::new(Vector::zeros(), random_vector(generator) * 3.0));
    if generator.random_bool(0.25) {
        poses[1].rotation = poses[0].rotation * Rotation::new(random_vector(generator) * 0.01);
    }
    let direction = random_vector(generator).normalize();
    let clear = shapes[0].support(&poses[0], direction) - shapes[1].support(&poses[1], -direction);
    let aside = direction.cross(&random_vector(generator)) * 0.7;
    poses[1].translation.vector = clear + direction * 0.05 + aside;
    // Parry's error grows with the distance, so the last approach is from nearby.
    for wanted in [1e-3, gap] {
        let (distance, normal) = shapes[0].distance(&poses[0], &*shapes[1].oracle, &poses[1]);
        poses[1].translation.vector += normal * (wanted - distance);
    }
    poses
}

fn two_bodies(first: &Specimen, second: &Specimen) -> Simulation {
    let text = format!(
        "[[body]]\nshape = {}\n[[body]]\nshape = {}",
        first.text, second.text
    );
    Simulation::new(scene(&text, &[]))
}

#[test]
fn every_pair_has_parrys_distance_and_points_that_belong_to_both_shapes() {
    let mut generator = Pcg64Mcg::seed_from_u64(20);
    let specimens = all_specimens();
    let mut points = Vec::new();
    for first in &specimens {
        for second in &specimens {
            let Simulation {
                world, detector, ..
            } = two_bodies(first, second);
            let pair = ColliderPair::new(&world, &detector.colliders, [0, 1]);
            for gap in [0.03, 1e-4, 0.0, -1e-4, -5e-4].repeat(8) {
                let poses = poses_at_gap([first, second], gap, &mut generator);
                // A free body's pose is that of its centre of mass.
                let mut bodies = pair.bodies();
                for (body, pose) in bodies.iter_mut().zip(&poses) {
                    body.pose = pose * body.pose;
                }
                pair.find_contacts(&bodies, 0.05, &mut points);

                assert_contacts_fit([first, second], &poses, gap, &points);
            }
        }
    }
}

/// The points must be those of two shapes that are `gap` apart at these poses.
fn assert_contacts_fit(
    [first, second]: [&Specimen; 2],
    poses: &[Pose; 2],
    gap: f64,
    points: &[ContactPoint],
) {
    let case = format!("{} and {} at {gap}", first.text, second.text);
    let deepest = points
        .iter()
        .min_by(|one, other| one.gap.total_cmp(&other.gap));
    let deepest = deepest.expect(&case);
    let normal = deepest.normal;
    let across = second.support(&poses[1], -normal) - first.support(&poses[0], normal);
    let separation = normal.dot(&across);
    assert!(
        (separation - deepest.gap).abs() < 1e-5,
        "{case}: {deepest:?} {separation}"
    );
    for point in points.iter().filter(|_| gap >= 0.0) {
        let beyond = [
            first.distance_beyond(&poses[0], point.on_first, point.normal),
            second.distance_beyond(&poses[1], point.on_second, -point.normal),
        ];
        // A contact that touches has one point for both shapes.
        let slack = PARRY_ERROR
            + if point.on_first == point.on_second {
                point.gap
            } else {
                0.0
            };
        let least = if point.gap == deepest.gap {
            1e-3 - slack
        } else {
            f64::MIN
        };
        let belongs = |distance: &f64| (least..1e-3 + slack).contains(distance);
        assert!(beyond.iter().all(belongs), "{case}: {point:?} {beyond:?}");
    }
    // Out of an overlap there may be a shorter way than the way in.
    let slack = if gap < 0.0 { -gap } else { 0.0 };
    assert!(deepest.gap > gap - PARRY_ERROR, "{case}: {deepest:?}");
    assert!(
        deepest.gap < gap + slack + PARRY_ERROR,
        "{case}: {deepest:?}"
    );
}

#[test]
fn every_shape_touches_a_plane_at_its_lowest_point() {
    let mut generator = Pcg64Mcg::seed_from_u64(21);
    let mut points = Vec::new();
    for specimen in all_specimens() {
        let text = format!("[[body]]\nshape = {}\n{FLOOR}", specimen.text);
        let Simulation {
            world, detector, ..
        } = Simulation::new(scene(&text, &[]));
        let pair = ColliderPair::new(&world, &detector.colliders, [0, 1]);
        for _ in 0..50 {
            let pose = Pose::new(
                random_vector(&mut generator),
                random_vector(&mut generator) * 3.0,
            );
            let mut bodies = pair.bodies();
            bodies[0].pose = pose * bodies[0].pose;
            pair.find_contacts(&bodies, 3.0, &mut points);
            let lowest = points
                .iter()
                .map(|point| point.gap)
                .fold(f64::INFINITY, f64::min);
            assert_near(lowest, specimen.support(&pose, -Vector::z()).z, 1e-9);
        }
    }
}

#[test]
fn every_shape_rests_on_every_other() {
    let height = |specimen: &Specimen| specimen.support(&Pose::identity(), Vector::z()).z;
    let mut bases = upright_specimens();
    bases.push(cuboid(2000.0, 2000.0, 1.0));
    for base in &bases {
        for top in &upright_specimens() {
            for heading in [0, 90] {
                let start = height(base) + height(top);
                let text = format!(
                    "law = 'coulomb'\nmax_iter = 2000\ntolerance = 1e-12\nduration = 0.5
                    [[body]]\nfixed = true\nshape = {}
                    [[body]]\nname = 'top'\nposition = [0, 0, {start}]
                    rotation = [0, 0, '{heading} * deg']\nshape = {}",
                    base.text, top.text
                );
                let end = body(&run_soundly(&text, &[]), "top");
                let moved = (end.centre() - Vector::z() * start).norm();
                assert!(moved < 1e-7 && end.spin.norm() < 1e-5, "{text}: {end:?}");
            }
        }
    }
}

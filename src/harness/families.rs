//! Problems of any size whose answers are known in closed form.
//!
//! Each is one time step of bodies at rest under gravity, which stay at rest: u = 0 in every row.
//! So its answer holds under both laws. It also holds on every pyramid, unless a table is pushed
//! harder than by default.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::path::Path;

use nalgebra::Vector3;

use super::changes::ProblemChange;
use crate::common::{Result, ensure, invalid, suggestion};
use crate::problems::{Block, Problem, ProblemFile, Solution, SparseMatrix, Triplet};

/// hg: the speed that gravity gives in one step of 0.01 s, in m/s.
const FALL_SPEED: f64 = 0.0981;
/// In metres: of a tower's balls, and half of a chain's links.
const RADIUS: f64 = 0.5;
/// The table's centre is this high above its feet, which stand on a circle of 1 m. It then tips no
/// foot off the ground while push·μ ≤ 1.
const TABLE_HEIGHT: f64 = 0.5;
const BODY_DOFS: usize = 6;

/// More bodies than this are taken for a mistake.
const MOST_BODIES: f64 = 1e6;
/// Beyond this ratio a light body's weight is lost in the rounding of a heavy one's.
const LARGEST_MASS_RATIO: f64 = 1e15;

pub(crate) struct Family {
    pub name: &'static str,
    pub summary: &'static str,
    pub parameters: &'static [FamilyParameter],
    /// It takes the parameters' values in their order.
    build: fn(&[f64]) -> RestingBodies,
}

pub(crate) struct FamilyParameter {
    pub key: &'static str,
    pub default: f64,
    range: RangeInclusive<f64>,
    is_count: bool,
}

const fn count(key: &'static str, default: f64, least: f64) -> FamilyParameter {
    FamilyParameter {
        key,
        default,
        range: least..=MOST_BODIES,
        is_count: true,
    }
}

const fn number(key: &'static str, default: f64, range: RangeInclusive<f64>) -> FamilyParameter {
    FamilyParameter {
        key,
        default,
        range,
        is_count: false,
    }
}

const MASS_RATIO: FamilyParameter = number(
    "mass_ratio",
    1.0,
    1.0 / LARGEST_MASS_RATIO..=LARGEST_MASS_RATIO,
);

pub(crate) const FAMILIES: &[Family] = &[
    Family {
        name: "tower",
        summary: "A column of balls, the top one mass_ratio times as heavy as the others",
        parameters: &[
            count("bodies", 10.0, 1.0),
            MASS_RATIO,
            number("mu", 0.5, 0.0..=10.0),
        ],
        build: |values| tower(values[0] as usize, values[1], values[2]),
    },
    Family {
        name: "chain",
        summary: "Links that hang by ball joints, the last mass_ratio times as heavy as the others",
        parameters: &[count("bodies", 10.0, 1.0), MASS_RATIO],
        build: |values| chain(values[0] as usize, values[1]),
    },
    Family {
        name: "table",
        summary: "A table on many legs, pushed sideways by the share `push` of what friction holds",
        parameters: &[
            count("legs", 8.0, 3.0),
            number("mu", 0.5, 0.0..=1.0),
            // A pyramid of three facets holds half of what the cone does.
            number("push", 0.5, 0.0..=1.0),
        ],
        build: |values| table(values[0] as usize, values[1], values[2]),
    },
];

impl Family {
    pub fn named(name: &Path) -> Option<&'static Self> {
        FAMILIES
            .iter()
            .find(|family| name.as_os_str() == family.name)
    }

    /// The value of each parameter after these changes.
    pub fn values(&self, changes: &[ProblemChange]) -> Result<Vec<f64>> {
        let keys: Vec<&str> = self
            .parameters
            .iter()
            .map(|parameter| parameter.key)
            .collect();
        let mut values: Vec<f64> = self.parameters.iter().map(|known| known.default).collect();
        for change in changes {
            let Some(place) = keys.iter().position(|&key| key == change.key) else {
                let fix = suggestion(&change.key, &keys);
                return Err(invalid!(
                    "{} has no parameter `{}`; {fix}",
                    self.name,
                    change.key
                ));
            };
            let FamilyParameter {
                range, is_count, ..
            } = &self.parameters[place];
            let value = change.number()?;
            let kind = if *is_count { "whole number" } else { "number" };
            ensure!(
                range.contains(&value) && (!is_count || value.fract() == 0.0),
                "{change} is not allowed in {}; give a {kind} from {:?} to {:?}",
                self.name,
                range.start(),
                range.end()
            );
            values[place] = value;
        }
        Ok(values)
    }

    /// The problem, with its known answer as the solution.
    pub fn problem(&self, changes: &[ProblemChange]) -> Result<ProblemFile> {
        let mut file = (self.build)(&self.values(changes)?).into_file()?;
        self.name.clone_into(&mut file.title);
        self.summary.clone_into(&mut file.description);
        Ok(file)
    }
}

/// Ball i carries itself and those above it: γ_n = hg·Σ_{j ≥ i} m_j, with no friction.
fn tower(bodies: usize, mass_ratio: f64, mu: f64) -> RestingBodies {
    let mut tower = RestingBodies::in_line(bodies, mass_ratio);
    let down = -RADIUS * Vector3::z();
    for body in 0..bodies {
        let carried_mass = (bodies - 1 - body) as f64 + mass_ratio;
        let impulse = [FALL_SPEED * carried_mass, 0.0, 0.0];
        tower.blocks.push(Block::Contact(mu));
        tower.hold(body, down, impulse);
    }
    tower
}

/// Joint i carries link i and those below it: γ_z = hg·Σ_{j ≥ i} m_j, with no sideways impulse.
fn chain(bodies: usize, mass_ratio: f64) -> RestingBodies {
    let mut chain = RestingBodies::in_line(bodies, mass_ratio);
    let up = RADIUS * Vector3::z();
    for body in 0..bodies {
        let carried_mass = (bodies - 1 - body) as f64 + mass_ratio;
        chain.blocks.extend([Block::Bilateral; 3]);
        chain.hold(body, up, [FALL_SPEED * carried_mass, 0.0, 0.0]);
    }
    chain
}

/// With n legs at the angles θ, the weight W = hg and the push p·μ·W at the height H, one answer is
/// γ_n = (W/n)(1 + 2pμH·cos θ) and γ_x = −pμγ_n. The 3n impulses obey only six equations.
fn table(legs: usize, mu: f64, push: f64) -> RestingBodies {
    let mut table = RestingBodies::in_line(1, 1.0);
    table.momentum[0] = push * mu * FALL_SPEED;
    for leg in 0..legs {
        let (sine, cosine) = (TAU * leg as f64 / legs as f64).sin_cos();
        let share = (1.0 + 2.0 * push * mu * TABLE_HEIGHT * cosine) / legs as f64;
        let normal = FALL_SPEED * share;
        table.blocks.push(Block::Contact(mu));
        let foot = Vector3::new(cosine, sine, -TABLE_HEIGHT);
        table.hold(0, foot, [normal, -push * mu * normal, 0.0]);
    }
    table
}

/// M, D and k of bodies at rest, with the impulses that keep them so.
#[derive(Default)]
struct RestingBodies {
    blocks: Vec<Block>,
    /// The diagonal of M.
    masses: Vec<f64>,
    directions: Vec<Triplet>,
    momentum: Vec<f64>,
    impulses: Vec<f64>,
}

impl RestingBodies {
    /// Bodies of 1 kg with the inertia of a ball, of which the last has another mass.
    fn in_line(bodies: usize, last_mass: f64) -> Self {
        let mut resting = Self::default();
        for body in 1..=bodies {
            let mass = if body == bodies { last_mass } else { 1.0 };
            let inertia = 0.4 * mass * RADIUS * RADIUS;
            resting
                .masses
                .extend([mass, mass, mass, inertia, inertia, inertia]);
            resting
                .momentum
                .extend([0.0, 0.0, -FALL_SPEED * mass, 0.0, 0.0, 0.0]);
        }
        resting
    }

    /// Adds the rows along z, x and y by which a body is held at the end of its `arm`: by the body
    /// before it, whose arm is the opposite, or else by the ground.
    fn hold(&mut self, body: usize, arm: Vector3<f64>, impulse: [f64; 3]) {
        for (axis, component) in [Vector3::z(), Vector3::x(), Vector3::y()]
            .into_iter()
            .zip(impulse)
        {
            self.act_on(body, arm, axis);
            if let Some(holder) = body.checked_sub(1) {
                self.act_on(holder, -arm, -axis);
            }
            self.impulses.push(component);
        }
    }

    /// Makes the next row push a body along `axis` at the end of its `arm`.
    fn act_on(&mut self, body: usize, arm: Vector3<f64>, axis: Vector3<f64>) {
        let row = self.impulses.len();
        let moment = arm.cross(&axis);
        for (dof, &value) in (BODY_DOFS * body..).zip(axis.iter().chain(&moment)) {
            if value != 0.0 {
                self.directions.push((dof, row, value));
            }
        }
    }

    fn into_file(self) -> Result<ProblemFile> {
        let rows = self.impulses.len();
        let mass = SparseMatrix::diagonal(&self.masses);
        let directions = SparseMatrix::from_triplets(self.masses.len(), rows, self.directions)?;
        let bias = vec![0.0; rows];
        let problem = Problem::matrix_free(self.blocks, mass, &directions, self.momentum, bias)?;
        let mut file = ProblemFile::from(problem);
        file.solution = Some(Solution::new(self.impulses, None));
        Ok(file)
    }
}

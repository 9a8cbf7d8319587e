//! The scaled problem that `ipm`, `newton` and `admm` work on, and their linear systems.
//!
//! With γ_i = y_i/(√m_i·unit), the matrix Ñ has blocks of unit mean diagonal and the load is near 1.
//! Every step solves (A + BÑC)x = b with block-diagonal A and B and diagonal C, in one of two forms:
//!
//! - on the **blocks**, as it stands;
//! - on the **bodies**, where Ñ = JJᵀ: (I + JᵀCA⁻¹BJ)v = JᵀCA⁻¹b, and x = A⁻¹(b − BJv).

mod frontal;

use std::cell::RefCell;

use frontal::{Frontal, Place};
use nalgebra::{Matrix3, Matrix3x6, Vector3, Vector6};

use super::{Status, Stop, Task};
use crate::problems::block::{padded, store_unpadded};
use crate::problems::friction::{BlockLaw, Friction};
use crate::problems::real::unit_scale;
use crate::problems::rigid::{GROUND, RigidSystem};
use crate::problems::{Block, Problem, SparseMatrix};

/// A factorisation may take 2 GiB and about a minute.
const MOST_ENTRIES: usize = 1 << 28;
const MOST_FLOPS: f64 = 2e12;
/// Beyond this many blocks, even the analysis would take long.
const MOST_BLOCKS: usize = 400_000;

pub(super) type Vector = Vector3<f64>;
pub(super) type Matrix = Matrix3<f64>;

/// One block's part of A, B and C. Rows that the block lacks must be those of the identity in A.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub own: Matrix,
    pub response: Matrix,
    pub scaling: Vector,
}

/// A block's moving bodies with their parts of J, and the places of their products.
type Sides = (Vec<(usize, Matrix3x6<f64>)>, Vec<Place>);

enum Coupling {
    /// For each block, the blocks that it feels, with their parts of Ñ.
    Blocks(Vec<Vec<(usize, Matrix, Place)>>),
    Bodies(Vec<Sides>),
}

pub(super) struct ScaledProblem<'a> {
    pub problem: &'a Problem,
    friction: Friction,
    /// r̃, padded.
    pub free: Vec<Vector>,
    /// γ_i/y_i.
    weights: Vec<f64>,
    coupling: Coupling,
    factors: RefCell<Frontal>,
    /// The place of each node's own block.
    diagonal: Vec<Place>,
}

/// A factored system. It holds until the next [`ScaledProblem::factor`].
pub(super) struct Factored {
    rows: Vec<Row>,
    /// A⁻¹, in the form on the bodies.
    inverses: Vec<Matrix>,
}

impl<'a> ScaledProblem<'a> {
    /// Analyses the pattern. Fails as `too-large` if the factors would not fit.
    pub fn new(task: &Task<'a>) -> Result<Self, Stop> {
        let problem = task.problem;
        let too_large = || {
            Stop::new(
                Status::TooLarge,
                "a factorisation would take over 2 GiB or 10¹² operations; use apgd or nsgs",
            )
        };
        let roots: Vec<f64> = problem
            .block_scales()
            .iter()
            .map(|scale| 1.0 / scale.sqrt())
            .collect();
        let mut free: Vec<Vector> = (0..roots.len())
            .map(|block| {
                Vector::from(padded(
                    &problem.free_velocities()[problem.block_rows(block)],
                )) * roots[block]
            })
            .collect();
        let pressed = |(block, free): (&Block, &Vector)| {
            if *block == Block::Bilateral {
                free.x.abs()
            } else {
                block.friction() * free.yz().amax() - free.x
            }
        };
        let unit = unit_scale(
            problem
                .blocks()
                .iter()
                .zip(&free)
                .map(pressed)
                .fold(0.0, f64::max),
        );
        free.iter_mut().for_each(|free| *free *= unit);
        // A body has six unknowns and its contacts couple all of them, so the bodies win unless they outnumber the blocks.
        let bodies = problem
            .rigid_system()
            .filter(|system| (2..=roots.len()).contains(&system.bodies.len()));
        let analysed = (roots.len() <= MOST_BLOCKS).then(|| {
            bodies.map_or_else(
                || on_blocks(problem, &roots),
                |system| on_bodies(problem, system, &roots),
            )
        });
        let (coupling, factors, nodes) = analysed
            .flatten()
            .filter(|(_, factors, _)| {
                factors.entries <= MOST_ENTRIES && factors.flops <= MOST_FLOPS
            })
            .ok_or_else(too_large)?;
        Ok(Self {
            problem,
            friction: Friction::new(task.model),
            free,
            weights: roots.iter().map(|root| root / unit).collect(),
            coupling,
            diagonal: (0..nodes).map(|node| factors.place(node, node)).collect(),
            factors: RefCell::new(factors),
        })
    }

    /// Each block's law and μ.
    pub fn laws(&self) -> impl Iterator<Item = (BlockLaw<'_>, f64)> {
        self.problem
            .blocks()
            .iter()
            .map(|&block| (self.friction.law_of(block), block.friction()))
    }

    #[deprecated(note = "use flops_per_factorization")]
    pub fn flops(&self) -> f64 {
        self.flops_per_factorization()
    }

    pub fn flops_per_factorization(&self) -> f64 {
        self.factors.borrow().flops
    }

    /// y for a guess, or zeros.
    pub fn scaled(&self, impulses: Option<&[f64]>) -> Vec<Vector> {
        let part = |block: usize| {
            impulses.map_or_else(Vector::zeros, |impulses| {
                padded(&impulses[self.problem.block_rows(block)]).into()
            })
        };
        self.weights
            .iter()
            .enumerate()
            .map(|(block, weight)| part(block) / *weight)
            .collect()
    }

    pub fn unscale(&self, scaled: &[Vector], impulses: &mut [f64]) {
        for (block, (value, weight)) in scaled.iter().zip(&self.weights).enumerate() {
            store_unpadded(
                (value * *weight).into(),
                &mut impulses[self.problem.block_rows(block)],
            );
        }
    }

    /// Ñy.
    pub fn response(&self, scaled: &[Vector]) -> Vec<Vector> {
        match &self.coupling {
            Coupling::Blocks(rows) => rows
                .iter()
                .map(|row| {
                    row.iter()
                        .map(|(other, part, _)| part * scaled[*other])
                        .sum()
                })
                .collect(),
            Coupling::Bodies(links) => {
                let mut bodies = vec![Vector6::zeros(); self.diagonal.len()];
                for ((sides, _), impulse) in links.iter().zip(scaled) {
                    sides
                        .iter()
                        .for_each(|(body, jacobian)| bodies[*body] += jacobian.tr_mul(impulse));
                }
                links
                    .iter()
                    .map(|(sides, _)| {
                        sides
                            .iter()
                            .map(|(body, jacobian)| jacobian * bodies[*body])
                            .sum()
                    })
                    .collect()
            }
        }
    }

    /// Ñy + r̃.
    pub fn velocities(&self, scaled: &[Vector]) -> Vec<Vector> {
        let mut velocities = self.response(scaled);
        velocities
            .iter_mut()
            .zip(&self.free)
            .for_each(|(velocity, free)| *velocity += free);
        velocities
    }

    pub fn factor(&self, rows: Vec<Row>) -> Factored {
        let (mut factors, mut inverses) = (self.factors.borrow_mut(), Vec::new());
        factors.clear();
        match &self.coupling {
            Coupling::Blocks(couplings) => {
                let size = |block: usize| self.problem.blocks()[block].rows();
                for (block, (row, others)) in rows.iter().zip(couplings).enumerate() {
                    factors.add(self.diagonal[block], [size(block); 2], |i, j| {
                        row.own[(i, j)]
                    });
                    for &(other, part, place) in others {
                        let product = row.response * part;
                        factors.add(place, [size(block), size(other)], |i, j| {
                            product[(i, j)] * rows[other].scaling[j]
                        });
                    }
                }
            }
            Coupling::Bodies(links) => {
                self.diagonal
                    .iter()
                    .for_each(|&place| factors.add(place, [6, 6], |i, j| f64::from(i == j)));
                inverses.extend(rows.iter().map(|row| {
                    row.own
                        .lu()
                        .try_inverse()
                        .unwrap_or(Matrix::repeat(f64::NAN))
                }));
                for ((row, inverse), (sides, places)) in rows.iter().zip(&inverses).zip(links) {
                    let (stiffness, mut places) = (
                        Matrix::from_diagonal(&row.scaling) * inverse * row.response,
                        places.iter(),
                    );
                    for (_, left) in sides {
                        let weighted = left.transpose() * stiffness;
                        for ((_, right), &place) in sides.iter().zip(&mut places) {
                            let product = weighted * right;
                            factors.add(place, [6, 6], |i, j| product[(i, j)]);
                        }
                    }
                }
            }
        }
        factors.factor();
        Factored { rows, inverses }
    }

    /// x, to the accuracy of the factors.
    pub fn solve(&self, system: &Factored, right: &[Vector]) -> Vec<Vector> {
        let factors = self.factors.borrow();
        let mut vector = vec![0.0; factors.unknowns];
        match &self.coupling {
            Coupling::Blocks(_) => {
                let span = |block: usize| {
                    factors.start(block)..factors.start(block) + self.problem.blocks()[block].rows()
                };
                right.iter().enumerate().for_each(|(block, part)| {
                    store_unpadded((*part).into(), &mut vector[span(block)])
                });
                factors.solve(&mut vector);
                (0..right.len())
                    .map(|block| padded(&vector[span(block)]).into())
                    .collect()
            }
            Coupling::Bodies(links) => {
                let parts = || {
                    links
                        .iter()
                        .zip(&system.rows)
                        .zip(system.inverses.iter().zip(right))
                };
                for (((sides, _), row), (inverse, right)) in parts() {
                    let load = row.scaling.component_mul(&(inverse * right));
                    for (body, jacobian) in sides {
                        vector[factors.start(*body)..]
                            .iter_mut()
                            .zip(&jacobian.tr_mul(&load))
                            .for_each(|(sum, part)| *sum += part);
                    }
                }
                factors.solve(&mut vector);
                let motion = |(body, jacobian): &(usize, Matrix3x6<f64>)| {
                    jacobian * Vector6::from_column_slice(&vector[factors.start(*body)..][..6])
                };
                parts()
                    .map(|(((sides, _), row), (inverse, right))| {
                        inverse * (right - row.response * sides.iter().map(motion).sum::<Vector>())
                    })
                    .collect()
            }
        }
    }

    /// x, refined until its residual is below `accuracy`·‖b‖ or stops falling.
    pub fn solve_refined(&self, system: &Factored, right: &[Vector], accuracy: f64) -> Vec<Vector> {
        let residual_of = |solution: &[Vector]| -> Vec<Vector> {
            let response = self.response(
                &solution
                    .iter()
                    .zip(&system.rows)
                    .map(|(part, row)| row.scaling.component_mul(part))
                    .collect::<Vec<_>>(),
            );
            (0..right.len())
                .map(|block| {
                    right[block]
                        - system.rows[block].own * solution[block]
                        - system.rows[block].response * response[block]
                })
                .collect()
        };
        let mut solution = self.solve(system, right);
        let mut residual = residual_of(&solution);
        for _ in 0..3 {
            if size(&residual) <= accuracy * size(right) {
                break;
            }
            let refined = stepped(&solution, 1.0, &self.solve(system, &residual));
            let left = residual_of(&refined);
            if size(&left) < 0.5 * size(&residual) {
                (solution, residual) = (refined, left)
            } else {
                break;
            }
        }
        solution
    }
}

/// The Euclidean norm.
pub(super) fn size(vectors: &[Vector]) -> f64 {
    vectors.iter().map(Vector::norm_squared).sum::<f64>().sqrt()
}

/// from + length·direction.
pub(super) fn stepped(from: &[Vector], length: f64, direction: &[Vector]) -> Vec<Vector> {
    from.iter()
        .zip(direction)
        .map(|(from, direction)| from + direction * length)
        .collect()
}

fn analyse(sizes: &[usize], edges: impl Iterator<Item = (usize, usize)>) -> Option<Frontal> {
    let entries = edges
        .flat_map(|(a, b)| [(a, b, 1.0), (b, a, 1.0)])
        .chain((0..sizes.len()).map(|node| (node, node, 1.0)));
    Frontal::new(
        sizes,
        &SparseMatrix::assemble(sizes.len(), sizes.len(), entries),
    )
}

fn on_blocks(problem: &Problem, roots: &[f64]) -> Option<(Coupling, Frontal, usize)> {
    let (delassus, owners, mut places) = (
        problem.delassus(),
        problem.row_owners(),
        vec![usize::MAX; roots.len()],
    );
    let mut parts_of = |block: usize| {
        let mut parts: Vec<(usize, Matrix)> = Vec::new();
        for (offset, row) in problem.block_rows(block).enumerate() {
            for (column, value) in delassus.row(row) {
                let other = owners[column];
                if parts
                    .get(places[other])
                    .is_none_or(|(known, _)| *known != other)
                {
                    places[other] = parts.len();
                    parts.push((other, Matrix::zeros()));
                }
                parts[places[other]].1[(offset, column - problem.block_rows(other).start)] =
                    value * roots[block] * roots[other];
            }
        }
        parts
    };
    let rows: Vec<Vec<(usize, Matrix)>> = (0..roots.len()).map(&mut parts_of).collect();
    let sizes: Vec<usize> = problem.blocks().iter().map(|block| block.rows()).collect();
    let factors = analyse(
        &sizes,
        rows.iter()
            .enumerate()
            .flat_map(|(block, row)| row.iter().map(move |(other, _)| (block, *other))),
    )?;
    let placed = |(block, row): (usize, Vec<(usize, Matrix)>)| {
        row.into_iter()
            .map(|(other, part)| (other, part, factors.place(block, other)))
            .collect()
    };
    Some((
        Coupling::Blocks(rows.into_iter().enumerate().map(placed).collect()),
        factors,
        sizes.len(),
    ))
}

fn on_bodies(
    problem: &Problem,
    system: &RigidSystem,
    roots: &[f64],
) -> Option<(Coupling, Frontal, usize)> {
    let count = system.bodies.len() - 1;
    let pairs = system
        .links
        .iter()
        .map(|link| link.bodies)
        .filter(|pair| !pair.contains(&GROUND));
    let factors = analyse(
        &vec![6; count],
        pairs.map(|[a, b]| (a as usize - 1, b as usize - 1)),
    )?;
    let link_of = |(block, link): (usize, &crate::problems::rigid::Link)| {
        let side = |side: usize| {
            let (mass, mut jacobian) = (
                &system.bodies[link.bodies[side] as usize],
                Matrix3x6::zeros(),
            );
            for row in 0..problem.blocks()[block].rows() {
                let whitened = mass.whiten(system.jacobian_row(link, row)[side]);
                (0..6).for_each(|at| {
                    jacobian[(row, at)] =
                        whitened[at] * mass.whitened_inverse()[at / 3].sqrt() * roots[block]
                });
            }
            (link.bodies[side] as usize - 1, jacobian)
        };
        let sides: Vec<_> = (0..2)
            .filter(|&side| link.bodies[side] != GROUND)
            .map(side)
            .collect();
        let places = sides
            .iter()
            .flat_map(|(left, _)| sides.iter().map(|(right, _)| factors.place(*left, *right)))
            .collect();
        (sides, places)
    };
    Some((
        Coupling::Bodies(system.links.iter().enumerate().map(link_of).collect()),
        factors,
        count,
    ))
}

#[deprecated(note = "use ScaledProblem")]
pub(super) type Scaled<'a> = ScaledProblem<'a>;

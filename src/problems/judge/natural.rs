//! The first measure: the norm of the natural map F_i = m_iγ_i − Π_K(m_iγ_i − û_i).
//!
//! F is a velocity, so the verdict does not change with the unit of mass. The rounding floor ε‖mγ‖
//! keeps a huge impulse from rounding its error away. The published measures take m_i = 1 and have
//! no floor.

use super::divisor::Divisor;
use super::residual::Residual;
use crate::problems::slices::{max_abs, unit_scale};
use crate::problems::{BlockPoint, Laws, Problem};

/// max(‖F‖, ε‖mγ‖) over a divisor, on one problem under one friction model.
pub(super) struct NaturalMeasure<'a> {
    pub problem: &'a Problem,
    pub laws: &'a Laws,
    /// Whether it has the blocks' m_i and the rounding floor.
    pub is_scaled: bool,
    pub divisor: Divisor,
}

/// Sums of squares over the blocks.
#[derive(Default)]
struct NaturalSquares {
    /// ‖F‖², without the joints if the measure divides those apart.
    error: f64,
    /// ‖F‖² of the joints, if the measure divides those apart.
    joint_error: f64,
    /// ‖mγ‖².
    impulse: f64,
}

impl NaturalMeasure<'_> {
    /// The residual of these impulses and their velocities; ∞ if anything is not finite.
    pub fn of(&self, impulses: &[f64], velocities: &[f64]) -> Residual {
        let divisor = self.divisor.value(impulses, velocities);
        // F is homogeneous, so it can be computed in units where the divisor is about 1. A square
        // that then underflows belongs to an error far below any tolerance.
        let unit = unit_scale(divisor);
        let squares = self.squares(impulses, velocities, unit);

        let mut error = squares.error.sqrt() / (divisor * unit);
        if let Some(joint_divisor) = self.divisor.of_joints() {
            error += squares.joint_error.sqrt() / (joint_divisor * unit);
        }
        let floor = if self.is_scaled {
            f64::EPSILON * squares.impulse.sqrt() / (divisor * unit)
        } else {
            0.0
        };

        let is_finite = error.is_finite()
            && floor.is_finite()
            && divisor.is_finite()
            && max_abs(impulses).is_finite()
            && max_abs(velocities).is_finite();
        if !is_finite {
            return Residual::NOT_FINITE;
        }
        Residual {
            first: error.max(floor),
            floor,
            cross_check: None,
        }
    }

    /// ‖F_i‖ of each block; ∞ where it is not finite.
    pub fn block_errors(&self, impulses: &[f64], velocities: &[f64]) -> Vec<f64> {
        let mut errors = Vec::with_capacity(self.problem.blocks().len());
        for part in self.problem.block_parts() {
            let impulse = part.of(impulses);
            let velocity = part.of(velocities);
            let scale = if self.is_scaled { part.scale } else { 1.0 };
            let size = max_abs(&[scale * max_abs(impulse), max_abs(velocity)]);
            if !size.is_finite() {
                errors.push(f64::INFINITY);
                continue;
            }
            let unit = unit_scale(size);
            let error = self.laws.constraint(&part).natural_map(BlockPoint {
                impulse,
                velocity,
                scale,
                unit,
            });
            errors.push(error.square.sqrt() / unit);
        }
        errors
    }

    /// The sums for γ and u multiplied by `unit`.
    fn squares(&self, impulses: &[f64], velocities: &[f64], unit: f64) -> NaturalSquares {
        let has_joints_apart = self.divisor.of_joints().is_some();
        let mut squares = NaturalSquares::default();
        for part in self.problem.block_parts() {
            let error = self.laws.constraint(&part).natural_map(BlockPoint {
                impulse: part.of(impulses),
                velocity: part.of(velocities),
                scale: if self.is_scaled { part.scale } else { 1.0 },
                unit,
            });
            if has_joints_apart && part.block.is_bilateral() {
                squares.joint_error += error.square;
            } else {
                squares.error += error.square;
            }
            squares.impulse += error.impulse_square;
        }
        squares
    }
}

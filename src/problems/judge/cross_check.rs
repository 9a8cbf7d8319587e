//! The second measure, whose blind spots are not those of the natural residual:
//!
//!   cross_check = max over w_i ∈ {1, 1/√m_i} of ‖wG(γ)‖ / divisor,
//!   divisor = max(‖wG(0)‖, 1e-6·‖wr‖ over the blocks with G_i(0) ≠ 0).
//!
//! G is Alart and Curnier's function for a contact under Coulomb's law, and the natural map
//! otherwise. It keeps the normal row apart from the slip, so neither a huge μ nor a fast slide can
//! hide an approach. The weights 1/√m_i make each block's part the root of an energy, which does
//! not depend on its rows' units.

use crate::problems::slices::unit_scale;
use crate::problems::{BlockPoint, Laws, Problem};

/// G(0) counts as at least this share of the loaded blocks' r, so that a contact which slides, and
/// approaches by a rounding error, does not demand more digits than there are.
const LEAST_SHARE_OF_LOAD: f64 = 1e-6;

/// One number for each of the two weightings.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ByWeighting {
    /// For w_i = 1.
    pub plain: f64,
    /// For w_i = 1/√m_i.
    pub weighted: f64,
}

impl ByWeighting {
    /// Adds ‖w_i x_i‖², given ‖x_i‖², for a block whose m_i is `scale`.
    #[inline]
    fn add_square(&mut self, square: f64, scale: f64) {
        self.plain += square;
        self.weighted += square / scale;
    }
}

/// The cross-check of one problem under one friction model.
pub(super) struct CrossCheck {
    /// Velocities are multiplied by this power of two, so that their squares stay in range.
    unit: f64,
    /// In that unit. It is 0 if no impulse is needed.
    divisor: ByWeighting,
}

impl CrossCheck {
    /// `load` is ‖r̃‖.
    pub fn new(problem: &Problem, laws: &Laws, load: f64) -> Self {
        let unit = unit_scale(load);
        let mut error_squares = ByWeighting::default();
        let mut load_squares = ByWeighting::default();
        let no_impulses = vec![0.0; problem.rows()];
        for part in problem.block_parts() {
            let error = laws.constraint(&part).alart_curnier(BlockPoint {
                impulse: part.of(&no_impulses),
                velocity: part.of(problem.free_velocities()),
                scale: part.scale,
                unit,
            });
            if !error.is_zero {
                error_squares.add_square(error.square, part.scale);
                load_squares.add_square(error.velocity_square, part.scale);
            }
        }
        let divisor = ByWeighting {
            plain: divisor_of(error_squares.plain, load_squares.plain),
            weighted: divisor_of(error_squares.weighted, load_squares.weighted),
        };
        Self { unit, divisor }
    }

    /// What ‖wG‖ is divided by, in the problem's units.
    pub fn divisor(&self) -> ByWeighting {
        ByWeighting {
            plain: self.divisor.plain / self.unit,
            weighted: self.divisor.weighted / self.unit,
        }
    }

    /// The cross-check of these impulses and their velocities; ∞ if G is not finite.
    pub fn of(&self, problem: &Problem, laws: &Laws, impulses: &[f64], velocities: &[f64]) -> f64 {
        let mut squares = ByWeighting::default();
        for part in problem.block_parts() {
            let error = laws.constraint(&part).alart_curnier(BlockPoint {
                impulse: part.of(impulses),
                velocity: part.of(velocities),
                scale: part.scale,
                unit: self.unit,
            });
            squares.add_square(error.square, part.scale);
        }
        if !squares.plain.is_finite() || !squares.weighted.is_finite() {
            return f64::INFINITY;
        }
        let plain = relative_error(squares.plain, self.divisor.plain);
        let weighted = relative_error(squares.weighted, self.divisor.weighted);
        plain.max(weighted)
    }
}

/// The divisor under one weighting, from ‖wG(0)‖² and the loaded blocks' ‖wr‖².
fn divisor_of(error_square: f64, load_square: f64) -> f64 {
    let least = LEAST_SHARE_OF_LOAD * load_square.sqrt();
    error_square.sqrt().max(least)
}

/// ‖wG‖ over its divisor; 0 where no impulse is needed.
fn relative_error(square: f64, divisor: f64) -> f64 {
    if divisor > 0.0 {
        square.sqrt() / divisor
    } else {
        0.0
    }
}

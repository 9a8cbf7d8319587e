//! The minimisation on one island. Its steps allocate nothing, and its memory serves for the next.

use super::blocks::PrimalBlocks;
use super::contact::LineDerivatives;
use super::envelope::{EnvelopeMatrix, factoring_cost};
use super::jacobian::{PatchJacobian, PatchSource};
use super::line_search;
use super::mass::IslandMass;
use super::quad::{QUAD, Quad, dot, set_to_zero_quads};
use super::system::PrimalSystem;
use crate::common::Interruption;
use crate::solvers::slices::{add_multiple, set_to_zeros};

/// A step can gain nothing when its slope is below this share of ‖x‖²: some roundings, squared.
const SMALLEST_SLOPE: f64 = 1e-30;
/// A factorisation looks at the limits after this many rows of tiles, which take milliseconds.
const ROWS_BETWEEN_LIMITS: usize = 16;
/// Conjugate gradients take a step that leaves this share of the slope.
const CONJUGATE_SLOPE_LEFT: f64 = 0.05;

/// How an island chooses its directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum PrimalMethod {
    /// p = −H⁻¹g, with the Hessian H = M + JᵀΠ′J.
    #[default]
    Newton,
    /// Polak and Ribière's conjugate gradients, preconditioned by M.
    ConjugateGradient,
}

/// Why an island takes no further step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IslandEnd {
    /// Its error is at the limit of double precision.
    Converged,
    NotPositiveDefinite,
    /// The run is out of time, or cancelled.
    Interrupted,
}

/// The unknown is δ = v − M⁻¹k, of which only Mδ and z are kept. Both are sums of steps, since z
/// would lose its digits if it were computed from δ and the blocks are stiff.
#[derive(Default)]
pub(super) struct IslandSolve {
    method: PrimalMethod,
    pub steps: u64,
    pub end: Option<IslandEnd>,
    blocks: PrimalBlocks,
    jacobian: PatchJacobian,
    mass: IslandMass,
    /// The envelopes of M and of H.
    mass_widths: Vec<usize>,
    widths: Vec<usize>,
    /// Of H for Newton's method, and of M for conjugate gradients.
    factors: EnvelopeMatrix,
    /// Mδ.
    momentum: Vec<Quad>,
    /// g = Mδ − Jᵀx.
    gradient: Vec<Quad>,
    /// p, Mp and d = −Jp.
    direction: Vec<Quad>,
    direction_momentum: Vec<Quad>,
    rates: Vec<f64>,
    /// For conjugate gradients, M⁻¹g and g·M⁻¹g of the last step. The product is 0 before the
    /// first.
    preconditioned: Vec<Quad>,
    last_product: f64,
    /// The velocities' error is DᵀM⁻¹g, and its square is about m·Σ_j g_j²/M_jj at most, where m is
    /// the largest m_i. This is that m.
    largest_scale: f64,
    /// ‖r‖² of the rows that have an impulse at δ = 0.
    load_square: f64,
    /// About the island's residual.
    pub error: f64,
}

impl IslandSolve {
    /// Takes an island's M and J. [`Self::start`] must follow.
    pub fn load(&mut self, system: &PrimalSystem<'_>, island: usize) {
        let dofs = system.islands.dofs(island);
        self.mass.load(system, dofs, &mut self.mass_widths);
        self.widths.clone_from(&self.mass_widths);
        let patches = system.islands.members(island);
        let rows = patches
            .iter()
            .map(|&patch| system.rows_of(patch).len())
            .sum();
        self.blocks.reset(rows);
        self.jacobian.reset(self.widths.len(), patches.len(), rows);
        let problem = system.problem;
        let mut largest_scale = 0.0_f64;
        for &patch in patches {
            let blocks = system.islands.patches.blocks(patch);
            let rows = system.rows_of(patch);
            largest_scale = largest_scale.max(problem.block_scales()[blocks.start]);
            self.blocks
                .push(problem, &system.laws, blocks, rows.clone());
            let source = PatchSource {
                jacobian: &system.given.jacobian,
                rows,
                dofs: system.islands.patches.dofs(patch),
                local_dofs: &system.local_dofs,
            };
            self.jacobian.push(&source, &self.blocks);
        }
        self.blocks.finish();
        self.jacobian
            .prepare_stiffness(&mut self.widths, &self.blocks);
        self.largest_scale = largest_scale;
    }

    /// The numbers that the Hessian would take.
    pub fn hessian_entries(&self) -> usize {
        QUAD * QUAD * (self.widths.iter().sum::<usize>() + self.widths.len())
    }

    /// What factoring the Hessian would cost, in products with M and J.
    pub fn factorization_in_products(&self) -> f64 {
        let product = self.mass.matrix.stored_tiles() + self.jacobian.stored_tiles();
        (QUAD * factoring_cost(&self.widths)) as f64 / product.max(1) as f64
    }

    /// Starts the island that was loaded, from δ = 0 or from the system's guess.
    pub fn start(&mut self, system: &PrimalSystem<'_>, island: usize, method: PrimalMethod) {
        let dofs = system.islands.dofs(island);
        let quads = self.widths.len();
        self.choose(method);
        set_to_zero_quads(&mut self.momentum, quads);
        set_to_zero_quads(&mut self.direction, quads);
        self.gradient.resize(quads, Quad::default());
        set_to_zero_quads(&mut self.direction_momentum, quads);
        set_to_zeros(&mut self.rates, self.blocks.rows());

        self.blocks.project();
        self.load_square = self.square_of_load();
        let Some(motion) = &system.guessed_motion else {
            return self.update_gradient();
        };
        for (rate, &dof) in self
            .direction
            .as_flattened_mut()
            .iter_mut()
            .zip(dofs.iter().rev())
        {
            *rate = motion[dof];
        }
        self.mass
            .matrix
            .apply(&mut self.direction_momentum, &self.direction);
        self.jacobian.rates(&mut self.rates, &self.direction);
        self.advance(1.0);
    }

    /// Goes on from where it stands with this method, whose steps count from 0.
    pub fn choose(&mut self, method: PrimalMethod) {
        self.method = method;
        self.steps = 0;
        self.end = None;
        match method {
            PrimalMethod::Newton => self.factors.reset(&self.widths),
            PrimalMethod::ConjugateGradient => {
                self.factors.reset(&self.mass_widths);
                self.factors.set_to(&self.mass.matrix);
                set_to_zero_quads(&mut self.preconditioned, self.widths.len());
                self.last_product = 0.0;
            }
        }
    }

    /// ‖r‖² over the rows that have an impulse at δ = 0, where z = −r/√R.
    fn square_of_load(&self) -> f64 {
        let rows = self.blocks.trial.iter().zip(&self.blocks.weights);
        let mut square = 0.0;
        for ((trial, weight), &impulse) in rows.zip(&self.blocks.impulses) {
            let free_velocity = if impulse == 0.0 { 0.0 } else { trial / weight };
            square += free_velocity * free_velocity;
        }
        square
    }

    /// Whether it can go on, and has more error than this.
    pub fn needs_step(&self, resting_error: f64) -> bool {
        // An error that is not a number needs a step, which then finds that it has no slope.
        let is_resting = self.error <= resting_error;
        self.end.is_none() && !is_resting
    }

    /// Whether it has no more error than this, or can have no less.
    pub fn is_solved(&self, resting_error: f64) -> bool {
        self.error <= resting_error
            || (self.end == Some(IslandEnd::Converged) && self.error.is_finite())
    }

    /// Finds a direction, and goes to the minimum along it.
    pub fn step(&mut self, interruption: Interruption<'_>) {
        let found = match self.method {
            PrimalMethod::Newton => self.find_newton_direction(interruption),
            PrimalMethod::ConjugateGradient => self.find_conjugate_direction(interruption),
        };
        if let Err(end) = found {
            self.end = Some(end);
            return;
        }
        self.steps += 1;
        let first_slope = dot(&self.gradient, &self.direction);
        let (impulses, _) = self.blocks.impulses.as_chunks();
        let can_gain = -first_slope > SMALLEST_SLOPE * dot(impulses, impulses);
        if !can_gain {
            self.end = Some(IslandEnd::Converged);
            return;
        }
        self.jacobian.rates(&mut self.rates, &self.direction);
        match self.method {
            PrimalMethod::Newton => {
                self.advance(line_search::minimum(first_slope, 1.0, self.line_from(0.0)))
            }
            PrimalMethod::ConjugateGradient => self.search_conjugate_line(first_slope),
        }
    }

    /// The minimum of the cost's quadratic model is nearly always near enough, and the new gradient
    /// tells whether it is.
    fn search_conjugate_line(&mut self, first_slope: f64) {
        let trial = -first_slope / self.line_from(0.0)(0.0).curvature;
        self.advance(trial);
        if dot(&self.gradient, &self.direction).abs() > -CONJUGATE_SLOPE_LEFT * first_slope {
            let alpha = line_search::minimum(first_slope, trial, self.line_from(trial));
            self.advance(alpha - trial);
        }
    }

    fn find_newton_direction(&mut self, interruption: Interruption<'_>) -> Result<(), IslandEnd> {
        self.factors.set_to(&self.mass.matrix);
        self.jacobian.add_stiffness(&mut self.factors, &self.blocks);
        factor(&mut self.factors, interruption)?;
        for (rate, entry) in self.direction.iter_mut().zip(&self.gradient) {
            *rate = entry.map(|value| -value);
        }
        self.factors.solve(&mut self.direction);
        self.mass
            .matrix
            .apply(&mut self.direction_momentum, &self.direction);
        Ok(())
    }

    /// p ← −M⁻¹g + βp, with β = max(0, g·M⁻¹(g − g⁻)/g⁻·M⁻¹g⁻). β is 0 if p would not descend.
    fn find_conjugate_direction(
        &mut self,
        interruption: Interruption<'_>,
    ) -> Result<(), IslandEnd> {
        let with_last = dot(&self.gradient, &self.preconditioned);
        self.preconditioned.copy_from_slice(&self.gradient);
        if self.mass.is_diagonal {
            let inverses = self.mass.inverse_diagonal.as_flattened();
            for (entry, inverse) in self
                .preconditioned
                .as_flattened_mut()
                .iter_mut()
                .zip(inverses)
            {
                *entry *= inverse;
            }
        } else {
            if self.steps == 0 {
                factor(&mut self.factors, interruption)?;
            }
            self.factors.solve(&mut self.preconditioned);
        }
        let product = dot(&self.gradient, &self.preconditioned);
        let mut beta = 0.0;
        if self.last_product > 0.0 {
            beta = ((product - with_last) / self.last_product).max(0.0);
        }
        if beta * dot(&self.gradient, &self.direction) >= product {
            beta = 0.0;
        }
        self.last_product = product;
        turn(&mut self.direction, beta, &self.preconditioned);
        turn(&mut self.direction_momentum, beta, &self.gradient);
        Ok(())
    }

    /// The cost's derivatives along p as a function of α, where the island stands at α = `here`.
    fn line_from(&self, here: f64) -> impl Fn(f64) -> LineDerivatives {
        let inertial_slope = dot(&self.momentum, &self.direction);
        let inertial_curvature = dot(&self.direction_momentum, &self.direction);
        move |alpha| {
            let of_blocks = self.blocks.along(&self.rates, alpha - here);
            LineDerivatives {
                slope: inertial_slope + (alpha - here) * inertial_curvature + of_blocks.slope,
                curvature: inertial_curvature + of_blocks.curvature,
            }
        }
    }

    /// δ ← δ + αp.
    fn advance(&mut self, alpha: f64) {
        add_multiple(
            self.momentum.as_flattened_mut(),
            alpha,
            self.direction_momentum.as_flattened(),
        );
        add_multiple(&mut self.blocks.trial, alpha, &self.rates);
        self.blocks.project();
        self.update_gradient();
    }

    fn update_gradient(&mut self) {
        self.gradient.copy_from_slice(&self.momentum);
        self.jacobian
            .subtract_impulses(&mut self.gradient, &self.blocks.impulses);
        let mut squares = Quad::default();
        for (weights, entries) in self.mass.inverse_diagonal.iter().zip(&self.gradient) {
            for lane in 0..QUAD {
                squares[lane] += weights[lane] * entries[lane] * entries[lane];
            }
        }
        let square: f64 = squares.iter().sum();
        // There may be no load to divide by.
        self.error = if square == 0.0 {
            0.0
        } else {
            (self.largest_scale / self.load_square * square).sqrt()
        };
    }

    /// About ‖F‖² of its rows.
    pub fn error_square(&self) -> f64 {
        self.error * self.error * self.load_square
    }

    /// Calls `store` with each of the island's rows of the problem, and its γ.
    pub fn for_each_impulse(&self, mut store: impl FnMut(usize, f64)) {
        let PrimalBlocks {
            weights, impulses, ..
        } = &self.blocks;
        self.jacobian
            .for_each_row(|row, given| store(given, weights[row] * impulses[row]));
    }
}

fn factor(matrix: &mut EnvelopeMatrix, interruption: Interruption<'_>) -> Result<(), IslandEnd> {
    let size = matrix.size();
    for first in (0..size).step_by(ROWS_BETWEEN_LIMITS) {
        if first > 0 && interruption.is_due() {
            return Err(IslandEnd::Interrupted);
        }
        if !matrix.factor_rows(first..size.min(first + ROWS_BETWEEN_LIMITS)) {
            return Err(IslandEnd::NotPositiveDefinite);
        }
    }
    Ok(())
}

/// p ← βp − g.
fn turn(direction: &mut [Quad], beta: f64, gradient: &[Quad]) {
    for (rate, entry) in direction
        .as_flattened_mut()
        .iter_mut()
        .zip(gradient.as_flattened())
    {
        *rate = beta * *rate - entry;
    }
}

//! What a method of momentum does around a sweep, and the measures of the sweep's step.

use crate::solvers::nsgs::ExactSweeper;

/// What a method does before and after each sweep.
pub(super) trait Momentum: Send {
    /// Drops the momentum, so that the next step is a plain sweep.
    fn restart(&mut self);

    /// Moves the sweeper to y.
    fn extrapolate(&mut self, sweeper: &mut ExactSweeper<'_>);

    /// Looks at S(y). `None` if this step is not measured.
    fn examine(&mut self, sweeper: &mut ExactSweeper<'_>) -> Option<StepReport>;
}

#[derive(Clone, Copy)]
pub(super) struct StepReport {
    /// ‖W(S(y) − y)‖².
    pub square: f64,
    pub restarts: bool,
}

/// The partial sums of a product, so that it is not one long chain of additions.
const PARTIAL_SUMS: usize = 8;

/// The impulses before and after a sweep, in the sweeper's own layout.
pub(super) struct SweepStep<'a> {
    /// y.
    pub start: &'a [f64],
    /// S(y).
    pub end: &'a [f64],
    /// W.
    pub diagonal: &'a [f64],
}

impl SweepStep<'_> {
    /// ‖W(S(y) − y)‖², a squared velocity.
    pub fn square(&self) -> f64 {
        self.sum(self.start, |start, end, _, scale| {
            (scale * (end - start)).powi(2)
        })
    }

    /// W(S(y) − y)·(S(y) − `origin`).
    pub fn along_way_from(&self, origin: &[f64]) -> f64 {
        self.sum(origin, |start, end, origin, scale| {
            scale * (end - start) * (end - origin)
        })
    }

    /// The sum over the rows of a function of y, S(y), `origin` and W.
    #[inline(always)]
    fn sum(&self, origin: &[f64], term: impl Fn(f64, f64, f64, f64) -> f64) -> f64 {
        let mut sums = [0.0; PARTIAL_SUMS];
        let (starts, _) = self.start.as_chunks::<PARTIAL_SUMS>();
        let (ends, _) = self.end.as_chunks::<PARTIAL_SUMS>();
        let (origins, _) = origin.as_chunks::<PARTIAL_SUMS>();
        let (scales, _) = self.diagonal.as_chunks::<PARTIAL_SUMS>();
        for chunk in 0..starts.len() {
            let (start, end) = (&starts[chunk], &ends[chunk]);
            let (origin, scale) = (&origins[chunk], &scales[chunk]);
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum += term(start[lane], end[lane], origin[lane], scale[lane]);
            }
        }
        let mut sum: f64 = sums.iter().sum();
        for (row, &origin) in origin.iter().enumerate().skip(PARTIAL_SUMS * starts.len()) {
            sum += term(self.start[row], self.end[row], origin, self.diagonal[row]);
        }
        sum
    }
}

//! What a pass does with one pack: it reads the bodies, updates the impulses and writes the bodies.

use std::marker::PhantomData;

use super::body::{BodyLine, LINE_LENGTH};
use super::closed_form;
use super::jacobian::StoredJacobian;
use super::lanes::{Lanes, WIDEST};
use super::layout::PackFields;
use super::prefetch::prefetch;
use super::update::Relaxation;
use crate::problems::BlockLaw;
use crate::problems::bounds::clamp;
use crate::problems::operator::rigid::GROUND;
use crate::problems::operator::sphere_contact::Twist;
use crate::problems::real::{add, componentwise, sub};

/// A pass's three loops read memory in bursts, which the processor's own prefetching does not
/// bridge. So each asks for a third of the numbers that lie this many blocks ahead.
const NUMBERS_AHEAD: usize = 128;
const LOOPS: usize = 3;
/// The bodies are asked for this many blocks ahead, by when their indices have arrived.
const BODIES_AHEAD: usize = 64;

/// Consecutive packs of one run.
pub(super) struct Packs<'a, L, J> {
    pub fields: PackFields,
    pub constants: &'a [f64],
    /// Where `impulses` starts among those of the whole layout.
    pub first_impulse: usize,
    pub pairs: &'a [[u32; 2]],
    pub impulses: &'a mut [f64],
    pub prefetches: bool,
    pub zero: L,
    pub jacobian: PhantomData<J>,
}

impl<'a, L: Lanes, J: StoredJacobian> Packs<'a, L, J> {
    const IMPULSES_PER_PACK: usize = J::ROWS * L::WIDTH;

    /// Dᵀv.
    ///
    /// # Safety
    /// `bodies` holds every body of the pack, and no other thread writes those.
    #[inline(always)]
    pub unsafe fn response(&self, pack: usize, bodies: *const BodyLine) -> [L; 3] {
        let constants = self.constants_of(pack);
        let pairs = self.pairs_of(pack);
        // SAFETY: the caller's promise.
        let first = unsafe { gather(self.zero, bodies, pairs, 0) };
        // SAFETY: the caller's promise.
        let second = unsafe { gather(self.zero, bodies, pairs, 1) };
        J::velocity(constants, &first, &second)
    }

    /// Rγ, given the whole layout's R.
    #[inline(always)]
    pub fn compliant_response(&mut self, pack: usize, compliance: &[f64]) -> [L; 3] {
        componentwise(self.rows_of(pack, compliance), self.impulse(pack))
    }

    /// A pack's part of an array that is laid out as the whole layout's impulses are.
    #[inline(always)]
    fn rows_of(&self, pack: usize, values: &[f64]) -> [L; 3] {
        let stored = &values[self.first_impulse + pack * Self::IMPULSES_PER_PACK..];
        Self::block_vector(self.zero, stored, 0)
    }

    /// u = `response` + r.
    #[inline(always)]
    fn velocity(&self, pack: usize, response: [L; 3]) -> [L; 3] {
        let constants = self.constants_of(pack);
        let free = Self::block_vector(self.zero, constants, self.fields.free_velocity);
        add(response, free)
    }

    /// Stores γ⁺, and returns γ⁺ − γ.
    #[inline(always)]
    fn replace(&mut self, pack: usize, impulse: [L; 3], updated: [L; 3]) -> [L; 3] {
        let stored = self.impulses_of(pack);
        for row in 0..J::ROWS {
            updated[row].store_field(stored, row);
        }
        sub(updated, impulse)
    }

    /// As [`Self::update`], where γ⁺ is the block's solution. `inverses` is the layout's 1/N_jj.
    #[inline(always)]
    pub fn solve(
        &mut self,
        pack: usize,
        response: [L; 3],
        law: Option<BlockLaw<'_>>,
        inverses: &[f64],
    ) -> [L; 3] {
        let constants = self.constants_of(pack);
        let impulse = self.impulse(pack);
        let inverse_diagonal = self.rows_of(pack, inverses);
        let velocity = self.velocity(pack, response);
        let mut solution = sub(impulse, componentwise(inverse_diagonal, velocity));
        if let Some(law) = law {
            let mu = self.zero.field(constants, self.fields.law);
            solution = closed_form::solution(law, solution, mu, inverse_diagonal);
        } else {
            let lower = self.zero.field(constants, self.fields.law);
            let upper = self.zero.field(constants, self.fields.law + 1);
            solution[0] = clamp(solution[0], lower, upper);
        }
        self.replace(pack, impulse, solution)
    }

    /// Stores γ⁺ for the velocity u = `response` + r, and returns γ⁺ − γ. `law` is
    /// [`PackKind::law`](super::jacobian::PackKind::law).
    #[inline(always)]
    pub fn update(
        &mut self,
        pack: usize,
        response: [L; 3],
        law: Option<BlockLaw<'_>>,
        relaxation: Relaxation,
    ) -> [L; 3] {
        let zero = self.zero;
        let fields = self.fields;
        let constants = self.constants_of(pack);
        let impulse = self.impulse(pack);
        let velocity = self.velocity(pack, response);
        let eta = zero.field(constants, fields.eta);
        let updated = if let Some(law) = law {
            let mu = zero.field(constants, fields.law);
            relaxation.update(law, impulse, velocity, mu, eta)
        } else {
            let lower = zero.field(constants, fields.law);
            let upper = zero.field(constants, fields.law + 1);
            relaxation.update_bounded(impulse, velocity, [lower, upper], eta)
        };
        self.replace(pack, impulse, updated)
    }

    /// γ.
    #[inline(always)]
    pub fn impulse(&mut self, pack: usize) -> [L; 3] {
        Self::block_vector(self.zero, self.impulses_of(pack), 0)
    }

    /// v += M⁻¹D·`impulse`.
    ///
    /// # Safety
    /// `bodies` holds every body of the pack, and no other thread uses those, the ground apart.
    #[inline(always)]
    pub unsafe fn push_bodies(&self, pack: usize, impulse: [L; 3], bodies: *mut BodyLine) {
        let momenta = J::momenta(self.constants_of(pack), impulse);
        for side in 0..2 {
            // SAFETY: the caller's promise.
            unsafe { scatter(&momenta[side], bodies, self.pairs_of(pack), side) };
        }
    }

    #[inline(always)]
    pub fn without_first(self, count: usize) -> Self {
        let skipped_impulses = count * Self::IMPULSES_PER_PACK;
        Self {
            fields: self.fields,
            constants: &self.constants[count * self.fields.count * L::WIDTH..],
            first_impulse: self.first_impulse + skipped_impulses,
            pairs: &self.pairs[count * L::WIDTH..],
            impulses: &mut self.impulses[skipped_impulses..],
            prefetches: self.prefetches,
            zero: self.zero,
            jacobian: PhantomData,
        }
    }

    #[inline(always)]
    fn constants_of(&self, pack: usize) -> &'a [f64] {
        let length = self.fields.count * L::WIDTH;
        &self.constants[pack * length..][..length]
    }

    #[inline(always)]
    fn pairs_of(&self, pack: usize) -> &'a [[u32; 2]] {
        &self.pairs[pack * L::WIDTH..][..L::WIDTH]
    }

    #[inline(always)]
    fn impulses_of(&mut self, pack: usize) -> &mut [f64] {
        &mut self.impulses[pack * Self::IMPULSES_PER_PACK..][..Self::IMPULSES_PER_PACK]
    }

    /// A vector with one field for each row, from field `first` on, padded with zeros.
    #[inline(always)]
    fn block_vector(zero: L, fields: &[f64], first: usize) -> [L; 3] {
        let mut vector = [zero.constant(0.0); 3];
        for row in 0..J::ROWS {
            vector[row] = zero.field(fields, first + row);
        }
        vector
    }
}

/// # Asking for what later packs need
impl<L: Lanes, J: StoredJacobian> Packs<'_, L, J> {
    /// One of [`LOOPS`] parts of the constants and impulses.
    #[inline(always)]
    pub fn prefetch_numbers(&self, pack: usize, part: usize) {
        if L::WIDTH == 1 || !self.prefetches {
            return;
        }
        let later_lane = pack * L::WIDTH + NUMBERS_AHEAD;
        Self::prefetch_part(self.constants, self.fields.count, later_lane, part);
        Self::prefetch_part(self.impulses, J::ROWS, later_lane, part);
        if part == 0 {
            prefetch(self.pairs.as_ptr().wrapping_add(later_lane + NUMBERS_AHEAD));
        }
    }

    /// An array that is laid out as the whole layout's impulses are.
    #[inline(always)]
    pub fn prefetch_rows(&self, pack: usize, values: &[f64]) {
        if L::WIDTH == 1 || !self.prefetches {
            return;
        }
        let later_lane = pack * L::WIDTH + NUMBERS_AHEAD;
        for part in 0..LOOPS {
            Self::prefetch_part(&values[self.first_impulse..], J::ROWS, later_lane, part);
        }
    }

    /// A part of the pack that starts at `lane`, in an array with so many fields.
    #[inline(always)]
    fn prefetch_part(values: &[f64], fields: usize, lane: usize, part: usize) {
        let start = values.as_ptr().wrapping_add(lane * fields);
        let lines = (fields * L::WIDTH).div_ceil(LINE_LENGTH);
        for line in lines * part / LOOPS..lines * (part + 1) / LOOPS {
            prefetch(start.wrapping_add(line * LINE_LENGTH));
        }
    }

    #[inline(always)]
    pub fn prefetch_bodies(&self, pack: usize, read: *const BodyLine, written: *const BodyLine) {
        let later_lane = pack * L::WIDTH + BODIES_AHEAD;
        if L::WIDTH == 1 || !self.prefetches || later_lane + L::WIDTH > self.pairs.len() {
            return;
        }
        let pairs = &self.pairs[later_lane..][..L::WIDTH];
        for lane in 0..L::WIDTH {
            for side in 0..2 {
                let body = pairs[lane][side] as usize;
                prefetch(read.wrapping_add(body));
                if written != read {
                    prefetch(written.wrapping_add(body));
                }
            }
        }
    }
}

/// The velocity change of each lane's body on one side.
///
/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread writes those.
#[inline(always)]
unsafe fn gather<L: Lanes>(
    zero: L,
    bodies: *const BodyLine,
    pairs: &[[u32; 2]],
    side: usize,
) -> Twist<L> {
    let mut lines = [&BodyLine::ZERO; WIDEST];
    for lane in 0..L::WIDTH {
        // SAFETY: the caller's promise.
        lines[lane] = unsafe { &*bodies.add(pairs[lane][side] as usize) };
    }
    zero.gather(lines)
}

/// Gives each lane's body on one side its momentum. The ground, which all lanes and threads share,
/// is never written.
///
/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread uses those, the ground apart.
#[inline(always)]
unsafe fn scatter<L: Lanes>(
    momentum: &Twist<L>,
    bodies: *mut BodyLine,
    pairs: &[[u32; 2]],
    side: usize,
) {
    let momenta = L::by_lane(momentum);
    for lane in 0..L::WIDTH {
        let body = pairs[lane][side];
        if body != GROUND {
            // SAFETY: the caller's promise.
            let line = unsafe { &mut *bodies.add(body as usize) };
            *line = L::received(line, momenta[lane]);
        }
    }
}

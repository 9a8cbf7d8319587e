//! When to judge and what to record. Only iteration counts and residuals decide, never the clock.

use crate::solvers::Cadence;
use crate::solvers::progress::ResidualTrend;

/// With no tolerance to meet, sweeps are judged only to catch a divergence: after this many, and
/// then at each doubling.
const FIRST_CHECK_WITHOUT_TOLERANCE: u64 = 128;
/// A solver with a test of its own is judged unasked only to catch a stall: after this many sweeps,
/// and then at each doubling.
const FIRST_CHECK_BESIDE_OWN_TEST: u64 = 8192;
/// The next check lies this share of the way to where the residual's trend meets the tolerance,
/// since the trend may steepen.
const SHARE_OF_WAY_TO_TOLERANCE: f64 = 0.5;
/// It lies at least 1% further on, so that judging stays cheap. A run that converges steadily thus
/// stops about 1% late.
const SWEEPS_PER_SHORTEST_INTERVAL: u64 = 100;
/// It lies at most 6% further on, which bounds how late a run stops after a sudden fall.
const SWEEPS_PER_LONGEST_INTERVAL: u64 = 16;
/// Judging a large problem costs about ten sweeps on SIMD lanes, and is to take under a tenth of a
/// run. So unless the trend says that the tolerance is near, checks may lie this far apart.
const WIDEST_SPACING: u64 = 192;
/// A smaller problem is spaced by one sweep for so many rows, since its judging takes microseconds
/// and a sudden fall should be seen at once.
const ROWS_PER_SWEEP_OF_SPACING: u64 = 16;
/// Until the spacing is reached, the sweeps done may grow by this factor from check to check.
const GROWTH_UP_TO_SPACING: u64 = 8;
/// The history of sweeps goes on by an eighth each time, which gives about 20 points to a decade.
const SWEEPS_PER_HISTORY_INTERVAL: u64 = 8;
/// That of other methods goes on by a 32nd, so it holds each of their first 64 iterations.
const STEPS_PER_HISTORY_INTERVAL: u64 = 32;
/// A method of unknown cadence gets extra looks up to this iteration. Up to here, checks meet the
/// very iteration at which steady sweeps pass, so the looks change nothing for those.
const LAST_EARLY_LOOK: u64 = 2 * SWEEPS_PER_SHORTEST_INTERVAL;

/// The residual that a check found.
#[derive(Clone, Copy)]
pub(super) struct ResidualCheck {
    pub iteration: u64,
    pub residual: f64,
}

/// The sweeps that may lie between two checks of a problem with this many rows, however few have
/// been done.
pub(super) fn spacing_of(rows: usize) -> u64 {
    WIDEST_SPACING.min(rows as u64 / ROWS_PER_SWEEP_OF_SPACING)
}

/// The iteration at which to judge next, from the last two checks.
pub(super) fn next_check(
    cadence: Cadence,
    spacing: u64,
    tolerance: f64,
    earlier: ResidualCheck,
    latest: ResidualCheck,
) -> u64 {
    let interval = match cadence {
        Cadence::EveryIteration => 1,
        Cadence::AtEnd => u64::MAX,
        Cadence::OwnTest if tolerance > 0.0 => return next_check_beside_own_test(latest.iteration),
        Cadence::Sweeps | Cadence::Unknown | Cadence::OwnTest => {
            sweeps_to_next_check(spacing, tolerance, earlier, latest)
        }
    };
    latest.iteration.saturating_add(interval)
}

/// The iteration at which to judge a solver that has not paused by then.
pub(super) fn next_check_beside_own_test(iteration: u64) -> u64 {
    let doubled = iteration.saturating_add(1).checked_next_power_of_two();
    doubled.unwrap_or(u64::MAX).max(FIRST_CHECK_BESIDE_OWN_TEST)
}

/// The next iteration at which to look whether a method of unknown cadence has arrived between two
/// checks: each of the first 32, and then 16 to a doubling.
pub(super) fn next_early_look(cadence: Cadence, tolerance: f64, iteration: u64) -> Option<u64> {
    if cadence != Cadence::Unknown || tolerance == 0.0 || iteration >= LAST_EARLY_LOOK {
        return None;
    }
    let last_doubling = 1 << iteration.checked_ilog2().unwrap_or(0);
    let interval = (last_doubling / SWEEPS_PER_LONGEST_INTERVAL).max(1);
    Some((iteration + 1).next_multiple_of(interval))
}

fn sweeps_to_next_check(
    spacing: u64,
    tolerance: f64,
    earlier: ResidualCheck,
    latest: ResidualCheck,
) -> u64 {
    if tolerance == 0.0 {
        return latest.iteration.max(FIRST_CHECK_WITHOUT_TOLERANCE);
    }
    let trend = ResidualTrend {
        earlier: earlier.residual,
        latest: latest.residual,
        steps_between: latest.iteration - earlier.iteration,
    };
    let aim = (SHARE_OF_WAY_TO_TOLERANCE * trend.steps_to_reach(tolerance)) as u64;
    let shortest = latest.iteration / SWEEPS_PER_SHORTEST_INTERVAL;
    let spacing = spacing.min(latest.iteration.saturating_mul(GROWTH_UP_TO_SPACING - 1));
    let longest = spacing.max(latest.iteration / SWEEPS_PER_LONGEST_INTERVAL);
    aim.clamp(shortest, longest).max(1)
}

/// The history's next iteration: each at first, then ever fewer, with every power of ten.
pub(super) fn next_history_point(cadence: Cadence, iteration: u64) -> u64 {
    let interval = match cadence {
        Cadence::Sweeps | Cadence::Unknown | Cadence::OwnTest => {
            iteration / SWEEPS_PER_HISTORY_INTERVAL
        }
        Cadence::EveryIteration | Cadence::AtEnd => iteration / STEPS_PER_HISTORY_INTERVAL,
    };
    let digits = iteration.checked_ilog10().map_or(0, |power| power + 1);
    let next_power_of_ten = 10_u64.saturating_pow(digits);
    iteration
        .saturating_add(interval.max(1))
        .min(next_power_of_ten)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The iterations at which sweeps with this residual are judged, up to the first that passes.
    fn checks_until_solved(
        spacing: u64,
        tolerance: f64,
        residual_after: impl Fn(u64) -> f64,
    ) -> Vec<u64> {
        let check_at = |iteration| ResidualCheck {
            iteration,
            residual: residual_after(iteration),
        };
        let mut checks = Vec::new();
        let mut earlier = check_at(0);
        let mut latest = check_at(0);
        while latest.residual > tolerance {
            let next = next_check(Cadence::Sweeps, spacing, tolerance, earlier, latest);
            checks.push(next);
            earlier = latest;
            latest = check_at(next);
        }
        checks
    }

    #[test]
    fn steady_convergence_stops_within_a_percent_and_is_seldom_judged() {
        for rate in [0.9_f64, 0.999, 0.99999] {
            let needed = (1e-8_f64.ln() / rate.ln()).ceil();
            let checks = checks_until_solved(0, 1e-8, |sweeps| rate.powf(sweeps as f64));
            let last = checks[checks.len() - 1] as f64;
            assert!(last >= needed && last <= 1.01 * needed, "{rate}: {last}");
            assert!(checks.len() < 250, "{rate}: {}", checks.len());
        }
    }

    #[test]
    fn a_large_problem_is_judged_in_under_a_tenth_of_its_run_and_stops_as_soon() {
        const JUDGING_IN_SWEEPS: usize = 10;
        for rate in [0.995_f64, 0.999] {
            let needed = (1e-8_f64.ln() / rate.ln()).ceil();
            let spacing = spacing_of(100_000);
            let checks = checks_until_solved(spacing, 1e-8, |sweeps| rate.powf(sweeps as f64));
            let last = checks[checks.len() - 1] as f64;
            assert!(last >= needed && last <= 1.01 * needed, "{rate}: {last}");
            assert!(
                ((JUDGING_IN_SWEEPS * checks.len()) as f64) < 0.1 * last,
                "{checks:?}"
            );
        }
    }

    #[test]
    fn a_sudden_fall_is_seen_within_a_sixteenth() {
        for fall in [5, 100, 12_345] {
            let residual = |sweeps| if sweeps < fall { 1.0 } else { 0.0 };
            let checks = checks_until_solved(0, 1e-8, residual);
            assert!(checks[checks.len() - 1] <= fall + fall / 16, "{fall}");
        }
    }

    #[test]
    fn other_cadences_and_a_tolerance_of_zero_ignore_the_residual() {
        let next = |cadence, tolerance, iteration| {
            let check = ResidualCheck {
                iteration,
                residual: f64::NAN,
            };
            next_check(cadence, 0, tolerance, check, check)
        };
        assert_eq!(next(Cadence::EveryIteration, 1e-8, 700), 701);
        assert_eq!(next(Cadence::AtEnd, 1e-8, 700), u64::MAX);
        assert_eq!(next(Cadence::Sweeps, 0.0, 0), 128);
        assert_eq!(next(Cadence::Sweeps, 0.0, 512), 1024);
    }

    #[test]
    fn early_looks_are_the_same_from_wherever_they_are_sought() {
        let next = |iteration| next_early_look(Cadence::Unknown, 1e-8, iteration);
        let looks: Vec<u64> = std::iter::successors(next(0), |&look| next(look)).collect();
        assert_eq!(looks[..32], (1..=32).collect::<Vec<_>>());
        for iteration in 0..LAST_EARLY_LOOK {
            let following = looks.iter().copied().find(|&look| look > iteration);
            assert_eq!(next(iteration), following);
            assert!(following.unwrap() <= iteration + 1 + iteration / 16);
        }
        assert_eq!(next_early_look(Cadence::Sweeps, 1e-8, 0), None);
        assert_eq!(next_early_look(Cadence::Unknown, 0.0, 0), None);
    }

    #[test]
    fn a_history_of_sweeps_has_every_power_of_ten_and_about_twenty_points_between() {
        let mut points = vec![0];
        while points[points.len() - 1] < 1_000_000 {
            points.push(next_history_point(
                Cadence::Sweeps,
                points[points.len() - 1],
            ));
        }
        assert_eq!(points[..17], (0..=16).collect::<Vec<_>>());
        assert!((0..=6).all(|power| points.contains(&10_u64.pow(power))));
        let last_decade = points.iter().filter(|&&point| point > 100_000).count();
        assert_eq!(last_decade, 20);
    }
}

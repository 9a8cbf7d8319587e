// What is decided between two sweeps: whether to stop, and how much momentum to take.
//
// The momentum is that of `solvers/momentum/nesterov.rs` and `safeguard.rs`, which give the
// reasons for the constants of the same names.

// How far one solve has come. `progress.rs` is the host's side of it.
struct Progress {
    // The ‖F‖² at which it stops, and what the last test found.
    goal: real,
    error: real,
    delay: real,
    // The least squared step since the restart, and between the last two restarts.
    least_square: real,
    earlier_least_square: real,
    // The safeguard's squared step of the last record.
    record: real,
    standing: u32,
    // 0 if it runs with no test.
    is_tested: u32,
    // The sweeps that a workgroup may do in this dispatch.
    allowance: u32,
    sweeps: u32,
    plain_periods: u32,
    since_restart: u32,
    regime: u32,
    period_end: u32,
    has_record_in_period: u32,
    has_restart_in_period: u32,
}

@group(0) @binding(5) var<storage, read_write> progress: array<Progress>;

// The values of `standing`.
const RUNNING = 0u;
const ARRIVED = 1u;
const AT_FLOOR = 2u;
const RUN_AWAY = 3u;

// Stopping

// An ‖F‖² above this has run away, since the device's velocities start near 1.
const LARGEST_SQUARE = 1e30f;
const SIGN_BIT = 0x80000000u;

// The first count of sweeps above this one at which the test is made, as in `progress.rs`.
fn next_test(sweeps: u32) -> u32 {
    let doubling = 1u << firstLeadingBit(sweeps | 1);
    let interval = max(clamp(doubling / 16, 1, 4), doubling / 64);
    return (sweeps / interval + 1) * interval;
}

// Compares bits, in which NaN and infinity lie above every number. A compiler that assumes finite
// numbers, as Metal's does, may drop any comparison of floats that looks for them.
fn has_run_away(square: real) -> bool {
    return (bitcast<u32>(f32(square)) & ~SIGN_BIT) > bitcast<u32>(LARGEST_SQUARE);
}

// `squares` holds ‖F‖² and ‖mγ‖².
fn apply_test(solve: ptr<function, Progress>, squares: vec2<real>) {
    (*solve).error = squares.x;
    if has_run_away(squares.x) {
        (*solve).standing = RUN_AWAY;
    } else if model[FLOOR_SQUARE] > 0 && squares.x <= model[FLOOR_SQUARE] * squares.y {
        (*solve).standing = AT_FLOOR;
    } else if squares.x <= (*solve).goal {
        (*solve).standing = ARRIVED;
    }
}

// Whether the bodies are recomputed after so many sweeps. Momentum is the difference of two
// states, so it takes that twice in a row.
fn is_refresh_due(sweeps: u32) -> bool {
    let period = u32(model[REFRESH_PERIOD]);
    return sweeps % period == 0 || (HAS_MOMENTUM && (sweeps + 1) % period == 0);
}

// Momentum

const RELAXED_DELAY = 3;
const COULOMB_DELAY = 10;
const GROWTH_TO_RESTART = 2;
const EARLY_RESTART_IN_DELAYS = 12;
const LITTLE_GAIN = 0.1;
const DELAY_GROWTH = 4;
const STEPS_PER_MEASURE = 4u;
const FIRST_MEASURED_STEPS = 8u;
const QUICK_FALL = 0.5;
const RECORD_SHARE = 0.9;
const SHORTEST_PERIOD = 256u;
const STEPS_DONE_PER_PERIOD_STEP = 2u;
// Stands for an infinite square, which WGSL lacks.
const NO_SQUARE_YET = 1e37;

// The values of `regime`.
const FIRST_SWEEPS = 0u;
const MOMENTUM = 1u;
const PLAIN = 2u;

// β = k/(k + delay).
fn beta_of(solve: Progress) -> real {
    if solve.since_restart == 0 {
        return 0;
    }
    let steps = real(solve.since_restart);
    return steps / (steps + solve.delay);
}

// Whether `steer` looks at the sums of the sweep that is under way.
fn is_step_measured(solve: Progress) -> bool {
    let steps = solve.since_restart;
    return steps < FIRST_MEASURED_STEPS || steps % STEPS_PER_MEASURE == 0;
}

// Counts a sweep with momentum. `sums` are those of `update_block`.
fn steer(solve: ptr<function, Progress>, sums: vec2<real>) {
    if (*solve).sweeps == 0 {
        begin_momentum(solve);
    }
    let is_measured = is_step_measured(*solve);
    (*solve).sweeps++;
    (*solve).since_restart++;
    if is_measured {
        let restarts = examine_step(solve, sums.x, sums.y);
        safeguard(solve, sums.x, restarts);
    }
    if (*solve).regime != MOMENTUM {
        restart(solve);
    }
}

fn begin_momentum(solve: ptr<function, Progress>) {
    (*solve).delay = select(real(RELAXED_DELAY), real(COULOMB_DELAY), model[IS_COULOMB] != 0);
    (*solve).least_square = NO_SQUARE_YET;
    (*solve).earlier_least_square = NO_SQUARE_YET;
    (*solve).record = NO_SQUARE_YET;
    (*solve).period_end = SHORTEST_PERIOD;
}

fn restart(solve: ptr<function, Progress>) {
    (*solve).since_restart = 0;
    (*solve).least_square = NO_SQUARE_YET;
}

// Restarts if the step has grown or pushes against the momentum, and returns whether it did.
fn examine_step(solve: ptr<function, Progress>, square: real, along_way: real) -> bool {
    let least_square = min((*solve).least_square, square);
    (*solve).least_square = least_square;
    let has_grown = square > GROWTH_TO_RESTART * least_square;
    let is_early = real((*solve).since_restart) < EARLY_RESTART_IN_DELAYS * (*solve).delay;
    let has_gained_little = least_square > LITTLE_GAIN * (*solve).earlier_least_square;
    if has_grown && model[IS_COULOMB] == 0 && is_early && has_gained_little {
        (*solve).delay *= DELAY_GROWTH;
    }
    let restarts = has_grown || along_way < 0;
    if restarts {
        (*solve).earlier_least_square = least_square;
        restart(solve);
    }
    return restarts;
}

fn safeguard(solve: ptr<function, Progress>, square: real, restarts: bool) {
    if (*solve).regime == FIRST_SWEEPS && square > QUICK_FALL * (*solve).record {
        (*solve).regime = MOMENTUM;
    }
    if square < RECORD_SHARE * (*solve).record {
        (*solve).record = square;
        (*solve).has_record_in_period = 1;
    }
    (*solve).has_restart_in_period |= u32(restarts);
    if (*solve).sweeps >= (*solve).period_end {
        begin_period(solve);
    }
}

fn begin_period(solve: ptr<function, Progress>) {
    let has_failed = (*solve).has_restart_in_period != 0 && (*solve).has_record_in_period == 0;
    if (*solve).regime == MOMENTUM && has_failed {
        (*solve).regime = PLAIN;
        (*solve).plain_periods++;
    } else {
        (*solve).regime = MOMENTUM;
    }
    let sweeps = (*solve).sweeps;
    (*solve).period_end = sweeps + max(SHORTEST_PERIOD, sweeps / STEPS_DONE_PER_PERIOD_STEP);
    (*solve).has_record_in_period = 0;
    (*solve).has_restart_in_period = 0;
}

// Sweeps over one large problem, with a dispatch for each part and an invocation for each block.
// `grid/plan.rs` orders the dispatches. Once the solve has stopped, those that are left do nothing.

// Marks the destination of a sum as a body.
const TO_BODY = 0x80000000u;
// A slot holds a linear and an angular momentum.
const NUMBERS_PER_SLOT = 6u;

// The fields of `links` for one sum of a gather.
const FIRST_SLOT = 0u;
const SLOT_COUNT = 1u;
const DESTINATION = 2u;

// Slots, where momenta wait to be gathered.
@group(0) @binding(6) var<storage, read_write> momenta: array<real>;
// Each workgroup's sums of `measure_block` or `update_block`.
@group(0) @binding(7) var<storage, read_write> sums: array<vec2<real>>;
@group(0) @binding(8) var<uniform> dispatched_part: Part;

fn state_at(entry: u32) -> vec4<real> {
    return state[entry];
}

fn set_state(entry: u32, value: vec4<real>) {
    state[entry] = value;
}

fn defer(item: u32, side: u32, momentum: Twist) {
    store_momentum(link(item, SLOTS + side), momentum);
}

fn momentum_in(slot: u32) -> Twist {
    let at = part.momenta + NUMBERS_PER_SLOT * slot;
    let linear = vec(momenta[at], momenta[at + 1], momenta[at + 2]);
    let angular = vec(momenta[at + 3], momenta[at + 4], momenta[at + 5]);
    return Twist(linear, angular);
}

fn store_momentum(slot: u32, momentum: Twist) {
    let at = part.momenta + NUMBERS_PER_SLOT * slot;
    momenta[at] = momentum.linear.x;
    momenta[at + 1] = momentum.linear.y;
    momenta[at + 2] = momentum.linear.z;
    momenta[at + 3] = momentum.angular.x;
    momenta[at + 4] = momentum.angular.y;
    momenta[at + 5] = momentum.angular.z;
}

// Takes up the dispatch's part, and returns whether there is work for this item.
fn begin(item: u32) -> bool {
    part = dispatched_part;
    return item < part.count && progress[0].standing == RUNNING;
}

fn store_sum(item: u32, terms: vec2<real>) {
    let lane = item % LANES;
    let sum = workgroup_sum(lane, terms);
    if lane == 0 {
        sums[part.sums + item / LANES] = sum;
    }
}

// One workgroup adds up the first `part.sums` entries of `sums`.
fn total(lane: u32) -> vec2<real> {
    var own = vec2<real>(0);
    for (var at = lane; at < part.sums; at += LANES) {
        own += sums[at];
    }
    return workgroup_sum(lane, own);
}

@compute @workgroup_size(LANES)
fn sweep(@builtin(global_invocation_id) id: vec3<u32>) {
    var terms = vec2<real>(0);
    if begin(id.x) {
        terms = update_block(id.x, response_of(id.x, 0, 1), beta_of(progress[0]));
    }
    if HAS_MOMENTUM {
        store_sum(id.x, terms);
    }
}

@compute @workgroup_size(LANES)
fn load(@builtin(global_invocation_id) id: vec3<u32>) {
    if begin(id.x) {
        load_block(id.x);
    }
}

// Sums a few momenta in a fixed order, for a body or for the next level of a tree.
@compute @workgroup_size(LANES)
fn gather(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = id.x;
    if !begin(item) {
        return;
    }
    let first = link(item, FIRST_SLOT);
    let end = first + link(item, SLOT_COUNT);
    var sum = Twist(vec(0), vec(0));
    for (var slot = first; slot < end; slot++) {
        let momentum = momentum_in(slot);
        sum.linear += momentum.linear;
        sum.angular += momentum.angular;
    }
    let destination = link(item, DESTINATION);
    if destination >= TO_BODY {
        receive(destination - TO_BODY, sum);
    } else {
        store_momentum(destination, sum);
    }
}

// Works on `part.count` entries of `state`, from entry `part.links` on.
@compute @workgroup_size(LANES)
fn rest(@builtin(global_invocation_id) id: vec3<u32>) {
    if begin(id.x) {
        bring_to_rest(part.links + id.x);
    }
}

// As `rest`. The state of the sweep before lies `part.stride` entries further on.
@compute @workgroup_size(LANES)
fn extrapolate(@builtin(global_invocation_id) id: vec3<u32>) {
    if begin(id.x) {
        let entry = part.links + id.x;
        extrapolate_entry(entry, entry + part.stride, beta_of(progress[0]));
    }
}

@compute @workgroup_size(LANES)
fn measure(@builtin(global_invocation_id) id: vec3<u32>) {
    var terms = vec2<real>(0);
    if begin(id.x) {
        terms = measure_block(id.x, response_of(id.x, 0, 1));
    }
    store_sum(id.x, terms);
}

// Ends a sweep with momentum.
@compute @workgroup_size(LANES)
fn end_sweep(@builtin(local_invocation_index) lane: u32) {
    let is_first_of_running_solve = begin(lane);
    var solve = progress[0];
    if !is_step_measured(solve) {
        part.sums = 0;
    }
    let step_sums = total(lane);
    if is_first_of_running_solve {
        steer(&solve, step_sums);
        progress[0] = solve;
    }
}

// Follows `measure`.
@compute @workgroup_size(LANES)
fn end_test(@builtin(local_invocation_index) lane: u32) {
    let is_first_of_running_solve = begin(lane);
    let squares = total(lane);
    if is_first_of_running_solve {
        var solve = progress[0];
        // Without momentum, nothing counts the sweeps between two tests.
        if !HAS_MOMENTUM {
            solve.sweeps = next_test(solve.sweeps);
        }
        apply_test(&solve, squares);
        progress[0] = solve;
    }
}

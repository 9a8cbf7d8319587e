// One invocation for each block of a batch. A batch keeps each field for all of its blocks in turn,
// so neighbouring invocations read neighbouring addresses. `plan.rs` lays the data out.

const GROUP = 64u;
const SLICE = 32u;
const GROUND = 0u;
const TO_BODY = 0x80000000u;

const SPHERE = 0u;
const ROWS = 1u;
const MATRIX = 2u;

struct Batch {
    count: u32,
    stride: u32,
    form: u32,
    rows: u32,
    bilateral: u32,
    // Whether changes wait for a later dispatch, in place of going straight to `state`.
    deferred: u32,
    // Where the batch starts in each buffer.
    constants: u32,
    links: u32,
    impulses: u32,
    momenta: u32,
    sums: u32,
}

// r (one field a row), μ, η, m, then the Jacobian or the entries of N.
@group(0) @binding(1) var<storage, read> constants: array<real>;
// Bodies: the two bodies, then their two slots in `momenta`.
// A matrix: the block, its first entry, its number of entries, then the entries' columns.
// A gather: the first slot, the number of slots, and where their sum goes.
@group(0) @binding(2) var<storage, read> links: array<u32>;
@group(0) @binding(3) var<storage, read_write> impulses: array<real>;
// Two entries for each body: (Δv, 1/m) and (Δω, 1/I). For a matrix, each block's impulse.
@group(0) @binding(4) var<storage, read_write> state: array<vec4<real>>;
@group(0) @binding(5) var<storage, read_write> momenta: array<real>;
// Σ‖F‖² and Σ‖mγ‖²: the total, then each workgroup's.
@group(0) @binding(6) var<storage, read_write> sums: array<vec2<real>>;
@group(0) @binding(7) var<uniform> batch: Batch;

var<workgroup> partial: array<vec2<real>, GROUP>;

struct Twist {
    linear: vec,
    angular: vec,
}

fn field(item: u32, index: u32) -> real {
    return constants[batch.constants + index * batch.stride + item];
}

fn link(item: u32, index: u32) -> u32 {
    return links[batch.links + index * batch.stride + item];
}

// Three of the fields that follow r, μ, η and m.
fn geometry(item: u32, first: u32) -> vec {
    let at = batch.rows + 3 + first;
    return vec(field(item, at), field(item, at + 1), field(item, at + 2));
}

fn radius(item: u32, side: u32) -> real {
    return field(item, 12 + side);
}

fn law_of(item: u32) -> Law {
    return Law(field(item, batch.rows), batch.rows, batch.bilateral != 0);
}

fn impulse_of(item: u32) -> vec {
    let at = batch.impulses + item;
    if batch.rows == 1 {
        return vec(impulses[at], 0, 0);
    }
    return vec(impulses[at], impulses[at + batch.stride], impulses[at + 2 * batch.stride]);
}

fn body(index: u32) -> Twist {
    return Twist(state[2 * index].xyz, state[2 * index + 1].xyz);
}

fn receive(index: u32, momentum: Twist) {
    let linear = state[2 * index];
    let angular = state[2 * index + 1];
    state[2 * index] = vec4(linear.xyz + linear.w * momentum.linear, linear.w);
    state[2 * index + 1] = vec4(angular.xyz + angular.w * momentum.angular, angular.w);
}

fn store_momentum(slot: u32, momentum: Twist) {
    let at = batch.momenta + 6 * slot;
    momenta[at] = momentum.linear.x;
    momenta[at + 1] = momentum.linear.y;
    momenta[at + 2] = momentum.linear.z;
    momenta[at + 3] = momentum.angular.x;
    momenta[at + 4] = momentum.angular.y;
    momenta[at + 5] = momentum.angular.z;
}

// The block's rows of Nγ. Blocks come in slices, whose entries interleave.
fn matrix_response(item: u32) -> vec {
    var sum = vec(0);
    let lane = item % SLICE;
    for (var entry = link(item, 1); entry < link(item, 1) + link(item, 2); entry++) {
        let other = state[links[batch.links + 3 * batch.stride + entry * SLICE + lane]].xyz;
        let first = batch.constants + (batch.rows + 3) * batch.stride + entry * 9 * SLICE + lane;
        sum += matrix_column(first) * other.x + matrix_column(first + 3 * SLICE) * other.y + matrix_column(first + 6 * SLICE) * other.z;
    }
    return sum;
}

fn matrix_column(at: u32) -> vec {
    return vec(constants[at], constants[at + SLICE], constants[at + 2 * SLICE]);
}

fn row_response(item: u32, row: u32, first: Twist, second: Twist) -> real {
    return dot(geometry(item, 12 * row), first.linear) + dot(geometry(item, 12 * row + 3), first.angular)
        + dot(geometry(item, 12 * row + 6), second.linear) + dot(geometry(item, 12 * row + 9), second.angular);
}

// u = Nγ + r.
fn velocity_of(item: u32) -> vec {
    var free = vec(field(item, 0), 0, 0);
    if batch.rows > 1 {
        free.y = field(item, 1);
    }
    if batch.rows > 2 {
        free.z = field(item, 2);
    }
    if batch.form == MATRIX {
        return matrix_response(item) + free;
    }
    let first = body(link(item, 0));
    let second = body(link(item, 1));
    if batch.form == SPHERE {
        let normal = geometry(item, 0);
        let across = geometry(item, 3);
        let binormal = cross(normal, across);
        let drift = second.linear - first.linear;
        let spin = radius(item, 0) * first.angular + radius(item, 1) * second.angular;
        return vec(dot(normal, drift), dot(across, drift) - dot(binormal, spin), dot(binormal, drift) + dot(across, spin)) + free;
    }
    var response = vec(row_response(item, 0, first, second), 0, 0);
    if batch.rows > 1 {
        response.y = row_response(item, 1, first, second);
    }
    if batch.rows > 2 {
        response.z = row_response(item, 2, first, second);
    }
    return response + free;
}

// One body's part of Dγ.
fn momentum_of(item: u32, side: u32, impulse: vec) -> Twist {
    if batch.form == SPHERE {
        let normal = geometry(item, 0);
        let across = geometry(item, 3);
        let binormal = cross(normal, across);
        let push = impulse.x * normal + impulse.y * across + impulse.z * binormal;
        return Twist(select(push, -push, side == 0), radius(item, side) * (impulse.z * across - impulse.y * binormal));
    }
    var sum = Twist(vec(0), vec(0));
    for (var row = 0u; row < batch.rows; row++) {
        let first = 12 * row + 6 * side;
        sum = Twist(sum.linear + impulse[row] * geometry(item, first), sum.angular + impulse[row] * geometry(item, first + 3));
    }
    return sum;
}

fn push(item: u32, side: u32, change: vec) {
    if link(item, side) == GROUND {
        return;
    } else if batch.deferred != 0 {
        store_momentum(link(item, 2 + side), momentum_of(item, side, change));
    } else {
        receive(link(item, side), momentum_of(item, side, change));
    }
}

// Lets the other blocks see a block's new impulse.
fn publish(item: u32, impulse: vec, change: vec) {
    if batch.form != MATRIX {
        push(item, 0, change);
        push(item, 1, change);
    } else if batch.deferred == 0 {
        state[link(item, 0)] = vec4(impulse, 0);
    }
}

@compute @workgroup_size(GROUP)
fn sweep(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= batch.count {
        return;
    }
    let old = impulse_of(id.x);
    let updated = relax(old, velocity_of(id.x), field(id.x, batch.rows + 1), law_of(id.x));
    let at = batch.impulses + id.x;
    impulses[at] = updated.x;
    if batch.rows > 1 {
        impulses[at + batch.stride] = updated.y;
        impulses[at + 2 * batch.stride] = updated.z;
    }
    publish(id.x, updated, updated - old);
}

@compute @workgroup_size(GROUP)
fn load(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < batch.count {
        publish(id.x, impulse_of(id.x), impulse_of(id.x));
    }
}

// Sums a few momenta in a fixed order, for a body or for the next level of a tree.
@compute @workgroup_size(GROUP)
fn gather(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= batch.count {
        return;
    }
    var sum = Twist(vec(0), vec(0));
    for (var slot = link(id.x, 0); slot < link(id.x, 0) + link(id.x, 1); slot++) {
        let at = batch.momenta + 6 * slot;
        sum.linear += vec(momenta[at], momenta[at + 1], momenta[at + 2]);
        sum.angular += vec(momenta[at + 3], momenta[at + 4], momenta[at + 5]);
    }
    let destination = link(id.x, 2);
    if destination >= TO_BODY {
        receive(destination - TO_BODY, sum);
    } else {
        store_momentum(destination, sum);
    }
}

// Clears the velocity changes in `count` entries of `state`, from entry `links` on.
@compute @workgroup_size(GROUP)
fn rest(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < batch.count {
        state[batch.links + id.x] = vec4(0, 0, 0, state[batch.links + id.x].w);
    }
}

fn workgroup_sum(lane: u32, value: vec2<real>) -> vec2<real> {
    partial[lane] = value;
    for (var half = GROUP / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if lane < half {
            partial[lane] += partial[lane + half];
        }
    }
    workgroupBarrier();
    return partial[0];
}

@compute @workgroup_size(GROUP)
fn measure(@builtin(global_invocation_id) id: vec3<u32>) {
    var squares = vec2<real>(0);
    if id.x < batch.count {
        let scaled = field(id.x, batch.rows + 2) * impulse_of(id.x);
        let error = natural_map(scaled, velocity_of(id.x), law_of(id.x));
        squares = vec2(dot(error, error), dot(scaled, scaled));
    }
    let sum = workgroup_sum(id.x % GROUP, squares);
    if id.x % GROUP == 0 {
        sums[batch.sums + id.x / GROUP] = sum;
    }
}

// One workgroup adds up the `sums` entries that `measure` left.
@compute @workgroup_size(GROUP)
fn total(@builtin(local_invocation_index) lane: u32) {
    var own = vec2<real>(0);
    for (var at = 1 + lane; at < batch.sums; at += GROUP) {
        own += sums[at];
    }
    let sum = workgroup_sum(lane, own);
    if lane == 0 {
        sums[0] = sum;
    }
}

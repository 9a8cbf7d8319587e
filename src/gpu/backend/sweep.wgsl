// Sweeps, with one invocation for each block of a batch.
//
// A batch keeps each field for all of its blocks in turn, so neighbouring invocations read
// neighbouring addresses. A block's place in its batch is its `item`. `encoding.rs` lays the data
// out, and `plan.rs` orders the dispatches.

// The invocations in a workgroup.
const GROUP = 64u;
// The blocks whose entries of N interleave.
const SLICE = 32u;
// The body that impulses do not move.
const GROUND = 0u;
// Marks the destination of a sum as a body.
const TO_BODY = 0x80000000u;
// A slot holds a linear and an angular momentum.
const NUMBERS_PER_SLOT = 6u;
// An entry of N is 3×3, whatever its blocks' kinds.
const NUMBERS_PER_TILE = 9u;

// A batch's form: its blocks act on the others through a sphere contact's compact Jacobian,
// through general rows of Dᵀ, or through the assembled N.
const SPHERE = 0u;
const ROWS = 1u;
const MATRIX = 2u;

struct Batch {
    // The blocks, or whatever else has one invocation each.
    count: u32,
    // The distance between two fields of one block.
    stride: u32,
    form: u32,
    // The blocks' kind, and its number of rows.
    kind: u32,
    rows: u32,
    // The first fields of R and of the Jacobian, counted from the end of r. Without R the first is 0.
    compliance: u32,
    jacobian: u32,
    // Whether changes wait for a later dispatch, in place of going straight to `state`.
    deferred: u32,
    // Where the batch starts in each buffer.
    constants: u32,
    links: u32,
    impulses: u32,
    momenta: u32,
    sums: u32,
}

// r (one field a row), μ, η, m, any bounds and R, then the Jacobian or the entries of N.
@group(0) @binding(1) var<storage, read> constants: array<real>;
// The fields that are named below.
@group(0) @binding(2) var<storage, read> links: array<u32>;
@group(0) @binding(3) var<storage, read_write> impulses: array<real>;
// Two entries for each body: (Δv, 1/m) and (Δω, 1/I). For a matrix, each block's impulse.
@group(0) @binding(4) var<storage, read_write> state: array<vec4<real>>;
// Slots, where momenta wait to be gathered.
@group(0) @binding(5) var<storage, read_write> momenta: array<real>;
// Σ‖F‖² and Σ‖mγ‖²: the total, then each workgroup's.
@group(0) @binding(6) var<storage, read_write> sums: array<vec2<real>>;
@group(0) @binding(7) var<uniform> batch: Batch;

// The fields of `constants`, counted from the end of r.
const MU = 0u;
const ETA = 1u;
const SCALE = 2u;
// Only a bounded row has these two.
const LOWER = 3u;
const UPPER = 4u;

// The fields of a sphere contact's Jacobian.
const NORMAL = 0u;
const TANGENT = 3u;
const RADII = 6u;
// A general row has a linear and an angular part for each of its two bodies.
const ANGULAR = 3u;
const FIELDS_PER_SIDE = 6u;
const FIELDS_PER_ROW = 12u;

// The fields of `links` for a block between bodies: the two bodies, then their two slots.
const BODIES = 0u;
const SLOTS = 2u;
// For a block of a matrix. The entries' columns follow these fields of all the blocks.
const BLOCK = 0u;
const FIRST_ENTRY = 1u;
const ENTRY_COUNT = 2u;
const COLUMNS = 3u;
// For one sum of a gather.
const FIRST_SLOT = 0u;
const SLOT_COUNT = 1u;
const DESTINATION = 2u;

var<workgroup> partial: array<vec2<real>, GROUP>;

// A body's velocity, or a momentum.
struct Twist {
    linear: vec,
    angular: vec,
}

// Reading and writing a batch

fn field(item: u32, index: u32) -> real {
    return constants[batch.constants + index * batch.stride + item];
}

// A field that follows r.
fn parameter(item: u32, index: u32) -> real {
    return field(item, batch.rows + index);
}

fn link(item: u32, index: u32) -> u32 {
    return links[batch.links + index * batch.stride + item];
}

// Three fields of the Jacobian.
fn geometry(item: u32, first: u32) -> vec {
    let at = batch.jacobian + first;
    return vec(parameter(item, at), parameter(item, at + 1), parameter(item, at + 2));
}

fn radius(item: u32, side: u32) -> real {
    return parameter(item, batch.jacobian + RADII + side);
}

// The law of `factor`·γ.
fn law_of(item: u32, factor: real) -> Law {
    var law = Law(parameter(item, MU), batch.kind, 0, 0);
    if batch.kind == BOUNDED {
        law.lower = factor * parameter(item, LOWER);
        law.upper = factor * parameter(item, UPPER);
    }
    return law;
}

// One field for each of the block's rows.
fn row_fields(item: u32, first: u32) -> vec {
    var values = vec(field(item, first), 0, 0);
    if batch.rows > 1 {
        values.y = field(item, first + 1);
    }
    if batch.rows > 2 {
        values.z = field(item, first + 2);
    }
    return values;
}

// A contact stores two tangents even in the plane, and a single row stores none.
fn stores_tangents() -> bool {
    return batch.rows > 1;
}

fn impulse_of(item: u32) -> vec {
    let at = batch.impulses + item;
    if !stores_tangents() {
        return vec(impulses[at], 0, 0);
    }
    return vec(impulses[at], impulses[at + batch.stride], impulses[at + 2 * batch.stride]);
}

fn store_impulse(item: u32, impulse: vec) {
    let at = batch.impulses + item;
    impulses[at] = impulse.x;
    if stores_tangents() {
        impulses[at + batch.stride] = impulse.y;
        impulses[at + 2 * batch.stride] = impulse.z;
    }
}

// Bodies and slots

// A body's part of M⁻¹Dγ.
fn body(index: u32) -> Twist {
    return Twist(state[2 * index].xyz, state[2 * index + 1].xyz);
}

// Δv += M⁻¹p.
fn receive(index: u32, momentum: Twist) {
    let linear = state[2 * index];
    let angular = state[2 * index + 1];
    state[2 * index] = vec4(linear.xyz + linear.w * momentum.linear, linear.w);
    state[2 * index + 1] = vec4(angular.xyz + angular.w * momentum.angular, angular.w);
}

fn momentum_in(slot: u32) -> Twist {
    let at = batch.momenta + NUMBERS_PER_SLOT * slot;
    let linear = vec(momenta[at], momenta[at + 1], momenta[at + 2]);
    let angular = vec(momenta[at + 3], momenta[at + 4], momenta[at + 5]);
    return Twist(linear, angular);
}

fn store_momentum(slot: u32, momentum: Twist) {
    let at = batch.momenta + NUMBERS_PER_SLOT * slot;
    momenta[at] = momentum.linear.x;
    momenta[at + 1] = momentum.linear.y;
    momenta[at + 2] = momentum.linear.z;
    momenta[at + 3] = momentum.angular.x;
    momenta[at + 4] = momentum.angular.y;
    momenta[at + 5] = momentum.angular.z;
}

// A block's velocity

fn matrix_column(at: u32) -> vec {
    return vec(constants[at], constants[at + SLICE], constants[at + 2 * SLICE]);
}

// The block's rows of Nγ. The 3×3 entries of a slice's blocks interleave, number by number.
fn matrix_response(item: u32) -> vec {
    let lane = item % SLICE;
    let columns = batch.links + COLUMNS * batch.stride + lane;
    let values = batch.constants + (batch.rows + batch.jacobian) * batch.stride + lane;
    let first = link(item, FIRST_ENTRY);
    let end = first + link(item, ENTRY_COUNT);
    var sum = vec(0);
    for (var entry = first; entry < end; entry++) {
        let other = state[links[columns + entry * SLICE]].xyz;
        let at = values + entry * NUMBERS_PER_TILE * SLICE;
        sum += matrix_column(at) * other.x
            + matrix_column(at + 3 * SLICE) * other.y
            + matrix_column(at + 6 * SLICE) * other.z;
    }
    return sum;
}

// Dᵀv of a sphere contact: v₂ − v₁ − (r₁ω₁ + r₂ω₂) × n, in the contact's frame.
fn sphere_response(item: u32, first: Twist, second: Twist) -> vec {
    let normal = geometry(item, NORMAL);
    let across = geometry(item, TANGENT);
    let binormal = cross(normal, across);
    let drift = second.linear - first.linear;
    let spin = radius(item, 0) * first.angular + radius(item, 1) * second.angular;
    return vec(
        dot(normal, drift),
        dot(across, drift) - dot(binormal, spin),
        dot(binormal, drift) + dot(across, spin),
    );
}

fn row_response(item: u32, row: u32, first: Twist, second: Twist) -> real {
    let at = FIELDS_PER_ROW * row;
    return dot(geometry(item, at), first.linear)
        + dot(geometry(item, at + ANGULAR), first.angular)
        + dot(geometry(item, at + FIELDS_PER_SIDE), second.linear)
        + dot(geometry(item, at + FIELDS_PER_SIDE + ANGULAR), second.angular);
}

// Dᵀv of general rows.
fn rows_response(item: u32, first: Twist, second: Twist) -> vec {
    var response = vec(row_response(item, 0, first, second), 0, 0);
    if batch.rows > 1 {
        response.y = row_response(item, 1, first, second);
    }
    if batch.rows > 2 {
        response.z = row_response(item, 2, first, second);
    }
    return response;
}

// u = Nγ + r.
fn velocity_of(item: u32) -> vec {
    var free = row_fields(item, 0);
    if batch.compliance != 0 {
        free += row_fields(item, batch.rows + batch.compliance) * impulse_of(item);
    }
    if batch.form == MATRIX {
        return matrix_response(item) + free;
    }
    let first = body(link(item, BODIES));
    let second = body(link(item, BODIES + 1));
    if batch.form == SPHERE {
        return sphere_response(item, first, second) + free;
    }
    return rows_response(item, first, second) + free;
}

// Passing an impulse on

// One body's part of Dγ.
fn momentum_of(item: u32, side: u32, impulse: vec) -> Twist {
    if batch.form == SPHERE {
        let normal = geometry(item, NORMAL);
        let across = geometry(item, TANGENT);
        let binormal = cross(normal, across);
        let force = impulse.x * normal + impulse.y * across + impulse.z * binormal;
        let turn = impulse.z * across - impulse.y * binormal;
        return Twist(select(force, -force, side == 0), radius(item, side) * turn);
    }
    var sum = Twist(vec(0), vec(0));
    for (var row = 0u; row < batch.rows; row++) {
        let at = FIELDS_PER_ROW * row + FIELDS_PER_SIDE * side;
        sum.linear += impulse[row] * geometry(item, at);
        sum.angular += impulse[row] * geometry(item, at + ANGULAR);
    }
    return sum;
}

// Gives one body its momentum, at once or through its slot.
fn push(item: u32, side: u32, change: vec) {
    let index = link(item, BODIES + side);
    if index == GROUND {
        return;
    }
    let momentum = momentum_of(item, side, change);
    if batch.deferred != 0 {
        store_momentum(link(item, SLOTS + side), momentum);
    } else {
        receive(index, momentum);
    }
}

// Lets the other blocks see a block's new impulse.
fn publish(item: u32, impulse: vec, change: vec) {
    if batch.form != MATRIX {
        push(item, 0, change);
        push(item, 1, change);
    } else if batch.deferred == 0 {
        state[link(item, BLOCK)] = vec4(impulse, 0);
    }
}

// The entry points

// γ ← λ Π_K(γ − ωηû) + (1 − λ)γ.
@compute @workgroup_size(GROUP)
fn sweep(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = id.x;
    if item >= batch.count {
        return;
    }
    let old = impulse_of(item);
    let updated = relax(old, velocity_of(item), parameter(item, ETA), law_of(item, 1));
    store_impulse(item, updated);
    publish(item, updated, updated - old);
}

// Passes the whole impulse on, as if it had just grown from zero.
@compute @workgroup_size(GROUP)
fn load(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = id.x;
    if item < batch.count {
        let impulse = impulse_of(item);
        publish(item, impulse, impulse);
    }
}

// Sums a few momenta in a fixed order, for a body or for the next level of a tree.
@compute @workgroup_size(GROUP)
fn gather(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = id.x;
    if item >= batch.count {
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

// Clears the velocity changes in `count` entries of `state`, from entry `links` on.
@compute @workgroup_size(GROUP)
fn rest(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < batch.count {
        let entry = batch.links + id.x;
        state[entry] = vec4(0, 0, 0, state[entry].w);
    }
}

// The sum of all lanes' values, by halving, and so in a fixed order.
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

// Leaves each workgroup's Σ‖F‖² and Σ‖mγ‖² in `sums`.
@compute @workgroup_size(GROUP)
fn measure(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = id.x;
    var squares = vec2<real>(0);
    if item < batch.count {
        let scale = parameter(item, SCALE);
        let scaled = scale * impulse_of(item);
        let error = natural_map(scaled, velocity_of(item), law_of(item, scale));
        squares = vec2(dot(error, error), dot(scaled, scaled));
    }
    let lane = item % GROUP;
    let sum = workgroup_sum(lane, squares);
    if lane == 0 {
        sums[batch.sums + item / GROUP] = sum;
    }
}

// One workgroup adds up the entries of `sums` that `measure` left.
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

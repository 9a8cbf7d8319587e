// What one invocation does with one block, on the grid and in a workgroup alike.
//
// A *part* is some blocks of one kind. It keeps each field for all of its blocks in turn, so
// neighbouring invocations read neighbouring addresses. A block's place in its part is its `item`.
// `encoding.rs` lays the data out.
//
// `grid.wgsl` and `workgroup.wgsl` each supply `state_at`, `set_state` and `defer`.

// The forms that a pipeline is compiled for.
override TAKES_BODIES: bool;
override TAKES_MATRIX: bool;

// The most blocks whose entries of N interleave.
const SLICE = 32u;
// The body that impulses do not move.
const GROUND = 0u;
// An entry of N is 3×3, whatever its blocks' kinds.
const NUMBERS_PER_TILE = 9u;

// A part's form: its blocks act on the others through a sphere contact's compact Jacobian,
// through general rows of Dᵀ, or through the assembled N.
const SPHERE = 0u;
const ROWS = 1u;
const MATRIX = 2u;

struct Part {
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
    // Where the part starts in each buffer.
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
// With momentum, the impulses of the sweep before follow those of each part.
@group(0) @binding(3) var<storage, read_write> impulses: array<real>;
// Two entries for each body: (Δv, 1/m) and (Δω, 1/I). For a matrix, each block's impulse.
@group(0) @binding(4) var<storage, read_write> state: array<vec4<real>>;

// The part at hand.
var<private> part: Part;
// The entry of `state` from which velocities are read. Jacobi's sweeps in a workgroup read a copy.
var<private> read_state: u32;

// The fields of `constants`, counted from the end of r.
const MU = 0u;
const ETA = 1u;
const SCALE = 2u;
// Only a contact under `solve_uncoupled` has this one.
const TANGENT_ETA = 3u;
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

// A body's velocity, or a momentum.
struct Twist {
    linear: vec,
    angular: vec,
}

// Reading and writing a part

fn field(item: u32, index: u32) -> real {
    return constants[part.constants + index * part.stride + item];
}

// A field that follows r.
fn parameter(item: u32, index: u32) -> real {
    return field(item, part.rows + index);
}

fn link(item: u32, index: u32) -> u32 {
    return links[part.links + index * part.stride + item];
}

// Three fields of the Jacobian.
fn geometry(item: u32, first: u32) -> vec {
    let at = part.jacobian + first;
    return vec(parameter(item, at), parameter(item, at + 1), parameter(item, at + 2));
}

fn radius(item: u32, side: u32) -> real {
    return parameter(item, part.jacobian + RADII + side);
}

// The law of `factor`·γ.
fn law_of(item: u32, factor: real) -> Law {
    var law = Law(parameter(item, MU), part.kind, 0, 0);
    if part.kind == BOUNDED {
        law.lower = factor * parameter(item, LOWER);
        law.upper = factor * parameter(item, UPPER);
    }
    return law;
}

// One field for each of the block's rows.
fn row_fields(item: u32, first: u32) -> vec {
    var values = vec(field(item, first), 0, 0);
    if part.rows > 1 {
        values.y = field(item, first + 1);
    }
    if part.rows > 2 {
        values.z = field(item, first + 2);
    }
    return values;
}

// A contact stores two tangents even in the plane, and a single row stores none.
fn stores_tangents() -> bool {
    return part.rows > 1;
}

// `at` is the place of its first number.
fn impulse_at(at: u32) -> vec {
    if !stores_tangents() {
        return vec(impulses[at], 0, 0);
    }
    return vec(impulses[at], impulses[at + part.stride], impulses[at + 2 * part.stride]);
}

fn store_impulse_at(at: u32, impulse: vec) {
    impulses[at] = impulse.x;
    if stores_tangents() {
        impulses[at + part.stride] = impulse.y;
        impulses[at + 2 * part.stride] = impulse.z;
    }
}

fn is_matrix() -> bool {
    return TAKES_MATRIX && (!TAKES_BODIES || part.form == MATRIX);
}

// Bodies

// A body's part of M⁻¹Dγ.
fn body(index: u32) -> Twist {
    let first = read_state + 2 * index;
    return Twist(state_at(first).xyz, state_at(first + 1).xyz);
}

// Δv += M⁻¹p.
fn receive(index: u32, momentum: Twist) {
    let linear = state_at(2 * index);
    let angular = state_at(2 * index + 1);
    set_state(2 * index, vec4(linear.xyz + linear.w * momentum.linear, linear.w));
    set_state(2 * index + 1, vec4(angular.xyz + angular.w * momentum.angular, angular.w));
}

fn bring_to_rest(entry: u32) {
    set_state(entry, vec4(0, 0, 0, state_at(entry).w));
}

// x ← x + β(x − x⁻) and x⁻ ← the x before that, where entry `previous` holds x⁻.
fn extrapolate_entry(entry: u32, previous: u32, beta: real) {
    let current = state_at(entry);
    let change = current.xyz - state_at(previous).xyz;
    set_state(previous, current);
    set_state(entry, vec4(current.xyz + beta * change, current.w));
}

// A block's velocity

fn matrix_column(at: u32, slice: u32) -> vec {
    return vec(constants[at], constants[at + slice], constants[at + 2 * slice]);
}

// One member's share of the block's rows of Nγ, where a team of so many invocations sums them. The
// 3×3 entries of a slice's blocks interleave, number by number.
fn matrix_response(item: u32, member: u32, team: u32) -> vec {
    let slice = min(part.stride, SLICE);
    let lane = item % SLICE;
    let columns = part.links + COLUMNS * part.stride + lane;
    let values = part.constants + (part.rows + part.jacobian) * part.stride + lane;
    let first = link(item, FIRST_ENTRY);
    let end = first + link(item, ENTRY_COUNT);
    var sum = vec(0);
    for (var entry = first + member; entry < end; entry += team) {
        let other = state_at(read_state + links[columns + entry * slice]).xyz;
        let at = values + entry * NUMBERS_PER_TILE * slice;
        sum += matrix_column(at, slice) * other.x
            + matrix_column(at + 3 * slice, slice) * other.y
            + matrix_column(at + 6 * slice, slice) * other.z;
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
    if part.rows > 1 {
        response.y = row_response(item, 1, first, second);
    }
    if part.rows > 2 {
        response.z = row_response(item, 2, first, second);
    }
    return response;
}

// The block's rows of Nγ, without the compliance of bodies. A team shares only a matrix's work.
fn response_of(item: u32, member: u32, team: u32) -> vec {
    if is_matrix() {
        return matrix_response(item, member, team);
    }
    let first = body(link(item, BODIES));
    let second = body(link(item, BODIES + 1));
    if part.form == SPHERE {
        return sphere_response(item, first, second);
    }
    return rows_response(item, first, second);
}

// u = Nγ + r.
fn velocity_of(item: u32, impulse: vec, response: vec) -> vec {
    var free = row_fields(item, 0);
    if part.compliance != 0 {
        free += row_fields(item, part.rows + part.compliance) * impulse;
    }
    return response + free;
}

// Passing an impulse on

// One body's part of Dγ.
fn momentum_of(item: u32, side: u32, impulse: vec) -> Twist {
    if part.form == SPHERE {
        let normal = geometry(item, NORMAL);
        let across = geometry(item, TANGENT);
        let binormal = cross(normal, across);
        let force = impulse.x * normal + impulse.y * across + impulse.z * binormal;
        let turn = impulse.z * across - impulse.y * binormal;
        return Twist(select(force, -force, side == 0), radius(item, side) * turn);
    }
    var sum = with_row(Twist(vec(0), vec(0)), item, side, 0, impulse.x);
    if part.rows > 1 {
        sum = with_row(sum, item, side, 1, impulse.y);
    }
    if part.rows > 2 {
        sum = with_row(sum, item, side, 2, impulse.z);
    }
    return sum;
}

// `sum`, and the momentum that one general row gives one of its bodies.
fn with_row(sum: Twist, item: u32, side: u32, row: u32, impulse: real) -> Twist {
    let at = FIELDS_PER_ROW * row + FIELDS_PER_SIDE * side;
    let linear = sum.linear + impulse * geometry(item, at);
    return Twist(linear, sum.angular + impulse * geometry(item, at + ANGULAR));
}

// Gives one body its momentum, at once or through its slot.
fn push(item: u32, side: u32, change: vec) {
    let index = link(item, BODIES + side);
    if index == GROUND {
        return;
    }
    let momentum = momentum_of(item, side, change);
    if part.deferred != 0 {
        defer(item, side, momentum);
    } else {
        receive(index, momentum);
    }
}

// Lets the other blocks see a block's new impulse.
fn publish(item: u32, impulse: vec, change: vec) {
    if !is_matrix() {
        push(item, 0, change);
        push(item, 1, change);
    } else if part.deferred == 0 {
        set_state(link(item, BLOCK), vec4(impulse, 0));
    }
}

// The three things that are done with a block

// Gives the block its new impulse. With momentum, `state` is at y = γ + β(γ − γ⁻) already, and the
// block's terms of ‖W(γ⁺ − y)‖² and of W(γ⁺ − y)·(γ⁺ − γ) are returned.
fn update_block(item: u32, response: vec, beta: real) -> vec2<real> {
    let at = part.impulses + item;
    let impulse = impulse_at(at);
    let eta = parameter(item, ETA);
    if !HAS_MOMENTUM {
        let updated = relax(impulse, velocity_of(item, impulse, response), eta, law_of(item, 1));
        store_impulse_at(at, updated);
        publish(item, updated, updated - impulse);
        return vec2<real>(0);
    }
    var etas = vec(eta);
    var previous = at + part.stride;
    if stores_tangents() {
        etas = vec(eta, tangent(parameter(item, TANGENT_ETA)));
        previous = at + 3 * part.stride;
    }
    let start = impulse + beta * (impulse - impulse_at(previous));
    let updated = solve_uncoupled(start, velocity_of(item, start, response), etas, law_of(item, 1));
    store_impulse_at(previous, impulse);
    store_impulse_at(at, updated);
    publish(item, updated, updated - start);
    let weighted_step = (updated - start) / etas;
    return vec2(dot(weighted_step, weighted_step), dot(weighted_step, updated - impulse));
}

// Passes the whole impulse on, as if it had just grown from zero.
fn load_block(item: u32) {
    let impulse = impulse_at(part.impulses + item);
    publish(item, impulse, impulse);
}

// The block's terms of ‖F‖² and ‖mγ‖².
fn measure_block(item: u32, response: vec) -> vec2<real> {
    let impulse = impulse_at(part.impulses + item);
    let scale = parameter(item, SCALE);
    let scaled = scale * impulse;
    let error = natural_map(scaled, velocity_of(item, impulse, response), law_of(item, scale));
    return vec2(dot(error, error), dot(scaled, scaled));
}

// Sums within a workgroup

// The invocations in a workgroup: a power of two.
override LANES: u32;

var<workgroup> partial: array<vec4<real>, LANES>;

// The sum of the values of each `team` consecutive lanes, by halving, and so in a fixed order. All
// lanes must call it.
fn team_sum(lane: u32, team: u32, value: vec) -> vec {
    let member = lane % team;
    workgroupBarrier();
    partial[lane] = vec4(value, 0);
    for (var half = team / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if member < half {
            partial[lane] += partial[lane + half];
        }
    }
    workgroupBarrier();
    return partial[lane - member].xyz;
}

fn workgroup_sum(lane: u32, value: vec2<real>) -> vec2<real> {
    return team_sum(lane, LANES, vec(value, 0)).xy;
}

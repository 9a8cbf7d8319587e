// The friction laws of `problems/law/`, for the device. `real` is f64 or f32.
//
// A block's vectors have three rows: the normal and two tangents. Those that it lacks stay zero.

alias vec = vec3<real>;
alias tangent = vec2<real>;

// A pipeline is compiled for one friction shape and one method, so that it holds no other's code.
override IS_PYRAMID: bool;
// Whether the method is `ansgs-gpu`.
override HAS_MOMENTUM: bool;

// The kinds of block.
const UNILATERAL = 0u;
const BILATERAL = 1u;
const PLANAR_CONTACT = 2u;
const CONTACT = 3u;
const BOUNDED = 4u;

// What all blocks share, at the places below.
@group(0) @binding(0) var<storage, read> model: array<real>;

const OMEGA = 0u;
const LAMBDA = 1u;
// 1 for Coulomb's law, 0 for the relaxed one.
const IS_COULOMB = 2u;
// 1 if a workgroup's sweeps are Jacobi's.
const IS_JACOBI = 3u;
// The bodies are recomputed from the impulses after this many sweeps.
const REFRESH_PERIOD = 4u;
// The least (‖F‖/‖mγ‖)² that the precision can reach; 0 in f64, where the judge finds that out.
const FLOOR_SQUARE = 5u;
// The mirrors that fold the pyramid's section onto one half of a facet.
const MIRROR_COUNT = 6u;
// This many of the first mirrors act only on a point in front of them. Any other always acts.
const CONDITIONAL_MIRROR_COUNT = 7u;
// For μγ_n = 1, the distance from the polygon's centre to its sides, and half a side's length.
const INRADIUS = 8u;
const HALF_SIDE = 9u;
// The mirrors' normals, two numbers each.
const MIRRORS = 10u;

struct Law {
    mu: real,
    kind: u32,
    // Those of a bounded row.
    lower: real,
    upper: real,
}

struct Projection {
    point: vec,
    // The argument lay in the set, and `point` is it.
    inside: bool,
}

struct Folded {
    point: tangent,
    // One bit for each mirror that acted.
    acted: u32,
}

// max(x, 0).
fn positive_part(value: real) -> real {
    return select(value, real(0), value < 0);
}

fn is_pyramid(law: Law) -> bool {
    return IS_PYRAMID && law.kind == CONTACT;
}

fn mirror(index: u32) -> tangent {
    return tangent(model[MIRRORS + 2 * index], model[MIRRORS + 1 + 2 * index]);
}

// Reflects a point until it faces the half facet from (inradius, 0) to (inradius, half_side).
fn fold(start: tangent) -> Folded {
    var folded = Folded(start, 0);
    for (var index = 0u; index < u32(model[MIRROR_COUNT]); index++) {
        let height = dot(folded.point, mirror(index));
        if height > 0 || index >= u32(model[CONDITIONAL_MIRROR_COUNT]) {
            folded.point -= 2 * height * mirror(index);
            folded.acted |= 1u << index;
        }
    }
    return folded;
}

// The inverse of `fold`.
fn unfold(folded: Folded) -> tangent {
    var point = folded.point;
    for (var remaining = u32(model[MIRROR_COUNT]); remaining > 0; remaining--) {
        let index = remaining - 1;
        if (folded.acted & (1u << index)) != 0 {
            point -= 2 * dot(point, mirror(index)) * mirror(index);
        }
    }
    return point;
}

fn project_on_pyramid(z: vec, mu: real) -> Projection {
    let folded = fold(z.yz);
    let inradius = mu * model[INRADIUS];
    let half_side = mu * model[HALF_SIDE];
    if folded.point.x <= inradius * z.x && z.x >= 0 {
        return Projection(z, true);
    }
    // The nearest point of the facet's plane.
    let facet_dot = z.x + inradius * folded.point.x;
    let facet_square = 1 + inradius * inradius;
    var normal = facet_dot / facet_square;
    var along = folded.point.y;
    // If that lies off the facet, the nearest point is on its edge, or is the apex.
    if !(normal > 0 && along <= half_side * normal) {
        let edge_dot = facet_dot + half_side * along;
        let edge_square = facet_square + half_side * half_side;
        normal = positive_part(edge_dot / edge_square);
        along = half_side * normal;
    }
    let friction = unfold(Folded(tangent(inradius * normal, along), folded.acted));
    return Projection(vec(normal, friction), false);
}

// With μ = 0, or without tangents, the cone is the half-line of a unilateral row.
fn project_on_cone(z: vec, mu: real) -> Projection {
    let slip = sqrt(dot(z.yz, z.yz));
    if slip <= mu * z.x && z.x >= 0 {
        return Projection(z, true);
    }
    let normal = positive_part((z.x + mu * slip) / (1 + mu * mu));
    let shrink = normal * mu / select(real(1), slip, slip > 0);
    return Projection(vec(normal, z.yz * shrink), false);
}

fn project_on_bounds(z: vec, law: Law) -> Projection {
    if z.x < law.lower {
        return Projection(vec(law.lower, 0, 0), false);
    }
    if z.x > law.upper {
        return Projection(vec(law.upper, 0, 0), false);
    }
    return Projection(z, true);
}

// Π_K(z).
fn project(z: vec, law: Law) -> Projection {
    if law.kind == BOUNDED {
        return project_on_bounds(z, law);
    }
    if law.kind == BILATERAL {
        return Projection(z, true);
    }
    if is_pyramid(law) {
        return project_on_pyramid(z, law.mu);
    }
    return project_on_cone(z, law.mu);
}

// The slip speed as the shape sees it: max_j(−d_j·u_T), or ‖u_T‖.
fn slip_speed(velocity: vec, law: Law) -> real {
    if is_pyramid(law) {
        return dot(fold(-velocity.yz).point, tangent(model[INRADIUS], model[HALF_SIDE]));
    }
    return sqrt(dot(velocity.yz, velocity.yz));
}

// û.
fn modified(velocity: vec, law: Law) -> vec {
    if model[IS_COULOMB] == 0 {
        return velocity;
    }
    return vec(velocity.x + law.mu * slip_speed(velocity, law), velocity.yz);
}

// γ⁺ = λ Π_K(γ − ωηû) + (1 − λ)γ.
fn relax(impulse: vec, velocity: vec, eta: real, law: Law) -> vec {
    let projected = project(impulse - model[OMEGA] * eta * modified(velocity, law), law).point;
    return model[LAMBDA] * projected + (1 - model[LAMBDA]) * impulse;
}

// The nearest point of K's section of this radius, μγ_n.
fn project_on_section(z: tangent, radius: real, law: Law) -> tangent {
    if is_pyramid(law) {
        let folded = fold(z);
        let corner = radius * tangent(model[INRADIUS], model[HALF_SIDE]);
        if folded.point.x <= corner.x {
            return z;
        }
        return unfold(Folded(tangent(corner.x, min(folded.point.y, corner.y)), folded.acted));
    }
    let size = sqrt(dot(z, z));
    if size <= radius {
        return z;
    }
    return z * (radius / size);
}

// The solution of a block whose N_ii is diag(a, b, b), as in `kernels/closed_form.rs`. `etas` holds
// 1/a, 1/b and 1/b.
fn solve_uncoupled(impulse: vec, velocity: vec, etas: vec, law: Law) -> vec {
    let sticking = impulse - etas * velocity;
    if model[IS_COULOMB] != 0 && (law.kind == CONTACT || law.kind == PLANAR_CONTACT) {
        let normal = positive_part(sticking.x);
        return vec(normal, project_on_section(sticking.yz, law.mu * normal, law));
    }
    // Stretching the friction by √(b/a) makes the projection in N_ii's norm Euclidean.
    let stretch = sqrt(etas.x / etas.y);
    var stretched = law;
    stretched.mu *= stretch;
    let nearest = project(vec(sticking.x, stretch * sticking.yz), stretched).point;
    return vec(nearest.x, nearest.yz / stretch);
}

// F = x − Π_K(x − û) for x = mγ. Inside K it is û itself, however large x is.
fn natural_map(x: vec, velocity: vec, law: Law) -> vec {
    let shifted = modified(velocity, law);
    let nearest = project(x - shifted, law);
    return select(x - nearest.point, shifted, nearest.inside);
}

// The friction laws of `problems/`, once more. `real` is f64 or f32.

alias vec = vec3<real>;
alias tangent = vec2<real>;

// ω, λ, whether the law is Coulomb's, the pyramid's number of mirrors (0 for the cone), how many of
// those are conditional, its reach and half-width, and then the mirrors' normals.
@group(0) @binding(0) var<storage, read> model: array<real>;

struct Law {
    mu: real,
    rows: u32,
    bilateral: bool,
}

struct Projection {
    point: vec,
    inside: bool,
}

struct Folded {
    point: tangent,
    // One bit for each mirror that acted.
    acted: u32,
}

// NaN stays NaN, as on the processor.
fn positive_part(value: real) -> real {
    return select(value, real(0), value < 0);
}

fn is_pyramid(law: Law) -> bool {
    return law.rows == 3 && model[3] > 0;
}

fn mirror(index: u32) -> tangent {
    return tangent(model[7 + 2 * index], model[8 + 2 * index]);
}

fn fold(start: tangent) -> Folded {
    var folded = Folded(start, 0);
    for (var index = 0u; index < u32(model[3]); index++) {
        let height = dot(folded.point, mirror(index));
        if height > 0 || index >= u32(model[4]) {
            folded = Folded(folded.point - 2 * height * mirror(index), folded.acted | (1u << index));
        }
    }
    return folded;
}

fn unfold(folded: Folded) -> tangent {
    var point = folded.point;
    for (var index = u32(model[3]); index > 0; index--) {
        if (folded.acted & (1u << (index - 1))) != 0 {
            point -= 2 * dot(point, mirror(index - 1)) * mirror(index - 1);
        }
    }
    return point;
}

fn project_on_pyramid(z: vec, mu: real) -> Projection {
    let folded = fold(z.yz);
    let reach = mu * model[5];
    let half_width = mu * model[6];
    if folded.point.x <= reach * z.x && z.x >= 0 {
        return Projection(z, true);
    }
    let facet_dot = z.x + reach * folded.point.x;
    let facet_square = 1 + reach * reach;
    var normal = facet_dot / facet_square;
    var along = folded.point.y;
    if !(normal > 0 && along <= half_width * normal) {
        normal = positive_part((facet_dot + half_width * along) / (facet_square + half_width * half_width));
        along = half_width * normal;
    }
    return Projection(vec(normal, unfold(Folded(tangent(reach * normal, along), folded.acted))), false);
}

// Π_K(z).
fn project(z: vec, law: Law) -> Projection {
    if law.bilateral {
        return Projection(z, true);
    } else if is_pyramid(law) {
        return project_on_pyramid(z, law.mu);
    }
    let slip = sqrt(dot(z.yz, z.yz));
    if slip <= law.mu * z.x && z.x >= 0 {
        return Projection(z, true);
    }
    let normal = positive_part((z.x + law.mu * slip) / (1 + law.mu * law.mu));
    return Projection(vec(normal, z.yz * (normal * law.mu / select(real(1), slip, slip > 0))), false);
}

// û.
fn modified(velocity: vec, law: Law) -> vec {
    if model[2] == 0 {
        return velocity;
    } else if is_pyramid(law) {
        return vec(velocity.x + law.mu * dot(fold(-velocity.yz).point, tangent(model[5], model[6])), velocity.yz);
    }
    return vec(velocity.x + law.mu * sqrt(dot(velocity.yz, velocity.yz)), velocity.yz);
}

// γ⁺ = λ Π_K(γ − ωηû) + (1 − λ)γ.
fn relax(impulse: vec, velocity: vec, eta: real, law: Law) -> vec {
    return model[1] * project(impulse - model[0] * eta * modified(velocity, law), law).point + (1 - model[1]) * impulse;
}

// F = x − Π_K(x − û).
fn natural_map(x: vec, velocity: vec, law: Law) -> vec {
    let shifted = modified(velocity, law);
    let nearest = project(x - shifted, law);
    return select(x - nearest.point, shifted, nearest.inside);
}

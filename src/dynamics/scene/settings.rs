//! Reads the top of a recipe: its parameters and the settings of every scene.

use super::builder::WorldBuilder;
use super::scope::{LARGEST_COUNT, Scope};
use super::surfaces::read_surface;
use super::{Scene, View};
use crate::common::Result;
use crate::common::document::Node;
use crate::dynamics::integration::{IntegrationParameters, IntegrationScheme, Stabilization};
use crate::dynamics::surface::Surface;
use crate::dynamics::{Space, Vector};
use crate::problems::Law;

/// The keys that `--set` can change besides a scene's own parameters.
pub(super) const SETTING_KEYS: &[&str] = &[
    "step",
    "steps",
    "duration",
    "seed",
    "gravity",
    "friction",
    "torsional_friction",
    "rolling_friction",
    "stiffness",
    "damping",
    "envelope",
    "lookahead",
    "scheme",
    "theta",
    "restitution",
    "stabilization",
    "stabilization_factor",
    "recovery_speed",
    "position_iterations",
    "warm_start",
    "max_iter",
    "tolerance",
    "law",
    "view",
    "cutaway",
    "trajectory_every",
];

/// Recipes of the first release could give these names to parameters, and still can. `--set` then
/// changes the parameter.
const SETTINGS_THAT_NAME_PARAMETERS: &[&str] = &[
    "torsional_friction",
    "rolling_friction",
    "stiffness",
    "damping",
    "trajectory_every",
];

/// A longer run is taken for a mistake.
const MOST_STEPS: u64 = 1_000_000_000;

/// The settings of a recipe that is silent about them, as `docs/scenes.md` lists them.
mod default {
    pub const SEED: u64 = 1;
    /// In seconds.
    pub const STEP: f64 = 0.01;
    pub const DURATION: f64 = 1.0;
    /// In m/s², along −z.
    pub const GRAVITY: f64 = 9.81;
    pub const FRICTION: f64 = 0.5;
    /// In metres.
    pub const ENVELOPE: f64 = 0.01;
    pub const MAX_ITERATIONS: u64 = 100;
    pub const TOLERANCE: f64 = 1e-8;
    /// The midpoint rule, for Moreau's scheme.
    pub const THETA: f64 = 0.5;
    pub const STABILIZATION_FACTOR: f64 = 0.2;
    /// In m/s.
    pub const RECOVERY_SPEED: f64 = 0.6;
    pub const POSITION_ITERATIONS: u64 = 50;
    /// In degrees. A planar scene is seen head-on.
    pub const AZIMUTH: f64 = 25.0;
    pub const ELEVATION: f64 = 18.0;
}

/// The scene of a recipe's document. Each of its `parameters` takes the last of the `values` that
/// has its key, if any does.
pub(super) fn read_scene(root: &Node, parameters: &[Node], values: &[Node]) -> Result<Scene> {
    let is_planar = root.read_or("planar", false, Node::flag)?;
    let space = if is_planar {
        Space::Planar
    } else {
        Space::Spatial
    };
    let mut scope = Scope::new(space);
    let seed = scope.count_or(root, "seed", default::SEED, LARGEST_COUNT)?;
    scope.define("seed", seed as f64);
    for declared in parameters {
        let key = declared.key.as_str();
        if SETTING_KEYS.contains(&key) && !SETTINGS_THAT_NAME_PARAMETERS.contains(&key) {
            return Err(
                declared.error("this is a setting of every scene; move it above [parameters]")
            );
        }
        let given = values.iter().rfind(|value| value.key == declared.key);
        scope.declare(declared, given)?;
    }

    let integration = read_integration(root, &scope)?;
    let longest = integration.step * MOST_STEPS as f64;
    let duration = scope.within_or(root, "duration", default::DURATION, 0.0..=longest)?;
    let plain = Surface {
        friction: default::FRICTION,
        ..Surface::default()
    };
    let surface = read_surface(root, &scope, plain)?;
    let view = read_view(root, &scope)?;
    let steps_in_duration = (duration / integration.step).round() as u64;
    let steps = scope.count_or(root, "steps", steps_in_duration, MOST_STEPS)?;
    let max_iterations =
        scope.count_or(root, "max_iter", default::MAX_ITERATIONS, LARGEST_COUNT)?;
    let tolerance = scope.non_negative_or(root, "tolerance", default::TOLERANCE)?;
    let law = read_law(root, &scope, integration.scheme)?;

    let trajectory_every = scope.count_or(root, "trajectory_every", 0, MOST_STEPS)?;
    let mut builder = WorldBuilder::new(scope.space, surface, seed);
    builder.add_scene(root, &scope)?;
    Ok(Scene {
        world: builder.world,
        integration,
        recyclers: builder.recyclers,
        steps,
        max_iterations,
        tolerance,
        law,
        view,
        trajectory_every: (trajectory_every > 0).then_some(trajectory_every),
    })
}

fn read_integration(root: &Node, scope: &Scope) -> Result<IntegrationParameters> {
    let scheme = scope.variant_or(root, "scheme", IntegrationScheme::Plastic)?;
    // Below ½ the θ-method is unstable.
    let mut theta = scope.within_or(root, "theta", default::THETA, 0.5..=1.0)?;
    let restitution = scope.within_or(root, "restitution", 0.0, 0.0..=1.0)?;
    if scheme == IntegrationScheme::Plastic {
        if restitution > 0.0 {
            refuse_without_moreau(root, "restitution")?;
        }
        if theta < 1.0 {
            refuse_without_moreau(root, "theta")?;
        }
        theta = 1.0;
    }

    let default_gravity = Vector::new(0.0, 0.0, -default::GRAVITY);

    Ok(IntegrationParameters {
        step: scope.positive_or(root, "step", default::STEP)?,
        gravity: root.read_or("gravity", default_gravity, |node| scope.vector(node))?,
        envelope: scope.non_negative_or(root, "envelope", default::ENVELOPE)?,
        lookahead: root.read_or("lookahead", true, Node::flag)?,
        scheme,
        theta,
        restitution,
        stabilization: scope.variant_or(root, "stabilization", Stabilization::Split)?,
        stabilization_factor: scope.within_or(
            root,
            "stabilization_factor",
            default::STABILIZATION_FACTOR,
            0.0..=1.0,
        )?,
        recovery_speed: scope.non_negative_or(root, "recovery_speed", default::RECOVERY_SPEED)?,
        position_iterations: scope.count_or(
            root,
            "position_iterations",
            default::POSITION_ITERATIONS,
            LARGEST_COUNT,
        )?,
        warm_start: root.read_or("warm_start", true, Node::flag)?,
    })
}

/// Fails if the recipe has this key, which the plastic scheme would ignore.
fn refuse_without_moreau(root: &Node, key: &str) -> Result<()> {
    match root.get(key) {
        Some(node) => Err(node.error("this needs Moreau's scheme; also set scheme = \"moreau\"")),
        None => Ok(()),
    }
}

fn read_law(root: &Node, scope: &Scope, scheme: IntegrationScheme) -> Result<Option<Law>> {
    if let Some(node) = root.get("law") {
        return Ok(Some(scope.variant(node)?));
    }
    match scheme {
        IntegrationScheme::Plastic => Ok(None),
        // Without gaps in b, the relaxed law's lift-off would make sliding bodies hop.
        IntegrationScheme::Moreau => Ok(Some(Law::Coulomb)),
    }
}

fn read_view(root: &Node, scope: &Scope) -> Result<View> {
    let mut view = View {
        azimuth: 0.0,
        elevation: 0.0,
        cutaway: false,
    };
    if let Some(angles) = root.get("view") {
        let [azimuth, elevation] = angles.items() else {
            return Err(angles.error("expected [azimuth, elevation] in degrees"));
        };
        view.azimuth = scope.number(azimuth)?.to_radians();
        view.elevation = scope.within(elevation, -90.0..=90.0)?.to_radians();
    } else if scope.space == Space::Spatial {
        view.azimuth = default::AZIMUTH.to_radians();
        view.elevation = default::ELEVATION.to_radians();
    }
    view.cutaway = root.read_or("cutaway", false, Node::flag)?;
    Ok(view)
}

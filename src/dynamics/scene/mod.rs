//! Scenes: TOML recipes for a world and its stepper. `docs/scenes.md` describes the format.

mod builder;
mod fill;
mod prototype;
mod scope;

use std::path::Path;

use builder::Builder;
use scope::Scope;

use super::Vector;
use super::recycle::Recycler;
use super::rules::{Rules, Scheme, Stabilization};
use super::world::World;
use crate::common::document::Node;
use crate::common::limits::LARGEST_TOML;
use crate::common::{Error, Result, invalid, suggestion, text};
use crate::problems::Law;
use crate::solvers::{Contender, Settings};

const VERSION: u32 = 1;
const MOST_STEPS: u64 = 1_000_000_000;

/// The keys that `--set` can change besides a scene's own parameters.
const SETTINGS: &[&str] = &[
    "step",
    "steps",
    "duration",
    "seed",
    "gravity",
    "friction",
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
];
const STRUCTURE: &[&str] = &[
    "version",
    "summary",
    "planar",
    "parameters",
    "body",
    "joint",
    "assembly",
];

macro_rules! recipes {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../../../datasets/scenes/", $name, ".toml")))),+] };
}

/// The built-in scenes, each with its text.
pub(crate) const RECIPES: &[(&str, &str)] = recipes!(
    "sphere-stack",
    "brazil-nut",
    "forklift",
    "hourglass",
    "pebble-bed",
    "masonry",
    "ellipse",
    "cannonballs",
    "brazil-nut-2d",
    "sliding-ball",
    "incline"
);

#[derive(Clone)]
pub(crate) struct Scene {
    pub world: World,
    pub(super) rules: Rules,
    pub(super) recyclers: Vec<Recycler>,
    pub steps: u64,
    /// The defaults of `--max-iter` and `--tol`, and of `--law`.
    max_iterations: u64,
    tolerance: f64,
    pub law: Option<Law>,
    pub view: View,
}

impl Scene {
    /// The limits of each step. A recipe's are meant for solvers that can be cut short.
    pub fn settings(&self, contender: &Contender) -> Settings {
        let limited = Settings {
            max_iterations: self.max_iterations,
            tolerance: self.tolerance,
            ..Settings::default()
        };
        if contender.solver.approximates() {
            limited
        } else {
            Settings::default()
        }
    }
}

/// How pictures show a scene. Angles are in radians; with both zero, x points right and z up.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub azimuth: f64,
    pub elevation: f64,
    /// Whether to leave out the near half of each fill.
    pub cutaway: bool,
}

/// A scene's text, before its parameters are fixed.
#[derive(Clone)]
pub(crate) struct Recipe {
    /// A built-in name or a path.
    pub name: String,
    pub text: String,
    root: Node,
}

impl Recipe {
    /// A file, or else a built-in scene.
    pub fn find(name: &str) -> Result<Self> {
        let path = Path::new(name);
        let text = match RECIPES.iter().find(|(known, _)| *known == name) {
            Some((_, text)) if !path.is_file() => (*text).to_owned(),
            _ if path.exists() || path.extension().is_some() => {
                text::read_within(path, LARGEST_TOML)?
            }
            _ => {
                let known: Vec<&str> = RECIPES.iter().map(|(name, _)| *name).collect();
                return Err(Error::file(
                    path,
                    format!("no such file or scene; {}", suggestion(name, &known)),
                ));
            }
        };
        Self::parse(name, text)
    }

    /// Every built-in scene.
    pub fn all_built_in() -> Result<Vec<Self>> {
        RECIPES
            .iter()
            .map(|(name, _)| Self::built_in(name))
            .collect()
    }

    /// A built-in scene, whatever files there are.
    pub fn built_in(name: &str) -> Result<Self> {
        let found = RECIPES.iter().find(|(known, _)| *known == name);
        let (_, text) =
            found.ok_or_else(|| Error::file(Path::new(name), "no such built-in scene"))?;
        Self::parse(name, (*text).to_owned())
    }

    /// Whether [`Self::find`] takes this file in place of a built-in scene.
    pub fn is_hidden_by(path: &Path) -> bool {
        path.is_file() && RECIPES.iter().any(|(name, _)| path.as_os_str() == *name)
    }

    pub fn parse(name: &str, text: String) -> Result<Self> {
        let checked = Node::parse(&text).and_then(|root| {
            root.check_version(VERSION)?;
            root.check_keys(&[SETTINGS, STRUCTURE].concat())
                .map(|()| root)
        });
        Ok(Self {
            name: name.to_owned(),
            root: checked.map_err(|error| error.in_file(Path::new(name)))?,
            text,
        })
    }

    pub fn summary(&self) -> &str {
        self.root
            .get("summary")
            .and_then(|node| node.text().ok())
            .unwrap_or_default()
    }

    pub fn parameters(&self) -> &[Node] {
        self.root.get("parameters").map_or(&[], Node::entries)
    }

    /// The scene with these `KEY=VALUE` changes.
    pub fn scene(&self, changes: &[impl AsRef<str>]) -> Result<Scene> {
        self.build(changes)
            .map_err(|error| error.in_file(Path::new(&self.name)))
    }

    fn build(&self, changes: &[impl AsRef<str>]) -> Result<Scene> {
        let (mut root, mut given) = (self.root.clone(), Vec::new());
        let parameters: Vec<&str> = self
            .parameters()
            .iter()
            .map(|parameter| parameter.key.as_str())
            .collect();
        for change in changes.iter().map(AsRef::as_ref) {
            let (key, value) = change
                .split_once('=')
                .ok_or_else(|| invalid!("--set {change}: write KEY=VALUE"))?;
            let node = Node::from_argument(key.trim(), value.trim());
            match node.key.as_str() {
                key if parameters.contains(&key) => given.push(node),
                // The newer of the two ways to give the length counts.
                "steps" | "duration" => {
                    root.remove("steps");
                    root.set(node);
                }
                key if SETTINGS.contains(&key) => root.set(node),
                key => {
                    return Err(node.error(format!(
                        "the scene has no such key; {}",
                        suggestion(key, &[&parameters, SETTINGS].concat())
                    )));
                }
            }
        }
        let mut scope = Scope::new(root.read_or("planar", false, Node::flag)?);
        let seed = root.read_or("seed", 1, |node| scope.count(node, 1 << 53))?;
        scope.define("seed", seed as f64);
        for declared in self.parameters() {
            if SETTINGS.contains(&declared.key.as_str()) {
                return Err(
                    declared.error("this is a setting of every scene; move it above [parameters]")
                );
            }
            scope.declare(
                declared,
                given.iter().rfind(|node| node.key == declared.key),
            )?;
        }
        let rules = read_rules(&root, &scope)?;
        let duration = root.read_or("duration", 1.0, |node| {
            scope.within(node, 0.0, rules.step * MOST_STEPS as f64)
        })?;
        let friction = root.read_or("friction", 0.5, |node| {
            scope.within(node, 0.0, f64::INFINITY)
        })?;
        let view = root.read_or(
            "view",
            if scope.planar { [0.0; 2] } else { [25.0, 18.0] },
            |node| match node.items() {
                [azimuth, elevation] => Ok([
                    scope.number(azimuth)?,
                    scope.within(elevation, -90.0, 90.0)?,
                ]),
                _ => Err(node.error("expected [azimuth, elevation] in degrees")),
            },
        )?;
        let cutaway = root.read_or("cutaway", false, Node::flag)?;
        let view = View {
            azimuth: view[0].to_radians(),
            elevation: view[1].to_radians(),
            cutaway,
        };
        let steps = root.read_or("steps", (duration / rules.step).round() as u64, |node| {
            scope.count(node, MOST_STEPS)
        })?;
        let max_iterations = root.read_or("max_iter", 100, |node| scope.count(node, 1 << 53))?;
        let tolerance = root.read_or("tolerance", 1e-8, |node| {
            scope.within(node, 0.0, f64::INFINITY)
        })?;
        // Without gaps in b, the relaxed law's lift-off would make sliding bodies hop.
        let law = root.read_or(
            "law",
            (rules.scheme == Scheme::Moreau).then_some(Law::Coulomb),
            |node| scope.variant(node).map(Some),
        )?;
        let Builder {
            world, recyclers, ..
        } = Builder::build(&root, &scope, friction, seed)?;
        Ok(Scene {
            world,
            rules,
            recyclers,
            steps,
            max_iterations,
            tolerance,
            law,
            view,
        })
    }
}

fn read_rules(root: &Node, scope: &Scope) -> Result<Rules> {
    let within = |key: &str, default: f64, low: f64, high: f64| {
        root.read_or(key, default, |node| scope.within(node, low, high))
    };
    let scheme = root.read_or("scheme", Scheme::Plastic, |node| scope.variant(node))?;
    let (theta, restitution) = (
        within("theta", 0.5, 0.5, 1.0)?,
        within("restitution", 0.0, 0.0, 1.0)?,
    );
    let unused = root
        .get("restitution")
        .filter(|_| restitution > 0.0)
        .or(root.get("theta").filter(|_| theta < 1.0));
    if let Some(node) = unused.filter(|_| scheme == Scheme::Plastic) {
        return Err(node.error("this needs Moreau's scheme; also set scheme = \"moreau\""));
    }
    Ok(Rules {
        step: root.read_or("step", 0.01, |node| scope.positive(node))?,
        gravity: root.read_or("gravity", Vector::new(0.0, 0.0, -9.81), |node| {
            scope.vector(node)
        })?,
        envelope: within("envelope", 0.01, 0.0, f64::INFINITY)?,
        lookahead: root.read_or("lookahead", true, Node::flag)?,
        scheme,
        theta: if scheme == Scheme::Plastic {
            1.0
        } else {
            theta
        },
        restitution,
        stabilization: root.read_or(
            "stabilization",
            if scheme == Scheme::Plastic {
                Stabilization::Full
            } else {
                Stabilization::None
            },
            |node| scope.variant(node),
        )?,
        stabilization_factor: within("stabilization_factor", 0.2, 0.0, 1.0)?,
        recovery_speed: within("recovery_speed", 0.6, 0.0, f64::INFINITY)?,
        position_iterations: root
            .read_or("position_iterations", 50, |node| scope.count(node, 1 << 53))?,
        warm_start: root.read_or("warm_start", true, Node::flag)?,
    })
}

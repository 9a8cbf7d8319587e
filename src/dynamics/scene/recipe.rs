//! A scene's text, where it is found, and the changes that `--set` makes to it.

use std::path::Path;

use super::Scene;
use super::settings::{SETTING_KEYS, read_scene};
use crate::common::document::Node;
use crate::common::limits::LARGEST_TOML;
use crate::common::{Error, Result, invalid, suggestion, text};

/// The newest version of the format.
const VERSION: u32 = 1;

/// The keys at the top of a recipe that `--set` cannot change.
const STRUCTURE_KEYS: &[&str] = &[
    "version",
    "summary",
    "planar",
    "parameters",
    "body",
    "joint",
    "assembly",
];

/// A built-in scene's name and text.
macro_rules! embedded {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../../datasets/scenes/", $name, ".toml")),
        )
    };
}

/// The built-in scenes' texts, by name.
const RECIPES: &[(&str, &str)] = &[
    embedded!("sphere-stack"),
    embedded!("brazil-nut"),
    embedded!("forklift"),
    embedded!("hourglass"),
    embedded!("pebble-bed"),
    embedded!("masonry"),
    embedded!("ellipse"),
    embedded!("cannonballs"),
    embedded!("brazil-nut-2d"),
    embedded!("sliding-ball"),
    embedded!("incline"),
];

fn built_in_text(name: &str) -> Option<&'static str> {
    let (_, text) = RECIPES.iter().find(|(known, _)| *known == name)?;
    Some(text)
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
        if built_in_text(name).is_some() && !path.is_file() {
            return Self::built_in(name);
        }
        if path.exists() || path.extension().is_some() {
            return Self::parse(name, text::read_within(path, LARGEST_TOML)?);
        }
        let known: Vec<&str> = RECIPES.iter().map(|(known, _)| *known).collect();
        let fix = suggestion(name, &known);
        Err(Error::file(path, format!("no such file or scene; {fix}")))
    }

    /// A built-in scene, whatever files there are.
    pub fn built_in(name: &str) -> Result<Self> {
        match built_in_text(name) {
            Some(text) => Self::parse(name, text.to_owned()),
            None => Err(Error::file(Path::new(name), "no such built-in scene")),
        }
    }

    /// Every built-in scene.
    pub fn all_built_in() -> Result<Vec<Self>> {
        RECIPES
            .iter()
            .map(|(name, _)| Self::built_in(name))
            .collect()
    }

    /// Whether [`Self::find`] takes this file in place of a built-in scene.
    pub fn is_hidden_by(path: &Path) -> bool {
        path.is_file() && path.to_str().and_then(built_in_text).is_some()
    }

    /// The recipe of this text. Only its outermost keys are checked here, and the rest by
    /// [`Self::scene`].
    pub fn parse(name: &str, text: String) -> Result<Self> {
        let root = parse_root(&text).map_err(|error| error.in_file(Path::new(name)))?;
        Ok(Self {
            name: name.to_owned(),
            text,
            root,
        })
    }

    /// The recipe's line about itself; empty if it has none.
    pub fn summary(&self) -> &str {
        match self.root.get("summary") {
            Some(summary) => summary.text().unwrap_or_default(),
            None => "",
        }
    }

    /// The entries of `[parameters]`, in order.
    pub fn parameters(&self) -> &[Node] {
        self.root.get("parameters").map_or(&[], Node::entries)
    }

    /// The scene with these `KEY=VALUE` changes.
    pub fn scene(&self, changes: &[impl AsRef<str>]) -> Result<Scene> {
        self.changed_scene(changes)
            .map_err(|error| error.in_file(Path::new(&self.name)))
    }

    fn changed_scene(&self, changes: &[impl AsRef<str>]) -> Result<Scene> {
        let parameter_keys: Vec<&str> = self.parameters().iter().map(|node| &*node.key).collect();
        let mut root = self.root.clone();
        let mut parameter_values = Vec::new();
        for change in changes {
            let node = parse_change(change.as_ref())?;
            let key = node.key.as_str();
            if parameter_keys.contains(&key) {
                parameter_values.push(node);
            } else if SETTING_KEYS.contains(&key) {
                // `steps` wins over `duration`, but of two changes to the length the later counts.
                if key == "duration" {
                    root.remove("steps");
                }
                root.set(node);
            } else {
                let fix = suggestion(key, &[&parameter_keys, SETTING_KEYS].concat());
                return Err(node.error(format!("the scene has no such key; {fix}")));
            }
        }
        read_scene(&root, self.parameters(), &parameter_values)
    }
}

fn parse_root(text: &str) -> Result<Node> {
    let root = Node::parse(text)?;
    root.check_version(VERSION)?;
    root.check_keys(&[SETTING_KEYS, STRUCTURE_KEYS].concat())?;
    Ok(root)
}

fn parse_change(change: &str) -> Result<Node> {
    match change.split_once('=') {
        Some((key, value)) => Ok(Node::from_argument(key.trim(), value.trim())),
        None => Err(invalid!("--set {change}: write KEY=VALUE")),
    }
}

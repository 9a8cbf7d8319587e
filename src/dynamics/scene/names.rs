//! The names of bodies and groups: within the scene, or within one copy of an assembly.

use std::collections::HashMap;
use std::ops::Range;

use crate::common::document::Node;
use crate::common::{Result, suggestion};
use crate::dynamics::world::{GROUND_BODY, GROUND_NAME};

/// What a name stands for.
#[derive(Clone, Copy)]
enum NamedBodies {
    /// The body with this index.
    One(usize),
    Several,
}

pub(super) struct Namespace<'a> {
    /// For an assembly, the scene's names. Its joints see those bodies too.
    outer: Option<&'a Namespace<'a>>,
    bodies: HashMap<String, NamedBodies>,
    pub groups: HashMap<String, u32>,
}

impl<'a> Namespace<'a> {
    /// A scene's names, of which the ground's is the first.
    pub fn of_scene() -> Self {
        let ground = (GROUND_NAME.to_owned(), NamedBodies::One(GROUND_BODY));
        Self {
            outer: None,
            bodies: HashMap::from([ground]),
            groups: HashMap::new(),
        }
    }

    pub fn of_assembly(scene: &'a Namespace<'a>) -> Self {
        Self {
            outer: Some(scene),
            bodies: HashMap::new(),
            groups: HashMap::new(),
        }
    }

    /// Gives a name to the bodies with these indices, unless it is empty.
    pub fn name_bodies(&mut self, name: &str, indices: Range<usize>) {
        if name.is_empty() {
            return;
        }
        let named = if indices.len() == 1 && !self.bodies.contains_key(name) {
            NamedBodies::One(indices.start)
        } else {
            NamedBodies::Several
        };
        self.bodies.insert(name.to_owned(), named);
    }

    /// The index of the one body that a value names.
    pub fn find_body(&self, node: &Node) -> Result<usize> {
        let name = node.text()?;
        match self.look_up(name) {
            Some(NamedBodies::One(index)) => Ok(index),
            Some(NamedBodies::Several) => Err(node.error(format!(
                "several bodies are named `{name}`; give each a name of its own"
            ))),
            None => {
                let fix = suggestion(name, &self.visible_names());
                Err(node.error(format!("there is no body `{name}`; {fix}")))
            }
        }
    }

    fn look_up(&self, name: &str) -> Option<NamedBodies> {
        match self.bodies.get(name) {
            Some(&named) => Some(named),
            None => self.outer?.look_up(name),
        }
    }

    /// In alphabetical order.
    fn visible_names(&self) -> Vec<&String> {
        let mut names: Vec<&String> = self.bodies.keys().collect();
        if let Some(outer) = self.outer {
            names.extend(outer.bodies.keys());
        }
        names.sort();
        names
    }
}

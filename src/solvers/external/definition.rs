//! `--external NAME=COMMAND`: a program as an entry of the registry.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::input::{ARRAYS_PLACEHOLDER, PROBLEM_PLACEHOLDER, uses};
use super::program::{ExternalProgram, SOLUTION_PLACEHOLDER};
use crate::common::{Error, Result, ensure, invalid};
use crate::solvers::Method;

/// A name and a command, as the user gave them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct External {
    pub name: String,
    /// The command, split as a shell would split it.
    pub words: Vec<String>,
    /// Where it runs; `None` for the working folder.
    pub folder: Option<PathBuf>,
}

impl External {
    pub fn new(name: &str, command: &str, folder: Option<&Path>) -> Result<Self> {
        let Some(words) = shlex::split(command) else {
            return Err(invalid!("the command has an open quote; close it"));
        };
        ensure!(
            uses(&words, SOLUTION_PLACEHOLDER),
            "the command needs {SOLUTION_PLACEHOLDER}, where it writes its answer"
        );
        ensure!(
            !(uses(&words, PROBLEM_PLACEHOLDER) && uses(&words, ARRAYS_PLACEHOLDER)),
            "{PROBLEM_PLACEHOLDER} and {ARRAYS_PLACEHOLDER} can differ in row order; keep one"
        );
        Ok(Self {
            name: name.to_owned(),
            words,
            folder: folder.map(Path::to_owned),
        })
    }

    /// A method that takes any option, and passes it on to the program.
    pub fn method(&self) -> Method {
        let external = self.clone();
        let method = Method::new(&self.name, "An external program", move |options| {
            Ok(Box::new(ExternalProgram {
                words: external.words.clone(),
                folder: external.folder.clone(),
                options: options.rest(),
            }))
        });
        method.without_device()
    }
}

impl FromStr for External {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, command)) = text.split_once('=') else {
            return Err(invalid!("write NAME='COMMAND {{problem}} {{solution}}'"));
        };
        Self::new(name.trim(), command, None)
    }
}

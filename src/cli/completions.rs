//! `conebench completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, Console, Exit};
use crate::common::Result;

#[derive(Args)]
#[command(after_help = "For this shell only, in bash: source <(conebench completions bash)")]
pub(super) struct Completions {
    /// The shell that the script is for
    shell: Shell,
}

impl Completions {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command(),
            "conebench",
            &mut script,
        );
        console
            .print(&String::from_utf8_lossy(&script))
            .map(|()| Exit::Done)
    }
}

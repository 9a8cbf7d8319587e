//! `conebench completions`.

use clap::Args;
use clap_complete::Shell;

use super::console::{Console, Exit};
use crate::common::Result;

#[derive(Args)]
#[command(after_help = "For this shell only, in bash: source <(conebench completions bash)")]
pub(super) struct CompletionsArgs {
    /// The shell that the script is for
    shell: Shell,
}

impl CompletionsArgs {
    /// `program` describes the whole command line.
    pub fn run(self, mut program: clap::Command, console: &Console) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "conebench", &mut script);
        console.print(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}

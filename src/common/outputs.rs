//! Checks, before the work begins, that its output can be written and replaces no input.

use std::path::Path;

use super::{Error, Result, atomic};

/// The files of a report that a command can also take as its input.
const REPORT_FILES: [&str; 2] = ["results.json", "simulation.json"];

/// Fails unless `output` can be written and is none of the inputs.
pub(crate) fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if let Ok(existing) = output.canonicalize() {
        for input in inputs {
            if input.canonicalize().is_ok_and(|input| input == existing) {
                return Err(Error::file(
                    output,
                    "is also an input; write to another file",
                ));
            }
        }
    }
    atomic::check_writable(output)
}

/// Fails unless a report can be written to `folder`, and its JSON would replace none of the inputs.
pub(crate) fn check_report_folder<'a>(
    folder: &Path,
    inputs: impl IntoIterator<Item = &'a Path> + Clone,
) -> Result<()> {
    atomic::check_folder(folder)?;
    for name in REPORT_FILES {
        let earlier = folder.join(name);
        if earlier.exists() {
            check_output(&earlier, inputs.clone())?;
        }
    }
    Ok(())
}

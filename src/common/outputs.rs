//! Checks, before the work begins, that its output can be written and replaces no input.

use std::path::Path;

use super::{Error, Result, atomic};

/// Fails unless `output` can be written and is none of the inputs.
pub(crate) fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let place = output.canonicalize().ok();
    if place.is_some()
        && inputs
            .into_iter()
            .any(|input| input.canonicalize().ok() == place)
    {
        return Err(Error::file(
            output,
            "is also an input; write to another file",
        ));
    }
    atomic::check_writable(output)
}

/// Fails unless a report can be written to `folder`, and its JSON would replace none of the inputs.
pub(crate) fn check_report_folder<'a>(
    folder: &Path,
    inputs: impl IntoIterator<Item = &'a Path> + Clone,
) -> Result<()> {
    atomic::check_folder(folder)?;
    let mut earlier = ["results.json", "simulation.json"]
        .into_iter()
        .map(|name| folder.join(name))
        .filter(|path| path.exists());
    earlier.try_for_each(|path| check_output(&path, inputs.clone()))
}

//! Writes a figure for a paper: the image, its data and its pgfplots source.

use std::path::{Path, PathBuf};

use crate::charts::plot::{Figure, PGFPLOTS_START, POINTS_CSV_START, pdf, raster};
use crate::common::outputs::check_output;
use crate::common::{Result, atomic, ensure, invalid};
use crate::harness::Observer;
use crate::problems::formats::extension;

/// 600 dots per inch, since a millimetre-sized SVG is read at 96.
const PNG_ZOOM: f32 = 6.25;

/// The files beside a figure's image.
pub(super) struct FigureFiles {
    pub data: PathBuf,
    pub pgfplots: Option<PathBuf>,
}

/// Writes `image` in the format that its name asks for, and replaces no file that is not a plot's.
pub(super) fn write_figure(
    figure: &Figure,
    image: &Path,
    inputs: &[PathBuf],
    observer: &dyn Observer,
) -> Result<FigureFiles> {
    let format = extension(image);
    let bytes = match format.as_str() {
        "svg" => figure.svg()?.into_bytes(),
        "png" => raster::png(&figure.svg()?, &figure.font, PNG_ZOOM)?,
        "pdf" => pdf::pdf(&figure.svg()?, &figure.font)?,
        "tex" => {
            check_replaceable(image, PGFPLOTS_START.as_bytes(), "a plot")?;
            figure.pgfplots().into_bytes()
        }
        _ => {
            let name = image.display();
            return Err(invalid!(
                "cannot write {name}; end the name in .svg, .png, .pdf or .tex"
            ));
        }
    };
    let data = image.with_extension("csv");
    for output in [image, &data] {
        check_output(output, inputs.iter().map(PathBuf::as_path))?;
    }
    check_replaceable(&data, POINTS_CSV_START, "a plot's data")?;
    atomic::write(image, &bytes)?;
    atomic::write(&data, &figure.csv()?)?;

    let mut pgfplots = None;
    if format == "pdf" {
        let source = image.with_extension("tex");
        if is_replaceable(&source, PGFPLOTS_START.as_bytes()) {
            atomic::write(&source, figure.pgfplots().as_bytes())?;
            pgfplots = Some(source);
        } else {
            let name = source.display();
            observer.warn(&format!(
                "{name} is not a plot, so the pgfplots source was not written"
            ));
        }
    }
    Ok(FigureFiles { data, pgfplots })
}

/// Whether there is no such file, or one that starts as this program's do.
fn is_replaceable(path: &Path, start: &[u8]) -> bool {
    std::fs::read(path)
        .ok()
        .is_none_or(|earlier| earlier.starts_with(start))
}

/// `what` says what such a file would be.
pub(super) fn check_replaceable(path: &Path, start: &[u8], what: &str) -> Result<()> {
    ensure!(
        is_replaceable(path, start),
        "{} is not {what}, and would be replaced; pick another name for --out",
        path.display()
    );
    Ok(())
}

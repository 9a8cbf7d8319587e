//! Runs the friction study over all problems, and writes its report.

use std::path::{Path, PathBuf};

use super::findings::FrictionStudy;
use super::plan::FrictionPlan;
use super::set_contacts::{check_has_pyramids, set_contact_warnings};
use super::{errors, motions, onset, problem_sections, sliding_contact, summary};
use crate::charts::Page;
use crate::common::{Error, Result, atomic, text};
use crate::dynamics::Scene;
use crate::harness::Bench;
use crate::harness::results::FILE_NAME;
use crate::harness::source::Source;
use crate::problems::ProblemFile;

impl FrictionStudy {
    /// The report's parts on the problems as HTML, to stand within another page, such as a
    /// notebook.
    pub fn html(&self) -> Result<String> {
        let mut page = Page::new("");
        summary::add_to(&mut page, self);
        problem_sections::add_to(&mut page, self);
        page.fragment()
    }
}

/// The study rests on `auto` and `lemke`, whichever solvers the caller's bench offers.
fn with_built_in_solvers(bench: &Bench) -> Bench {
    Bench::default().with_cancellation(bench.cancellation().clone())
}

/// Measures the errors on each problem. One that cannot be read, or has no pyramid, is skipped.
pub(crate) fn examine_problems(
    bench: &Bench,
    sources: &[Source],
    plan: FrictionPlan,
) -> Result<FrictionStudy> {
    let solvers = with_built_in_solvers(bench);
    let mut study = FrictionStudy::new(plan);
    // The report's own experiments count as one more part.
    let parts = sources.len() as u64 + 1;
    for (done, source) in (0..).zip(sources) {
        bench.cancellation().check()?;
        let name = source.name();
        bench.observer().progress(done, parts, &name);
        match read_for_study(bench, source) {
            Ok(file) => {
                let errors = errors::examine(&solvers, name, &file, &study.plan)?;
                study.problems.push(errors);
            }
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => {
                bench.observer().skip(&error);
                study.skipped.push(format!("{name}: {}", error.cause()));
            }
        }
    }
    Ok(study)
}

/// The problem, with warnings of what the study leaves out of it.
fn read_for_study(bench: &Bench, source: &Source) -> Result<ProblemFile> {
    let name = source.name();
    let mut file = source.read(bench)?;
    check_has_pyramids(&file.problem).map_err(|error| error.in_file(Path::new(&name)))?;
    for warning in set_contact_warnings(&file.problem) {
        bench.observer().warn(&format!("{name}: {warning}"));
        file.warnings.push(warning);
    }
    Ok(file)
}

/// Does the page's own experiments, among them the trajectories of `scene`, and writes the page and
/// `results.json`. Returns the page's path.
pub(crate) fn write_report(
    bench: &Bench,
    study: &FrictionStudy,
    scene: &Scene,
    folder: &Path,
) -> Result<PathBuf> {
    let done = (study.problems.len() + study.skipped.len()) as u64;
    bench
        .observer()
        .progress(done, done + 1, "single contacts and whole motions");
    let solvers = with_built_in_solvers(bench);

    let mut page = Page::new("Cone against pyramid");
    summary::add_to(&mut page, study);
    page.section("One sliding contact");
    sliding_contact::add_to(&mut page, &solvers)?;
    page.section("Whole motions");
    onset::add_to(&mut page, &solvers, study.plan.jobs)?;
    motions::add_thrown_block(&mut page, &solvers, study.plan.jobs)?;
    motions::add_drift(&mut page, &solvers, scene, &study.plan)?;
    problem_sections::add_to(&mut page, study);

    atomic::create_folder(folder)?;
    let json = text::readable_json(study)?;
    atomic::write(&folder.join(FILE_NAME), json.as_bytes())?;
    page.write(folder)
}

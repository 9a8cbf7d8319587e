//! The frozen problems that the binary carries. `datasets/README.md` says how they were made.

use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::common::{Result, invalid};
use crate::problems::ProblemFile;

/// A built-in problem.
pub(crate) struct Dataset {
    pub name: &'static str,
    pub summary: &'static str,
    /// The bytes of its file.
    content: &'static [u8],
}

/// The plain problems, which every solver takes. A command that is given no problem runs on these.
pub(crate) const DEFAULT_DATASETS: &[Dataset] = &[
    Dataset::SPHERE_STACK,
    Dataset {
        name: "brazil-nut",
        summary: "801 spheres pressed together by a rising floor (Renouf & Acary 2006, Figure 2)",
        content: include_bytes!("../../datasets/brazil-nut.hdf5"),
    },
    Dataset {
        name: "forklift",
        summary: "A forklift in a bend with a pallet on its forks: contacts, joints and motors \
            (Tasora & Anitescu 2011, §6.1)",
        content: include_bytes!("../../datasets/forklift.hdf5"),
    },
];

/// Plain problems from motions that were stepped under Coulomb's law, at a time when much slides.
pub(crate) const COULOMB_DATASETS: &[Dataset] = &[
    Dataset {
        name: "sphere-stack-coulomb",
        summary: "220 spheres that slide into place as they land, stepped under Coulomb's law",
        content: include_bytes!("../../datasets/sphere-stack-coulomb.hdf5"),
    },
    Dataset {
        name: "brazil-nut-coulomb",
        summary: "301 spheres that a rising floor pushes along the walls, stepped under \
                  Coulomb's law",
        content: include_bytes!("../../datasets/brazil-nut-coulomb.hdf5"),
    },
    Dataset {
        name: "forklift-coulomb",
        summary: "A forklift that skids in a bend on a wet floor, stepped under Coulomb's law",
        content: include_bytes!("../../datasets/forklift-coulomb.hdf5"),
    },
];

/// One small problem for each of compliance, bounded rows and the kinds of friction set.
const WIDER_DATASETS: &[Dataset] = &[
    Dataset {
        name: "soft-tower",
        summary: "8 boxes on compliant contacts, each twice as heavy as the one below",
        content: include_bytes!("../../datasets/soft-tower.json"),
    },
    Dataset {
        name: "robot-arm",
        summary: "A planar arm on a table, with torque limits and joint friction as bounded rows",
        content: include_bytes!("../../datasets/robot-arm.json"),
    },
    Dataset {
        name: "spinning-pile",
        summary: "14 spinning balls in a pile, with torsional friction",
        content: include_bytes!("../../datasets/spinning-pile.json"),
    },
    Dataset {
        name: "rolling-pile",
        summary: "14 balls in a pile on a slope, with rolling friction",
        content: include_bytes!("../../datasets/rolling-pile.json"),
    },
    Dataset {
        name: "brushed-floor",
        summary: "8 boxes that slide in different directions on anisotropic ground",
        content: include_bytes!("../../datasets/brushed-floor.json"),
    },
];

impl Dataset {
    pub const SPHERE_STACK: Self = Self {
        name: "sphere-stack",
        summary: "220 spheres settled in a box, at t = 5 s (Tasora & Anitescu 2011, §6.2)",
        content: include_bytes!("../../datasets/sphere-stack.hdf5"),
    };

    pub fn all() -> impl Iterator<Item = &'static Self> {
        DEFAULT_DATASETS
            .iter()
            .chain(WIDER_DATASETS)
            .chain(COULOMB_DATASETS)
    }

    pub fn named(name: &Path) -> Option<&'static Self> {
        Self::all().find(|dataset| name.as_os_str() == dataset.name)
    }

    pub fn load(&self) -> Result<ProblemFile> {
        let file = self.unpack().map_err(|error| {
            invalid!(
                "cannot unpack {} ({error}); set TMPDIR to a writable folder",
                self.name
            )
        })?;
        ProblemFile::read(file.path())
    }

    /// The HDF5 reader takes nothing but files. A container may have no temporary folder, and then
    /// the working one serves.
    fn unpack(&self) -> std::io::Result<NamedTempFile> {
        let mut file = NamedTempFile::new().or_else(|_| NamedTempFile::new_in("."))?;
        file.write_all(self.content)?;
        Ok(file)
    }
}

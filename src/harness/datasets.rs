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
    /// The bytes of its FCLIB file.
    fclib: &'static [u8],
}

pub(crate) const DATASETS: &[Dataset] = &[
    Dataset::SPHERE_STACK,
    Dataset {
        name: "brazil-nut",
        summary: "801 spheres pressed together by a rising floor (Renouf & Acary 2006, Figure 2)",
        fclib: include_bytes!("../../datasets/brazil-nut.hdf5"),
    },
    Dataset {
        name: "forklift",
        summary: "A forklift in a bend with a pallet on its forks: contacts, joints and motors \
            (Tasora & Anitescu 2011, §6.1)",
        fclib: include_bytes!("../../datasets/forklift.hdf5"),
    },
];

impl Dataset {
    pub const SPHERE_STACK: Self = Self {
        name: "sphere-stack",
        summary: "220 spheres settled in a box, at t = 5 s (Tasora & Anitescu 2011, §6.2)",
        fclib: include_bytes!("../../datasets/sphere-stack.hdf5"),
    };

    pub fn named(name: &Path) -> Option<&'static Self> {
        DATASETS
            .iter()
            .find(|dataset| name.as_os_str() == dataset.name)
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
        file.write_all(self.fclib)?;
        Ok(file)
    }
}

//! Reads FCLIB files as people have them.

use std::path::Path;

use super::inventory::Inventory;
use super::layout::Layout;
use super::{GLOBAL, LOCAL, SYMMETRIC_PACKED, VERSION, inventory};
use crate::common::{Result, ensure, invalid};
use crate::problems::formats::hdf5::Reader;
use crate::problems::formats::raw::{ROLLING_FRICTION, RawMatrix, global_file};
use crate::problems::{Block, Problem, ProblemFile, Solution, SparseMatrix, Triplet};

pub(in crate::problems::formats) fn read(path: &Path) -> Result<ProblemFile> {
    Reader::with(path, |file| {
        ensure!(!file.has("fclib_global_rolling"), "{ROLLING_FRICTION}");
        let root = [LOCAL, GLOBAL].into_iter().find(|root| file.has(root));
        let root = root.ok_or_else(|| {
            invalid!("this HDF5 file is not FCLIB: it has no /{LOCAL} or /{GLOBAL} group")
        })?;
        if file.has("conebench") {
            let version = file.integer("conebench/format_version")?;
            ensure!(
                version <= VERSION,
                "format version {version} is newer than this program's; upgrade conebench"
            );
        }
        let source = Source { file, root };
        let (blocks, layout) = source.blocks()?;
        let inventory = inventory::check(file, root)?;
        let mut read = if root == LOCAL {
            source.local(blocks, &layout, &inventory)?
        } else {
            source.global(blocks, &layout)?
        };
        read.warnings.extend(inventory.warning());
        if root == LOCAL && file.has(GLOBAL) {
            read.warnings.push(format!(
                "it holds two problems; /{LOCAL} was read, and /{GLOBAL} was not"
            ));
        }
        if read.problem.rows() > 0
            && read
                .problem
                .free_velocities()
                .iter()
                .all(|&value| value == 0.0)
        {
            read.warnings.push(
                "the free velocities are all zero, which is also how a dataset reads that was never written".to_owned(),
            );
        }
        source.extras(&layout, &mut read);
        Ok(read)
    })
}

struct Source<'a> {
    file: &'a Reader,
    root: &'static str,
}

impl Source<'_> {
    fn vector(&self, name: &str) -> Result<Vec<f64>> {
        self.file.reals(&format!("{}/vectors/{name}", self.root))
    }

    fn matrix(&self, name: &str) -> Result<RawMatrix> {
        matrix(self.file, &format!("{}/{name}", self.root))
    }

    /// The values on the equality rows: s or b, or none.
    fn equality_vector(&self) -> Result<Vec<f64>> {
        let (matrix, vector) = if self.root == LOCAL {
            ("V", "s")
        } else {
            ("G", "b")
        };
        let coupling = format!("{}/{matrix}", self.root);
        if self.file.member(&coupling)?.is_none() || !inventory::holds_values(self.file, &coupling)
        {
            return Ok(Vec::new());
        }
        let values = self.vector(vector)?;
        ensure!(
            !values.is_empty(),
            "/{coupling} gives equality rows, but vectors/{vector} is empty"
        );
        Ok(values)
    }

    fn blocks(&self) -> Result<(Vec<Block>, Layout)> {
        let dimension = self.file.integer(&format!("{}/spacedim", self.root))?;
        ensure!(dimension != 5, "{ROLLING_FRICTION}");
        ensure!(
            matches!(dimension, 2 | 3),
            "spacedim is {dimension}; it must be 2 or 3"
        );
        let dimension = dimension as usize;
        let (friction, equalities) = (self.vector("mu")?, self.equality_vector()?.len());
        if !self.file.has("conebench/block_kinds") {
            let contacts = friction.into_iter().map(|mu| Block::contact(dimension, mu));
            let blocks: Vec<Block> = contacts
                .chain(std::iter::repeat_n(Block::Bilateral, equalities))
                .collect();
            let layout = Layout::new(&blocks, dimension);
            return Ok((blocks, layout));
        }
        let stale = || {
            invalid!(
                "/conebench/block_kinds and row_map do not fit the problem; delete them if you edited it"
            )
        };
        let mut unused = friction.iter().copied();
        let block = |code: usize| match code {
            0 => Some(Block::Bilateral),
            1 => unused
                .next()
                .filter(|&mu| mu == 0.0)
                .map(|_| Block::Unilateral),
            _ => unused
                .next()
                .filter(|_| code <= dimension)
                .map(|mu| Block::contact(code, mu)),
        };
        let blocks: Option<Vec<Block>> = indices(self.file, "conebench/block_kinds", None)?
            .into_iter()
            .map(block)
            .collect();
        let blocks = blocks.ok_or_else(stale)?;
        let layout = Layout::new(&blocks, dimension);
        let fits = (layout.friction.len(), layout.equalities) == (friction.len(), equalities)
            && layout.row_map == indices(self.file, "conebench/row_map", None)?;
        if fits {
            Ok((blocks, layout))
        } else {
            Err(stale())
        }
    }

    /// q and s, or w and b, in the problem's row order.
    fn row_vector(&self, name: &str, layout: &Layout) -> Result<Vec<f64>> {
        let values = self.vector(name)?;
        let (found, contacts, needed) =
            (values.len(), layout.friction.len(), layout.contact_rows());
        ensure!(
            found == needed,
            "vectors/{name} has {found} entries, but the {contacts} contacts in mu need {needed}"
        );
        Ok(layout.collect(&[values, self.equality_vector()?].concat()))
    }

    fn local(
        &self,
        blocks: Vec<Block>,
        layout: &Layout,
        inventory: &Inventory<'_>,
    ) -> Result<ProblemFile> {
        let free_velocities = self.row_vector("q", layout)?;
        let (contacts, equalities) = (layout.contact_rows(), layout.equalities);
        let delassus = self.matrix("W")?.with_shape(contacts, contacts)?;
        let is_mechanical = blocks.iter().any(|block| block.rows() > 1);
        let mut triangles = Vec::new();
        if delassus.is_one_triangle() {
            triangles.push("W");
        }
        let mut parts = vec![(0, 0, delassus)];
        if equalities > 0 {
            let coupling = self.matrix("V")?.with_shape(contacts, equalities)?;
            let transposed = if self.file.has("conebench/Vt") {
                matrix(self.file, "conebench/Vt")?.with_shape(equalities, contacts)?
            } else {
                coupling.transposed()
            };
            let joints = self.matrix("R")?.with_shape(equalities, equalities)?;
            if joints.is_one_triangle() {
                triangles.push("R");
            }
            parts.extend([
                (0, contacts, coupling),
                (contacts, 0, transposed),
                (contacts, contacts, joints),
            ]);
        }
        let origins = layout.origins();
        let entries = joined(&parts)
            .filter_map(|(row, column, value)| Some((origins[row]?, origins[column]?, value)));
        let rows = free_velocities.len();
        let problem = Problem::assembled(
            blocks,
            SparseMatrix::assemble(rows, rows, entries),
            free_velocities,
        )?;
        let mut read = ProblemFile::from(problem);
        for name in triangles {
            if let Some(claim) = inventory.symmetry_claim(name) {
                return Err(invalid!(
                    "{claim} speaks of symmetry, but {name} holds one triangle; store all of it, or mark it \
                     {SYMMETRIC_PACKED} to have it mirrored"
                ));
            }
            // Plain complementarity problems are often triangular, but mechanical ones are not.
            if is_mechanical {
                read.warnings.push(format!(
                    "{name} is triangular, and was not mirrored; to have it so, mark it {SYMMETRIC_PACKED}"
                ));
            }
        }
        Ok(read)
    }

    fn global(&self, blocks: Vec<Block>, layout: &Layout) -> Result<ProblemFile> {
        let (momentum, bias) = (self.vector("f")?, self.row_vector("w", layout)?);
        let dofs = momentum.len();
        let mut parts = vec![(
            0,
            0,
            self.matrix("H")?.with_shape(dofs, layout.contact_rows())?,
        )];
        if layout.equalities > 0 {
            parts.push((
                0,
                layout.contact_rows(),
                self.matrix("G")?.with_shape(dofs, layout.equalities)?,
            ));
        }
        let origins = layout.origins();
        let entries =
            joined(&parts).filter_map(|(dof, column, value)| Some((dof, origins[column]?, value)));
        global_file(
            blocks,
            self.matrix("M")?,
            &SparseMatrix::assemble(dofs, bias.len(), entries),
            momentum,
            bias,
        )
    }

    /// Texts, the solution and the guesses. The problem is good without them, so a fault only warns.
    fn extras(&self, layout: &Layout, read: &mut ProblemFile) {
        let file = self.file;
        [read.title, read.description, read.math_info] = ["title", "description", "math_info"]
            .map(|name| file.text(&format!("{}/info/{name}", self.root)));
        let impulses = |group: &str| -> Result<Vec<f64>> {
            let mut values = file.reals(&format!("{group}/r"))?;
            if layout.equalities > 0 {
                values.extend(file.reals(&format!("{group}/l"))?);
            }
            ensure!(
                values.len() == layout.file_rows(),
                "it has {} impulses for {} rows",
                values.len(),
                layout.file_rows()
            );
            Ok(layout.collect(&values))
        };
        let guesses = (1..)
            .map(|number| format!("guesses/{number}"))
            .take_while(|group| file.has(group));
        for group in file
            .has("solution")
            .then(|| "solution".to_owned())
            .into_iter()
            .chain(guesses)
        {
            match impulses(&group) {
                Ok(impulses) if group == "solution" => {
                    read.solution = Some(Solution::new(
                        impulses,
                        serde_json::from_str(&file.text("conebench/model")).ok(),
                    ));
                }
                Ok(impulses) => read.guesses.push(impulses),
                Err(error) => read.warnings.push(format!("/{group} was skipped: {error}")),
            }
        }
    }
}

/// The entries of matrices that are placed at a row and a column of a larger one.
fn joined(parts: &[(usize, usize, SparseMatrix)]) -> impl Iterator<Item = Triplet> + '_ {
    parts.iter().flat_map(|(top, left, part)| {
        part.triplets()
            .map(move |(i, j, value)| (top + i, left + j, value))
    })
}

/// The first `used` entries of a dataset as indices, or all of them. What follows may be junk.
fn indices(file: &Reader, path: &str, used: Option<usize>) -> Result<Vec<usize>> {
    let index = |value: f64| -> Result<usize> {
        ensure!(
            value >= 0.0 && value.fract() == 0.0,
            "/{path} holds {value}, but needs whole numbers from 0"
        );
        Ok(value as usize)
    };
    leading(file, path, used)?.into_iter().map(index).collect()
}

fn leading(file: &Reader, path: &str, used: Option<usize>) -> Result<Vec<f64>> {
    let mut values = file.reals(path)?;
    let used = used.unwrap_or(values.len());
    ensure!(
        values.len() >= used,
        "/{path} has {} entries, but its matrix needs {used}",
        values.len()
    );
    values.truncate(used);
    Ok(values)
}

fn is_packed(file: &Reader, group: &str) -> Result<bool> {
    let attribute = file.attribute_flag(group, SYMMETRIC_PACKED)?;
    let dataset = file.dataset_flag(&format!("{group}/{SYMMETRIC_PACKED}"))?;
    if let (Some(attribute), Some(dataset)) = (attribute, dataset) {
        ensure!(
            attribute == dataset,
            "the attribute and the dataset {SYMMETRIC_PACKED} of /{group} disagree; keep one"
        );
    }
    Ok(attribute.or(dataset).unwrap_or(false))
}

fn matrix(file: &Reader, group: &str) -> Result<RawMatrix> {
    let path = |name: &str| format!("{group}/{name}");
    let size = |name: &str| {
        usize::try_from(file.integer(&path(name))?)
            .map_err(|_| invalid!("/{group}/{name} is negative"))
    };
    let mut matrix = RawMatrix::new(&format!("/{group}"), size("m")?, size("n")?);
    let storage = file.integer(&path("nz"))?;
    let has_values = || {
        file.reals(&path("x"))
            .is_ok_and(|values| values.iter().any(|&value| value != 0.0))
    };
    ensure!(
        storage != 0 || !has_values(),
        "/{group}/nz is 0, but x holds values; give -1 (columns), -2 (rows) or the count of triplets"
    );
    // In triplets `p` holds the columns and `i` the rows, although fclib.h says the reverse.
    let outer = match storage {
        0.. => indices(file, &path("p"), Some(storage as usize))?,
        -2 | -1 => {
            let lines = if storage == -1 {
                matrix.columns
            } else {
                matrix.rows
            };
            let offsets = indices(file, &path("p"), Some(lines.saturating_add(1)))?;
            ensure!(
                offsets[0] == 0 && offsets.is_sorted(),
                "/{group}/p must start at 0 and never fall; indices start at 0"
            );
            leading(file, &path("i"), Some(offsets[lines]))?;
            offsets
                .windows(2)
                .enumerate()
                .flat_map(|(line, span)| std::iter::repeat_n(line, span[1] - span[0]))
                .collect()
        }
        _ => {
            return Err(invalid!(
                "/{group}/nz is {storage}; expected -1 (columns), -2 (rows) or a count of triplets"
            ));
        }
    };
    let used = Some(outer.len());
    for ((outer, inner), value) in outer
        .into_iter()
        .zip(indices(file, &path("i"), used)?)
        .zip(leading(file, &path("x"), used)?)
    {
        if storage == -2 {
            matrix.push(outer, inner, value)
        } else {
            matrix.push(inner, outer, value)
        }
    }
    if is_packed(file, group)? {
        ensure!(
            matrix.rows == matrix.columns,
            "/{group} is marked {SYMMETRIC_PACKED} but is not square"
        );
        matrix
            .mirror()
            .map_err(|error| invalid!("/{group} is marked {SYMMETRIC_PACKED} but {error}"))?;
    }
    Ok(matrix)
}

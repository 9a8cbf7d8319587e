//! A problem as NumPy arrays in one `.npz` file, for external programs. `docs/own-solver.md` lists
//! the arrays.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use npyz::{AutoSerialize, DType, WriteOptions, WriterBuilder};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::row_laws::RowLaws;
use crate::common::{Error, Result};
use crate::problems::{Problem, SparseMatrix};

/// N is stored under the names that `scipy.sparse.load_npz` reads.
pub(crate) fn write(problem: &Problem, path: &Path) -> Result<()> {
    write_arrays(problem, path).map_err(|error| Error::file(path, error))
}

fn write_arrays(problem: &Problem, path: &Path) -> io::Result<()> {
    let mut archive = ArrayArchive(ZipWriter::new(BufWriter::new(File::create(path)?)));
    archive.sparse_format()?;
    archive.matrix("", &problem.delassus())?;
    archive.vector("r", problem.free_velocities())?;

    let laws = RowLaws::of(problem);
    archive.vector("lower", &laws.lower)?;
    archive.vector("upper", &laws.upper)?;
    archive.indices("set", &laws.set)?;
    archive.vector("mu", &laws.mu)?;
    let no_compliance = vec![0.0; problem.rows()];
    archive.vector("compliance", problem.compliance().unwrap_or(&no_compliance))?;

    if let Some(system) = problem.global_system() {
        archive.matrix("M_", &system.mass)?;
        archive.matrix("D_", &system.jacobian.transposed())?;
        archive.vector("k", &system.momentum)?;
        archive.vector("b", &system.bias)?;
    }
    archive.0.finish()?.into_inner()?;
    Ok(())
}

struct ArrayArchive(ZipWriter<BufWriter<File>>);

impl ArrayArchive {
    fn begin(&mut self, name: &str) -> io::Result<()> {
        let options = SimpleFileOptions::default().large_file(true);
        Ok(self.0.start_file(format!("{name}.npy"), options)?)
    }

    fn vector<T: AutoSerialize + Copy>(&mut self, name: &str, values: &[T]) -> io::Result<()> {
        self.begin(name)?;
        let options = WriteOptions::new().default_dtype();
        let mut array = options
            .shape(&[values.len() as u64])
            .writer(&mut self.0)
            .begin_nd()?;
        array.extend(values.iter().copied())?;
        array.finish()
    }

    fn indices(&mut self, name: &str, values: &[usize]) -> io::Result<()> {
        let signed: Vec<i64> = values.iter().map(|&value| value as i64).collect();
        self.vector(name, &signed)
    }

    /// In compressed rows.
    fn matrix(&mut self, prefix: &str, matrix: &SparseMatrix) -> io::Result<()> {
        let (offsets, columns, values) = matrix.compressed_rows();
        self.indices(
            &format!("{prefix}shape"),
            &[matrix.rows(), matrix.columns()],
        )?;
        self.indices(&format!("{prefix}indptr"), offsets)?;
        self.indices(&format!("{prefix}indices"), columns)?;
        self.vector(&format!("{prefix}data"), values)
    }

    /// The scalar by which SciPy knows compressed rows.
    fn sparse_format(&mut self) -> io::Result<()> {
        self.begin("format")?;
        let three_bytes = DType::Plain("|S3".parse().map_err(io::Error::other)?);
        let options = WriteOptions::<[u8]>::new().dtype(three_bytes);
        let mut array = options.shape(&[]).writer(&mut self.0).begin_nd()?;
        array.push(b"csr")?;
        array.finish()
    }
}

//! The layouts of a `.dat` file: which matrices and vectors it has, and in what order.

use std::iter::repeat_n;

use super::matrix::{BLOCKS, DENSE, SPARSE, read_matrix};
use crate::common::text::{excerpt, real};
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::formats::contacts::{ROLLING_DIMENSION, contacts_of, rolling_contacts};
use crate::problems::formats::raw::RawMatrix;
use crate::problems::formats::tokens::Tokens;
use crate::problems::{Block, BlockKind, BlockList, Problem, ProblemFile};

/// The whole numbers that every layout starts with.
const SHORTEST_HEADER: usize = 4;
/// The whole numbers that tell the layouts apart.
const LONGEST_HEADER: usize = 5;
/// The whole numbers that a matrix starts with: its storage, its rows and its columns.
const MATRIX_HEADER: usize = 3;

/// Siconos' codes for the blocks of a mixed problem.
const LCP_BLOCK: usize = 0;
const EQUALITY_BLOCK: usize = 2;
const CONTACT_BLOCK: usize = 4;

/// What a file holds, which it does not say. Each matrix starts with its storage and its size.
#[derive(Clone, Copy)]
enum DatLayout {
    /// The dimension, the number of contacts, and a local or a global problem.
    Contacts,
    /// W in blocks, q, and each block's type.
    Mixed,
    /// The size, M and q.
    Lcp,
    /// As `Contacts`, but in 3D and without the dimension.
    ContactsWithoutDimension,
}

impl DatLayout {
    /// In the order in which they are tried.
    const ALL: [Self; 4] = [
        Self::Contacts,
        Self::Mixed,
        Self::Lcp,
        Self::ContactsWithoutDimension,
    ];

    /// Whether a file of this layout could start with these numbers.
    fn fits(self, header: &[usize]) -> bool {
        match (self, header) {
            (Self::Contacts, &[2 | 3 | ROLLING_DIMENSION, _, DENSE..=SPARSE, rows, columns]) => {
                rows == columns
            }
            (Self::Mixed, &[BLOCKS, rows, columns, ..]) => rows == columns,
            (Self::Lcp, &[size, DENSE..=SPARSE, rows, columns, ..]) => {
                rows == columns && rows == size
            }
            (Self::ContactsWithoutDimension, &[contacts, DENSE..=SPARSE, rows, columns, ..]) => {
                rows == columns && rows == contacts.saturating_mul(BlockKind::Contact.rows())
            }
            _ => false,
        }
    }

    fn read(self, tokens: &mut Tokens<'_>) -> Result<ProblemFile> {
        match self {
            Self::Contacts => {
                let dimension = tokens.count("the dimension")?;
                read_contacts(tokens, dimension)
            }
            Self::Mixed => read_mixed(tokens),
            Self::Lcp => read_lcp(tokens),
            Self::ContactsWithoutDimension => read_contacts(tokens, BlockKind::Contact.rows()),
        }
    }
}

/// Whether the start of a text could be the header of a problem.
pub(crate) fn suggests_problem(head: &str) -> bool {
    let words = head.split_whitespace().take(SHORTEST_HEADER);
    words.filter(|word| word.parse::<u32>().is_ok()).count() == SHORTEST_HEADER
}

/// Tries each layout that the first numbers allow. If all fail, the error is that of the one that
/// read furthest.
pub(crate) fn parse(text: &str) -> Result<ProblemFile> {
    let header = Tokens::new(text, 0).peek_counts(LONGEST_HEADER);
    let mut furthest_position = 0;
    let mut furthest_error = None;
    for layout in DatLayout::ALL {
        if !layout.fits(&header) {
            continue;
        }
        let mut tokens = Tokens::new(text, 0);
        match layout.read(&mut tokens) {
            Ok(mut file) => {
                warn_of_leftovers(&mut file, &tokens);
                return Ok(file);
            }
            Err(error) if tokens.position() > furthest_position => {
                furthest_position = tokens.position();
                furthest_error = Some(error);
            }
            Err(_) => {}
        }
    }
    Err(furthest_error.unwrap_or_else(|| not_a_header(text)))
}

fn not_a_header(text: &str) -> Error {
    let words: Vec<&str> = text.split_whitespace().take(LONGEST_HEADER).collect();
    let start = excerpt(&words.join(" "));
    invalid!("`{start}` is not the header of a problem; expected FCLIB HDF5, Siconos .dat or JSON")
}

/// Real files end with one stray number or with prose. More numbers mean a wrong header.
fn warn_of_leftovers(file: &mut ProblemFile, tokens: &Tokens<'_>) {
    let numbers = tokens.rest().map_while(real).count();
    if numbers > 1 {
        file.warn(format!(
            "{numbers} numbers after the last vector were ignored; check the header's sizes"
        ));
    }
}

/// The contacts that a header announces.
struct StatedContacts {
    /// 2, 3 or that of rolling friction.
    dimension: usize,
    count: usize,
    rows: usize,
}

impl StatedContacts {
    /// Reads what ends a file: μ, and with rolling friction μ_r.
    fn read_blocks(&self, tokens: &mut Tokens<'_>) -> Result<BlockList> {
        let friction = tokens.reals(self.count, "mu")?;
        match BlockKind::contact_in_dimension(self.dimension) {
            Some(kind) => Ok(contacts_of(kind, &friction).into()),
            None => rolling_contacts(&friction, &tokens.reals(self.count, "mu_r")?),
        }
    }

    /// The numbers that [`Self::read_blocks`] reads.
    fn coefficients(&self) -> usize {
        let each = if self.dimension == ROLLING_DIMENSION {
            2
        } else {
            1
        };
        self.count.saturating_mul(each)
    }
}

/// The number of contacts, then W, q and μ, or else M, H, f, w and μ.
fn read_contacts(tokens: &mut Tokens<'_>, dimension: usize) -> Result<ProblemFile> {
    let count = tokens.count("the number of contacts")?;
    let contacts = StatedContacts {
        dimension,
        count,
        rows: count.saturating_mul(dimension),
    };
    // A matrix states its storage and then its rows, and W has those of the contacts.
    let stated_rows = tokens.rest().nth(1);
    let could_be_local = stated_rows == Some(&contacts.rows.to_string());
    let name = if could_be_local { "W" } else { "M" };
    let first = read_matrix(tokens, name)?.matrix;
    if could_be_local && !second_matrix_follows(tokens, &first, &contacts) {
        read_local(tokens, first, &contacts)
    } else {
        read_global(tokens, first, &contacts)
    }
}

/// A local q could start with the same three integers as H, but then the file would end sooner:
/// after q, μ and at most one stray number.
fn second_matrix_follows(
    tokens: &Tokens<'_>,
    first: &RawMatrix,
    contacts: &StatedContacts,
) -> bool {
    let [DENSE..=SPARSE, rows, columns] = tokens.peek_counts(MATRIX_HEADER)[..] else {
        return false;
    };
    if rows != first.rows || columns != contacts.rows {
        return false;
    }
    let vectors = contacts.rows.saturating_add(contacts.coefficients());
    tokens.rest().nth(vectors.saturating_add(1)).is_some()
}

/// What follows W.
fn read_local(
    tokens: &mut Tokens<'_>,
    delassus: RawMatrix,
    contacts: &StatedContacts,
) -> Result<ProblemFile> {
    let free_velocities = tokens.reals(contacts.rows, "q")?;
    let blocks = contacts.read_blocks(tokens)?;
    assembled(blocks, delassus, free_velocities)
}

/// What follows M.
fn read_global(
    tokens: &mut Tokens<'_>,
    mut mass: RawMatrix,
    contacts: &StatedContacts,
) -> Result<ProblemFile> {
    let dofs = mass.rows;
    ensure!(
        matches!(tokens.peek_counts(MATRIX_HEADER)[..], [DENSE..=SPARSE, rows, _] if rows == dofs),
        "the first matrix has {dofs} rows, not the {} that {} contacts need, and no matrix H \
         follows it; the header is wrong or the file is truncated",
        contacts.rows,
        contacts.count
    );
    // With as many degrees of freedom as rows, it was taken for W.
    mass.name = "M".to_owned();
    let directions = read_matrix(tokens, "H")?.matrix;
    let momentum = tokens.reals(dofs, "f")?;
    let bias = tokens.reals(contacts.rows, "w")?;
    let blocks = contacts.read_blocks(tokens)?;
    let directions = directions.with_shape(dofs, contacts.rows)?;
    ProblemFile::with_raw_mass(blocks, mass, &directions, momentum, bias)
}

fn read_lcp(tokens: &mut Tokens<'_>) -> Result<ProblemFile> {
    let rows = tokens.count("the size")?;
    let matrix = read_matrix(tokens, "M")?.matrix;
    let free_velocities = tokens.reals(rows, "q")?;
    assembled(
        vec![Block::Unilateral; rows].into(),
        matrix,
        free_velocities,
    )
}

fn read_mixed(tokens: &mut Tokens<'_>) -> Result<ProblemFile> {
    let stored = read_matrix(tokens, "W")?;
    let free_velocities = tokens.reals(stored.matrix.rows, "q")?;
    let mut blocks = Vec::new();
    for (index, span) in stored.block_row_starts.windows(2).enumerate() {
        let size = span[1] - span[0];
        match tokens.count(format_args!("the type of block {index}"))? {
            LCP_BLOCK => blocks.extend(repeat_n(Block::Unilateral, size)),
            EQUALITY_BLOCK => blocks.extend(repeat_n(Block::Bilateral, size)),
            CONTACT_BLOCK if size == BlockKind::Contact.rows() => {
                let mu = tokens.real(format_args!("mu of block {index}"))?;
                blocks.push(Block::Contact(mu));
            }
            code => {
                return Err(invalid!(
                    "block {index} has type {code} and {size} rows; expected 0 (LCP), 2 \
                     (equality) or 4 (contact, 3 rows)"
                ));
            }
        }
    }
    assembled(blocks.into(), stored.matrix, free_velocities)
}

fn assembled(
    blocks: BlockList,
    delassus: RawMatrix,
    free_velocities: Vec<f64>,
) -> Result<ProblemFile> {
    let rows = free_velocities.len();
    let delassus = delassus.with_shape(rows, rows)?;
    Ok(Problem::assembled_from(blocks, delassus, free_velocities)?.into())
}

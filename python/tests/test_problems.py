import contextlib
import copy
import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from conftest import random_arrays, random_problem, sliding_contact

import conebench as cb

# Unsymmetric, so that a transposed reading shows.
N = np.array([[4, 1, 0], [2, 5, 0], [0, 1, 6]])
R = np.array([-1, 2, 0])
WIDE_BLOCKS = [
    "contact",
    "planar-contact",
    "unilateral",
    "bilateral",
    {"kind": "bounded", "lower": -1.0, "upper": None},
    {"kind": "contact", "friction": [[0.5, 0.25], [0.01]]},
]


def unaligned(array):
    moved = np.zeros(array.size * 8 + 1, dtype=np.uint8)[1:].view(np.float64).reshape(array.shape)
    moved[...] = array
    return moved


DENSE_FORMS = [
    *(lambda a, dtype=dtype: a.astype(dtype) for dtype in ["f2", "f4", ">f8", np.longdouble, "i1", "i8", object]),
    lambda a: np.asfortranarray(a, dtype=float),
    lambda a: np.repeat(a.astype(float), 2, axis=-1)[..., ::2],
    lambda a: a.astype(float)[::-1].copy()[::-1],
    lambda a: np.ma.masked_array(a.astype(float)),
    lambda a: np.vectorize(Fraction)(a.astype(object)),
    lambda a: a.tolist(),
    unaligned,
]


@pytest.mark.parametrize("form", DENSE_FORMS)
def test_any_dense_form_gives_the_same_numbers(form):
    problem = cb.Problem(form(N), form(R), 0.5)
    assert np.array_equal(problem.N.toarray(), N)
    assert np.array_equal(problem.r, R)
    assert np.array_equal(problem.velocities(form(np.array([1, 2, 3]))), N @ [1, 2, 3] + R)


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_any_sparse_format_gives_the_same_numbers(layout, kind):
    matrix = getattr(scipy.sparse, f"{layout}_{kind}")(N.astype(np.float32))
    assert cb.Problem(matrix, R, 0.5).hash == cb.Problem(N, R, 0.5).hash


def test_repeated_sparse_entries_add_up_beyond_their_dtype():
    matrix = scipy.sparse.coo_array((np.array([100, 100], dtype=np.int8), ([0, 0], [0, 0])), (1, 1))
    assert cb.Problem(matrix, [-1], blocks=["unilateral"]).N[0, 0] == 200
    assert matrix.nnz == 2


def test_a_vector_may_be_a_column_or_have_a_line_for_each_contact():
    delassus, free_velocities, mu = random_arrays(2)
    flat = cb.Problem(delassus, free_velocities, mu)
    for shape in [(6, 1), (1, 6), (2, 3)]:
        assert cb.Problem(delassus, free_velocities.reshape(shape), mu.reshape(2, 1)).hash == flat.hash
        assert np.array_equal(flat.project(free_velocities.reshape(shape)), flat.project(free_velocities))
    with pytest.raises(ValueError, match=r"shape of r is \(3, 2\)"):
        cb.Problem(delassus, free_velocities.reshape(3, 2), mu)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"N": N + 1j}, "N must be an array of real numbers: its dtype is complex128"),
        ({"N": scipy.sparse.csr_array(N + 1j)}, "complex128"),
        ({"N": N.astype(str)}, "N must be an array of real numbers"),
        ({"N": [[1, 2], [3]]}, "N must be an array of real numbers"),
        ({"N": None}, "N must be numbers, not None"),
        ({"N": R}, r"shape of N is \(3,\)"),
        ({"N": N[:2]}, "N is 2 by 3, but must be 3 by 3"),
        ({"N": np.where(N == 5, np.nan, N)}, r"in N, entry \(1, 1\) is NaN"),
        ({"r": [1, np.inf, 0]}, "entry 1 of r is inf"),
        ({"r": np.ma.masked_equal(R, 2)}, "r must have no masked entries"),
        ({"r": [1, 2]}, "2 rows do not make contacts of 3 rows"),
        ({"mu": -0.1}, "mu = -0.1"),
        ({"mu": np.nan}, "mu = NaN"),
        ({"mu": [0.5, 0.5]}, "mu has 2 values for 1 contacts"),
        ({"mu": None}, "mu has 0 values for 1 contacts"),
        ({"blocks": ["contakt"]}, "contact"),
        ({"blocks": "contact"}, "blocks must list"),
        ({"blocks": [{"kind": "bounded", "low": 0}] * 3}, "unknown field `low`"),
        ({"compliance": -1}, "at least 0"),
        ({"law": "coulombs"}, "law: "),
        ({"name": 3}, "name=3"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(changes, words):
    with pytest.raises(ValueError, match=words):
        cb.Problem(**{"N": N, "r": R, "mu": 0.5, **changes})


def test_the_matrix_free_form_reads_back_and_agrees_with_numpy():
    rng = np.random.default_rng(2)
    root = rng.normal(size=(5, 5))
    mass, directions = root @ root.T + np.eye(5), rng.normal(size=(5, 6))
    k, b, impulses = rng.normal(size=5), rng.normal(size=6), rng.normal(size=6)
    problem = cb.Problem.matrix_free(mass, scipy.sparse.csc_array(directions), k, b, [0.3, 0.4], compliance=0.5)

    delassus = directions.T @ np.linalg.solve(mass, directions) + 0.5 * np.eye(6)
    free_velocities = directions.T @ np.linalg.solve(mass, k) + b
    assert np.allclose(problem.N.toarray(), delassus)
    assert np.allclose(problem.r, free_velocities)
    assert np.allclose(problem.velocities(impulses), delassus @ impulses + free_velocities)
    assert np.allclose(problem.scales, np.repeat(np.diag(delassus).reshape(2, 3).mean(axis=1), 3))
    assert np.array_equal(problem.M.toarray(), mass) and np.array_equal(problem.D.toarray(), directions)
    assert np.array_equal(problem.k, k) and np.array_equal(problem.b, b)
    assert cb.Problem.matrix_free(mass, directions, k, 0, 0.3).b.tolist() == [0] * 6
    assert sliding_contact().M is None and sliding_contact().k is None


def test_half_of_a_symmetric_matrix_is_warned_of():
    with pytest.warns(cb.BenchWarning, match="M holds only one triangle") as caught:
        problem = cb.Problem.matrix_free(np.tril(N + N.T), np.eye(3), R, R, 0.5)
    assert np.array_equal(problem.M.toarray(), N + N.T)
    assert caught[0].filename == __file__
    with pytest.warns(cb.BenchWarning, match="N is triangular"):
        cb.Problem(np.tril(N + N.T), R, 0.5)


def test_wider_blocks_read_back_and_are_those_of_a_json_file(tmp_path):
    numbers = {"N": np.eye(12).tolist(), "r": list(range(-6, 6)), "mu": [0.3, 0.4], "compliance": 0.1}
    (tmp_path / "wide.json").write_text(json.dumps({**numbers, "blocks": WIDE_BLOCKS}))
    as_numpy = [*WIDE_BLOCKS[:4], {"kind": "bounded", "lower": np.float32(-1), "upper": np.inf}, WIDE_BLOCKS[5]]
    problem = cb.Problem(**numbers, blocks=as_numpy)

    assert problem.hash == cb.read("wide.json").hash
    assert list(problem.blocks) == WIDE_BLOCKS
    assert problem.offsets.tolist() == [0, 3, 5, 6, 7, 8, 12]
    assert (problem.rows, problem.contacts, problem.mu.tolist()) == (12, 3, [0.3, 0.4])
    assert problem.compliance.tolist() == [0.1] * 12


def test_the_kernels_give_the_closed_forms():
    problem = sliding_contact()
    assert np.allclose(problem.project([1, -2, 0]), [1.6, -0.8, 0])
    # Box friction's corner (1, 0.5, 0.5), scaled by (1 + 2 + 2)/1.5.
    assert np.allclose(problem.project([1, 4, 4], facets=4, fit="outer"), np.array([1, 0.5, 0.5]) * 5 / 1.5)
    assert problem.with_slip([1, 3, 4]).tolist() == [3.5, 3, 4]
    assert problem.with_slip([1, 3, 4], law="relaxed").tolist() == [1, 3, 4]
    assert np.allclose(problem.with_slip([1, 3, 4], facets=4), [3, 3, 4])
    with pytest.raises(ValueError, match="there are 2 values, but the problem has 3 rows"):
        problem.velocities(np.zeros(2))


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_a_problem_never_changes():
    delassus, free_velocities, mu = random_arrays(2)
    problem = cb.Problem(delassus, free_velocities, mu)
    before = problem.velocities(np.ones(6))
    delassus[:] = free_velocities[:] = 0
    for array in (problem.r, problem.N.data, problem.scales):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(AttributeError, match="never changes"):
        problem.mu = 0.1
    assert np.array_equal(problem.velocities(np.ones(6)), before)

    hollow = cb.Problem([[0, 1], [1, 0]], [0, 0], blocks=["bilateral"] * 2)
    # Older versions of SciPy write into the read-only numbers, and newer ones replace them.
    with contextlib.suppress(ValueError):
        hollow.N.setdiag(5)
    assert hollow.N.toarray().tolist() == [[0, 1], [1, 0]]


def test_scipy_can_factor_the_matrices_that_are_read_back():
    problem = random_problem(3)
    expected = np.linalg.solve(problem.N.toarray(), problem.r)
    assert np.allclose(scipy.sparse.linalg.spsolve(problem.N, problem.r), expected)
    assert np.allclose(scipy.sparse.linalg.splu(problem.N.tocsc()).solve(problem.r), expected)


@pytest.mark.parametrize("name", cb.datasets())
def test_a_problem_survives_files_and_pickling(name):
    problem = cb.dataset(name)
    problem.write("saved.json")
    for other in (cb.read("saved.json"), pickle.loads(pickle.dumps(problem)), copy.deepcopy(problem)):
        assert (other.hash, other.law) == (problem.hash, problem.law)
    assert (problem.name, cb.read("saved.json").name) == (name, "saved.json")


def test_a_missing_or_damaged_file_has_the_command_lines_message(tmp_path):
    with pytest.raises(ValueError, match="absent.hdf5: no such file"):
        cb.read("absent.hdf5")
    with pytest.raises(ValueError, match="did you mean `forklift`"):
        cb.dataset("forklyft")
    (tmp_path / "damaged.hdf5").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(100))
    with pytest.raises(ValueError, match="damaged.hdf5"):
        cb.read(tmp_path / "damaged.hdf5")

"""Writes FCLIB files in the forms that h5py and MATLAB give them, for `suite/inputs/hdf5.rs`.

Those in good/ hold the problem of clean.json, and those in joint/ that of joint.json. Those in bad/ must be refused.
"""

import json
import zlib
from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
from scipy import sparse

# Every number is exact in single precision.
W = 2 * np.eye(6) + np.diag([0.25] * 5, 1) + np.diag([0.5] * 5, -1)
Q = np.array([-1, 0.5, 0, -2, 0, 0.125])
MU = np.array([0.5, 0.25])
# The N of a symmetric problem with one contact and one equality row.
JOINT = np.array([[2, 0.5, 0, 1], [0.5, 2, 0.25, 0], [0, 0.25, 2, 0.5], [1, 0, 0.5, 3]])

# A matrix's storage. FCLIB's `nz` is one of the first two, or the number of triplets.
COLUMNS = -1
ROWS = -2
TRIPLETS = 0


def sparse_parts(dense, storage=COLUMNS):
    """FCLIB's datasets for a matrix: the whole numbers by name, and the values."""
    if storage == TRIPLETS:
        matrix = sparse.coo_array(dense)
        places = {"nz": matrix.nnz, "p": matrix.col, "i": matrix.row}
    else:
        matrix = sparse.csc_array(dense) if storage == COLUMNS else sparse.csr_array(dense)
        places = {"nz": storage, "p": matrix.indptr, "i": matrix.indices}
    sizes = {"m": matrix.shape[0], "n": matrix.shape[1], "nzmax": matrix.nnz}
    return sizes | places, matrix.data


def put_matrix(group, name, dense):
    whole_numbers, values = sparse_parts(dense)
    for key, value in whole_numbers.items():
        group[f"{name}/{key}"] = value
    group[f"{name}/x"] = values


def write(
    path, storage=COLUMNS, index=np.int32, real=np.float64, shaped=np.atleast_1d, changes=None, file=None, **dataset
):
    """Writes the clean problem.

    `index` and `real` are its number types, and `shaped` gives each dataset its shape. `changes` replaces datasets,
    each by a value or by a function that creates it. `file` and `dataset` are options for h5py.
    """
    whole_numbers, values = sparse_parts(W, storage)
    datasets = {"spacedim": np.asarray(3, index)}
    for key, value in whole_numbers.items():
        datasets[f"W/{key}"] = np.asarray(value, index)
    datasets |= {"W/x": values.astype(real), "vectors/q": Q.astype(real), "vectors/mu": MU.astype(real)}
    datasets |= changes or {}
    Path(path).parent.mkdir(exist_ok=True)
    with h5py.File(path, "w", **(file or {})) as out:
        for name, value in datasets.items():
            if callable(value):
                value(out, f"fclib_local/{name}")
            else:
                out.create_dataset(f"fclib_local/{name}", data=shaped(value), **dataset)
        out["fclib_local/info/title"] = "a string of variable length"


def edit(path, change):
    """Writes the clean problem, and applies `change` to its group."""
    write(path)
    with h5py.File(path, "a") as out:
        change(out["fclib_local"])


def write_joint(path, change, part=lambda matrix: matrix):
    """Writes the problem with a joint, with `part` of its W, and applies `change` to its group."""
    Path(path).parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as out:
        local = out.create_group("fclib_local")
        local.update({"spacedim": 3, "vectors/q": [-1, 0.5, 0], "vectors/mu": [0.5], "vectors/s": [2.0]})
        for name, matrix in {"W": part(JOINT[:3, :3]), "V": JOINT[:3, 3:], "R": JOINT[3:, 3:]}.items():
            put_matrix(local, name, matrix)
        change(local)


def assign(values):
    """The change that adds these datasets or links."""
    return lambda group: group.update(values)


def attach(path, **attributes):
    """The change that gives an object these attributes."""
    return lambda group: group[path].attrs.update(attributes)


def linked(path, link):
    """Moves an object to the front of the file, and leaves `link(file)` in its place."""

    def change(local):
        file = local.file
        file.move(path, "/a")
        file[path] = link(file)

    return change


def bomb(out, name):
    """Creates a small dataset that unpacks to 2 GiB."""
    chunk = 1 << 22
    dataset = out.create_dataset(name, (64 * chunk,), "f8", chunks=(chunk,), compression="gzip")
    packed = zlib.compress(bytes(8 * chunk))
    for number in range(64):
        dataset.id.write_direct_chunk((number * chunk,), packed)


def relative_link(local):
    local.move("V", "info/coupling")
    local["V"] = h5py.SoftLink("info/coupling")


def share_size(local):
    del local["W/n"]
    local["W/n"] = local["W/m"]


def disagree(local):
    local["W/symmetric_packed"] = 0
    local["W"].attrs["symmetric_packed"] = 1


def add_triangular_joints(local):
    local["vectors/s"] = [1.0, 1.0]
    put_matrix(local, "V", np.zeros((6, 2)))
    put_matrix(local, "R", np.array([[2.0, 0], [1, 2]]))


def write_references():
    Path("clean.json").write_text(json.dumps({"N": W.tolist(), "r": Q.tolist(), "mu": MU.tolist()}))
    blocks = ["contact", "bilateral"]
    joint = {"N": JOINT.tolist(), "r": [-1, 0.5, 0, 2], "mu": 0.5, "blocks": blocks}
    Path("joint.json").write_text(json.dumps(joint))


def write_storages_and_number_types():
    write("good/rows.hdf5", storage=ROWS)
    write("good/triplets.hdf5", storage=TRIPLETS)
    write("good/gzip.hdf5", compression="gzip", shuffle=True, fletcher32=True)
    write("good/newest.hdf5", compression="gzip", file={"libver": "latest"})
    write("good/int64.hdf5", index=np.int64)
    write("good/unsigned.hdf5", storage=TRIPLETS, index=np.uint64)
    write("good/float-indices.hdf5", index=np.float64)
    write("good/single.hdf5", real=np.float32)
    write("good/big-endian.hdf5", index=">i4", real=">f8")
    write("good/scalars.hdf5", shaped=np.asarray)
    write("good/columns.hdf5", shaped=lambda value: np.reshape(value, (-1, 1)))
    write("good/matlab.mat", index=np.float64, shaped=np.atleast_2d, compression="gzip", file={"userblock_size": 512})
    write("good/user-block.hdf5", file={"userblock_size": 1 << 14})
    write("good/lzf.hdf5", compression="lzf")


def write_plugin_filters():
    """A filter passes over a chunk that it cannot shrink, so the chunk is a long one."""
    filters = {"zstd": hdf5plugin.Zstd(), "lz4": hdf5plugin.LZ4(), "blosc": hdf5plugin.Blosc()}
    for name, options in filters.items():
        write(f"bad/{name}.hdf5", chunks=(1024,), maxshape=(None,), **options)
    Path("plugins.txt").write_text(hdf5plugin.PLUGIN_PATH)


def write_long_problem():
    """Datasets that are read in several pieces, in each storage and as rows. Each holds the problem of long.json."""
    size = 150_000
    values = np.arange(1.0, size + 1)
    places = np.arange(size)
    entries = [[row, row, row + 1.0] for row in range(size)]
    reference = {"N": {"rows": size, "columns": size, "entries": entries}, "r": (-values).tolist(), "mu": 0.5}
    Path("long.json").write_text(json.dumps(reference))
    vectors = {"W/m": size, "W/n": size, "W/nzmax": size, "vectors/q": -values, "vectors/mu": np.full(size // 3, 0.5)}
    columns = vectors | {"W/p": np.arange(size + 1), "W/i": places, "W/x": values}
    backwards = vectors | {"W/nz": size, "W/p": places[::-1], "W/i": places[::-1], "W/x": values[::-1]}
    write("long/whole.hdf5", changes=columns)
    write("long/rows.hdf5", changes=columns, shaped=np.atleast_2d, compression="gzip")
    write("long/triplets.hdf5", changes=backwards, compression="gzip")


def write_broken_datasets():
    write("bad/table.hdf5", changes={"vectors/q": Q.reshape(2, 3).T})
    write("bad/from-one.hdf5", changes={"W/p": sparse.csc_array(W).indptr + 1})
    write("bad/fraction.hdf5", changes={"W/i": sparse.csc_array(W).indices + 0.5})
    write("bad/no-triplets.hdf5", changes={"W/nz": 0})
    write("bad/unwritten.hdf5", changes={"vectors/mu": lambda out, name: out.create_dataset(name, (10**10,), "f8")})
    write("bad/bomb.hdf5", changes={"vectors/mu": bomb})
    Path("mu.bin").write_bytes(MU.tobytes())
    outside = {"external": [("mu.bin", 0, 16)]}
    write("bad/linked.hdf5", changes={"vectors/mu": lambda out, name: out.create_dataset(name, (2,), "f8", **outside)})
    edit("solution-table.hdf5", lambda group: group.file.update({"solution/r": Q.reshape(2, 3)}))


def write_extras():
    """Attributes and datasets beyond FCLIB's: harmless ones, and ones that would change the problem."""
    edit("good/statistics.hdf5", attach("W", rank=6, cond=np.nan, symmetry=False, max_nz_sv=2.5, mu_max=0.5))
    edit("good/described.hdf5", attach(".", timestep=0.01, author="someone"))
    edit(
        "good/not-packed.hdf5", assign({"W/symmetric_packed": 0, "W/comment": "whole", "W/cond": 2.0, "info/steps": 3})
    )
    edit("good/harmless.hdf5", attach(".", title="friction", source="rolling_ball.py", storage="csc", index_base=0))
    edit("good/file-attribute.hdf5", attach("/", scale_factor=1000))
    edit("good/dataset-attributes.hdf5", attach("W/i", index_base=0, transposed=False, symmetric=False))
    edit("bad/like-a-statistic.hdf5", assign({"W/rank_one_update": Q}))
    edit("bad/like-a-mark.hdf5", assign({"classical_bound": 1.0}))
    edit("bad/bound.hdf5", assign({"vectors/max_impulse": MU}))
    edit("bad/in-a-subgroup.hdf5", lambda group: group.create_group("options").attrs.update(compliance=0.5))
    edit("bad/base-attribute.hdf5", attach("W", index_base=1))
    edit("bad/rolling-vector.hdf5", assign({"vectors/mu_r": MU}))
    edit("bad/index-base.hdf5", assign({"W/index_base": 1}))
    edit("bad/half-a-joint.hdf5", assign({"vectors/s": [1.0]}))
    edit("bad/scale-attribute.hdf5", attach("W/x", scale_factor=2.0))
    edit("bad/packed-elsewhere.hdf5", attach(".", symmetric_packed=1))


def write_links():
    edit("bad/link-to-nowhere.hdf5", assign({"V": h5py.SoftLink("/gone")}))
    edit("bad/link-circle.hdf5", assign({"V": h5py.SoftLink("/fclib_local/R"), "R": h5py.SoftLink("/fclib_local/V")}))
    edit("bad/link-outside.hdf5", assign({"V": h5py.ExternalLink("other.hdf5", "/V")}))
    write_joint("joint/soft-matrix.hdf5", linked("/fclib_local/V", lambda _: h5py.SoftLink("/a")))
    write_joint("joint/soft-vector.hdf5", linked("/fclib_local/vectors/s", lambda _: h5py.SoftLink("/a")))
    write_joint("joint/soft-problem.hdf5", linked("/fclib_local", lambda _: h5py.SoftLink("/a")))
    write_joint("joint/soft-relative.hdf5", relative_link)
    write_joint("joint/hard-matrix.hdf5", linked("/fclib_local/V", lambda file: file["a"]))
    write_joint("joint/hard-values.hdf5", linked("/fclib_local/W/x", lambda file: file["a"]))
    write_joint("joint/hard-problem.hdf5", linked("/fclib_local", lambda file: file["a"]))
    edit("good/one-size-twice.hdf5", share_size)


def write_triangles():
    """One triangle of a symmetric matrix, and the marks that say so, or fail to."""
    write_joint("joint/packed-attribute.hdf5", attach("W", symmetric_packed=1), np.tril)
    write_joint("joint/packed-upper.hdf5", attach("W", symmetric_packed=True), np.triu)
    write_joint("joint/packed-dataset.hdf5", assign({"W/symmetric_packed": np.int32([1])}), np.tril)
    write_joint("joint/packed-bool.hdf5", assign({"W/symmetric_packed": True}), np.tril)
    write_joint("joint/packed-text.hdf5", assign({"W/symmetric_packed": "true"}), np.tril)
    write_joint("joint/called-symmetric.hdf5", attach("W", symmetry="symmetric", symmetric=True))
    write_joint("bad/called-symmetric.hdf5", attach("W/x", symmetric=True), np.tril)
    write_joint("bad/is-symmetric.hdf5", attach(".", is_symmetric=1), np.tril)
    write_joint("called-unsymmetric.hdf5", attach("W", symmetry="non-symmetric"), np.tril)
    write_joint("bad/packed-on-values.hdf5", attach("W/x", storage="lower"), np.tril)
    write_joint("bad/packed-disagrees.hdf5", disagree, np.tril)
    write_joint("bad/packed-in-words.hdf5", attach("W", symmetry="lower"), np.tril)
    write_joint("bad/packed-camel.hdf5", attach("W", symmetricPacked=1), np.tril)
    write_joint("bad/packed-at-root.hdf5", attach("/", symmetric_packed=1), np.tril)
    write_joint("unmarked.hdf5", attach("W"), np.tril)
    edit("unmarked-joints.hdf5", add_triangular_joints)


def write_ffclib(path, compliance):
    """One contact and two equality rows on a unit mass."""
    with h5py.File(path, "w") as out:
        group = out.create_group("fclib_global")
        group.update({"spacedim": 3, "vectors/f": [-1.0, 0, 0], "vectors/w": [0.0] * 3, "vectors/mu": [0.5]})
        group["vectors/b"] = [0.0, 0.5]
        for name, matrix in {"M": np.eye(3), "H": np.eye(3), "G": np.ones((3, 2)), "C": compliance}.items():
            put_matrix(group, name, np.array(matrix, float))


def write_compliances():
    """Each FFCLIB file that is to be read has its problem beside it, in JSON."""
    blocks = {"blocks": ["contact", "bilateral", "bilateral"], "mu": 0.5}
    directions = np.hstack([np.eye(3), np.ones((3, 2))])
    write_ffclib("diagonal-c.hdf5", [[0.5, 0], [0, 2]])
    numbers = {"M": np.eye(3).tolist(), "D": directions.tolist(), "k": [-1, 0, 0], "b": [0, 0, 0, 0, 0.5]}
    Path("diagonal-c.json").write_text(json.dumps(blocks | numbers | {"compliance": [0, 0, 0, 0.5, 2]}))

    coupled = [[0.5, 0.25], [0.25, 2]]
    write_ffclib("coupled-c.hdf5", coupled)
    delassus = directions.T @ directions
    delassus[3:, 3:] += coupled
    Path("coupled-c.json").write_text(json.dumps(blocks | {"N": delassus.tolist(), "r": [-1, 0, 0, -1, -0.5]}))

    write_ffclib("bad/negative-c.hdf5", [[0.5, 0], [0, -2]])
    write_ffclib("bad/triangular-c.hdf5", [[0.5, 0.25], [0, 2]])
    write_ffclib("bad/large-c.hdf5", np.eye(3))


if __name__ == "__main__":
    write_references()
    write_storages_and_number_types()
    write_plugin_filters()
    write_long_problem()
    write_broken_datasets()
    write_extras()
    write_links()
    write_triangles()
    write_compliances()

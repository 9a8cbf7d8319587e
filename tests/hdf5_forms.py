"""Writes one problem in the forms that h5py and MATLAB give it, to good/, and broken ones to bad/."""

import json
import zlib
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse

# Every number is exact in single precision.
W = 2 * np.eye(6) + np.diag([0.25] * 5, 1) + np.diag([0.5] * 5, -1)
Q = np.array([-1, 0.5, 0, -2, 0, 0.125])
MU = np.array([0.5, 0.25])


def write(path, storage=-1, index=np.int32, real=np.float64, shaped=np.atleast_1d, changes=None, file=None, **dataset):
    if storage < 0:
        matrix = (sparse.csc_array if storage == -1 else sparse.csr_array)(W)
        outer, inner = matrix.indptr, matrix.indices
    else:
        matrix = sparse.coo_array(W)
        outer, inner, storage = matrix.col, matrix.row, matrix.nnz
    whole = {"spacedim": 3, "W/m": 6, "W/n": 6, "W/nz": storage, "W/nzmax": matrix.nnz, "W/p": outer, "W/i": inner}
    values = {name: np.asarray(value, index) for name, value in whole.items()}
    values |= {"W/x": matrix.data.astype(real), "vectors/q": Q.astype(real), "vectors/mu": MU.astype(real)}
    Path(path).parent.mkdir(exist_ok=True)
    with h5py.File(path, "w", **(file or {})) as out:
        for name, value in (values | (changes or {})).items():
            if callable(value):
                value(out, f"fclib_local/{name}")
            else:
                out.create_dataset(f"fclib_local/{name}", data=shaped(value), **dataset)
        out["fclib_local/info/title"] = "a string of variable length"


def bomb(out, name):
    chunk = 1 << 22
    dataset = out.create_dataset(name, (64 * chunk,), "f8", chunks=(chunk,), compression="gzip")
    packed = zlib.compress(bytes(8 * chunk))
    for number in range(64):
        dataset.id.write_direct_chunk((number * chunk,), packed)


Path("clean.json").write_text(json.dumps({"N": W.tolist(), "r": Q.tolist(), "mu": MU.tolist()}))
write("good/rows.hdf5", storage=-2)
write("good/triplets.hdf5", storage=0)
write("good/gzip.hdf5", compression="gzip", shuffle=True, fletcher32=True)
write("good/newest.hdf5", compression="gzip", file={"libver": "latest"})
write("good/int64.hdf5", index=np.int64)
write("good/unsigned.hdf5", storage=0, index=np.uint64)
write("good/float-indices.hdf5", index=np.float64)
write("good/single.hdf5", real=np.float32)
write("good/big-endian.hdf5", index=">i4", real=">f8")
write("good/scalars.hdf5", shaped=np.asarray)
write("good/columns.hdf5", shaped=lambda value: np.reshape(value, (-1, 1)))
write("good/matlab.mat", index=np.float64, shaped=np.atleast_2d, compression="gzip", file={"userblock_size": 512})

write("bad/table.hdf5", changes={"vectors/q": Q.reshape(2, 3).T})
write("bad/from-one.hdf5", changes={"W/p": sparse.csc_array(W).indptr + 1})
write("bad/fraction.hdf5", changes={"W/i": sparse.csc_array(W).indices + 0.5})
write("bad/no-triplets.hdf5", changes={"W/nz": 0})
write("bad/unwritten.hdf5", changes={"vectors/mu": lambda out, name: out.create_dataset(name, (10**10,), "f8")})
write("bad/bomb.hdf5", changes={"vectors/mu": bomb})
Path("mu.bin").write_bytes(MU.tobytes())
outside = {"external": [("mu.bin", 0, 16)]}
write("bad/linked.hdf5", changes={"vectors/mu": lambda out, name: out.create_dataset(name, (2,), "f8", **outside)})

"""A shard on the disk: HDF5, with sparse values laid out as 10x Genomics does."""

from pathlib import Path

import numpy as np

from sparsenmf.analysis.read.tenx import columns_of
from sparsenmf.data.atomic_files import atomic
from sparsenmf.data.labelled import entries
from sparsenmf.errors import InputError
from sparsenmf.solvers.arrays import Values, is_sparse


def write_shard(path: Path, values: Values, **vectors: np.ndarray) -> None:
    """Write a shard's values, in single precision if that loses nothing, and any vectors."""
    import h5py

    numbers = entries(values)
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32)
    arrays = vectors | {"data": single if (single == numbers).all() else numbers}
    if is_sparse(values):
        arrays |= {"indices": values.indices, "indptr": values.indptr}
    with atomic(path) as partial, h5py.File(partial, "w", locking=False) as file:
        file["shape"] = values.shape
        for name, array in arrays.items():
            file.create_dataset(name, data=array, fletcher32=bool(array.size))


def read_shard(path: Path, *vectors: str) -> tuple[Values, list[np.ndarray]]:
    """Read a shard's values, and the vectors of these names."""
    import h5py

    try:
        with h5py.File(path, locking=False) as file:
            values = columns_of(file, slice(None)) if "indptr" in file else file["data"][:]
            return values.astype(float, copy=False), [file[name][:] for name in vectors]
    except (OSError, KeyError) as error:
        raise InputError(
            f"{path}: this shard is damaged or absent ({error}).\n"
            "Delete results/work, and run the same command again."
        ) from None

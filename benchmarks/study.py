"""A generated study of cells, in files of three formats: `python -m benchmarks.study FOLDER N`."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import io

from benchmarks import cases


def write_h5ad(path: Path, values: Any, genes: list[str], cells: list[str]) -> None:
    frames = [pd.DataFrame(index=pd.Index(names, dtype=object)) for names in (cells, genes)]
    anndata.AnnData(values.T.astype(np.float32), *frames).write_h5ad(path.with_suffix(".h5ad"))


def write_tenx(path: Path, values: Any, genes: list[str], cells: list[str]) -> None:
    with h5py.File(path.with_suffix(".h5"), "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{name}"] = getattr(values, name)
        for name, names in (("barcodes", cells), ("features/id", genes), ("features/name", genes)):
            file[f"matrix/{name}"] = np.array(names, "S")


def write_mtx(path: Path, values: Any, genes: list[str], cells: list[str]) -> None:
    path.mkdir()
    io.mmwrite(path / "matrix.mtx", values)
    (path / "features.tsv").write_text("".join(f"{gene}\t{gene}\n" for gene in genes))
    (path / "barcodes.tsv").write_text("\n".join(cells))


def _write_file(folder: Path, cells: int, genes: int, number: int) -> np.ndarray:
    values, types = cases.batch_of_cells(*cases.cell_types(genes), cells, number)
    names = [f"gene{gene}" for gene in range(genes)], [f"cell{cell}" for cell in range(cells)]
    write = (write_h5ad, write_tenx, write_mtx, write_h5ad)[number % 4]
    write(folder / f"donor{number + 1:02}", values, *names)
    return types


def write_study(folder: Path, cells: int, files: int = 20, genes: int = 20_000) -> np.ndarray:
    """The files are donor01 and so on. It returns each cell's type."""
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        types = pool.map(partial(_write_file, folder, cells // files, genes), range(files))
        return np.concatenate(list(types))


if __name__ == "__main__":
    write_study(Path(sys.argv[1]), *map(int, sys.argv[2:]))

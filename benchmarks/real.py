"""The real data sets with known classes, the only keys that each is given, and those set aside."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import hash as digest

from sparsenmf import read_matrix
from sparsenmf.analysis.api.analyze import answer_for
from sparsenmf.analysis.api.answer import Answer
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.analysis.survey.store import Store
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.pipeline.code_digest import CORE, PACKAGE

SHARED = Path(__file__).resolve().parents[2] / "shared"

_BULK_PRESETS = {
    "counts": "bulk",
    "intensities": "microarray",
    "logs": "logged",
    "ratios": "logged",
}
_SHARED_STUDIES = {
    "baron-donors": "pancreas",
    "segerstolpe": "pancreas",
    "pancreas-two-studies": "pancreas",
    "cluto-wap": "cluto-k1b",
}
# Earlier presets were chosen on these studies, so none of them can be set aside.
_ALREADY_SEEN = {
    *("alon", "golub", "gordon", "nakayama", "khan", "christensen", "mammary_gse60450"),
    *("bottomly", "gtex_cortex", "lines3_protocols", "pbmc_zheng_sorted", "kang_ifnb"),
    *("classic3", "newsgroups20"),
}


_FITTING_CODE = (
    *CORE,
    "analysis/components/*.py",
    "analysis/survey/*.py",
    "analysis/groups/positions.py",
)


def _fingerprint(data: Prepared) -> str:
    """Digest the data and the code that a cached fit depends on."""
    code = [path.read_bytes() for glob in _FITTING_CODE for path in sorted(PACKAGE.glob(glob))]
    scales = data.sample_scale, data.feature_scale
    return digest(
        [data.values, *scales, data.selection.surveyed_places, vars(data.preparation.steps), code]
    )


@dataclass(frozen=True)
class RealSet:
    """A line of index.tsv. `values` says what the numbers are, and `adjust` names any batch."""

    name: str
    kind: str
    values: str
    adjust: str

    @property
    def study(self) -> str:
        """The same for sets that share samples."""
        versioned = re.fullmatch(r"desouto-([a-z]+)-.*", self.name)
        return versioned[1] if versioned else _SHARED_STUDIES.get(self.name, self.name)

    @property
    def keys(self) -> dict[str, Any]:
        if self.kind == "text":
            return {"preset": "text"}
        if self.kind == "bulk":
            return {"preset": _BULK_PRESETS[self.values]}
        keys: dict[str, Any] = {"preset": "single-cell"}
        if self.values == "logs":
            keys["log_base"] = "e"  # the sources do not say, and Seurat and scanpy use this one
        if self.adjust:
            keys["adjust"] = [self.adjust]
        return keys

    @property
    def path(self) -> Path:
        return next((SHARED / "real" / self.name).glob("matrix.*"))

    def read(self) -> tuple[LabelledMatrix, pd.DataFrame]:
        """Return the matrix, with no column but its batches, and the truth for scoring."""
        matrix = read_matrix(self.path)
        if self.values == "ratios":
            matrix.values = np.log2(matrix.values.clip(matrix.values[matrix.values > 0].min()))
        sheet = pd.read_csv(self.path.with_name("samples.tsv"), sep="\t", dtype=str)
        sheet = sheet.set_index("sample").loc[matrix.samples]
        matrix.sample_columns = {self.adjust: list(sheet[self.adjust])} if self.adjust else {}
        return matrix, sheet

    def analyze(self, matrix: LabelledMatrix, fits: Path | None = None, **keys: Any) -> Answer:
        """Return what `analyze` does. The fits in the folder `fits` are not made again."""
        settings = checked_settings(self.keys | keys)
        if fits is None:
            return answer_for(self.name, matrix, settings, threads=1)
        stores = {}

        def cached(data: Prepared, threads: int) -> Store:
            path = fits / f"{_fingerprint(data)}.npz"
            stores[path] = Store(data, threads)
            if path.exists():
                stores[path].read([path])
            return stores[path]

        answer = answer_for(self.name, matrix, settings, 1, cached)
        for path, store in stores.items():
            store.write(path)
        return answer


@cache
def real_sets() -> dict[str, RealSet]:
    index = pd.read_csv(SHARED / "real/index.tsv", sep="\t", keep_default_na=False)
    rows = index[["name", "kind", "values", "adjust"]].itertuples(index=False)
    return {row.name: RealSet(*row) for row in rows}


@cache
def set_aside() -> set[str]:
    """Return a random third of each kind's studies. No rule or constant is chosen on them."""
    rng = np.random.default_rng(0)
    chosen: set[str] = set()
    for kind in ("bulk", "cells", "text"):
        studies = {each.study for each in real_sets().values() if each.kind == kind}
        unseen = sorted(studies - _ALREADY_SEEN)
        chosen.update(rng.choice(unseen, round(len(studies) / 3), replace=False).tolist())
    return chosen

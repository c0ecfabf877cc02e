"""The answer that `analyze` returns."""

import os
import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sparsenmf.analysis.api.project import Scored, validated
from sparsenmf.analysis.components.overfit import Overfit
from sparsenmf.analysis.findings.result import Result, conclude
from sparsenmf.analysis.report import comparison, exports
from sparsenmf.analysis.report.dataset_report import AnswerFolder
from sparsenmf.analysis.report.files import further_files, title_for
from sparsenmf.analysis.report.names import marked, percentages, titles
from sparsenmf.analysis.report.summary import summary_of
from sparsenmf.analysis.report.summary_format import Summary
from sparsenmf.analysis.report.tables import tabulated
from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.analysis.settings.config import checked_settings
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.analysis.settings.nouns import NOUNS
from sparsenmf.analysis.shards.tasks import Shards
from sparsenmf.analysis.survey.store import Store
from sparsenmf.data.atomic_files import require_free
from sparsenmf.data.file_record import recorded
from sparsenmf.errors import unknown
from sparsenmf.experiments.fronts import Front
from sparsenmf.pipeline.events import headline_lines
from sparsenmf.solvers.parallel import same_bits_as_a_job

if TYPE_CHECKING:
    from anndata import AnnData
    from matplotlib.figure import Figure

_FEATURES_IN_A_REPR = 5


@dataclass(frozen=True, repr=False, eq=False)
class Answer:
    """The components and groups that `analyze` found.

    Its attributes are `k`, `evidence`, `W`, `H`, `groups`, `tables` and `summary`. It keeps its
    fits, so that `at` quickly gives the answer for another number of components or groups.
    """

    _name: str
    _settings: Settings
    _store: Store
    _shards: Shards | None
    _result: Result
    _front: Front | None
    _compared: comparison.Compared | None
    _cohorts: dict[str, Scored]

    @property
    def k(self) -> int:
        """The number of components: the recommended one, unless another was asked for."""
        return self._result.k

    @property
    def evidence(self) -> str:
        """How sure the recommendation is: "clear", "weak" or "none"."""
        return self._result.evidence

    @property
    def groups(self) -> pd.Series:
        """Each sample's group, as in groups.tsv."""
        return self.tables["groups"].set_index("sample").group

    @property
    def W(self) -> pd.DataFrame:
        """The weights of the features, as features × components, with columns that sum to 1."""
        return self.tables["W"]

    @property
    def H(self) -> pd.DataFrame:
        """The scores of the samples, as samples × components, in the data's units."""
        return self.tables["H"]

    @cached_property
    def summary(self) -> Summary:
        """The findings, as summary.json holds them."""
        return summary_of(self._result)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its file's name without the ending, such as "compare/table"."""
        tables = {name: table.copy() for name, table in self._result.tables.items()}
        if self._front:
            tables["front"] = self._front.table.copy()
        if self._compared:
            tables |= {f"compare/{name}": each for name, each in self._compared.tables().items()}
        for cohort, scored in self._cohorts.items():
            tables |= {f"cohorts/{cohort}/{name}": each for name, each in scored.tables.items()}
        return tables

    def at(self, k: int | None = None, groups: int | None = None) -> "Answer":
        """Return the answer at another rank, or with so many groups.

        The rough fits and the groups are used again.
        """
        asked = {"k": k, "groups": groups}
        asked = {key: value for key, value in asked.items() if value is not None}
        settings = checked_settings(self._settings.entry | asked)
        with same_bits_as_a_job():
            return answer_from(
                self._name, settings, self._store, self._shards, self._result.overfit, self._result
            )

    def plot(self, figure: str = "groups") -> "Figure":
        """Draw a figure of the report by its file's name, such as "dot_plot" or "map".

        It is a matplotlib Figure, which shows itself as the last line of a notebook's cell.
        """
        from sparsenmf.analysis.report.dataset_files import figures_of  # which loads matplotlib

        figures = figures_of(self._result)
        if figure not in figures:
            raise unknown("figure", figure, figures)
        return figures[figure](self._result)

    def annotate(self, adata: "AnnData") -> None:
        """Write the answer into an AnnData, in place.

        Sets `obsm["H"]`, `varm["W"]`, and in `obs` the columns `nmf_group`, `nmf_group_confidence`,
        `nmf_cluster` and `nmf_confidence`, as in result.h5ad. Cells are matched by name, and genes
        by id or symbol, as `uns["nmf_features"]` says. Those that the answer lacks get missing
        values.
        """
        exports.annotate(adata, self._result)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files of results/datasets/NAME/, report.html among them.

        The folder must be new, empty, or hold an earlier answer, whose files are replaced. Any
        other file that is in the way is moved to its subfolder displaced/, with a warning.
        """
        from sparsenmf.analysis.report.cohort_files import write_cohort
        from sparsenmf.analysis.report.dataset_files import write_result

        folder = Path(folder)
        require_free(folder, "answer", "summary.json", "model.npz")
        with recorded(folder), same_bits_as_a_job():
            write_result(folder, self._result, self._store.threads)
            for cohort, scored in self._cohorts.items():
                write_cohort(
                    folder / "cohorts" / cohort, scored.title, scored.tables, scored.summary
                )
            written = AnswerFolder(folder, self._name, self._settings, lambda: self._store)
            for file in further_files(self._settings):
                written.write(file)

    def __repr__(self) -> str:
        summary = self.summary
        tables = self._result.tables
        nouns = NOUNS[summary["nouns"]]
        size = (
            f"{nouns.counted(summary['samples'], 'sample')} and "
            f"{nouns.counted(summary['features'], 'feature')}"
        )
        lines = [f"Answer for {size}", *headline_lines(summary)]
        markers = tables["group_markers"].query("is_marker")
        for row in tables["group_profiles"].itertuples():
            names = markers.name[markers.group == row.group]
            lines.append(_line(row.group, summary, nouns.counted(row.samples, "sample"), names))
        leading = tables["leading_features"]
        components = tables["components"]
        for name, share in zip(components.component, percentages(components.share), strict=True):
            names = leading.name[leading.component == name]
            lines.append(_line(name, summary, f"{share}% of the scores", names))
        return "\n".join(lines)


def _line(owner: str, summary: Summary, size: str, features: pd.Series) -> str:
    [title] = titles([owner], marked(summary["names"], summary["flags"]))
    return f"  {title} ({size}) {', '.join(features[:_FEATURES_IN_A_REPR])}".rstrip()


def answer_from(
    name: str,
    settings: Settings,
    store: Store,
    shards: Shards | None,
    overfit: Overfit,
    earlier: Result | None = None,
) -> Answer:
    """Make the result, and add any front, comparison and cohorts that the settings ask for."""
    fitting = settings.fitting
    stages = fitting, settings.survey, settings.answering, settings.sheets
    result = conclude(store, shards, overfit, *stages, settings.digest, earlier)
    result = tabulated(result, store.threads)
    for problem in result.warnings:
        warnings.warn(problem, RuntimeWarning, stacklevel=3)
    front = None
    if settings.tracing.points:
        front = comparison.answers_own_front(store, fitting, result.solution.model.fitted_basis)
    compared = None
    asked = settings.comparing
    if asked.comparison and (design := Design.for_answer(asked, fitting, summary_of(result))):
        experiments = [each for part in design.parts.values() for each in part]
        store.make_all(experiments)
        problems = (store.runs(each).problems_of_a_function() for each in experiments)
        for problem in dict.fromkeys(chain(*problems)):
            warnings.warn(problem, RuntimeWarning, stacklevel=3)
        data = store.data.for_experiments(fitting)
        compared = comparison.Compared(name, title_for(name, settings), data, store.runs, design)
    entries = settings.validating.cohorts
    cohorts = {each: validated(result.model, each, entry) for each, entry in entries.items()}
    return Answer(name, settings, store, shards, result, front, compared, cohorts)

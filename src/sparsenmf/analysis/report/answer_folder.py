"""Write the files that follow from a result: its further figures, front, comparison and report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sparsenmf.analysis.report.dataset_report import write_report
from sparsenmf.analysis.settings.comparison import Design
from sparsenmf.analysis.settings.dataset import Settings
from sparsenmf.data.atomic_files import read_json
from sparsenmf.experiments.report.tsv import read_tsv, write_tables, write_tsv

if TYPE_CHECKING:
    from pandas import DataFrame

    from sparsenmf.analysis.survey.store import Store
    from sparsenmf.experiments.fronts import Front


@dataclass(frozen=True)
class AnswerFolder:
    """A folder in which `write_result` has written, for `Answer.save` and for the jobs alike.

    The report alone needs no fits, solvers or figures, so those are loaded only when they are used.
    """

    path: Path
    name: str
    settings: Settings
    open_store: Callable[[], "Store"]

    def write(self, file: str) -> None:
        """Write one of `files.further_files`, and the files that go with it."""
        match Path(file).parts:
            case ["survival.png" | "cox.png" | "donors.png"]:
                self._write_figure(Path(file).stem)
            case ["front.tsv"]:
                self._write_front()
            case ["front", point, _]:
                write_tables(self.path / "front" / point, self._front.factors(point))
            case ["compare", figure]:
                self._write_comparison(Path(figure).stem)
            case ["report.html"]:
                self._write_report()
            case _:
                raise ValueError(f"{file} is no file of an answer")

    def _tables(self, *names: str) -> dict[str, "DataFrame"]:
        return {name: read_tsv(self.path / f"{name}.tsv") for name in names}

    def _write_figure(self, name: str) -> None:
        from sparsenmf.analysis.read.follow_up import time_title
        from sparsenmf.analysis.report.finding_figures import (
            donor_figure,
            forest_figure,
            survival_figure,
        )
        from sparsenmf.analysis.report.names import marked
        from sparsenmf.experiments.report import drawing

        summary = read_json(self.path / "summary.json")
        names = marked(summary["names"], summary["flags"])
        if name == "donors":
            tables = self._tables("donor_tests", "donor_shares")
            figure = donor_figure(tables, names, summary["hidden_columns"])
        elif name == "cox":
            figure = forest_figure(self._tables("cox"), names)
        else:
            assert self.settings.sheets.survival
            time = time_title(self.settings.sheets.survival)
            figure = survival_figure(self._tables("survival", "log_rank"), names, time)
        drawing.save_as(figure, self.path / name)

    @cached_property
    def _front(self) -> "Front":
        from sparsenmf.analysis.model.saved_model import Model
        from sparsenmf.analysis.report.comparison import answers_own_front

        basis = Model.load(self.path / "model.npz").fitted_basis
        return answers_own_front(self.open_store(), self.settings.fitting, basis)

    def _write_front(self) -> None:
        from sparsenmf.analysis.report.comparison import fronts_figure
        from sparsenmf.experiments.report import drawing

        table = self._front.table
        title = f"{self.name}, k = {self._front.search.experiment.k}: what sparsity costs"
        write_tsv(self.path / "front.tsv", table)
        figure = fronts_figure(table.assign(method="budget"), title)
        drawing.save_as(figure, self.path / "front")

    def _write_comparison(self, part: str) -> None:
        from sparsenmf.analysis.report.comparison import Compared

        summary = read_json(self.path / "summary.json")
        design = Design.for_answer(self.settings.comparing, self.settings.fitting, summary)
        assert design
        store = self.open_store()
        data = store.data.for_experiments(self.settings.fitting)
        Compared(self.name, data, store.runs, design).write(self.path / "compare", part)

    def _write_report(self) -> None:
        explored = []
        if self.settings.tracing.points:
            from sparsenmf.experiments.report.explorer import explorer_front

            explored.append(explorer_front(self._front))
        write_report(self.path, self.name, self.settings, explored)

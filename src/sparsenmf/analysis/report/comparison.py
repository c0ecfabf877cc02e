"""The tables of a user's comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sparsenmf.analysis.settings.comparison import Design, answers_front
from sparsenmf.analysis.survey.store import Store
from sparsenmf.experiments.design import Experiment, Fitting
from sparsenmf.experiments.fronts import Front, front_of, pictured, points_table
from sparsenmf.experiments.runs import FittedMatrix, Runs
from sparsenmf.experiments.scores import agreement
from sparsenmf.experiments.tables import ConsensusByRank, cell_table, consensus_by_rank, run_table


def answers_own_front(store: Store, fitting: Fitting, basis: np.ndarray) -> Front:
    """Return the budget path at the rank of the answer whose Wᵀ is `basis`."""
    search, rank_one = map(store.runs, answers_front(fitting, len(basis)))
    return Front.alone(store.data.for_experiments(fitting), search, rank_one, basis)


@dataclass(frozen=True)
class Compared:
    """A data set's comparison. Each of `design.parts` has a figure and a table."""

    name: str
    title: str
    data: FittedMatrix
    runs_of: Callable[[Experiment], Runs]
    design: Design

    @cached_property
    def every_run(self) -> pd.DataFrame:
        """The table with a row for each run."""
        cells = list(map(self.runs_of, self.design.table))
        return run_table(self.name, self.data.labels, cells, agreement)

    def consensus(self, method: str) -> ConsensusByRank:
        """Return one method's consensus at each rank."""
        return consensus_by_rank(list(map(self.runs_of, self.design.consensus[method])))

    def table(self, part: str) -> pd.DataFrame:
        """Return the table behind one part."""
        subject, _, method = part.partition("_")
        if subject == "measures":
            return cell_table(self.every_run, self.design.runs)
        if subject == "consensus":
            return self.consensus(method).table
        searches = {name: self.runs_of(each) for name, each in self.design.searches.items()}
        points = points_table(self.data, searches, list(map(self.runs_of, self.design.plain)))
        if subject == "fronts":
            return points
        front = front_of(points, method)
        return pictured(front, self.design.k) if len(front) else front

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return every part's table, by its file's name."""
        tables = {part: self.table(part) for part in self.design.parts}
        if self.design.table:
            tables |= {"table": tables.pop("measures"), "runs": self.every_run.copy()}
        return tables

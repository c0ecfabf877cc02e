"""Draw the acceptance regions."""

from pathlib import Path
from typing import Any

import numpy as np

from sparsenmf.experiments.report import drawing
from sparsenmf.papers.figures import acceptance_figure
from sparsenmf.pareto.annealing_moves import acceptance_map
from sparsenmf.pipeline.job import running

snakemake: Any

with running(snakemake):
    changes = np.linspace(-4, 4, 401)
    probability = np.empty((401, 401))
    acceptance_map(changes, 0.5, 1.0, probability)
    stem = Path(snakemake.output[0]).with_suffix("")
    drawing.save_as(acceptance_figure(changes, probability), stem)

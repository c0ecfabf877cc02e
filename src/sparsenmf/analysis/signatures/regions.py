"""Exomes and genomes, in which the same process gives different profiles."""

import numpy as np
import pandas as pd
from numpy import ndarray

from sparsenmf.analysis.read import channels
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data.labelled import LabelledMatrix
from sparsenmf.errors import InputError

_GENOMES_HAVE = 1000  # mutations or more, in the median tumour
# A trinucleotide's frequency in the human exome over that in the genome, by its first two bases,
# for A, C, G and T after them. From SigProfilerMatrixGenerator's counts for GRCh37.
_IN_THE_EXOME = {
    "AC": (0.831, 1.294, 2.196, 0.843),
    "CC": (1.262, 1.573, 3.343, 1.279),
    "GC": (1.272, 1.680, 3.224, 1.364),
    "TC": (0.933, 1.301, 2.513, 0.934),
    "AT": (0.460, 0.935, 0.864, 0.529),
    "CT": (0.625, 1.222, 1.380, 0.978),
    "GT": (0.816, 1.319, 1.160, 0.804),
    "TT": (0.488, 0.963, 0.813, 0.549),
}


def require_regions(catalogue: LabelledMatrix | Prepared, totals: ndarray) -> None:
    """Ask what was sequenced if the catalogue may be of exomes, since no fit can tell."""
    median = np.median(totals)
    mutation_class = channels.mutation_class(catalogue.features)
    if mutation_class == channels.SUBSTITUTIONS and median < _GENOMES_HAVE:
        raise InputError(
            f"{catalogue.source}: its median tumour has {median:,.0f} mutations, so these may be "
            "exomes or panels. A reference that was made from whole genomes, as COSMIC's usual "
            "files are, would give them wrong signatures.\nFor exomes or panels and a genome's "
            "reference, set `regions: exome`. For whole genomes, or a reference that was made for "
            "what you sequenced, set `regions: same`."
        )


def for_exomes(profiles: pd.DataFrame) -> pd.DataFrame:
    """Convert a genome's profiles of the 96 channels to those that an exome would show."""
    names = channels.standard(list(profiles.index))
    factors = [_IN_THE_EXOME[name[0] + name[2]]["ACGT".index(name[6])] for name in names]
    converted = profiles.mul(factors, axis=0)
    return converted / converted.sum().replace(0, 1)

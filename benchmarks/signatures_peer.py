"""SigProfilerAssignment on counts.txt in a folder, against reference.txt. It writes its seconds."""

import sys
import time
from pathlib import Path

from SigProfilerAssignment import Analyzer

folder = Path(sys.argv[1])
started = time.perf_counter()
Analyzer.cosmic_fit(
    str(folder / "counts.txt"),
    str(folder / "out"),
    signature_database=str(folder / "reference.txt"),
    make_plots=False,
    export_probabilities=False,
    cpu=1,
)
(folder / "seconds").write_text(str(time.perf_counter() - started))

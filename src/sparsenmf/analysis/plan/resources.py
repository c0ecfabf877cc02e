"""How many jobs, and each one's memory, time and threads, from the size of the matrix."""

import math
import zipfile
from dataclasses import dataclass
from pathlib import Path

from sparsenmf.analysis.read.sources import ending, is_packed
from sparsenmf.analysis.settings.design import tasks_of
from sparsenmf.analysis.settings.stages import Sampling
from sparsenmf.experiments.design import Experiment
from sparsenmf.solvers.registry import METHODS

# The libraries, a first compilation, and the Snakemakes that run within a cluster's job: two on
# Slurm. benchmarks/job_memory.py measures the margin.
_BASE_MB = 1000
_MB_A_WORKER = 150  # each thread but the first may be a process that draws figures
_BASE_MINUTES = 10
_HELD_MB = 500  # of a matrix that is read in chunks
_SAMPLES_A_JOB_HOLDS = 3  # times the surveyed samples: those, and a shard
_BYTES_A_NAME = 400
_MB_A_SAMPLE = 0.02  # of a sparse study, by its files
_PASSES_OVER_A_STUDY = 100  # the cost of reading, checking and preparing it
# Megabytes of matrix in memory for each megabyte of file, by its ending.
_EXPANSION = {".mtx": 1.5, ".xlsx": 8, ".h5": 8, ".h5ad": 8, ".npz": 8}
_EXPANSION_OF_TEXT = 4
_PACKING = 4  # how many times smaller a compressed file is
# A rough model of a run's time. It sizes jobs, and changes no result.
_SECONDS_AN_ENTRY = 3e-10  # for one iteration and one component
_OVERHEAD_IN_ENTRIES = 30_000
_ENTRIES_A_SAMPLE = 2000
_FEATURES_A_FILE = 20_000  # about a genome's
_SECONDS_A_JOB = 25  # far above the second that a job takes to start
_SECONDS_WORTH_TWO_JOBS = 12
JOBS_OF_A_SURVEY = 2  # up to so much work, one job with several threads makes a whole survey
_USUAL_RANK = 4
_MOST_JOBS = 200
_SPREAD_FROM_MB = 500
_MB_A_PART = 8000  # a pass over that much takes about ten times as long as a job's start


@dataclass(frozen=True)
class Size:
    """The size of a matrix, by which its jobs are sized. The sides are zero until it is read.

    Of a study, a job holds `matrix_mb` at once, and passes over `streamed_mb`.
    """

    matrix_mb: float = 0.0
    features: int = 0
    samples: int = 0
    streamed_mb: float = 0.0
    study_samples: int = 0

    def surveyed(self, most: int) -> "Size":
        """Return the size of a sample of the columns."""
        if self.samples <= most:
            return Size(self.matrix_mb, self.features, self.samples)
        return Size(self.matrix_mb * most / self.samples, self.features, most)

    def fitted_entries(self, top_features: int | None) -> float:
        """Estimate the entries that are left to fit, before the matrix is read."""
        kept = min(1, (top_features or _FEATURES_A_FILE) / _FEATURES_A_FILE)
        return kept * self.matrix_mb * 1e6 / 8

    def memory_mb(self, attempt: int, copies: float, factors: int = 0, threads: int = 1) -> int:
        """Return the megabytes for copies of the matrix, and for vectors as long as its sides."""
        vectors = factors * (self.features + self.samples) * 8e-6
        # A study's names and H, and the tables that are made of them.
        listed = self.study_samples * (_BYTES_A_NAME + factors / 2) * 1e-6
        processes = _BASE_MB + _MB_A_WORKER * (threads - 1)
        return int((processes + copies * self.matrix_mb + vectors + listed) * 2 ** (attempt - 1))

    def minutes(self, attempt: int, passes: float) -> int:
        """Return the minutes for so many passes over the matrix, at a low gigabyte a second."""
        megabytes = passes * self.matrix_mb + _PASSES_OVER_A_STUDY * self.streamed_mb
        return int((_BASE_MINUTES + megabytes / 60_000) * 2 ** (attempt - 1))


def _expanded_mb(file: Path) -> float:
    factor = _EXPANSION.get(ending(file), _EXPANSION_OF_TEXT) * (_PACKING if is_packed(file) else 1)
    return factor * file.stat().st_size / 1e6


def size_of_sources(paths: list[Path]) -> Size:
    """Estimate the size of a matrix from its files, without reading them."""
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    sizes = {file: _expanded_mb(file) for file in files if file.is_file()}
    total = sum(sizes.values())
    whole = [mb for file, mb in sizes.items() if ending(file) not in (".h5", ".h5ad", ".mtx")]
    held = max([min(total, _HELD_MB), *whole])
    return Size(held, 0, 0, total - held, int((total - held) / _MB_A_SAMPLE))


def size_of_prepared(path: str) -> Size | None:
    """Read the size of a prepared matrix, or return None if there is none yet."""
    try:
        with zipfile.ZipFile(path) as archive:
            scales = ("feature_scale.npy", "sample_scale.npy")
            sides = [archive.getinfo(name).file_size // 8 for name in scales]
            is_study = "selection/places.npy" in archive.namelist()
        all_samples = 0
        if is_study:
            with zipfile.ZipFile(Path(path).with_name("shards") / "study.npz") as archive:
                all_samples = archive.getinfo("values.indptr.npy").file_size // 4
    except (OSError, KeyError, zipfile.BadZipFile):
        return None
    megabytes = Path(path).stat().st_size / 1e6
    held = megabytes * (_SAMPLES_A_JOB_HOLDS if is_study else 1)
    return Size(held, sides[0], sides[1], megabytes * all_samples / sides[1], all_samples)


def part_count(paths: list[Path], shards_from: int) -> int:
    """Count the jobs that share a pass. A small study has none, unless shards were asked for."""
    size = size_of_sources(paths)
    megabytes = size.matrix_mb + size.streamed_mb
    if megabytes < _SPREAD_FROM_MB and shards_from >= Sampling().shards_from:
        return 0
    pairs = max(1, math.ceil(megabytes / (2 * _MB_A_PART)))  # an odd job would run alone
    return min(2 * pairs, _MOST_JOBS)


def _rank(experiment: Experiment) -> int:
    return experiment.k or _USUAL_RANK  # it is zero until the answer has found it


def vectors_of(experiments: list[Experiment], parts: int) -> int:
    """Estimate the vectors that one of so many jobs holds: a solver's, and those of its runs."""
    working = max(_rank(each) * (500 if each.run_type == "fronts" else 30) for each in experiments)
    return working + sum(_rank(each) * each.runs for each in experiments) // parts


def iterations_of(experiments: list[Experiment]) -> int:
    """Estimate the experiments' iterations in all, each counted once for every component."""

    def of_one_run(experiment: Experiment) -> int:
        if experiment.run_type == "fronts":
            return 20_000
        is_slow = experiment.function or METHODS[experiment.fitting.method].loss == "kl"
        if experiment.run_type in ("restarts", "trials"):
            return 500 if is_slow else 100
        if experiment.run_type == "ladders":
            return 100 if is_slow else 20
        is_sketched = experiment.fitting.method == "hals"
        return 500 if is_slow else 10 if is_sketched else 100

    return sum(of_one_run(each) * _rank(each) for each, _ in tasks_of(experiments))


def job_count(experiments: list[Experiment], entries: float, runs_per_job: int | None) -> int:
    """Count the jobs that share these runs."""
    runs = len(tasks_of(experiments))
    if runs_per_job or not runs:
        return math.ceil(runs / (runs_per_job or 1))
    entries = min(entries, _ENTRIES_A_SAMPLE * experiments[0].fitting.survey_samples)
    seconds = iterations_of(experiments) * (entries + _OVERHEAD_IN_ENTRIES) * _SECONDS_AN_ENTRY
    if seconds < _SECONDS_WORTH_TWO_JOBS:
        return 1
    return min(max(2, math.ceil(seconds / _SECONDS_A_JOB)), runs, _MOST_JOBS)

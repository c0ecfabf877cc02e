"""Which files the config asks for, and just those settings and inputs that each job depends on."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

from sparsenmf.analysis.plan import blocks, resources
from sparsenmf.analysis.read import sources
from sparsenmf.analysis.read.sources import companions, stamp
from sparsenmf.analysis.report import files
from sparsenmf.analysis.settings.config import checked_datasets
from sparsenmf.analysis.settings.dataset import SHEETS, Settings
from sparsenmf.analysis.settings.stages import REFINEMENTS, rank_list
from sparsenmf.analysis.settings.thresholds import USUAL_START
from sparsenmf.data.keys import Plain
from sparsenmf.errors import InputError, unknown
from sparsenmf.pipeline.config import Config
from sparsenmf.pipeline.output_folder import witness_path

WORK = "results/work"
DATA = "results/work/datasets/{name}/data.npz"
CELL = "results/work/datasets/{name}/{folder}/{method}/{setting}/k{k}.npz"
_EXAMPLE = {
    "matrix": f"{WORK}/downloads/example.npz",
    "label_column": "label",
    "ranks": "2:5",
    "front": True,
    "show": "all",
}
_REFINING = [f"refine{number + 1}" for number in range(REFINEMENTS)]
# The steps over a large study's shards, each with those whose folders it reads.
_READS = {
    "start": [],
    **{step: ["prepared", "start", *_REFINING[:n]] for n, step in enumerate(_REFINING)},
    "settle": _REFINING,
    "score": ["prepared", "settle"],
    "answer": ["prepared", *_REFINING, "score"],
}
UNSHARED_STEPS = ("start", "settle")  # they fit the surveyed samples, and pass over no shards
AsInput = Callable[[Path], str | None]


class Plan:
    """The files and settings of every job on a user's data sets.

    A data set goes by its name, and one of its other cohorts by "NAME/cohorts/COHORT".
    `is_made` says whether some rule makes a path. Such a file is neither stamped nor measured, or
    the second run's plan would differ from the first's.
    """

    def __init__(
        self, config: Config, is_made: Callable[[str], bool] = lambda path: path.startswith(WORK)
    ) -> None:
        self.is_made = is_made
        self.configured = checked_datasets(config)
        example = Settings.from_entry(_EXAMPLE, config["seed"])
        self.datasets = self.configured | {"example": self.configured.get("example", example)}
        self._watched: dict[str, list[Path]] = {}
        self._stamp = cache(stamp)

    def settings(self, dataset: str) -> Settings:
        """Return the settings of one of the user's data sets."""
        if dataset not in self.datasets:
            raise InputError(f"The config has no data set named {dataset}.")
        return self.datasets[dataset]

    def stage(self, dataset: str, stage: str, *only: str) -> Plain:
        """Return a stage's keys, or `only` some, as values that Snakemake can compare."""
        values = asdict(getattr(self.settings(dataset), stage))
        return {key: values[key] for key in only or values}

    def files(self, dataset: str, *keys: str) -> list[str]:
        """Return the values of those of these keys that are paths."""
        return [path for key in keys for path in Settings.paths_in(self.given(dataset), key)]

    def given(self, dataset: str) -> Plain:
        """Return the keys that the user wrote for a data set, or for one of its cohorts."""
        name, _, cohort = dataset.partition("/cohorts/")
        settings = self.settings(name)
        return settings.validating.cohorts[cohort] if cohort else settings.entry

    def read_to_prepare(self, dataset: str) -> list[str]:
        """Return the keys of the files that preparing reads."""
        keys = ["matrix", "include_features", "exclude_features", "stop_words"]
        return keys + [key for key in SHEETS if self._may_shape_the_matrix(dataset, key)]

    def _may_shape_the_matrix(self, dataset: str, key: str) -> bool:
        return any(
            self.is_made(path) or sources.may_have_column(Path(path), column)
            for path in self.files(dataset, key)
            for column in self.settings(dataset).sheets.read_to_prepare
        )

    def stamps(self, dataset: str, *keys: str) -> list[str]:
        """Return digests that change with the user's files under these keys."""
        others = self.files(dataset, *(key for key in keys if key != "matrix"))
        paths = [Path(path) for path in others if not self.is_made(path)]
        paths += self.watched(dataset) if "matrix" in keys else []
        return [f"{path} {self._stamp(path)}" for path in paths]

    def watched(self, dataset: str) -> list[Path]:
        """Return the user's files and folders that make up the matrix."""
        if dataset not in self._watched:
            given = [path for path in self.files(dataset, "matrix") if not self.is_made(path)]
            self._watched[dataset] = sources.watched(given)
        return self._watched[dataset]

    def inputs(self, as_input: AsInput, dataset: str, *keys: str) -> dict[str, list[str]]:
        """Return the files under each key. `besides` has those that a job finds by itself."""
        found: dict[str, list[str]] = {"besides": []}
        for key in keys:
            given = self.files(dataset, key)
            paths = sources.expanded(given) if key == "matrix" else list(map(Path, given))
            names = list(filter(None, map(as_input, paths)))
            if paths:
                is_as_given = names == list(map(str, paths))
                found.setdefault(key if is_as_given else "besides", []).extend(names)
            beside = self.watched(dataset) if key == "matrix" else paths
            beside = [*beside, *(each for path in beside for each in companions(path).values())]
            further = sorted(set(beside) - set(paths))
            found["besides"] += filter(None, map(as_input, further))
        return found

    def preparation(self, dataset: str) -> Plain:
        """Return all that preparing a data set depends on, as plain values."""
        preparing = self.settings(dataset).preparing
        preparing["matrix"] = self.files(dataset, "matrix")
        for key in set(SHEETS) - set(self.read_to_prepare(dataset)):
            preparing["sheets"] |= {key: None, f"{key}_reading": {}}
        return preparing

    def reading(self, dataset: str) -> Plain:
        """Return that part of the preparation on which a study's stored files depend."""
        preparing = self.preparation(dataset)
        kept = {key: preparing[key] for key in ("matrix", "reading", "shards_from")}
        return kept | {"duplicates": preparing["steps"]["duplicates"]}

    def passes(self, dataset: str, step: str) -> list[str]:
        """Return the folders that a step's jobs fill. Only a large study is spread over jobs."""
        paths = self.watched(dataset)
        parts = resources.part_count(paths, self.settings(dataset).sampling.shards_from)
        is_one_file = len(paths) == 1 and paths[0].is_file()
        if step in UNSHARED_STEPS or (step == "read" and is_one_file):
            parts = min(parts, 1)
        return _in_parts(f"{WORK}/datasets/{dataset}/passes/{step}", parts)

    def read_by(self, dataset: str, step: str) -> list[str]:
        """Return the folders of the earlier steps that a step reads."""
        return [folder for earlier in _READS[step] for folder in self.passes(dataset, earlier)]

    def _job_count(self, dataset: str, names: Iterable[str]) -> int:
        settings = self.settings(dataset)
        entries = self.size_to_read(dataset).fitted_entries(settings.steps.top_features)
        recipes = (blocks.recipe_of(name, settings) for name in names)
        experiments = [each for recipe in recipes for each in blocks.experiments_of(recipe)]
        return resources.job_count(experiments, entries, settings.scheduling.runs_per_job)

    def _fits(self, dataset: str, names: list[str]) -> list[str]:
        """Return the files of some blocks, one for each job. Their number depends on no output."""
        folder = f"{WORK}/datasets/{dataset}/fits"
        return [
            f"{stem}.npz"
            for block in names
            for stem in _in_parts(f"{folder}/{block}", self._job_count(dataset, [block]))
        ]

    def first_fits(self, dataset: str) -> list[str]:
        """Return the files that other jobs make before the survey's own, if that is much work."""
        settings = self.settings(dataset)
        names = blocks.known_beforehand(settings)
        is_small = self._job_count(dataset, names) <= resources.JOBS_OF_A_SURVEY
        return (
            [] if is_small and not settings.scheduling.runs_per_job else self._fits(dataset, names)
        )

    def answer_fits(self, dataset: str) -> list[str]:
        """Return the files of all the fits that the answer reads."""
        given = self._fits(dataset, blocks.for_given_k(self.settings(dataset)))
        return [f"{WORK}/datasets/{dataset}/fits/survey.npz", *given]

    def cells(self, dataset: str, part: str) -> list[str]:
        """Return the files of runs for the answer's "front", or for a part of the comparison."""
        parts = blocks.cells_by_part(self.settings(dataset))
        if part not in parts:
            raise unknown(f"part of {dataset}'s comparison:", part, parts.keys() - {"front"})
        return [CELL.format(name=dataset, **cell._asdict()) for cell in parts[part]]

    def size(self, dataset: str) -> resources.Size:
        """Return the size of the prepared matrix, or until there is one, that of its files."""
        prepared = resources.size_of_prepared(DATA.format(name=dataset))
        return prepared or self.size_to_read(dataset)

    def size_to_read(self, dataset: str) -> resources.Size:
        """Estimate a data set's size from its files."""
        return resources.size_of_sources(self.watched(dataset))

    def largest_rank(self, dataset: str) -> int:
        """Return the largest rank that a data set is likely to be fitted at."""
        settings = self.settings(dataset)
        ranks = rank_list(settings.survey.ranks or [1])
        return max(*ranks, USUAL_START, settings.answering.k or 1)

    def entry(self, name: str, without: list[str]) -> Plain:
        """Return a data set's keys, less some that a job does not read and must not rerun for."""
        entry = self.datasets[name].entry
        return {key: value for key, value in entry.items() if key not in without}

    def by_answer_files(self) -> dict[tuple[tuple[str, ...], ...], list[str]]:
        """Group the data sets by the files and the folders that their answers have."""
        groups: dict[tuple[tuple[str, ...], ...], list[str]] = {}
        for name, settings in self.datasets.items():
            outputs = tuple(files.answer_files(settings)), tuple(files.answer_folders(settings))
            groups.setdefault(outputs, []).append(name)
        return groups

    def compared_tables(self) -> list[str]:
        """Return the path of each data set's table of compared methods."""
        return [
            f"results/datasets/{name}/compare/table.tsv"
            for name, settings in self.configured.items()
            if "measures" in files.compared_parts(settings)
        ]

    def dataset_targets(self, name: str) -> list[str]:
        """Return the files that one of the user's data sets asks for."""
        settings = self.datasets[name]
        # Not the report alone: Snakemake would not remake a missing table under a finished page.
        names = ["summary.json", *files.answer_files(settings), *files.answer_folders(settings)]
        names += [*files.cohort_folders(settings), *files.further_files(settings)]
        paths = [f"results/datasets/{name}/{each}" for each in names]
        return [*paths, witness_path(f"datasets/{name}")]

    def targets(self) -> list[str]:
        """Return all the files that the config's data sets ask for."""
        own = [target for name in self.configured for target in self.dataset_targets(name)]
        return [*own, "results/compare.tsv"] if len(self.compared_tables()) > 1 else own


def _in_parts(stem: str, parts: int) -> list[str]:
    return [f"{stem}-{part + 1}of{parts}" for part in range(parts)]

"""Which files the config asks for, and just those settings that each job depends on."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

from sparsenmf.analysis.plan import blocks, resources
from sparsenmf.analysis.read import sources
from sparsenmf.analysis.read.fingerprints import stamp
from sparsenmf.analysis.report import files
from sparsenmf.analysis.settings.config import Config
from sparsenmf.analysis.settings.dataset import SHEETS, Settings
from sparsenmf.analysis.settings.keys import Plain
from sparsenmf.analysis.settings.stages import REFINEMENTS, rank_list
from sparsenmf.analysis.settings.thresholds import USUAL_START
from sparsenmf.errors import InputError
from sparsenmf.papers import experiments as papers

WORK = "results/work"
EXAMPLE = "example"
TALLY = "results/compare.tsv"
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


def data_path(dataset: str) -> str:
    """Return the path of a data set's prepared matrix."""
    return f"{WORK}/{dataset}/data.npz"


def witness_path(dataset: str) -> str:
    """Return a target that is lost with Snakemake's records, so that no old file is trusted."""
    return f".snakemake/prepared/{dataset}"


def download_path(name: str) -> str:
    """Return the path of a downloaded or generated matrix."""
    return f"{WORK}/downloads/{name}.npz"


class Plan:
    """The files and settings of every job that a config asks for.

    A data set goes by "papers/NAME" or "datasets/NAME", its folder under results/work, and one of
    its other cohorts by "datasets/NAME/cohorts/COHORT".
    `is_made` says whether some rule makes a path. Such a file is neither stamped nor measured, or
    the second run's plan would differ from the first's.
    """

    def __init__(
        self, config: Config, is_made: Callable[[str], bool] = lambda path: path.startswith(WORK)
    ) -> None:
        self.config = config
        self.is_made = is_made
        self.papers = papers.datasets(config)
        self.studies = papers.kim_park(config)
        example = {"matrix": download_path(EXAMPLE), "ranks": "2:5", "front": True, "show": "all"}
        self.datasets = {EXAMPLE: Settings.of(example, config["seed"])} | config["datasets"]
        self._watched: dict[str, list[Path]] = {}
        self._stamp = cache(stamp)

    def _paper_data(self, dataset: str) -> papers.PaperData | None:
        family, _, name = dataset.partition("/")
        return self.papers.get(name) if family == "papers" else None

    def settings(self, dataset: str) -> Settings:
        """Return the settings of one of the user's data sets."""
        name = dataset.removeprefix("datasets/")
        if name not in self.datasets:
            raise InputError(f"The config has no data set named {name}.")
        return self.datasets[name]

    def stage(self, dataset: str, stage: str, *only: str) -> Plain:
        """Return a stage's keys, or `only` some, as values that Snakemake can compare."""
        values = asdict(getattr(self.settings(dataset), stage))
        return {key: values[key] for key in only or values}

    def files(self, dataset: str, *keys: str) -> list[str]:
        """Return the values of those of these keys that are paths."""
        if paper := self._paper_data(dataset):
            return [download_path(paper.download)] if "matrix" in keys else []
        return [path for key in keys for path in Settings.paths_in(self.given(dataset), key)]

    def given(self, dataset: str) -> Plain:
        """Return the keys that the user wrote for a data set, or for one of its cohorts."""
        name, _, cohort = dataset.removeprefix("datasets/").partition("/cohorts/")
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

    def preparation(self, dataset: str) -> Plain:
        """Return all that preparing a data set depends on, as plain values."""
        found: Plain = {"matrix": self.files(dataset, "matrix"), "classes": None}
        if paper := self._paper_data(dataset):
            own = {"steps": vars(paper.steps), "classes": paper.classes}
            return Settings.of({}).preparing | found | own
        preparing: Plain = self.settings(dataset).preparing | found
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
        if self._paper_data(dataset):
            return []
        paths = self.watched(dataset)
        parts = resources.part_count(paths, self.settings(dataset).sampling.shards_from)
        is_one_file = len(paths) == 1 and paths[0].is_file()
        if step in UNSHARED_STEPS or (step == "read" and is_one_file):
            parts = min(parts, 1)
        return [f"{WORK}/{dataset}/passes/{step}-{part + 1}of{parts}" for part in range(parts)]

    def read_by(self, dataset: str, step: str) -> list[str]:
        """Return the folders of the earlier steps that a step reads."""
        return [folder for earlier in _READS[step] for folder in self.passes(dataset, earlier)]

    def recipe(self, dataset: str, block: str) -> blocks.Recipe:
        """Return the recipe for one block of a data set's fits. A paper's has only one."""
        if self._paper_data(dataset):
            return blocks.listed(papers.on_dataset(self.config, Path(dataset).name))
        return blocks.recipe_of(block, self.settings(dataset))

    def _job_count(self, dataset: str, names: Iterable[str]) -> int:
        if paper := self._paper_data(dataset):
            entries = float(paper.entries)
            runs_per_job = self.config[paper.paper]["runs_per_job"]
        else:
            settings = self.settings(dataset)
            entries = self.size_to_read(dataset).fitted_entries(settings.steps.top_features)
            runs_per_job = settings.scheduling.runs_per_job
        recipes = (self.recipe(dataset, name) for name in names)
        experiments = [each for recipe in recipes for each in blocks.experiments_of(recipe)]
        return resources.job_count(experiments, entries, runs_per_job)

    def fits(self, dataset: str, block: str = "all") -> list[str]:
        """Return the files of a block, one for each job. Their number depends on no output."""
        parts = self._job_count(dataset, [block])
        return [f"{WORK}/{dataset}/fits/{block}-{part + 1}of{parts}.npz" for part in range(parts)]

    def has_one_survey_job(self, dataset: str) -> bool:
        """Return whether the survey is too little work to be spread over jobs."""
        settings = self.settings(dataset)
        if settings.scheduling.runs_per_job:
            return False
        return (
            self._job_count(dataset, blocks.known_beforehand(settings))
            <= resources.JOBS_OF_A_SURVEY
        )

    def first_fits(self, dataset: str) -> list[str]:
        """Return the files of the runs that other jobs make before the survey's own."""
        if self.has_one_survey_job(dataset):
            return []
        names = blocks.known_beforehand(self.settings(dataset))
        return [path for name in names for path in self.fits(dataset, name)]

    def answer_fits(self, dataset: str) -> list[str]:
        """Return the files of all the fits that the answer reads."""
        names = blocks.for_given_k(self.settings(dataset))
        given = [path for name in names for path in self.fits(dataset, name)]
        return [f"{WORK}/{dataset}/fits/survey.npz", *given]

    def size(self, dataset: str) -> resources.Size:
        """Return the size of the prepared matrix, or until there is one, that of its files."""
        prepared = resources.size_of_prepared(data_path(dataset))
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

    def compared_tables(self) -> list[str]:
        """Return the path of each data set's table of compared methods."""
        datasets = self.config["datasets"]
        names = [name for name in datasets if "measures" in files.compared_parts(datasets[name])]
        return [f"results/datasets/{name}/compare/table.tsv" for name in names]

    def dataset_targets(self, name: str) -> list[str]:
        """Return the files that one of the user's data sets asks for."""
        folder = f"results/datasets/{name}"
        # Not the report alone: Snakemake would not remake a missing table under a finished page.
        names = ["summary.json", "enrichment", *files.BESIDE_THE_SUMMARY]
        names += files.cohort_folders(self.datasets[name])
        names += files.further_files(self.datasets[name])
        return [*(f"{folder}/{each}" for each in names), witness_path(f"datasets/{name}")]

    def paper_targets(self) -> list[str]:
        """Return the files that the reproduction asks for."""
        wanted = (name for name, data in self.papers.items() if data.paper in self.config["papers"])
        witnesses = [witness_path(f"papers/{name}") for name in wanted if name != "faces"]
        return ["results/report.html", *witnesses] if self.config["papers"] else []

    def targets(self) -> list[str]:
        """Return all the files that the config asks for."""
        own = [target for name in self.config["datasets"] for target in self.dataset_targets(name)]
        tally = [TALLY] if len(self.compared_tables()) > 1 else []
        return [*self.paper_targets(), *own, *tally]

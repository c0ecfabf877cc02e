"""Which files the config asks for, and just those settings that each job depends on."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

from sparsenmf.data import sources
from sparsenmf.data.fingerprints import stamp
from sparsenmf.errors import InputError
from sparsenmf.papers import experiments as papers
from sparsenmf.pipeline import resources, rounds
from sparsenmf.rank.design import HIGH_RANKS
from sparsenmf.report import files
from sparsenmf.settings.config import Config
from sparsenmf.settings.dataset import Settings
from sparsenmf.settings.keys import Plain
from sparsenmf.settings.stages import REFINEMENTS, rank_list

WORK = "results/work"
EXAMPLE = "example"
# The steps over a large study's files and shards, before and after the survey.
GATHERING = ["read", "sample", "search"]
SWEEPING = ["start", *(f"refine{number + 1}" for number in range(REFINEMENTS)), "settle", "score"]
_UNSHARED = ("sample", "start", "settle")
TALLY = "results/compare.tsv"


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

    A data set goes by "papers/NAME" or "datasets/NAME", its folder under results/work.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self.papers = papers.datasets(config)
        self.studies = papers.kim_park(config)
        example = {"matrix": download_path(EXAMPLE), "ranks": "2:5", "front": True}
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

    def stage(self, dataset: str, stage: str) -> Plain:
        """Return one stage's settings as plain values, which Snakemake can compare between runs."""
        return asdict(getattr(self.settings(dataset), stage))

    def files(self, dataset: str, *keys: str) -> list[str]:
        """Return the values of those of these keys that are paths."""
        if paper := self._paper_data(dataset):
            return [download_path(paper.download)] if "matrix" in keys else []
        entry = self.settings(dataset).entry
        values = [entry.get(key) for key in keys if key != "matrix"]
        if "matrix" in keys:
            values[:0] = [entry["matrix"]] if isinstance(entry["matrix"], str) else entry["matrix"]
        return [
            value for value in values if isinstance(value, str) and value not in ("", "english")
        ]

    def read_to_prepare(self, dataset: str) -> list[str]:
        """Return the keys of the files that preparing reads, the matrix first."""
        keys = ["matrix", "include_features", "exclude_features", "stop_words"]
        if not self._paper_data(dataset) and self.settings(dataset).sheets.adjust:
            keys += ["labels", "sample_sheet"]
        return keys

    def stamps(self, dataset: str, *keys: str) -> list[str]:
        """Return digests that change with the user's files under these keys."""
        paths: list[Sequence[str | Path]] = [
            [file] for file in self.files(dataset, *(k for k in keys if k != "matrix"))
        ]
        paths += [self._sources(dataset)] if "matrix" in keys else []
        return [f"{path} {self._stamp(Path(path))}" for each in paths for path in each]

    def _sources(self, dataset: str) -> list[Path]:
        if dataset not in self._watched:
            given = [file for file in self.files(dataset, "matrix") if not file.startswith(WORK)]
            self._watched[dataset] = sources.watched(given)
        return self._watched[dataset]

    def preparation(self, dataset: str) -> Plain:
        """Return all that preparing a data set depends on, as plain values."""
        found = {"matrix": self.files(dataset, "matrix"), "classes": None}
        if paper := self._paper_data(dataset):
            own = {"steps": vars(paper.steps), "classes": paper.classes}
            return Settings.of({}).preparing | found | own
        return self.settings(dataset).preparing | found

    def steps(self, dataset: str, step: str) -> list[str]:
        """Return the marks that a step's jobs leave. A small matrix has none."""
        if self._paper_data(dataset):
            return []
        settings = self.settings(dataset)
        paths = self._sources(dataset)
        parts = resources.part_count(paths, settings.sampling.shards_from)
        is_one_file = len(paths) == 1 and paths[0].is_file()
        if step in _UNSHARED or (step == "read" and is_one_file):
            parts = min(parts, 1)
        return [f"{WORK}/{dataset}/steps/{step}-{part + 1}of{parts}" for part in range(parts)]

    def before(self, dataset: str, step: str) -> list[str]:
        """Return the marks that a step over the shards waits for."""
        if step == SWEEPING[0]:
            return self.survey_fits(dataset)
        order = GATHERING + SWEEPING
        return self.steps(dataset, order[order.index(step) - 1]) if order.index(step) else []

    def recipe(self, dataset: str, round: str) -> rounds.Recipe:
        """Return the recipe for one round of a data set's fits."""
        if self._paper_data(dataset):
            return rounds.listed(papers.on_dataset(self.config, Path(dataset).name))
        settings = self.settings(dataset)
        if round == "compare":
            return rounds.comparison(settings)
        return rounds.survey(settings, is_second=round == "fine")

    def awaited(self, dataset: str, round: str) -> list[str]:
        """Return the file from which a round takes its ranks."""
        paths = {
            "fine": f"{WORK}/{dataset}/ranks.json",
            "compare": f"results/{dataset}/summary.json",
        }
        return [paths[round]] if round in paths else []

    def survey_fits(self, dataset: str) -> list[str]:
        """Return the marks of the survey's fits. A small search's second round has no jobs."""
        first = self.fits(dataset, "survey")
        is_large_search = self.settings(dataset).survey.ranks is None and len(first) > 2
        return first + self.fits(dataset, "fine") if is_large_search else first

    def fitting_code(self, dataset: str, round: str) -> list[str]:
        """Return the digests of the code that a round's fits run."""
        return sorted({each.code for each in rounds.experiments_of(self.recipe(dataset, round))})

    def fits(self, dataset: str, round: str = "all") -> list[str]:
        """Return the marks that a round's jobs leave.

        Their number depends on no file that we make.
        """
        if paper := self._paper_data(dataset):
            entries = float(paper.entries)
            runs_per_job = self.config[paper.paper]["runs_per_job"]
        else:
            settings = self.settings(dataset)
            entries = self.size_to_read(dataset).fitted_entries(settings.steps.top_features)
            runs_per_job = settings.scheduling.runs_per_job
        experiments = rounds.experiments_of(self.recipe(dataset, round))
        parts = resources.job_count(experiments, entries, runs_per_job)
        return [f"{WORK}/{dataset}/fits/{round}-{part + 1}of{parts}" for part in range(parts)]

    def size(self, dataset: str) -> resources.Size:
        """Return the size of the prepared matrix, or until there is one, that of its files."""
        prepared = resources.size_of_prepared(data_path(dataset))
        return prepared or self.size_to_read(dataset)

    def size_to_read(self, dataset: str) -> resources.Size:
        """Estimate a data set's size from its files."""
        return resources.size_of_sources(self._sources(dataset))

    def largest_rank(self, dataset: str) -> int:
        """Return the largest rank that a data set may be fitted at."""
        settings = self.settings(dataset)
        ranks = rank_list(settings.survey.ranks or HIGH_RANKS)
        return max(*ranks, settings.answering.k or 1)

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
        names = ["summary.json", *files.BESIDE_THE_SUMMARY]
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

"""A user's own function, in Python and in the workflow."""

import re
import shutil
import warnings
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, analysed, planted, table
from scipy import sparse
from scipy.optimize import nnls
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score
from workflow_helpers import (
    ANSWER,
    blocks_in,
    configure,
    pending,
    snakemake,
)

from examples.my_nmf import fit
from sparsenmf import InputError, SparseNMF, consensus, project
from sparsenmf.analysis.model.saved_model import Model
from sparsenmf.experiments.design import Fitting, trials
from sparsenmf.pipeline.user_files import UserFiles

A, CLASSES = planted()
EXAMPLE = ROOT / "examples/my_nmf.py"


def compared(methods, data=A, threads=1, **keys):
    compare = {"methods": methods, "runs": 2, "consensus": None} | keys
    return analysed(data, labels=CLASSES, compare=compare, threads=threads)


def runs_of(methods, **keys):
    return compared(methods, **keys).tables["compare/runs"]


@pytest.mark.parametrize("as_given", [np.asarray, sparse.csr_array])
def test_the_example_is_optimal_for_h_and_sparser_with_its_weight(as_given):
    W, H, _ = fit(as_given(A), 3, seed=0, weight=0, iterations=1000)
    np.testing.assert_allclose(H.T, [nnls(W, column)[0] for column in A.T], atol=1e-3 * H.max())
    assert (fit(as_given(A), 3, seed=0, weight=0.5)[1] == 0).mean() > (H == 0).mean() + 0.1


def test_a_function_gets_the_matrix_its_seeds_and_its_options_as_they_are_written():
    calls = []

    def recording(values, k, seed, **options):
        calls.append((values.copy(), seed, options))
        values[:] = 0
        return fit(calls[-1][0], k, seed)[:2]

    options = {"steps": 5, "shift": -0.5, "init": "a/b c", "on": False, "sizes": [[1, 2]]}
    methods = {"mine": {"function": recording, "weight": [0, 0.5], **options}, "hals": {}}
    answer = compared(methods)
    assert all(np.array_equal(values, A) for values, *_ in calls)
    given = options | {"sizes": [1, 2]}
    assert repr([call[2] for call in calls[::2]]) == repr([given | {"weight": w} for w in (0, 0.5)])
    seeds = [call[1] for call in calls]
    assert seeds[0] != seeds[1] and seeds[:2] == seeds[2:] and type(seeds[0]) is int

    runs = answer.tables["compare/runs"]
    W, H, _ = fit(A, 3, seeds[0])
    assert runs.error[0] == pytest.approx(np.linalg.norm(A - W @ H))
    assert runs.zeros_H[0] == pytest.approx(100 * (H == 0).mean())
    assert list(runs.iterations.isna()) == [True] * 4 + [False] * 2
    assert list(runs.error[4:]) == list(runs_of(["hals"]).error)


def test_an_estimator_gets_the_samples_in_rows():
    exact = {"init": "nndsvda", "max_iter": 1000, "random_state": 0}
    runs = runs_of(
        {
            "sklearn": {"function": "sklearn.decomposition:NMF", **exact},
            "ours": {"function": SparseNMF, "beta": [0, 1]},
        }
    )
    direct = NMF(3, **exact).fit(A.T)
    assert runs.error[0] == pytest.approx(direct.reconstruction_err_)
    assert runs.iterations[0] == direct.n_iter_
    assert runs.zeros_H[4] > runs.zeros_H[2] + 10


def faulty(A, k, seed, how):
    W, H = np.ones((A.shape[0], k)), np.ones((k, A.shape[1]))
    if how == "raise":
        return {}["absent"]
    if how == "exit":
        raise SystemExit(3)
    H[1, 2] = {"negative": -1, "missing": np.nan}.get(how, 1)
    return {"shape": (W, H.T), "single": W, "zero": (W, 0 * H), "text": ("W", H)}.get(how, (W, H))


FAULTS = {
    "raise": r"raised KeyError: 'absent'\s+Traceback.*\s+File \"test_own_methods.py\", line",
    "exit": "raised SystemExit",
    "negative": r"H is negative in 1 of its entries \(first: row 1, column 2\)",
    "missing": "H is missing or infinite in 1 of",
    "shape": r"H has the shape \(40, 3\), and must be k × samples, \(3, 40\)",
    "single": r"must return \(W, H\)",
    "zero": "WH is all zero",
    "text": "Cannot cast",
}


def test_each_fault_is_explained_and_costs_no_other_cell(tmp_path):
    bad = {"function": faulty, "how": list(FAULTS)}
    with warnings.catch_warnings(record=True, action="always") as heard:
        answer = compared(
            {"hals": {}, "bad": bad},
            consensus={"ranks": [2], "runs": 2, "methods": {"bad": bad | {"how": "raise"}}},
            fronts={"bad": bad},
            nmf_runs=1,
        )
    said = "\n".join(str(each.message) for each in heard)
    for how, cause in FAULTS.items():
        assert re.search(rf"faulty\(A, k=3, seed=\d+, how='{how}'\) .*{cause}", said), how
    cells = answer.tables["compare/table"]
    assert list(cells.ours.notna()) == list(cells.method == "hals")
    answer.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "raised KeyError" in page and str(ROOT) not in page and "<function" not in page


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("absent.py:fit", "FileNotFoundError"),
        (f"{EXAMPLE}:fti", "no attribute 'fti'"),
        ("absent_package:fit", "No module named"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_refused_before_the_data_is_read(function, cause):
    with pytest.raises(InputError, match=f"cannot be loaded.*{cause}"):
        compared({"mine": {"function": function}}, data="absent.csv")


def test_a_file_is_read_afresh_and_may_import_its_neighbours(tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "a_neighbour.py")
    source = "import a_neighbour\nfit = lambda *given: a_neighbour.fit(*given, iterations={})"
    for count in (3, 4):
        (tmp_path / "mine.py").write_text(source.format(count))
        assert set(runs_of({"mine": {"function": f"{tmp_path}/mine.py:fit"}}).iterations) == {count}


def test_a_file_is_not_run_again_for_each_setting(tmp_path):
    counting = f"print(file=open({str(tmp_path / 'loads')!r}, 'a'), flush=True)\n"
    (tmp_path / "mine.py").write_text(EXAMPLE.read_text() + counting)
    runs_of({"mine": {"function": f"{tmp_path}/mine.py:fit", "iterations": [1, 2, 3, 4]}})
    assert (tmp_path / "loads").read_text().count("\n") == 2  # to check it, and to fit


def test_global_random_numbers_give_the_same_runs_with_any_threads():
    def seeding(A, k, seed):
        np.random.seed(seed)
        draws = [np.random.rand(*A.shape).sum() for _ in range(200)]
        return np.full((A.shape[0], k), draws[-1]), np.random.rand(k, A.shape[1])

    one, four = (runs_of({"mine": {"function": seeding}}, threads=n, runs=8) for n in (1, 4))
    assert list(one.error) == list(four.error)


def test_a_grid_gives_consensus_figures_and_a_front(tmp_path):
    mine = {"function": f"{EXAMPLE}:fit", "weight": [0, 0.5], "iterations": 30}
    figures = {"ranks": [3], "runs": 3, "methods": {"mine": mine}}
    answer = compared({"mine": mine}, consensus=figures, fronts={"mine": mine}, nmf_runs=1)
    assert {"compare/consensus_mine", "compare/consensus_mine.2"} <= set(answer.tables)
    front = answer.tables["compare/fronts"].query("method == 'mine'")
    assert front.nonzero.min() < front.nonzero.max() - 0.1 and front.explained.max() > 0.99
    answer.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "mine (the function my_nmf.py:fit)" in page and str(ROOT) not in page
    assert b"my_nmf" not in (tmp_path / "model.npz").read_bytes()


@pytest.mark.parametrize("method", [fit, NMF, f"{EXAMPLE}:fit"])
def test_consensus_takes_a_function(method):
    options = {"max_iter": 2000, "init": "random"} if method is NMF else {"weight": 0.05}
    pooled = consensus(A, 3, method, runs=4, threads=2, **options)
    assert adjusted_rand_score(CLASSES, pooled.labels) > 0.9
    np.testing.assert_allclose(pooled.H[:, 0], nnls(pooled.W, A[:, 0])[0], atol=1e-6)


def test_a_saved_model_cannot_name_code(tmp_path):
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    analysed(A).save(tmp_path / "out")
    model = Model.load(tmp_path / "out/model.npz")
    named = f"{tmp_path}/trap.py:fit"
    scorer = replace(model.scorer, method=named, state={"function": named})
    replace(model, scorer=scorer).save(tmp_path / "model.npz")
    with pytest.raises(InputError):
        project(tmp_path / "model.npz", A)
    assert not (tmp_path / "ran").exists()


def test_settings_that_differ_never_share_a_file():
    values = [1, "1", True, "a/b", "ab", "../..", "{x}", "x" * 300, "x" * 301]
    entries = [{"mine": {"function": function, "w": values}} for function in ("a.py:f", "b.py:f")]
    names = [each.setting for entry in entries for each in trials(Fitting(), entry, 2, 1).values()]
    assert len(set(names)) == 2 * len(values)
    assert all(re.fullmatch(r"w=[\w.-]{1,70}", name) for name in names)


def test_a_stamp_follows_the_files_that_a_function_imports_and_no_other(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "mine.py").write_text("import numpy, data\ndef fit():\n\timport helper")
    files = UserFiles(lambda path: False, None, str, str)
    stamps = []
    for number, edited in enumerate(["helper", "unrelated", "helper"]):
        (tmp_path / f"{edited}.py").write_text(f"x = {number}")
        stamps.append(files.function_stamp(f"{tmp_path}/mine.py:fit{number}"))
    assert stamps[0] == stamps[1] != stamps[2]


def test_an_edit_to_an_installed_package_changes_its_stamp(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_package").mkdir()
    (tmp_path / "my_package/__init__.py").write_text("raise SystemExit")
    files = UserFiles(lambda path: False, None, str, str)
    stamps = set()
    for name in "fg":  # a stamp is worked out once for each function
        (tmp_path / "my_package/helper.py").write_text(name)
        stamps.add(files.function_stamp(f"my_package.nmf:{name}"))
    assert len(stamps) == 2


@pytest.mark.workflow
def test_an_edit_refits_that_method_alone(finished):
    for name in ("my nmf.py", "other.py"):
        shutil.copy(EXAMPLE, finished / name)
    methods = {
        "hals": {},
        "mine": {"function": "my nmf.py:fit"},
        "other": {"function": "other.py:fit"},
    }
    configure(finished, compare={"methods": methods, "runs": 2, "consensus": None})
    said = snakemake(finished, "--cores=2")
    assert said.endswith((finished / ANSWER / "compare/conclusion.txt").read_text())

    before = blocks_in(finished)
    (finished / "other.py").touch()
    (finished / "my nmf.py").write_text("def fit(A, k, seed):\n    return 1 / 0\n")
    said = snakemake(finished, "--cores=2")
    [(refitted, _)] = blocks_in(finished).items() - before.items()
    assert "mine" in refitted.parts
    assert 'File "my nmf.py", line 2, in fit\n    return 1 / 0' in said
    runs = table(finished / ANSWER / "compare/runs.tsv")
    assert list(runs.error.isna()) == list(runs.method == "mine")
    assert "Every run failed for mine, and table.md says why." in said
    assert pending(finished) == {}

"""We delete only what we wrote."""

import multiprocessing
import os
import shutil

import pytest
from helpers import analysed, planted
from workflow_helpers import ANSWER, TINY_FLAGS, command_line, configure, snakemake, tables

from sparsenmf import assign, project
from sparsenmf.cli.main import main
from sparsenmf.data.atomic_files import atomic, write_text
from sparsenmf.data.file_record import RECORD, Record, is_ours, recorded
from sparsenmf.pipeline.output_folder import Results

IN_THE_WAY = ["survival.pdf", "cox.png", "compare/table.md", "enrichment/C9.rnk", "W.tsv"]
BESIDE = ["notes.txt", ".notes.partial.txt", ".W.123.partial.tsv"]


def add(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"my {name}")


def assert_holds(folder, names):
    assert [(folder / name).read_text() for name in names] == [f"my {name}" for name in names]


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.workflow
def test_plain_snakemake_moves_what_is_in_the_way_and_says_so(finished, reference):
    in_the_way = [*IN_THE_WAY, "enrichment/deep/mine.txt", "cohorts/again/mine.txt"]
    add(finished / ANSWER, in_the_way + BESIDE)
    add(finished / "results/previous/datasets/tiny", ["notes.txt"])
    configure(finished, markers=5, cohorts={"again": {"matrix": "tiny.csv"}})
    snakemake(finished, "--cores=1", "--dry-run")
    assert_holds(finished / ANSWER, in_the_way)

    said = snakemake(finished, "--cores=1")
    displaced = finished / "results/displaced/datasets/tiny"
    assert_holds(displaced, in_the_way)
    assert len(files_in(finished / "results/displaced")) == len(in_the_way)
    assert all(f"  {finished / ANSWER / name}\n" in said for name in in_the_way)
    assert_holds(finished / ANSWER, BESIDE)
    assert_holds(finished / "results/previous/datasets/tiny", ["notes.txt"])
    assert tables(finished)["W.tsv"] == tables(reference)["W.tsv"]
    assert Record(finished / "results").moves() == []


@pytest.mark.workflow
def test_the_command_does_so_too(fresh):
    (fresh / "out/.sparsenmf").mkdir(parents=True)
    add(fresh / "out" / ANSWER, IN_THE_WAY + BESIDE)
    said = command_line(fresh, "run", "tiny.csv", *TINY_FLAGS, "--out=out")
    assert_holds(fresh / "out/results/displaced/datasets/tiny", IN_THE_WAY)
    assert_holds(fresh / "out" / ANSWER, BESIDE)
    assert "results/displaced/" in said and all(name in said for name in IN_THE_WAY)


def die_while_writing(path):
    with atomic(path) as partial:
        partial.write_text("half")
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_kill_only_our_half_written_file_goes(tmp_path):
    Record.started(tmp_path)
    write_text(tmp_path / "H.tsv", "ours")
    job = multiprocessing.get_context("fork").Process(
        target=die_while_writing, args=[tmp_path / "W.tsv"]
    )
    job.start()
    job.join()
    assert len(list(tmp_path.glob(".W.*"))) == 1
    add(tmp_path, ["W.tsv", *BESIDE])
    results = Results(tmp_path)
    results.set_aside()
    results.clear_the_way([tmp_path / "W.tsv", tmp_path / "H.tsv"])
    assert "W.tsv" in results.release(has_succeeded=False)[0]
    assert files_in(tmp_path) == {RECORD, "H.tsv", "displaced/W.tsv", *BESIDE}
    assert "W.tsv" in results.release(has_succeeded=True)[0]  # the failed run's may be unseen


def test_a_file_is_ours_by_its_content(tmp_path):
    Record.started(tmp_path / "a")
    write_text(tmp_path / "a/deep/W.tsv", "1")
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copyfile)
    assert is_ours(copy / "deep/W.tsv")
    (copy / "deep/W.tsv").write_text("2")
    assert not is_ours(copy / "deep/W.tsv")


def test_a_displaced_file_replaces_no_other(tmp_path):
    for text in "abc":
        (tmp_path / "W.tsv").write_text(text)
        with pytest.warns(RuntimeWarning, match="W.tsv"), recorded(tmp_path):
            write_text(tmp_path / "W.tsv", "ours")
    assert sorted(path.read_text() for path in tmp_path.glob("displaced/*")) == list("abc")


def test_a_damaged_record_deletes_nothing(tmp_path):
    add(tmp_path, ["mine.txt"])
    record = Record.started(tmp_path / "results")
    lines = '{"file": "../mine.txt", "is_partial": true}\n\0\0\n[]\n{"file": "W.t'
    (tmp_path / "results" / RECORD).write_text(lines)
    write_text(tmp_path / "results/H.tsv", "ours")
    record.tidy()
    assert_holds(tmp_path, ["mine.txt"])
    assert list(record.entries()) == ["H.tsv"]


def test_a_single_file_outside_the_results_gets_no_record(tmp_path):
    write_text(tmp_path / "scores.tsv", "ours")
    assert files_in(tmp_path) == {"scores.tsv"}


@pytest.mark.oldest
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("kind", "in_the_way"),
    [
        ("answer", IN_THE_WAY),
        ("cohort", ["cox.png", "H.tsv"]),
        ("assignment", ["low.tsv", "H.tsv"]),
    ],
)
def test_saving_again_from_python(tmp_path, kind, in_the_way):
    values = planted()[0]
    answer = analysed(values, ranks=[3])
    if kind == "answer":
        result = answer
    elif kind == "cohort":
        result = project(answer, values)
    else:
        result = assign(values, answer.W)
    result.save(tmp_path)
    add(tmp_path, in_the_way + BESIDE)
    with pytest.warns(RuntimeWarning, match="no record of writing"):
        result.save(tmp_path)
    assert files_in(tmp_path / "displaced") == set(in_the_way)
    assert_holds(tmp_path / "displaced", in_the_way)
    assert_holds(tmp_path, BESIDE)


@pytest.mark.workflow
def test_the_command_project_says_what_it_moved(reference, tmp_path, capsys):
    files = [reference / ANSWER / "model.npz", reference / "tiny.csv"]
    command = ["project", *map(str, files), f"--report={tmp_path}"]
    assert main(command) == 0
    add(tmp_path, ["survival.pdf"])
    assert main(command) == 0
    assert "\nThese files were in the way" in capsys.readouterr().err
    assert (tmp_path / "displaced/survival.pdf").exists()

"""Files that change between two runs."""

import os
import time
from pathlib import Path

import pytest

from sparsenmf import InputError
from sparsenmf.analysis.read import sources
from sparsenmf.data.atomic_files import write_text
from sparsenmf.data.file_record import Record
from sparsenmf.pipeline.output_folder import Results, require_whole


def test_a_large_file_that_is_replaced_with_its_size_and_date(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_HASHED_UP_TO", 0)
    path = tmp_path / "m.csv"
    path.write_text("1")
    before, facts = sources.stamp(path), path.stat()
    assert sources.stamp(path) == before
    time.sleep(0.02)  # the file system's clock must tick
    path.write_text("2")
    os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    assert sources.stamp(path) != before


def test_a_table_that_was_cut_short_is_refused_until_it_is_remade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = Path("results/kim_park/table1.tsv")
    Record.started(Path("results"))
    write_text(table, "a\n1\n2\n3\n")
    Results().release(has_succeeded=True)
    table.write_text("a\n1\n")
    for _ in range(2):
        Results().set_aside()
        with pytest.raises(InputError, match="4 of the 8 bytes"):
            require_whole([str(table)])
        Results().release(has_succeeded=False)
    Results().set_aside()
    write_text(table, "a\n1\n2\n")
    require_whole([str(table)])


def test_a_good_run_keeps_only_the_earlier_results_that_have_no_successor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lost = Path("results/datasets/b/summary.json")
    outdated = Path("results/datasets/a/front.tsv")
    Record.started(Path("results"))
    for path in (lost, outdated, outdated.with_name("summary.json")):
        write_text(path, "ours")
    Results().set_aside()
    lost.unlink()
    outdated.unlink()
    Results().release(has_succeeded=True)
    assert list(Path("results/previous").rglob("*.*")) == [
        Path("results/previous/datasets/b/summary.json")
    ]

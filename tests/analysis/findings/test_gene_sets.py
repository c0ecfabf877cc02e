"""Components and groups are named by gene sets."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, shared
from scipy import stats

from sparsenmf import InputError
from sparsenmf.analysis.findings import markers
from sparsenmf.analysis.read.feature_lists import GeneSets, read_gene_sets
from sparsenmf.analysis.read.feature_names import Names

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
PROBES = Names(["p1", "p2", "p3", "p4"], {"symbol": ["A", "B", "B", ""]})


def test_published_programs_are_named_and_shuffled_ones_are_not(rng, tmp_path):
    gmt = shared("real/glioblastoma_programs/neftel.gmt")
    matrix = gmt.with_name("matrix.tsv.gz")
    answer = analysed(matrix, preset="single-cell", log_base=2, ranks=[7], gene_sets=gmt)
    components = answer.tables["components"]
    assert len(set(components.gene_set) - {""}) >= 5
    named = components[components.gene_set != ""].iloc[0]
    title = f"{named.component}: {named.gene_set}"
    assert title in [axes.get_title() for axes in answer.plot("components").axes]
    answer.save(tmp_path)
    assert f'"Gene set">{named.gene_set}</td>' in (tmp_path / "report.html").read_text()

    effects = answer.tables["effects"].drop(columns="name")
    sets = read_gene_sets(str(gmt), answer._result.data.names)
    for _ in range(10):
        other = dict(zip(sets.genes, rng.permutation(sets.genes), strict=True))
        shuffled = {name: {other[gene] for gene in own} for name, own in sets.members.items()}
        table = markers.gene_set_table(effects, GeneSets(shuffled, sets.genes, ""), 50)
        assert not markers.best_sets(table, components.component).any()


def test_the_background_is_the_measured_genes_each_counted_once(rng):
    genes = [f"g{number // 2}" for number in range(200)]  # two probes of each
    effects = pd.DataFrame({"C1": np.linspace(2, -2, 200), "G1": rng.normal(size=200)})
    effects.index = [f"probe{number}" for number in range(200)]
    members = {"first": {f"g{number}" for number in range(4, 24)}, "last": {"g98", "g99"}}
    table = markers.gene_set_table(effects, GeneSets(members, genes, ""), 10)
    best = table.iloc[0]
    assert (best.component, best["set"], best.overlap) == ("C1", "first", 6)
    expected = stats.fisher_exact([[6, 4], [14, 76]], alternative="greater").pvalue
    assert best.p_value == pytest.approx(expected)
    np.testing.assert_allclose(table.fdr, stats.false_discovery_control(table.p_value))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_users_save_them(tmp_path, encoding):
    (tmp_path / "a.gmt").write_bytes("# sets\r\nα\t\tA\tB \tZ\t\t\r\n\t\t\r\n".encode(encoding))
    (tmp_path / "b.gmt").write_text("α\tna\tB\nunmeasured\tna\tY", encoding)
    sets = read_gene_sets([str(tmp_path / "a.gmt"), str(tmp_path / "b.gmt")], PROBES)
    assert sets.members == {"α": {"A", "B"}, "α (b.gmt)": {"B"}} and "by symbols" in sets.note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one,na,A,B\n", "line 1 is not a set"),
        ("one\tna\tx\ty\n", "same species"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(
        InputError, match=f"sets.gmt: .*{message}" if "line" in message else message
    ):
        read_gene_sets(str(tmp_path / "sets.gmt"), PROBES)


def test_case_is_ignored_only_if_that_matches_more_and_a_repeated_set_is_kept(tmp_path):
    (tmp_path / "sets.gmt").write_text("one\t\tC3\tTRP53\none\t\tACTB\tDL\n")
    mouse = read_gene_sets(str(tmp_path / "sets.gmt"), Names(["C3", "Trp53", "Actb"], {}))
    assert mouse.members == {"one": {"C3", "TRP53"}, "one (line 2)": {"ACTB"}}
    assert mouse.genes == ["C3", "TRP53", "ACTB"] and "ignoring their case" in mouse.note
    fly = read_gene_sets(str(tmp_path / "sets.gmt"), Names(["DL", "dl"], {}))
    assert fly.genes == ["DL", "dl"] and "case" not in fly.note

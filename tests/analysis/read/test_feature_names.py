"""A gene is the same gene under its id, its versioned id and its symbol, in every part."""

import anndata
import numpy as np
import pandas as pd
import pytest
from helpers import analysed, stored
from hypothesis import given
from hypothesis import strategies as st

from sparsenmf import InputError, assign, example, project, read_matrix
from sparsenmf.analysis.read.feature_names import Names, display_names, match, symbols_of
from sparsenmf.analysis.report.exports import write_enrichment
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.data.labelled import LabelledMatrix

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:Variable names"),
    pytest.mark.xdist_group("feature names"),
]
IDS = [f"ENSG{number:011}" for number in range(60)]
SYMBOLS = ["mt-Co1", "mt-Nd1", "Tbce", "Tbce", *(f"Gene{number}" for number in range(56))]
NAMINGS = {
    "10x": Names(IDS, {"symbol": SYMBOLS}),
    "scanpy": Names(SYMBOLS, {"gene_ids": IDS}),
    "renamed": Names([*SYMBOLS[:40], *map("New{}".format, range(20))], {"gene_ids": IDS}),
    "gencode 22": Names([f"{name}.{1 + n % 3}" for n, name in enumerate(IDS)], {}),
    "gencode 36": Names([f"{name}.{1 + n % 5}" for n, name in enumerate(IDS)], {}),
}
COUNTS = example(0, 60, 36).values


def reordered(names, order):
    columns = {n: [cells[p] for p in order] for n, cells in names.feature_columns.items()}
    return Names([names.features[place] for place in order], columns)


def adata_of(naming):
    names = NAMINGS[naming]
    obs = pd.DataFrame(index=[f"cell{number}" for number in range(36)])
    return anndata.AnnData(COUNTS.T, obs, pd.DataFrame(names.feature_columns, names.features))


@given(*[st.sampled_from(list(NAMINGS))] * 2, st.permutations(range(60)))
def test_any_two_namings_are_matched_gene_for_gene(first, second, order):
    found = match(reordered(NAMINGS[first], order), NAMINGS[second])
    assert found.places.tolist() == order and found.count == 60


@pytest.mark.parametrize("heading", ["feature_name", "Description", "Hugo_Symbol", "Gene Symbol"])
def test_symbols_match_where_ids_do_not(heading):
    found = match(Names(IDS, {heading: SYMBOLS}), Names(SYMBOLS[3:], {}))
    assert found.places.tolist() == [-1] * 4 + list(range(1, 57))  # two genes are Tbce
    assert found.note("its") == f"We matched 56 of its 60 {SLOT.features} by symbols."


def test_what_is_no_symbol_and_no_version():
    assert display_names(Names(["p1", "p2"], {"Description": ["a kinase", "na"]})) == ["p1", "p2"]
    assert match(Names(["AL627309.1"], {}), Names(["AL627309.3"], {})).count == 0


def test_words_that_could_mark_gaps_are_features(rng):
    terms = ["na", "nan", "none", "null", "NA", "fox"]
    data = stored(pd.DataFrame(1 + rng.poisson(3, (6, 8)), terms))[0].data
    assert data.features == terms and symbols_of(data.names) == [*terms[:4], "", "fox"]


def test_files_are_joined_by_whichever_matches_most(tmp_path):
    for naming in ("scanpy", "renamed", "gencode 22"):
        adata_of(naming).write_h5ad(tmp_path / f"{naming}.h5ad")
    matrix = read_matrix(tmp_path / "*.h5ad")
    assert matrix.features == IDS and display_names(matrix)[:4] == SYMBOLS[:4]
    assert (matrix.values == np.tile(COUNTS, 3)).all()
    assert "share 60 features, matched by ids without their version" in matrix.notes[1]


def test_blank_symbols_give_way_to_ids_and_are_never_summed(tmp_path):
    path = tmp_path / "m.tsv"
    path.write_text("Hugo_Symbol\tEntrez_Gene_Id\ta\n\t10\t1\n\t17\t2\nTP53\t7157\t3\n")
    matrix = read_matrix(path)
    assert (matrix.features, display_names(matrix)) == (["10", "17", "7157"], ["10", "17", "TP53"])
    with pytest.raises(InputError, match="2 features have no id"):
        stored(path, id_column="Hugo_Symbol", duplicates="sum")


@pytest.mark.parametrize("keys", [{}, {"negatives": "split"}])
def test_a_list_may_mix_ids_versions_symbols_and_patterns(keys):
    entries = ["mt-*", "MT-*", f"{IDS[10]}.7", IDS[11], "Gene8", "Absent"]
    data = stored(adata_of("10x"), exclude_features=entries, **keys)[0].data
    left = {name.partition(" ")[0] for name in data.features}
    assert set(IDS) - left == {IDS[place] for place in (0, 1, 10, 11, 12)}


@pytest.mark.parametrize("entries", [["MT-*"], ["MT-*", "Gene1"], ["MT-CO1"]])
def test_a_list_in_another_case_matches_and_says_so(entries):
    data = stored(adata_of("10x"), exclude_features=entries)[0].data
    assert IDS[0] not in data.features and "ignoring their case" in str(data.names.notes)


def test_a_list_that_fits_nothing_is_refused_with_the_nearest_names():
    with pytest.raises(InputError, match='The nearest names are "mt-Co1"'):
        stored(adata_of("10x"), exclude_features=["MT-COX1"])


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    answer = analysed(adata_of("10x"), preset="bulk", ranks=[3])
    answer._result.model.save(path := tmp_path_factory.mktemp("model") / "model.npz")
    return answer, path


@pytest.mark.parametrize("naming", NAMINGS)
def test_an_answer_annotates_and_scores_any_naming(fitted, tmp_path, naming):
    answer, model = fitted
    adata = adata_of(naming)[:, ::-1].copy()
    adata.write_h5ad(tmp_path / "new.h5ad")
    answer.annotate(adata)
    assert (adata.varm["W"] == answer.W.to_numpy()[::-1]).all()
    scored = project(model, tmp_path / "new.h5ad")
    np.testing.assert_allclose(scored.H, answer.H, rtol=1e-6, atol=1e-8)
    assert any("We matched 60 of the model's 60 genes" in note for note in scored.notes)


def test_assign_joins_files_and_matches_a_reference_by_symbols(tmp_path, rng):
    reference = pd.DataFrame(rng.dirichlet(np.ones(56), 2).T, SYMBOLS[4:], ["x", "y"])
    for name, amounts in (("a", [700.5, 0]), ("b", [200.5, 900.5])):
        table = pd.DataFrame({"symbol": SYMBOLS[4:], "n": list(reference @ amounts)}, IDS[4:])
        table.to_csv(tmp_path / f"{name}.csv")
    found = assign(str(tmp_path / "*.csv"), reference, intervals=False)
    np.testing.assert_allclose(found.H.loc[["a", "b"]], [[700.5, 0], [200.5, 900.5]], atol=1e-3)
    assert "The reference has 56 of the 56 features, matched by symbols." in found.notes


def test_the_enrichment_files_hold_plain_symbols(tmp_path):
    symbols = ["NA", "", "---", "HLA A", "HLA_A", 'a"b', *SYMBOLS[6:]]
    values = np.log1p(COUNTS) - np.log1p(COUNTS).mean(axis=1, keepdims=True)
    matrix = LabelledMatrix(values, IDS, list(map(str, range(36))), {"symbol": symbols})
    answer = analysed(matrix, negatives="split", method="hals", ranks=[3])
    write_enrichment(tmp_path, answer._result)
    plain = {"HLA A", "HLA_A", *SYMBOLS[6:]}
    ranked = pd.read_table(tmp_path / "G1.rnk", header=None, index_col=0)[1]
    assert sorted(ranked.index) == sorted(plain)
    effects = answer.tables["effects"].set_index("name").G1
    assert ranked["Gene9"] == pytest.approx(effects["Gene9 (up)"] - effects["Gene9 (down)"])
    first_set = (tmp_path / "groups.gmt").read_text().splitlines()[0].split("\t")[2:]
    assert set(first_set) < plain and (ranked[first_set] > 0).all()

"""A model is validated in another cohort."""

import html
import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import analysed, shared, table

from sparsenmf import InputError, example, project, read_matrix
from sparsenmf.analysis.read.feature_names import display_names
from sparsenmf.cli.main import main

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.xdist_group("cohorts"),
]
SURVIVAL = {"time": "t.dmfs", "event": "e.dmfs"}


def breast(name):
    return shared(f"real/breast_cohorts/{name}")


@pytest.fixture(scope="module")
def vdx():
    nki = {"matrix": breast("nki.csv.gz"), "recentre": True, "missing": "impute"}
    nki |= {"sample_sheet": breast("nki_patients.csv"), "label_column": "er", "survival": SURVIVAL}
    expo = {"matrix": read_matrix(breast("expo.csv.gz")), "recentre": True}
    cohorts = {"nki": nki, "expo": expo}
    return analysed(breast("vdx.csv.gz"), preset="logged", ranks=[7], groups=2, cohorts=cohorts)


@pytest.fixture(scope="module")
def saved(vdx, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vdx")
    vdx.save(folder)
    return folder


def test_the_groups_agree_with_er_status_on_another_platform(vdx):
    counts = vdx.tables["cohorts/nki/group_confusion"]
    assert counts.to_numpy().sum() == 150 and counts[["G1", "G2"]].max().sum() >= 135
    assert vdx.tables["cohorts/nki/group_profiles"].present.all()


def test_a_shifted_cohort_is_asked_about_and_then_keeps_its_proliferation(vdx):
    with pytest.raises(InputError, match=r"(?s)shifted.*recentre: true.*mix.*recentre: false"):
        project(vdx, breast("expo.csv.gz"))
    effects = vdx.tables["effects"].set_index("name").filter(regex="^C")
    proliferation = effects.loc[["PTTG1"]].mean().idxmax()
    row = vdx.tables["cohorts/expo/components"].set_index("component").loc[proliferation]
    assert row.present and row.share == pytest.approx(row.model_share, rel=0.2)
    as_it_is = project(vdx, breast("expo.csv.gz"), recentre=False).tables["components"]
    assert as_it_is.set_index("component").share[proliferation] < row.share / 3


def test_the_models_own_samples_pass_whole_and_by_subtype(vdx):
    matrix = read_matrix(breast("vdx.csv.gz"))
    scored = project(vdx, matrix)
    pd.testing.assert_frame_equal(scored.H, vdx.H)
    pd.testing.assert_frame_equal(scored.tables["groups"], vdx.tables["groups"])
    assert scored.tables["components"].present.all()
    fitted = (matrix.values - np.median(matrix.values, axis=1, keepdims=True)).clip(0)
    rebuilt = vdx.W.to_numpy() @ vdx.H.to_numpy().T
    lengths = np.linalg.norm(fitted, axis=0) * np.linalg.norm(rebuilt, axis=0)
    np.testing.assert_allclose(scored.fit.cosine, (fitted * rebuilt).sum(axis=0) / lengths)
    negative = project(vdx, matrix.with_samples((vdx.groups == "G2").to_numpy()))
    assert list(negative.tables["group_profiles"].present) == [False, True]


@pytest.mark.parametrize(("factor", "offset"), [(10, 0), (1, -1), (0.3, -3)])
def test_recentring_undoes_any_scale(vdx, factor, offset):
    matrix = read_matrix(breast("vdx.csv.gz"))
    moved = replace(matrix, values=factor * matrix.values + offset)
    with pytest.raises(InputError, match="recentre: true"):
        project(vdx, moved)
    pd.testing.assert_frame_equal(project(vdx, moved, recentre=True).H, vdx.H, atol=1e-6)
    with pytest.raises(InputError, match="it takes 20 samples, and here are 5"):
        project(vdx, moved.with_samples(np.arange(5)), recentre=True)


@pytest.mark.parametrize("preset", [None, "microarray", "bulk"])
def test_a_model_of_raw_values_recentres_them_in_other_units(preset):
    matrix = example(0, 150, 60)
    matrix.values = 100 * matrix.values + 30
    answer = analysed(matrix, preset=preset, ranks=[3])
    for values in (10.5 * matrix.values, *[np.log2(matrix.values)] * bool(preset)):
        other = replace(matrix, values=values)
        if preset != "bulk" or values.max() < 100:  # `library_size` undoes a factor by itself
            with pytest.raises(InputError, match="recentre: true"):
                project(answer, other)
        assert project(answer, other, recentre=True).groups.equals(answer.groups)


def test_nothing_is_present_in_a_cohort_of_shuffled_genes(vdx, rng):
    matrix = read_matrix(breast("expo.csv.gz"))
    scored = project(
        vdx, replace(matrix, values=rng.permuted(matrix.values, axis=1)), recentre=True
    )
    assert not scored.tables["group_profiles"].present.any()
    assert not scored.tables["components"].present.any()


def test_the_probes_of_one_symbol_are_averaged(rng):
    matrix = example(0, 60, 30)
    matrix.values = np.log2(1 + matrix.values)
    answer = analysed(matrix, preset="logged", ranks=[3])
    noise = rng.random(matrix.values.shape)
    values = np.vstack([matrix.values + noise, matrix.values - noise])
    values[0, 0] = np.nan
    values[60, 0] = matrix.values[0, 0]
    frame = pd.DataFrame(values, [f"probe{number}" for number in range(120)], matrix.samples)
    frame.insert(0, "symbol", 2 * matrix.features)
    for data in (frame, frame.set_index("symbol")):
        pd.testing.assert_frame_equal(project(answer, data, missing="drop").H, answer.H, atol=1e-8)


@pytest.mark.parametrize("preset", ["single-cell", "bulk", None])
def test_a_type_that_the_model_never_saw_gets_no_group(preset):
    answer = analysed(shared("faults/unseen_type_fit.csv"), preset=preset, ranks=[3])
    scored = project(answer, shared("faults/unseen_type.csv"))
    is_new = scored.fit.index.str.startswith("D")
    assert (scored.fit.unexplained == is_new).all() and ((scored.groups == "") == is_new).all()
    assert (scored.fit.confidence[is_new] == 0).all() and scored.fit.confidence[~is_new].min() > 0.9
    alone = read_matrix(shared("faults/unseen_type.csv")).with_samples(is_new)
    assert project(answer, alone, recentre=False).fit.unexplained.all()


def test_a_cohort_has_a_page_and_the_report_links_it(saved):
    assert 'href="cohorts/nki/report.html"' in (saved / "report.html").read_text()
    assert "breast_cohorts" not in (saved / "report.html").read_text()
    page = html.unescape((saved / "cohorts/nki/report.html").read_text())
    for part in ("2 of the model's 2 groups", "similar mix", "Your labels", "Hazard ratios"):
        assert part in page
    assert "We left out 4 more, which lack a time" in page and "NKI_123" not in page
    assert json.loads((saved / "cohorts/nki/projection.json").read_text())["version"] == 2


def test_both_headlines_say_how_many_genes_a_cohort_lacks(vdx, saved):
    theirs = read_matrix(breast("nki.csv.gz"))
    symbols = vdx.tables["features"].set_index("feature")["name"]
    lacking = symbols.index[~symbols.isin(display_names(theirs))]
    said = f"no values for {len(lacking):,} of the model's {len(symbols):,} genes"
    for path in ("report.html", "cohorts/nki/report.html"):
        assert (
            said
            in BeautifulSoup((saved / path).read_text(), "html.parser").find(class_="lead").text
        )
    unmeasured = vdx.tables["cohorts/nki/components"].unmeasured
    np.testing.assert_allclose(unmeasured, vdx.W.loc[lacking].sum())


def test_a_cohorts_hazard_ratios_have_the_models_reference_and_stand_beside_its_own(tmp_path, rng):
    matrix = example(0, 60, 120)
    groups = analysed(matrix).groups.to_numpy()

    def with_events_in(group):
        events = rng.random(120) < np.where(groups == group, 1, 0.3)
        sheet = pd.DataFrame({"t": rng.random(120), "e": 1 * events}, matrix.samples)
        sheet["site"] = rng.choice(["secret", "other"], 120, p=[0.2, 0.8])
        return {
            "sample_sheet": sheet,
            "survival": {"time": "t", "event": "e", "covariates": ["site"]},
        }

    first = analysed(matrix, **with_events_in("G3"))
    first.save(tmp_path)
    own = first.tables["cox"].set_index("term")
    cox = (
        project(tmp_path / "model.npz", matrix, **with_events_in("G2"))
        .tables["cox"]
        .set_index("term")
    )
    assert list(cox.against[["G1", "G2"]]) == list(own.against[["G1", "G2"]]) == ["G3", "G3"]
    shared_terms = own.index.drop("site: secret")
    np.testing.assert_allclose(cox.model_hazard_ratio[shared_terms], own.hazard_ratio[shared_terms])
    assert b"secret" not in (tmp_path / "model.npz").read_bytes()


def test_the_command_gives_what_python_does(vdx, saved, tmp_path, capsys):
    command = [
        "project",
        str(saved / "model.npz"),
        str(breast("nki.csv.gz")),
        "--set=missing=impute",
    ]
    assert main(command) == 1 and "recentre: true" in capsys.readouterr().err
    assert main([*command, "--set=recentre=true", f"--report={tmp_path / 'nki'}"]) == 0
    printed = table(io.StringIO(capsys.readouterr().out), index_col=0)
    pd.testing.assert_frame_equal(printed.iloc[:, -3:], vdx.tables["cohorts/nki/fit"])
    assert (tmp_path / "nki/H.tsv").read_text() == (saved / "cohorts/nki/H.tsv").read_text()
    assert main([*command, f"--report={saved}"]) == 1
    assert "holds no cohort" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cohorts", "message"),
    [
        ({"../up": {"matrix": "m.csv"}}, "A name becomes a folder"),
        ({"a": {"matrix": "m.csv", "recenter": True}}, "Did you mean `recentre`"),
        ({"a": {"recentre": True}}, "'matrix' is a required"),
        ({"a": {"matrix": "absent.csv"}}, "absent.csv: there is no such file"),
    ],
)
def test_a_cohorts_keys_are_checked_before_any_fit(cohorts, message, monkeypatch):
    monkeypatch.setattr("sparsenmf.analysis.api.analyze.overfit_for", None)
    with pytest.raises(InputError, match=message):
        analysed(example(0, 40, 20), cohorts=cohorts)


@pytest.mark.oldest
def test_real_nk_cells_that_the_model_never_saw_are_unexplained():
    matrix = read_matrix(next(shared("real/pbmc_zheng_sorted").glob("matrix.*")))
    sheet = table(shared("real/pbmc_zheng_sorted/samples.tsv"), index_col="sample")
    is_new = (sheet.label[matrix.samples] == "NK cell").to_numpy()
    is_fitted = np.arange(len(is_new)) % 3 == 0
    answer = analysed(matrix.with_samples(is_fitted & ~is_new), preset="single-cell", ranks=[5])
    unexplained = project(answer, matrix.with_samples(~is_fitted)).fit.unexplained
    assert unexplained[is_new[~is_fitted]].mean() > 0.8
    assert unexplained[~is_new[~is_fitted]].mean() < 0.05  # cytotoxic T cells share NK markers


def test_another_donors_cells_are_asked_about_and_mostly_explained_once_recentred():
    matrix = read_matrix(next(shared("real/baron-donors").glob("matrix.*")))
    sheet = table(shared("real/baron-donors/samples.tsv"), index_col="sample").loc[matrix.samples]
    is_new = (sheet.label == sheet.label.value_counts().index[2]).to_numpy()
    is_fitted = (sheet.batch == sheet.batch.mode()[0]).to_numpy()
    answer = analysed(matrix.with_samples(is_fitted & ~is_new), preset="single-cell", ranks=[8])
    other = matrix.with_samples(~is_fitted)
    with pytest.raises(InputError, match=r"(?s)as in another batch.*recentre: false"):
        project(answer, other)
    assert project(answer, other, recentre=False).fit.unexplained[is_new[~is_fitted]].mean() > 0.8
    unexplained = project(answer, other, recentre=True).fit.unexplained
    assert unexplained[~is_new[~is_fitted]].mean() < 0.1


def test_the_program_of_a_group_that_is_found_is_found_too():
    """In a small cohort, a subtype's own samples hold nothing but its program."""
    matrix = read_matrix(shared("real/sorted-immune/matrix.tsv.gz"))
    is_first = np.arange(len(matrix.samples)) % 2 == 0
    answer = analysed(matrix.with_samples(is_first), preset="bulk", ranks=[6])
    tables = project(answer, matrix.with_samples(~is_first), recentre=False).tables
    assert tables["group_profiles"].present.all() and tables["components"].present.all()

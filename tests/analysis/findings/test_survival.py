"""Reading a follow-up, the curves, the log-rank test and the Cox models."""

import numpy as np
import pandas as pd
import pytest
from helpers import analysed, execute, program, shared
from scipy import stats

from sparsenmf import InputError
from sparsenmf.analysis.findings import survival
from sparsenmf.analysis.read.follow_up import FollowUp
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.data.labelled import as_text

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("seed", range(5))
def test_survival_is_scipys(seed):
    rng = np.random.default_rng(seed)
    times = rng.integers(1, 15, 60).astype(float)
    events = rng.random(60) < 0.6
    names = rng.choice(["a", "b"], 60)
    arms = [stats.CensoredData.right_censored(times[names == n], ~events[names == n]) for n in "ab"]
    assert survival.log_rank(times, events, names)["p_value"] == pytest.approx(
        stats.logrank(*arms).pvalue
    )
    curve = survival.curves(times, events, names).query("group == 'a'")
    np.testing.assert_allclose(
        curve.survival, stats.ecdf(arms[0]).sf.evaluate(curve.time), atol=1e-12
    )


def test_censoring_is_not_taken_for_a_difference():
    files = {
        "labels": shared("real/golub/samples.tsv"),
        "sample_sheet": shared("cases/survival_golub.tsv"),
    }
    keys = files | {"preset": "microarray", "ranks": [2]}
    path = shared("real/golub/matrix.tsv.gz")
    plain = analysed(path, **keys)
    assert "looks like a survival time" in plain.summary["warnings"][0]
    links = plain.tables["associations"]
    np.testing.assert_allclose(links.fdr, stats.false_discovery_control(links.p_value))
    answer = analysed(path, **keys, survival={"time": "OS_MONTHS", "event": "OS_STATUS"})
    assert answer.tables["log_rank"].set_index("by").p_value["label"] == pytest.approx(
        0.3, abs=0.01
    )
    assert "OS_MONTHS" not in set(answer.tables["associations"].column)
    assert answer.plot("survival").axes[0].get_title().startswith("Log-rank")


def test_a_group_that_leaves_before_any_event_changes_no_test(rng):
    times = 2 + rng.random(40)
    events = rng.random(40) < 0.7
    names = rng.choice(["a", "b", "c"], 40)
    usual = survival.log_rank(times, events, names)
    found = survival.log_rank(np.r_[times, 1], np.r_[events, False], np.r_[names, ["early"]])
    assert found == usual | {"samples": 41} and found["df"] == 2


@pytest.mark.parametrize(
    ("events", "names"), [("0000", "aabb"), ("1010", "aaaa"), ("1111", "aabb")]
)
def test_there_is_no_test_without_events_two_groups_or_a_survivor(events, names):
    found = survival.log_rank(np.ones(4), np.array(list(events)) == "1", np.array(list(names)))
    assert np.isnan(found["p_value"]) and found["df"] == 0


def test_a_tiny_p_value_is_not_rounded_to_zero():
    found = survival.log_rank(np.arange(400.0), np.ones(400, bool), np.repeat(["a", "b"], 200))
    assert 0 < found["p_value"] < 1e-50


@pytest.fixture(scope="module")
def sheet():
    return pd.read_csv(shared("faults/survival_sheet.csv"), dtype=str, keep_default_na=False)


def follow_up(sheet, donor=None, **keys):
    return FollowUp.from_columns(sheet.to_dict("list"), list(sheet["sample"]), keys, donor)


@pytest.mark.parametrize("censored", ["Not progressed", "Not recurred", "none", "NED"])
def test_with_occurred_any_other_status_is_censored(sheet, censored):
    sheet = sheet.replace("Not progressed", censored)
    found = follow_up(sheet, time="days", event="status", occurred=["Progressed"])
    assert not np.isnan(found.times).any() and found.events.sum() == 47


def test_every_way_to_write_one_follow_up_gives_it(sheet):
    plain = follow_up(sheet, time="days", event="event")
    for keys in (
        {"time": "days", "event": "status"},
        {"time": ["days_to_death", "days_to_last_follow_up"], "event": "event"},
        {"time": "days", "event": "event", "occurred": [1.0]},
    ):
        found = follow_up(sheet, **keys)
        assert (found.times == plain.times).all() and (found.events == plain.events).all()
    coded = follow_up(sheet, time="days", event="coded", occurred=[2])
    assert np.flatnonzero(np.isnan(coded.times)).tolist() == [3] and coded.events.sum() == 46


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ({}, {"time": "days_to_death"}, "33 of them are censored"),
        ({}, {"time": "days_to_last_follow_up"}, "47 of them had the event"),
        ({"event": {"0": ""}}, {}, "33 patients have a time but no status"),
        ({"days": {"510.0": "17 months"}}, {}, '"s001" has "17 months" in "days"'),
        ({"days": {"510.0": "-5"}}, {}, '"s001" has "-5"'),
        ({}, {"event": "coded"}, "List those that mean"),
        ({}, {"covariates": ["days"]}, "is an outcome"),
        ({}, {"covariates": ["age"]}, "survival.covariates"),
        ({}, {"donor": "status"}, 'the donor "Progressed" has both'),
    ],
)
def test_a_follow_up_that_would_mislead_is_refused(sheet, change, keys, message):
    with pytest.raises(InputError, match=message):
        follow_up(sheet.replace(change), **{"time": "days", "event": "event"} | keys)


def test_the_page_counts_every_patient_and_bins_no_time(tmp_path):
    answer = analysed(
        shared("faults/survival.csv"),
        preset="bulk",
        ranks=[2],
        sample_sheet=shared("faults/survival_sheet.csv"),
        survival={"time": "days", "event": "status", "occurred": ["Progressed"]},
        show="all",
    )
    test = answer.tables["log_rank"].iloc[0]
    assert (test.samples, test.events) == (80, 47)
    assert test.p_value == pytest.approx(0.0004, abs=5e-5)
    for name in ("associations", "group_associations", "shares_by_column"):
        assert not answer.tables[name].column.str.startswith("days").any()
    at_risk = [text.get_text() for text in answer.plot("survival").axes[1].texts]
    assert at_risk[0] == str(answer.tables["group_profiles"].samples[0])
    answer.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "80 samples, with 47 events" in page and "Hazard ratios" in page
    assert '"name": "status"' in page and '"name": "days' not in page  # the map's colourings


R_MODELS = """
library(survival)
d <- read.csv("patients.csv", na.strings = "", stringsAsFactors = TRUE)
d$scaled <- d$C1 / sd(d$C1)
ratios <- function(model) with(summary(model), cbind(conf.int[, c(1, 3, 4)], coefficients[, 5]))
groups <- ratios(coxph(Surv(time, event) ~ group + age + site, d))
share <- ratios(coxph(Surv(time, event) ~ scaled + age + site, d))
write.csv(rbind(groups, share[1, ]), "cox.csv", row.names = FALSE)
fit <- survfit(Surv(time, event) ~ 1, d[d$group == "G2", ], conf.type = "log-log")
write.csv(cbind(fit$n.risk, fit$surv, fit$lower, fit$upper), "curve.csv", row.names = FALSE)
"""


def patients_table(rng, count=120):
    table = pd.DataFrame({"group": rng.choice(["G1", "G2", "G3"], count, p=[0.6, 0.25, 0.15])})
    table["C1"] = rng.random(count)
    table["age"] = np.where(rng.random(count) < 0.1, np.nan, rng.integers(30, 80, count))
    table["site"] = rng.choice(["a", "b"], count, p=[0.75, 0.25])
    table["time"] = np.ceil(rng.exponential(10 / (1 + 3 * table.C1)))  # with many ties
    table["event"] = 1 * (rng.random(count) < 0.7)
    return table


def tables_of(patients, **keys):
    keys["survival"] = {"time": "time", "event": "event", "covariates": ["age", "site"]}
    columns = as_text(patients)
    return survival.survival_tables(columns, Sheets(**keys), patients[["group"]], patients[["C1"]])


def test_the_cox_models_and_the_bands_are_those_of_rs_survival(tmp_path, rng):
    patients = patients_table(rng)
    patients.to_csv(tmp_path / "patients.csv")
    (tmp_path / "models.R").write_text(R_MODELS)
    execute(program("Rscript"), "models.R", cwd=tmp_path)
    tables = tables_of(patients)
    assert list(tables["cox"].term) == ["G2", "G3", "age", "site: b", "C1"]
    ours = tables["cox"][["hazard_ratio", "low", "high", "p_value"]]
    np.testing.assert_allclose(ours, pd.read_csv(tmp_path / "cox.csv"), rtol=1e-5)
    curve = tables["survival"].query("group == 'G2'")[["at_risk", "survival", "low", "high"]]
    np.testing.assert_allclose(curve, pd.read_csv(tmp_path / "curve.csv"), rtol=1e-6)


def test_a_group_without_events_has_no_ratio_and_changes_no_other(rng):
    patients = patients_table(rng)
    patients.loc[patients.group == "G3", "event"] = 0
    ratios = tables_of(patients)["cox"].set_index("term").hazard_ratio
    without = tables_of(patients[patients.group != "G3"].reset_index())["cox"]
    assert np.isnan(ratios["G3"]) and ratios["G2"] == pytest.approx(without.hazard_ratio[0])


def test_a_patients_many_cells_count_once(rng):
    patients = patients_table(rng, 40).assign(donor=[f"d{n:02}" for n in range(40)])
    cells = patients.loc[patients.index.repeat(rng.integers(1, 30, 40))].reset_index(drop=True)
    by_donor = tables_of(cells, donor="donor", single_cells=True)
    for name, expected in tables_of(patients).items():
        pd.testing.assert_frame_equal(by_donor[name], expected)
    alone = tables_of(cells, single_cells=True)
    assert alone["cox"].hazard_ratio.notna().all()
    assert alone["cox"].p_value.isna().all() and alone["log_rank"].p_value.isna().all()


R_STRONG = """
library(survival)
fits <- lapply(split(read.csv("draws.csv"), ~draw), function(d) coxph(Surv(time, event) ~ x, d))
write.csv(t(sapply(fits, function(fit) summary(fit)$conf.int[c(1, 3, 4)])), "cox.csv")
"""


def test_the_strongest_effects_are_estimated_as_r_does(tmp_path, rng):
    draws = []
    for draw, ratio in enumerate([8] * 12 + [30, 100, 0.1, 0.3]):
        x = np.arange(200) < 10
        times = rng.exponential(1 / np.where(x, ratio, 1))
        ends = rng.exponential(20, 200)
        outcome = {"time": np.minimum(times, ends), "event": 1 * (times < ends)}
        draws.append(pd.DataFrame({"draw": draw, "x": 1 * x} | outcome))
    pd.concat(draws).to_csv(tmp_path / "draws.csv")
    (tmp_path / "models.R").write_text(R_STRONG)
    execute(program("Rscript"), "models.R", cwd=tmp_path)
    for each, expected in zip(draws, pd.read_csv(tmp_path / "cox.csv").to_numpy(), strict=True):
        found = follow_up(each.astype(str).assign(sample="s"), time="time", event="event")
        table = survival.cox_table(found, np.where(each.x, "b", "a"), pd.DataFrame())
        np.testing.assert_allclose(table[["hazard_ratio", "low", "high"]], [expected[1:]], 1e-5)


def test_an_infinite_ratio_is_blank_and_leaves_the_others(rng):
    patients = patients_table(rng)
    patients.loc[patients.group == "G3", ["time", "event"]] = 0.5, 1
    ratios = tables_of(patients)["cox"].set_index("term").hazard_ratio
    assert np.isnan(ratios["G3"]) and ratios.drop("G3").between(0.3, 3).all()


@pytest.mark.parametrize("heading", ["CNSR", "censored", "is_alive", "OS.cens", "event_free"])
def test_a_heading_that_may_mean_no_event_is_asked_about(sheet, heading):
    sheet = sheet.assign(**{heading: sheet.event.map({"0": "1", "1": "0"})})
    with pytest.raises(InputError, match=r"may mean the opposite.*occurred"):
        follow_up(sheet, time="days", event=heading)
    assert follow_up(sheet, time="days", event=heading, occurred=[0]).events.sum() == 47
    worded = sheet.assign(**{heading: sheet.event.map({"0": "alive", "1": "dead"})})
    assert follow_up(worded, time="days", event=heading).events.sum() == 47


def test_stages_with_letters_are_categories_and_a_word_among_ages_is_refused(rng):
    patients = patients_table(rng).assign(age=rng.integers(30, 80, 120).astype(str))
    patients["site"] = rng.choice(["1", "2", "3a", "3b", "4"], 120)
    cox = tables_of(patients)["cox"]
    assert cox.term.str.startswith("site: ").sum() == 4 and set(cox.samples) == {120}
    patients.loc[5, "age"] = "90+"
    with pytest.raises(InputError, match=r'"5" has "90\+" among the numbers in "age"'):
        tables_of(patients)


def test_a_donor_whose_samples_tie_is_in_no_group(rng):
    patients = patients_table(rng, 40).assign(donor=[f"d{n:02}" for n in range(40)])
    samples = pd.concat([patients, patients[:6].assign(group="G0")], ignore_index=True)
    tables = tables_of(samples, donor="donor")
    assert tables["log_rank"].loc[0, ["samples", "ungrouped"]].tolist() == [34, 6]
    pd.testing.assert_frame_equal(
        tables["survival"], tables_of(patients[6:].reset_index(drop=True))["survival"]
    )

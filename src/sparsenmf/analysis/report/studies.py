"""A comparison over several data sets: each setting against the first, study by study."""

import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from sparsenmf.analysis.report.comparison_figures import setting_panels
from sparsenmf.analysis.report.comparison_text import CONTESTED, outcomes, title_in_a_sentence
from sparsenmf.analysis.report.names import listed
from sparsenmf.experiments.report import drawing, names
from sparsenmf.experiments.report.drawing import GREY
from sparsenmf.experiments.report.grid_tables import SETTING
from sparsenmf.experiments.report.names import MEASURES

_OUTCOMES = ["wins", "ties", "losses"]
_KEY = [*SETTING, "against", "measure"]
_COLUMNS = [*_KEY, *_OUTCOMES, *(f"{each}_on" for each in _OUTCOMES)]
_COLUMNS += ["studies", "difference", "low", "high", "baseline"]


def _contests(table: pd.DataFrame) -> pd.DataFrame:
    """Return a data set's cells, each with its outcome and its difference from the first."""
    first = table.iloc[0]
    against = first.method if pd.isna(first.value) else f"{first.method} {first.value:g}"
    firsts = table.measure.map(table.drop_duplicates("measure").set_index("measure").ours)
    # The error is in the data's own units, so only its share can be averaged over data sets.
    units = (firsts / 100).where(table.measure == "error", 1)
    judged = table.assign(against=against, baseline=title_in_a_sentence(first))
    judged = judged.assign(outcome=outcomes(table), difference=(table.ours - firsts) / units)
    return judged[judged.outcome != ""]


def tally(tables: list[pd.DataFrame], studies: dict[str, str]) -> pd.DataFrame:
    """Count each setting's outcomes, and give its mean difference with a 95% t interval.

    `studies` names each data set's study. The data sets of a study are averaged first.
    """
    rows = []
    contests = pd.concat(map(_contests, tables))
    for (*key, baseline), own in contests.groupby([*_KEY, "baseline"], sort=False, dropna=False):
        datasets = [list(own.dataset[own.outcome == each]) for each in _OUTCOMES]
        differences = own.difference.groupby(own.dataset.map(studies).to_numpy()).mean()
        mean = differences.mean()
        margin = stats.t.ppf(0.975, len(differences) - 1) * differences.sem()
        interval = len(differences), mean, mean - margin, mean + margin
        rows.append((*key, *map(len, datasets), *map(", ".join, datasets), *interval, baseline))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.sort_values("measure", key=lambda of: of.map(CONTESTED.index), kind="stable")


def _heading(tally: pd.DataFrame) -> str:
    count = tally.studies.max()
    baselines = listed(list(tally.baseline.unique()), "or")
    return f"against {baselines}, over {count} {'study' if count == 1 else 'studies'}"


@drawing.styled
def differences_figure(tally: pd.DataFrame) -> Figure:
    """Draw each setting's mean differences, with their intervals."""
    if tally.empty:
        return drawing.message_figure("The data sets compared", tally_conclusion(tally)[0])
    titles = tally.apply(lambda row: names.setting_title(row.method, row.option, row.value), axis=1)
    if tally.baseline.nunique() > 1:
        titles += ", against " + tally.baseline
    figure, panels = setting_panels(tally.assign(title=titles, ours=tally.difference))
    for measure, axes in panels.items():
        axes.axvline(0, color=GREY, lw=0.8, zorder=0)
        title = "Error (%)" if measure == "error" else MEASURES[measure].title
        better = "higher" if MEASURES[measure].is_better_if_higher else "lower"
        axes.set_xlabel(f"{title}\n({better} is better)")
    figure.suptitle(f"Mean differences {_heading(tally)}, with 95% intervals")
    return figure


def tally_conclusion(tally: pd.DataFrame) -> list[str]:
    """Return a sentence for each measure, which names the settings whose intervals exclude zero."""
    if tally.empty:
        return ["No data set has results of two settings, so none can be compared."]
    lines = [
        f"We compared each setting {_heading(tally)}. The differences are in results/compare.tsv."
    ]
    if tally.low.isna().all():
        return [*lines, "An interval needs two studies with the same settings."]
    lines.append("A setting is better or worse if its 95% interval over the studies excludes zero.")
    for measure, rows in tally.dropna(subset="low").groupby("measure", sort=False):
        higher, lower = rows[rows.low > 0], rows[rows.high < 0]
        better, worse = (
            (higher, lower) if MEASURES[measure].is_better_if_higher else (lower, higher)
        )
        findings = []
        for word, settings in (("better", better), ("worse", worse)):
            if titles := [title_in_a_sentence(row) for _, row in settings.iterrows()]:
                findings.append(f"{listed(titles)} {'is' if len(titles) == 1 else 'are'} {word}")
        found = "; ".join(findings) or "no setting is shown to differ"
        lines.append(f"{MEASURES[measure].title}: {found}.")
    return lines

"""A row for each group and component, which the page's tables and its search both show."""

import json
from pathlib import Path

import pandas as pd

from sparsenmf.analysis.report.names import numbered_list, percentages, titles
from sparsenmf.analysis.report.wording import group_verdicts, unstable_components
from sparsenmf.data.keys import Plain
from sparsenmf.experiments.report.pages import write_page

Tables = dict[str, pd.DataFrame]
_FEATURES_A_ROW = 8
_PARTS_A_ROW = 3
_SMALLEST_PART = 10  # per cent


def _commonest_label(tables: Tables, group: str) -> str:
    """Return a group's commonest label, with its share of the group's labelled samples."""
    if "group_confusion" not in tables or group not in tables["group_confusion"]:
        return ""
    counts = tables["group_confusion"].set_index("label")[group]
    return f"{counts.idxmax()} ({counts.max() / counts.sum():.0%})"


def _make_up(shares: pd.Series, names: dict[str, str]) -> list[str]:
    parts = pd.Series(percentages(shares.fillna(0)), titles(shares.index, names, 14))
    largest = parts[parts >= _SMALLEST_PART].nlargest(_PARTS_A_ROW)
    return [f"{name} ({share}%)" for name, share in largest.items()]


def group_rows(tables: Tables, names: dict[str, str]) -> list[Plain]:
    """Return each row of group_profiles.tsv, with what tells a reader what the group is."""
    profiles = tables["group_profiles"]
    markers = tables["group_markers"][tables["group_markers"].is_marker.astype(bool)]
    shares = profiles[tables["components"].component].astype(float)
    rows = profiles.to_dict("records")
    for place, (row, verdict) in enumerate(zip(rows, group_verdicts(profiles), strict=True)):
        row["verdict"] = verdict
        row["label"] = _commonest_label(tables, row["group"])
        row["features"] = list(markers["name"][markers.group == row["group"]][:_FEATURES_A_ROW])
        row["make_up"] = _make_up(shares.iloc[place], names)
    return rows


def _typical(tables: Tables, component: str) -> list[Plain]:
    """Return a topic's typical documents, with their shares rounded as the search rounds them."""
    rows = tables["typical"][tables["typical"].component == component]
    H = tables["H"].set_index("sample").loc[rows["sample"]]
    return rows.assign(percent=percentages(H)[:, H.columns.get_loc(component)]).to_dict("records")


def component_rows(tables: Tables) -> list[Plain]:
    """Return each row of components.tsv, with its leading features and its verdict."""
    components = tables["components"]
    leading = tables["leading_features"]
    unstable = unstable_components(components)
    rows = components.assign(percent=percentages(components.share)).to_dict("records")
    for row in rows:
        own = leading["name"][leading.component == row["component"]]
        row["features"] = list(own[:_FEATURES_A_ROW])
        row["is_stable"] = row["component"] not in unstable
        row["typical"] = _typical(tables, row["component"]) if "typical" in tables else []
    return rows


def unlike_their_largest_share(tables: Tables) -> int:
    """Count the samples whose cluster is not the component of which they have most."""
    H = tables["H"].set_index("sample")
    clusters = tables["clusters"].cluster.to_numpy()
    return int(((clusters != H.idxmax(axis=1).to_numpy()) & (clusters != "")).sum())


def _rounded(value: float, *thresholds: float) -> float:
    """Round to two decimals, but never up to a threshold that the value does not reach."""
    rounded = round(value, 2)
    return rounded - 0.01 if any(value < each <= rounded for each in thresholds) else rounded


def write_report_page(folder: Path, template: str, /, **context: object) -> None:
    """Write a folder's report.html, from one of the analysis's templates."""
    filters = {
        "rounded": _rounded,
        "numbered": numbered_list,
        "titled": lambda owner, *naming: titles([owner], *naming)[0],
        "setting": lambda value: json.dumps(value, ensure_ascii=False),
    }
    templates = Path(__file__).with_name("templates")
    write_page(folder / "report.html", templates / template, filters, folder=folder, **context)

"""The headline's finding about the tests by donor."""

import pandas as pd

from sparsenmf.analysis.report.names import listed, numbered_list, titles, verb
from sparsenmf.analysis.report.summary_format import Finding
from sparsenmf.analysis.settings.thresholds import SIGNIFICANT_BELOW


def _conditions_first(tests: pd.DataFrame) -> pd.DataFrame:
    """Sort by the p-value, after the columns with the fewest levels, which are conditions."""
    levels = tests.groupby("column")["level"].transform("nunique")
    keys = pd.DataFrame({"levels": levels, "p": tests.p_value, "size": -tests.effect.abs()})
    return tests.loc[keys.sort_values(list(keys)).index]


def _difference(test: pd.Series, names: dict[str, str]) -> str:
    [name] = titles([test.component], names)
    if not test.against:
        return f"share of {name} {'rises' if test.effect > 0 else 'falls'} with “{test.column}”"
    change = f"{abs(100 * test.effect):.3g} percentage points"
    return (
        f"share of {name} is {change} {'higher' if test.effect > 0 else 'lower'} where "
        f"“{test.column}” is “{test.level}” than where it is “{test.against}”"
    )


def _likewise(others: pd.DataFrame) -> str:
    ways = {("rises", "rise"): others.effect > 0, ("falls", "fall"): others.effect < 0}
    parts = [
        f"{numbered_list(owners)} {verb(owners, *forms)}"
        for forms, rows in ways.items()
        if (owners := list(others.component[rows]))
    ]
    return f" In the same comparison, {listed(parts, 'while')}." if parts else ""


def about_donors(tests: pd.DataFrame, names: dict[str, str]) -> list[Finding]:
    """Return the clearest difference between conditions, or nothing if none could be tested."""
    tests = _conditions_first(tests.dropna(subset=["p_value", "effect"]))
    if tests.empty:
        return []
    found = tests[tests.fdr < SIGNIFICANT_BELOW]
    reason = (
        f"With each donor counted once, {len(found):,} of {len(tests):,} tests "
        f"{verb(list(found.fdr), 'has', 'have')} a false discovery rate under "
        f"{SIGNIFICANT_BELOW:.0%}."
    )
    if found.empty:
        claim = "No share differs significantly between the donors' conditions."
        first = tests.iloc[0]
        reason += f" The {_difference(first, names)}, but that has a rate of {first.fdr:.0%}."
    else:
        first, rest = found.iloc[0], found[1:]
        claim = f"The {_difference(first, names)}."
        reason += _likewise(rest[(rest.column == first.column) & (rest.level == first.level)])
    evidence = "none" if found.empty else "clear"
    return [{"claim": claim, "reason": reason, "about": "donors", "evidence": evidence}]

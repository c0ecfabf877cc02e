"""What a summary says first, on the page and in the terminal. This is light to import."""

from sparsenmf.analysis.report.summary_format import Summary


def further_warnings(summary: Summary) -> list[str]:
    """Return the warnings that no finding of the headline repeats."""
    reasons = [finding["reason"] for finding in summary["headline"]]
    return [each for each in summary["warnings"] if not any(each in reason for reason in reasons)]


def headline_lines(summary: Summary) -> list[str]:
    """Return a line for each finding, and then one for each further warning."""
    findings = [
        f"{finding['claim']} {finding['reason']}".strip() for finding in summary["headline"]
    ]
    return findings + [f"Warning: {warning}" for warning in further_warnings(summary)]

"""The scorecard's counts in words. This is light to import."""

from collections import Counter


def headline(rows: list[dict[str, str]]) -> list[str]:
    """Return sentences that count the scorecard's verdicts, and between them cover every row."""
    count = Counter((row["kind"], row["verdict"]) for row in rows)
    numbers = [count["number", verdict] for verdict in ("exact", "within_spread", "differs")]
    claims = [count["claim", verdict] for verdict in ("holds", "holds_in_part", "differs")]
    sizes = [count["size", verdict] for verdict in ("exact", "differs")]
    guided = sum(bool(row["caveat"]) for row in rows)
    verb = "does" if claims[2] == 1 else "do"
    return [
        f"Of {sum(numbers)} printed results that can be compared, {numbers[0]} match to the "
        f"printed digits, {numbers[1]} lie within the spread of our restarts, and {numbers[2]} "
        "differ.",
        f"Of {sum(claims)} claims that we could test, {claims[0]} hold, {claims[1]} hold in some "
        f"of their cases, and {claims[2]} {verb} not hold. Of those that hold, {guided} need an "
        "addition of ours to Foley et al.'s method, which aims its random changes at a better fit.",
        f"We also checked {sum(sizes)} sizes of the data, of which {sizes[0]} match. We could not "
        f"compare {count['number', 'not_comparable']} run times or other numbers, and did not "
        f"test {count['claim', 'not_comparable']} claims.",
    ]

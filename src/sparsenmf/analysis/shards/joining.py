"""The names of many files as those of one matrix."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read import channels, feature_names, mutation_lists
from sparsenmf.analysis.read.listing import Listing
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.shards.files import StoredFile
from sparsenmf.data.labelled import FILE, Columns, LabelledMatrix, examples, numbered, some_of
from sparsenmf.errors import InputError

_MOST_LOST = 0.1  # of the features, unless `absent` says what to do
_WHOLE_GAP = 0.75  # between two files' shares of whole numbers; estimated counts lie in between


@dataclass(frozen=True)
class Joining:
    """The keys for joining: `absent`, and whether the files' values are checked to be alike."""

    absent: str | None
    is_checked: bool


def _matched(files: list[LabelledMatrix], paths: list[Path]) -> feature_names.Match:
    unnamed = [each.features == numbered("row", len(each.features)) for each in files]
    if any(unnamed) and len({len(each.features) for each in files}) > 1:
        raise InputError(
            f"{paths[unnamed.index(True)]}: its features have no names, and the files have "
            "different numbers of them. Give every file its names."
        )
    return feature_names.match(*files)


def _joined_features(
    namings: list[list[str]], listing: Listing, absent: str | None, notes: list[str]
) -> list[str]:
    """Return the features that every file has, or with `absent: zero` those that any has."""
    counts = Counter(chain(*namings))
    shared = [name for name, count in counts.items() if count == len(namings)]
    lacking = [name for name, count in counts.items() if count < len(namings)]
    if not lacking:
        return shared
    is_catalogue = bool(channels.mutation_class(list(counts)))
    if absent is None and is_catalogue:
        absent = "zero"  # a catalogue may leave out the channels that had no mutations
    odd = min(range(len(namings)), key=lambda place: sum(counts[n] - 1 for n in namings[place]))
    paths = listing.paths
    if not shared and not is_catalogue:
        raise InputError(
            f"{paths[odd]}: no feature is in every file, and this one shares fewest. It has "
            f"{some_of(namings[odd], 3)}, and {paths[odd - 1]} has {some_of(namings[odd - 1], 3)}."
            "\nGive the files the same kind of id, and the same `orientation`."
        )
    share = f"{len(lacking):,} of {len(counts):,}"
    if absent is None and len(lacking) > _MOST_LOST * len(counts):
        raise InputError(
            f"{paths[odd]}: {share} features are not in every file, such as {some_of(lacking, 3)}, "
            "and this one shares fewest.\n"
            "Set `absent: unmeasured` to leave them out. Set `absent: zero` only if each file "
            "lists just what it saw: otherwise the groups would be the files."
        )
    fate = "count as zero where they are absent" if absent == "zero" else "were left out"
    notes.append(
        f"{share} {SLOT.features} are not in every file, and {fate}. "
        f'The file "{listing.names[odd]}" shares the fewest.{examples(lacking)}'
    )
    return list(counts) if absent == "zero" else shared


def _features(
    files: list[LabelledMatrix], listing: Listing, absent: str | None, joined: LabelledMatrix
) -> np.ndarray:
    """Set those of `joined`, and return files × features: each one's row in a file, or -1."""
    if joined.are_words:
        namings = [file.features for file in files]
        joined.features = list(dict.fromkeys(chain(*namings)))
    else:
        match = _matched(files, listing.paths)
        namings = match.keys
        joined.notes.append(
            f"The files share {match.count:,} {SLOT.features}, matched by {match.by}."
        )
        joined.features = _joined_features(namings, listing, absent, joined.notes)
    rows = np.empty((len(files), len(joined.features)), np.int32)
    for row, file, names in zip(rows, files, namings, strict=True):
        places = {name: place for place, name in enumerate(names)}
        row[:] = [places.get(name, -1) for name in joined.features]
        for heading, cells in feature_names.renamed(file, names).feature_columns.items():
            known = joined.feature_columns.setdefault(heading, [""] * len(row))
            if "" in known:
                cells = [*cells, ""]
                known[:] = [own or cells[place] for own, place in zip(known, row, strict=True)]
    return rows


def _samples(files: list[LabelledMatrix], names: list[str], notes: list[str]) -> list[str]:
    if all(len(file.samples) == 1 and file.corner != mutation_lists.CORNER for file in files):
        return list(names)
    samples = list(chain(*(file.samples for file in files)))
    if len(set(samples)) == len(samples):
        return samples
    notes.append(
        f"Some {SLOT.samples}' names repeat between the files, so each now starts with its file's "
        "name."
    )
    return [
        f"{name}_{own}" for name, file in zip(names, files, strict=True) for own in file.samples
    ]


def _sample_columns(files: list[LabelledMatrix], listing: Listing) -> Columns:
    sizes = [len(file.samples) for file in files]
    columns = {
        heading: list(chain(*([cell] * size for cell, size in zip(cells, sizes, strict=True))))
        for heading, cells in ({FILE: listing.names} | listing.columns).items()
    }
    taken = set(columns)
    for heading in dict.fromkeys(chain(*(file.sample_columns for file in files))):
        parts = (file.sample_columns.get(heading) or [""] * len(file.samples) for file in files)
        columns[f"{heading} (own)" if heading in taken else heading] = list(chain(*parts))
    return columns


def _copies(files: list[StoredFile], names: list[str]) -> list[str]:
    digests = [file.digest for file in files]
    return [
        f'The file "{name}" is a copy of "{names[digests.index(digest)]}", so its {SLOT.samples} '
        "count twice."
        for place, (name, digest) in enumerate(zip(names, digests, strict=True))
        if digests.index(digest) < place
    ]


def _check_alike(files: list[StoredFile], paths: list[Path]) -> None:
    """Refuse files whose values are on different scales, since those would become the groups."""
    by_wholeness = sorted(range(len(files)), key=lambda place: files[place].whole_share)
    least, most = by_wholeness[0], by_wholeness[-1]
    logged = [place for place, file in enumerate(files) if file.scale.is_logged]
    linear = [place for place, file in enumerate(files) if file.scale.is_too_wide_for_logarithms]
    if files[most].whole_share - files[least].whole_share > _WHOLE_GAP:
        held = "logarithms" if least in logged else "normalised values"
        cause = f"{paths[least]}: it seems to hold {held}, but {paths[most]} holds counts."
    elif logged and linear:
        cause = f"{paths[logged[0]]}: it seems to hold logarithms, but {paths[linear[0]]} does not."
    else:
        return
    raise InputError(
        f"{cause} The groups would be the files.\nGive every file's raw values, or set "
        "`expect: null` to join them as they are."
    )


def joined(
    stored: list[StoredFile], listing: Listing, joining: Joining
) -> tuple[LabelledMatrix, np.ndarray]:
    """Join the names, and find each feature's row in each file."""
    files = [each.names for each in stored]
    names = LabelledMatrix(None, [], [], notes=list(listing.notes), corner=files[0].corner)
    names.source = f"{len(files):,} files, starting with {files[0].source}"
    names.are_words = all(file.are_words for file in files)
    names.image_shape = files[0].image_shape
    rows = _features(files, listing, joining.absent, names)
    if joining.is_checked:
        _check_alike(stored, listing.paths)
    names.samples = _samples(files, listing.names, names.notes)
    names.sample_columns = _sample_columns(files, listing)
    names.values = sparse.csc_array((len(names.features), len(names.samples)))
    # A file's first note gives its size.
    for note, count in Counter(chain(*(file.notes[1:] for file in files))).most_common(20):
        first = next(n for n, file in zip(listing.names, files, strict=True) if note in file.notes)
        others = f" and {count - 1} more" if count > 1 else ""
        names.notes.append(f'"{first}"{others}: {note}')
    names.warnings += _copies(stored, listing.names)
    names.categorical = list(dict.fromkeys([FILE, *chain(*(file.categorical for file in files))]))
    return names, rows

"""The names of many files as those of one matrix."""

from collections import Counter
from itertools import chain

import numpy as np
from scipy import sparse

from sparsenmf.data.labelled import FILE, Columns, LabelledMatrix, display_names, numbered, some_of
from sparsenmf.data.listing import Listing
from sparsenmf.errors import InputError
from sparsenmf.shards.stored_files import StoredFile

_ID_COLUMNS = ("gene_ids", "gene_id", "ensembl_id")


def _shared(namings: list[list[str]]) -> set[str]:
    return set(namings[0]).intersection(*namings[1:])


def _namings(files: list[LabelledMatrix], notes: list[str]) -> list[list[str]]:
    """Return each file's names for its features: its own, ids or symbols, whichever match most."""
    own = [each.features for each in files]
    if len(_shared(own)) >= min(map(len, own)) / 2:
        return own
    ids = [
        next(filter(None, map(each.feature_columns.get, _ID_COLUMNS)), each.features)
        for each in files
    ]
    symbols = [display_names(each.features, each.feature_columns) for each in files]
    best = max(own, ids, symbols, key=lambda namings: len(_shared(namings)))
    if best is own:
        return own
    naming = "ids" if best is ids else "symbols"
    notes.append(f"The files name their features differently, and were joined by {naming}.")
    repeated = {name for names in best for name, count in Counter(names).items() if count > 1}
    # A name that two features have matches neither.
    return [
        [
            f"{name} ({place})" if name in repeated else name
            for name, place in zip(*pair, strict=True)
        ]
        for pair in zip(best, own, strict=True)
    ]


def _features(
    files: list[LabelledMatrix], paths: list[str], fills: bool, joined: LabelledMatrix
) -> np.ndarray:
    """Set those of `joined`, and return files × features: each one's row in a file, or -1."""
    unnamed = [each.features == numbered("row", len(each.features)) for each in files]
    if any(unnamed) and len({len(each.features) for each in files}) > 1:
        raise InputError(
            f"{paths[unnamed.index(True)]}: its features have no names, and the files have "
            "different numbers of them. Give every file its names."
        )
    namings = _namings(files, joined.notes)
    counts = Counter(chain(*namings))
    shared = [name for name, count in counts.items() if count == len(files)]
    lacking = [name for name, count in counts.items() if count < len(files)]
    odd = min(range(len(files)), key=lambda place: sum(counts[n] - 1 for n in namings[place]))
    if not shared and not all(each.are_words for each in files):
        raise InputError(
            f"{paths[odd]}: no feature is in every file, and this one shares fewest. It has "
            f"{some_of(namings[odd], 3)}, and {paths[odd - 1]} has {some_of(namings[odd - 1], 3)}."
            "\nGive the files the same kind of id, and the same `orientation`."
        )
    if lacking:
        fate = (
            "count as zero where absent" if fills else "were left out (`absent: zero` keeps them)"
        )
        said = (
            f"{len(lacking):,} of {len(counts):,} features are not in every file, and {fate}: "
            f"{some_of(lacking)}. {paths[odd]} shares fewest."
        )
        is_grave = not fills and len(shared) < max(map(len, namings)) / 2
        (joined.warnings if is_grave else joined.notes).append(said)
    joined.features = list(counts) if fills else shared
    rows = np.empty((len(files), len(joined.features)), np.int32)
    for row, file, names in zip(rows, files, namings, strict=True):
        places = {name: place for place, name in enumerate(names)}
        row[:] = [places.get(name, -1) for name in joined.features]
        for heading, cells in file.feature_columns.items():
            known = joined.feature_columns.setdefault(heading, [""] * len(row))
            if "" in known:
                cells = [*cells, ""]
                known[:] = [own or cells[place] for own, place in zip(known, row, strict=True)]
    return rows


def _samples(files: list[LabelledMatrix], names: list[str], notes: list[str]) -> list[str]:
    if all(len(file.samples) == 1 for file in files):
        return list(names)
    samples = list(chain(*(file.samples for file in files)))
    if len(set(samples)) == len(samples):
        return samples
    notes.append("Some samples' names repeat between the files, so each starts with its file's.")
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


def _check_alike(files: list[StoredFile], paths: list[str], is_strict: bool) -> list[str]:
    digests = [file.digest for file in files]
    warnings = [
        f"{path} is a copy of {paths[digests.index(digest)]}."
        for place, (path, digest) in enumerate(zip(paths, digests, strict=True))
        if digests.index(digest) < place
    ]
    scales = [
        "counts" if f.scale.is_whole else "logarithms" if f.scale.is_logged else "no whole numbers"
        for f in files
    ]
    usual, _ = Counter(scales).most_common(1)[0]
    for path, scale in zip(paths, scales, strict=True):
        said = f"{path}: it seems to hold {scale}, but {paths[scales.index(usual)]} holds {usual}."
        if is_strict and {scale, usual} == {"counts", "logarithms"}:
            raise InputError(f"{said}\nGive every file's raw values, or set `expect: null`.")
        if scale != usual and "counts" in (scale, usual):
            warnings.append(said)
    return warnings


def joined(
    stored: list[StoredFile], listing: Listing, fills: bool, is_strict: bool
) -> tuple[LabelledMatrix, np.ndarray]:
    """Join the names, and find each feature's row in each file. `fills` makes absent ones zero."""
    files = [each.names for each in stored]
    paths = list(map(str, listing.paths))
    names = LabelledMatrix(None, [], [], notes=list(listing.notes), corner=files[0].corner)
    names.source = f"{len(files):,} files, starting with {files[0].source}"
    names.are_words = all(file.are_words for file in files)
    names.image_shape = files[0].image_shape
    rows = _features(files, paths, fills or names.are_words, names)
    names.samples = _samples(files, listing.names, names.notes)
    names.sample_columns = _sample_columns(files, listing)
    names.values = sparse.csc_array((len(names.features), len(names.samples)))
    # A file's first note gives its size.
    for note, count in Counter(chain(*(file.notes[1:] for file in files))).most_common(20):
        first = next(n for n, file in zip(listing.names, files, strict=True) if note in file.notes)
        names.notes.append(f"{first}{f' and {count - 1} more' if count > 1 else ''}: {note}")
    names.warnings += _check_alike(stored, paths, is_strict)
    names.warnings += dict.fromkeys(chain(*(file.warnings for file in files)))
    return names, rows

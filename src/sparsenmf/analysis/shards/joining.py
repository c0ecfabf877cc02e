"""The files of a study, from a list, a pattern, a folder or a sheet, and their names as one."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, compress
from pathlib import Path

import numpy as np
from scipy import sparse

from sparsenmf.analysis.read import channels, feature_names, mutation_lists, sources
from sparsenmf.analysis.read.grid import grid_of, read_sheet, trimmed
from sparsenmf.analysis.read.matching import NAMES_THE_SAMPLE
from sparsenmf.analysis.read.registry import blaming, tables_in, visible_files
from sparsenmf.analysis.read.sheet_cells import merged, tidied
from sparsenmf.analysis.read.sources import bare_name, sample_name
from sparsenmf.analysis.settings.nouns import SLOT
from sparsenmf.analysis.settings.stages import Reading
from sparsenmf.analysis.shards.files import StoredFile
from sparsenmf.data.labelled import FILE, Columns, LabelledMatrix, examples, numbered, some_of
from sparsenmf.errors import InputError

_MOST_LOST = 0.1  # of the features, unless `absent` says what to do
_WHOLE_GAP = 0.75  # between two files' shares of whole numbers; estimated counts lie in between


@dataclass(frozen=True)
class Listing:
    """The files of a study, with a short name for each. `columns` has a cell for each file."""

    paths: list[Path]
    names: list[str]
    columns: Columns = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _short_names(paths: list[Path]) -> list[str]:
    """Name each file, with as many of its folders as tell it from the others."""
    choices = [[sample_name(path) for path in paths]]
    parts = [(*path.absolute().parent.parts, bare_name(path.absolute())) for path in paths]
    for depth in range(2, 5):
        choices.append(["/".join(each[-depth:-1]) for each in parts])
    for depth in range(1, max(map(len, parts)) + 1):
        choices.append(["/".join(each[-depth:]) for each in parts])
    for names in choices:
        if len(set(names)) == len(paths):
            return names
    twice = next(path for path, each in zip(paths, parts, strict=True) if parts.count(each) > 1)
    raise InputError(f"{twice}: it is given twice. Give each file once.")


def _in_folder(folder: Path, reading: Reading) -> Listing | None:
    with blaming(folder):
        paths = tables_in(folder, reading)
    if not paths:
        return None
    if raw := [each for each in paths if re.search(r"raw_(feature|gene)_bc|molecule_", each.name)]:
        raise InputError(
            f"{folder}: it holds {raw[0].name} too. Name the files, or give a pattern."
        )
    others = sorted({each.name for each in set(visible_files(folder)) - set(paths)})
    notes = [f"The files that hold no counts were not read.{examples(others)}"] if others else []
    return Listing(paths, _short_names(paths), notes=notes)


def _in_sheet(path: Path) -> Listing:
    notes: list[str] = []
    with blaming(path):
        sheet = read_sheet(path, Reading())
        _, rows = trimmed(sheet, None)
        has_header = not any(sources.place_of(cell, path) for cell in rows[0].cells)
        grid = grid_of(rows, has_header, Reading(), notes)
        columns = {
            heading or f"column{place + 1}": grid.column(place)
            for place, heading in enumerate(grid.headings)
        }
        found = {
            name: [sources.place_of(c, path) for c in cells] for name, cells in columns.items()
        }
        # A sample's name may be its folder's too, and is then the shorter.
        chosen = max(columns, key=lambda n: (len(set(found[n]) - {None}), len("".join(columns[n]))))
        for row, cell, each in zip(grid.body, columns.pop(chosen), found[chosen], strict=True):
            if each is None:
                raise InputError(
                    f'line {row.line}: there is no file "{cell}". Paths start from the sheet\'s '
                    "folder. If this is itself the matrix, set `layout: matrix`."
                )
        columns = tidied(columns, None, sheet.separator, notes)
    paths = list(filter(None, found[chosen]))
    names = _short_names(paths)
    for heading, cells in columns.items():
        if NAMES_THE_SAMPLE.fullmatch(heading) and len(set(cells) - {""}) == len(cells):
            names = columns.pop(heading)
            break
    notes.append(f'The files to read were taken from the column "{chosen}" of "{path.name}".')
    return Listing(paths, names, columns, notes)


def _without_empty_lists(listed: Listing) -> Listing:
    """Leave out the MAFs that have only a header, as some of a download do."""
    empty = []
    for path in (each for each in listed.paths if sources.ending(each) == ".maf"):
        with blaming(path):
            empty += [path] if mutation_lists.is_empty(path) else []
    if len(empty) in (0, len(listed.paths)):
        return listed
    kept = [path not in empty for path in listed.paths]
    names = some_of([path.name for path in empty], 20)
    return Listing(
        list(compress(listed.paths, kept)),
        list(compress(listed.names, kept)),
        {heading: list(compress(cells, kept)) for heading, cells in listed.columns.items()},
        [*listed.notes, f"We left out the MAFs that list no mutations: {names}."],
    )


def listing(given: sources.Given, reading: Reading) -> Listing | None:
    """List the files of a study, or return None for a single matrix."""
    paths = sources.expanded(given)
    if not paths:
        raise InputError("The list of files is empty.")
    found = None
    if len(paths) > 1:
        found = Listing(paths, _short_names(paths))
    elif paths[0].is_dir():
        found = _in_folder(paths[0], reading)
    elif not (reading.layout or reading.text_column) and sources.named_in(paths[0]):
        found = _in_sheet(paths[0])
    return found and _without_empty_lists(found)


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
    samples = []
    for name, file in zip(names, files, strict=True):
        samples += [name] if mutation_lists.lacks_its_name(file) else file.samples
    if len(set(samples)) == len(samples):
        return samples
    notes.append(
        f"Some {SLOT.samples}' names repeat between the files, so each now starts with its file's "
        "name."
    )
    return [
        f"{name}_{own}" for name, file in zip(names, files, strict=True) for own in file.samples
    ]


def _sample_columns(files: list[LabelledMatrix], listing: Listing, samples: list[str]) -> Columns:
    sizes = [len(file.samples) for file in files]
    columns = {
        heading: list(chain(*([cell] * size for cell, size in zip(cells, sizes, strict=True))))
        for heading, cells in ({FILE: listing.names} | listing.columns).items()
    }
    own = {}
    for heading in dict.fromkeys(chain(*(file.sample_columns for file in files))):
        parts = (file.sample_columns.get(heading) or [""] * len(file.samples) for file in files)
        own[f"{FILE} (own)" if heading == FILE else heading] = list(chain(*parts))
    return merged({"the list of files": columns, "the files themselves": own}, samples)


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
    names.sample_columns = _sample_columns(files, listing, names.samples)
    names.values = sparse.csc_array((len(names.features), len(names.samples)))
    # A file's first note gives its size.
    for note, count in Counter(chain(*(file.notes[1:] for file in files))).most_common(20):
        first = next(n for n, file in zip(listing.names, files, strict=True) if note in file.notes)
        others = f" and {count - 1} more" if count > 1 else ""
        names.notes.append(f'"{first}"{others}: {note}')
    names.warnings += _copies(stored, listing.names)
    names.categorical = list(dict.fromkeys([FILE, *chain(*(file.categorical for file in files))]))
    return names, rows

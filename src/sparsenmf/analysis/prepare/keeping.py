"""The samples that `keep_samples` keeps, and what the sheets say of them. It loads no solver."""

from dataclasses import replace

import numpy as np

from sparsenmf.analysis.read import sample_sheet
from sparsenmf.analysis.settings.stages import Sheets
from sparsenmf.analysis.shards.files import StudyFolders
from sparsenmf.analysis.shards.study import Study
from sparsenmf.analysis.steps.cleaning import unique_ids
from sparsenmf.analysis.steps.prepared import Prepared
from sparsenmf.data.labelled import Annotations, LabelledMatrix

_AS_READ = "samples-as-read.npz"


def kept_part(
    found: LabelledMatrix | Study, sheets: Sheets, duplicates: str | None, folders: StudyFolders
) -> LabelledMatrix | Study:
    """Return the kept samples, with their columns for `adjust`. All the names go in the folders."""
    names = found.names if isinstance(found, Study) else unique_ids(found, duplicates)
    names.with_features(np.arange(0)).save(folders.new(_AS_READ))
    columns = sample_sheet.all_columns(names, sheets)
    batches = {name: columns[name] for name in sheets.adjust}
    names = replace(names, sample_columns=names.sample_columns | batches)
    kept = sample_sheet.with_kept_samples(names, columns, sheets.keep_samples)
    return found.with_samples(kept) if isinstance(found, Study) else kept


def annotations_of(data: Prepared, folders: StudyFolders, sheets: Sheets) -> Annotations:
    """Match the sheets to the samples as they were read, since some are matched by position."""
    fitted = data.names if data.selection.places is None else Study.load(folders).names
    if not sheets.keep_samples:
        return sample_sheet.annotations(fitted, sheets)
    as_read = LabelledMatrix.load(folders.path(_AS_READ))
    return sample_sheet.annotations(as_read, sheets, fitted.samples)

"""Figures take most of an answer's time, so the tests write blank ones unless they look at them.

Python loads this in every job that has this folder on its PYTHONPATH, and conftest.py in the tests.
"""

import base64
import os
import sys
from importlib.machinery import PathFinder

DRAW = "SPARSENMF_DRAW_FIGURES"
ONE_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)
# The function that writes any figure, and the one that also makes an answer's.
WRITERS = {
    "sparsenmf.experiments.report.drawing": ("save_as", lambda figure, stem: stem),
    "sparsenmf.analysis.report.dataset_files": ("_write_figure", lambda to, _, name: to / name),
}


def blank(module):
    from sparsenmf.data.atomic_files import atomic

    name, stem_of = WRITERS[module.__name__]
    write = getattr(module, name)

    def write_blank(*arguments):
        if os.environ.get(DRAW):
            return write(*arguments)
        for ending in ("png", "pdf"):
            with atomic(f"{stem_of(*arguments)}.{ending}") as partial:
                partial.write_bytes(base64.b64decode(ONE_PIXEL))

    write_blank.__name__ = write_blank.__qualname__ = name
    setattr(module, name, write_blank)


class BlankOnImport(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name not in WRITERS:
            return None
        spec = super().find_spec(name, path, target)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), blank(module))
        return spec


sys.meta_path.insert(0, BlankOnImport)

"""The Python API explains itself."""

import inspect
import pydoc
import typing

import pytest
from helpers import ROOT

import sparsenmf
from sparsenmf.analysis.settings.dataset import PRESETS, Settings
from sparsenmf.analysis.settings.typed_keys import Keys
from sparsenmf.solvers.registry import METHODS
from tools.typed_keys import source

KEYS = set(Settings.schema()["properties"]) - {"matrix"}


def test_the_types_for_editors_follow_the_declarations():
    written = (ROOT / "src/sparsenmf/analysis/settings/typed_keys.py").read_text(encoding="utf-8")
    assert written == source(), "run `make keys`"
    assert set(typing.get_type_hints(Keys)) == KEYS - {"preset"}
    assert typing.get_type_hints(sparsenmf.analyze)["keys"] == typing.Unpack[Keys]


def test_help_and_the_signature_have_every_key_and_preset():
    shown = pydoc.render_doc(sparsenmf.analyze, renderer=pydoc.plaintext)
    lines = [line.strip() for line in shown.splitlines()]
    assert {line.partition(" : ")[0] for line in lines} >= KEYS | set(PRESETS)
    assert "repeats : int, default 10" in lines
    assert set(inspect.signature(sparsenmf.analyze).parameters) >= KEYS
    assert all(f'"{method}"' in sparsenmf.factorize.__doc__ for method in METHODS)


@pytest.mark.parametrize("name", sparsenmf.__all__)
def test_no_help_points_to_a_file_that_the_wheel_lacks(name):
    assert "docs/" not in inspect.getdoc(getattr(sparsenmf, name))


def test_a_list_of_stop_words_may_be_a_path_object(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("red fox")
    (tmp_path / "stop").write_text("red")
    assert sparsenmf.read_matrix(tmp_path / "texts", stop_words=tmp_path / "stop").features == [
        "fox"
    ]

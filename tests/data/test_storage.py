import numpy as np
import pytest
from scipy import sparse

from sparsenmf.data import storage
from sparsenmf.data.atomic_files import atomic, write_text


def test_everything_comes_back(tmp_path, rng):
    big, thin = rng.random((300, 80)), sparse.csc_array(np.eye(3))
    storage.save(tmp_path / "a.npz", "test", {"big": big, "thin": thin, "names": ["007", "é"]})
    found = storage.load(tmp_path / "a.npz", "test")
    np.testing.assert_array_equal(found["big"], big)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npz")["big"], big)
    assert found["names"] == ["007", "é"] and not (found["thin"] != thin).nnz


@pytest.mark.parametrize("size", [100, 300_000])
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-50], lambda b: b[:500] + b"xx" + b[502:], lambda b: b""]
)
def test_damage_is_noticed(tmp_path, size, damage):
    path = tmp_path / "a.npz"
    storage.save(path, "test", {"values": np.ones(size)})
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"(?s)a\.npz.*damaged.*delete it"):
        storage.load(path, "test")


def test_another_kind_or_a_later_version_is_refused(tmp_path):
    storage.save(tmp_path / "a.npz", "test", {}, version=2)
    with pytest.raises(ValueError, match="Upgrade"):
        storage.load(tmp_path / "a.npz", "test")
    with pytest.raises(ValueError, match="not a model"):
        storage.load(tmp_path / "a.npz", "model")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(OSError, match=r"a\.txt"), atomic(tmp_path / "a.txt") as partial:
        partial.write_text("ne")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]

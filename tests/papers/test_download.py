import io
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import shared

from sparsenmf import read_matrix
from sparsenmf.papers.download import (
    Address,
    Folder,
    Patience,
    PublicData,
    decoded_digest,
    first_good,
    obtain,
)

BODY = b"gene,a,b\nx,1,2\ny,3,4\n"
QUICK = Patience(timeout=1, retries=1)


def decode(folder):
    matrix = read_matrix(folder / "m.csv")
    matrix.sample_columns["label"] = matrix.samples
    return matrix


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind = self.path.split("/")[1]
        self.server.asked[kind] += 1
        if kind == "stall":
            self.server.done.wait(10)
            return
        if kind == "absent" or (kind == "flaky" and self.server.asked[kind] == 1):
            self.send_error(404 if kind == "absent" else 503)
            return
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            zipped.writestr("inner/m.csv", BODY)
        body = {
            "page": b"<html>Sign in</html>",
            "wrong": BODY.replace(b"4", b"5"),
            "windows": BODY.replace(b"\n", b"\r\n"),
            "zip": archive.getvalue(),
        }.get(kind, BODY)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + 100 * (kind == "cut")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.done = Counter(), threading.Event()
        running.at = lambda kind, name="m.csv": Address(
            f"http://127.0.0.1:{running.server_port}/{kind}", (name,)
        )
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.done.set()
        running.shutdown()


@pytest.fixture
def data(tmp_path):
    (tmp_path / "m.csv").write_bytes(BODY)
    return PublicData(("m.csv",), decode, decoded_digest(decode(tmp_path)), ())


@pytest.mark.parametrize(
    ("kind", "cause", "tries"),
    [
        ("absent", "404", 1),
        ("stall", "Timeout", 2),
        ("cut", "ChunkedEncoding", 2),
        ("page", "m.csv", 1),
        ("wrong", "not the published", 1),
    ],
)
def test_a_bad_source_is_named_and_passed_over(server, data, kind, cause, tries):
    with pytest.raises(ValueError, match=f"/{kind}/m.csv: .*{cause}"):
        first_good(data, [server.at(kind)], QUICK)
    assert server.asked[kind] == tries
    matrix = first_good(data, [server.at(kind), server.at("good")], QUICK)
    assert matrix.values.tolist() == [[1, 2], [3, 4]] and "/good/" in matrix.source


@pytest.mark.parametrize(
    ("kind", "name"), [("flaky", "m.csv"), ("windows", "m.csv"), ("zip", "all.zip")]
)
def test_the_same_data_in_any_wrapping_serves(server, data, kind, name):
    assert first_good(data, [server.at(kind, name)], QUICK).values.sum() == 10


def test_a_local_folder_spares_the_network(server, data, tmp_path):
    assert (
        first_good(data, [Folder(tmp_path), server.at("good")], QUICK).source
        == f"the folder {tmp_path}"
    )
    assert not server.asked


@pytest.mark.parametrize(
    ("name", "shape", "total", "classes"),
    [
        ("allaml", (5000, 38), 65006387, [8, 11, 19]),
        ("cns", (5597, 34), 217539888, [4, 10, 10, 10]),
        ("bbcsport", (4613, 737), 122691, [100, 101, 124, 147, 265]),
    ],
)
def test_the_papers_data(name, shape, total, classes):
    matrix = obtain(
        name,
        {"folders": [shared("data")], "mirrors": [], "online": False, "timeout": 1, "retries": 0},
    )
    assert (matrix.values.shape, matrix.values.sum()) == (shape, total)
    assert sorted(Counter(matrix.sample_columns["label"]).values()) == classes

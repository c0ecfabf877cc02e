"""Run Python commands in forks of a process that has already imported our libraries.

A tiny job spends most of its time importing, and the tests start hundreds. sparsenmf itself is not
imported here, so each command loads it afresh, from its own PYTHONPATH.
"""

import gc
import json
import multiprocessing
import os
import runpy
import socket
import socketserver
import sys
import threading
from importlib import import_module

LIBRARIES = """
anndata h5py jinja2 jsonschema matplotlib.backends.backend_agg matplotlib.backends.backend_pdf
matplotlib.figure fontTools.subset numba openpyxl pandas plotly.offline scipy.stats sklearn.cluster
sklearn.decomposition sklearn.manifold sknetwork.clustering snakemake.api snakemake.cli
snakemake.script xlsxwriter
"""


def become(command, streams):
    """Take the client's streams, folder and environment, and run its arguments as Python does."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.chdir(command["folder"])
    os.environ.clear()
    os.environ.update(command["environment"])
    sys.path[:] = command["path"]
    first, *others = command["arguments"]
    sys.argv = [first, *others[first in ("-c", "-m") :]]
    if first == "-c":
        exec(others[0], {"__name__": "__main__"})
    elif first == "-m":
        runpy.run_module(others[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(first, run_name="__main__")


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        _, streams, *_ = socket.recv_fds(self.request, 1, 3)
        command = json.loads(self.rfile.readline())
        process = multiprocessing.get_context("fork").Process(
            target=become, args=(command, streams)
        )
        process.start()
        process.join()
        self.wfile.write(str(process.exitcode).encode())


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


def end_with_the_tests():
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    for name in LIBRARIES.split():
        import_module(name)
    import_module("numba").njit(lambda: 0)()  # the compiler sets itself up on first use
    gc.freeze()
    server = Server(sys.argv[1], Handler)
    threading.Thread(target=end_with_the_tests, daemon=True).start()
    print("ready", flush=True)
    server.serve_forever()

"""Hand this interpreter's command to server.py. Python imports this module as it starts."""

import json
import os
import socket
import sys

if address := os.environ.get("WARM_START_SERVER"):
    command = {
        "arguments": sys.orig_argv[1:],
        "folder": os.getcwd(),  # noqa: PTH109 (pathlib is slow to import)
        "environment": dict(os.environ),
        "path": sys.path,
    }
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b" "], [0, 1, 2])
        server.sendall(json.dumps(command).encode() + b"\n")
        os._exit(int(server.recv(16)))

"""Drive Debian's Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._numbers = count()
        self.errors = []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(60))).get("id") != number:
            if reply["params"].get("level") == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def _act(self, source, *actions):
        sources = [{"type": source, "id": source, "actions": actions}]
        self._send("input.performActions", context=self._tab, actions=sources)

    def open(self, address, width):
        size = {"width": width, "height": 800}
        self._send("browsingContext.setViewport", context=self._tab, viewport=size)
        for url in ("about:blank", address):
            self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def value(self, expression):
        result = self._send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self._tab},
            awaitPromise=True,
        )
        assert result["type"] == "success", result
        return json.loads(result["result"]["value"])

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).innerText")

    def box(self, selector):
        return self.value(f"document.querySelector({selector!r}).getBoundingClientRect()")

    def click(self, selector):
        self.value(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        box = self.box(selector)
        x, y = (box["left"] + box["right"]) // 2, (box["top"] + box["bottom"]) // 2
        presses = ({"type": step, "button": 0} for step in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": x, "y": y}, *presses)

    def type(self, text):
        steps = ("keyDown", "keyUp")
        self._act("key", *({"type": step, "value": letter} for letter in text for step in steps))

    def back(self):
        self.value("new Promise((done) => { onhashchange = () => done(); history.back(); })")


@contextmanager
def running_firefox(executable, profile):
    command = [executable, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(f"{address[0]}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()

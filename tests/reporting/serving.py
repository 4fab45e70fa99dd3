"""``breathmark open``, run as a user runs it."""

import json
import os
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from reporting.browser import eventually


class Served:
    """Use it in a ``with`` block. The user's home, and so the corrections, are in the folder."""

    def __init__(self, folder, *arguments):
        self.corrections = folder / "data" / "breathmark" / "corrections.jsonl"
        command = [sys.executable, "-m", "breathmark", "open", *map(str, arguments), "--no-browser", "--jobs", "1"]
        environment = os.environ | {"XDG_DATA_HOME": str(folder / "data"), "TMPDIR": str(folder)}
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=folder)
        self.address = self.process.stdout.readline().strip()
        self.url = urlsplit(self.address)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def ask(self, path, method="GET", body=None, **headers):
        """The status and the bytes. A path without a slash in front lies under the token."""
        connection = HTTPConnection(self.url.hostname, self.url.port, timeout=60)
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        try:
            connection.request(method, path if path.startswith("/") else self.url.path + path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def json(self, *arguments, **headers):
        return json.loads(self.ask(*arguments, **headers)[1])

    def index(self):
        """Once all the inputs are read."""
        return eventually(lambda: not (index := self.json("index"))["reading"] and index, "the inputs to be read")

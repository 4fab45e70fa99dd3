"""The installed Chromium or Firefox, driven over WebDriver BiDi. They open local files and the app, and no more."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack
from itertools import count

PATIENCE = 120  # seconds
_CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--mute-audio",
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
_FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.folderList": 2,
    "browser.newtabpage.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.w3c_touch_events.enabled": 1,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "toolkit.telemetry.enabled": False,
}
_LIKE_TIMES = ("Times", "Times New Roman", "Liberation Serif", "Tinos", "FreeSerif", "Nimbus Roman", "TeX Gyre Termes")


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None)


def missing(name):
    """What must be installed before this browser can be driven, if anything."""
    if name == "firefox":
        return None if _program("firefox-esr", "firefox") else "firefox-esr"
    return (
        None if _program("chromium", "chromium-browser") and _program("chromedriver") else "chromium and chromedriver"
    )


def without_times(folder):
    """An environment in which a browser finds neither Times nor any font of its widths."""
    patterns = "".join(
        f'<pattern><patelt name="family"><string>{name}</string></patelt></pattern>' for name in _LIKE_TIMES
    )
    settings = f"<include>/etc/fonts/fonts.conf</include><selectfont><rejectfont>{patterns}</rejectfont></selectfont>"
    (folder / "fonts.conf").write_text(f"<fontconfig>{settings}</fontconfig>")
    return os.environ | {"FONTCONFIG_FILE": str(folder / "fonts.conf")}


def _chromium(folder):
    options = {
        "binary": _program("chromium", "chromium-browser"),
        "args": [*_CHROMIUM_FLAGS, f"--user-data-dir={folder / 'profile'}"],
        "prefs": {"download.default_directory": str(folder / "downloads")},
    }
    return [_program("chromedriver"), "--port=0"], r"successfully on port (\d+)", {"goog:chromeOptions": options}


def _firefox(folder):
    preferences = _FIREFOX_PREFERENCES | {"browser.download.dir": str(folder / "downloads")}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (folder / "profile" / "user.js").write_text("".join(lines))
    command = [_program("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", folder / "profile"]
    return [*command, "--remote-debugging-port=0"], r"BiDi listening on ws://[\d.]+:(\d+)", {}


def eventually(probe, what):
    """The first true answer of a function."""
    deadline = time.monotonic() + PATIENCE
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.03)
    return answer


class Browser:
    """Use it in a ``with`` block. It keeps its profile and its downloads in an empty folder."""

    def __init__(self, name, folder, environment=None):
        self.name, self.folder, self.environment = name, folder, environment
        self.downloads = folder / "downloads"
        self.faults = []  # errors that pages logged
        self.requests = []
        self.allowed = []  # the addresses of apps that a test has started
        self.questions = []  # that pages asked in a dialog
        self.answer = False
        self._numbers = count(1)

    def __enter__(self):
        from websockets.sync.client import connect

        self.downloads.mkdir()
        (self.folder / "profile").mkdir()
        command, announcement, capabilities = {"chromium": _chromium, "firefox": _firefox}[self.name](self.folder)
        log = self.folder / "log"
        with ExitStack() as stack:
            file = stack.enter_context(log.open("w"))
            process = stack.enter_context(subprocess.Popen(command, stdout=file, stderr=file, env=self.environment))
            stack.callback(process.terminate)
            port = eventually(lambda: re.search(announcement, log.read_text()), f"{self.name} to start")[1]
            address = f"ws://127.0.0.1:{port}/session"
            self._socket = stack.enter_context(connect(address, proxy=None, max_size=None, ping_interval=None))
            wanted = {"webSocketUrl": True, "unhandledPromptBehavior": {"default": "ignore"}} | capabilities
            self.send("session.new", capabilities={"alwaysMatch": wanted})
            stack.callback(self.send, "browser.close" if self.name == "firefox" else "session.end")
            events = ["log.entryAdded", "browsingContext.userPromptOpened", "network.beforeRequestSent"]
            self.send("session.subscribe", events=events)
            self._closing = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._closing.close()

    def take_questions(self):
        asked, self.questions = self.questions, []
        return asked

    def _post(self, method, params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        return number

    def _notice(self, event, params):
        if event == "log.entryAdded" and params["level"] == "error":
            self.faults.append(params["text"])
        elif event == "network.beforeRequestSent":
            self.requests.append(params["request"]["url"])
        elif event == "browsingContext.userPromptOpened":
            self.questions.append(params["message"])
            accept = self.answer or params["type"] == "beforeunload"
            self._post("browsingContext.handleUserPrompt", {"context": params["context"], "accept": accept})

    def send(self, method, **params):
        number = self._post(method, params)
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            self._notice(message.get("method"), message.get("params"))
        if message["type"] == "error":
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

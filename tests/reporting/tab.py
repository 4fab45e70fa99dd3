"""A browser's tab with a report in it, worked as a person would: with a mouse, a finger and the keyboard."""

import base64
import json
from contextlib import suppress

from reporting.browser import eventually

DESKTOP, PHONE = (1200, 900), (390, 700)
_KEYS = {
    "Enter": "\ue007",
    "Shift": "\ue008",
    "Control": "\ue009",
    "End": "\ue010",
    "Home": "\ue011",
    "Delete": "\ue017",
}
_KEYS |= {"Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}
_DOWN, _UP = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}


def _to(point):
    return {"type": "pointerMove", "x": round(point[0]), "y": round(point[1])}


class Tab:
    def __init__(self, browser):
        self.browser = browser
        self.context = browser.send("browsingContext.create", type="tab")["context"]
        self.size = None

    def send(self, method, **params):
        return self.browser.send(method, context=self.context, **params)

    def run(self, expression):
        """The value of some JavaScript, in which ``$`` and ``$$`` find the first element and all of them."""
        finders = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
        script = f"(async () => {{ {finders} return JSON.stringify((await ({expression})) ?? null); }})()"
        answer = self.browser.send(
            "script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True
        )
        if answer["type"] == "exception":
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']['text']}")
        return json.loads(answer["result"]["value"])

    def wait(self, expression):
        return eventually(lambda: self.run(expression), expression)

    def wait_for_title(self, start):
        self.wait(f"document.title.startsWith({json.dumps(start)})")

    def resize(self, width, height, scale=1):
        if self.size != (width, height):
            self.send(
                "browsingContext.setViewport", viewport={"width": width, "height": height}, devicePixelRatio=scale
            )
        self.size = width, height

    def open(self, path, fragment="", size=DESKTOP):
        """A file, or the app's address."""
        self.send("browsingContext.navigate", url="about:blank", wait="complete")
        self.resize(*size)
        self.send(
            "browsingContext.navigate",
            url=(path if isinstance(path, str) else path.as_uri()) + fragment,
            wait="complete",
        )
        self.settle()
        return self

    def settle(self):
        """Wait until the page shows something, and awaits nothing."""
        self.wait("!!$('main:not([hidden])') && !document.body.ariaBusy && $('#reading').hidden")

    def reload(self):
        self.send("browsingContext.reload", wait="complete")
        self.settle()

    def each(self, selector, expression):
        """An expression's value for each ``node`` that a selector finds."""
        return self.run(f"$$({json.dumps(selector)}).map((node) => {expression})")

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def text(self, selector):
        return self.each(selector, "node.innerText")[0]

    def numbers(self, selector, name):
        return list(dict.fromkeys(self.each(selector, f"Number(node.dataset.{name})")))

    def boxes(self, selector):
        return self.each(selector, "node.getBoundingClientRect()")

    def centre(self, selector):
        box = self.boxes(selector)[0]
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def in_sight(self, selector):
        """Whether the middle of an element is on the screen, with nothing over it."""
        x, y = self.centre(selector)
        return self.each(selector, f"node.contains(document.elementFromPoint({x}, {y}))")[0]

    def scroll(self, selector, y):
        """Bring an element's middle to a height on the screen, and return that point."""
        self.run(f"scrollBy(0, {self.centre(selector)[1] - y})")
        self.run("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        return self.centre(selector)

    def _act(self, pointer, actions):
        source = {"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": actions}
        self.send("input.performActions", actions=[source])

    def tap(self, point, pointer="mouse", times=1):
        self._act(pointer, [_to(point), _DOWN, _UP] * times)

    def drag(self, start, end, pointer="mouse"):
        path = [[a + (b - a) * step / 4 for a, b in zip(start, end)] for step in range(1, 5)]
        self._act(pointer, [_to(start), _DOWN, *map(_to, path), _UP])

    def click(self, selector, times=1):
        if not self.in_sight(selector):
            self.run(f"$({json.dumps(selector)}).scrollIntoView({{block: 'center', inline: 'center'}})")
        self.tap(self.centre(selector), times=times)

    def press(self, *chords):
        """Such as ``Shift+Right``."""
        actions = []
        for chord in chords:
            keys = [_KEYS.get(key, key) for key in (chord.split("+") if len(chord) > 1 else chord)]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.send("input.performActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def fill(self, selector, value):
        self.each(selector, f"(node.value = {json.dumps(value)}, node.dispatchEvent(new Event('input')))")

    def enter(self, selector, value):
        """Type into a field, or choose from a list, and leave it."""
        change = "node.dispatchEvent(new Event('change', {bubbles: true}))"
        assert self.each(selector, f"(node.value = {json.dumps(value)}, {change}, 1)") == [1]
        self.settle()

    def drop(self, *paths):
        files = [(path.name, base64.b64encode(path.read_bytes()).decode()) for path in paths]
        self.run(f"""(() => {{
            const dataTransfer = new DataTransfer();
            for (const [name, text] of {json.dumps(files)}) {{
                dataTransfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
            }}
            dispatchEvent(Object.assign(new Event("drop", {{ cancelable: true }}), {{ dataTransfer }}));
        }})()""")
        self.settle()

    def save(self, selector, folder):
        """The file that a button gives, which is moved into a folder."""
        if not self.boxes(selector)[0]["width"] or not self.in_sight(selector):
            self.click("#saving summary")
        # Firefox first gives the file a random name, and then leaves an empty one under the page's.
        self.run("""(() => {
            window.savedAs = null;
            HTMLAnchorElement.prototype.click = function () {
                window.savedAs = this.download;
                HTMLElement.prototype.click.call(this);
            };
        })()""")
        self.click(selector)
        self.wait("!!window.savedAs")
        file = self.browser.downloads / self.run("window.savedAs")

        def finished():
            with suppress(FileNotFoundError):
                return [*file.parent.iterdir()] == [file] and file.stat().st_size

        eventually(finished, "the download")
        return file.replace(folder / file.name)

    def download(self, path):
        """The records of the corrections, whose file is moved to a path."""
        file = self.save("#download", path.parent).replace(path)
        return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]

    def listen(self):
        """Note the pitch and time of each sound that the page starts. Its clock runs fast, and needs no sound card."""
        self.run("""(() => {
            Object.assign(window, { pitches: [], starts: [] });
            OscillatorNode.prototype.start = function (time) {
                starts.push(time);
                pitches.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
            };
            OscillatorNode.prototype.stop = () => {};
            let now = 0;
            Object.defineProperty(BaseAudioContext.prototype, "currentTime", { get: () => (now += 0.15) });
        })()""")

    def heard(self):
        """The pitches that were played since the last call, once the playing is over."""
        return self.wait("pitches.length && $('#play').textContent === 'Play' && pitches.splice(0)")

    def as_printed(self):
        """Show the page as it is laid out for paper."""
        self.run("""[...document.styleSheets[0].cssRules].filter((rule) => rule.media).map(({ media }) => {
            media.mediaText = media.mediaText === "print" ? "all" : "not all";
        })""")
        self.run("dispatchEvent(new Event('beforeprint'))")

    def screenshot(self, path, **params):
        path.write_bytes(base64.b64decode(self.send("browsingContext.captureScreenshot", **params)["data"]))

    @property
    def boundaries(self):
        return self.numbers("[data-boundary]", "boundary")

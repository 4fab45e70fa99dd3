"""The page's requests. Each must come to the loopback address by its own name, with the token, from the page itself."""

import io
import json
import secrets
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Flask, Response, abort, redirect, request, send_file
from werkzeug.exceptions import HTTPException

from breathmark import limits
from breathmark.app.desk import Choices, Desk, Download
from breathmark.app.keeper import ConflictError, Keeper
from breathmark.app.library import Library
from breathmark.errors import BreathmarkError
from breathmark.formats import FORMATS
from breathmark.formats.jsonl import json_line
from breathmark.reporting.page import write_page

HOST = "127.0.0.1"
MOST_BYTES = limits.XML_BYTES
_MOST_CORRECTION_BYTES = 8 * limits.MEGABYTE
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _json(data: object, status: int = 200) -> Response:
    return Response(json_line(data), status, mimetype="application/json")


def _choices() -> Choices:
    given = request.args
    verse, tempo = given.get("verse", type=int), given.get("tempo", type=float)
    if (given.get("verse") and (verse or 0) < 1) or (given.get("tempo") and not tempo):
        raise BreathmarkError("the verse and the tempo must be numbers above 0")
    return Choices(given.get("part") or None, verse, given.get("length") or None, tempo)


def _sent(download: Download) -> Response:
    response = send_file(io.BytesIO(download.data), "application/octet-stream", True, download.name)
    response.headers["Breathmark-File"] = quote(json.dumps({"name": download.name, "remarks": download.remarks[:10]}))
    return response


def _routes(library: Library, keeper: Keeper, desk: Desk) -> Blueprint:
    """A piece is named by its id, and never by a path."""
    routes, at_work = Blueprint("page", __name__), Lock()

    def of_piece(task: Callable[..., Any], id: str, *more: object) -> Any:
        if id not in library.addresses:
            abort(404, "there is no such piece")
        with at_work:
            return task(id, *more)

    @routes.get("/")
    def page() -> Response:
        endings = [ending for own in FORMATS.values() for ending in own]
        served = {"file": str(keeper.path), "mostBytes": MOST_BYTES, "endings": endings}
        write_page([], file := io.BytesIO(), served=served)
        return Response(file.getvalue(), mimetype="text/html")

    @routes.get("/index")
    def index() -> Response:
        reading = library.reading  # before the rows, so that none that comes meanwhile is missed
        return _json({"rows": library.rows(), "problems": library.problems, "reading": reading})

    @routes.post("/scores")
    def scores() -> Response:
        with at_work:
            pieces = library.add(found := library.receive(request.args.get("name", ""), request.get_data()))
            keeper.trace([found])
            return _json({"pieces": pieces})

    @routes.get("/corrections")
    def corrections() -> Response:
        return _json(keeper.stored())

    @routes.put("/corrections/<key>")
    def correct(key: str) -> Response:
        request.max_content_length = _MOST_CORRECTION_BYTES
        change = request.get_json()
        if key not in desk.melodies:
            abort(404, "there is no such melody")
        if not isinstance(change, dict) or not isinstance(change.get("after"), dict | None):
            abort(400, "a change has a before and an after")
        try:
            return _json({"stored": keeper.save(key, change.get("before"), change.get("after"), desk.melodies[key])})
        except ConflictError:
            return _json({"stored": keeper.stored().get(key)}, 409)

    answers: dict[str, Callable[[str], Response]] = {
        "packets": lambda id: _json(of_piece(desk.packets, id, _choices(), "lines" in request.args)),
        "staves": lambda id: _json(of_piece(desk.staves, id)),
        "amended": lambda id: _json(of_piece(desk.amended, id, _choices())),
        "marked": lambda id: _sent(
            of_piece(desk.marked, id, _choices(), request.args.get("with", ""), "answers" in request.args)
        ),
        "page": lambda id: _sent(of_piece(desk.page, id, _choices())),
    }
    for name, answer in answers.items():
        routes.add_url_rule(f"/pieces/<id>/{name}", f"piece_{name}", answer)
    return routes


class App:
    """Its address holds the token. Other users can see a browser's command line, so that gets a one-time ticket."""

    def __init__(self, library: Library, keeper: Keeper, desk: Desk, port: int) -> None:
        self._token, self._tickets = secrets.token_urlsafe(24), [secrets.token_urlsafe(24)]
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self.address, self.ticket = (f"http://{HOST}:{port}/{word}/" for word in (self._token, self._tickets[0]))
        self.wsgi = Flask(__name__, static_folder=None)
        self.wsgi.config["MAX_CONTENT_LENGTH"] = MOST_BYTES
        self.wsgi.before_request(self._admit)
        self.wsgi.after_request(self._sealed)
        self.wsgi.register_error_handler(HTTPException, lambda error: _json({"error": error.description}, error.code))
        self.wsgi.register_error_handler(BreathmarkError, lambda error: _json({"error": str(error)}, 400))
        self.wsgi.register_blueprint(_routes(library, keeper, desk), url_prefix=f"/{self._token}")

    def _admit(self) -> Any:
        host = request.headers.get("Host", "").lower()
        if host not in self._hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "only the page itself may ask, on this computer")
        is_given = partial(secrets.compare_digest, f"{request.path}/".split("/")[1].encode())
        if any(is_given(ticket.encode()) for ticket in self._tickets):
            self._tickets.clear()
            return redirect(f"/{self._token}/")
        if not is_given(self._token.encode()):
            abort(403, "use the whole address that breathmark open has printed")
        return None

    @staticmethod
    def _sealed(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

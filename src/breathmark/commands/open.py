import logging
import os
import socket
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from platformdirs import user_data_path
from waitress.server import create_server

from breathmark.analysis.batch import Batch, Inputs
from breathmark.app.desk import Desk
from breathmark.app.keeper import Keeper
from breathmark.app.library import Library
from breathmark.app.server import HOST, MOST_BYTES, App
from breathmark.commands.options import models_named, phrasing_for, split_options
from breathmark.errors import BreathmarkError
from breathmark.inputs.discovery import STANDARD_INPUT, file_identity
from breathmark.models import ModelSpec
from breathmark.output import FilePath
from breathmark.reporting.sheet import SheetMaker


def _file_for(corrections: FilePath | None, batch: Batch) -> Path:
    path = Path(os.path.expanduser(corrections or user_data_path("breathmark", False) / "corrections.jsonl")).absolute()
    if path.suffix.lower() not in (".jsonl", ".ndjson") or path.is_dir():
        raise BreathmarkError("the corrections need a file whose name ends in .jsonl", source=str(path))
    if path.exists() and file_identity(path) in map(file_identity, batch.files):
        raise BreathmarkError("the corrections would overwrite an input", source=str(path))
    return path


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "there is no such port"
        raise BreathmarkError(f"cannot listen on port {port}: {cause}") from None


def _announce(address: str) -> None:
    print(address, flush=True)


def open(
    inputs: Inputs = None,
    *,
    port: int = 0,
    browser: bool = True,
    corrections: FilePath | None = None,
    model: ModelSpec | Sequence[ModelSpec] = "default",
    on_ready: Callable[[str], None] = _announce,
    **options: Any,
) -> None:
    """Serve the report's page on this computer, until it is interrupted. ``on_ready`` is given its address.

    Each edit is written to the file ``corrections``, which by default lies in the user's own folder for data.
    Without a ``port``, any free one is taken. The other options are those of `segment`.
    """
    models = models_named(model)
    batch = Batch(inputs, **split_options(options | {"progress": False})[0])
    if len(batch.paths) < len(batch.inputs) or STANDARD_INPUT in batch.paths:
        raise BreathmarkError("open shows files: give it their paths")
    phrasing = phrasing_for(batch, options | {"model": models[0]})
    path = _file_for(corrections, batch)
    with TemporaryDirectory(prefix="breathmark-") as drops, _listener(port) as listener:
        library = Library(batch, SheetMaker(models[1:], False, **phrasing), Path(drops), path)
        keeper = Keeper(path, library)
        app = App(library, keeper, Desk(library, keeper, models[1:], phrasing), listener.getsockname()[1])
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits its turn is no fault
        server = create_server(app.wsgi, sockets=[listener], max_request_body_size=MOST_BYTES + 1, ident="breathmark")

        def read() -> None:
            keeper.trace(library.files)
            library.read(keeper.phrases())

        on_ready(app.address)
        if remark := options.get("on_remark"):
            remark(f"your corrections go to {path}; press Ctrl+C to stop")
        Thread(target=read, daemon=True).start()
        if browser:
            Thread(target=webbrowser.open, args=[app.ticket], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()

"""Opens sessions, and keeps the default one."""

import gc
import os
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Literal
from urllib.parse import urlsplit

from .._core.checks import (
    check_callback,
    check_choice,
    check_integer,
    check_timeout_ms,
    encode_text,
)
from .._core.exports import MASKINGS
from .._core.link import ConnectionState, Link, LinkOptions
from .._core.waiting import IN_PYODIDE, Operation, awaitable, blocking
from .._display.notebook import ask_for_url, shell
from .._display.output import print_output
from ..errors import (
    DisconnectedError,
    PlacewireError,
    QuotaExceededError,
    ServerBusyError,
    UnauthorizedError,
)
from .session import Session


@dataclass(frozen=True)
class _Origin:
    """How a session was opened, for the one that replaces it."""

    url: str
    options: LinkOptions
    was_asked_for: bool


# Oldest first. Only the latest is kept from being collected.
_sessions: "weakref.WeakKeyDictionary[Session, _Origin]" = weakref.WeakKeyDictionary()
_latest: list[Session] = []
_links: "weakref.WeakSet[Link]" = weakref.WeakSet()


def _create_link(options: LinkOptions) -> Link:
    if IN_PYODIDE:
        from .._hosts.pyodide import PyodideLink

        return PyodideLink(options)
    from .._hosts.cpython import NativeLink

    return NativeLink(options)


def _open_link(url: str, options: LinkOptions) -> Operation[Link]:
    link = _create_link(options)
    try:
        yield from link.open(url)
    except (QuotaExceededError, ServerBusyError):
        # The user's own reference cycles may hold sessions that count against the limit.
        held = len(_links)
        gc.collect()
        if len(_links) == held:
            raise
        link = _create_link(options)
        yield from link.open(url)
    _links.add(link)
    return link


def _open_session(origin: _Origin) -> Operation[Session]:
    encode_text(origin.url, "the URL")
    link = yield from _open_link(origin.url, origin.options)
    link.print_output = print_output
    session = Session(link, urlsplit(origin.url.split()[-1]).netloc)
    _sessions[session] = origin
    _latest[:] = [session]
    return session


def _connect(
    url: str | None = None,
    *,
    timeout: float = 30,
    max_queued_bytes: int = 256 << 20,
    masking: Literal["auto", "random", "zero"] = "auto",
    ca_file: str | os.PathLike[str] | None = None,
    on_output: Callable[[str], object] | None = None,
    on_connection_change: Callable[[ConnectionState], object] | None = None,
) -> Operation[Session]:
    """Opens a session, which becomes the default one.

    url: `ws://HOST:PORT/#token=...`, the server's whole `Connection:` line, or the page's address.
        The default is PLACEWIRE_URL. Without that, a notebook asks for one in a hidden prompt.
    timeout: the seconds that connecting may take.
    max_queued_bytes: the cap on what waits for the network.
    masking: "zero" skips WebSocket masking, which is faster but only safe where no proxy lies
        between. "auto" does that on loopback alone. Browsers always mask.
    ca_file: for wss://, a PEM file of the authorities to trust in place of the system's. The
        default is PLACEWIRE_CA_FILE. Browsers have their own.
    """
    options = LinkOptions(
        check_timeout_ms(timeout),
        check_integer(max_queued_bytes, "max_queued_bytes", 1),
        check_choice(masking, "masking", MASKINGS),
        os.fspath(ca_file) if isinstance(ca_file, os.PathLike) else ca_file,
    )
    check_callback(on_output, "on_output")
    check_callback(on_connection_change, "on_connection_change")
    must_ask = url is None and not os.environ.get("PLACEWIRE_URL") and bool(shell())
    if url is None:
        url = (yield from ask_for_url()) if must_ask else os.environ.get("PLACEWIRE_URL", "")
    session = yield from _open_session(_Origin(url, options, must_ask))
    session.on_output, session.on_connection_change = on_output, on_connection_change
    return session


connect = blocking(_connect)
connect_async = awaitable(_connect)


def open_sessions() -> list[Session]:
    """Those that the user has not closed, oldest first."""
    return [session for session in list(_sessions) if not session._link.is_closed]


def _reopen(origin: _Origin) -> Operation[Session]:
    try:
        return (yield from _open_session(origin))
    except (DisconnectedError, UnauthorizedError) as error:
        # A server that was restarted has another token, and perhaps another port.
        if not origin.was_asked_for:
            raise
        print(f"Connecting again failed: {error}.", file=sys.stderr)
    return (yield from _open_session(_Origin((yield from ask_for_url()), origin.options, True)))


def _replace(ended: Session) -> Operation[Session]:
    """If that fails, the ended one stays, so that the next call tries the same server."""
    print(
        f"The session at {ended.address} has ended: {ended._link.cause_of_end()}. Its tensors and "
        "kernels are gone, so make them again. Starting a new session.",
        file=sys.stderr,
    )
    session = yield from _reopen(_sessions[ended])
    _sessions.pop(ended, None)
    session.on_output, session.on_connection_change = ended.on_output, ended.on_connection_change
    if chosen := ended._link.contexts.get(ended._link.scopes.current().place):
        with suppress(PlacewireError):
            session.set_device(chosen.place)
    return session


def find_default_session() -> Session | None:
    """None where there is none yet, or it has ended."""
    latest = next(reversed(open_sessions()), None)
    return None if latest is None or latest.closed else latest


def _default_session() -> Operation[Session]:
    """The latest session that was connected and not closed, or else a new one from `connect()`.

    One that the server has ended is replaced by a new one, with a notice on `sys.stderr`.
    """
    sessions = open_sessions()
    if not sessions:
        return (yield from _connect())
    return (yield from _replace(sessions[-1])) if sessions[-1].closed else sessions[-1]


_block_for_default_session = blocking(_default_session)
default_session_async = awaitable(_default_session)


@wraps(_block_for_default_session)
def default_session() -> Session:
    # With a session at hand, this must work where nothing can block.
    return find_default_session() or _block_for_default_session()

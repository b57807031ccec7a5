"""HTML for notebooks. Every text passes through `_tag`, which escapes it."""

import html
import math
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, TypeVar

from .._arrays.dtypes import numbers_of
from .._core.waiting import can_block
from ..errors import PlacewireError

if TYPE_CHECKING:
    from .._api.module import Kernel, Module
    from .._api.place import DeviceProperties
    from .._api.session import Session
    from .._api.tensor import Tensor

T = TypeVar("T")

_ROWS_SHOWN = 6
_COLUMNS_SHOWN = 6
_ELEMENTS_READ_MAX = 1 << 14
_LEFT = ' style="text-align: left"'


class _Html(str):
    """Markup, as opposed to text."""


def _tag(name: str, *children: object, attributes: str = "") -> _Html:
    parts = (child if isinstance(child, _Html) else html.escape(str(child)) for child in children)
    return _Html(f"<{name}{attributes}>{''.join(parts)}</{name}>")


def _row(cell: str, values: Iterable[object], attributes: str) -> _Html:
    return _tag("tr", *(_tag(cell, value, attributes=attributes) for value in values))


def _table(
    rows: Iterable[Iterable[object]], heading: Sequence[str] = (), attributes: str = _LEFT
) -> _Html:
    head = [_tag("thead", _row("th", heading, attributes))] if heading else []
    body = _tag("tbody", *(_row("td", row, attributes) for row in rows))
    return _tag("table", *head, body, attributes=' style="margin: 0.3em 0"')


def _card(title: object, *parts: object) -> str:
    # These classes keep MathJax from reading dollar signs as formulas.
    attributes = ' class="tex2jax_ignore mathjax_ignore"'
    return str(_tag("div", _tag("div", _tag("strong", title)), *parts, attributes=attributes))


def _or_failure(view: Callable[[T], str]) -> Callable[[T], str]:
    """An object that was freed or lost, or a read that failed, shows why."""

    @wraps(view)
    def show(subject: T) -> str:
        try:
            return view(subject)
        except PlacewireError as error:
            return _card(type(subject).__name__, _tag("pre", f"{type(error).__name__}: {error}"))

    return show


def size_text(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{size:.4g} {unit}"
        size /= 1024
    return f"{size:.4g} TiB"


def progress_view(text: str, done: int, total: int) -> str:
    bar = _tag("progress", attributes=f' value="{done}" max="{total}"')
    return str(_tag("div", bar, f" {text}"))


def buttons_view(text: str, channel: str, labels: Iterable[str]) -> str:
    """A button sends its label on the broadcast channel."""
    send = f"new BroadcastChannel('{channel}').postMessage(this.textContent)"
    attributes = f' onclick="{send}" style="margin-left: 0.6em"'
    buttons = (_tag("button", label, attributes=attributes) for label in labels)
    return str(_tag("div", text, *buttons))


@_or_failure
def session_view(session: "Session") -> str:
    current = session.current_context()
    rows = []
    for device in session.greeting["devices"]:
        mark = " (current)" if session.context(device["place"]) is current else ""
        memory = size_text(device["total_memory"])
        rows.append((device["place"] + mark, device["name"], memory, device["language"] or "none"))
    title = f"placewire at {session.address}, {session.connection_state}"
    if session.deadline:
        title += f" until {session.deadline:%Y-%m-%d %H:%M} UTC"
    return _card(title, _table(rows, ("Device", "Name", "Memory", "Kernels")))


def device_view(title: str, device: "DeviceProperties") -> str:
    facts = {
        "Backend": device.backend,
        "Kernel language": device.language,
        "Memory": device.total_memory and size_text(device.total_memory),
        "Capability": device.major and f"{device.major}.{device.minor}",
        "Multiprocessors": device.multi_processor_count,
        "Warp size": device.warp_size,
        "Threads per block": device.max_threads_per_block,
        "Shared memory per block": device.max_shared_bytes and size_text(device.max_shared_bytes),
    }
    return _card(title, _table(fact for fact in facts.items() if fact[1]))


def _number_text(number: complex) -> str:
    return f"{number:.6g}" if isinstance(number, float | complex) else str(number)


def _first_values(tensor: "Tensor") -> _Html:
    """A corner of the first matrix, from one small read."""
    *leading, columns = tensor.shape or (1,)
    rows = leading[-1] if leading else 1
    columns_shown = min(columns, _COLUMNS_SHOWN)
    rows_shown = min(rows, _ROWS_SHOWN, 1 + _ELEMENTS_READ_MAX // columns)
    if not tensor._is_contiguous:
        # A read copies all of such a view first.
        matrix = tensor[(0,) * (tensor.ndim - 2)] if leading else tensor[None]
        tensor = matrix[:rows_shown, :columns_shown]
    row_length = tensor.shape[-1] if tensor.shape else 1
    elements = tensor.read(count=(rows_shown - 1) * row_length + columns_shown)
    numbers = numbers_of(elements.tobytes(), tensor._stored_dtype())
    more = ["…"] if columns_shown < columns else []
    table = [
        [*map(_number_text, numbers[start : start + columns_shown]), *more]
        for start in range(0, len(numbers), row_length)
    ]
    if rows_shown < math.prod(leading):
        table.append(["⋮"] * columns_shown + [""] * len(more))
    return _table(table, attributes="")


@_or_failure
def tensor_view(tensor: "Tensor") -> str:
    if tensor.storage is None:
        return _card(repr(tensor))
    title = f"{tensor.dtype} {list(tensor.shape)} on {tensor.place}, {size_text(tensor.nbytes)}"
    can_read = tensor.size > 0 and can_block() and tensor._link.recording is None
    return _card(title, _first_values(tensor)) if can_read else _card(title)


@_or_failure
def kernel_view(kernel: "Kernel") -> str:
    rows = [(item.name, _tag("code", item.type), item.dtype or "") for item in kernel.parameters]
    resources = {
        "registers": kernel.registers,
        "bytes of shared memory": kernel.static_shared_bytes,
        "bytes of local memory": kernel.local_bytes,
        "threads per block at most": kernel.max_threads_per_block,
    }
    return _card(
        f"Kernel {kernel.name} on {kernel.module.context.place}",
        _table(rows, ("Parameter", "Type", "Dtype")) if rows else "",
        _tag("div", ", ".join(f"{count} {name}" for name, count in resources.items() if count)),
    )


@_or_failure
def module_view(module: "Module") -> str:
    kernels = [_tag("div", _tag("code", kernel._signature())) for kernel in module._kernels()]
    return _card(
        f"Compiled for {module.context.place}",
        *(kernels or [_tag("div", "It has no kernels. A template needs its instances listed.")]),
        _tag("pre", module.log) if module.log else "",
    )

"""The Array API's questions about a library."""

from typing import Any

from .._api.connect import default_session
from .._api.context import Context
from .._api.devices import Device
from .._arrays.dtypes import DTYPES, DType
from .._arrays.layout import RANK_MAX
from ._arguments import context_of
from ._dtypes import isdtype


class NamespaceInfo:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": RANK_MAX}

    def default_device(self) -> Context:
        return context_of(None)

    def devices(self) -> list[Context]:
        """Those of the default session that can compute."""
        session = default_session()
        contexts = map(session.context, session.get_available_device())
        return [context for context in contexts if context.properties.language == "cuda"]

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        return {
            "real floating": DTYPES["float64"],
            "complex floating": DTYPES["complex128"],
            "integral": DTYPES["int64"],
            "indexing": DTYPES["int64"],
        }

    def dtypes(self, *, device: Device | None = None, kind: Any = None) -> dict[str, DType]:
        """The standard's, which lack the floats of 16 bits."""
        return {
            name: dtype
            for name, dtype in DTYPES.items()
            if "float16" not in name and (kind is None or isdtype(dtype, kind))
        }


def __array_namespace_info__() -> NamespaceInfo:  # noqa: N807
    return NamespaceInfo()

from typing import ClassVar, TypeVar

from ..errors import DisconnectedError, InvalidArgumentError, PlacewireError
from .checks import check_instance
from .handle import Handle
from .link import Link

R = TypeVar("R", bound="Resource")


class Resource:
    """Something that the server holds until it is freed, collected, or its `with` block ends."""

    _release: ClassVar[str]

    def __init__(self, link: Link, number: int) -> None:
        self._link = link
        self._handle = Handle(link.garbage, self._release, number)
        if recording := link.recording:
            self._handle.parents.append(recording.handle)
            recording.used.add(self._handle)

    @property
    def _id(self) -> int:
        """Every call that uses it asks for this, which tells an open recording what to hold."""
        if recording := self._link.recording:
            recording.used.add(self._handle)
        return self._handle.number

    def free(self) -> None:
        """Work that is already queued is not disturbed. A second call does nothing."""
        self._link.free(self._handle)

    def __enter__(self: R) -> R:
        return self

    def __exit__(self, *exception: object) -> None:
        self.free()

    def __reduce__(self) -> str:
        # A copy would free the original's handle.
        raise InvalidArgumentError(f"a {type(self).__name__} cannot be copied or pickled")


def foreign_error(owner: Link, what: str) -> PlacewireError:
    """For an object of another session, which may be one that expired and was replaced."""
    if cause := owner.cause_of_end():
        return DisconnectedError(f"{what} was lost with its session: {cause}")
    return InvalidArgumentError(f"{what} belongs to another session")


def owned(link: Link, value: object, kind: type[R], what: str) -> R:
    """An argument, which must be of this class and this session."""
    resource = check_instance(value, kind, what)
    if resource._link is not link:
        raise foreign_error(resource._link, what)
    return resource


def id_of(link: Link, value: object, kind: type[Resource], what: str) -> int:
    return owned(link, value, kind, what)._id

"""Bad arguments of array operations, which are also of the classes that NumPy raises."""

from ..errors import InvalidArgumentError


class DtypeError(InvalidArgumentError, TypeError):
    """An operation does not take this dtype, or this kind of object."""


class IndexingError(InvalidArgumentError, IndexError):
    pass


class AxisError(InvalidArgumentError, IndexError):
    pass


class RangeError(InvalidArgumentError, OverflowError):
    """A dtype cannot hold one of Python's integers."""

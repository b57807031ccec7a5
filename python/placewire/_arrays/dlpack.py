"""Takes and gives arrays in host memory through DLPack, without NumPy."""

import ctypes
import math
import sys
import threading
from typing import Any

from .._core.abi import aligned
from .._core.buffers import PyBuffer
from ..errors import InvalidArgumentError, OutOfMemoryError
from .dtypes import DTYPES, DType, unsupported_dtype
from .layout import dense_strides

# DLDeviceType's values for the CPU, and for memory that CUDA or ROCm has pinned.
_HOST_DEVICES = (1, 3, 11)
# By DLDataTypeCode.
_FAMILIES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_CODES = {family: code for code, family in _FAMILIES.items()}
_IS_COPIED = 2
_ALIGNMENT = 64
# A capsule borrows its name.
_NAME = b"dltensor"
_VERSIONED_NAME = b"dltensor_versioned"

# The capsules that were given out, with their names, by their blocks' addresses.
_offered: dict[int, tuple[object, bytes]] = {}
_lock = threading.Lock()


class _Tensor(ctypes.Structure):
    """DLTensor, with which a DLManagedTensor begins."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_Deleter = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)


class _Managed(ctypes.Structure):
    """DLManagedTensor."""

    _fields_ = (("tensor", _Tensor), ("context", ctypes.c_void_p), ("deleter", _Deleter))


class _Versioned(ctypes.Structure):
    """DLManagedTensorVersioned."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", ctypes.c_void_p),
        ("deleter", _Deleter),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))
_is_capsule_named = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_IsValid", ctypes.pythonapi)
)
_allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)(
    ("PyMem_RawCalloc", ctypes.pythonapi)
)
_free = _Deleter(("PyMem_RawFree", ctypes.pythonapi))
_view_of_buffer = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.POINTER(PyBuffer))(
    ("PyMemoryView_FromBuffer", ctypes.pythonapi)
)


def _dtype_of(tensor: _Tensor) -> str:
    family = _FAMILIES.get(tensor.code, f"of DLPack's code {tensor.code} and width ")
    name = f"{family}{tensor.bits}".replace("bool8", "bool")
    if tensor.lanes != 1:
        name += f"x{tensor.lanes}"
    if name not in DTYPES:
        raise unsupported_dtype(name)
    return name


def _gather(tensor: _Tensor, shape: tuple[int, ...], size: int) -> bytes:
    """A memoryview knows how to follow strides."""
    lengths = ctypes.c_ssize_t * len(shape)
    buffer = PyBuffer(
        buf=tensor.data + tensor.byte_offset,
        len=math.prod(shape) * size,
        itemsize=size,
        readonly=True,
        ndim=len(shape),
        format=b"%ds" % size,
        shape=lengths(*shape),
    )
    if tensor.strides:
        buffer.strides = lengths(*(stride * size for stride in tensor.strides[: len(shape)]))
    with _view_of_buffer(buffer) as view:
        return bytes(view.tobytes())


def read_dlpack(producer: Any) -> tuple[str, tuple[int, ...], bytes]:
    """Gives the dtype, the shape and a copy of the elements in row-major order."""
    device_type = int(producer.__dlpack_device__()[0])
    if device_type not in _HOST_DEVICES:
        raise InvalidArgumentError(
            f"the array is on a device of DLPack's type {device_type}; move it to the CPU first"
        )
    # It is only borrowed, so the capsule's own destructor releases it.
    capsule = producer.__dlpack__()
    tensor = _Tensor.from_address(_capsule_pointer(capsule, _NAME))
    dtype = _dtype_of(tensor)
    shape = tuple(tensor.shape[axis] for axis in range(tensor.ndim))
    return dtype, shape, b"" if 0 in shape else _gather(tensor, shape, DTYPES[dtype].itemsize)


def _free_unclaimed() -> None:
    """A destructor in Python would swallow the exception of a consumer that refuses its capsule."""
    for address, name in [(address, name) for address, (_, name) in _offered.items()]:
        is_claimed = not _is_capsule_named(_offered[address][0], name)
        # One reference is the tuple's, and one the call's.
        if is_claimed or sys.getrefcount(_offered[address][0]) == 2:
            del _offered[address]
            if not is_claimed:
                _free(address)


def export_dlpack(
    dtype: DType, shape: tuple[int, ...], elements: "memoryview[Any]", is_versioned: bool
) -> object:
    """A capsule of a copy. All of it is one block, so that its deleter can be C's own `free`."""
    kind = _Versioned if is_versioned else _Managed
    lengths = ctypes.c_int64 * (2 * len(shape))
    head_size = ctypes.sizeof(kind) + ctypes.sizeof(lengths)
    with _lock:
        _free_unclaimed()
        address = _allocate(1, head_size + 2 * _ALIGNMENT + elements.nbytes)
        if not address:
            raise OutOfMemoryError("no host memory is left for the exported copy")
        managed = kind.from_address(address)
        managed.deleter = _free
        if is_versioned:
            managed.version[0], managed.flags = 1, _IS_COPIED
        layout = lengths.from_address(address + aligned(ctypes.sizeof(kind)))
        layout[:] = [*shape, *dense_strides(shape)]
        data = (address + head_size) // _ALIGNMENT * _ALIGNMENT + 2 * _ALIGNMENT
        ctypes.memmove(data, elements.tobytes(), elements.nbytes)

        pointer = ctypes.POINTER(ctypes.c_int64)
        code = _CODES[dtype.rstrip("0123456789")]
        managed.tensor = _Tensor(data, (1, 0), len(shape), code, 8 * dtype.itemsize, 1)
        managed.tensor.shape = ctypes.cast(ctypes.addressof(layout), pointer)
        managed.tensor.strides = ctypes.cast(ctypes.addressof(layout) + 8 * len(shape), pointer)
        name = _VERSIONED_NAME if is_versioned else _NAME
        capsule = _new_capsule(address, name, None)
        _offered[address] = capsule, name
    return capsule

import array
import ctypes
import struct
from types import SimpleNamespace

from harness import invalid, raises

EXAMPLES = {
    "bool": [True, False],
    "uint8": [0, 255],
    "uint16": [0, 65535],
    "uint32": [0, 2**32 - 1],
    "uint64": [0, 2**64 - 1],
    "int8": [-128, 127],
    "int16": [-(2**15), 2**15 - 1],
    "int32": [-(2**31), 2**31 - 1],
    "int64": [-(2**63), 2**63 - 1],
    "float16": [-1.5, 65504.0],
    "bfloat16": [-1.5, 2.0**100],
    "float32": [-1.5, 2.0**100],
    "float64": [0.1, 1e300],
    "complex64": [1 + 2j, -0.5j],
    "complex128": [0.1 + 0.2j, 1e300j],
}


async def test_every_dtype_comes_back(cpu):
    for dtype, values in EXAMPLES.items():
        tensor = cpu.array(values, dtype)
        assert (tensor.dtype, await tensor.tolist_async()) == (dtype, values)
        copy = cpu.zeros(dtype, 2).write(await tensor.read_async())
        assert await copy.tolist_async() == values
        assert await copy.fill(values[1]).tolist_async() == [values[1]] * 2


def test_lists_give_their_shape_and_dtype(cpu):
    for data, dtype, shape in [
        ([[1, 2, 3], [4, 5, 6]], "int64", (2, 3)),
        ([True, 2, 0.5], "float64", (3,)),
        ([True], "bool", (1,)),
        (2j, "complex128", ()),
        ([], "float64", (0,)),
        ([[], []], "float64", (2, 0)),
    ]:
        tensor = cpu.array(data)
        assert (tensor.dtype, tensor.shape, tensor.tolist()) == (dtype, shape, data)
    assert cpu.array(range(40_000), "int32").tolist() == list(range(40_000))


def test_buffers_of_any_strides_and_byte_order(cpu):
    floats = array.array("f", range(6))
    assert cpu.array(floats, shape=[2, 3]).tolist() == [[0, 1, 2], [3, 4, 5]]
    assert cpu.array(memoryview(floats)[::-2]).tolist() == [5, 3, 1]
    assert cpu.array(b"ab").tolist() == [97, 98]
    assert cpu.array(array.array("h")).shape == (0,)
    assert cpu.array((ctypes.c_int32.__ctype_be__ * 2)(1, -2)).tolist() == [1, -2]
    assert cpu.array(ctypes.c_double(0.25)).tolist() == 0.25
    assert cpu.array(floats, "int8").read().tobytes() == bytes(range(6))


def test_a_read_is_a_flat_memoryview(cpu):
    tensor = cpu.array([[1, 2], [3, 4]], "int32")
    assert (tensor.read().format, list(tensor.read())) == ("i", [1, 2, 3, 4])
    assert list(tensor.read(offset=1, count=2)) == [2, 3]
    into = array.array("i", [0] * 4)
    tensor.read(into=into)
    assert list(into) == [1, 2, 3, 4]
    assert cpu.array([1.0], "float16").read().tobytes() == struct.pack("e", 1)


def test_bad_data_is_named(cpu):
    with invalid("dtype float128 is not supported"):
        cpu.zeros("float128", 1)
    with invalid("buffer format '<?P'"):
        cpu.array((ctypes.c_void_p * 1)())
    with invalid("the dtype comes before the shape"):
        cpu.zeros((2, 2), "float32")
    with invalid("rectangular"):
        cpu.array([[1], [2, 3]])
    with invalid("element 1 must be a number.*'x'"):
        cpu.array([1, "x"])
    with invalid("element 20000: 300 is out of range for uint8"):
        cpu.array([0] * 20_000 + [300], "uint8")
    with invalid("the data must be.*'text'"):
        cpu.array("text")
    with invalid(r"3 elements, which do not fit the shape \[2, 2\]"):
        cpu.array([1, 2, 3], shape=(2, 2))
    tensor = cpu.zeros("float32", 2)
    with invalid("the data is float64, and the tensor is float32"):
        tensor.write(array.array("d", [1, 2]))
    with invalid("3 elements, and the tensor has 2"):
        tensor.write([1, 2, 3])
    with invalid("2 elements at offset 1 are outside"):
        tensor.write([1, 2], offset=1)
    for into in (bytes(8), array.array("i", [0, 0]), [0, 0]):
        with invalid("into must be a writable"):
            tensor.read(into=into)
    with invalid("into has 1 elements"):
        tensor.read(into=array.array("f", [0]))


class HandMadeDlpack:
    """A 2 by 3 view of int16, transposed and two elements into its memory."""

    def __init__(self, device=1, code=0):
        self.device = device
        self.memory = (ctypes.c_int16 * 8)(*range(8))
        self.shape, self.strides = (ctypes.c_int64 * 2)(2, 3), (ctypes.c_int64 * 2)(1, 2)
        data, shape, strides = map(ctypes.addressof, (self.memory, self.shape, self.strides))
        fields = struct.pack(
            "PiiiBBHPPQPP", data, device, 0, 2, code, 16, 1, shape, strides, 4, 0, 0
        )
        self.tensor = ctypes.create_string_buffer(fields)

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self):
        kind = ctypes.PYFUNCTYPE(
            ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
        )
        return kind(("PyCapsule_New", ctypes.pythonapi))(self.tensor, b"dltensor", None)


def test_dlpack_needs_no_numpy(cpu):
    assert cpu.array(HandMadeDlpack()).tolist() == [[2, 4, 6], [3, 5, 7]]
    assert cpu.array(HandMadeDlpack(code=4)).dtype == "bfloat16"
    with invalid("type 2; move it to the CPU"):
        cpu.array(HandMadeDlpack(device=2))
    with invalid("DLPack's code 3"):
        cpu.array(HandMadeDlpack(code=3))


class OnlyDlpack:
    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__
        self.__dlpack_device__ = values.__dlpack_device__


def layouts_of(values):
    cube = values.reshape(2, 3, 4)
    return [cube, cube.T, cube[:, ::-2, 1::2], cube[:, :0], cube[1, 2, 3, ...], cube[:1, :1].T]


def test_numpy_arrays_of_every_layout(cpu, np):
    for dtype in EXAMPLES.keys() - {"bfloat16"}:
        native = (np.arange(24) * (1 + 2j if "complex" in dtype else 3) - 3).astype(dtype)
        swapped = native.astype(native.dtype.newbyteorder(">"))
        broadcast = np.broadcast_to(native[:3], (2, 3))
        for values in [*layouts_of(native), *layouts_of(swapped), broadcast, native[5]]:
            result = cpu.array(values).numpy()
            assert (result.dtype, result.shape) == (native.dtype, values.shape)
            assert np.array_equal(result, values), (dtype, values.strides)
            assert np.array_equal(cpu.zeros(dtype, values.shape).write(values).numpy(), values)


def test_numpy_arrays_by_dlpack(cpu, np):
    for dtype in ("int8", "uint64", "float16", "complex128"):
        for values in layouts_of(np.arange(24).astype(dtype)):
            result = cpu.array(OnlyDlpack(values)).numpy()
            assert result.dtype == dtype and np.array_equal(result, values)


class Column:
    """Like a pandas Series: it has a dtype, a method called mask, and no buffer."""

    def __init__(self, values):
        self.dtype = values.dtype
        self.__array__ = values.__array__

    def mask(self):
        raise AssertionError


def test_what_only_numpy_can_read(cpu, np):
    values = np.array([[1, 2]], "uint8")
    picture = SimpleNamespace(__array_interface__=values.__array_interface__)
    for wrapped in (Column(values), picture, cpu.array(values)):
        tensor = cpu.array(wrapped)
        assert (tensor.dtype, tensor.tolist()) == ("uint8", [[1, 2]])
        assert tensor.fill(0).write(wrapped).tolist() == [[1, 2]]
        assert cpu.array(wrapped, "float16").tolist() == [[1, 2]]


def test_numpy_dtypes_and_conversions(cpu, np):
    assert cpu.array([np.ones(2, "float32")] * 2).dtype == "float32"
    assert cpu.array([np.uint64(2**63)]).tolist() == [2**63]
    assert cpu.array([np.int8(1), 2.5]).dtype == "float64"
    with invalid("element 1: .* out of range for float32"):
        cpu.array(np.array([np.inf, 1e40]), "float32")
    assert cpu.zeros(np.float32, np.int64(2)).dtype == "float32"
    assert cpu.zeros(np.dtype("bool"), np.array([2, 3])).shape == (2, 3)
    assert cpu.array(np.arange(3), "float32").numpy().tolist() == [0, 1, 2]
    assert cpu.array([np.arange(2), np.arange(2)], "int8").tolist() == [[0, 1], [0, 1]]
    widened = cpu.array(np.array([[1.5], [-2]]), "bfloat16").numpy()
    assert widened.dtype == np.float32 and widened.tolist() == [[1.5], [-2]]
    with invalid("0.5 is not an integer"):
        cpu.array(np.array([0.5]), "int32")
    with invalid("no mask"):
        cpu.array(np.ma.array([1, 2], mask=[0, 1]))
    for dtype in ("datetime64[s]", "object", "U3", "longdouble", "i4,f4"):
        with raises("invalid_argument", "is not supported") as caught:
            cpu.array(np.zeros(2, dtype))
        assert np.dtype(dtype).name in str(caught.error)
    with invalid("datetime64"):
        cpu.array(np.datetime64(1, "s"))

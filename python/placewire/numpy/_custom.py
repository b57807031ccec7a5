"""Users' own elementwise and reducing kernels, in CuPy's forms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from .._api.context import Context
from .._api.guard import Guard
from .._api.stream import Stream
from .._api.tensor import Tensor
from .._arrays.dtypes import DTYPES, DType
from .._arrays.errors import DtypeError
from .._arrays.layout import Lengths, Region, broadcast_shapes, dense_strides
from .._arrays.promotion import result_dtype
from .._core.checks import check_instance, check_integer, encode_text
from .._core.values import plain_number
from .._fusion.expression import Constant, constant
from .._fusion.generators import Arguments, run_elementwise, run_reduction
from .._fusion.launch import check_runs_cuda, common_context
from .._fusion.lazy import reduced_shape
from .._fusion.source import Program, Reducer, c_type, scalar_text
from ..errors import InvalidArgumentError
from ._arguments import Axes, as_result, check_axes, context_of, dtype_of
from ._storing import store

_PARAMETER = re.compile(r"(raw\s+)?(\w+)\s+([A-Za-z_]\w*)", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_AXES_MEMBER = re.compile(r"\.\s*(shape|strides|ndim)\b")
_DEFINITION = re.compile(r"-D\s*(\w+)(?:=(.*))?", re.ASCII)
# These allow the compiler something, and code is right without them.
_PERMISSION = re.compile(r"--?(use_fast_math|std=c\+\+1[147]|O\d|lineinfo)")
# The room that a user's `reduce_type` may take.
_TOTAL_BYTES = 64


class _Parameter(NamedTuple):
    is_raw: bool
    type: str
    """A dtype, or a letter that stands for one."""
    name: str


def _parse(text: str, what: str) -> list[_Parameter]:
    parameters = []
    for part in filter(None, map(str.strip, check_instance(text, str, what).split(","))):
        found = _PARAMETER.fullmatch(part)
        if not found or not (found[2] in DTYPES or (len(found[2]) == 1 and found[2].isalpha())):
            raise InvalidArgumentError(
                f"{part!r} in {what} is not a dtype or a letter and then a name, as in "
                "'float32 x' or 'raw T y'"
            )
        parameters.append(_Parameter(bool(found[1]), found[2], found[3]))
    return parameters


def _definitions(options: Sequence[str]) -> str:
    """The macros that a compiler's options define."""
    lines = []
    for option in options:
        if found := _DEFINITION.fullmatch(check_instance(option, str, "each option")):
            lines.append(f"#define {found[1]} {'1' if found[2] is None else found[2]}\n")
        elif not _PERMISSION.fullmatch(option):
            raise InvalidArgumentError(
                f"the option {option!r} cannot be given to this kernel; context.compile takes flags"
            )
    return "".join(lines) + '#line 1 "preamble"\n' if lines else ""


@dataclass
class _Binding:
    """One call's arguments, and the C++ that gives them their names."""

    outputs: list[Region] = field(default_factory=list)
    inputs: list[Region] = field(default_factory=list)
    raws: list[Region] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    output_names: str = ""
    input_names: str = ""
    other_names: str = ""

    def scalar(self, number: complex, dtype: DType) -> str:
        self.constants.append(constant(number, dtype))
        return scalar_text(len(self.constants) - 1, dtype)

    def integers(self, numbers: Sequence[int]) -> str:
        return "{" + ", ".join(self.scalar(number, DTYPES["int64"]) for number in numbers) + "}"

    def program(self, name: str, body: str, preamble: str, reducer: Reducer | None) -> Program:
        groups = self.outputs, self.inputs, self.constants, self.raws
        outputs, inputs, scalars, raws = (tuple(item.dtype for item in group) for group in groups)
        # The suffix keeps a name such as "norm" apart from CUDA's own.
        name = f"{name}_kernel"
        return Program(name, outputs, inputs, scalars, body, reducer, raws, preamble, is_pure=False)

    def arguments(self) -> Arguments:
        scalars = b"".join(item.packed for item in self.constants)
        return Arguments(self.outputs, self.inputs, scalars, self.raws)


class _CustomKernel:
    def __init__(
        self,
        in_params: str,
        out_params: str,
        name: str,
        preamble: str,
        options: Sequence[str],
        code: Sequence[str],
    ) -> None:
        self._inputs = _parse(in_params, "in_params")
        self._outputs = _parse(out_params, "out_params")
        self.nin, self.nout = len(self._inputs), len(self._outputs)
        self.name = name
        self.preamble = preamble
        self._macros = _definitions(options)
        if not _NAME.fullmatch(check_instance(name, str, "the name")):
            raise InvalidArgumentError(f"the kernel's name {name!r} is no name in C")
        for text in (preamble, *code):
            encode_text(text, f"the code of {name}")
        self._can_print = any("printf" in text for text in (preamble, *code))
        self._asks_for_axes = any(map(_AXES_MEMBER.search, (preamble, *code)))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def _split(self, given: Sequence[Any]) -> tuple[list[Any], list[Tensor], Context]:
        """Gives the inputs, the outputs if there are any, and their device."""
        if len(given) not in (self.nin, self.nin + self.nout):
            raise DtypeError(
                f"{self.name} takes {self.nin} arguments, or {self.nin + self.nout} with its "
                f"outputs, not {len(given)}"
            )
        for index, value in enumerate(given):
            parameter = [*self._inputs, *self._outputs][index]
            may_be_number = index < self.nin and not parameter.is_raw
            if not (
                isinstance(value, Tensor) or (may_be_number and plain_number(value) is not None)
            ):
                raise DtypeError(
                    f"{parameter.name} of {self.name} must be a tensor, not {type(value).__name__}"
                )
        tensors = [value for value in given if isinstance(value, Tensor)]
        context = common_context(tensors) if tensors else context_of(None)
        check_runs_cuda(context)
        if self._can_print:
            context._link.printing.add(context._id)
        return list(given[: self.nin]), list(given[self.nin :]), context

    def _resolve(self, inputs: list[Any], outputs: list[Tensor]) -> dict[str, DType]:
        """The dtype of each parameter's type. Tensors decide a letter before numbers do."""
        types = dict(DTYPES)
        pairs = [
            *zip(self._outputs, outputs, strict=False),
            *zip(self._inputs, inputs, strict=True),
        ]
        for parameter, value in pairs:
            if (
                isinstance(value, Tensor)
                and types.setdefault(parameter.type, value.dtype) != value.dtype
            ):
                raise DtypeError(
                    f"{parameter.name} of {self.name} is {value.dtype}, and must be "
                    f"{types[parameter.type]}; convert it with astype"
                )
        for parameter, value in pairs:
            if parameter.type not in types:
                types[parameter.type] = dtype_of(value) or result_dtype([], [value])
        for parameter in self._outputs:
            if parameter.type not in types:
                raise DtypeError(f"no argument of {self.name} tells what {parameter.type} is")
        return types

    def _preamble(self, types: dict[str, DType]) -> str:
        letters = sorted(types.keys() - DTYPES.keys())
        aliases = "".join(f"using {letter} = {c_type(types[letter])}; " for letter in letters)
        return self._macros + aliases + self.preamble

    def _bind(self, inputs: list[Any], outputs: list[Tensor], types: dict[str, DType]) -> _Binding:
        """Raw outputs must be contiguous."""
        binding = _Binding()
        written = [tensor._region_to_write() for tensor in outputs]
        raws: list[tuple[_Parameter, Region, str]] = []
        for parameter, region in zip(self._outputs, written, strict=True):
            if parameter.is_raw:
                raws.append((parameter, region, ""))
            else:
                operand = f"operand{len(binding.outputs)}"
                binding.output_names += f"{c_type(region.dtype)} &{parameter.name} = {operand}; "
                binding.outputs.append(region)
        for parameter, value in zip(self._inputs, inputs, strict=True):
            dtype = types[parameter.type]
            declaration = f"const {c_type(dtype)} {parameter.name}"
            if not isinstance(value, Tensor):
                number: Any = plain_number(value)
                binding.other_names += f"{declaration} = {binding.scalar(number, dtype)}; "
            elif parameter.is_raw:
                raws.append((parameter, value._contiguous()._region(), "const "))
            else:
                operand = f"operand{len(binding.outputs) + len(binding.inputs)}"
                binding.input_names += f"{declaration} = {operand}; "
                binding.inputs.append(_apart_from(value, written))
        for number, (parameter, region, qualifier) in enumerate(
            raws, len(binding.outputs) + len(binding.inputs)
        ):
            # The rank is a part of the source, so code that does not ask sees a flat array.
            shape = region.shape if self._asks_for_axes else (region.size,)
            strides = [stride * region.dtype.itemsize for stride in dense_strides(shape)]
            size, lengths, steps = map(binding.integers, ([region.size], shape, strides))
            raw_type = f"plw::Raw<{qualifier}{c_type(region.dtype)}, {len(shape)}>"
            members = f"{size}, operand{number}, {lengths}, {steps}"
            binding.other_names += f"{raw_type} {parameter.name}{{{members}}}; "
            binding.raws.append(region)
        return binding

    def _strided_shapes(self, values: Sequence[Any]) -> list[Lengths]:
        pairs = zip([*self._inputs, *self._outputs], values, strict=False)
        return [value.shape for own, value in pairs if isinstance(value, Tensor) and not own.is_raw]


def _apart_from(tensor: Tensor, written: list[Region]) -> Region:
    """An input that other positions' outputs would overwrite is copied."""
    region = tensor._region()
    if any(region.may_overlap(other) and not region.coincides(other) for other in written):
        return tensor.copy()._region()
    return region


def _located(label: str, code: str) -> str:
    """A compile error then gives the line within the user's own text."""
    return f'\n#line 1 "{label}"\n{code}\n'


class ElementwiseKernel(_CustomKernel):
    """A kernel from a statement about one element.

        squared = ElementwiseKernel("T x, T y", "T z", "z = (x - y) * (x - y)", "squared")
        z = squared(x, y)

    Arguments are broadcast, and outputs may follow them. A letter is a type that they decide. A
    `raw` one is indexed by the code, which has its position in `i`, and the count in `_ind.size()`.
    """

    def __init__(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
        *,
        loop_prep: str = "",
        after_loop: str = "",
        options: Sequence[str] = (),
    ) -> None:
        super().__init__(
            in_params, out_params, name, preamble, options, [operation, loop_prep, after_loop]
        )
        if "i" in [parameter.name for parameter in self._inputs + self._outputs]:
            raise InvalidArgumentError("no parameter can be called i, which is the position")
        self.operation = operation
        self.no_return = no_return
        self.return_tuple = return_tuple
        # `continue` leaves the element.
        self._statements = (
            "const long long i = plw_index; const plw::Extent _ind{plw_size};"
            f"{_located('loop_prep', loop_prep)}; do {{{_located(name, operation)};}} while (0);"
            f"{_located('after_loop', after_loop)};"
        )

    def __call__(
        self,
        *given: Any,
        size: int | None = None,
        stream: Stream | None = None,
        block_size: int = 128,
    ) -> Any:
        """`size` is the count of positions, where every tensor is raw. `block_size` is ignored."""
        if stream is not None:
            with Guard(check_instance(stream, Stream, "the stream").context, stream):
                return self(*given, size=size)
        inputs, outputs, context = self._split(given)
        types = self._resolve(inputs, outputs)
        shape = self._shape(given, size)
        outputs = outputs or [context.zeros(types[own.type], shape) for own in self._outputs]
        targets = []
        for parameter, output in zip(self._outputs, outputs, strict=True):
            if not parameter.is_raw and output.shape != shape:
                raise InvalidArgumentError(
                    f"{parameter.name} of {self.name} has the shape {output.shape}, not {shape}"
                )
            targets.append(output._contiguous() if parameter.is_raw else output)

        binding = self._bind(inputs, targets, types)
        body = binding.output_names + binding.input_names + binding.other_names + self._statements
        program = binding.program(self.name, body, self._preamble(types), None)
        context._link.enqueue(
            partial(run_elementwise, context, program, shape, binding.arguments())
        )
        for output, target in zip(outputs, targets, strict=True):
            if target is not output:
                store(output, target)
        if self.no_return:
            return None
        return outputs[0] if self.nout == 1 and not self.return_tuple else tuple(outputs)

    def _shape(self, given: Sequence[Any], size: int | None) -> Lengths:
        shapes = self._strided_shapes(given)
        if size is not None and shapes:
            raise InvalidArgumentError(f"{self.name} takes `size` only if every tensor is raw")
        if size is None and not shapes and any(isinstance(value, Tensor) for value in given):
            raise InvalidArgumentError(f"every tensor of {self.name} is raw, so it needs `size`")
        return broadcast_shapes(*shapes) if size is None else (check_integer(size, "size"),)


class ReductionKernel(_CustomKernel):
    """A kernel from what to do with each element, with two totals `a` and `b`, and with the last.

        length = ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "length")
        y = length(x, axis=1)

    Totals are of `reduce_type`, or of the first output's. The code has the counts of elements and
    of results in `_in_ind.size()` and `_out_ind.size()`.
    """

    def __init__(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: object,
        name: str = "reduce_kernel",
        reduce_type: str | None = None,
        reduce_dims: bool = True,
        preamble: str = "",
        options: Sequence[str] = (),
    ) -> None:
        code = [map_expr, reduce_expr, post_map_expr, reduce_type or ""]
        super().__init__(in_params, out_params, name, preamble, options, code)
        if not self._outputs or any(parameter.is_raw for parameter in self._outputs):
            raise InvalidArgumentError("a reduction needs an output, and none can be raw")
        self.map_expr = map_expr
        self.reduce_expr = reduce_expr
        self.post_map_expr = post_map_expr
        self.identity = identity
        self.reduce_type = reduce_type or self._outputs[0].type

    def __call__(
        self,
        *given: Any,
        out: Tensor | None = None,
        axis: Axes = None,
        keepdims: bool = False,
        stream: Stream | None = None,
    ) -> Any:
        if stream is not None:
            with Guard(check_instance(stream, Stream, "the stream").context, stream):
                return self(*given, out=out, axis=axis, keepdims=keepdims)
        inputs, outputs, context = self._split(given if out is None else (*given, out))
        types = self._resolve(inputs, outputs)
        shape = broadcast_shapes(*self._strided_shapes(inputs))
        axes = check_axes(axis, len(shape))
        if self.identity is None and 0 in [shape[index] for index in axes]:
            raise InvalidArgumentError(f"{self.name} has no identity, and so needs an element")
        result_shape = reduced_shape(shape, axes, keepdims)
        if wrong := {output.shape for output in outputs} - {result_shape}:
            raise InvalidArgumentError(
                f"an output of {self.name} has the shape {wrong.pop()}, not {result_shape}"
            )
        # The code may read an output, which may also be an input.
        results = [output.copy() for output in outputs]
        results = results or [context.zeros(types[own.type], result_shape) for own in self._outputs]

        binding = self._bind(inputs, results, types)
        program = self._program(binding, types)
        walk = range(len(shape))
        run = partial(run_reduction, context, program, shape, axes, binding.arguments(), walk)
        context._link.enqueue(run)
        for output, result in zip(outputs, results, strict=False):
            store(output, result)
        results = outputs or [as_result(result) for result in results]
        return results[0] if self.nout == 1 else tuple(results)

    def _program(self, binding: _Binding, types: dict[str, DType]) -> Program:
        names = "const plw::Extent _in_ind{plw_size}, _out_ind{plw_output_count}; "
        names += binding.other_names
        total_type = c_type(self.reduce_type) if self.reduce_type in DTYPES else self.reduce_type
        identity = int(self.identity) if isinstance(self.identity, bool) else self.identity
        reducer = Reducer(
            total_type,
            _located("identity", "" if identity is None else str(identity)),
            _located("reduce_expr", self.reduce_expr),
            f"{names}{binding.output_names}{_located('post_map_expr', self.post_map_expr)};",
            _TOTAL_BYTES,
        )
        body = f"{names}{binding.input_names} const long long _J = plw_index; "
        body += f"return PlwTotal({_located('map_expr', self.map_expr)});"
        preamble = f"{self._preamble(types)}\nusing _type_reduce = {total_type};"
        return binding.program(self.name, body, preamble, reducer)

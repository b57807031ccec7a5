"""Elementwise operations give tensors that hold an expression, until their values are needed.

An expression reads memory later than its operation was called. So whatever may write that memory
first has the link evaluate the expressions that read it: see `Link.settle`.
"""

from collections.abc import Sequence
from functools import partial

from .._api.context import Context
from .._api.tensor import Tensor
from .._arrays.dtypes import DType
from .._arrays.layout import Lengths, Region, broadcast_shapes, check_broadcast
from .._core.deferred import Pending
from .._core.handle import Handle
from .expression import (
    Constant,
    Node,
    Step,
    cast,
    constant,
    nodes_of,
    regions_of,
    repeated_parts,
    statements_of,
)
from .generators import Arguments, allocate, run_elementwise, run_reduction
from .launch import check_runs_cuda, common_context
from .source import Program, Reducer

Operand = Tensor | complex

# A longer chain is cut, since a compile's time and a kernel's parameters grow with it.
_NODES_MAX = 96
_INPUTS_MAX = 16
# Of one element of each input. It lets every fused kernel use tiles on cpu.
_INPUT_BYTES_MAX = 80
# A sum in a loop would keep the memory of every term.
_DROPPED_MAX = 3
# Every write looks through them all.
_PENDING_MAX = 64


def _write(context: Context, target: Region, node: Node, is_new: bool) -> None:
    statements = statements_of(node)
    body = f"{statements.code}operand0 = {statements.result};"
    dtypes = (target.dtype,), statements.input_dtypes, statements.scalar_dtypes
    arguments = Arguments([target], statements.inputs, statements.scalars, are_outputs_new=is_new)
    run_elementwise(context, Program("elementwise", *dtypes, body), target.shape, arguments)


def _compute(context: Context, node: Node, shape: Lengths) -> Region:
    region = allocate(context, node.dtype, shape)
    _write(context, region, node, is_new=True)
    return region


class _Expression(Pending):
    def __init__(self, context: Context, step: Step, shape: Lengths) -> None:
        super().__init__(context._link.scopes.current())
        self.context = context
        self.step = step
        self.shape = shape
        self.was_computed = False
        """Whether a kernel has had it as a part."""

    def reads(self, storage: int) -> bool:
        return any(region.storage == storage for region in regions_of(self.step))

    def compute(self) -> Handle:
        region = _compute(self.context, self.step, self.shape)
        self.step.note_stored(region)
        return region.handle


def _open_expression(tensor: Tensor) -> _Expression | None:
    """The tensor's expression, if it may still become a part of the caller's."""
    pending = tensor._pending
    if not isinstance(pending, _Expression) or pending.result or pending.failure:
        return None
    scope = tensor._link.scopes.current()
    is_same_scope = (
        pending.scope.streams == scope.streams and pending.scope.recording is scope.recording
    )
    return pending if is_same_scope else None


def _node_of(tensor: Tensor, shape: Lengths) -> Node:
    """For use in an expression of this shape."""
    expression = _open_expression(tensor)
    if expression is None:
        return tensor._region()
    is_repeated = expression.was_computed or expression.shape != shape
    is_worth_storing = (is_repeated and expression.step.is_costly) or _is_carried_on(expression)
    return tensor._region() if is_worth_storing else expression.step


def _is_carried_on(expression: _Expression) -> bool:
    """Whether it has replaced a result that was in use, as a loop's state does.

    Left to grow, it would give each turn of the loop new kernels to compile.
    """
    parts = repeated_parts(expression.step)
    if not parts:
        return False
    link = expression.context._link
    with link.lock:
        held = [own.step for own in link.deferred.pending.values() if isinstance(own, _Expression)]
    return any(part not in held for part in parts)


def _note_computed(tensor: Tensor) -> None:
    if expression := _open_expression(tensor):
        expression.was_computed = True


def _was_dropped(handle: Handle) -> bool:
    """Whether its tensor is gone, and so are those that it is a view of."""
    is_held = handle.wrapper is not None and handle.wrapper() is not None
    return not is_held and all(map(_was_dropped, handle.parents))


def _is_too_large(step: Step) -> bool:
    nodes = nodes_of(step)
    regions = [node for node in nodes if isinstance(node, Region)]
    if len(nodes) > _NODES_MAX or len(regions) > _INPUTS_MAX:
        return True
    if sum(region.dtype.itemsize for region in regions) > _INPUT_BYTES_MAX:
        return True
    return len({own.storage for own in regions if _was_dropped(own.handle)}) > _DROPPED_MAX


def _defer(context: Context, step: Step, shape: Lengths) -> Tensor:
    link = context._link
    expression = _Expression(context, step, shape)
    with link.lock:
        link.deferred.add(expression)
        is_crowded = len(link.deferred.pending) > _PENDING_MAX
        oldest = next(iter(link.deferred.pending.values())) if is_crowded else None
    if oldest:
        link.evaluate(oldest)
    return Tensor._of_pending(context, step.dtype, shape, expression)


def apply(
    code: str,
    dtype: DType,
    operands: Sequence[Operand],
    operand_dtypes: Sequence[DType],
    is_costly: bool = False,
) -> Tensor:
    """The result of a C++ expression of the operands, each converted to its dtype.

    At least one is a tensor.
    """
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    context = common_context(tensors)
    check_runs_cuda(context)
    shape = broadcast_shapes(*(tensor.shape for tensor in tensors))
    nodes = [
        cast(_node_of(operand, shape), wanted)
        if isinstance(operand, Tensor)
        else constant(operand, wanted)
        for operand, wanted in zip(operands, operand_dtypes, strict=True)
    ]
    step = Step(dtype, code, nodes, is_costly)
    for tensor in tensors:
        if not tensor._pending:
            continue
        if not _is_too_large(step):
            break
        tensor._region()
    return _defer(context, step, shape)


def generate(
    context: Context, shape: Lengths, dtype: DType, code: str, constants: Sequence[Constant]
) -> Tensor:
    """Queues filling a new tensor by an expression of the constants and the flat `plw_index`."""
    check_runs_cuda(context)
    result = context.zeros(dtype, shape)
    step = Step(dtype, code, constants)
    context._link.enqueue(partial(_write, context, result._region(), step, is_new=True))
    return result


def converted(tensor: Tensor, dtype: DType) -> Tensor:
    return apply("{0}", dtype, [tensor], [tensor.dtype])


def assign(target: Tensor, value: Operand, is_temporary: bool = False) -> None:
    """Converts and broadcasts the value. Overlap is allowed: all is read before any is written.

    `is_temporary` is for a value that nobody will use again, and so needs no memory of its own.
    """
    link, shape, dtype = target._link, target.shape, target.dtype
    context = common_context([target, value] if isinstance(value, Tensor) else [target])
    check_runs_cuda(context)
    if isinstance(value, Tensor):
        check_broadcast(value.shape, shape)
        node = _node_of(value, shape)
        _note_computed(value)
    else:
        node = constant(value, dtype)
    step = Step(dtype, "{0}", [node])

    with link.lock:
        # A tensor that has no memory yet has no views either, so it simply takes the expression.
        if (expression := _open_expression(target)) and not _is_too_large(step):
            expression.step, expression.was_computed = step, False
            return
        if is_temporary and isinstance(value, Tensor) and value._pending:
            link.deferred.remove(value._pending)
    region = target._region_to_write()

    def write() -> None:
        sources = regions_of(step)
        if any(own.may_overlap(region) and not own.coincides(region) for own in sources):
            _write(context, region, _compute(context, step, shape), is_new=False)
        else:
            _write(context, region, step, is_new=False)

    link.enqueue(write)


def reduce(
    tensor: Tensor, axes: Lengths, keepdims: bool, reducer: Reducer, dtype: DType, mapping: str
) -> Tensor:
    """Queues one kernel, which also computes the tensor's expression.

    `mapping` is the C++ for the total of the one element {0}, at `plw_index`.
    """
    context = tensor.device
    check_runs_cuda(context)
    node = _node_of(tensor, tensor.shape)
    _note_computed(tensor)
    result = context.zeros(dtype, reduced_shape(tensor.shape, axes, keepdims))

    walk = list(range(tensor.ndim))
    # An index into several axes counts in their own order.
    if not tensor._is_contiguous and (len(axes) == 1 or "plw_index" not in mapping):
        walk.sort(key=lambda axis: -abs(tensor._strides[axis]))

    def run(output: Region) -> None:
        statements = statements_of(node)
        body = f"{statements.code}return {mapping.format(statements.result)};"
        dtypes = (dtype,), statements.input_dtypes, statements.scalar_dtypes
        program = Program("reduction", *dtypes, body, reducer)
        arguments = Arguments([output], statements.inputs, statements.scalars, are_outputs_new=True)
        run_reduction(context, program, tensor.shape, axes, arguments, walk)

    context._link.enqueue(partial(run, result._region()))
    return result


def reduced_shape(shape: Lengths, axes: Lengths, keepdims: bool) -> Lengths:
    if keepdims:
        return tuple(1 if axis in axes else length for axis, length in enumerate(shape))
    return tuple(length for axis, length in enumerate(shape) if axis not in axes)

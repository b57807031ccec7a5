"""NumPy's functions, and the Array API's, on tensors. docs/arrays.md is the guide.

import placewire.numpy as xp

x = xp.linspace(0, 1, 1000)
area = xp.sqrt(1 - x * x).mean().item()
"""

from math import e, inf, nan, pi

from .._api.tensor import Tensor as ndarray  # noqa: N813
from .._arrays.dtypes import DTYPES as _DTYPES
from . import fft, linalg, random
from ._creation import (
    arange,
    array,
    asarray,
    ascontiguousarray,
    asnumpy,
    astype,
    copy,
    empty,
    empty_like,
    eye,
    from_dlpack,
    full,
    full_like,
    identity,
    linspace,
    logspace,
    meshgrid,
    ones,
    ones_like,
    tril,
    triu,
    zeros,
    zeros_like,
)
from ._custom import ElementwiseKernel, ReductionKernel
from ._dtypes import can_cast, errstate, finfo, iinfo, isdtype, promote_types, result_type
from ._dtypes import check_dtype as dtype
from ._einsum import einsum
from ._elementwise import (
    abs,
    absolute,
    acos,
    acosh,
    add,
    allclose,
    angle,
    arccos,
    arccosh,
    arcsin,
    arcsinh,
    arctan,
    arctan2,
    arctanh,
    around,
    array_equal,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    bitwise_and,
    bitwise_invert,
    bitwise_left_shift,
    bitwise_not,
    bitwise_or,
    bitwise_right_shift,
    bitwise_xor,
    cbrt,
    ceil,
    clip,
    conj,
    conjugate,
    copysign,
    cos,
    cosh,
    deg2rad,
    degrees,
    divide,
    divmod,
    equal,
    exp,
    exp2,
    expm1,
    fabs,
    floor,
    floor_divide,
    fmax,
    fmin,
    fmod,
    greater,
    greater_equal,
    hypot,
    imag,
    invert,
    isclose,
    isfinite,
    isinf,
    isnan,
    left_shift,
    less,
    less_equal,
    log,
    log1p,
    log2,
    log10,
    logaddexp,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    maximum,
    minimum,
    mod,
    multiply,
    nan_to_num,
    negative,
    nextafter,
    not_equal,
    positive,
    pow,
    power,
    rad2deg,
    radians,
    real,
    reciprocal,
    remainder,
    right_shift,
    rint,
    round,
    sign,
    signbit,
    sin,
    sinh,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    true_divide,
    trunc,
    where,
)
from ._inspection import __array_namespace_info__
from ._manipulation import (
    append,
    array_split,
    atleast_1d,
    atleast_2d,
    broadcast_arrays,
    broadcast_shapes,
    broadcast_to,
    column_stack,
    concat,
    concatenate,
    diag,
    diagonal,
    diff,
    dstack,
    expand_dims,
    fill_diagonal,
    flip,
    fliplr,
    flipud,
    hsplit,
    hstack,
    matrix_transpose,
    moveaxis,
    ndim,
    pad,
    permute_dims,
    ravel,
    reshape,
    roll,
    shape,
    size,
    split,
    squeeze,
    stack,
    swapaxes,
    tile,
    transpose,
    unstack,
    vsplit,
    vstack,
)
from ._products import dot, inner, matmul, outer, tensordot, vdot, vecdot
from ._reductions import (
    all,
    amax,
    amin,
    any,
    argmax,
    argmin,
    count_nonzero,
    max,
    mean,
    min,
    nanmax,
    nanmean,
    nanmin,
    nanstd,
    nansum,
    nanvar,
    prod,
    ptp,
    std,
    sum,
    trace,
    var,
)
from ._scans import cumprod, cumsum, cumulative_prod, cumulative_sum
from ._searching import (
    argwhere,
    argwhere_async,
    flatnonzero,
    flatnonzero_async,
    nonzero,
    nonzero_async,
    searchsorted,
)
from ._sets import (
    isin,
    unique,
    unique_all,
    unique_all_async,
    unique_async,
    unique_counts,
    unique_counts_async,
    unique_inverse,
    unique_inverse_async,
    unique_values,
    unique_values_async,
)
from ._sorting import argpartition, argsort, partition, sort
from ._statistics import (
    average,
    bincount,
    bincount_async,
    corrcoef,
    cov,
    median,
    percentile,
    quantile,
)
from ._taking import put_along_axis, repeat, repeat_async, take, take_along_axis

__array_api_version__ = "2024.12"

newaxis = None

bool = bool_ = _DTYPES["bool"]
uint8 = _DTYPES["uint8"]
uint16 = _DTYPES["uint16"]
uint32 = _DTYPES["uint32"]
uint64 = _DTYPES["uint64"]
int8 = _DTYPES["int8"]
int16 = _DTYPES["int16"]
int32 = _DTYPES["int32"]
int64 = intp = int_ = _DTYPES["int64"]
float16 = half = _DTYPES["float16"]
bfloat16 = _DTYPES["bfloat16"]
float32 = single = _DTYPES["float32"]
float64 = double = _DTYPES["float64"]
complex64 = _DTYPES["complex64"]
complex128 = _DTYPES["complex128"]

__all__ = [name for name in dir() if not name.startswith("_")]

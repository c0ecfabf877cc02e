"""Vectors of floats as values in numba code.

With k unknown at compile time, LLVM does not keep a tile of sums in registers by itself. These
vectors let a kernel say so; LLVM then maps them to whichever registers the CPU has. A vector's
length is that of a tuple, its `lanes`, because numba knows a tuple's length from its type.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel.manager import DataModelManager
from numba.core.typing.templates import Signature
from numba.extending import models, overload, register_model

from sparsenmf.solvers.kernels.jit import CPU_FEATURES

Lanes = tuple[int, ...]
Operands = list[ir.Value]
Intrinsic = tuple[Signature, Callable[..., ir.Value]] | None  # its type, and what builds its code
REGISTER_BYTES = 64 if "+avx512f" in CPU_FEATURES else 32 if "+avx" in CPU_FEATURES else 16
MANY_REGISTERS = REGISTER_BYTES == 64  # AVX-512 has 32; with 16, a wide tile spills to memory
_INT = ir.IntType(32)
intrinsic: Any = extending.intrinsic  # callers omit the first argument


def lanes_of(itemsize: int, registers: int) -> Lanes:
    """Return the lanes of a vector that fills so many registers."""
    return (0,) * (registers * REGISTER_BYTES // itemsize)


class Floats(Protocol):
    """A vector as a kernel sees it. Its operators act on each lane."""

    def __add__(self, other: "Floats | float") -> "Floats": ...
    def __sub__(self, other: "Floats | float") -> "Floats": ...
    def __mul__(self, other: "Floats | float") -> "Floats": ...
    def __truediv__(self, other: "Floats | float") -> "Floats": ...
    def __rtruediv__(self, other: float) -> "Floats": ...


class Vector(types.Type):
    """The numba type of a vector of floats."""

    def __init__(self, dtype: Any, count: int) -> None:
        # LLVM is slow on other lengths than powers of two. The spare lanes compile to nothing.
        self.dtype, self.used, self.count = dtype, count, 1 << (count - 1).bit_length()
        self.element = ir.DoubleType() if dtype.bitwidth == 64 else ir.FloatType()
        self.llvm = ir.VectorType(self.element, self.count)
        self.suffix = f"v{self.count}f{dtype.bitwidth}"
        super().__init__(name=f"Vector{count}x{dtype}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    """The way in which numba holds a `Vector`, which is as LLVM's own."""

    def __init__(self, manager: DataModelManager, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _call(
    builder: ir.IRBuilder, name: str, returns: ir.Type, arguments: Operands, **flags: object
) -> ir.Value:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments, **flags)


def _repeat(builder: ir.IRBuilder, scalar: ir.Value, count: int) -> ir.Value:
    blank = ir.Constant(ir.VectorType(scalar.type, count), ir.Undefined)
    first = builder.insert_element(blank, scalar, _INT(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_INT, count), None))


def _operands(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    values: Operands,
    vector: Vector,
) -> Operands:
    """Return the arguments as vectors: a scalar is repeated in every lane."""
    return [
        value
        if isinstance(numba_type, Vector)
        else _repeat(builder, context.cast(builder, value, numba_type, vector.dtype), vector.count)
        for numba_type, value in zip(signature.args, values, strict=True)
    ]


def _first_vector(*numba_types: types.Type) -> Any:
    return next((numba_type for numba_type in numba_types if isinstance(numba_type, Vector)), None)


def _accesses(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    values: Operands,
    vector: Vector,
) -> Iterator[Operands]:
    """Yield the address, alignment and lane mask for the arguments (array, row, column, count).

    It yields twice, within the branches for a whole vector and for a part of one. The former's
    mask is a constant, which compiles away: without AVX-512, a masked store is very slow.
    """
    numba_type = signature.args[0]
    array = context.make_array(numba_type)(context, builder, values[0])
    address = cgutils.get_item_pointer(context, builder, numba_type, array, values[1:3])
    places = [lane if lane < vector.used else 2**31 - 1 for lane in range(vector.count)]
    positions = ir.Constant(ir.VectorType(_INT, vector.count), places)
    pointer, count = builder.bitcast(address, vector.llvm.as_pointer()), values[3]
    is_whole = builder.icmp_signed(">=", count, count.type(vector.used))
    counts = _INT(vector.used), builder.trunc(count, _INT)
    with builder.if_else(is_whole, likely=True) as branches:
        for branch, taken in zip(branches, counts, strict=True):
            with branch:
                mask = builder.icmp_signed("<", positions, _repeat(builder, taken, vector.count))
                yield [pointer, _INT(1), mask]


@intrinsic
def zeros(_: object, array: types.Array, lanes: types.UniTuple) -> Intrinsic:
    """Return a vector of zeros, of the array's element type."""
    vector = Vector(array.dtype, lanes.count)
    return vector(array, lanes), lambda *_: ir.Constant(vector.llvm, None)


@intrinsic
def load(
    _: object,
    array: types.Array,
    row: types.Integer,
    column: types.Integer,
    count: types.Integer,
    lanes: types.UniTuple,
) -> Intrinsic:
    """Load array[row, column:column + count], filled up with zeros."""
    vector = Vector(array.dtype, lanes.count)

    def build(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Operands
    ) -> ir.Value:
        name, blank = f"llvm.masked.load.{vector.suffix}.p0", ir.Constant(vector.llvm, None)
        result = cgutils.alloca_once(builder, vector.llvm)
        for access in _accesses(context, builder, signature, values, vector):
            builder.store(_call(builder, name, vector.llvm, [*access, blank]), result)
        return builder.load(result)

    return vector(array, types.intp, types.intp, types.intp, lanes), build


@intrinsic
def store(
    _: object,
    array: types.Array,
    row: types.Integer,
    column: types.Integer,
    count: types.Integer,
    vector: Vector,
) -> Intrinsic:
    """Write at most `count` lanes to array[row, column:]."""
    if array.dtype != vector.dtype:
        return None

    def build(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Operands
    ) -> ir.Value:
        name = f"llvm.masked.store.{vector.suffix}.p0"
        for access in _accesses(context, builder, signature, values, vector):
            _call(builder, name, ir.VoidType(), [values[4], *access])
        return context.get_dummy_value()

    return types.none(array, types.intp, types.intp, types.intp, vector), build


@intrinsic
def prefetch(_: object, array: Any, row: types.Integer, lanes: types.UniTuple) -> Intrinsic:
    """Start to bring the vector at array[row, 0] into the cache."""

    def build(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Operands
    ) -> ir.Value:
        view = context.make_array(array)(context, builder, values[0])
        for column in range(0, lanes.count, 512 // array.dtype.bitwidth):
            place = [values[1], values[1].type(column)]
            address = cgutils.get_item_pointer(context, builder, array, view, place)
            for_reading_soon = [
                builder.bitcast(address, cgutils.voidptr_t),
                _INT(0),
                _INT(3),
                _INT(1),
            ]
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), for_reading_soon)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), build


@intrinsic
def fma(_: object, a: types.Type, b: types.Type, c: types.Type) -> Intrinsic:
    """Return a * b + c, as one operation where the CPU has it."""
    vector = _first_vector(a, b, c)

    def build(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Operands
    ) -> ir.Value:
        operands = _operands(context, builder, signature, values, vector)
        return _call(builder, f"llvm.fmuladd.{vector.suffix}", vector.llvm, operands)

    return vector(a, b, c), build


@intrinsic
def if_greater(
    _: object, a: types.Type, b: types.Type, then: types.Type, otherwise: types.Type
) -> Intrinsic:
    """Return `then` in each lane where a > b, and `otherwise` in the rest."""
    vector = _first_vector(a, b, then, otherwise)

    def build(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Operands
    ) -> ir.Value:
        left, right, *choices = _operands(context, builder, signature, values, vector)
        return builder.select(builder.fcmp_ordered(">", left, right), *choices)

    return vector(a, b, then, otherwise), build


@intrinsic
def total(_: object, vector: Vector) -> Intrinsic:
    """Return the sum of the lanes."""

    def build(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Operands
    ) -> ir.Value:
        name, start = f"llvm.vector.reduce.fadd.{vector.suffix}", vector.element(-0.0)
        used = [lane < vector.used for lane in range(vector.count)]
        mask = ir.Constant(ir.VectorType(ir.IntType(1), vector.count), used)
        terms = builder.select(mask, values[0], _repeat(builder, start, vector.count))
        return _call(builder, name, vector.element, [start, terms], fastmath=("reassoc",))

    return vector.dtype(vector), build


def _define_operator(python_operator: Callable[..., object], instruction: str) -> None:
    @intrinsic
    def apply(_: object, a: types.Type, b: types.Type) -> Intrinsic:
        vector = _first_vector(a, b)

        def build(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Operands
        ) -> ir.Value:
            operands = _operands(context, builder, signature, values, vector)
            return getattr(builder, instruction)(*operands)

        return vector(a, b), build

    overload(python_operator, inline="always")(
        lambda a, b: (lambda a, b: apply(a, b)) if _first_vector(a, b) else None
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

"""Arrays of lanes of doubles, which compiled code reads through plain pointers.

A pointer is indexed like an array, with no count of references and no test for a negative index. So it must
be made of a kernel's own argument, which outlives the call.
"""

from itertools import accumulate
from typing import Any

from llvmlite import ir
from numba import types

from markerhouse.stats.arrays import Floats, aligned_rows
from markerhouse.stats.lanes import DOUBLES, DOUBLES_ABREAST, INDEX, primitive

_REGISTERS = 16


def lane_arrays(*lengths: int) -> list[Floats]:
    """[length x lanes] zeros for each length, aligned for vector loads."""
    room = aligned_rows(1, sum(lengths) * DOUBLES_ABREAST).reshape(-1, DOUBLES_ABREAST)
    return [room[end - length : end] for length, end in zip(lengths, accumulate(lengths), strict=True)]


def _pointing(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.NamedTuple([_pointing(member) for member in kind], kind.instance_class)
    if not isinstance(kind, types.Array):
        return kind
    return types.CPointer(DOUBLES if (kind.dtype, kind.ndim) == (types.float64, 2) else kind.dtype)


@primitive
def pointers(_: Any, arrays: Any) -> Any:
    """A contiguous array, or each in a named tuple, as a pointer: to lanes if it is one of `lane_arrays`."""

    def point(context: Any, builder: Any, value: Any, kind: Any) -> Any:
        if isinstance(kind, types.Array):
            data = context.make_array(kind)(context, builder, value).data
            return builder.bitcast(data, context.get_value_type(_pointing(kind)))
        if not isinstance(kind, types.BaseNamedTuple):
            return value
        members = [
            point(context, builder, builder.extract_value(value, at), of) for at, of in enumerate(kind)
        ]
        return context.make_tuple(builder, _pointing(kind), members)

    return _pointing(arrays)(arrays), lambda context, builder, _, given: point(
        context, builder, given[0], arrays
    )


@primitive
def after(_: Any, pointer: Any, count: Any) -> Any:
    """The pointer, so many entries on."""
    return pointer(pointer, types.intp), lambda _context, builder, _, given: builder.gep(given[0], given[1:])


@primitive
def registers(_: Any) -> Any:
    """Room for a few lanes within a call. Indexed by constants, they never leave the processor."""

    def emit(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(DOUBLES.machine_type, _REGISTERS)

    return types.CPointer(DOUBLES)(), emit


@primitive
def across(_: Any, pointer: Any, stride: Any, last: Any) -> Any:
    """Lanes of the singles or signed integers that lie `stride` apart. Lanes past `last` repeat it."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first, step, final = arguments
        numbers = ir.VectorType(builder.load(first).type, DOUBLES_ABREAST)(None)
        for at in range(DOUBLES_ABREAST):
            row = builder.select(builder.icmp_signed("<", final, final.type(at)), final, final.type(at))
            number = builder.load(builder.gep(first, [builder.mul(row, step)]))
            numbers = builder.insert_element(numbers, number, INDEX(at))
        widen = builder.fpext if pointer.dtype == types.float32 else builder.sitofp
        return widen(numbers, DOUBLES.machine_type)

    return DOUBLES(pointer, types.intp, types.intp), emit

"""Raw memory for kernels: scratch space on the stack, and arrays at addresses that C code hands over."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


def _flat_array(context: Any, builder: Any, array_type: Any, pointer: Any, length: Any) -> Any:
    item = context.get_data_type(array_type.dtype)
    size = context.get_constant(types.intp, context.get_abi_sizeof(item))
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(pointer, item.as_pointer())
    populate_array(array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


def _on_stack(typing: Any, length: Any, dtype: Any) -> Any:
    if not isinstance(length, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            pointer = builder.alloca(ir.ArrayType(context.get_data_type(dtype.dtype), length.literal_value))
            pointer.align = 64
        return _flat_array(
            context, builder, array_type, pointer, context.get_constant(types.intp, length.literal_value)
        )

    return array_type(length, dtype), generate


def _array_at(typing: Any, address: Any, length: Any, dtype: Any) -> Any:
    array_type = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        return _flat_array(context, builder, array_type, pointer, arguments[1])

    return array_type(types.intp, types.intp, dtype), generate


def _in_rows(typing: Any, array: Any, width: Any) -> Any:
    rows_type = array.copy(ndim=2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flat, columns = context.make_array(array)(context, builder, arguments[0]), arguments[1]
        rows, size = context.make_array(rows_type)(context, builder), flat.itemsize
        shape, strides = [builder.udiv(flat.nitems, columns), columns], [builder.mul(size, columns), size]
        populate_array(rows, data=flat.data, shape=shape, strides=strides, itemsize=size, meminfo=None)
        return rows._getvalue()

    return rows_type(array, types.intp), generate


def _address_of(typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.intp(array), generate


on_stack: Any = intrinsic(prefer_literal=True)(_on_stack)
"""`on_stack(16, np.float64)`: an uninitialised array of constant length that lasts until its kernel returns."""

array_at: Any = intrinsic(_array_at)
"""`array_at(address, length, np.float64)`: the array at that address."""

in_rows: Any = intrinsic(_in_rows)
"""`in_rows(array, 3)`: a flat array seen as rows of that width."""

address_of: Any = intrinsic(_address_of)
"""`address_of(array)`: where its first item is."""

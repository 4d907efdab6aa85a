"""The typing of `mul`, whose meaning follows its operands' shapes."""

from translator.front.hlsl.context import Context
from translator.front.hlsl.conversions import concrete_scalar, convert, implicit
from translator.front.hlsl.operators import binary, common_scalar
from tree_util import build
from tree_util import opcodes as op
from tree_util.nodes import Expression
from tree_util.spans import Span
from tree_util.types import BOOL_SCALAR, FLOAT_SCALAR, Kind, matrix_of, scalar_of, vector_of


def multiply(a: Expression, b: Expression, span: Span, context: Context) -> Expression:
    """A vector is a row on the left and a column on the right. The longer inner size is truncated."""
    left, right = a.type, b.type
    if left.is_scalar or right.is_scalar:
        if left.kind is Kind.BOOL and right.kind is Kind.BOOL:
            a = implicit(a, left.with_scalar(FLOAT_SCALAR), context)
        product = binary(op.MULTIPLY, a, b, span, context)
        return convert(product, (right if left.is_scalar else left).with_scalar(product.type.scalar))
    scalar = concrete_scalar(common_scalar(left.scalar, right.scalar))
    if scalar is BOOL_SCALAR:
        scalar = FLOAT_SCALAR
    inner = min(left.width, right.length)
    vector = vector_of(scalar, inner)
    a = implicit(a, matrix_of(scalar, left.length, inner) if left.is_matrix else vector, context)
    b = implicit(b, matrix_of(scalar, inner, right.width) if right.is_matrix else vector, context)
    if left.is_vector and right.is_vector:
        return build.operation(op.DOT, scalar_of(scalar), [a, b], span)
    if left.is_matrix and right.is_matrix:
        result = matrix_of(scalar, left.length, right.width)
    else:
        result = vector_of(scalar, left.length if left.is_matrix else right.width)
    return build.operation(op.ROW_PRODUCT, result, [a, b], span)

"""Node builders. They derive result types, and fold whatever has only constant operands."""

from tree_util.fold import convert_components, fold_operation, kept_components
from tree_util.nodes import (
    Assign,
    Constant,
    Construct,
    Convert,
    Declare,
    Evaluate,
    Expression,
    Field,
    Index,
    Operation,
    Swizzle,
    Symbol,
)
from tree_util.numbers import Number
from tree_util.opcodes import Opcode
from tree_util.spans import NO_SPAN, Span
from tree_util.symbols import Variable
from tree_util.types import Type, numeric_of


def constant_values(node: Expression) -> list[Number] | None:
    """The components of a literal or of a constant variable; None for anything else."""
    if isinstance(node, Constant):
        return node.values
    return node.variable.values if isinstance(node, Symbol) else None


def constant(type: Type, value: Number, span: Span = NO_SPAN) -> Constant:
    """`value` in every component."""
    return Constant(type, convert_components([value] * type.components, type), span)


def symbol(variable: Variable, span: Span = NO_SPAN) -> Expression:
    """A use of `variable`. A constant array or struct keeps its name, so that it is stored once."""
    values = variable.values
    if values is not None and variable.type.is_numeric:
        return Constant(variable.type, values, span)
    return Symbol(variable, span)


def operation(opcode: Opcode, type: Type, operands: list[Expression], span: Span) -> Expression:
    for operand in operands:
        if constant_values(operand) is None:
            return Operation(opcode, type, operands, span)
    values = fold_operation(
        opcode,
        type,
        [constant_values(operand) or [] for operand in operands],
        [operand.type for operand in operands],
    )
    return Operation(opcode, type, operands, span) if values is None else Constant(type, values, span)


def apply(opcode: Opcode, *operands: Expression) -> Expression:
    """A per-component operation, with the shape of its widest operand."""
    assert opcode.per_component
    shape = operands[0].type
    for operand in operands:
        if operand.type.components > shape.components:
            shape = operand.type
    # Only SELECT has three operands of which the first differs from the result.
    scalar = opcode.result or operands[1 if len(operands) == 3 else 0].type.scalar
    return operation(opcode, shape.with_scalar(scalar), list(operands), operands[0].span)


def convert(type: Type, operand: Expression, span: Span) -> Expression:
    if operand.type is type:
        return operand
    values = constant_values(operand)
    if values is None or type.has_object:
        return Convert(type, operand, span)
    kept = [values[i] for i in kept_components(operand.type, type)]
    return Constant(type, convert_components(kept, type), span)


def construct(type: Type, operands: list[Expression], span: Span) -> Expression:
    components: list[Number] = []
    for operand in operands:
        values = constant_values(operand)
        if values is None:
            return Construct(type, operands, span)
        components += values
    return Constant(type, convert_components(components, type), span)


def swizzle(base: Expression, lanes: list[int], span: Span) -> Expression:
    type = numeric_of(base.type.scalar, len(lanes))
    if isinstance(base, Constant):
        return Constant(type, [base.values[lane] for lane in lanes], span)
    return Swizzle(type, base, lanes, span)


def index(base: Expression, position: Expression, span: Span) -> Expression:
    """`base[position]`. A constant position must be in range."""
    values = constant_values(base)
    if values is None or not isinstance(position, Constant):
        return Index(base, position, span)
    element = base.type.element
    first = int(position.values[0]) * element.components
    return Constant(element, values[first : first + element.components], span)


def field(base: Expression, position: int, span: Span) -> Expression:
    values = constant_values(base)
    if values is None:
        return Field(base, position, span)
    type = base.type.members[position].type
    first = base.type.offsets[position]
    return Constant(type, values[first : first + type.components], span)


def declare(variable: Variable, value: Expression | None = None) -> Declare:
    return Declare(variable, value, variable.span)


def store(target: Expression | Variable, value: Expression | Variable) -> Evaluate:
    """The statement `target = value;`."""
    lvalue = Symbol(target, target.span) if isinstance(target, Variable) else target
    rvalue = Symbol(value, lvalue.span) if isinstance(value, Variable) else value
    return Evaluate(Assign(lvalue, rvalue, lvalue.span))

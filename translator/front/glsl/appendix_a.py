"""The loops and indices that GLSL ES 1.00 must support (its Appendix A). WebGL allows no others."""

from translator.front.glsl.context import Context
from tree_util import opcodes as op
from tree_util.loops import COMPARISONS
from tree_util.match import is_use_of
from tree_util.nodes import (
    Assign,
    Call,
    Constant,
    Declare,
    Expression,
    Increment,
    Operation,
    Statement,
    Symbol,
)
from tree_util.spans import SourceError, Span
from tree_util.symbols import Storage, Variable
from tree_util.types import FLOAT, INT
from tree_util.walk import root_variable


def loop_index(
    setup: list[Statement], condition: Expression | None, step: Expression | None, span: Span
) -> Variable:
    """The index of a counted `for` loop. Any other loop is an error."""
    start = setup[0] if len(setup) == 1 else None
    if not isinstance(start, Declare) or not (start.variable.type is INT or start.variable.type is FLOAT):
        raise _refusal("declare one 'int' or 'float' index", span)
    index = start.variable
    if not isinstance(start.value, Constant):
        raise _refusal(f"start '{index.name}' at a constant", start.span)
    if (
        not isinstance(condition, Operation)
        or condition.opcode not in COMPARISONS
        or not _pairs(condition, index)
    ):
        where = span if condition is None else condition.span
        raise _refusal(f"compare '{index.name}' with a constant, as in '{index.name} < 8'", where)
    if isinstance(step, Increment) and is_use_of(step.target, index):
        return index
    if isinstance(step, Assign) and step.opcode in (op.ADD, op.SUBTRACT) and _pairs(step, index):
        return index
    raise _refusal(
        f"step '{index.name}' with '++', '--', or '+=' or '-=' a constant",
        span if step is None else step.span,
    )


def check_index(context: Context, base: Expression, position: Expression, span: Span) -> None:
    """Check an index that is not a constant. Outside WebGL, only that of a sampler is restricted."""
    if not base.type.has_object:
        root = root_variable(base)
        is_uniform = root is not None and root.storage is Storage.UNIFORM
        if not context.follows_appendix_a or (context.is_vertex and is_uniform):
            return
    waiting = [position]
    while waiting:
        node = waiting.pop()
        is_free = (
            isinstance(node, Symbol)
            and node.variable not in context.loop_indices
            and node.variable.values is None
        )
        if is_free or isinstance(node, Call):
            raise SourceError("in '#version 100' this index may use only constants and loop indices", span)
        waiting += node.operands


def _pairs(node: Expression, index: Variable) -> bool:
    """Whether the operands are the index and a constant."""
    return is_use_of(node.operands[0], index) and isinstance(node.operands[1], Constant)


def _refusal(duty: str, span: Span) -> SourceError:
    return SourceError(f"in WebGL's '#version 100', a 'for' loop must {duty}", span)

"""Inlines calls."""

from typing import Final

from translator.backend.ir import opcodes as ir
from translator.backend.ir.nodes import Value
from translator.backend.lower import expressions, jumps, statements
from translator.backend.lower.context import MAX_INLINED_DEPTH, Lowering
from translator.backend.lower.places import Place, Space
from translator.base import codes
from translator.base.refusals import Obstacle, Refusal
from tree_util import opcodes as op
from tree_util.module import Definition
from tree_util.nodes import Call
from tree_util.spans import SourceError
from tree_util.symbols import Storage, Variable

# A flag made by one of these comes from several conditions, which between them may cover every case.
_MERGES: Final = (ir.PHI, op.SELECT, op.AND, op.OR, op.NOT)


def inline(lw: Lowering, node: Call) -> Value:
    parameters = node.function.parameters
    values: list[Value | None] = []
    outputs: list[Place] = []
    ranges: dict[Variable, Place] = {}
    for parameter, argument in zip(parameters, node.operands):
        if not parameter.is_written_by_callee:
            if parameter.type.is_array and parameter.type.innermost.is_object:
                place = expressions.place_of(lw, argument, False)
                if place.space is Space.RANGE:
                    ranges[parameter] = place
                elif not parameter.type.length:
                    message = "an unbounded parameter takes only a uniform array"
                    raise SourceError(message, argument.span, codes.CANNOT_CONVERT)
                values.append(None if parameter in ranges else lw.transfers.read(place))
            else:
                values.append(expressions.lower(lw, argument))
            continue
        place = expressions.place_of(lw, argument, True)
        outputs.append(place)
        if parameter.storage is Storage.OUT:
            values.append(None)
        else:
            values.append(expressions.cast(lw, lw.transfers.read(place), argument.type, parameter.type))
    lw.b.span = node.span
    for parameter, value in zip(parameters, values):
        if parameter in ranges:
            lw.variables.pass_range(parameter, ranges[parameter])
        else:
            lw.declare(parameter, value)
    lw.open_calls += 1
    result = lower_function(lw, lw.definitions[node.function])
    lw.open_calls -= 1
    if outputs:
        written = [parameter for parameter in parameters if parameter.is_written_by_callee]
        for parameter, place in zip(written, outputs):
            lw.transfers.write(
                place, expressions.cast(lw, lw.variables.read(parameter), parameter.type, place.type)
            )
    return result


def lower_function(lw: Lowering, definition: Definition) -> Value:
    """Lower a function whose parameters have been declared, and give its result."""
    if definition.function.refusal is not None:
        raise definition.function.refusal.copy()
    type = definition.function.return_type
    lw.inlined_depth += definition.body.depth
    if lw.inlined_depth > MAX_INLINED_DEPTH:
        raise Refusal(Obstacle.UNSUPPORTED, "calls are nested too deeply here", lw.b.span)
    lw.variables.check_size(type)
    caller, callers_result, callers_size = lw.frame, lw.result, lw.result_size
    lw.result_size = type.components
    frame = lw.frame = lw.new_frame(None)
    first = lw.result = lw.variables.allocate(type, [lw.b.undefined] * type.components)
    statements.lower_all(lw, definition.body.statements, 0)
    result = lw.state.lanes[first : first + type.components]
    if result and lw.state.lanes[frame.flag] is not lw.b.true and not jumps.always_jumps(definition.body):
        if lw.rules.refuses_missing_returns and lw.state.lanes[frame.flag].opcode not in _MERGES:
            function = definition.function
            message = f"'{function.name}': not all control paths return a value"
            raise SourceError(message, function.span, codes.MISSING_RETURN)
        result = lw.b.select([lw.state.lanes[frame.flag]], result, lw.variables.zero(type))
    if definition.function.qualifiers.precise or type.has_precise:
        lw.lessons.is_exact = True
        lw.b.keep_precise(result, type, definition.function.qualifiers.precise)
    lw.frame, lw.result, lw.result_size = caller, callers_result, callers_size
    lw.inlined_depth -= definition.body.depth
    return result

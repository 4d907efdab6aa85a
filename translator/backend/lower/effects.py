"""What a loop or a function does, found before it is lowered."""

from translator.backend.lower.lookups import SAMPLING_OPERANDS
from tree_util import features as feature
from tree_util import opcodes as op
from tree_util.module import Definition
from tree_util.nodes import (
    Access,
    Assign,
    Block,
    Call,
    Constant,
    Declare,
    Evaluate,
    Expression,
    If,
    Increment,
    Index,
    Loop,
    Operation,
    Return,
    Statement,
    Switch,
    Symbol,
)
from tree_util.spans import SourceError
from tree_util.symbols import Function, Storage, Variable


class Effects:
    def __init__(self) -> None:
        self.written: dict[Variable, None] = {}  # declared outside; in order of appearance
        self.size = 0  # operations, with calls inlined
        self.indexes_objects = False  # picks a sampler, texture or texel offset by a value that may change
        self.object_indices: set[Variable] = set()  # declared outside, and read by such an index
        self.indexes_arrays = False  # picks an element of an array, matrix or vector by a variable
        self.takes_gradients = False

    def include(self, other: "Effects") -> None:
        self.written.update(other.written)
        self.size = min(self.size + other.size, 1 << 40)
        self.indexes_objects = self.indexes_objects or other.indexes_objects
        self.object_indices.update(other.object_indices)
        self.indexes_arrays = self.indexes_arrays or other.indexes_arrays
        self.takes_gradients = self.takes_gradients or other.takes_gradients


class EffectScanner:
    def __init__(self, definitions: dict[Function, Definition], max_depth: int, version: int) -> None:
        self._definitions = definitions
        self._version = version  # of the shader model
        self._functions: dict[Function, Effects] = {}
        self._bodies: dict[Loop, Effects] = {}
        self._depth_left = max_depth

    def of_body(self, loop: Loop) -> Effects:
        effects = self._bodies.get(loop)
        if effects is None:
            effects = self._bodies[loop] = Effects()
            self._statement(loop.body, effects)
            if effects.object_indices:
                for variable in [*effects.written, *self.of_header(loop).written]:
                    if variable in effects.object_indices:
                        effects.indexes_objects = True
        return effects

    def of_header(self, loop: Loop) -> Effects:
        """The condition and the step."""
        effects = Effects()
        self._expression(loop.condition, effects)
        self._expression(loop.step, effects)
        return effects

    def _of_call(self, call: Call) -> Effects:
        effects = self._functions.get(call.function)
        if effects is None:
            effects = self._functions[call.function] = Effects()
            body = self._definitions[call.function].body
            self._depth_left -= body.depth
            if self._depth_left < 0:
                raise SourceError("calls are nested too deeply here", call.span)
            self._statement(body, effects)
            self._depth_left += body.depth
            if not effects.object_indices.isdisjoint(effects.written):
                effects.indexes_objects = True
            effects.written = {
                variable: None for variable in effects.written if variable.storage is Storage.GLOBAL
            }
        return effects

    def _statement(self, node: Statement | None, effects: Effects) -> None:
        if isinstance(node, Evaluate):
            self._expression(node.expression, effects)
        elif isinstance(node, Declare | Return):
            self._expression(node.value, effects)
        elif isinstance(node, Block):
            self._scope(node.statements, effects)
        elif isinstance(node, If):
            effects.size += 1
            self._expression(node.condition, effects)
            self._statement(node.then, effects)
            self._statement(node.otherwise, effects)
        elif isinstance(node, Loop):
            effects.include(self.of_header(node))
            effects.include(self.of_body(node))
            self._scope(node.setup, effects)
        elif isinstance(node, Switch):
            self._expression(node.selector, effects)
            self._scope([statement for case in node.cases for statement in case.body.statements], effects)

    def _scope(self, statements: list[Statement], effects: Effects) -> None:
        for statement in statements:
            self._statement(statement, effects)
        for statement in reversed(statements):
            if isinstance(statement, Declare):
                if statement.variable in effects.object_indices:
                    effects.object_indices.remove(statement.variable)
                    if statement.value is None or statement.variable in effects.written:
                        effects.indexes_objects = True
                    else:
                        _note_object_index(statement.value, effects)
                effects.written.pop(statement.variable, None)

    def _immediates(self, node: Operation) -> list[Expression]:
        """The operands that must be constants, as an object's index must: offsets, and 4.0's samples."""
        opcode, type = node.opcode, node.operands[0].type
        if opcode in SAMPLING_OPERANDS:
            return node.operands[3 + SAMPLING_OPERANDS[opcode] :]
        if opcode is op.LOAD:
            return node.operands[3 if type.has_samples and self._version > 40 else 2 :]
        return node.operands[3:] if opcode in op.GATHERS and self._version < 50 else []

    def _expression(self, node: Expression | None, effects: Effects) -> None:
        if node is None or not node.operands:
            if isinstance(node, Call):
                effects.include(self._of_call(node))
            return
        for operand in node.operands:
            self._expression(operand, effects)
        if isinstance(node, Operation):
            effects.size += 1
            opcode = node.opcode
            if opcode.features & feature.GRADIENT:
                effects.takes_gradients = True
            if opcode.is_method:
                for operand in self._immediates(node):
                    _note_object_index(operand, effects)
            if opcode.first_output >= 0:
                for operand in node.operands[opcode.first_output :]:
                    _note_write(operand, effects)
        elif isinstance(node, Assign | Increment):
            effects.size += 1
            _note_write(node.operands[0], effects)
        elif isinstance(node, Index):
            if not isinstance(node.index, Constant) and not node.base.type.is_object:
                if node.type.has_object:
                    _note_object_index(node.index, effects)
                else:
                    effects.indexes_arrays = True
        elif isinstance(node, Call):
            effects.include(self._of_call(node))
            for parameter, argument in zip(node.function.parameters, node.operands):
                if parameter in effects.object_indices:
                    effects.object_indices.remove(parameter)
                    _note_object_index(argument, effects)
                if parameter.is_written_by_callee:
                    _note_write(argument, effects)


def _note_object_index(index: Expression, effects: Effects) -> None:
    if isinstance(index, Symbol):
        effects.object_indices.add(index.variable)
    elif isinstance(index, Call):
        effects.indexes_objects = True
    else:
        for operand in index.operands:
            _note_object_index(operand, effects)


def _note_write(target: Expression, effects: Effects) -> None:
    while isinstance(target, Access):
        target = target.base
        if target.type.is_object:
            return
    if isinstance(target, Symbol):
        effects.written[target.variable] = None

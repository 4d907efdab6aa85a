"""Packs narrow instructions that do not depend on each other into one, by sharing their registers.

It runs after slotting, so it takes only the room that no operand needs. A sum, a product and a move
are all forms of `a * b + c`, so they pack with each other too.

Before:  r0.x = rsqrt r1.x;  r2.xyz = mul v0, r0.x;  r3.x = rsqrt r4.x;  o0.x = mul v1.x, 2;  o0.y = mov v1.y
After:   r0.xy = rsqrt r1.xy;  r2.xyz = mul v0, r0.x;  o0.xy = mul v1.xy, (2, 1)
"""

from typing import Final, TypeVar

from mypy_extensions import mypyc_attr

from translator.backend.ir import opcodes as ir
from translator.backend.ir.homes import (
    IMMEDIATE,
    home_of,
    is_in_constant_register,
    negated,
    new_constant,
    operation_of,
)
from translator.backend.ir.nodes import NEGATED, CodeBlock, Group, Instruction, Lane, ShaderIR, Value
from translator.backend.ir.simplify import ONE
from translator.backend.passes.scheduling import is_movable
from translator.backend.target import Target
from tree_util import opcodes as op
from tree_util.opcodes import Opcode
from tree_util.types import Kind

_REACH: Final = 32  # in instructions; the further one moves, the longer a value waits in a register
_TRIES: Final = 4  # of the latest instructions with the same shape
_MOST_OVERTAKING: Final = 4  # instructions that go ahead of a waiting one, without asking if they must
_TEMPORARY: Final = -8  # the shape of an operand in any temporary, to which its modifier is added
_FLOAT_FORMS: Final = -1  # stand for the operation of any form of `a * b + c`
_INTEGER_FORMS: Final = -2
_CARRY_BITS: Final = (ir.MOVE, op.SELECT)
_ENDS_RUN: Final = (ir.COPY, ir.PHI, ir.EMIT, ir.CUT)

_Item = TypeVar("_Item")


def pack(shader: ShaderIR, target: Target) -> None:
    if target.packs and not shader.has_wide_lanes:  # the words of doubles have components of their own
        _Packer(shader, target, shader.body).run()


@mypyc_attr(acyclic=True)
class _Form:
    """One way to read an instruction: which of its operands go first, second and third."""

    def __init__(self, instruction: Instruction, a: int, b: int, c: int) -> None:
        self.instruction = instruction
        self.width = len(instruction.lanes)  # if it grows through another form, the positions are stale
        # Positions, or -1 for none: of `a * b + c`, a factor of 1 or an addend of 0.
        self.a = a
        self.b = b
        self.c = c

    def position(self, column: int) -> int:
        return self.a if column == 0 else self.b if column == 1 else self.c


class _Packer:
    def __init__(self, shader: ShaderIR, target: Target, block: CodeBlock) -> None:
        self._shader = shader
        self._target = target
        self._block = block
        self._mixes_forms = not (shader.is_exact or shader.precise or shader.has_low_lanes)
        self._code: list[Instruction] = []
        self._open: dict[tuple[int, int, int, int, int], list[_Form]] = {}  # by shape, in the current run

    def run(self) -> None:
        for instruction in self._block.instructions:
            instruction.position = len(self._code)
            opcode = instruction.opcode
            if not opcode.per_component:
                for inner in instruction.blocks:
                    _Packer(self._shader, self._target, inner).run()
                if instruction.blocks or opcode in _ENDS_RUN:
                    self._open.clear()
            elif len(instruction.lanes) < 4 and self._packs(instruction):
                continue
            self._code.append(instruction)
        self._block.instructions = self._code

    def _packs(self, later: Instruction) -> bool:
        """Whether it has joined an earlier instruction. Otherwise it waits for a later one."""
        opcode, lane = later.opcode, later.lanes[0]
        if opcode in self._target.scalar_opcodes:
            return False
        if opcode is ir.MOVE and lane.operand(0).opcode is ir.CONSTANT and self._adds_constants(later):
            return True
        family = self._family_of(later)
        if family >= 0 or opcode is op.MAD:
            return self._joins(
                _Form(later, 0, -1 if lane.b is None else 1, -1 if lane.c is None else 2), family
            )
        if opcode is not op.ADD:
            return self._joins(_Form(later, 0, -1 if lane.b is None else 1, -1), family)
        # Either term of a sum may be the one that is multiplied by 1.
        return (
            lane.operand(0).opcode is not ir.CONSTANT and self._joins(_Form(later, 0, -1, 1), family)
        ) or (lane.operand(1).opcode is not ir.CONSTANT and self._joins(_Form(later, 1, -1, 0), family))

    def _family_of(self, instruction: Instruction) -> int:
        opcode = instruction.opcode
        if opcode is ir.MOVE:
            family = self._family_of_move(instruction.lanes)
        elif opcode is op.ADD or opcode is op.MULTIPLY or opcode is op.MAD:
            family = _FLOAT_FORMS if instruction.kind is Kind.FLOAT else _INTEGER_FORMS
        else:
            family = 0
        return (
            family
            if family and self._mixes_forms and not instruction.saturates
            else operation_of(instruction)
        )

    def _family_of_move(self, lanes: Value) -> int:
        """Arithmetic flushes denormals, so it cannot stand in for a move of what may be packed bits."""
        family = 0
        for lane in lanes:
            source = lane.operand(0)
            kind, opcode = source.result_kind, source.unmodified.opcode
            if opcode is ir.CONSTANT or kind is Kind.BOOL:
                return 0
            own = _FLOAT_FORMS if kind is Kind.FLOAT else _INTEGER_FORMS
            if family and own != family:
                return 0
            if own == _FLOAT_FORMS and self._target.has_integers and not _is_float_output(lane):
                if not opcode.per_component or opcode in _CARRY_BITS:
                    return 0
            family = own
        return family

    def _joins(self, form: _Form, family: int) -> bool:
        later = form.instruction
        lane = later.lanes[0]
        a, b, c = _shape_of(lane, form.a), _shape_of(lane, form.b), _shape_of(lane, form.c)
        commutes = form.b >= 0 and (later.opcode.commutes or later.opcode is op.MAD)
        if commutes and (a == IMMEDIATE or (b != IMMEDIATE and a < b)):
            a, b, form.a, form.b = b, a, form.b, form.a
        if family == _FLOAT_FORMS and b == IMMEDIATE:
            a &= ~NEGATED  # the constant factor can take the sign
        key = (family, _destination_of(lane), a, b, c)
        forms = self._open.get(key)
        if forms is None:
            self._open[key] = [form]
            return False
        for i in range(len(forms) - 1, max(-1, len(forms) - 1 - _TRIES), -1):
            if not _may_join(forms[i], later):
                continue
            if self._join(forms[i], form, family):
                return True
            if commutes and a == b and self._join(forms[i], _Form(later, form.b, form.a, form.c), family):
                return True
        forms.append(form)
        return False

    def _join(self, first: _Form, second: _Form, family: int) -> bool:
        earlier, later = first.instruction, second.instruction
        one, other = earlier.lanes[0], later.lanes[0]
        sharing = _Sharing()
        if not sharing.add(one, other):
            return False
        for column in range(3):
            if first.position(column) >= 0 and second.position(column) >= 0:
                if not sharing.add(
                    one.operand(first.position(column)), other.operand(second.position(column))
                ):
                    return False
        if family >= 0:
            if not self._has_one_count(earlier, later) or not self._bring_together(earlier, later):
                return False
            if first.a != second.a:
                for lane in later.lanes:
                    lane.a, lane.b = lane.b, lane.a
            _absorb(first, later)
        elif not self._join_forms(first, second, Kind.FLOAT if family == _FLOAT_FORMS else Kind.INT):
            return False
        sharing.apply()
        return True

    def _has_one_count(self, earlier: Instruction, later: Instruction) -> bool:
        is_shift = later.opcode is op.SHIFT_LEFT or later.opcode is op.SHIFT_RIGHT
        return not is_shift or self._target.has_vector_shifts or earlier.lanes[0].b is later.lanes[0].b

    def _join_forms(self, first: _Form, second: _Form, kind: Kind) -> bool:
        later = second.instruction
        rows = self._rows_of(first, kind)
        signs_differ = rows[0][0].modifier != later.lanes[0].operand(second.a).modifier
        for row in self._rows_of(second, kind):
            if signs_differ:
                row[0], row[1] = negated(self._shader, row[0], kind), negated(self._shader, row[1], kind)
            rows.append(row)
        multiplies = signs_differ or first.b >= 0 or second.b >= 0
        adds = first.c >= 0 or second.c >= 0
        opcode = (op.MAD if multiplies else op.ADD) if adds else op.MULTIPLY if multiplies else ir.MOVE
        return self._rewrite(first, later, opcode, kind, rows)

    def _rows_of(self, form: _Form, kind: Kind) -> list[Value]:
        """Each lane's `a`, `b` and `c`."""
        shader = self._shader
        return [
            [
                lane.operand(form.a),
                lane.operand(form.b)
                if form.b >= 0
                else new_constant(shader, kind, ONE if kind is Kind.FLOAT else 1),
                lane.operand(form.c) if form.c >= 0 else new_constant(shader, kind, 0),
            ]
            for lane in form.instruction.lanes
        ]

    def _adds_constants(self, move: Instruction) -> bool:
        """Lets `x * 0 + c` stand for a move of `c`, beside other lanes of an input or a texel."""
        if not self._target.zero_times_anything_is_zero or not self._shader.rules.refactors_like_fxc:
            return False
        for i in range(len(self._code) - 1, max(-1, len(self._code) - 1 - _REACH), -1):
            earlier = self._code[i]
            if earlier.blocks or earlier.opcode in _ENDS_RUN:
                break
            if not earlier.opcode.per_component or not _writes_beside(earlier.lanes[0], move.lanes[0]):
                continue
            form = self._scaled_form(earlier)
            if form is not None and _is_near(earlier, move):
                rows, zero = self._rows_of(form, Kind.FLOAT), new_constant(self._shader, Kind.FLOAT, 0)
                rows += [[rows[0][0], zero, lane.operand(0)] for lane in move.lanes]
                adds = any([row[2].bits for row in rows])
                if self._rewrite(form, move, op.MAD if adds else op.MULTIPLY, Kind.FLOAT, rows):
                    return True
        return False

    def _scaled_form(self, instruction: Instruction) -> _Form | None:
        """If it is `x * b + c` for constants `b` and `c`, and an `x` that no division has made infinite."""
        if self._family_of(instruction) != _FLOAT_FORMS:
            return None
        lane, opcode = instruction.lanes[0], instruction.opcode
        a = int(lane.operand(0).opcode is ir.CONSTANT and lane.b is not None)
        for position in range(instruction.arity):
            source = lane.operand(position).unmodified
            if position != a and source.opcode is not ir.CONSTANT:
                return None
            if position == a and not _is_finite(source):
                return None
        b = 1 - a if opcode is op.MULTIPLY or opcode is op.MAD else -1
        return _Form(instruction, a, b, 1 - a if opcode is op.ADD else 2 if opcode is op.MAD else -1)

    def _rewrite(
        self, first: _Form, later: Instruction, opcode: Opcode, kind: Kind, rows: list[Value]
    ) -> bool:
        earlier = first.instruction
        is_same = opcode is earlier.opcode and opcode is later.opcode
        if not self._fits_constant_port(rows, opcode, is_same) or not self._bring_together(earlier, later):
            return False
        _absorb(first, later)
        earlier.opcode = opcode
        for lane, row in zip(earlier.lanes, rows):
            lane.opcode, lane.a = opcode, row[0]
            lane.b = None if opcode is ir.MOVE else row[2] if opcode is op.ADD else row[1]
            lane.c = row[2] if opcode is op.MAD else None
            if opcode is not ir.MOVE:
                lane.kind = earlier.kind = kind
        first.a, first.b = 0, 1 if opcode is op.MULTIPLY or opcode is op.MAD else -1
        first.c = 1 if opcode is op.ADD else 2 if opcode is op.MAD else -1
        return True

    def _fits_constant_port(self, rows: list[Value], opcode: Opcode, is_same: bool) -> bool:
        """Where an instruction reads only one constant register, a second would cost a move."""
        if not self._target.has_one_constant_port:
            return True
        used = [0] if opcode is ir.MOVE else [0, 1, 2] if opcode is op.MAD else [0, 1 + int(opcode is op.ADD)]
        columns = [{row[i].bits for row in rows} for i in used if rows[0][i].opcode is ir.CONSTANT]
        if not is_same and 0 < len(columns) < len([i for i in used if is_in_constant_register(rows[0][i])]):
            return False
        if len(columns) < 2:
            return True
        if self._target.has_arbitrary_swizzle:
            return len(columns[0] | columns[1]) <= 4
        return len(columns[0]) == len(columns[1]) == 1

    def _bring_together(self, earlier: Instruction, later: Instruction) -> bool:
        """Puts `earlier` where the operands of both are ready, with what depends on it after it."""
        code, first = self._code, earlier.position
        last = first - 1
        for lane in later.source_lanes():
            producer = lane.producer
            if producer is not None and producer.block is self._block:
                last = max(last, producer.position)
        if last < first:
            return True
        ahead: list[Instruction] = []
        behind = [earlier]
        for position in range(first + 1, last + 1):
            instruction = code[position]
            if not _reads_any(instruction, behind):
                ahead.append(instruction)
            elif self._can_wait(instruction):
                behind.append(instruction)
            else:
                return False
        if _reads_any(later, behind):
            return False
        if len(ahead) > _MOST_OVERTAKING and len(behind) > 1:
            ahead, behind = self._fewest_ahead(ahead, behind, later)
        for position, instruction in enumerate(ahead + behind, first):
            code[position] = instruction
            instruction.position = position
        return True

    def _can_wait(self, instruction: Instruction) -> bool:
        return is_movable(instruction) and not (instruction.resources and self._target.has_phases)

    def _fewest_ahead(
        self, ahead: list[Instruction], behind: list[Instruction], later: Instruction
    ) -> tuple[list[Instruction], list[Instruction]]:
        """What `later` does not need stays beside its readers, or each result would hold a register."""
        needed = {lane.producer for lane in later.source_lanes()}
        kept: list[Instruction] = []
        for instruction in reversed(ahead):
            if instruction in needed or not self._can_wait(instruction):
                kept.append(instruction)
                needed.update([lane.producer for lane in instruction.source_lanes()])
            else:
                behind.append(instruction)
        return kept[::-1], sorted(behind, key=_position_of)


@mypyc_attr(acyclic=True)
class _Sharing:
    """The groups that must become one, so that two instructions have the same registers."""

    def __init__(self) -> None:
        self._unions: list[list[Group]] = []

    def add(self, one: Lane, other: Lane) -> bool:
        """Whether the two lanes' groups fit in one register, after the unions so far."""
        first, second = one.unmodified.slot, other.unmodified.slot
        if first is None or second is None or first.group is second.group:
            return True
        if (
            first.group.is_tied
            or second.group.is_tied
            or len(first.group.slots) + len(second.group.slots) > 4
        ):
            return False
        if first.precision != second.precision:
            return False
        union = [first.group, second.group]
        for i in range(len(self._unions) - 1, -1, -1):
            if _holds(self._unions[i], first.group) or _holds(self._unions[i], second.group):
                union += [group for group in self._unions.pop(i) if not _holds(union, group)]
        self._unions.append(union)
        size = 0
        for group in union:
            size += len(group.slots)
        return size <= 4

    def apply(self) -> None:
        for union in self._unions:
            for i in range(1, len(union)):
                union[0].absorb(union[i])


def _holds(items: list[_Item], item: _Item) -> bool:
    """Compiled, `in` makes a slow call for each element."""
    for each in items:
        if each is item:
            return True
    return False


def _shape_of(lane: Lane, position: int) -> int:
    """Equal for operands that are, or could be, in one register with one modifier."""
    if position < 0:
        return IMMEDIATE
    operand = lane.operand(position)
    if operand.slot is not None:
        return _TEMPORARY
    return home_of(operand) if operand.unmodified.slot is None else _TEMPORARY + operand.modifier


def _position_of(instruction: Instruction) -> int:
    return instruction.position


def _destination_of(lane: Lane) -> int:
    return _TEMPORARY if lane.register is None else lane.register.number


def _writes_beside(one: Lane, other: Lane) -> bool:
    if one.slot is not None and other.slot is not None:
        return one.slot.group is other.slot.group
    return _destination_of(one) == _destination_of(other)


def _is_float_output(lane: Lane) -> bool:
    element = None if lane.register is None else lane.register.element
    return element is not None and element.kind is Kind.FLOAT


def _is_finite(lane: Lane) -> bool:
    """Whether it is what the shader was given, or one sum or product of such numbers."""
    sources = [lane]
    if lane.opcode is op.ADD or lane.opcode is op.MULTIPLY or lane.opcode is op.MAD:
        sources = []
        lane.add_operands_to(sources)
    for source in sources:
        producer = source.unmodified.instruction
        if producer is not None and not producer.resources:
            return False
    return True


def _reads_any(instruction: Instruction, producers: list[Instruction]) -> bool:
    if instruction.opcode.per_component:  # spared the list that `source_lanes` builds
        for lane in instruction.lanes:
            if _is_from(lane.a, producers) or _is_from(lane.b, producers) or _is_from(lane.c, producers):
                return True
        return False
    return any([_is_from(lane, producers) for lane in instruction.source_lanes()])


def _is_from(lane: Lane | None, producers: list[Instruction]) -> bool:
    producer = None if lane is None else lane.producer
    return producer is not None and _holds(producers, producer)


def _may_join(first: _Form, later: Instruction) -> bool:
    """The quick tests, which most pairs fail."""
    earlier = first.instruction
    if earlier is later or len(earlier.lanes) != first.width or not _is_near(earlier, later):
        return False
    one, other = earlier.lanes[0].slot, later.lanes[0].slot
    if one is not None and other is not None and one.group is not other.group:
        if len(one.group.slots) + len(other.group.slots) > 4:
            return False
    operand = later.lanes[0].a
    return operand is None or operand.instruction is not earlier


def _is_near(earlier: Instruction, later: Instruction) -> bool:
    """And has room for it."""
    return later.position - earlier.position <= _REACH and len(earlier.lanes) + len(later.lanes) <= 4


def _absorb(first: _Form, later: Instruction) -> None:
    earlier = first.instruction
    for lane in later.lanes:
        lane.instruction = earlier
        earlier.lanes.append(lane)
    first.width = len(earlier.lanes)
    later.lanes = []

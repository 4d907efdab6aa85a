"""Structured SSA over scalar lanes.

A value is a list of lanes, so swizzles, constructors and copies need no instruction. An
instruction computes up to four lanes at once. Constants, inputs, uniforms, negation and absolute
value belong to no instruction: they become operands and operand modifiers.

A lane is defined before its uses, but its definition need not dominate them: a use outside the
defining branch matters only on runs that took the branch.
"""

from __future__ import annotations

from enum import Enum
from typing import Final, TypeAlias

from mypy_extensions import i64

from translator.backend.abi.interface import BufferMember, Element, Interface, Resource
from translator.backend.ir import opcodes as ir
from tree_util import opcodes as op
from tree_util.enums import hashed_by_identity
from tree_util.module import Definition, Rules
from tree_util.opcodes import Opcode
from tree_util.spans import Span
from tree_util.types import DOUBLE_SCALAR, Kind


class Lane:
    """One component: 32 bits, or a double until `split_doubles` makes two words of it."""

    def __init__(self, opcode: Opcode, kind: Kind, number: int) -> None:
        self.opcode = opcode
        self.kind = kind  # what the opcode computes in; for a comparison, its operands' kind
        self.number = number  # unique
        self.key: i64 = 0  # see `LaneIndex`
        # A per-component opcode's operands. A READ has its run-time row in `a`.
        self.a: Lane | None = None
        self.b: Lane | None = None
        self.c: Lane | None = None
        self.instruction: Instruction | None = None
        self.bits = 0  # of a CONSTANT; true is all ones
        self.register: Register | None = None  # that a READ reads, or the output that this is written to
        self.component = 0  # of that register
        self.channel = 0  # which of a lookup's four results this is
        self.resource: Resource | None = None  # of an OBJECT
        self.sources = NO_LANES  # of a PHI: its value on each incoming edge
        self.precision = 0  # the least that it may be held in; see `abi/precisions.py`
        self.is_exact = False  # a `precise` value depends on it; set by `mark_exact`
        self.uses: i64 = 0  # by live code; set by liveness
        self.addend_uses: i64 = 0  # those of them that are additions
        self.slot: Slot | None = None  # set by slotting, unless it is written to an output

    @property
    def result_kind(self) -> Kind:
        result = self.opcode.result
        return self.kind if result is None else result.kind

    @property
    def unmodified(self) -> Lane:
        """This lane without negation and absolute value."""
        lane = self
        while lane.opcode is op.NEGATE or lane.opcode is op.ABS:
            assert lane.a is not None
            lane = lane.a
        return lane

    @property
    def origin(self) -> Lane:
        """The result that reading this lane needs, under its modifiers or as its run-time row.

        Where there is none, it is a lane that belongs to no instruction.
        """
        lane = self
        while lane.instruction is None and lane.a is not None:
            lane = lane.a
        return lane

    @property
    def producer(self) -> Instruction | None:
        """The instruction that must have run before this lane is read."""
        return self.origin.instruction

    @property
    def modifier(self) -> int:
        if self.opcode is op.ABS:
            return ABSOLUTE
        if self.opcode is not op.NEGATE:
            return 0
        if self.kind is not Kind.FLOAT and self.kind is not Kind.DOUBLE:
            return INTEGER_NEGATED
        return NEGATED | ABSOLUTE if self.a is not None and self.a.opcode is op.ABS else NEGATED

    def operand(self, position: int) -> Lane:
        lane = self.a if position == 0 else self.b if position == 1 else self.c
        assert lane is not None
        return lane

    def add_operands_to(self, lanes: list[Lane]) -> None:
        if self.a is not None:
            lanes.append(self.a)
        if self.b is not None:
            lanes.append(self.b)
        if self.c is not None:
            lanes.append(self.c)

    def set_operand(self, position: int, lane: Lane) -> None:
        if position == 0:
            self.a = lane
        elif position == 1:
            self.b = lane
        else:
            self.c = lane


Value: TypeAlias = list[Lane]

NEGATED: Final = 1
ABSOLUTE: Final = 2
INTEGER_NEGATED: Final = 4

# Shared by the many lanes and instructions that have none. Never added to.
NO_LANES: Final[list[Lane]] = []
_NO_OPERANDS: Final[list[list[Lane]]] = []
_NO_ELEMENTS: Final[list[Element]] = []
_NO_RESOURCES: Final[list[Resource]] = []
_NO_BLOCKS: Final[list[CodeBlock]] = []
_NO_IMMEDIATES: Final[list[int]] = []
_NO_LABELS: Final[list[list[int]]] = []
_NO_TENANTS: Final[list[Tenant]] = []


@hashed_by_identity
class Bank(Enum):
    INPUT = 0
    OUTPUT = 1
    UNIFORM = 2
    TABLE = 3  # constant arrays that are indexed at run time
    LOCAL = 4  # an array that is indexed at run time
    SHARED = 5
    COUNTER = 6  # true once a counted loop has run `index` times, or as often as its `member` says


class Memory:
    """A variable that needs addresses."""

    def __init__(self, bank: Bank, size: int, span: Span) -> None:
        self.bank = bank
        self.size = size  # in bytes; a local array's rows take 16 each
        self.stride = 0  # of a shared array, whose addresses are an element and an offset
        self.span = span
        self.stores: list[Instruction] = []
        self.is_used = False  # set by liveness
        self.index = 0  # set by the encoder


class Register:
    """Four components outside the temporaries."""

    def __init__(self, bank: Bank, index: int, number: int) -> None:
        self.bank = bank
        self.index = index  # the row
        self.number = number  # equal for the registers of owners that share one row
        self.vertex = -1  # of an input that each vertex has
        self.moves_vertex = False  # a run-time row is added to `vertex`, not to `index`
        self.reach = _NO_ELEMENTS  # the inputs that a run-time row may turn it into
        # Its owner, by bank.
        self.element: Element | None = None
        self.member: BufferMember | None = None
        self.memory: Memory | None = None


class Descriptor(Resource):
    """One element of a range of model 5.1."""

    def __init__(self, whole: Resource, offset: int, moving: Lane | None) -> None:
        super().__init__(whole.name, whole.type, whole.bank, whole.span)
        self._whole = whole
        self.offset = offset  # from the range's first slot
        self.moving = moving  # the run-time part of the offset, in a temporary
        self.is_non_uniform = False  # that part may differ between the threads of a draw

    @property
    def whole(self) -> Resource:
        return self._whole


class Instruction:
    def __init__(self, opcode: Opcode, kind: Kind, block: CodeBlock, span: Span, number: int) -> None:
        self.opcode = opcode
        self.kind = kind
        self.block = block
        self.span = span
        self.number = number  # unique
        self.lanes: list[Lane] = []  # its results
        self.operands = _NO_OPERANDS  # empty for a per-component opcode, whose lanes hold them
        self.resources = _NO_RESOURCES  # the texture or buffer, then the sampler
        self.register: Register | None = None
        self.immediates = _NO_IMMEDIATES  # a lookup's texel offset, or the components of a write
        self.gather_channel = 0  # the one that a gather reads from each of its four texels
        self.is_clamped = False  # a lookup's last operand is the lowest level that it may read
        self.status_of: Instruction | None = (
            None  # it repeats that lookup, to give a status instead of texels
        )
        self.stream = 0  # of an EMIT or CUT
        self.dimension = 0  # the `Dimension` value of a lookup whose sampler brings its own texture
        self.sampler_type = 0  # of a Direct3D 9 lookup, as its sampler is declared
        self.comparison = 0  # between the two operands of a Direct3D 9 branch
        self.blocks = _NO_BLOCKS  # an IF's two, a LOOP's one, or a SWITCH's
        self.labels = _NO_LABELS  # of a SWITCH: the values that select each block but the last
        self.control: Instruction | None = None  # the IF or LOOP of a PHI, and the LOOP of a jump
        self.has_effect = False  # it is needed even when nothing reads its results
        self.is_negated = False  # it acts when its condition is false
        self.is_static = False  # an IF that reads a Direct3D 9 `b` register
        self.saturates = False
        self.is_live = False
        self.position: i64 = 0  # in the finished code
        self.end = 0  # the position after an IF's or LOOP's blocks

    @property
    def arity(self) -> int:
        """How many operands a per-component instruction has."""
        lane = self.lanes[0]
        return 1 if lane.b is None else 2 if lane.c is None else 3

    @property
    def takes_doubles(self) -> bool:
        return self.kind is Kind.DOUBLE

    @property
    def gives_doubles(self) -> bool:
        """Whether its results are the words of doubles."""
        return self.opcode.result is DOUBLE_SCALAR

    def column(self, position: int) -> Value:
        """One operand of a per-component instruction."""
        return [lane.operand(position) for lane in self.lanes]

    def sources(self) -> list[Value]:
        """The values that it reads, wherever they are kept."""
        if self.opcode.per_component:
            return [self.column(position) for position in range(self.arity)]
        values = self.operands[1:] if self.opcode is ir.COPY else self.operands
        for resource in self.resources:
            if isinstance(resource, Descriptor) and resource.moving is not None:
                values = [*values, [resource.moving]]
        return values

    def source_lanes(self) -> list[Lane]:
        """The lanes of `sources` in one list. A per-component instruction's come result by result."""
        lanes: list[Lane] = []
        if self.opcode.per_component:
            for result in self.lanes:
                result.add_operands_to(lanes)
        else:
            for value in self.sources():
                for lane in value:
                    lanes.append(lane)
        return lanes


class CodeBlock:
    def __init__(self, owner: Instruction | None) -> None:
        self.owner = owner  # its IF or LOOP
        self.instructions: list[Instruction] = []
        self.jumps: list[Instruction] = []  # of a loop's body: every BREAK and CONTINUE of that loop
        self.is_open = True  # a walk in program order is inside it, so its lanes can be reused
        self.start = 0  # positions in the finished code
        self.end = 0


class Tenant:
    """Where a phi, or a source of one, is defined and read. Coalescing compares these."""

    def __init__(self, definition: Instruction) -> None:
        self.definition = definition
        self.reads: list[int] = []  # positions


class Slot:
    """One component of a temporary register, and the lanes that take turns in it."""

    def __init__(self, lane: Lane, group: Group) -> None:
        self.precision = lane.precision
        self.lane: Lane | None = lane  # None once the IR is released
        self.guests = NO_LANES  # the other lanes, which coalescing brings
        self.group = group
        self.tenants = _NO_TENANTS  # one for each lane, if those are phis or their sources
        self.start: i64 = 0  # the positions of its first write and last read
        self.end: i64 = 0
        self.component = 0  # set by allocation
        self.mate: Slot | None = None  # holds the other word of a double; the two take xy or zw
        self.is_high = False  # of those two words
        # Wishes for allocation. Each would save an instruction.
        self.twin: Slot | None = None  # the same component as this, as a move copies one to the other
        self.neighbour: Slot | None = None  # the same register as this, as an instruction was split over them
        self.earlier: Slot | None = None  # set by allocation: one that had its component before it
        lane.slot = self
        group.slots.append(self)

    @property
    def lanes(self) -> Value:
        return [] if self.lane is None else [self.lane, *self.guests]

    @property
    def cell(self) -> int:
        """After allocation, its place among the components of all temporaries."""
        return 4 * self.group.register + self.component

    def pair_with(self, mate: Slot, is_high: bool) -> None:
        self.mate, self.is_high = mate, is_high
        mate.mate, mate.is_high = self, not is_high


class Group:
    """Up to four slots that must share a register, because an instruction reads or writes them together."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.slots: list[Slot] = []
        self.start = 0  # the earliest of its slots'
        self.register = -1  # set by allocation
        self.is_tied = False  # packing leaves its room alone, as it holds a phi or a source of one

    def absorb(self, other: Group) -> None:
        self.is_tied |= other.is_tied
        for slot in other.slots:
            slot.group = self
            self.slots.append(slot)
        other.slots = []


class ShaderIR:
    def __init__(self, entry: Definition, interface: Interface, rules: Rules) -> None:
        self.entry = entry
        self.interface = interface
        self.body = CodeBlock(None)
        self.table: list[Lane] = []  # the constants of Bank.TABLE, four to a row
        self.memories: list[Memory] = []
        # The elements of ranges, by range, offset and the number of the run-time part.
        self.descriptors: dict[tuple[Resource, int, int], Descriptor] = {}
        self.non_uniform: list[Lane] = []  # the results of `NonUniformResourceIndex`
        self.rules = rules
        self.is_exact = False  # no rewrite may change a float result
        self.precise: Value = []  # if there are any, only these values need to be exact
        self.has_low_lanes = False  # some may have a minimum precision
        self.has_wide_lanes = False  # some may be doubles
        self.is_pruned = False  # dead code is gone
        self.has_moves_for_phis = False  # set by the last pass, which removes phis and copies
        self.groups: list[Group] = []  # set by slotting; those that were absorbed have no slots
        self.temps = 0  # set by allocation
        self.numbers = 0  # how many unique numbers have been handed out
        self._instructions: list[Instruction] = []  # live or not

    def new_number(self) -> int:
        self.numbers += 1
        return self.numbers

    def instruction_in(self, block: CodeBlock, opcode: Opcode, kind: Kind, span: Span) -> Instruction:
        """The caller places it among the block's instructions."""
        instruction = Instruction(opcode, kind, block, span, self.new_number())
        self._instructions.append(instruction)
        return instruction

    def new_instruction(self, opcode: Opcode, kind: Kind, beside: Instruction) -> Instruction:
        """An instruction for the block and source position of `beside`. The caller places it."""
        return self.instruction_in(beside.block, opcode, kind, beside.span)

    def new_group(self) -> Group:
        group = Group(self.new_number())
        self.groups.append(group)
        return group

    def release(self) -> None:
        """Cuts the IR's cycles, which frees it in a fraction of the garbage collector's time."""
        for group in self.groups:
            for slot in group.slots:
                slot.lane = None
                slot.guests = NO_LANES
                slot.mate = slot.twin = slot.neighbour = slot.earlier = None
            group.slots.clear()
        nowhere = CodeBlock(None)
        for instruction in self._instructions:
            for lane in instruction.lanes:
                lane.a = lane.b = lane.c = None
                lane.sources = NO_LANES
            instruction.lanes = NO_LANES
            instruction.operands = _NO_OPERANDS
            instruction.blocks = _NO_BLOCKS
            instruction.block = nowhere
            instruction.control = instruction.register = instruction.status_of = None

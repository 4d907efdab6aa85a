"""Where an lvalue is. Each `.field`, `[index]` and swizzle narrows one `Place` in turn."""

from enum import Enum

from mypy_extensions import mypyc_attr

from translator.backend.abi import packing, registers
from translator.backend.abi.interface import BufferMember, Resource
from translator.backend.ir.builder import Builder
from translator.backend.ir.nodes import Lane, Register, Value
from tree_util import opcodes as op
from tree_util.symbols import Variable
from tree_util.types import Kind, Type


class Space(Enum):
    CELLS = 0  # offsets count cells of the state
    UNIFORM = 1  # offsets are bytes, packed as in a constant buffer; a run-time part counts rows
    ROWS = 2  # the same, in a local array or the constant table
    BYTES = 3  # offsets and the run-time part are bytes, tightly packed: buffers and shared memory
    TEXEL = 4  # offsets are channels
    RANGE = 5  # an array of objects or buffers in model 5.1; offsets and the run-time part count slots


class Choice:
    """One of the places that a run-time index may mean, where the space cannot be addressed by one."""

    def __init__(self, condition: Lane, offsets: list[int]) -> None:
        self.condition = condition
        self.offsets = offsets  # of each component


@mypyc_attr(acyclic=True)
class Place:
    def __init__(self, space: Space, type: Type, offset: int) -> None:
        self.space = space
        self.type = type
        self.offset = offset
        self.moving: Lane | None = None  # the run-time part of the offset
        self.transposed = False
        self.is_precise = False
        self.in_registers = False  # a uniform that is laid out for Direct3D 9
        self.choices: list[Choice] | None = None  # once set, it stands in for `offset`
        self.variable: Variable | None = None
        self.component = 0  # its first component in the variable; -1 after a run-time index
        self.member: BufferMember | None = None
        self.register: Register | None = None  # of ROWS, and of shared memory
        self.resource: Resource | None = None  # in UNIFORM, the element of a range that it lies in
        self.address: Value = []  # a texel's coordinate, or a structured buffer's element

    @property
    def element_size(self) -> int:
        """Of a whole array in shared memory, whose offsets run on across its elements; otherwise 0."""
        memory = None if self.register is None or self.address else self.register.memory
        return 0 if memory is None else memory.stride

    @property
    def _is_flat(self) -> bool:
        """Whether offsets count components, with no packing."""
        return self.space is Space.CELLS or self.space is Space.TEXEL

    def offsets(self) -> list[int]:
        if self._is_flat:
            return list(range(self.offset, self.offset + self.type.components))
        if self.in_registers:
            relative = registers.component_offsets(self.type, self.transposed)
        else:
            relative = packing.component_offsets(self.type, self.transposed, self.space is Space.BYTES)
        return [-1 if offset < 0 else self.offset + offset for offset in relative]

    def spelled_out(self, b: Builder) -> list[Choice]:
        if self.choices is None:
            b.spend(self.type.components)
            self.choices = [Choice(b.true, self.offsets())]
        return self.choices

    def take_field(self, position: int) -> None:
        struct = self.type
        member = struct.members[position]
        self.is_precise |= member.qualifiers.precise
        if self.choices is None and not self._is_flat:
            if self.in_registers:
                self.offset += registers.member_offsets(struct)[position]
            else:
                self.offset += packing.member_offsets(struct, self.space is Space.BYTES)[position]
            self.transposed = member.qualifiers.transposed
        self._narrow(member.type, struct.offsets[position])

    def take_element(self, b: Builder, index: int) -> None:
        element = self.type.element
        if self.choices is None and not self._is_flat:
            if self.type.is_array:
                self.offset += index * self._stride()
            else:
                self.spelled_out(b)
        self._narrow(element, index * element.components)

    def take_lanes(self, b: Builder, type: Type, lanes: list[int]) -> None:
        for choice in self.spelled_out(b):
            offsets = choice.offsets
            choice.offsets = [offsets[lane] for lane in lanes]
        self.type = type

    @property
    def is_addressable(self) -> bool:
        """Whether its elements lie a fixed stride apart that a run-time offset can cover."""
        if self.choices is not None or self._is_flat:
            return False
        if self.type.is_vector:
            return self.space is Space.BYTES
        return self.type.is_array or not self.transposed

    def move_by(self, b: Builder, index: Lane) -> None:
        stride = self._stride() if self.space is Space.BYTES else self._stride() // 16
        distance = b.scalar(op.MULTIPLY, index, b.integer(stride), Kind.INT)
        self.moving = distance if self.moving is None else b.scalar(op.ADD, self.moving, distance, Kind.INT)
        self.type = self.type.element
        self.component = -1

    def choose_by(self, b: Builder, index: Lane) -> None:
        size = self.type.element.components
        tests = b.binary(op.EQUAL, [index], [b.integer(i) for i in range(self.type.length)], Kind.INT)
        choices: list[Choice] = []
        for choice in self.spelled_out(b):
            b.spend(len(choice.offsets))
            for i, condition in enumerate(b.binary(op.AND, tests, [choice.condition], Kind.BOOL)):
                choices.append(Choice(condition, choice.offsets[i * size : (i + 1) * size]))
        self.choices = choices
        self.type = self.type.element
        self.component = -1

    def _stride(self) -> int:
        tight = self.space is Space.BYTES
        if self.type.is_array and self.in_registers:
            return packing.ROW * registers.register_count(self.type.element, self.transposed)
        if self.type.is_array:
            return packing.array_stride(self.type.element, self.transposed, tight)
        size = packing.size_of(self.type.element, False)
        return size if tight else packing.round_to_row(size)

    def _narrow(self, type: Type, first: int) -> None:
        if self.choices is not None:
            for choice in self.choices:
                choice.offsets = choice.offsets[first : first + type.components]
        elif self._is_flat:
            self.offset += first
        if self.component >= 0:
            self.component += first
        self.type = type

"""Structured SSA over scalar lanes.

A value is a list of lanes, so swizzles, constructors and copies need no instruction. An
instruction computes up to four lanes at once. Constants, inputs, uniforms, negation and absolute
value belong to no instruction: they become operands and operand modifiers.
"""

from __future__ import annotations

from typing import Final

from translator.layout.records import BufferMember, Element, Resource
from tree_util.opcodes import Opcode
from tree_util.spans import Span
from tree_util.types import Kind


class Lane:
    """One 32-bit value."""

    def __init__(self, opcode: Opcode, kind: Kind, number: int) -> None:
        self.opcode = opcode
        self.kind = kind  # what the opcode computes in; for a comparison, its operands' kind
        self.number = number  # unique, and higher than its operands'
        # A per-component opcode's operands. A register read has its run-time index in `a`.
        self.a: Lane | None = None
        self.b: Lane | None = None
        self.c: Lane | None = None
        self.instruction: Instruction | None = None
        self.bits = 0  # of a constant
        self.register: Register | None = None  # of a read
        self.component = 0  # of that register, or of the result of a fetch
        self.sources: list[Lane] = NO_LANES  # of a phi: its value on each incoming edge
        self.uses = 0  # by live code; set by liveness


NO_LANES: Final[list[Lane]] = []


class Register:
    """Four components outside the temporaries: an input, an output or a row of constants."""

    def __init__(self, number: int, index: int, owner: Element | BufferMember | Memory) -> None:
        self.number = number  # unique; equal for the owners that share one hardware register
        self.index = index
        self.owner = owner


class Memory:
    """An array that needs addresses: indexed at run time, constant, or shared by a thread group."""

    def __init__(self, rows: int, width: int, span: Span) -> None:
        self.rows = rows
        self.width = width
        self.span = span


class Instruction:
    def __init__(self, opcode: Opcode, kind: Kind, block: Block, span: Span) -> None:
        self.opcode = opcode
        self.kind = kind
        self.block = block
        self.span = span
        self.lanes: list[Lane] = []  # its results
        self.operands: list[list[Lane]] = []  # empty for a per-component opcode, whose lanes hold them
        self.resources: list[Resource] = []
        self.blocks: list[Block] = []  # of an `if`, `loop` or `switch`


class Block:
    def __init__(self, parent: Block | None) -> None:
        self.parent = parent
        self.instructions: list[Instruction] = []

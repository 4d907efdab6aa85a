"""Reorders straight-line code, for a shader that needs too many registers or phases as written.

Each instruction is put just before its first user, so that few values wait in registers. Where the
order of dependent lookups is limited, the lookups of each order run together, before anything that
only their results need.
"""

from translator.backend.ir import opcodes as ir
from translator.backend.ir.nodes import Block, Instruction, Lane
from translator.backend.sm2.capabilities import Capabilities
from translator.backend.sm2.shaping import flatten


def schedule(block: Block, target: Capabilities) -> None:
    for instruction in block.instructions:
        for inner in instruction.blocks:
            schedule(inner, target)
    scheduler = _Scheduler(block)
    if target.has_phases:
        for lookup in _lookups_by_order(block):
            scheduler.place(lookup)
    for instruction in block.instructions:
        if not _is_movable(instruction) or instruction.lanes[0].register is not None:
            if instruction.opcode is ir.BREAK:
                scheduler.place_rest(instruction)
            scheduler.place(instruction)
    scheduler.place_rest(None)
    block.instructions = scheduler.code


def _is_movable(instruction: Instruction) -> bool:
    return len(instruction.lanes) > 0 and instruction.opcode is not ir.PHI


def _producers_of(instruction: Instruction) -> list[Instruction]:
    """Also those that the blocks inside it read."""
    producers: list[Instruction] = []
    users = [instruction]
    for inner in instruction.blocks:
        flatten(inner, users)
    for user in users:
        lanes: list[Lane | None] = []
        for operand in user.operands[1:] if user.opcode is ir.COPY else user.operands:
            lanes += operand
        if user.opcode.per_component:
            for result in user.lanes:
                lanes += [result.a, result.b, result.c]
        for lane in lanes:
            while lane is not None and lane.instruction is None:
                lane = lane.a
            if lane is not None and lane.instruction is not None:
                producers.append(lane.instruction)
    return producers


def _lookups_by_order(block: Block) -> list[Instruction]:
    orders: dict[Instruction, int] = {}
    lookups: dict[int, list[Instruction]] = {}
    for instruction in block.instructions:
        order = max([orders[producer] for producer in _producers_of(instruction)], default=0)
        if instruction.resources or instruction.opcode is ir.DISCARD:
            lookups.setdefault(order, []).append(instruction)
            order += 1
        orders[instruction] = order
    return [lookup for order in sorted(lookups) for lookup in lookups[order]]


class _Scheduler:
    def __init__(self, block: Block) -> None:
        self.code: list[Instruction] = []
        self._block = block
        self._positions = {instruction: i for i, instruction in enumerate(block.instructions)}
        self._waiting = set(block.instructions)

    def place(self, root: Instruction) -> None:
        """After the producers that are still waiting, earliest first, without recursion."""
        stack = [root]
        while stack:
            instruction = stack[-1]
            if instruction not in self._waiting:
                stack.pop()
                continue
            producers = [each for each in _producers_of(instruction) if each in self._waiting]
            if producers:
                stack += sorted(set(producers), key=self._lateness)
            else:
                self._waiting.remove(instruction)
                self.code.append(stack.pop())

    def place_rest(self, end: Instruction | None) -> None:
        """What only later blocks read."""
        for instruction in self._block.instructions:
            if instruction is end:
                break
            self.place(instruction)

    def _lateness(self, instruction: Instruction) -> int:
        return -self._positions[instruction]

"""Branches and loops: builds their blocks, and the phis or selects that merge the state after them."""

from typing import Final

from translator.backend.abi.precisions import FULL
from translator.backend.ir import opcodes as ir
from translator.backend.ir.builder import Builder
from translator.backend.ir.nodes import CodeBlock, Instruction, Lane, Value
from translator.backend.lower.state import Mark, State
from translator.base.refusals import Obstacle, Refusal
from tree_util import opcodes as op
from tree_util.nodes import Hint
from tree_util.opcodes import Opcode
from tree_util.types import Kind

# A branch whose two sides cost no more than this is run both ways. A scalar instruction costs 1
# and a vector 2, since scalars from several branches often pack into one.
_FLATTEN_COST: Final = 24
_LOOKUP_COST: Final = 16
_UNFLATTENABLE: Final = 1 << 30


class Branch:
    def __init__(self, instruction: Instruction, condition: Lane, mark: Mark) -> None:
        self.instruction = instruction
        self.condition = condition
        self.mark = mark
        self.then_changes: dict[int, Lane] = {}
        self.then_jumps = False
        self.ends_shader = False  # one side returns from the entry point, and the other is the rest of it


class Choice:
    """A SWITCH, whose cases neither fall through nor jump."""

    def __init__(self, instruction: Instruction, mark: Mark) -> None:
        self.instruction = instruction
        self.mark = mark
        self.changes: list[dict[int, Lane]] = []  # by each finished case


class Cycle:
    """A loop that stays a loop."""

    def __init__(self, instruction: Instruction, mark: Mark) -> None:
        self.instruction = instruction
        self.mark = mark
        self.cells: list[int] = []  # those that the body writes
        self.phis: Value = []  # their lanes at the top of the body
        self.exits: list[Instruction] = []  # the COPY before each `break`
        self.exit_changes: list[dict[int, Lane]] = []


class Flow:
    def __init__(self, builder: Builder, state: State) -> None:
        self.b = builder
        self.state = state
        self.has_jumped = False  # the current block has ended in a BREAK or CONTINUE
        self.depth = 0  # open branches and loops
        self.loop_depth = 0

    def begin_if(self, condition: Lane) -> Branch:
        instruction = self.b.append(ir.IF)
        _set_condition(instruction, condition)
        instruction.blocks = [CodeBlock(instruction), CodeBlock(instruction)]
        self.b.enter(instruction.blocks[0])
        self.depth += 1
        return Branch(instruction, condition, self.state.mark())

    def begin_else(self, branch: Branch) -> None:
        branch.then_changes = self._leave_side(branch)
        branch.then_jumps = self.has_jumped
        self.has_jumped = False
        self.b.enter(branch.instruction.blocks[1])

    def end_if(self, branch: Branch, hint: Hint = Hint.NONE) -> None:
        instruction = branch.instruction
        if self.b.block is instruction.blocks[0]:
            self.begin_else(branch)
        then, otherwise = branch.then_changes, self._leave_side(branch)
        self.b.enter(instruction.block)
        self.depth -= 1
        self.b.spend(len(then) + len(otherwise))
        instruction.is_static = self.b.target.has_typed_registers and self._is_static(branch, hint)
        if branch.then_jumps or self.has_jumped:
            for cell, lane in (otherwise if branch.then_jumps else then).items():
                self.state.set(cell, lane)
            self.has_jumped = branch.then_jumps and self.has_jumped
            return
        cells = list(then)
        for cell in otherwise:
            if cell not in then:
                cells.append(cell)
        cells.sort()
        if self._should_flatten(instruction, hint):
            self._flatten(branch)
            self._select(branch.condition, cells, then, otherwise)
        else:
            self._merge_branch(branch, cells, then, otherwise)

    def begin_switch(self, selector: Lane, labels: list[list[int]]) -> Choice:
        instruction = self.b.append(ir.SWITCH, Kind.UINT)
        instruction.operands, instruction.labels = [[selector]], labels
        instruction.blocks = [CodeBlock(instruction) for _ in range(len(labels) + 1)]
        self.depth += 1
        return Choice(instruction, self.state.mark())

    def begin_case(self, choice: Choice) -> None:
        self.b.enter(choice.instruction.blocks[len(choice.changes)])

    def end_case(self, choice: Choice) -> None:
        choice.changes.append(self.state.changes_since(choice.mark))
        self.state.undo(choice.mark)
        self.b.block.is_open = False

    def end_switch(self, choice: Choice) -> None:
        b, instruction = self.b, choice.instruction
        copies: list[Instruction] = []
        for block in instruction.blocks:
            b.enter(block)
            copies.append(b.append(ir.COPY))
        b.enter(instruction.block)
        self.depth -= 1
        self._merge_edges(instruction, choice.changes, copies)

    def discard(self, condition: Lane) -> None:
        if condition is not self.b.false:
            _set_condition(self.b.effect(ir.DISCARD, []), condition)

    def begin_loop(self, cells: list[int]) -> Cycle:
        entry = self.b.append(ir.COPY)
        instruction = self.b.append(ir.LOOP)
        instruction.blocks = [CodeBlock(instruction)]
        self.b.enter(instruction.blocks[0])
        self.depth += 1
        self.loop_depth += 1
        cycle = Cycle(instruction, self.state.mark())
        initial = [self.state.lanes[cell] for cell in cells]
        cycle.cells = cells
        cycle.phis = self._make_phis(instruction, cells, [initial], [entry])
        return cycle

    def repeat(self, cycle: Cycle, is_last: bool) -> None:
        """Go back to the top of the loop. At the end of its body that takes no instruction."""
        values = [self.state.lanes[cell] for cell in cycle.cells]
        self.b.spend(len(values))
        for i in range(len(values)):
            cycle.phis[i].sources.append(values[i])
        self.b.append(ir.COPY).operands = [cycle.phis, values]
        if not is_last:
            self._jump(ir.CONTINUE, cycle)

    def leave(self, cycle: Cycle) -> None:
        changes = self.state.changes_since(cycle.mark)
        self.b.spend(len(changes))
        cycle.exit_changes.append(changes)
        copy = self.b.append(ir.COPY)
        copy.operands = [[], []]
        cycle.exits.append(copy)
        self._jump(ir.BREAK, cycle)

    def end_loop(self, cycle: Cycle) -> None:
        if not cycle.exits:
            raise Refusal(Obstacle.UNSUPPORTED, "this loop never ends", cycle.instruction.span)
        self.state.undo(cycle.mark)
        self.b.block.is_open = False
        self.b.enter(cycle.instruction.block)
        self.depth -= 1
        self.loop_depth -= 1
        self.has_jumped = False
        self._merge_edges(cycle.instruction, cycle.exit_changes, cycle.exits)

    def _merge_edges(
        self, control: Instruction, edge_changes: list[dict[int, Lane]], copies: list[Instruction]
    ) -> None:
        cells: list[int] = []
        edges: list[Value] = [[] for _ in copies]
        for cell in sorted({cell for changes in edge_changes for cell in changes}):
            before = self.state.lanes[cell]
            lanes = [changes.get(cell, before) for changes in edge_changes]
            only = self._only_lane(lanes)
            # The loop's own phi gets a new name outside it, so that its register is free for the
            # next iteration's value once the body has read it.
            if only is not None and only.opcode is not ir.PHI:
                self.state.set(cell, only)
                continue
            cells.append(cell)
            for i in range(len(lanes)):
                edges[i].append(lanes[i])
        self._make_phis(control, cells, edges, copies)

    def _jump(self, opcode: Opcode, cycle: Cycle) -> None:
        jump = self.b.append(opcode)
        jump.control = cycle.instruction
        self.b.effects += 1
        cycle.instruction.blocks[0].jumps.append(jump)
        self.has_jumped = True

    def _leave_side(self, branch: Branch) -> dict[int, Lane]:
        changes = self.state.changes_since(branch.mark)
        self.state.undo(branch.mark)
        self.b.block.is_open = False
        return changes

    def _only_lane(self, lanes: Value) -> Lane | None:
        only = self.b.undefined
        for lane in lanes:
            if only is self.b.undefined:
                only = lane
            elif lane is not only and lane is not self.b.undefined:
                return None
        return only

    def _first_defined(self, lanes: Value) -> Lane:
        for lane in lanes:
            if lane is not self.b.undefined:
                return lane
        return self.b.undefined

    def _is_static(self, branch: Branch, hint: Hint) -> bool:
        target, instruction = self.b.target, branch.instruction
        condition = instruction.operands[0][0]
        if target.is_static(condition):
            return True
        if hint is Hint.FLATTEN or not (
            self.b.shader.rules.chooses_boolean_registers and target.may_be_static(condition)
        ):
            return False
        from translator.backend.lower.static_branches import is_worth_keeping  # late: only Direct3D 9's

        return hint is Hint.BRANCH or branch.ends_shader or is_worth_keeping(instruction, target.has_branches)

    def _should_flatten(self, instruction: Instruction, hint: Hint) -> bool:
        cost = _cost_of(instruction.blocks[0]) + _cost_of(instruction.blocks[1])
        target = self.b.target
        is_static = instruction.is_static
        if hint is Hint.FLATTEN or not (target.has_branches or is_static) or self.depth >= target.max_nesting:
            return cost < _UNFLATTENABLE
        if is_static:
            return False
        return cost <= (
            0 if hint is Hint.BRANCH or hint is Hint.FORCECASE or not target.has_select else _FLATTEN_COST
        )

    def _flatten(self, branch: Branch) -> None:
        b = self.b
        parent = b.block
        parent.instructions.pop()
        for block in branch.instruction.blocks:
            block.owner = None  # the IF is gone, so nothing can be hoisted ahead of it
        for side, block in enumerate(branch.instruction.blocks):
            b.spend(len(block.instructions))
            for instruction in block.instructions:
                if instruction.opcode is ir.DISCARD:
                    own = instruction.operands[0][0]
                    taken = b.invert(branch.condition) if side else branch.condition
                    own = b.invert(own) if instruction.is_negated else own
                    self.discard(b.scalar(op.AND, taken, own, Kind.BOOL))
                else:
                    instruction.block = parent
                    parent.instructions.append(instruction)
        b.start_vector()

    def _select(
        self, condition: Lane, cells: list[int], then: dict[int, Lane], otherwise: dict[int, Lane]
    ) -> None:
        state = self.state
        vector = -1
        for cell in cells:
            if state.vector_of(cell) != vector:
                vector = state.vector_of(cell)
                self.b.start_vector()
                self.b.compute_in(state.precisions.get(cell, FULL))
            before = state.lanes[cell]
            state.set(
                cell, self.b.select_lane(condition, then.get(cell, before), otherwise.get(cell, before))
            )
        self.b.precision = FULL

    def _merge_branch(
        self, branch: Branch, cells: list[int], then: dict[int, Lane], otherwise: dict[int, Lane]
    ) -> None:
        b = self.b
        merged: list[int] = []
        edges: list[Value] = [[], []]
        flags: list[int] = []
        for cell in cells:
            before = self.state.lanes[cell]
            first, second = then.get(cell, before), otherwise.get(cell, before)
            if first is second or first is b.undefined or second is b.undefined:
                self.state.set(cell, second if first is b.undefined else first)
            elif (first is b.true and second is b.false) or (first is b.false and second is b.true):
                flags.append(cell)
            else:
                merged.append(cell)
                edges[0].append(first)
                edges[1].append(second)
        if merged:
            parent = b.block
            copies: list[Instruction] = []
            for block in branch.instruction.blocks:
                b.enter(block)
                copies.append(b.append(ir.COPY))
            b.enter(parent)
            self._make_phis(branch.instruction, merged, edges, copies)
        self._select(branch.condition, flags, then, otherwise)

    def _make_phis(
        self, control: Instruction, cells: list[int], edges: list[Value], copies: list[Instruction]
    ) -> Value:
        """Give each cell a phi of its lane on every edge, which that edge's copy sets."""
        self.b.spend(len(cells) * len(edges))
        phis: Value = []
        instruction = control
        vector = -1
        for i in range(len(cells)):
            sources = [edge[i] for edge in edges]
            kind = self._first_defined(sources).result_kind
            if self.state.vector_of(cells[i]) != vector:
                vector = self.state.vector_of(cells[i])
                instruction = self.b.append(ir.PHI, kind)
                instruction.control = control
            phi = Lane(ir.PHI, kind, self.b.shader.new_number())
            phi.instruction = instruction
            phi.sources = sources
            if self.state.precisions.get(cells[i], FULL):
                self.b.lower_precision([phi], self.state.precisions[cells[i]])
            instruction.lanes.append(phi)
            phis.append(phi)
            self.state.set(cells[i], phi)
        for i in range(len(copies)):
            copies[i].operands = [phis, edges[i]]
        return phis


def _set_condition(instruction: Instruction, condition: Lane) -> None:
    instruction.is_negated = condition.opcode is op.NOT
    instruction.operands = [[condition.operand(0) if instruction.is_negated else condition]]


def _cost_of(block: CodeBlock) -> int:
    cost = 0
    for instruction in block.instructions:
        opcode = instruction.opcode
        if instruction.blocks or opcode is ir.STORE or (instruction.has_effect and opcode is not ir.DISCARD):
            return _UNFLATTENABLE
        cost += _LOOKUP_COST if instruction.resources else 1 if len(instruction.lanes) < 2 else 2
    return cost

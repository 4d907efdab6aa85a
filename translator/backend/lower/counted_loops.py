"""Loops for Direct3D 9, where each has a count of at most 255 and `break` is not always allowed.

A counted loop opens with a branch on a COUNTER register, which is its only exit. Leaving it early
sets a flag, as in an unrolled loop, and the remaining trips do nothing.
"""

from typing import Final

from translator.backend.ir.nodes import Bank, Register
from translator.backend.lower.effects import Effects
from translator.backend.lower.flow import Cycle
from translator.backend.lower.loops import MAX_UNROLLED_TRIPS, LoopLowering
from translator.backend.lower.statements import Frame
from tree_util import features as feature
from tree_util.loops import count_trips, nested_counts, read_header
from tree_util.nodes import Hint, Loop, Symbol
from tree_util.spans import SourceError
from tree_util.types import Kind

MAX_COUNT: Final = 255
MAX_TRIPS: Final = MAX_COUNT * MAX_COUNT  # of two loops, one inside the other
_TRIPS_PER_STEP: Final = 32


class CountedLoopLowering(LoopLowering):
    def _unroll_or_keep(self, node: Loop, body: Effects, header: Effects) -> bool:
        room = self.b.target.max_loop_nesting - self.flow.loop_depth
        must = node.hint is Hint.UNROLL or body.indexes_objects or room == 0
        limit = node.unroll_limit or MAX_UNROLLED_TRIPS
        trips = self._count_trips(node, body, header, limit) if header.written else None
        count = len(trips or [])
        if self.outran_limit:  # too long to run here, but its header may tell
            count = count_trips(node, MAX_TRIPS)
            self.b.spend((count or MAX_TRIPS) // _TRIPS_PER_STEP)
        is_long = self.outran_limit and not count
        if trips is not None and (must or self._prefers_unrolling(node, body, len(trips), room)):
            self._unroll_counted(node, trips)
        elif must or (self.outran_limit and room == 1):
            self._unroll_nested(node, limit)
        elif is_long and not node.body.features & (feature.BREAK | feature.RETURN):
            message = f"this loop may run over {MAX_TRIPS:,} times, which is more than Direct3D 9 can count"
            raise SourceError(message, node.span, 3511)
        else:
            header.include(body)
            return self._keep_any(node, header, MAX_TRIPS if is_long else count, is_long)
        return False

    def _prefers_unrolling(self, node: Loop, body: Effects, trips: int, room: int) -> bool:
        if trips < 2 or (trips > MAX_COUNT and room == 1):
            return True
        target = self.b.target
        size = target.unrolled_size_with_indices if body.indexes_arrays else target.unrolled_size
        return node.hint is not Hint.LOOP and trips * (body.size + 1) <= size

    def _keep_any(self, node: Loop, effects: Effects, trips: int, is_long: bool) -> bool:
        """`trips` is 0 when it is not known. Gives whether the loop is left by real jumps."""
        may_break = self.b.target.has_break and not effects.takes_gradients
        returns = node.features & feature.RETURN != 0
        if returns and self._is_in_breaking_loop():
            if trips > MAX_COUNT:
                message = f"a loop of over {MAX_COUNT} iterations cannot return from inside another loop"
                raise SourceError(message, node.span, 3511)
            self._keep(node, effects)
            return True
        uniform = None if trips else self._uniform_count(node)
        breaks = node.body.features & feature.BREAK != 0 and not returns
        if uniform is not None:
            self._repeat(node, effects, [uniform], False)
        elif may_break and (not trips or (breaks and trips <= MAX_COUNT)):
            self._keep(node, effects)
            return True
        elif not trips and not self.b.target.has_break:
            self._unroll_nested(node, MAX_UNROLLED_TRIPS)
        else:
            counts = nested_counts(trips or MAX_COUNT, MAX_COUNT)
            is_exact = not is_long and trips == (counts[0] * counts[1] if len(counts) > 1 else counts[0])
            counters = [Register(Bank.COUNTER, count, self.b.shader.new_number()) for count in counts]
            self._repeat(node, effects, counters, not is_exact)
        return False

    def _is_in_breaking_loop(self) -> bool:
        frame: Frame | None = self.frame
        while frame is not None and frame.cycle is None:
            frame = frame.outer
        return frame is not None

    def _uniform_count(self, node: Loop) -> Register | None:
        """For `for (int i = 0; i < n; i++)`, where `n` is an integer uniform that the hardware can count."""
        header = read_header(node)
        if header is None or header.start != 0 or not header.counts_up:
            return None
        bound = header.bound
        if not isinstance(bound, Symbol) or header.counter in self._scanner.of_body(node).written:
            return None
        member = self.b.shader.interface.members.get(bound.variable)
        if member is None or bound.variable in self.variables.cells:
            return None
        if not bound.type.is_scalar or bound.type.kind is not Kind.INT:
            return None
        register = Register(Bank.COUNTER, 0, self.b.shader.new_number())
        register.member = member
        return register

    def _repeat(self, node: Loop, effects: Effects, counters: list[Register], tests: bool) -> None:
        """With `tests`, the condition may end the loop before its count does."""
        flow = self.flow
        cells = self._carried_cells(node, effects, tests)
        objects = self._objects_in(cells)
        self.b.span = node.span
        cycles: list[Cycle] = []
        for counter in counters:
            cycles.append(flow.begin_loop([cell for cell in cells if cell not in objects]))
            expiry = flow.begin_if(self.b.read(counter, 0, Kind.BOOL))
            flow.leave(cycles[-1])
            flow.end_if(expiry)
        guard = self.begin_guard()
        if tests and node.tests_first:
            self.jump_if(self.b.invert(self._test(node)), self.frame)
        if not self.has_left():
            inner = self.begin_guard()
            self._run_body(node)
            if tests and not node.tests_first and not self.has_left():
                last = self.begin_guard()
                self.jump_if(self.b.invert(self._test(node)), self.frame)
                self.end_guard(last)
            self.end_guard(inner)
        self.end_guard(guard)
        self._check_unchanged(objects, node)
        for cycle in reversed(cycles):
            flow.repeat(cycle, True)
            flow.end_loop(cycle)

    def _carried_cells(self, node: Loop, effects: Effects, tests: bool) -> list[int]:
        cells = self._written_cells(effects)
        if node.features & feature.RETURN:
            frame: Frame | None = self.frame
            while frame is not None:
                cells.append(frame.flag)
                frame = frame.outer
            for cell in self.result_cells():
                cells.append(cell)
                if self.state.lanes[cell] is self.b.undefined:  # the validator refuses to read it
                    self.state.set(cell, self.b.false)
        elif tests or node.body.features & feature.BREAK:
            cells.append(self.frame.flag)
        return cells

    def _lower_discard(self) -> None:
        """Every loop ends by itself, so a discarded pixel need not leave one."""
        self.flow.discard(self.b.true)

"""Assigns registers and components to the groups, in order of their first writes (linear scan)."""

from typing import Final

from mypy_extensions import i64

from translator.backend.ir.nodes import Group, ShaderIR, Slot

# Every group tries this many registers from the first. Past them it tries a few in rotation, which
# keeps the time linear when thousands of values are live.
_ALWAYS_TRIED: Final = 48
_PROBES: Final = 16


def allocate_registers(shader: ShaderIR) -> None:
    groups = [group for group in shader.groups if group.slots]
    if not shader.has_low_lanes:
        shader.temps = _allocate(groups, True)
        return
    # A register never mixes precisions: Direct3D 11.3 functional specification, 7.20.3.7.
    by_precision: dict[int, list[Group]] = {}
    for group in groups:
        by_precision.setdefault(group.slots[0].precision, []).append(group)
    for alike in by_precision.values():
        count = _allocate(alike, False)  # a wish may name a register of another precision
        for group in alike:
            group.register += shader.temps
        shader.temps += count


def _allocate(groups: list[Group], grants_wishes: bool) -> int:
    """Gives how many registers they take."""
    order: list[int] = []
    for i, group in enumerate(groups):
        group.start = group.slots[0].start
        for slot in group.slots:
            group.start = min(group.start, slot.start)
        order.append(group.start * len(groups) + i)
    order.sort()
    registers = _RegisterFile(grants_wishes)
    for key in order:
        registers.place(groups[key % len(groups)])
    return registers.count


class _RegisterFile:
    def __init__(self, grants_wishes: bool) -> None:
        self._grants_wishes = grants_wishes
        self.count = 0
        self._last: list[Slot | None] = []  # placed in each component, four to a register
        self._cursor = 0

    def place(self, group: Group) -> None:
        for slot in group.slots:
            wished = slot.twin or slot.neighbour
            register: i64 = -1 if wished is None else wished.group.register
            if register >= 0 and self._grants_wishes and self._fit(group, register, 0, 0, True):
                return
        start: i64 = group.slots[0].start  # while all its slots are in use
        end: i64 = group.slots[0].end
        for slot in group.slots:
            start, end = max(start, slot.start), min(end, slot.end)
        room: i64 = 4 - len(group.slots)
        last = self._last
        for register in range(i64(min(self.count, _ALWAYS_TRIED))):
            # Most registers are plainly too full, which the last slot in each component shows.
            taken: i64 = 0
            count: i64 = 0
            for component in range(i64(4)):
                holder = last[4 * register + component]
                if holder is not None and holder.end > start and holder.start < end:
                    taken |= 1 << component
                    count += 1
            if count <= room and self._fit(group, register, 0, taken, False):
                return
        others = self.count - _ALWAYS_TRIED
        for _ in range(min(others, _PROBES)):
            if self._fit(group, _ALWAYS_TRIED + self._cursor % others, 0, 0, False):
                return
            self._cursor = (self._cursor + 1) % others
        self._cursor = max(others, 0)
        self.count += 1
        self._last += [None, None, None, None]
        self._fit(group, self.count - 1, 0, 0, False)

    def _fit(self, group: Group, register: i64, first: i64, taken: i64, keeps_twins: bool) -> bool:
        """Place the group's slots from `first` on, outside the components in the mask `taken`."""
        if first == len(group.slots):
            group.register = register
            return True
        slot = group.slots[first]
        twin = slot.twin if keeps_twins else None
        for component in range(i64(4)):
            if twin is not None and twin.group.register == register and twin.component != component:
                continue
            if taken >> component & 1 or (slot.mate is not None and not _suits_mate(slot, component, first)):
                continue
            last = self._last[4 * register + component]
            slot.component = component
            if _is_free(last, slot, group.start) and self._fit(
                group, register, first + 1, taken | 1 << component, keeps_twins
            ):
                slot.earlier = last
                self._last[4 * register + component] = slot
                return True
        return False


def _suits_mate(slot: Slot, component: int, placed: int) -> bool:
    """Whether a double's word may go in `component`, when the group's first `placed` slots have theirs."""
    mate = slot.mate
    assert mate is not None
    if slot.group.slots.index(mate) < placed:
        return component == mate.component ^ 1
    return component % 2 == int(slot.is_high)


def _is_free(holder: Slot | None, slot: Slot, now: int) -> bool:
    """An instruction reads before it writes, so one slot may start where another ends.

    The component's holders that have ended by `now` are dropped from its chain.
    """
    while holder is not None:
        if holder.start < slot.end and slot.start < holder.end:
            return False
        earlier = holder.earlier
        while earlier is not None and earlier.end <= now:
            earlier = holder.earlier = earlier.earlier
        holder = earlier
    return True

"""One cell per component of each variable, with a journal to undo a branch's writes."""

from translator.backend.ir import opcodes as ir
from translator.backend.ir.nodes import Lane, Value


class Mark:
    """A point to go back to. Cells made after it keep their lanes: they had none before."""

    def __init__(self, entries: int, cells: int) -> None:
        self.entries = entries
        self.cells = cells


class State:
    def __init__(self) -> None:
        self.lanes: list[Lane] = []
        self._components: list[int] = []  # each cell's place in its vector
        self.precisions: dict[int, int] = {}  # of the cells whose type has a minimum one
        self.unset: set[Lane] = set()  # what cells hold until they are first written
        self.has_read_unset = False
        self._written: list[int] = []
        self._overwritten: list[Lane] = []

    def allocate(self, value: Value, width: int = 4) -> int:
        """New cells that hold `value`, in vectors of `width`. Gives the first."""
        first = len(self.lanes)
        component = 0
        for lane in value:
            self.lanes.append(lane)
            self._components.append(component)
            component = component + 1 if component + 1 < width else 0
        return first

    def vector_of(self, cell: int) -> int:
        """The first cell of its vector."""
        return cell - self._components[cell]

    def read(self, first: int, count: int) -> Value:
        value = self.lanes[first : first + count]
        if self.unset and not self.has_read_unset:
            for lane in value:
                if lane.opcode is ir.CONSTANT and lane in self.unset:
                    self.has_read_unset = True
        return value

    def set(self, cell: int, lane: Lane) -> None:
        old = self.lanes[cell]
        if old is not lane:
            self._written.append(cell)
            self._overwritten.append(old)
            self.lanes[cell] = lane

    def set_all(self, first: int, value: Value) -> None:
        for i in range(len(value)):
            self.set(first + i, value[i])

    def mark(self) -> Mark:
        return Mark(len(self._written), len(self.lanes))

    def changes_since(self, mark: Mark) -> dict[int, Lane]:
        changes: dict[int, Lane] = {}
        for i in range(mark.entries, len(self._written)):
            cell = self._written[i]
            if cell < mark.cells:
                changes[cell] = self.lanes[cell]
        return changes

    def undo(self, mark: Mark) -> None:
        while len(self._written) > mark.entries:
            cell = self._written.pop()
            old = self._overwritten.pop()
            if cell < mark.cells:
                self.lanes[cell] = old

"""Refuses recursion, chains of calls that are too long, and calls of functions that have no body."""

from translator.front.glsl.limits import MAX_CALL_DEPTH
from tree_util import features as feature
from tree_util.module import Definition
from tree_util.nodes import Call
from tree_util.spans import SourceError
from tree_util.symbols import Function
from tree_util.walk import descendants


class _Visit:
    def __init__(self, definition: Definition) -> None:
        self.function = definition.function
        nodes = descendants(definition.body, feature.CALL)
        self.calls = [node for node in reversed(nodes) if isinstance(node, Call)]  # those still to follow
        self.depth = 1


def check_calls(definitions: dict[Function, Definition]) -> None:
    """GLSL forbids these even in functions that `main` never reaches."""
    depths: dict[Function, int] = {}  # 0 while a function is on the path
    for root in definitions.values():
        path = [] if root.function in depths else [_Visit(root)]
        while path:
            visit = path[-1]
            depths[visit.function] = 0 if visit.calls else visit.depth
            if not visit.calls:
                path.pop()
                continue
            call = visit.calls[-1]
            callee = call.function
            if callee not in definitions:
                raise SourceError(f"'{callee.name}' is called, but has no body", call.span)
            if callee not in depths:
                path.append(_Visit(definitions[callee]))
                continue
            if depths[callee] == 0:
                functions = [each.function for each in path]
                cycle = [each.name for each in functions[functions.index(callee) :]] + [callee.name]
                raise SourceError(f"GLSL ES has no recursion: {' calls '.join(cycle[:16])}", call.span)
            visit.calls.pop()
            visit.depth = max(visit.depth, depths[callee] + 1)
            if visit.depth > MAX_CALL_DEPTH:
                raise SourceError(f"calls nest more than {MAX_CALL_DEPTH} deep", call.span)

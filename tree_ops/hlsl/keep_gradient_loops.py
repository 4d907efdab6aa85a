"""Mark `[loop]` the loops that take derivatives, for shader model 4 and up.

FXC otherwise insists on unrolling them, and fails when it cannot count the passes (X3511). A loop
that picks a texture or a sampler by its index is left to be unrolled.

Before:  for (int i = 0; i < n; i++) { sum += dFdx(x); }
After:   [loop] for (int i = 0; i < n; i++) { sum += dFdx(x); }
"""

from typing import ClassVar

from tree_util import features as feature
from tree_util.match import is_dynamic_index
from tree_util.module import Language, Module
from tree_util.nodes import Call, Hint, Index, Loop, Node
from tree_util.symbols import Function
from tree_util.traverser import Traverser
from tree_util.walk import callees_first, descendants


class KeepGradientLoops(Traverser):
    features: ClassVar[int] = feature.LOOP

    def __init__(self) -> None:
        super().__init__()
        self._with_gradients: set[Function] = set()
        self._picking_objects: set[Function] = set()

    def run(self, module: Module) -> Module:
        if module.language is not Language.GLSL:  # its author chose the attributes, and may rely on unrolling
            return module
        for definition in callees_first(module, [module.entry]):
            if self._has_gradient(definition.body):
                self._with_gradients.add(definition.function)
            if self._picks_object(definition.body):
                self._picking_objects.add(definition.function)
        return super().run(module)

    def visit_loop(self, node: Loop) -> None:
        if node.hint is Hint.NONE and self._has_gradient(node) and not self._picks_object(node):
            self.queue_replacement(
                Loop(node.setup, node.condition, node.step, node.body, node.span, node.tests_first, Hint.LOOP)
            )

    def _has_gradient(self, root: Node) -> bool:
        return root.features & feature.GRADIENT != 0 or _calls_any(root, self._with_gradients)

    def _picks_object(self, root: Node) -> bool:
        for node in descendants(root, feature.DYNAMIC_INDEX):
            if isinstance(node, Index) and is_dynamic_index(node) and node.type.has_object:
                return True
        return _calls_any(root, self._picking_objects)


def _calls_any(root: Node, functions: set[Function]) -> bool:
    return any(
        isinstance(node, Call) and node.function in functions for node in descendants(root, feature.CALL)
    )

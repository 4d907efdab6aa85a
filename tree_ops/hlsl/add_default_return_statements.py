"""End a function with `return` where GLSL lets control run off its end. FXC refuses that (X3507).

Before:  float f() { if (x) { return 1.0; } }
After:   float f() { if (x) { return 1.0; } return 0.0; }
"""

from typing import ClassVar

from tree_util import features as feature
from tree_util.build import constant
from tree_util.match import ends_in_jump
from tree_util.module import Definition
from tree_util.nodes import Block, Return
from tree_util.traverser import Traverser
from tree_util.types import VOID


class AddDefaultReturnStatements(Traverser):
    features: ClassVar[int] = feature.RETURN

    def rewrite_definition(self, definition: Definition) -> Definition:
        function = definition.function
        body = definition.body
        if function.return_type is VOID or function.return_type.has_object or ends_in_jump(body):
            return definition
        ending = Return(constant(function.return_type, 0, function.span), function.span)
        return Definition(function, Block([*body.statements, ending], body.span), definition.attributes)

"""A tree op that stops `normalize` from giving NaN for a zero vector.

Before:  vec3 n = normalize(a + b);
After:   vec3 t0 = a + b; vec3 n = t0 / max(length(t0), 1e-20);

Run it:  python examples/safe_normalize.py examples/lit.frag
"""

import sys
from pathlib import Path

import translator
from tree_util import opcodes
from tree_util.build import apply, constant, declare, operation
from tree_util.nodes import Operation, Symbol
from tree_util.traverser import Traverser
from tree_util.types import FLOAT


class SafeNormalize(Traverser):
    def visit_operation(self, node: Operation) -> None:
        if node.opcode is not opcodes.NORMALIZE:
            return
        # The vector is needed twice, but its side effects must happen once.
        variable = self.new_temporary(node.type, node.span)
        self.insert_statements_in_parent_block([declare(variable, node.operands[0])])
        vector = Symbol(variable, node.span)
        length = operation(opcodes.LENGTH, FLOAT, [vector], node.span)
        self.queue_replacement(
            apply(opcodes.DIVIDE, vector, apply(opcodes.MAX, length, constant(FLOAT, 1e-20)))
        )


if __name__ == "__main__":
    shader = translator.parse_glsl(Path(sys.argv[1]).read_text(encoding="utf-8"), "fragment")
    print(translator.link(None, shader.transformed(SafeNormalize)).hlsl("fragment"))

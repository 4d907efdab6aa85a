"""Return arrays through a last parameter, because an HLSL function cannot return one.

Runs after SeparateExpressionsReturningArrays and SeparateArrayInitialization, so such a call is a
statement, the right of an assignment, or a returned value.

Before:  int[2] make() { return a; }  ...  b = make();
After:   void make(out int result[2]) { result = a; return; }  ...  make(b);
"""

from typing import ClassVar, Final

from tree_ops.hlsl.separate_array_initialization import ASSIGNED_ARRAYS
from tree_ops.hlsl.separate_expressions_returning_arrays import SEPARATE_ARRAYS
from tree_util import features as feature
from tree_util.build import declare, store
from tree_util.forms import Form
from tree_util.nodes import Assign, Call, Evaluate, Expression, Return, Symbol
from tree_util.spans import SourceError
from tree_util.symbols import Function, Origin, Storage, Variable
from tree_util.traverser import Traverser
from tree_util.types import VOID

NO_RETURNED_ARRAYS: Final = Form(
    "that no function returns an array", lambda node: isinstance(node, Call) and node.type.is_array
)


class ArrayReturnValueToOutParameter(Traverser):
    features: ClassVar[int] = feature.ARRAY_VALUE
    requires: ClassVar[tuple[Form, ...]] = (SEPARATE_ARRAYS, ASSIGNED_ARRAYS)
    ensures: ClassVar[tuple[Form, ...]] = (NO_RETURNED_ARRAYS,)

    def rewrite_signature(self, function: Function) -> Function:
        if not function.return_type.is_array:
            return function
        span = function.span
        result = Variable(
            "result", function.return_type, Storage.OUT, span, function.qualifiers, Origin.GENERATED
        )
        return Function(function.name, VOID, [*function.parameters, result], span, origin=function.origin)

    def visit_call(self, node: Call) -> None:
        if not node.type.is_array:
            return
        if self.function is None:
            raise SourceError("HLSL cannot compute this array in the initialiser of a global", node.span)
        if isinstance(self.parent, Assign) and isinstance(self.parent.target, Symbol):
            self.queue_replacement(node)  # `visit_assign` passes the target itself
            return
        result = Symbol(self.new_temporary(node.type, node.span), node.span)
        self.insert_statements_in_parent_block([declare(result.variable), Evaluate(self._call(node, result))])
        self.queue_replacement(result)

    def visit_assign(self, node: Assign) -> None:
        value = node.value
        if isinstance(value, Call) and value.type.is_array:
            self.queue_replacement(self._call(value, node.target))

    def _call(self, node: Call, result: Expression) -> Call:
        return Call(self.new_signature(node.function), [*node.operands, result], node.span)

    def visit_return(self, node: Return) -> None:
        if node.value is not None and node.value.type.is_array:
            assert self.function is not None
            self.replace_with_statements(
                [store(self.function.parameters[-1], node.value), Return(None, node.span)]
            )

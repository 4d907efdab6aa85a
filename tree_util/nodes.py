"""The typed tree.

Nodes never change once made. A rewrite copies the path from the changed node to the root and
shares the rest, so one shader can be linked many times and from several threads.
Nothing that a node refers to refers back to it, so the garbage collector need not know of nodes.

Operands are evaluated from left to right, each to a value, before the node itself acts. An
lvalue operand has its indices evaluated in its turn, and is read or written when the node acts.
"""

from __future__ import annotations

from enum import Enum
from typing import Final

from mypy_extensions import i64, mypyc_attr

from tree_util import features as feature
from tree_util import opcodes as op
from tree_util.numbers import Number
from tree_util.opcodes import Opcode
from tree_util.spans import Span
from tree_util.symbols import Function, Origin, Storage, Variable
from tree_util.types import ATOMIC_COUNTER, BOOL, Type

# Front ends refuse a deeper function body. Compiled recursion has no depth check of its own.
MAX_DEPTH: Final = 600


@mypyc_attr(acyclic=True)
class Node:
    def __init__(self, span: Span, features: int) -> None:
        self.span = span
        self.features: i64 = features  # of the whole subtree; see `features.py`
        self.depth: i64 = 1  # of the whole subtree

    def accept(self, visitor: Visitor) -> None:
        raise NotImplementedError

    def _adopt(self, child: Node | None) -> None:
        if child is not None:
            self.features |= child.features
            if child.depth >= self.depth:
                self.depth = child.depth + 1


@mypyc_attr(acyclic=True)
class Expression(Node):
    def __init__(self, type: Type, operands: list[Expression], span: Span, features: int) -> None:
        super().__init__(span, features)
        self.type = type
        self.operands = operands  # in the order of evaluation
        for operand in operands:
            self._adopt(operand)

    @property
    def has_side_effects(self) -> bool:
        return self.features & feature.SIDE_EFFECT != 0

    def with_operands(self, operands: list[Expression]) -> Expression:
        """The same node over other operands."""
        return self


_NO_OPERANDS: Final[list[Expression]] = []


def _array_feature(type: Type) -> int:
    return feature.ARRAY_VALUE if type.is_array else 0


@mypyc_attr(acyclic=True)
class Constant(Expression):
    """A value of any type without objects, as its flat components."""

    def __init__(self, type: Type, values: list[Number], span: Span) -> None:
        super().__init__(type, _NO_OPERANDS, span, _array_feature(type))
        self.values = values
        # What it was folded from, if that names a constant variable. Only text outputs look at it.
        self.written: Expression | None = None

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_constant(self)


@mypyc_attr(acyclic=True)
class Symbol(Expression):
    def __init__(self, variable: Variable, span: Span) -> None:
        features = feature.OBJECT if variable.type.has_object else 0
        if variable.storage is Storage.BUFFER:
            features |= feature.BUFFER_MEMBER
        elif variable.storage is Storage.DEVICE or (features and variable.type.innermost is ATOMIC_COUNTER):
            features |= feature.DEVICE_MEMORY
        if variable.origin is Origin.BUILT_IN:
            features |= feature.BUILT_IN
        super().__init__(variable.type, _NO_OPERANDS, span, features)
        self.variable = variable

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_symbol(self)


@mypyc_attr(acyclic=True)
class Access(Expression):
    """A part of `base`. It is an lvalue when `base` is."""

    @property
    def base(self) -> Expression:
        return self.operands[0]


@mypyc_attr(acyclic=True)
class Swizzle(Access):
    """Components of a scalar, vector or matrix, by their flat positions."""

    def __init__(self, type: Type, base: Expression, lanes: list[int], span: Span) -> None:
        super().__init__(type, [base], span, 0)
        self.lanes = lanes

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Swizzle(self.type, operands[0], self.lanes, self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_swizzle(self)


@mypyc_attr(acyclic=True)
class Index(Access):
    """An element of an array, matrix or vector, or of a texture or buffer object."""

    def __init__(self, base: Expression, index: Expression, span: Span) -> None:
        features = 0 if isinstance(index, Constant) else feature.DYNAMIC_INDEX
        super().__init__(base.type.element, [base, index], span, features)

    @property
    def index(self) -> Expression:
        return self.operands[1]

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Index(operands[0], operands[1], self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_index(self)


@mypyc_attr(acyclic=True)
class Field(Access):
    def __init__(self, base: Expression, position: int, span: Span) -> None:
        super().__init__(base.type.members[position].type, [base], span, 0)
        self.position = position  # in `base.type.members`

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Field(operands[0], self.position, self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_field(self)


@mypyc_attr(acyclic=True)
class Operation(Expression):
    """An operator or intrinsic. It evaluates all its operands."""

    def __init__(self, opcode: Opcode, type: Type, operands: list[Expression], span: Span) -> None:
        features = opcode.features
        if (opcode is op.ALL_EQUAL or opcode is op.ANY_NOT_EQUAL) and not operands[0].type.is_numeric:
            features |= feature.AGGREGATE_EQUALITY
        super().__init__(type, operands, span, features)
        self.opcode = opcode

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Operation(self.opcode, self.type, operands, self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_operation(self)


@mypyc_attr(acyclic=True)
class Convert(Expression):
    """HLSL's cast, which converts each component to its new type.

    A value of one component fills the result. A matrix gives a smaller matrix its top left
    corner. Anything else gives its first components.
    """

    def __init__(self, type: Type, operand: Expression, span: Span) -> None:
        super().__init__(type, [operand], span, _array_feature(type))

    @property
    def operand(self) -> Expression:
        return self.operands[0]

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Convert(self.type, operands[0], self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_convert(self)


@mypyc_attr(acyclic=True)
class Construct(Expression):
    """A value made of exactly the operands' components, in order.

    The operands of a numeric type have its component type. Those of a GLSL struct or array are its
    members or elements. Those of an HLSL initialiser list are free, and convert component by component.
    """

    def __init__(self, type: Type, operands: list[Expression], span: Span) -> None:
        super().__init__(type, operands, span, _array_feature(type))

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Construct(self.type, operands, self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_construct(self)


@mypyc_attr(acyclic=True)
class Call(Expression):
    """Copies the arguments in, runs the function, and copies outputs back from left to right.

    An input has its parameter's type. In HLSL an output's may differ, and converts as by `Convert`.
    """

    def __init__(self, function: Function, arguments: list[Expression], span: Span) -> None:
        type = function.return_type
        super().__init__(type, arguments, span, feature.CALL | _array_feature(type))
        self.function = function

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Call(self.function, operands, self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_call(self)


@mypyc_attr(acyclic=True)
class Assign(Expression):
    """`target = value`, or with an opcode `target op= value`, which reads the target after the value.

    A plain assignment's value has the target's type. A compound one computes in the value's
    component type (a shift, in the target's) and converts the result back.
    """

    def __init__(
        self, target: Expression, value: Expression, span: Span, opcode: Opcode | None = None
    ) -> None:
        super().__init__(target.type, [target, value], span, feature.WRITE | _array_feature(target.type))
        self.opcode = opcode

    @property
    def target(self) -> Expression:
        return self.operands[0]

    @property
    def value(self) -> Expression:
        return self.operands[1]

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Assign(operands[0], operands[1], self.span, self.opcode)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_assign(self)


@mypyc_attr(acyclic=True)
class Increment(Expression):
    """`++` with the opcode ADD, and `--` with SUBTRACT."""

    def __init__(self, opcode: Opcode, target: Expression, is_prefix: bool, span: Span) -> None:
        super().__init__(target.type, [target], span, feature.WRITE)
        self.opcode = opcode
        self.is_prefix = is_prefix

    @property
    def target(self) -> Expression:
        return self.operands[0]

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Increment(self.opcode, operands[0], self.is_prefix, self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_increment(self)


@mypyc_attr(acyclic=True)
class ShortCircuit(Expression):
    """GLSL's `&&` with the opcode AND, and `||` with OR. The right operand may not run."""

    def __init__(self, opcode: Opcode, left: Expression, right: Expression, span: Span) -> None:
        super().__init__(BOOL, [left, right], span, feature.SHORT_CIRCUIT)
        self.opcode = opcode

    def with_operands(self, operands: list[Expression]) -> Expression:
        return ShortCircuit(self.opcode, operands[0], operands[1], self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_short_circuit(self)


@mypyc_attr(acyclic=True)
class Conditional(Expression):
    """GLSL's `?:`. Only the chosen operand runs."""

    def __init__(self, condition: Expression, then: Expression, otherwise: Expression, span: Span) -> None:
        features = feature.SHORT_CIRCUIT | _array_feature(then.type)
        super().__init__(then.type, [condition, then, otherwise], span, features)

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Conditional(operands[0], operands[1], operands[2], self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_conditional(self)


@mypyc_attr(acyclic=True)
class Comma(Expression):
    """Evaluates two or more operands and gives the last."""

    def __init__(self, operands: list[Expression], span: Span) -> None:
        type = operands[-1].type
        super().__init__(type, operands, span, feature.COMMA | _array_feature(type))

    def with_operands(self, operands: list[Expression]) -> Expression:
        return Comma(operands, self.span)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_comma(self)


class Hint(Enum):
    """HLSL's attribute on a statement."""

    NONE = 0
    BRANCH = 1
    FLATTEN = 2
    LOOP = 3
    UNROLL = 4
    FORCECASE = 5


@mypyc_attr(acyclic=True)
class Statement(Node):
    pass


@mypyc_attr(acyclic=True)
class Block(Statement):
    def __init__(self, statements: list[Statement], span: Span) -> None:
        super().__init__(span, 0)
        self.statements = statements
        for statement in statements:
            self._adopt(statement)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_block(self)


@mypyc_attr(acyclic=True)
class Declare(Statement):
    """Declares one variable. The value has its type; on a uniform it is HLSL's default value."""

    def __init__(self, variable: Variable, value: Expression | None, span: Span) -> None:
        own = feature.UNINITIALIZED if value is None else _array_feature(variable.type)
        super().__init__(span, feature.DECLARATION | own)
        self.variable = variable
        self.value = value
        self._adopt(value)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_declare(self)


@mypyc_attr(acyclic=True)
class Evaluate(Statement):
    def __init__(self, expression: Expression) -> None:
        super().__init__(expression.span, 0)
        self.expression = expression
        self._adopt(expression)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_evaluate(self)


# Not acyclic, so that Python frees a ladder of any length without recursion. Other chains run through lists.
class If(Statement):
    """In an `else if` ladder, `otherwise` is the next `If`; in any other it is a `Block` or None."""

    def __init__(
        self,
        condition: Expression,
        then: Block,
        otherwise: Statement | None,
        span: Span,
        hint: Hint = Hint.NONE,
    ) -> None:
        super().__init__(span, 0)
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self.hint = hint
        self._adopt(condition)
        self._adopt(then)
        self._adopt(otherwise)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_if(self)


@mypyc_attr(acyclic=True)
class Loop(Statement):
    """`for` and `while`, and `do` when `tests_first` is false. `continue` goes on to the step."""

    def __init__(
        self,
        setup: list[Statement],
        condition: Expression | None,
        step: Expression | None,
        body: Block,
        span: Span,
        tests_first: bool = True,
        hint: Hint = Hint.NONE,
        unroll_limit: int = 0,
    ) -> None:
        super().__init__(span, feature.LOOP)
        self.setup = setup  # declarations and expressions, in the loop's own scope
        self.condition = condition
        self.step = step
        self.body = body
        self.tests_first = tests_first
        self.hint = hint
        self.unroll_limit = unroll_limit  # the n of `[unroll(n)]`, or 0
        for statement in setup:
            self._adopt(statement)
        self._adopt(condition)
        self._adopt(step)
        self._adopt(body)
        self.features &= ~(feature.BREAK | feature.CONTINUE)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_loop(self)


@mypyc_attr(acyclic=True)
class Case:
    """A run of labels and the statements up to the next one."""

    def __init__(self, labels: list[int], is_default: bool, body: Block) -> None:
        self.labels = labels  # in the selector's type
        self.is_default = is_default
        self.body = body


@mypyc_attr(acyclic=True)
class Switch(Statement):
    """A case falls through into the next, and all cases share one scope."""

    def __init__(self, selector: Expression, cases: list[Case], span: Span, hint: Hint = Hint.NONE) -> None:
        super().__init__(span, feature.SWITCH)
        self.selector = selector
        self.cases = cases
        self.hint = hint
        self._adopt(selector)
        for case in cases:
            self._adopt(case.body)
        self.features &= ~feature.BREAK

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_switch(self)


@mypyc_attr(acyclic=True)
class Break(Statement):
    def __init__(self, span: Span) -> None:
        super().__init__(span, feature.BREAK)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_break(self)


@mypyc_attr(acyclic=True)
class Continue(Statement):
    def __init__(self, span: Span) -> None:
        super().__init__(span, feature.CONTINUE)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_continue(self)


@mypyc_attr(acyclic=True)
class Discard(Statement):
    def __init__(self, span: Span) -> None:
        super().__init__(span, feature.DISCARD)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_discard(self)


@mypyc_attr(acyclic=True)
class Return(Statement):
    def __init__(self, value: Expression | None, span: Span) -> None:
        super().__init__(span, feature.RETURN | (0 if value is None else _array_feature(value.type)))
        self.value = value
        self._adopt(value)

    def accept(self, visitor: Visitor) -> None:
        visitor.visit_return(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Visitor:
    """One method per node class. Each does nothing until it is overridden."""

    def visit_constant(self, node: Constant) -> None: ...
    def visit_symbol(self, node: Symbol) -> None: ...
    def visit_swizzle(self, node: Swizzle) -> None: ...
    def visit_index(self, node: Index) -> None: ...
    def visit_field(self, node: Field) -> None: ...
    def visit_operation(self, node: Operation) -> None: ...
    def visit_convert(self, node: Convert) -> None: ...
    def visit_construct(self, node: Construct) -> None: ...
    def visit_call(self, node: Call) -> None: ...
    def visit_assign(self, node: Assign) -> None: ...
    def visit_increment(self, node: Increment) -> None: ...
    def visit_short_circuit(self, node: ShortCircuit) -> None: ...
    def visit_conditional(self, node: Conditional) -> None: ...
    def visit_comma(self, node: Comma) -> None: ...
    def visit_block(self, node: Block) -> None: ...
    def visit_declare(self, node: Declare) -> None: ...
    def visit_evaluate(self, node: Evaluate) -> None: ...
    def visit_if(self, node: If) -> None: ...
    def visit_loop(self, node: Loop) -> None: ...
    def visit_switch(self, node: Switch) -> None: ...
    def visit_break(self, node: Break) -> None: ...
    def visit_continue(self, node: Continue) -> None: ...
    def visit_discard(self, node: Discard) -> None: ...
    def visit_return(self, node: Return) -> None: ...

"""Writes the expressions and statements of a tree that the GLSL ops have been through."""

import math
import re
from typing import Final

from translator.emit.glsl.built_ins import built_in_name
from translator.emit.glsl.call_forms import BIT_COUNTS, CallForm, call_forms, whole_shadow_lookup
from translator.emit.glsl.names import GlslNames
from translator.emit.glsl.operations import CONSTRUCTORS, TYPE_NAMES, Operations, Spelling
from translator.emit.glsl.precisions import Precisions
from translator.emit.glsl.target import Dialect
from translator.front.glsl import interface_features as f
from translator.front.glsl import keywords
from translator.front.glsl import versions as v
from tree_util import opcodes as op
from tree_util.nodes import (
    Assign,
    Block,
    Break,
    Call,
    Case,
    Constant,
    Construct,
    Convert,
    Declare,
    Evaluate,
    Expression,
    Hint,
    Loop,
    Operation,
    Statement,
    Switch,
    Swizzle,
    Symbol,
)
from tree_util.numbers import Number, float_to_bits
from tree_util.qualifiers import NO_QUALIFIERS, Qualifiers
from tree_util.source_writer import POSTFIX, UNARY, SourceWriter, array_suffix, float_literal
from tree_util.spans import NO_SPAN, SourceMap, Span
from tree_util.symbols import Function, Origin, Storage, Variable
from tree_util.types import Kind, Type

_WORD: Final = re.compile(r"\w*")
_OTHER_LETTERS: Final = ("rgba", "stpq")


class GlslWriter(SourceWriter):
    def __init__(
        self,
        dialect: Dialect,
        names: GlslNames,
        operations: Operations,
        precisions: Precisions,
        sources: SourceMap,
    ) -> None:
        super().__init__()
        self.dialect = dialect
        self.names = names
        self.precisions = precisions
        # Functions that stand ahead of the interface and call a built-in that it hides, by their signatures.
        self.wrappers: dict[str, str] = {}
        self.named_constants: set[Span] = set()  # the uses that were written by name
        self._wrapper_names: dict[str, str] = {}
        self._operations = operations
        self._sources = sources
        self._type_names: dict[Type, str] = {}

    def variable_name(self, variable: Variable) -> str:
        if variable.origin is Origin.BUILT_IN:
            return built_in_name(variable, self.dialect)
        return self.names.of(variable)

    def function_name(self, function: Function) -> str:
        return self.names.of(function)

    def member_name(self, struct: Type, position: int) -> str:
        return self.names.member(struct, position)

    def open_scope(self) -> None:
        self.names.open_scope()

    def close_scope(self) -> None:
        self.names.close_scope()

    def attribute(self, hint: Hint, unroll_limit: int = 0) -> str:
        return ""

    def word_at(self, span: Span) -> str:
        """What the author wrote there, where the tree does not tell equal spellings apart."""
        place = self._sources.locate(span)
        found = _WORD.match(place.text, max(place.column - 1, 0))
        return found[0] if found else ""

    def built_in_function(self, node: Operation) -> str:
        """Empty for an operator."""
        return self._spelling(node).name

    # Types and declarations.

    def type_name(self, type: Type, span: Span) -> str:
        if type.is_array:
            return self.type_name(type.innermost, span) + self.sizes(type, span)
        if type.is_struct:
            return self.names.of(type)
        name = self._type_names.get(type)
        if name is None:
            name = TYPE_NAMES.get(type, "")
            feature = keywords.feature_of(name)
            if feature is None:
                raise self.dialect.refusal(f"the type '{type!r}'", span)
            self.dialect.require(feature, f"the type '{name}'", span)
            self._type_names[type] = name
        return name

    def sizes(self, type: Type, span: Span) -> str:
        if type.is_array and type.element.is_array:
            self.dialect.require(v.ARRAYS_OF_ARRAYS, "an array of arrays", span)
        return array_suffix(type)

    def typed(self, type: Type, qualifiers: Qualifiers, name: str, span: Span) -> str:
        """`mediump vec3 name[2]`."""
        precision = self.precisions.word(type, qualifiers.precision)
        return f"{precision}{self.type_name(type.innermost, span)} {name}{self.sizes(type, span)}"

    def precise(self, qualifiers: Qualifiers, span: Span) -> str:
        if qualifiers.precise:
            self.dialect.require(f.PRECISE, "'precise'", span)
        return "precise " * qualifiers.precise

    def declaration(self, node: Declare) -> str:
        variable = node.variable
        value = "" if node.value is None else f" = {self.text(node.value)}"
        if variable.storage is Storage.LOCAL:
            self.names.name_variable(variable)
        words = self.precise(variable.qualifiers, node.span)
        number = variable.qualifiers.layout.number("constant_id")
        if number >= 0 and self.dialect.target.is_vulkan:
            words += f"layout(constant_id = {number}) "
        if variable.values is not None and value:
            words += "const "
        return (
            words + self.typed(variable.type, variable.qualifiers, self.names.of(variable), node.span) + value
        )

    # Statements.

    def visit_evaluate(self, node: Evaluate) -> None:
        call = node.expression
        if isinstance(call, Call) and call.function.refusal is not None:
            raise call.function.refusal.copy()
        super().visit_evaluate(node)

    def visit_loop(self, node: Loop) -> None:
        if not node.setup or (node.tests_first and self._is_one_declaration(node.setup)):
            super().visit_loop(node)
        else:
            loop = Loop([], node.condition, node.step, node.body, node.span, node.tests_first)
            self.visit_block(Block([*node.setup, loop], node.span))

    def _is_one_declaration(self, setup: list[Statement]) -> bool:
        """Whether it fits in the header of a `for`: `int i = 0, j = 1`."""
        first = setup[0]
        for node in setup[1:]:
            if not isinstance(first, Declare) or not isinstance(node, Declare):
                return False
            one, other = first.variable, node.variable
            if (
                one.type is not other.type
                or one.qualifiers is not other.qualifiers
                or other.values is not None
            ):
                return False
        return True

    def setup_clauses(self, setup: list[Statement]) -> str:
        clauses = [super().setup_clauses(setup[:1])]
        for node in setup[1:]:
            assert isinstance(node, Declare)
            value = "" if node.value is None else f" = {self.text(node.value)}"
            clauses.append(self.names.name_variable(node.variable) + array_suffix(node.variable.type) + value)
        return ", ".join(clauses)

    def visit_switch(self, node: Switch) -> None:
        self.dialect.require(v.SWITCH, "'switch'", node.span)
        cases = node.cases
        # The last label needs a statement, and for glslang an empty block is none.
        if cases and all([isinstance(each, Block) for each in cases[-1].body.statements]):
            ending = Block([*cases[-1].body.statements, Break(NO_SPAN)], node.span)
            cases = [*cases[:-1], Case(cases[-1].labels, cases[-1].is_default, ending)]
        self.open_scope()
        super().visit_switch(Switch(node.selector, cases, node.span))
        self.close_scope()

    def write_case_body(self, body: Block) -> None:
        self.write_indented(body.statements, False)

    # Values.

    def visit_symbol(self, node: Symbol) -> None:
        if node.variable.values is not None:
            self.named_constants.add(node.span)
        super().visit_symbol(node)

    def visit_constant(self, node: Constant) -> None:
        text = self._value(node.type, node.values, 0, node.span)
        self.give(text, UNARY if text.startswith("-") else POSTFIX)

    def _value(self, type: Type, values: list[Number], first: int, span: Span) -> str:
        name = self.type_name(type, span)
        if type.is_scalar:
            return self._scalar(type.kind, values[first])
        if type.is_struct:
            parts = [
                self._value(m.type, values, first + at, span) for m, at in zip(type.members, type.offsets)
            ]
        elif type.is_array:
            size = type.element.components
            parts = [self._value(type.element, values, first + i * size, span) for i in range(type.length)]
        else:
            parts = [self._scalar(type.kind, value) for value in values[first : first + type.components]]
            zero = self._scalar(type.kind, 0)
            is_diagonal = [not type.is_matrix or i // type.width == i % type.width for i in range(len(parts))]
            if parts == [parts[0] if is_on else zero for is_on in is_diagonal]:
                del parts[1:]
        return f"{name}({', '.join(parts)})"

    def _scalar(self, kind: Kind, value: Number) -> str:
        if kind is Kind.BOOL:
            return "true" if value else "false"
        if kind is Kind.UINT:
            return f"{value}u"
        if kind is Kind.INT:
            return "(-2147483647 - 1)" if value == -(2**31) else str(value)
        number = float(value)
        suffix = "LF" if kind is Kind.DOUBLE else ""
        if math.isfinite(number):
            return repr(number) + suffix if suffix else float_literal(number)
        if self.dialect.has(v.BIT_CASTS) and not suffix:
            return f"uintBitsToFloat(0x{float_to_bits(number):08x}u)"
        return f"({0.0 if math.isnan(number) else math.copysign(1.0, number)}{suffix} / 0.0{suffix})"

    def visit_convert(self, node: Convert) -> None:
        source = node.operand.type
        is_cut = source.is_matrix and not node.type.is_matrix and node.type.components > 4
        if not source.is_numeric or not node.type.is_numeric or is_cut:
            raise self.dialect.refusal(f"a conversion from '{source!r}' to '{node.type!r}'", node.span)
        operand = node.operand
        if isinstance(operand, Operation) and operand.opcode in BIT_COUNTS and node.type.kind is Kind.INT:
            self._give_built_in(operand, self._spelling(operand), node.type)
            return
        if source.is_scalar and isinstance(operand, Convert) and operand.type.scalar is node.type.scalar:
            operand = operand.operand if operand.operand.type.is_scalar else operand
        self.give_call(self.type_name(node.type, node.span), [operand])

    def visit_construct(self, node: Construct) -> None:
        lookup = whole_shadow_lookup(node)
        if lookup is not None and self._spelling(lookup).form:
            self._give_built_in(lookup, self._spelling(lookup), node.type)
            return
        operands = node.operands
        if node.type.is_numeric and len(operands) > 1:
            operands = [_unconverted(operand) for operand in operands]
        self.give_call(self.type_name(node.type, node.span), operands)

    def visit_swizzle(self, node: Swizzle) -> None:
        base = node.base.type
        if base.is_scalar and node.type.is_scalar:
            node.base.accept(self)
        elif base.is_scalar or (base.is_matrix and node.lanes == list(range(len(node.lanes)))):
            self.give_call(self.type_name(node.type, node.span), node.operands)
        elif base.is_matrix:
            raise self.dialect.refusal("a write to scattered components of a matrix", node.span)
        else:
            written = self.word_at(node.span) if self._follows_dot(node.span) else ""
            others = ["".join([letters[lane] for lane in node.lanes]) for letters in _OTHER_LETTERS]
            lanes = written if written in others else "".join(["xyzw"[lane] for lane in node.lanes])
            self.give(f"{self.text(node.base, POSTFIX)}.{lanes}")

    def _follows_dot(self, span: Span) -> bool:
        """A generated swizzle may have the span of a name such as `p`."""
        place = self._sources.locate(span)
        return place.text[max(place.column - 2, 0) :].startswith(".")

    # Operations.

    def visit_assign(self, node: Assign) -> None:
        if node.opcode is not None and node.type.kind is node.value.type.kind:
            self.built_in_function(Operation(node.opcode, node.type, node.operands, node.span))
        super().visit_assign(node)

    def visit_operation(self, node: Operation) -> None:
        spelling = self._spelling(node)
        if node.opcode in CONSTRUCTORS:
            self.give_call(self.type_name(node.type, node.span), node.operands)
        elif node.opcode is op.ARRAY_LENGTH:
            self.give(f"{self.text(node.operands[0], POSTFIX)}.length()")
        elif node.opcode is op.NON_UNIFORM and self.dialect.target.is_vulkan:
            self.dialect.require(v.NON_UNIFORM_INDICES, "'nonuniformEXT'", node.span)
            self.give_call("nonuniformEXT", node.operands)
        elif node.opcode is op.NON_UNIFORM:
            raise self.dialect.refusal("an index that differs between invocations", node.span)
        elif not spelling.name:
            super().visit_operation(node)
        else:
            self._give_built_in(node, spelling, node.type)

    def _spelling(self, node: Operation) -> Spelling:
        for operand in node.operands:
            if not operand.type.innermost.is_struct:
                self.type_name(operand.type.innermost, operand.span)  # a missing type is the clearer fault
        return self._operations.choose(node, self.word_at(node.span))

    def _give_built_in(self, node: Operation, spelling: Spelling, wanted: Type) -> None:
        name, form = spelling.name, call_forms(node)[spelling.form]
        name = self._wrapper(name, form, node.span) if name in self.names.hiding else name
        text = f"{name}({', '.join([self.text(argument) for argument in form.arguments])})"
        self.give(text if form.result is wanted else f"{self.type_name(wanted, node.span)}({text})")

    def _wrapper(self, hidden: str, form: CallForm, span: Span) -> str:
        name = self._wrapper_names.get(hidden)
        if name is None:
            name = hidden + "_"
            while name in self.names.authors or name in self.names.global_names:
                name += "1"
            self._wrapper_names[hidden] = name
        letters = "abcdef"[: len(form.arguments)]
        parameters = [
            self.typed(type, NO_QUALIFIERS, letter, span) for type, letter in zip(form.types, letters)
        ]
        signature = f"{self.typed(form.result, NO_QUALIFIERS, name, span)}({', '.join(parameters)})"
        self.wrappers[signature] = f"return {hidden}({', '.join(letters)});"
        return name


def _unconverted(operand: Expression) -> Expression:
    """A constructor converts its arguments by itself."""
    if (
        isinstance(operand, Convert)
        and operand.operand.type.is_numeric
        and not operand.operand.type.is_matrix
    ):
        return operand.operand if operand.operand.type.components == operand.type.components else operand
    return operand

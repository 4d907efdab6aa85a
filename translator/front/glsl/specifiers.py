"""Parses what stands before a declared name: qualifiers, and then a type or a struct's definition."""

from typing import Final

from mypy_extensions import mypyc_attr

from translator.front.glsl import implicit_arrays, layouts, limits
from translator.front.glsl import interface_features as f
from translator.front.glsl import keywords as k
from translator.front.glsl import versions as v
from translator.front.glsl.expressions import (
    parse_array_suffix,
    parse_assignment,
    undeclared,
)
from translator.front.glsl.literals import number
from translator.front.glsl.memory_declarations import check_member
from translator.front.glsl.state import Parser
from translator.front.glsl.type_names import TYPES, type_name
from translator.front.preprocess import tokens as t
from translator.front.preprocess.tokens import Token
from translator.front.suggestions import did_you_mean
from tree_util.nodes import Constant
from tree_util.qualifiers import NO_LAYOUT, NO_QUALIFIERS, Layout, Precision, Qualifiers
from tree_util.spans import SourceError, Span
from tree_util.types import FLOAT, INT, UINT, VOID, Kind, Member, Type, struct_of

SIZE_AFTER_TYPE: Final = "a size that follows the type instead of the name"

_PRECISIONS: Final = {"lowp": Precision.LOW, "mediump": Precision.MEDIUM, "highp": Precision.HIGH}
_LOW: Final = Qualifiers(precision=Precision.LOW)
_MEDIUM: Final = Qualifiers(precision=Precision.MEDIUM)
_HIGH: Final = Qualifiers(precision=Precision.HIGH)
_REPEATED_IDS: Final = v.Feature(
    es=v.ALL, desktop=v.since(420), extensions=(v.ARB_ENHANCED_LAYOUTS, v.ARB_SHADING_LANGUAGE_420PACK)
)
_INHERITED: Final = ("order", "align", "stream", "xfb_buffer")  # what a block's layout gives its members


@mypyc_attr(acyclic=True)
class Specifier:
    """The qualifiers and the type, as written."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.words: list[Token] = []  # every qualifier but the precision
        self.is_invariant = False
        self.is_const = False
        self.is_precise = False
        self.auxiliary = ""  # "centroid", "sample" or "patch"
        self.interpolation = ""
        self.storage = ""
        self.memory: tuple[str, ...] = ()
        self.layout = NO_LAYOUT
        self.ids: tuple[Token, ...] = ()  # of the layout, each once and in lower case
        self.precision = Precision.NONE
        self.type = VOID
        self.defines_struct = False
        self.is_built_in = False  # of a block that declares `gl_PerVertex` or the like again

    @property
    def has_precision(self) -> bool:
        return self.precision is not Precision.NONE

    def qualifiers(self, precision: Precision) -> Qualifiers:
        is_plain = not (self.interpolation or self.auxiliary or self.is_precise or self.is_invariant)
        if is_plain and self.layout is NO_LAYOUT and not self.memory:
            return precision_qualifiers(precision)
        return Qualifiers(
            precision=precision,
            location=self.layout.number("location"),
            flat=self.interpolation == "flat",
            no_perspective=self.interpolation == "noperspective",
            centroid=self.auxiliary == "centroid",
            per_sample=self.auxiliary == "sample",
            per_patch=self.auxiliary == "patch",
            precise=self.is_precise,
            invariant=self.is_invariant,
            transposed=self.layout.word("order") == "row_major",
            coherent="coherent" in self.memory or "volatile" in self.memory,
            layout=self.layout,
            memory=self.memory,
        )


def precision_qualifiers(precision: Precision) -> Qualifiers:
    """Shared qualifiers that say nothing but the precision."""
    if precision is Precision.HIGH:
        return _HIGH
    return _MEDIUM if precision is Precision.MEDIUM else _LOW if precision is Precision.LOW else NO_QUALIFIERS


def parse_qualifiers(parser: Parser) -> Specifier:
    specifier = Specifier(parser.token.span)
    while k.PRECISE <= parser.token.kind <= k.PRECISION_QUALIFIER:
        token = parser.advance()
        if token.kind == k.PRECISE and token.text == k.NON_UNIFORM:
            parser.context.has_non_uniform_variables = True
            continue
        if specifier.words or specifier.has_precision:
            _check_combination(parser, specifier, token)
        if token.kind == k.PRECISION_QUALIFIER:
            specifier.precision = _PRECISIONS[token.text]
            continue
        if token.kind == k.STORAGE:
            specifier.storage = token.text
        elif token.kind == k.CONST:
            specifier.is_const = True
        elif token.kind == k.INVARIANT:
            specifier.is_invariant = True
        elif token.kind == k.PRECISE:
            specifier.is_precise = True
        elif token.kind == k.INTERPOLATION:
            specifier.interpolation = token.text
        elif token.kind == k.CENTROID:
            specifier.auxiliary = token.text
        elif token.kind == k.MEMORY:
            if token.text in specifier.memory:
                continue
            specifier.memory += (token.text,)
        else:
            is_first = specifier.layout is NO_LAYOUT
            _layout(parser, specifier)
            if not is_first:
                continue
        specifier.words.append(token)
    return specifier


def _check_combination(parser: Parser, specifier: Specifier, token: Token) -> None:
    """Early versions fix the order of qualifiers, which is that of their token kinds."""
    context = parser.context
    is_free = context.has(f.ANY_ORDER)
    if specifier.has_precision and (token.kind == k.PRECISION_QUALIFIER or not is_free):
        relation = "cannot be combined with" if token.kind == k.PRECISION_QUALIFIER else "must come before"
        context.report(f"'{token.text}' {relation} '{specifier.precision.name.lower()}p'", token.span)
        return
    if token.kind == k.MEMORY or (token.kind == k.LAYOUT and is_free):
        return
    for word in reversed(specifier.words):
        if word.kind == token.kind:
            context.report(f"'{token.text}' cannot be combined with '{word.text}'", token.span)
            return
        # Desktop GLSL's grammar does not say where a layout goes among the words before the storage.
        is_loose = word.kind == k.MEMORY or (word.kind == k.LAYOUT and not context.is_es)
        if token.kind < word.kind and not is_free and not is_loose:
            context.report(f"'{token.text}' must come before '{word.text}'", token.span)
            return


def allow_only(parser: Parser, specifier: Specifier, allowed: list[str], what: str) -> None:
    """Refuse each qualifier but a precision and the words of `allowed`."""
    for word in specifier.words:
        if word.text not in allowed:
            parser.context.report(f"{what} cannot be qualified with '{word.text}'", word.span)
            break


def parse_type(
    parser: Parser, specifier: Specifier, is_member: bool = False, in_storage_block: bool = False
) -> None:
    token = parser.token
    if token.kind == k.TYPE:
        type = TYPES[parser.advance().text]
    elif token.kind == k.STRUCT:
        type = _struct(parser)
        specifier.defines_struct = True
    else:
        type = _named_struct(parser)
    type = parse_array_suffix(parser, type)
    if specifier.has_precision and _precision_key(type) is None:
        message = f"'{type_name(type)}' cannot have a precision"
        if not parser.context.is_es and (is_member or type is VOID):  # which drivers let pass
            parser.context.warn(message, token.span)
        else:
            parser.context.report(message, token.span)
    if specifier.memory and not type.innermost.is_object and not in_storage_block:
        parser.context.report(f"'{type_name(type)}' cannot be '{specifier.memory[0]}'", token.span)
    specifier.type = type


def precision_of(parser: Parser, specifier: Specifier) -> Precision:
    """The precision that is written, or else the default for the type."""
    key = _precision_key(specifier.type)
    if key is None or specifier.has_precision or not parser.context.is_es:
        return specifier.precision
    scopes = parser.context.scopes
    precision = scopes.precisions.get(key)
    if precision is not None:
        return precision
    name = type_name(key)
    message = f"'{name}' has no default precision here; add 'precision highp {name};' before this"
    if "precision " + name not in parser.context.doubtful_names:
        parser.context.report(message, specifier.span)
        parser.context.doubtful_names.add("precision " + name)
    return Precision.HIGH


def parse_default_precision(parser: Parser) -> None:
    """`precision highp float;`"""
    parser.advance()
    if parser.token.kind != k.PRECISION_QUALIFIER:
        raise parser.unexpected("'lowp', 'mediump' or 'highp'")
    precision = _PRECISIONS[parser.advance().text]
    specifier = Specifier(parser.token.span)
    parse_type(parser, specifier)
    type = specifier.type
    if type is not FLOAT and type is not INT and not type.is_object:
        message = f"a default precision is for 'float', 'int' or a sampler, not '{type_name(type)}'"
        raise SourceError(message, specifier.span)
    parser.expect_semicolon()
    parser.context.scopes.precisions = parser.context.scopes.precisions | {type: precision}


def parse_members(parser: Parser, block: Specifier | None, words: list[str], place: int) -> list[Member]:
    """The list in braces, of a struct or a `block`. A member can have `words`, and the layouts of `place`."""
    parser.expect(t.LEFT_BRACE)
    members: list[Member] = []
    names: set[str] = set()
    may_be_open = block is not None and parser.context.has(v.IMPLICIT_SIZES)
    while not members or not parser.accept(t.RIGHT_BRACE):
        specifier = _member_specifier(parser, block, words, place)
        qualifiers = specifier.qualifiers(precision_of(parser, specifier))
        while True:
            name = parser.expect_name()
            key = ""
            if block is not None and block.storage == "buffer":
                type = _storage_member_type(parser, specifier.type, name)
            else:
                type = parse_sized_type(parser, specifier.type, name, may_be_open)
                if type.is_array and type.length == 0:
                    key = str(parser.position)
                    type = implicit_arrays.type_so_far(parser.context, key, type)
            if block is None or not block.is_built_in:
                parser.context.check_name(name)
            if name.text in names:
                raise SourceError(f"there is already a member '{name.text}'", name.span)
            names.add(name.text)
            members.append(Member(name.text, type, qualifiers, name.span))
            if key:
                implicit_arrays.leave_open(parser.context, key, members[-1])
            if not parser.accept(t.COMMA):
                break
        parser.expect_semicolon()
    return members


def _storage_member_type(parser: Parser, written: Type, name: Token) -> Type:
    """The last member of a `buffer` block may be as long as the buffer is."""
    type = parse_array_suffix(parser, written)
    if type.innermost is VOID:
        raise SourceError(f"'{name.text}' cannot be 'void'", name.span)
    if type.is_array and not implicit_arrays.is_sized(type.element):
        raise SourceError(f"only the outermost dimension of '{name.text}' can be without a size", name.span)
    if type.is_array and type.length == 0 and parser.peek(1).kind != t.RIGHT_BRACE:
        raise SourceError(f"the array '{name.text}' needs a size, as it is not the last member", name.span)
    return type


def parse_sized_type(parser: Parser, written: Type, name: Token, may_be_open: bool = False) -> Type:
    """The type of a member or parameter, whose name may have a size after it."""
    type = parse_array_suffix(parser, written)
    # Browsers allow `float[2] a` here in every version, and content relies on that.
    if written.is_array and not parser.context.takes_webgl_leniencies:
        parser.context.require(v.ARRAY_VALUES, SIZE_AFTER_TYPE, name.span)
    if type.innermost is VOID:
        raise SourceError(f"'{name.text}' cannot be 'void'", name.span)
    if type.is_array and not implicit_arrays.is_sized(type.element if may_be_open else type):
        raise SourceError(f"the array '{name.text}' needs a size", name.span)
    return type


def checked_struct(parser: Parser, name: str, members: list[Member], span: Span) -> Type:
    type = struct_of(name, members)
    if type.components > limits.MAX_TYPE_SIZE:
        limit = f"more than {limits.MAX_TYPE_SIZE:,} components"
        raise SourceError(f"'{type_name(type)}' is too large: it has {limit}", span)
    return type


def _member_specifier(parser: Parser, block: Specifier | None, words: list[str], place: int) -> Specifier:
    specifier = parse_qualifiers(parser)
    allow_only(parser, specifier, words, "a member")
    if parser.token.kind == k.STRUCT and (
        block is not None or not parser.context.has(v.STRUCT_DEFINED_IN_STRUCT)
    ):
        raise SourceError("a struct cannot be defined inside another or in a block", parser.token.span)
    parse_type(parser, specifier, True, "buffer" in words)
    if block is None:
        check_member(parser.context, specifier.type, specifier.span)
        return specifier
    layouts.check_ids(parser.context, specifier.ids, place, "a member")
    if specifier.type.has_object:
        parser.context.report("a block cannot hold a sampler", specifier.span)
    specifier.layout = specifier.layout.over(block.layout.only(_INHERITED))
    specifier.interpolation = specifier.interpolation or block.interpolation
    specifier.auxiliary = specifier.auxiliary or block.auxiliary
    specifier.is_precise = specifier.is_precise or block.is_precise
    specifier.is_invariant = specifier.is_invariant or block.is_invariant
    specifier.memory += tuple([word for word in block.memory if word not in specifier.memory])
    return specifier


def _struct(parser: Parser) -> Type:
    context = parser.context
    keyword = parser.advance()
    name = parser.advance() if parser.token.kind == t.IDENTIFIER else None
    parser.enter()
    members = parse_members(parser, None, ["precise"], 0)
    parser.nesting -= 1
    type = checked_struct(parser, "" if name is None else name.text, members, keyword.span)
    nesting = 1 + max([context.struct_nesting.get(member.type.innermost, 0) for member in members])
    context.struct_nesting[type] = nesting
    limit = limits.MAX_WEBGL_STRUCT_NESTING if context.is_webgl else limits.MAX_STRUCT_NESTING
    if nesting > limit:
        raise SourceError(f"structs nest more than {limit} deep", keyword.span)
    if name is not None:
        context.declare(name, False).struct = type
    return type


def _named_struct(parser: Parser) -> Type:
    name = parser.token
    if name.kind != t.IDENTIFIER:
        raise parser.unexpected("a type")
    scopes = parser.context.scopes
    type = scopes.struct_named(name.text)
    if type is not None:
        parser.advance()
        return type
    if (
        name.text not in scopes.visible
        and k.first_version_with(name.text, parser.context.version) is not None
    ):
        raise undeclared(parser, name)
    known = list(TYPES) + [other for other, binding in scopes.visible.items() if binding.struct]
    raise SourceError(f"'{name.text}' is not a type{did_you_mean(name.text, known)}", name.span)


def _layout(parser: Parser, specifier: Specifier) -> None:
    """Of two values for one id, or two ids of one group, the later holds."""
    context = parser.context
    parser.expect(t.LEFT_PAREN)
    layout = Layout({}, {})
    ids = {name.text: name for name in specifier.ids}
    while True:
        is_word = parser.token.kind >= t.FIRST_KEYWORD and context.is_driver  # `shared`, `packed`
        written = parser.advance() if is_word else parser.expect_name()
        name = written.text if context.is_es else written.text.lower()
        if name not in layouts.IDS:
            hint = did_you_mean(name, layouts.IDS)
            raise SourceError(f"there is no layout qualifier '{written.text}'{hint}", written.span)
        group = layouts.IDS[name][0].group
        if name in layout.numbers or (group == "primitive" and group in layout.words):
            context.require(_REPEATED_IDS, f"a second '{name}' in one layout", written.span)
        if group == layouts.NUMBER:
            layout.numbers[name] = _layout_value(parser, name)
        else:
            layout.words[group or name] = name
        if context.is_webgl and (name == "shared" or name == "packed"):
            context.report(f"WebGL allows only the layout 'std140', not '{name}'", written.span)
        ids[name] = Token(t.IDENTIFIER, name, written.span)
        if not parser.accept(t.COMMA):
            break
    parser.expect(t.RIGHT_PAREN)
    specifier.layout = layout.over(specifier.layout)
    specifier.ids = tuple(ids.values())


def _layout_value(parser: Parser, name: str) -> int:
    context = parser.context
    parser.expect(t.ASSIGN)
    first = parser.token
    if not context.is_driver:
        if first.kind == t.NUMBER:
            literal = number(context, first)
            if literal.type is not FLOAT and literal.values[0] >= 0:
                parser.advance()
                return int(literal.values[0])
        raise parser.unexpected(f"a {name}, which is an integer literal")
    end = parser.position + 1
    value = parse_assignment(parser)
    if not isinstance(value, Constant) or (value.type is not INT and value.type is not UINT):
        raise SourceError(f"'{name}' must be a constant integer", first.span)
    if not 0 <= value.values[0] < 1 << 31:
        raise SourceError(f"'{name}' cannot be {value.values[0]}", first.span)
    if first.kind != t.NUMBER or parser.position != end:
        context.require(f.ENHANCED_LAYOUTS, "an expression in a layout", first.span)
    return int(value.values[0])


def _precision_key(type: Type) -> Type | None:
    """The type whose default precision applies; None for a type that has no precision."""
    inner = type.innermost if type.is_array else type
    if inner.is_object:
        return inner
    if not inner.is_numeric or inner.kind is Kind.BOOL or inner.kind is Kind.DOUBLE:
        return None
    return FLOAT if inner.kind is Kind.FLOAT else INT

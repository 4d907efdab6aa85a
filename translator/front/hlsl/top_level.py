"""Parses a file's top level: functions, variables, constant buffers, namespaces and techniques."""

from translator.base import codes
from translator.front.hlsl import declarator_syntax, functions, keywords, statements, type_syntax, variables
from translator.front.hlsl.context import Context
from translator.front.hlsl.declarators import Declarator, Specifier, qualifiers_of
from translator.front.hlsl.parser import Parser
from translator.front.hlsl.pragmas import Pragmas
from translator.front.hlsl.registers import TARGET, check_buffer_registers
from translator.front.hlsl.unit import Unit
from translator.front.preprocess import tokens as tk
from translator.front.preprocess.tokens import Token
from translator.front.preprocess.words import mark_keywords
from tree_util.module import Buffer
from tree_util.nodes import Declare
from tree_util.spans import SourceError, SourceMap
from tree_util.types import VOID


def _file(parser: Parser) -> None:
    while parser.token.kind != tk.END:
        _declaration(parser, None)
    for variable in parser.undefined_members:
        raise SourceError(
            f"'{variable.name}' is declared but never defined", variable.span, codes.NEVER_DEFINED
        )


def _declaration(parser: Parser, members: list[Declare] | None) -> None:
    """`members` collects the variables of the constant buffer that this lies in."""
    token = parser.token
    kind = token.kind
    parser.context.span = token.span
    if kind == tk.SEMICOLON:
        parser.advance()
    elif kind == keywords.TYPEDEF:
        variables.parse_typedef(parser)
    elif kind == keywords.BUFFER or _at_buffer_modifier(parser):
        _buffer(parser)
    elif kind == keywords.NAMESPACE:
        _namespace(parser, members)
    elif kind == keywords.TECHNIQUE:
        from translator.front.hlsl import effect_syntax  # late, as few shaders have any

        effect_syntax.parse_technique_or_group(parser)
    else:
        _function_or_variables(parser, members)


def _at_buffer_modifier(parser: Parser) -> bool:
    """Whether `shared` or `single`, which matter to effects only, stands before a buffer."""
    word = parser.token.text
    is_modifier = word == "shared" or (word == "single" and type_syntax.find_type(parser, word) is None)
    return is_modifier and parser.peek().kind == keywords.BUFFER


def _function_or_variables(parser: Parser, members: list[Declare] | None) -> None:
    attributes = statements.parse_attributes(parser)
    profile = ""
    if parser.token.kind == tk.IDENTIFIER and TARGET.fullmatch(parser.token.text):
        if type_syntax.find_type(parser, parser.token.text) is None:
            profile = parser.advance().text
    specifier = type_syntax.parse_specifier(parser)
    if functions.at_function(parser) and not _at_static_member(parser):
        functions.parse_function(parser, specifier, attributes, profile)
    elif attributes:
        raise parser.unexpected("a function after the attributes")
    elif not variables.ends_without_names(parser, specifier):
        variables.parse_global_variables(parser, specifier, members)


def _at_static_member(parser: Parser) -> bool:
    distance = 1
    while parser.peek(distance).kind == tk.SCOPE:
        distance += 2
    return parser.peek(distance).kind != tk.LEFT_PAREN


def _group(parser: Parser, members: list[Declare] | None) -> None:
    parser.enter()
    parser.expect(tk.LEFT_BRACE)
    while not parser.accept(tk.RIGHT_BRACE):
        _declaration(parser, members)
    parser.leave()


def _buffer(parser: Parser) -> None:
    modifier = parser.advance().text if _at_buffer_modifier(parser) else ""
    word = parser.advance()
    name = parser.expect_name()
    declarator = Declarator(name.text, VOID, name.span)
    declarator_syntax.parse_bindings(parser, declarator)
    check_buffer_registers(declarator, word.text == "tbuffer", parser.context)
    qualifiers = qualifiers_of(Specifier(VOID, [], "", word.span), declarator)
    members: list[Declare] = []
    parser.buffers.append(
        Buffer(name.text, members, name.span, qualifiers, is_texture=word.text == "tbuffer")
    )
    if parser.context.is_effect or parser.token.kind == tk.LESS:
        from translator.front.hlsl import effect_syntax

        effect_syntax.note_buffer(parser, parser.buffers[-1], modifier)
    _group(parser, members)


def _namespace(parser: Parser, members: list[Declare] | None) -> None:
    span = parser.advance().span
    name = parser.expect_name().text
    outer = parser.scope
    parser.scope = outer.spaces.setdefault(name, outer.named(name, span))
    _group(parser, members)
    parser.scope = outer


def parse_unit(tokens: list[Token], pragmas: Pragmas, sources: SourceMap, context: Context) -> Unit:
    """Raises `SourceError` at the first error that every profile has. Warnings collect in `context`."""
    if context.dialect.has_ranges and context.is_compatible:
        message = "shader model 5.1 has no compatibility mode (/Gec)"
        raise SourceError(message, tokens[0].span, codes.NO_COMPATIBILITY_MODE)
    mark_keywords(tokens, keywords.kinds_in(context.dialect.has_ranges))
    parser = Parser(tokens, pragmas, context)
    pragmas.apply(context)
    _file(parser)
    return Unit(parser.root, parser.defined, parser.buffers, context, sources)

"""What `[attributes]` on statements and on the entry point mean."""

from typing import Final

from translator.front.hlsl import codes
from translator.front.hlsl.context import Context
from translator.front.hlsl.conversions import constant_integer
from translator.front.hlsl.scopes import Attribute
from tree_util.module import Stage
from tree_util.nodes import Expression, Hint, Symbol
from tree_util.spans import SourceError, Span
from tree_util.symbols import Storage
from tree_util.types import Kind

# By the statement's keyword.
_BRANCH_HINTS: Final = {"branch": Hint.BRANCH, "flatten": Hint.FLATTEN}
_LOOP_HINTS: Final = {
    "unroll": Hint.UNROLL,
    "loop": Hint.LOOP,
    "fastopt": Hint.LOOP,
    "allow_uav_condition": Hint.NONE,
}
_HINTS: Final[dict[str, dict[str, Hint]]] = {
    "if": _BRANCH_HINTS,
    "switch": {**_BRANCH_HINTS, "forcecase": Hint.BRANCH, "call": Hint.BRANCH},
    "for": _LOOP_HINTS,
    "while": _LOOP_HINTS,
    "do": _LOOP_HINTS,
}
_MAX_THREADS: Final = {4: (768, 768, 1, 768), 5: (1024, 1024, 64, 1024)}  # x, y, z and in all


def statement_hint(keyword: str, attributes: list[Attribute], context: Context) -> Hint:
    hints = _HINTS.get(keyword, {})
    chosen = Hint.NONE
    seen: set[str] = set()
    for attribute in attributes:
        name = attribute.name.lower()
        if name in seen:
            raise SourceError(f"duplicate attribute {name}", attribute.span, codes.CONFLICTING_ATTRIBUTES)
        seen.add(name)
        hint = hints.get(name)
        if hint is None and name == "isolate":  # it only keeps FXC from optimising across a block
            continue
        if hint is None:
            message = f"unknown attribute {name}, or attribute invalid for this statement"
            context.warn(message, attribute.span, codes.BAD_ATTRIBUTE)
        elif hint is not Hint.NONE:
            if chosen is not Hint.NONE and hint is not chosen:
                message = f"'{name}' conflicts with another attribute of this statement"
                raise SourceError(message, attribute.span, codes.CONFLICTING_ATTRIBUTES)
            chosen = hint
    return chosen


def unroll_limit(attributes: list[Attribute]) -> int:
    for attribute in attributes:
        if attribute.name.lower() == "unroll" and attribute.arguments:
            limit = constant_integer(attribute.arguments[0])
            if limit is None or limit < 0:
                raise SourceError(
                    "unroll takes a constant that is not negative", attribute.span, codes.ATTRIBUTE_ARGUMENTS
                )
            return limit
    return 0


def _initial_value(node: Expression, context: Context) -> Expression:
    """In an attribute, a static variable stands for its initialiser even without `const`."""
    if isinstance(node, Symbol) and node.variable.storage is Storage.GLOBAL:
        for declaration in context.globals:
            if declaration.variable is node.variable:
                return declaration.value or node
    return node


def _integers(attribute: Attribute, count: int, context: Context) -> list[int]:
    values: list[int] = []
    for argument in attribute.arguments:
        value = constant_integer(_initial_value(argument, context))
        if value is not None and argument.type.kind is not Kind.FLOAT:
            values.append(value)
    if len(values) != count or len(attribute.arguments) != count:
        message = f"attribute {attribute.name} takes {count} constant integers"
        raise SourceError(message, attribute.span, codes.ATTRIBUTE_ARGUMENTS)
    return values


def _within(attribute: Attribute, values: list[int], limits: tuple[int, ...], code: int) -> None:
    for value, limit in zip(values, limits):
        if not 1 <= value <= limit:
            raise SourceError(f"{attribute.name}: {value} is not from 1 to {limit}", attribute.span, code)


def entry_attributes(attributes: list[Attribute], context: Context, span: Span) -> dict[str, list[int]]:
    """The attributes that this stage reads. FXC ignores the others."""
    found: dict[str, list[int]] = {}
    profile = context.profile
    stage = profile.stage
    for attribute in attributes:
        name = attribute.name
        if stage is Stage.COMPUTE and name == "numthreads":
            x, y, z = found[name] = _integers(attribute, 3, context)
            _within(attribute, [x, y, z, x * y * z], _MAX_THREADS[profile.major], 3655)
        elif stage is Stage.GEOMETRY and name.lower() in ("maxvertexcount", "instance"):
            name = name.lower()
            found[name] = _integers(attribute, 1, context)
            limit = 1024 if name == "maxvertexcount" else 32 if profile.major >= 5 else 1
            _within(attribute, found[name], (limit,), codes.BAD_GEOMETRY)
        elif stage is Stage.FRAGMENT and name.lower() == "earlydepthstencil" and profile.major >= 5:
            found["earlydepthstencil"] = []
    if stage is Stage.COMPUTE and "numthreads" not in found:
        raise SourceError(
            "a compute shader needs the attribute [numthreads(x, y, z)]", span, codes.ATTRIBUTE_ARGUMENTS
        )
    if stage is Stage.GEOMETRY and "maxvertexcount" not in found:
        message = "a geometry shader needs the attribute [maxvertexcount(n)]"
        raise SourceError(message, span, codes.BAD_GEOMETRY)
    return found

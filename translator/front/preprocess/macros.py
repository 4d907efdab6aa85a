"""Macro definitions."""

from typing import Final

from mypy_extensions import mypyc_attr

from translator.base import codes
from translator.front.preprocess import tokens as t
from translator.front.preprocess.tokens import Token
from tree_util.spans import SourceError

# What FXC 10.1 predefines. Headers shared with C++ test them to tell which compiler reads them.
FXC_MACROS: Final = {
    "HLSL_VERSION": "0x2",
    "D3DX_VERSION": "0xa2f",
    "DIRECT3D": "",
    "D3DX": "",
    "D3D10_COMPILER": "",
}


@mypyc_attr(acyclic=True)
class Macro:
    def __init__(self, name: str, parameters: dict[str, int] | None, body: list[Token]) -> None:
        self.name = name
        self.parameters = parameters  # positions by name; None for an object-like macro
        self.body = body
        self.is_predefined = False
        self.is_positional = False  # `__LINE__` or `__FILE__`, whose value depends on where it stands
        self.is_expanding = False  # its replacement is being read, and so it does not expand again

    def is_same_as(self, other: "Macro") -> bool:
        """Whether a second definition is allowed. As in C, spacing counts, but not its amount."""
        if self.parameters != other.parameters or len(self.body) != len(other.body):
            return False
        for position, token in enumerate(self.body):
            twin = other.body[position]
            if token.text != twin.text or (position > 0 and token.spaced != twin.spaced):
                return False
        return True


def read_macro(line: list[Token]) -> Macro:
    """The macro that `line` defines: the tokens after `#define`, up to and including END."""
    name = line[0]
    if name.kind != t.IDENTIFIER:
        raise expected("a macro name", name)
    if line[1].kind != t.LEFT_PAREN or line[1].spaced:
        return Macro(name.text, None, line[1:-1])
    parameters: dict[str, int] = {}
    position = 2
    while parameters or line[position].kind != t.RIGHT_PAREN:
        parameter = line[position]
        if parameter.kind != t.IDENTIFIER:
            raise expected("a parameter name", parameter)
        if parameter.text in parameters:
            message = f"the macro already has a parameter '{parameter.text}'"
            raise SourceError(message, parameter.span, codes.DUPLICATE_PARAMETER)
        parameters[parameter.text] = len(parameters)
        position += 1
        if line[position].kind == t.RIGHT_PAREN:
            break
        if line[position].kind != t.COMMA:
            raise expected("',' or ')'", line[position])
        position += 1
    return Macro(name.text, parameters, line[position + 1 : -1])


def expected(what: str, found: Token) -> SourceError:
    """The error for a directive that goes wrong at `found`."""
    instead = "the end of the line" if found.kind == t.END else t.quoted(found.text)
    return SourceError(f"expected {what}, found {instead}", found.span, codes.PREPROCESSOR_SYNTAX)

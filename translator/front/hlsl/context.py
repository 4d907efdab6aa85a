"""What every part of the front end shares while it reads one file."""

from typing import Final

from translator.front.hlsl import codes
from translator.profiles import Profile
from tree_util.nodes import Declare, Hint
from tree_util.spans import SourceError, Span
from tree_util.symbols import Function, Origin, Storage, Variable
from tree_util.types import Type

MAX_WORK: Final = 4_000_000  # components that initialisers and conversions may touch
_MAX_WARNINGS: Final = 1000


class Context:
    def __init__(self, profile: Profile, is_compatible: bool, is_strict: bool, branch_hint: Hint) -> None:
        self.profile = profile
        self.is_compatible = is_compatible  # Direct3D 9's rules hold: `/Gec`
        self.is_strict = is_strict  # its syntax is refused: `/Ges`
        self.branch_hint = branch_hint  # for an `if` without an attribute: `/Gfa` and `/Gfp`
        self.warnings: list[SourceError] = []
        self.globals: list[Declare] = []
        self.function: Function | None = None  # whose body is being read
        # The first fault of each function that matters only if the entry point reaches it.
        self.faults: dict[Function, SourceError] = {}
        # Each uniform that the shader writes has become a private copy. These are the originals.
        self.originals: dict[Variable, Variable] = {}
        self.written: set[Variable] = set()  # used as an lvalue so far
        self.unwritten: dict[Function, Variable] = {}  # an `out` parameter that the body never writes
        self.mentions_double = False
        self._work = 0
        self.span: Span = 0  # of the declaration or statement being read

    def warn(self, message: str, span: Span, code: int) -> None:
        if len(self.warnings) < _MAX_WARNINGS:
            self.warnings.append(SourceError(message, span, code))

    def refuse_if_reached(self, message: str, span: Span, code: int = 0) -> None:
        """FXC finds some faults while it generates code, so a file may hold them in other functions."""
        error = SourceError(message, span, code)
        if self.function is None:
            raise error
        self.faults.setdefault(self.function, error)

    def refuse_if_strict(self, what: str, span: Span) -> None:
        if self.is_strict:
            raise SourceError(f"{what} is deprecated in strict mode", span, codes.DEPRECATED)

    def spend(self, components: int) -> None:
        self._work += components
        if self._work > MAX_WORK:
            message = f"the shader's initialisers and conversions handle over {MAX_WORK:,} components"
            raise SourceError(message, self.span)

    def derives_from(self, derived: Type, base: Type) -> bool:
        parent = derived.base
        while parent is not None and parent is not base:
            parent = parent.base
        return parent is not None

    def new_temporary(self, type: Type, span: Span) -> Variable:
        variable = Variable("", type, Storage.GLOBAL, span, origin=Origin.GENERATED)
        self.globals.append(Declare(variable, None, span))
        return variable

    def write_uniform(self, variable: Variable, span: Span) -> None:
        """Turn `variable` into a private copy, so that the uses already read see the writes too."""
        if variable.is_const:
            return
        if not self.is_compatible or variable.type.has_object:
            message = (
                "global variables are implicitly constant, enable compatibility mode to allow modification"
            )
            raise SourceError(message, span, codes.CONST_LVALUE)
        self.originals[variable] = Variable(
            variable.name, variable.type, variable.storage, variable.span, variable.qualifiers
        )
        variable.storage = Storage.GLOBAL
        variable.origin = Origin.GENERATED

"""The symbol table. One dictionary holds the innermost meaning of each name, so a look-up is one probe."""

from mypy_extensions import mypyc_attr

from tree_util.qualifiers import Precision
from tree_util.spans import Span
from tree_util.symbols import Function, Variable
from tree_util.types import Type


@mypyc_attr(acyclic=True)
class Binding:
    """What a name means: a variable, a struct or functions. With none of them, it names a block."""

    def __init__(self, name: str, span: Span) -> None:
        self.name = name
        self.span = span
        self.variable: Variable | None = None
        self.struct: Type | None = None
        self.functions: list[Function] | None = None
        self.level = 0  # of its scope; 0 is global
        self.hidden: Binding | None = None  # what the name means outside that scope


@mypyc_attr(acyclic=True)
class _Scope:
    def __init__(self, first: int, precisions: dict[Type, Precision]) -> None:
        self.first = first  # its first binding's position among all that are open
        self.outer_precisions = precisions


class Scopes:
    def __init__(self, precisions: dict[Type, Precision]) -> None:
        self.visible: dict[str, Binding] = {}
        self.precisions = precisions  # the defaults. Never changed in place, as outer scopes share it
        self.level = 0
        self._bindings: list[Binding] = []
        self._open: list[_Scope] = []

    def open(self) -> None:
        self._open.append(_Scope(len(self._bindings), self.precisions))
        self.level += 1

    def close(self) -> None:
        scope = self._open.pop()
        self.level -= 1
        self.precisions = scope.outer_precisions
        while len(self._bindings) > scope.first:
            binding = self._bindings.pop()
            if binding.hidden is None:
                del self.visible[binding.name]
            else:
                self.visible[binding.name] = binding.hidden

    def bind(self, name: str, span: Span) -> Binding:
        binding = Binding(name, span)
        binding.level = self.level
        binding.hidden = self.visible.get(name)
        self.visible[name] = binding
        self._bindings.append(binding)
        return binding

    def struct_named(self, name: str) -> Type | None:
        binding = self.visible.get(name)
        return None if binding is None else binding.struct

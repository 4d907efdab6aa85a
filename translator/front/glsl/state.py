"""Where the parse stands. Each grammar module is a set of functions that take this state first."""

from translator.front.glsl import keywords as k
from translator.front.glsl import limits
from translator.front.glsl import versions as v
from translator.front.glsl.context import Context
from translator.front.glsl.directives import Directives
from translator.front.preprocess import tokens as t
from translator.front.preprocess.tokens import Token
from translator.front.preprocess.words import mark_keywords
from translator.front.token_reader import TokenReader
from tree_util.module import Buffer, Definition
from tree_util.nodes import MAX_DEPTH, Node
from tree_util.qualifiers import NO_LAYOUT
from tree_util.spans import SourceError
from tree_util.symbols import Function
from tree_util.types import VOID


class Parser(TokenReader):
    """What only the grammar needs. What the checks need too is in `context`."""

    def __init__(self, context: Context, tokens: list[Token], directives: Directives) -> None:
        super().__init__(tokens)
        self.context = context
        self.directives = directives
        self.nesting = 0  # of the statements and expressions being read

        self.definitions: dict[Function, Definition] = {}
        self.functions: dict[str, list[Function]] = {}  # also those of prototypes whose scope has ended
        self.prototyped: set[Function] = set()
        self.buffers: list[Buffer] = []
        self.uniform_layout = NO_LAYOUT  # the default for `uniform` blocks
        self.storage_layout = NO_LAYOUT  # and for `buffer` blocks
        self.block_names: dict[str, list[str]] = {}  # the storage words of the blocks with each name
        self.private_size = 0  # the components of all variables outside the interface

        # Of the function being read.
        self.return_type = VOID
        self.loop_depth = 0
        self.switch_depth = 0

    def mark_keywords(self) -> None:
        mark_keywords(self.tokens, k.kinds_in(self.context.version))
        if self.context.is_driver:
            self._mark_added_keywords()

    def _mark_added_keywords(self) -> None:
        """An extension's words are keywords only where it is enabled."""
        version = self.context.version
        additions = k.added_by_extensions(version)
        enabled = set(self.context.extensions)
        switches = self.directives.switches()[::-1]
        for position, token in enumerate(self.tokens):
            if token.text not in additions:
                continue
            while switches and switches[-1][0] <= position:
                _, names, is_on = switches.pop()
                enabled = enabled.union(names) if is_on else enabled.difference(names)
            for row in additions[token.text]:
                if row.feature.is_on(version, enabled):
                    token.kind = row.kind

    def expect_name(self) -> Token:
        if self.token.kind != t.IDENTIFIER:
            raise self.unexpected("a name")
        return self.advance()

    def expect_semicolon(self) -> None:
        """One that is missing at the end of a line is reported there, and the parse goes on."""
        if self.accept(t.SEMICOLON):
            return
        kind = self.token.kind
        if kind == t.IDENTIFIER or kind == t.RIGHT_BRACE or k.TYPE <= kind < k.RESERVED:
            previous = self.tokens[self.position - 1]
            place = self.context.sources.locate(previous.span)
            if self.token.span > previous.span + len(place.text) - place.column:
                is_written = place.text.startswith(previous.text, place.column - 1)  # and not by a macro
                self.context.report("expected ';'", previous.span + len(previous.text) * is_written)
                return
        raise self.unexpected("';'")

    def unexpected(self, wanted: str) -> SourceError:
        """A syntax error. It ends the parse, as any guess at what was meant would cause false errors."""
        token = self.token
        found = t.quoted(token.text)
        if token.kind == t.END:
            # A preprocessor error cuts the tokens short, and then it is the one to report.
            message = f"expected {wanted}, found the end of the file" if token.span >= 0 else ""
            return self.context.fatal(message, token.span)
        if token.kind == t.OTHER:
            message = f"the character {found} is not allowed outside a comment"
        elif token.kind == k.RESERVED:
            message = _why_reserved(token.text, self.context)
        else:
            message = f"expected {wanted}, found {'the keyword ' * (token.kind >= t.FIRST_KEYWORD)}{found}"
        return self.context.fatal(message, token.span)

    def enter(self) -> None:
        """Count one level of recursion. The caller takes it off `nesting` again."""
        self.nesting += 1
        if self.nesting > limits.MAX_NESTING:
            raise self.context.fatal(f"the code nests more than {limits.MAX_NESTING} deep", self.token.span)

    def check_depth(self, node: Node) -> None:
        if node.depth > MAX_DEPTH:
            message = f"operators, blocks and 'else if' arms chain more than {MAX_DEPTH} deep"
            raise self.context.fatal(message, node.span)


def _why_reserved(word: str, context: Context) -> str:
    if word == "attribute" or word == "varying":
        return f"{v.directive(context.version)} has 'in' and 'out' instead of '{word}'"
    if word == "subroutine" and not context.is_es:
        return "subroutines are not supported; choose the function with a 'switch' on a uniform"
    feature = k.feature_of(word)
    remedy = "" if feature is None else context.remedy(feature)
    return f"'{word}' is a reserved word" + (f"; as a keyword it needs {remedy}" if remedy else "")

"""The traverser keeps the order of evaluation, whatever an op inserts and wherever."""

import pytest

from tests.op_harness import check_op, parse_module, run_op
from tree_util import features
from tree_util.build import constant, declare, store
from tree_util.nodes import Block, Break, Symbol
from tree_util.spans import SourceError
from tree_util.symbols import Storage, Variable
from tree_util.traverser import Traverser
from tree_util.types import INT

GLOBALS = """
    int n; int other; int a[3]; bool near;
    int next() { return ++n; }
    int join(int x, int y) { return x * 10 + y; }
    void place(out int target, int value) { target = value; }
"""


class HoistNext(Traverser):
    features = features.CALL

    def visit_call(self, node):
        if node.function.name == "next":
            self.queue_replacement(self.save(node))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("other = other + next();", "int t0 = next(); other = other + t0;"),
        ("other = n + next();", "int t0 = n; int t1 = next(); other = t0 + t1;"),
        (
            "other = n * 2 + join(n, next());",
            "int t0 = n * 2; int t1 = n; int t2 = next(); other = t0 + join(t1, t2);",
        ),
        ("a[n] += next();", "int t0 = n; int t1 = next(); a[t0] += t1;"),
        ("place(n, next());", "int t0 = next(); place(n, t0);"),
        ("place(a[n++], next());", "int t0 = n++; int t1 = next(); place(a[t0], t1);"),
    ],
)
def test_earlier_operands_are_saved_only_when_they_could_change(before, after):
    check_op(HoistNext, GLOBALS, before=before, after=after)


def test_statements_stay_inside_a_lazy_operand():
    check_op(
        HoistNext,
        GLOBALS,
        before="near = near && next() > 0;",
        after="bool t0 = near; if (t0) { int t1 = next(); t0 = t1 > 0; } near = t0;",
    )


def test_statements_stay_inside_an_else():
    check_op(
        HoistNext,
        GLOBALS,
        before="if (near) { n = 1; } else if (next() > 0) { n = 2; }",
        after="if (near) { n = 1; } else { int t0 = next(); if (t0 > 0) { n = 2; } }",
    )


def test_statements_of_a_condition_run_on_every_pass():
    check_op(
        HoistNext,
        GLOBALS,
        before="while (next() < 3) { other++; }",
        after="while (true) { int t0 = next(); if (!(t0 < 3)) { break; } other++; }",
    )


def test_continue_does_not_skip_the_statements_of_a_step():
    check_op(
        HoistNext,
        GLOBALS,
        before="for (; other < 3; other = next()) { continue; }",
        after="""
            bool started = false;
            while (true) {
                if (started) { int t0 = next(); other = t0; }
                started = true;
                if (!(other < 3)) { break; }
                continue;
            }
        """,
    )


def test_statements_of_a_do_condition_follow_the_body():
    check_op(
        HoistNext,
        GLOBALS,
        before="do { other++; } while (next() < 3);",
        after="while (true) { other++; int t0 = next(); if (!(t0 < 3)) { break; } }",
    )


def test_untouched_functions_are_shared_and_the_input_is_unchanged():
    module = parse_module(GLOBALS, "other = next();")
    statements = list(module.definitions[-1].body.statements)
    result = HoistNext().run(module)
    assert result.definitions[:-1] == module.definitions[:-1]
    assert result.definitions[-1] is not module.definitions[-1]
    assert module.definitions[-1].body.statements == statements


def test_replacement_is_not_visited_again():
    class Repeat(Traverser):
        def visit_evaluate(self, node):
            self.queue_replacement(Block([node, node], node.span))

    check_op(Repeat, "int n;", before="n++;", after="{ n++; n++; }")


class CountCalls(Traverser):
    def visit_call(self, node):
        self.insert_statements_after([store(self.module.globals[0].variable, constant(INT, 7, node.span))])


def test_statements_can_follow_a_statement():
    check_op(CountCalls, GLOBALS, before="other = next(); other++;", after="other = next(); n = 7; other++;")


def test_statements_cannot_follow_a_condition():
    with pytest.raises(SourceError, match="CountCalls cannot insert statements after a condition"):
        run_op(CountCalls, GLOBALS, "if (next() > 0) {}")


@pytest.mark.parametrize(
    ("replace", "message"),
    [
        (lambda op, node: constant(INT, 1, node.span), "expected bool, found int"),
        (lambda op, node: Symbol(op.new_temporary(node.type, node.span), node.span), "not in scope"),
        (lambda op, node: Break(node.span), "replaced an expression with a statement"),
    ],
)
def test_broken_op_is_named(replace, message):
    class Broken(Traverser):
        def visit_symbol(self, node):
            self.queue_replacement(replace(self, node))

    with pytest.raises(SourceError, match=f"Broken.*{message}"):
        run_op(Broken, "bool near;", "if (near) {}")


def test_op_can_add_a_global():
    limit = Variable("limit", INT, Storage.GLOBAL)

    class ReadLimit(Traverser):
        def visit_call(self, node):
            self.add_global(declare(limit, constant(INT, 7)))
            self.queue_replacement(Symbol(limit, node.span))

    check_op(ReadLimit, GLOBALS, before="other = next();", after="other = limit;", elsewhere="int limit = 7;")

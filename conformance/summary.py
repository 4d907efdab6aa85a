"""Counts results, for the terminal and the report."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from conformance.results import Result, Status


def grouped(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return dict(sorted(groups.items()))


def counts(results: Iterable[Result]) -> dict[str, int]:
    tally = Counter(result.status for result in results)
    return {status.value: tally[status] for status in Status}


def totals(results: Iterable[Result]) -> str:
    return ", ".join(f"{count} {status}" for status, count in counts(results).items())


def notes(results: list[Result]) -> Iterator[str]:
    """How each separately counted check fared, and why cases were skipped."""
    made = Counter(name for result in results for name in result.checks)
    for name, count in made.items():
        yield f"{name}: {sum(result.checks.get(name, False) for result in results)} of {count} right"
    skipped = [result for result in results if result.status is Status.SKIPPED]
    for reason, group in grouped(skipped, lambda result: result.message.partition("\n")[0]).items():
        yield f"{len(group)} skipped: {reason}"


def summarize(results: list[Result]) -> Iterator[str]:
    for suite, group in grouped(results, lambda result: result.suite).items():
        yield f"{suite}: {totals(group)}"
        yield from ("  " + note for note in notes(group))
    yield totals(results)

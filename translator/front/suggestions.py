"""Guesses which name was meant."""

from collections.abc import Iterable
from itertools import islice
from typing import Final

# Comparing two names takes time quadratic in their length, and a shader can declare any number.
_LONGEST_NAME: Final = 64
_MOST_NAMES: Final = 2000


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message, like "; did you mean 'color'?". Empty when nothing is close."""
    from difflib import get_close_matches

    by_lower_case = {other.lower(): other for other in islice(known, _MOST_NAMES) if other != name}
    if len(name) > _LONGEST_NAME:
        return ""
    matches = get_close_matches(name.lower(), by_lower_case, 1, 0.7)
    return f"; did you mean '{by_lower_case[matches[0]]}'?" if matches else ""

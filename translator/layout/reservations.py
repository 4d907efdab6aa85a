"""Chooses among a declaration's `register` annotations."""

from translator.profiles import Profile
from tree_util.qualifiers import Qualifiers


def reserved_index(qualifiers: Qualifiers, bank: str, profile: Profile) -> int:
    """The register asked for in `bank`, or -1. One that names the profile beats a general one."""
    index = -1
    best = -1
    for reservation in qualifiers.reservations:
        scope = reservation.profile
        if reservation.bank == bank and len(scope) > best and scope in ("", profile.prefix, profile.name):
            index = reservation.index
            best = len(scope)
    return index

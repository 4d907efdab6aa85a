"""Which swizzles a profile has, and the fewest masked pieces that make up any other."""

from typing import Final

from translator.backend.sm2.code import UNREAD

_REPLICATES: Final = [[component] * 4 for component in range(4)]
# Direct3D 9 reference, "Source Register Swizzling". The identity is first, so that it wins a tie.
RESTRICTED: Final = [[0, 1, 2, 3], *_REPLICATES, [1, 2, 0, 3], [2, 0, 1, 3], [3, 2, 1, 0]]


def native_swizzle(wanted: list[int]) -> list[int] | None:
    """The restricted swizzle that agrees with `wanted` on the lanes that it reads."""
    for swizzle in RESTRICTED:
        for lane in range(4):
            if wanted[lane] != UNREAD and wanted[lane] != swizzle[lane]:
                break
        else:
            return swizzle
    return None


def _table(is_scalar: bool) -> list[int]:
    """For each swizzle in base 5, a bit for each write mask under which it is native."""
    table: list[int] = []
    for number in range(625):
        wanted = [number // 5**lane % 5 - 1 for lane in range(4)]
        natives = _REPLICATES if is_scalar else RESTRICTED
        masks = 0
        for swizzle in natives:
            agreeing = 0
            for lane in range(4):
                if wanted[lane] == UNREAD or wanted[lane] == swizzle[lane]:
                    agreeing |= 1 << lane
            masks |= _SUBSETS[agreeing]
        table.append(masks)
    return table


_SUBSETS: Final = [sum([1 << part for part in range(16) if part & ~mask == 0]) for mask in range(16)]
_NATIVE_MASKS: Final = _table(False)
_SCALAR_MASKS: Final = _table(True)
ANY_MASK: Final = 0xFFFF


def native_masks(wanted: list[int], is_scalar: bool) -> int:
    """A bit for each write mask under which `wanted` is native. A scalar instruction only replicates."""
    number = wanted[0] + 5 * wanted[1] + 25 * wanted[2] + 125 * wanted[3] + 156
    return _SCALAR_MASKS[number] if is_scalar else _NATIVE_MASKS[number]


def fewest_pieces(mask: int, allowed: int) -> list[int]:
    """Splits a write mask into masks that are all among `allowed`. One lane always is."""
    if allowed >> mask & 1:
        return [mask]
    best: list[int] = []
    lowest = mask & -mask
    for part in range(mask - 1, 0, -1):
        if part & lowest and not part & ~mask and allowed >> part & 1:
            pieces = [part, *fewest_pieces(mask & ~part, allowed)]
            if not best or len(pieces) < len(best):
                best = pieces
    return best

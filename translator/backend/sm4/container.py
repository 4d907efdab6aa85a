"""Writes the DXBC container around a shader's tokens."""

from typing import Final

from translator.backend.chunk import ChunkWriter, pack_words
from translator.backend.sm4 import isa
from translator.backend.sm4.checksum import checksum
from translator.backend.sm4.definitions import write_definitions
from translator.backend.sm4.resources import is_raw, is_structured
from translator.backend.sm4.statistics import count_statistics
from translator.layout.records import Element, Interface
from translator.profiles import Profile
from tree_util.module import Stage
from tree_util.types import SNORM_SCALAR, UNORM_SCALAR, Kind

_COMPONENT_TYPES: Final = {Kind.UINT: 1, Kind.BOOL: 1, Kind.INT: 2, Kind.FLOAT: 3}
_NO_REGISTER: Final = 0xFFFFFFFF

# The bits of SFI0, which name what a device must support beyond the profile.
_RAW_BUFFERS_IN_MODEL_4: Final = 0x2
_UAVS_AT_EVERY_STAGE: Final = 0x4
_64_UAVS: Final = 0x8
_MORE_TYPED_LOADS: Final = 0x800
_LAYER_FROM_ANY_STAGE: Final = 0x2000


def write_container(profile: Profile, interface: Interface, tokens: list[int], level_9: bytes = b"") -> bytes:
    """`tokens` includes the version and length. `level_9` is the Aon9 chunk, if the profile has one."""
    has_streams = profile.stage is Stage.GEOMETRY and profile.major >= 5
    features = _features(profile, interface)
    is_extended = profile.major >= 5 or profile.stage is Stage.COMPUTE or features != 0
    code = (b"SHEX" if is_extended else b"SHDR", pack_words(tokens))
    definitions = (b"RDEF", write_definitions(profile, interface))
    inputs = (b"ISGN", _signature(interface.inputs, profile, False, False))
    emitted = interface.outputs
    if profile.stage is Stage.GEOMETRY:
        emitted = [element for element in emitted if element.stream in interface.streams]
    outputs = (b"OSG5" if has_streams else b"OSGN", _signature(emitted, profile, True, has_streams))
    statistics = (b"STAT", pack_words(count_statistics(tokens, profile)))
    if level_9:
        return join_chunks([(b"Aon9", level_9), code, statistics, definitions, inputs, outputs])
    extra = [(b"SFI0", pack_words([features, 0]))] if features else []
    return join_chunks([definitions, inputs, outputs, code, *extra, statistics])


def join_chunks(chunks: list[tuple[bytes, bytes]]) -> bytes:
    offsets: list[int] = []
    parts: list[bytes] = []
    end = 32 + 4 * len(chunks)
    for tag, data in chunks:
        offsets.append(end)
        parts += [tag, len(data).to_bytes(4, "little"), data]
        end += 8 + len(data)
    body = pack_words([1, end, len(chunks), *offsets]) + b"".join(parts)
    return b"DXBC" + checksum(body) + body


def _signature(elements: list[Element], profile: Profile, is_output: bool, has_streams: bool) -> bytes:
    listed = [
        element
        for element in elements
        if element.register >= 0 or is_output or element.system_value == "primitiveid"
    ]
    listed.sort(key=_position_of)
    size = 7 if has_streams else 6
    writer = ChunkWriter()
    writer.reserve(2 + size * len(listed))
    words = [len(listed), 8]
    for element in listed:
        mask = (1 << len(element.components)) - 1 << element.first
        used = element.used_mask & mask
        if is_output:
            used = 15 & ~used  # an output lists what is never written
        if has_streams:
            words.append(element.stream)
        words += [
            writer.add_string(element.name),
            element.index & 0xFFFFFFFF,
            isa.SYSTEM_VALUES.get(element.system_value, 0),
            _COMPONENT_TYPES[element.kind],
            element.register & _NO_REGISTER,
            mask | used << 8,
        ]
    writer.fill(0, words)
    return writer.finish()


def _position_of(element: Element) -> int:
    return element.stream << 40 | (element.register & _NO_REGISTER) << 2 | element.first


def _features(profile: Profile, interface: Interface) -> int:
    features = 0
    for run in interface.runs:
        for resource in run.resources:
            if not resource.is_used:
                continue
            if profile.major == 4 and resource.bank in "tu" and (is_raw(resource) or is_structured(resource)):
                features |= 0 if profile.stage is Stage.COMPUTE else _RAW_BUFFERS_IN_MODEL_4
            if resource.bank == "u":
                texel = resource.type.element
                if resource.is_loaded and (
                    texel.components > 1 or texel.scalar in (UNORM_SCALAR, SNORM_SCALAR)
                ):
                    features |= _MORE_TYPED_LOADS
                features |= _64_UAVS if resource.slot >= 8 else 0
                features |= _UAVS_AT_EVERY_STAGE if profile.stage in (Stage.VERTEX, Stage.GEOMETRY) else 0
    if profile.stage is Stage.VERTEX:
        for element in interface.outputs:
            if element.system_value.endswith("arrayindex"):
                features |= _LAYER_FROM_ANY_STAGE
    return features

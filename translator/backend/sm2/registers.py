"""Gives uniforms, samplers, inputs and outputs the registers that FXC gives them.

A uniform takes registers up to the last that is read. Reserved ones go first, even when unused, and
then the rest from the largest down, each into the first gap that holds it.
"""

from typing import Final

from translator.backend.sm2 import isa
from translator.backend.sm2.bindings import FLOW_REGISTERS, Bindings, Port, Sampler, first_gap
from translator.backend.sm2.capabilities import Capabilities, Misfit
from translator.layout.records import BufferMember, Element, Interface, Resource, ResourceRun
from translator.layout.reservations import reserved_index
from translator.layout.semantics import invalid_semantic
from translator.layout.signature_packing import CONSTANT, interpolation_of
from tree_util.numbers import Number
from tree_util.spans import SourceError, Span
from tree_util.types import Kind, Type

_RASTER_OUTPUTS: Final = ("position", "fog", "psize")
_OVERLAP: Final = 4500
_BAD_RESERVATION: Final = 4509
_HOPELESS: Final = 512  # more registers than any bank has, so a search for gaps would only delay the refusal


class Constant:
    """A row of the constant table."""

    def __init__(self, name: str, type: Type, bank: str, count: int, span: Span) -> None:
        self.name = name
        self.type = type
        self.bank = bank
        self.count = count
        self.span = span
        self.register = -1
        self.is_reserved = False
        self.transposed = False
        self.default: list[Number] | None = None
        self.member: BufferMember | None = None
        self.samplers: dict[int, Sampler] = {}  # by their distance from `register`


def bind_registers(bindings: Bindings, interface: Interface) -> list[Constant]:
    _bind_inputs(bindings, interface.inputs)
    _bind_outputs(bindings, interface.outputs)
    return _bind_uniforms(bindings, interface) + _bind_samplers(bindings, interface)


def _bind_inputs(bindings: Bindings, elements: list[Element]) -> None:
    target = bindings.target
    ports: dict[tuple[str, int], Port] = {}
    count = 0
    for element in elements:
        if element not in bindings.read_inputs:
            continue
        usage = element.system_value
        if not usage:
            raise Misfit(invalid_semantic(element, target.profile, False).message, element.span, 4502)
        if element.qualifiers.flat:
            check_interpolation(element, target)
        if (usage, element.index) in ports:
            port = ports[usage, element.index]
        elif usage == "vpos" or usage == "vface":
            port = Port(isa.MISCELLANEOUS, int(usage == "vface"), "", 0)
        elif not target.is_vertex and target.major == 2:
            port = Port(isa.INPUT if usage == "color" else isa.TEXTURE, element.index, "", 0)
            port.is_centroid = element.qualifiers.centroid and usage != "color"
        else:
            port = Port(isa.INPUT, count, usage, element.index)
            port.is_centroid = element.qualifiers.centroid and not target.is_vertex
            count += 1
            check_ports(count, target.max_inputs, "input", element, target)
        bindings.inputs[element] = ports[usage, element.index] = port


def _bind_outputs(bindings: Bindings, elements: list[Element]) -> None:
    target = bindings.target
    for position, element in enumerate(elements):
        usage = element.system_value
        if not target.is_vertex:
            port = pixel_output(element)
        elif target.major == 3:
            check_ports(position + 1, target.max_outputs, "output", element, target)
            port = Port(isa.OUTPUT, position, usage, element.index)
            port.is_scalar = usage == "psize" and element.index == 0
            port.mask = 15 if port.is_scalar else (1 << len(element.components)) - 1
        elif usage in _RASTER_OUTPUTS:
            port = Port(isa.RASTER_OUTPUT, _RASTER_OUTPUTS.index(usage), "", 0)
            port.is_scalar = usage != "position"
        else:
            port = Port(isa.COLOR_ATTRIBUTE if usage == "color" else isa.OUTPUT, element.index, "", 0)
        bindings.outputs[element] = port


def pixel_output(element: Element) -> Port:
    is_depth = element.system_value == "depth"
    port = Port(isa.DEPTH_OUTPUT if is_depth else isa.COLOR_OUTPUT, element.index, "", 0)
    port.is_scalar = is_depth
    return port


def check_interpolation(element: Element, target: Capabilities) -> None:
    """Like FXC, model 3 ignores the request."""
    if target.major == 2 and not target.is_vertex and interpolation_of(element) == CONSTANT:
        message = f"{target.profile.name} must interpolate '{element.name}'"
        raise Misfit(message, element.span, 4568)


def check_ports(count: int, limit: int, side: str, element: Element, target: Capabilities) -> None:
    if count > limit:
        message = f"{element.name}{element.index} needs {count} {side} registers"
        raise Misfit(f"{message}, and {target.profile.name} has {limit}", element.span, 4506)


def _uniform(member: BufferMember, bank: str, count: int, target: Capabilities) -> Constant:
    variable = member.variable
    name = "$" + variable.name if member.buffer.resource.name == "$Params" else variable.name
    constant = Constant(name, variable.type, bank, count, variable.span)
    constant.register = reserved_index(variable.qualifiers, bank, target.profile)
    constant.is_reserved = constant.register >= 0
    constant.transposed = variable.qualifiers.transposed
    constant.default = member.default
    constant.member = member
    return constant


def _bind_uniforms(bindings: Bindings, interface: Interface) -> list[Constant]:
    target = bindings.target
    banks: dict[str, list[Constant]] = {"b": [], "i": [], "c": []}
    taken: dict[str, set[int]] = {"b": set(), "i": bindings.taken_integers, "c": bindings.taken}
    for member in interface.members.values():
        variable = member.variable
        reserved = {bank: reserved_index(variable.qualifiers, bank, target.profile) for bank in banks}
        for bank, first in reserved.items():
            if first >= 0:
                taken[bank].update(range(first, min(first + member.size // 16, target.max_constants)))
        used = ["i"] if member in bindings.counts else []
        if member in bindings.read_rows:
            is_flag = (
                variable.type.is_scalar and variable.type.kind is Kind.BOOL and target.max_loop_nesting > 0
            )
            used.append("b" if is_flag and reserved["b"] >= 0 and reserved["c"] < 0 else "c")
        for bank in used:
            if reserved[bank] < 0 <= max(reserved.values()):
                message = f"this use of '{variable.name}' needs it bound to a '{bank}' register too"
                raise SourceError(message, variable.span, _BAD_RESERVATION)
            count = max(bindings.read_rows[member]) + 1 - member.offset // 16 if bank == "c" else 1
            banks[bank].append(_uniform(member, bank, count, target))
    for bank, constants in banks.items():
        _place(constants, taken[bank])
        for constant in constants:
            _record(bindings, constant)
    return banks["b"] + banks["i"] + banks["c"]


def _record(bindings: Bindings, constant: Constant) -> None:
    member = constant.member
    assert member is not None
    if constant.bank == "c":
        bindings.check_constants(constant.register + constant.count, f"'{constant.name}'", constant.span)
        distance = constant.register - member.offset // 16
        bindings.constants[member] = {row: row + distance for row in bindings.read_rows[member]}
    elif constant.register >= FLOW_REGISTERS:
        message = f"'{constant.name}' needs register {constant.bank}{constant.register}"
        raise SourceError(f"{message}, and there are {FLOW_REGISTERS}", constant.span, 4507)
    else:
        (bindings.integers if constant.bank == "i" else bindings.booleans)[member] = constant.register


def _narrowness(constant: Constant) -> int:
    return -constant.count


def _place(constants: list[Constant], taken: set[int]) -> None:
    owners: dict[int, Constant] = {}
    end = max(taken, default=-1) + 1
    for constant in sorted(constants, key=_narrowness):
        if not constant.is_reserved:
            constant.register = first_gap(taken, constant.count) if len(taken) < _HOPELESS else end
        end = max(end, constant.register + constant.count)
        for distance in constant.samplers or range(min(constant.count, 256)):
            owner = owners.setdefault(constant.register + distance, constant)
            if owner is not constant:
                register = f"{constant.bank}{constant.register + distance}"
                message = f"'{owner.name}' and '{constant.name}' both use register {register}"
                raise SourceError(message, constant.span, _OVERLAP)
        taken.update(range(constant.register, constant.register + min(constant.count, 256)))


def _bind_samplers(bindings: Bindings, interface: Interface) -> list[Constant]:
    """A texture read through a sampler state is "state+texture", and only the texture can reserve it."""
    runs: dict[Resource, tuple[ResourceRun, int]] = {}
    types: dict[ResourceRun, Type] = {}
    for run in interface.runs:
        for index, resource in enumerate(run.resources):
            runs[resource] = (run, index)
    for variable, resources in interface.resources.items():
        for resource in resources.values():
            types[runs[resource][0]] = variable.type
    pairs: dict[str, Constant] = {}
    plain: dict[ResourceRun, Constant] = {}
    profile = bindings.target.profile
    for sampler in bindings.samplers_as_declared(interface):
        run, index = runs[sampler.state]
        if sampler.texture is None:
            constant = plain.setdefault(run, Constant(run.name, types[run], "s", 0, run.span))
        else:
            run, index = runs[sampler.texture]
            name = f"{sampler.state.name}+{run.name}"
            constant = pairs.setdefault(name, Constant(name, types[run], "s", 0, run.span))
        constant.register = reserved_index(run.qualifiers, "s", profile)
        constant.is_reserved = constant.register >= 0
        constant.samplers[index] = sampler
        constant.count = max(constant.count, index + 1)
    constants = [*pairs.values(), *plain.values()]
    taken: set[int] = set()
    for run in interface.runs:
        first = reserved_index(run.qualifiers, "s", profile)
        if first >= 0:
            taken.update(range(first, first + len(run.resources)))
    _place(constants, taken)
    for constant in constants:
        for distance, sampler in constant.samplers.items():
            sampler.slot = constant.register + distance
            bindings.check_sampler(sampler)
    return constants

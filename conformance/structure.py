"""Checks shader model 4 and 5 bytecode for faults that Wine accepts and Windows refuses.

The rules are those that FXC's own output keeps. Each function returns the broken ones, in words.
"""

from collections.abc import Iterator

from translator.backend.sm4 import isa
from translator.backend.sm4.reader import Code, Instruction, Operand, read_chunks
from translator.bytecode import reflect_bytecode
from translator.hlsl_reflection import SignatureElement

__all__ = ["check_linkage", "check_structure"]

_CLOSERS = {"else": "if", "endif": "if", "endloop": "loop", "endswitch": "switch"}
_READ_ONLY = {isa.INPUT, isa.CONSTANT_BUFFER, isa.IMMEDIATE_CONSTANT_BUFFER, isa.IMMEDIATE32, isa.RESOURCE}
_BOUND = {isa.SAMPLER: "s", isa.RESOURCE: "t", isa.UAV: "u", isa.CONSTANT_BUFFER: "b"}
_UNDECLARED = {isa.IMMEDIATE32, isa.IMMEDIATE64, isa.NULL, isa.RASTERIZER}
_PIXEL_ONLY = ("discard", "deriv_", "lod", "eval_")
_IMPLICIT_GRADIENTS = {"sample", "sample_b", "sample_c"}
_FIRST_OPCODE_OF_NEXT_MODEL = {"4_0": isa.OPCODES["lod"].code, "4_1": isa.OPCODES["hs_decls"].code}
# These write memory, or give lanes another meaning than "lane n of the result".
_NOT_PER_LANE = ("dp", "store", "atomic", "imm_atomic", "eval", "d", "ftod", "itod", "utod", "msad")


def check_structure(bytecode: bytes) -> list[str]:
    return list(dict.fromkeys(_Checker(bytecode).faults()))


def check_linkage(producer: bytes, consumer: bytes) -> list[str]:
    """Direct3D passes registers, not semantics, from one stage to the next."""
    outputs = {(each.semantic.lower(), each.index): each for each in reflect_bytecode(producer).outputs}
    faults = []
    for element in reflect_bytecode(consumer).inputs:
        source = outputs.get((element.semantic.lower(), element.index))
        name = f"{element.semantic}{element.index}"
        if source is None:
            if element.system_value not in ("primitive_id", "is_front_face", "sample_index"):
                faults.append(f"the previous stage has no output {name}")
        elif source.register != element.register or element.mask & ~source.mask:
            faults.append(f"{name} is not where the previous stage puts it")
        elif source.component_type != element.component_type:
            faults.append(f"{name} has another type in the previous stage")
    return faults


def _mask(lanes: list[int]) -> int:
    return sum(1 << lane for lane in set(lanes))


class _Checker:
    def __init__(self, bytecode: bytes) -> None:
        chunks = read_chunks(bytecode)
        self.code = Code(chunks)
        self.has_definitions = b"RDEF" in chunks
        self.reflection = reflect_bytecode(bytecode)
        self.sizes: dict[tuple[int, int], int] = {}  # of what is declared, by type and register
        self.masks: dict[tuple[int, int], int] = {}  # the declared lanes of inputs and outputs
        self.dynamic_buffers: set[int] = set()
        self.temps = 0
        self.temps_used = 0

    def faults(self) -> Iterator[str]:
        blocks: list[str] = []
        has_code = False
        for instruction in self.code.instructions:
            name = instruction.opcode.name
            if instruction.opcode.group == "D":
                faults = [*self._declaration(instruction), *["it follows the code"] * has_code]
            else:
                has_code = True
                faults = [*self._instruction(instruction), *_nest(name, blocks)]
            yield from (f"{name} at word {instruction.position}: {fault}" for fault in faults)
        if blocks:
            yield f"a '{blocks[-1]}' is not closed"
        if not has_code or self.code.instructions[-1].opcode.name != "ret":
            yield "the code does not end with 'ret'"
        if self.temps != self.temps_used:
            yield f"{self.temps} temporaries are declared and {self.temps_used} are used"
        yield from self._signature(isa.INPUT, self.reflection.inputs)
        yield from self._signature(isa.OUTPUT, self.reflection.outputs)

    def _declaration(self, instruction: Instruction) -> Iterator[str]:
        name, words = instruction.opcode.name, instruction.words
        if name == "dcl_temps":
            self.temps = words[0]
        elif name == "dcl_indexableTemp":
            self.sizes[isa.INDEXABLE_TEMP, words[0]] = words[1]
            self.masks[isa.INDEXABLE_TEMP, words[0]] = (1 << words[2]) - 1
        elif name == "customdata":
            self.sizes[isa.IMMEDIATE_CONSTANT_BUFFER, 0] = len(words) // 4
        if not instruction.operands or name == "dcl_indexrange":
            return
        operand = instruction.operands[0]
        key = _key(operand)
        if operand.type in (isa.INPUT, isa.OUTPUT):
            if self.masks.get(key, 0) & _mask(operand.lanes) and self.code.profile != "gs_5_0":
                yield "a component is declared twice"
            self.masks[key] = self.masks.get(key, 0) | _mask(operand.lanes)
        elif key in self.sizes:
            yield "the register is declared twice"
        self.sizes[key] = operand.indices[1] if operand.type == isa.CONSTANT_BUFFER else 0
        if operand.type == isa.CONSTANT_BUFFER and instruction.control & 1:
            self.dynamic_buffers.add(key[1])
        if (
            operand.type in _BOUND
            and self.has_definitions
            and not self._is_bound(_BOUND[operand.type], key[1])
        ):
            yield "the resource definitions do not list it"

    def _is_bound(self, bank: str, slot: int) -> bool:
        return any(
            binding.slot <= slot < binding.slot + binding.count
            and bank
            == ("u" if "uav" in binding.kind else {"cbuffer": "b", "sampler": "s"}.get(binding.kind, "t"))
            for binding in self.reflection.bindings
        )

    def _instruction(self, instruction: Instruction) -> Iterator[str]:
        opcode, prefix = instruction.opcode, self.code.prefix
        if prefix != "ps" and (opcode.name.startswith(_PIXEL_ONLY) or opcode.name in _IMPLICIT_GRADIENTS):
            yield "only a pixel shader has it"
        if prefix != "cs" and opcode.code >= _FIRST_OPCODE_OF_NEXT_MODEL.get(self.code.profile[3:], 0x7FF):
            if opcode.name not in ("ld_raw", "ld_structured"):
                yield f"{self.code.profile} does not have it"
        if instruction.token & isa.SATURATE and opcode.group in "iuxc":
            yield "an integer result cannot be saturated"
        results = instruction.operands[: opcode.results]
        written = [lane for result in results for lane in result.lanes]
        is_per_lane = opcode.group in "fiumMxX" and (
            opcode.name == "div" or not opcode.name.startswith(_NOT_PER_LANE)
        )
        for position, operand in enumerate(instruction.operands):
            lanes = operand.lanes
            if position >= opcode.results:
                if operand.type == isa.OUTPUT:
                    yield "it reads an output"
                if operand.modifiers & isa.ABSOLUTE and opcode.group in "iuX":
                    yield "an integer has no absolute modifier"
                if len(lanes) == 4 and operand.selection == isa.SELECT_SWIZZLE:
                    lanes = [lanes[lane] for lane in written] if is_per_lane else lanes[:1]
            elif operand.type in _READ_ONLY:
                yield "it writes what can only be read"
            elif operand.type in (isa.TEMP, isa.OUTPUT) and (
                operand.selection != isa.SELECT_MASK or not lanes
            ):
                yield "a result needs a mask"
            yield from self._operand(operand, lanes)

    def _operand(self, operand: Operand, lanes: list[int]) -> Iterator[str]:
        for relative in filter(None, operand.relative):
            if len(relative.lanes) > 1:
                yield "an index must be one component"
            yield from self._operand(relative, relative.lanes)
        key = _key(operand)
        is_dynamic = any(operand.relative)
        if operand.type == isa.TEMP:
            self.temps_used = max(self.temps_used, key[1] + 1)
        elif operand.type in _UNDECLARED:
            return
        elif key not in self.sizes:
            yield f"register {key[1]} of type {key[0]} is not declared"
        elif key in self.masks and _mask(lanes) & ~self.masks[key]:
            yield f"a component of register {key[1]} of type {key[0]} is not declared"
        elif self.sizes[key] and not is_dynamic and operand.indices[-1] >= self.sizes[key]:
            yield "the row is past the declared size"
        elif operand.type == isa.CONSTANT_BUFFER and is_dynamic and key[1] not in self.dynamic_buffers:
            yield "the buffer is not declared as dynamically indexed"

    def _signature(self, type: int, elements: tuple[SignatureElement, ...]) -> Iterator[str]:
        side = "input" if type == isa.INPUT else "output"
        for (declared_type, register), mask in self.masks.items():
            if declared_type == type:
                row = [element for element in elements if element.register == register]
                used = _mask([lane for element in row for lane in range(4) if element.used_mask >> lane & 1])
                if mask & ~used and (side, self.code.prefix) != ("input", "gs"):  # which declares them all
                    yield f"{side} {register} declares components that the signature does not mark as used"
        for element in elements:
            if element.register >= 0 and element.used_mask & ~self.masks.get((type, element.register), 0):
                yield f"the {side} {element.semantic}{element.index} is marked as used but is not declared"


def _key(operand: Operand) -> tuple[int, int]:
    if not operand.indices or operand.type == isa.IMMEDIATE_CONSTANT_BUFFER:
        return operand.type, 0
    return operand.type, operand.indices[-1 if operand.type == isa.INPUT else 0]


def _nest(name: str, blocks: list[str]) -> Iterator[str]:
    if name in _CLOSERS and (not blocks or blocks.pop() != _CLOSERS[name]):
        yield "it closes nothing"
    if name in ("if", "else", "loop", "switch"):
        blocks.append(_CLOSERS.get(name, name))
        if len(blocks) > 64:
            yield "flow control is nested more than 64 deep"
    elif name in ("case", "default") and blocks[-1:] != ["switch"]:
        yield "it is not directly in a switch"
    elif name.startswith("continue") and "loop" not in blocks:
        yield "it is outside any loop"
    elif name.startswith("break") and "loop" not in blocks and "switch" not in blocks:
        yield "it is outside any loop or switch"

"""Counts instruction slots as Microsoft's assembler does."""

from translator.backend.sm2 import isa
from translator.backend.sm2.reader import Instruction, Program


class Slots:
    def __init__(self, program: Program) -> None:
        self.texture = 0
        self.arithmetic = 0
        self.flow = 0  # how many instructions count against model 2's limit on static flow control
        cubes: set[int] = set()
        for instruction in program.instructions:
            form, parameters = instruction.form, instruction.parameters
            if form is isa.DCL and len(parameters) == 2 and isa.file_of(parameters[1]) == isa.SAMPLER:
                if parameters[0] >> 27 & 15 == isa.CUBE:
                    cubes.add(parameters[1] & 0x7FF)
            elif form.is_lookup or form is isa.TEXKILL:
                is_cube = len(parameters) > 2 and parameters[2] & 0x7FF in cubes
                self.texture += _texture_slots(program, instruction, is_cube)
            else:
                self.arithmetic += 2 if form is isa.LRP and program.prefix == "vs" else form.slots
                self.flow += int(
                    form is isa.REP or form is isa.IF or (form is isa.ELSE and not program.minor)
                )
        self.total = self.texture + self.arithmetic


def _texture_slots(program: Program, instruction: Instruction, is_cube: bool) -> int:
    form = instruction.form
    if form is isa.TEXLDL:
        return 5 if is_cube else 2
    return form.slots

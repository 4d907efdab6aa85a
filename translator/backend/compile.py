"""The back end's one entry: a Direct3D-shaped module in, bytecode out."""

from translator.backend.lower.entry import lower_module
from translator.backend.passes.pipeline import Dump, assign_registers, optimise
from translator.backend.sm4.container import write_container
from translator.backend.sm4.encoder import encode
from translator.backend.target import Target
from translator.layout.binding import bind
from translator.layout.interface import lay_out
from translator.layout.records import Interface
from translator.options import DEFAULT_LIMITS
from translator.profiles import Profile
from tree_util.module import Module


class Compiled:
    def __init__(self, bytecode: bytes, interface: Interface) -> None:
        self.bytecode = bytecode
        self.interface = interface


def compile_module(
    module: Module,
    profile: Profile,
    *,
    max_steps: int = DEFAULT_LIMITS.max_steps,
    ieee_strict: bool = False,
    dump: Dump | None = None,
) -> Compiled:
    target = Target(profile)
    interface = lay_out(module, profile)
    shader = lower_module(module, interface, target, ieee_strict, max_steps)
    optimise(shader, target, dump)
    assign_registers(shader, dump)
    bind(interface, module, profile)
    return Compiled(write_container(profile, interface, encode(shader, target)), interface)

"""Ask Microsoft's compiler about HLSL files, or its disassembler about compiled ones."""

import argparse
import pprint
import sys
from pathlib import Path

from conformance.direct3d import Direct3D, Direct3DError, Unavailable


def _show(direct3d: Direct3D, path: Path, options: argparse.Namespace) -> bool:
    bytecode = path.read_bytes()
    if options.profile:
        result = direct3d.compile(
            bytecode, options.profile, options.entry, flags=options.flags, name=str(path)
        )
        print(result.messages, end="")
        if result.bytecode is None:
            return False
        bytecode = result.bytecode
    if options.output:
        options.output.write_bytes(bytecode)
    if options.reflect:
        pprint.pp(direct3d.reflect(bytecode), width=110)
    else:
        print(direct3d.disassemble(bytecode), end="")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.oracle", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("-T", dest="profile", help="compile for this profile; without it, FILE is bytecode")
    parser.add_argument("-E", dest="entry", default="main", help="the entry point")
    parser.add_argument("-o", dest="output", type=Path, help="write the bytecode here")
    parser.add_argument("--flags", type=lambda text: int(text, 0), default=0, help="D3DCOMPILE_* bits")
    parser.add_argument("--reflect", action="store_true", help="print D3DReflect's answers, not the listing")
    options = parser.parse_args()
    try:
        with Direct3D() as direct3d:
            shown = [_show(direct3d, path, options) for path in options.files]
            return 0 if all(shown) else 1
    except (Direct3DError, Unavailable, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    sys.exit(main())

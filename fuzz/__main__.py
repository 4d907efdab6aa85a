"""Runs one fuzzer. It goes on past a finding, and keeps the shortest input for each place that raised."""

import argparse
import pkgutil
import random
import sys
import traceback
from importlib import import_module
from pathlib import Path

import atheris

# The translator loads its parts on first use, which would be too late to instrument them.
with atheris.instrument_imports(include=["translator", "tree_ops", "tree_util"]):
    import translator

    for module in pkgutil.walk_packages(translator.__path__, "translator."):
        if not module.name.startswith(("translator.cli", "translator.__main__")):
            import_module(module.name)

from fuzz.mutator import mutate
from fuzz.seeds import seeds
from fuzz.targets import TARGETS


def main() -> None:
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, help="keeps the inputs between runs, and the findings")
    parser.add_argument("--seeds", nargs="+", type=Path, default=[], metavar="DIR", help="conformance cases")
    parser.add_argument("--minutes", type=int, default=20)
    options = parser.parse_args()
    inputs, findings = options.folder / "inputs", options.folder / "findings"
    inputs.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds(options.target, options.seeds)):
        (inputs / f"seed-{number}").write_bytes(seed)

    def run(data: bytes) -> None:
        try:
            TARGETS[options.target](data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            path = findings / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not path.exists() or len(data) < path.stat().st_size:
                path.write_bytes(data)
                path.with_suffix(".txt").write_text(traceback.format_exc(), errors="backslashreplace")

    def mutator(data: bytes, max_size: int, seed: int) -> bytes:
        generator = random.Random(seed)
        share_of_bytes = {"disassembler": 1.0, "preprocessor": 0.7}.get(options.target, 0.15)
        if generator.random() < share_of_bytes:
            return bytes(atheris.Mutate(data, max_size))
        return mutate(data, generator)[:max_size]

    flags = [f"-max_total_time={60 * options.minutes}", "-max_len=4096", "-timeout=60", "-mutate_depth=2"]
    arguments = [sys.argv[0], str(inputs), f"-artifact_prefix={findings}/", *flags]
    atheris.Setup(arguments, run, custom_mutator=mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main()

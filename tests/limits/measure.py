"""Grows each shape until it is refused, and prints the most time and memory that it took. POSIX only.

Run it as a script, so that it measures the installed build: `python tests/limits/measure.py [SHAPE...]`.
"""

import itertools
import os
import resource
import sys

from shapes import SHAPES, refusal, source

import translator

SIZES = (3, 12, 40, 250, 590, 4000, 20_000, 100_000)
REFUSED = 3  # the exit status


def attempt(shape, size, language, output):
    """The exit status, processor seconds and peak MiB of one compilation, in a process of its own."""
    child = os.fork()
    if child == 0:
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
        error = refusal(source(shape, size, language), language, output)
        os._exit(0 if error is None else REFUSED if error.line else 1)
    _, status, usage = os.wait4(child, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main():
    print("compiled" if translator.is_compiled() else "PLAIN PYTHON", flush=True)
    rows = []
    for language, output in [*itertools.product(SHAPES, ["bytecode", "hlsl"]), ("hlsl", "ps_2_0")]:
        refusal(source("terms", 1, language), language, output)  # loads the code once
        for shape in filter(SHAPES[language].__contains__, sys.argv[1:] or SHAPES[language]):
            results = []
            for size in SIZES:
                results.append(attempt(shape, size, language, output))
                # What is too long for Direct3D 9 costs more as it grows, until it runs out of steps.
                if results[-1][0] != 0 and (output != "ps_2_0" or results[-1][0] != REFUSED):
                    break
            statuses, seconds, memory = zip(*results)
            outcome = {0: "compiles", REFUSED: "is refused"}.get(statuses[-1], "FAILS")
            rows.append((outcome == "FAILS", max(seconds), max(memory)))
            title = f"{shape}, {language} to {output}: {size:,} {outcome}"
            print(f"{max(seconds):5.1f} s {max(memory):5} MiB  {title}", flush=True)
    failures, seconds, memory = zip(*rows)
    print(f"at most {max(seconds):.1f} s and {max(memory)} MiB; {sum(failures)} of {len(rows)} failed")
    return int(any(failures))


if __name__ == "__main__":
    sys.exit(main())

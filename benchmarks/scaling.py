"""What ten times the input costs in time and memory, on both outputs."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator

import translator

_HEADER = "#version 300 es\nprecision highp float;\nuniform vec4 u;\nuniform int n;\nout vec4 color;\n"


def _each(template: str, count: int) -> str:
    return "".join(template.replace("@", str(index)) + "\n" for index in range(count))


def _shader(declarations: str, body: str) -> str:
    return f"{_HEADER}{declarations}void main() {{\nvec4 v = u;\n{body}color = v;\n}}\n"


def _functions(count: int) -> str:
    return _shader(_each("vec4 f@(vec4 a) { return a.yzwx * u + @.5; }", count), _each("v = f@(v);", count))


def _uniforms(count: int) -> str:
    return _shader(_each("uniform float u@;", count), _each("v = v.yzwx * u@;", count))


def _macros(count: int) -> str:
    macros = "#define SCALE(a) ((a) * u)\n#define STEP(a, b) a = SCALE(a.yzwx) + b\n"
    return _shader(macros, _each("STEP(v, @.5);", count))


def _hoisted(count: int) -> str:
    helpers = "int calls;\nfloat[2] pair(vec4 a) { calls++; return float[2](a.x, a.w); }\n"
    return _shader(helpers, _each("v.x += v.y > @.0 && calls++ > n ? pair(v)[n] : v[n]++;", count))


def _live_values(count: int) -> str:
    return _shader("", _each("v = sin(v); vec4 v@ = v;", count) + _each("v = v * v@ + u;", count))


# Each generator with its smaller count. Ten times that fits the default limits.
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "statements": (lambda count: _shader("", _each("v = v.yzwx * u + @.5;", count)), 500),
    "branches": (lambda count: _shader("", _each("if (v.x > @.0) v = sin(v.yzwx) * u;", count)), 200),
    "functions": (_functions, 200),
    "uniforms": (_uniforms, 100),
    "macro uses": (_macros, 300),
    "hoisted statements": (_hoisted, 100),
    "live values": (_live_values, 200),
}


def _cost(source: str, output: str, repetitions: int) -> tuple[float, int]:
    """The best time, and the peak of allocated bytes."""

    def run() -> float:
        gc.collect()
        start = time.process_time()
        program = translator.link(None, translator.parse_glsl(source, "fragment"))
        (program.hlsl if output == "hlsl" else program.bytecode)("fragment")
        return time.process_time() - start

    seconds = min(run() for _ in range(repetitions + 1))
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def table(repetitions: int) -> Iterator[str]:
    for name, (generate, count) in SHAPES.items():
        for output in ("hlsl", "bytecode"):
            small, large = (_cost(generate(each), output, repetitions) for each in (count, 10 * count))
            yield (
                f"{count:4} to {10 * count:5} {name:<19} {output:<9}"
                f" time x{large[0] / small[0]:5.1f} ({1000 * large[0]:7.1f} ms)"
                f"   memory x{large[1] / small[1]:5.1f} ({large[1] / 1e6:5.1f} MB)"
            )

"""Compares what compiles and links, and what a program then reports, with the records."""

import re
from collections.abc import Iterator
from functools import partial

import translator
from conformance.direct3d import is_direct3d9
from conformance.pool import describe
from conformance.results import Job, Result, Session, Status
from conformance.validation import validate
from conformance.webgl import records
from conformance.webgl.host import Json
from conformance.webgl.player import compile_stage, read_reflection


def check_shader(record: Json, job: Job, session: Session) -> list[Result]:
    checks = {}
    try:
        records.parse(record, record["stage"], record["source"])
        fault = "" if record["ok"] else f"accepted, but should be refused: {record['error']}"
    except translator.CompileError as error:
        fault = f"refused: {error}" if record["ok"] else ""
        if record.get("error_line") is not None:
            first = next(each for each in error.diagnostics if each.severity == "error")
            checks["error line"] = first.line == record["error_line"]
    status = Status.FAILED if fault else Status.PASSED
    return [job.result(status, fault, checks=checks, texts={record["stage"]: record["source"]})]


def check_program(record: Json, job: Job, session: Session) -> list[Result]:
    model, checks = session.options.model or "5_0", {}
    try:
        program = records.link(record)
    except translator.CompileError as error:
        is_right = isinstance(error, translator.LinkError) and not record["ok"]
        faults = [] if is_right else [f"refused: {error}"]
    else:
        faults = ["linked, but should be refused"]
        if record["ok"]:
            # The records were made with Direct3D 11's limits.
            reflection = read_reflection(program, "5_0" if is_direct3d9(model) else model)
            faults = list(reflection_faults(record, reflection))
            for route in session.options.routes if session.options.validate else ():
                fault = _code_fault(session, program, route, model)
                checks[route] = not fault
                faults += [f"{route}: {fault}"] if fault else []
    sources = {stage: record[stage] for stage in ("vertex", "fragment")}
    return [
        job.result(
            Status.FAILED if faults else Status.PASSED, "\n".join(faults), checks=checks, texts=sources
        )
    ]


def _code_fault(session: Session, program: translator.Program, route: str, model: str) -> str:
    try:
        stage = partial(compile_stage, session.direct3d, program, route=route, model=model)
        vertex, fragment = stage("vertex"), stage("fragment")
        validate(session.direct3d, vertex, fragment)
        for primitive in read_reflection(program, model)["geometry_primitives"]:
            validate(session.direct3d, vertex, stage("geometry", primitive=primitive), fragment)
    except Exception as error:
        return describe(error)
    return ""


def reflection_faults(record: Json, reflection: Json) -> Iterator[str]:
    words = set(re.findall(r"\w+", (record["vertex"] + "\n" + record["fragment"]).replace("\\\n", "")))
    for table in ("attributes", "uniforms", "blocks", "feedback_varyings"):
        ours = {entry["name"]: entry for entry in reflection[table]}
        for entry in record[table]:
            name = entry["name"]
            if name not in ours:
                yield f"{table} lacks '{name}'"
                continue
            for field, expected in entry.items():
                actual = ours[name][field]
                if actual != expected and (field != "location" or _location_is_set(record, name)):
                    yield f"{table}: '{name}' has {field} {actual!r}, not {expected!r}"
        for name in sorted(ours.keys() - {entry["name"] for entry in record[table]}):
            if not words.issuperset(re.findall(r"\b[A-Za-z_]\w*", name)):
                yield f"{table} has '{name}', which the source does not use"


def _location_is_set(record: Json, name: str) -> bool:
    """Otherwise the implementation chooses it."""
    qualified = rf"\blocation\s*=[^;]*\b{re.escape(name)}\s*;"
    return name in record["bind_attrib_locations"] or re.search(qualified, record["vertex"]) is not None

"""Builds many shaders at once, and skips those that are up to date. See `docs/batch.md`."""

import hashlib
import json
import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from pathlib import Path, PureWindowsPath
from typing import Final, Literal

import attrs

import translator
from translator.batch_jobs import GlslJob, GlslTask, HlslJob, HlslTask, Products, SourceCache
from translator.batch_manifest import find_jobs, read_manifest
from translator.diagnostics import CompileError, Diagnostic
from translator.files import write_atomically

__all__ = ["GlslJob", "HlslJob", "Result", "build", "find_jobs", "read_manifest"]

_STAMPS: Final = ".shader-translator.json"
_MAX_PENDING: Final = 256  # each task holds its sources, so a large build is submitted as it goes


@attrs.frozen
class Result:
    job: GlslJob | HlslJob
    status: Literal["built", "up to date", "failed"]
    diagnostics: tuple[Diagnostic, ...] = ()


def build(
    jobs: Iterable[GlslJob | HlslJob],
    output_dir: str | os.PathLike[str],
    *,
    executor: Executor | None = None,
    force: bool = False,
) -> Generator[Result, None, None]:
    """Yields each job's result as it ends. Without an executor, jobs run in this thread.

    Only this process reads sources and writes outputs, so the workers need no shared disk.
    """
    jobs = list(jobs)
    _check_names(jobs)
    folder = _OutputFolder(Path(output_dir))
    cache = SourceCache()
    pending: dict[Future[Products], tuple[GlslJob | HlslJob, str]] = {}
    try:
        for job in jobs:
            try:
                task = job.load(cache)
                stamp = _digest(ascii((translator.__version__, task)).encode())
                if not force and folder.is_current(job.name, stamp):
                    result = Result(job, "up to date")
                elif executor is None:
                    result = folder.store(job, stamp, task.run())
                else:
                    pending[executor.submit(_run, task)] = job, stamp
                    result = None
            except Exception as error:
                result = _failure(job, error)
            if result is not None:
                yield result
            yield from _collect(pending, folder, _MAX_PENDING)
        yield from _collect(pending, folder, 0)
    finally:
        for future in pending:
            future.cancel()
        folder.save()


def _run(task: GlslTask | HlslTask) -> Products:
    return task.run()


def _collect(
    pending: dict[Future[Products], tuple[GlslJob | HlslJob, str]], folder: "_OutputFolder", remaining: int
) -> Iterator[Result]:
    while len(pending) > remaining:
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            job, stamp = pending.pop(future)
            try:
                result = folder.store(job, stamp, future.result())
            except Exception as error:
                result = _failure(job, error)
            yield result


def _failure(job: GlslJob | HlslJob, error: Exception) -> Result:
    """An unreadable file, an unknown profile or a lost worker fails its own job and no other."""
    if isinstance(error, CompileError):
        return Result(job, "failed", error.diagnostics)
    return Result(job, "failed", (Diagnostic("error", job.name, 0, 0, str(error) or type(error).__name__),))


def _check_names(jobs: list[GlslJob | HlslJob]) -> None:
    taken: set[str] = set()
    for job in jobs:
        path = PureWindowsPath(job.name)  # knows both separators, and drives
        if path.anchor or ".." in path.parts or not path.name:
            raise ValueError(f"the output name {job.name!r} is not inside the output folder")
        stem = str(path).lower()
        for name in [stem] if isinstance(job, HlslJob) else [stem, f"{stem}.vs", f"{stem}.ps"]:
            if name in taken:
                raise ValueError(f"two shaders have the output name {job.name!r}")
            taken.add(name)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class _OutputFolder:
    """Remembers, for each job, the digests of its inputs and of the files that it wrote."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_changed = False
        self._built: dict[str, tuple[str, dict[str, str]]]
        try:
            records = json.loads((path / _STAMPS).read_bytes())
            self._built = {name: (stamp, dict(files)) for name, (stamp, files) in records.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            self._built = {}  # a missing or damaged record only costs a rebuild

    def is_current(self, name: str, stamp: str) -> bool:
        known, files = self._built.get(name, ("", {}))
        return known == stamp and all(
            (self._path / file).is_file() and _digest((self._path / file).read_bytes()) == digest
            for file, digest in files.items()
        )

    def store(self, job: GlslJob | HlslJob, stamp: str, products: Products) -> Result:
        files, warnings = products
        for name, data in files.items():
            write_atomically(self._path / name, data)
        self._built[job.name] = stamp, {name: _digest(data) for name, data in files.items()}
        self._is_changed = True
        return Result(job, "built", tuple(warnings))

    def save(self) -> None:
        if self._is_changed:
            write_atomically(self._path / _STAMPS, json.dumps(self._built, sort_keys=True).encode())

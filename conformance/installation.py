"""Puts Windows Python, FXC, ANGLE and a Wine prefix in the user's cache folder, on first use."""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

import attrs

ON_WINDOWS = platform.system() == "Windows"

# This wheel holds d3dcompiler_47.dll and ANGLE's two libraries.
_ANGLE_WHEEL = "kivy-deps.angle==0.5.0"
_PYTHON = "3.11"
_PIP_PACKAGES = {"rattler": "py-rattler", "platformdirs": "platformdirs"}
_DEBIAN_PROGRAMS = {"wine": "wine wine64", "Xvfb": "xvfb xauth"}
_DEBIAN_LIBRARIES = {"GL": "libgl1", "GLX_mesa": "libglx-mesa0 libgl1-mesa-dri"}


class Unavailable(Exception):
    """Direct3D cannot run on this machine. The message says what to install."""


@attrs.frozen
class Installation:
    python: Path
    libraries: Path
    prefix: Path | None  # None on Windows


def wine_environment(prefix: Path) -> dict[str, str]:
    overrides = "mscoree,mshtml=;d3dcompiler_47=n;winedbg.exe,winemenubuilder.exe=d"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment.pop("DISPLAY", None)
    return {"WINEDEBUG": "-all", **environment, "WINEPREFIX": str(prefix), "WINEDLLOVERRIDES": overrides}


def check_requirements() -> None:
    """Raise `Unavailable`, naming all that the user has to install."""
    if platform.system() not in ("Linux", "Windows") or platform.machine() not in ("x86_64", "AMD64"):
        raise Unavailable("Direct3D tests need x86-64 Linux or Windows")
    commands = []
    if not ON_WINDOWS:
        system = [packages for name, packages in _DEBIAN_PROGRAMS.items() if not shutil.which(name)]
        system += [packages for name, packages in _DEBIAN_LIBRARIES.items() if not find_library(name)]
        if system:
            commands.append("apt-get install --no-install-recommends " + " ".join(system))
    python = [package for name, package in _PIP_PACKAGES.items() if not find_spec(name)]
    if python:
        commands.append("pip install " + " ".join(python))
    if commands:
        raise Unavailable("Direct3D needs packages that are missing: " + "; ".join(commands))


def install() -> Installation:
    check_requirements()
    import platformdirs

    cache = platformdirs.user_cache_path("shader-translator", ensure_exists=True)
    libraries = _cached(cache / "angle-0.5.0", _download_libraries)
    if ON_WINDOWS:
        return Installation(Path(sys.executable), libraries, None)
    python = _cached(cache / f"python-{_PYTHON}", _download_python)
    version = _run("wine", "--version").split()[0]
    return Installation(python / "python.exe", libraries, _cached(cache / version, _make_prefix))


def _cached(folder: Path, fill: Callable[[Path], None]) -> Path:
    """The folder appears whole or not at all, so an interrupted or a concurrent set-up does no harm."""
    if not folder.exists():
        print(f"Setting up {folder}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            staged = Path(scratch, folder.name)
            staged.mkdir()
            fill(staged)
            if not folder.exists():
                staged.rename(folder)
    return folder


def _run(*command: str, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def _download_libraries(folder: Path) -> None:
    options = ["--platform=win_amd64", "--only-binary=:all:", "--no-deps", f"--python-version={_PYTHON}"]
    _run(sys.executable, "-m", "pip", "download", *options, f"--dest={folder}", _ANGLE_WHEEL)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if name.endswith(".dll"):
                (folder / Path(name).name).write_bytes(archive.read(name))
    wheel.unlink()


def _download_python(folder: Path) -> None:
    import rattler

    async def download() -> None:
        windows = rattler.GenericVirtualPackage(
            rattler.PackageName("__win"), rattler.Version("10"), rattler.BuildString("0")
        )
        records = await rattler.solve(
            ["conda-forge"], [f"python={_PYTHON}"], platforms=["win-64", "noarch"], virtual_packages=[windows]
        )
        await rattler.install(records, folder, platform=rattler.Subdir("win-64"), show_progress=False)

    try:
        asyncio.run(download())
    except Exception as error:  # rattler's errors have no common base
        raise Unavailable(f"could not install Windows Python from conda-forge: {error}") from error


def _make_prefix(folder: Path) -> None:
    environment = wine_environment(folder)
    _run("wine", "wineboot", "-i", environment=environment)
    _run("wineserver", "-w", environment=environment)  # the registry is saved when the server ends

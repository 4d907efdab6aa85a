"""Calls to DLLs and COM methods through ctypes.

x86-64 Windows has one calling convention, and passes every integer or pointer argument in 64 bits, so
no function needs a prototype of its own.
"""

import ctypes
import functools
import os
import struct
from collections.abc import Callable
from typing import Any

LIBRARIES_VARIABLE = "SHADER_TRANSLATOR_DLLS"  # the folder with FXC and ANGLE


class Direct3DError(Exception):
    """Direct3D, FXC or ANGLE refused a call."""


@functools.cache
def library(name: str) -> ctypes.CDLL:
    """Load one of the downloaded DLLs, or else the system's."""
    downloaded = os.path.join(os.environ[LIBRARIES_VARIABLE], name)
    return ctypes.CDLL(os.path.abspath(downloaded) if os.path.exists(downloaded) else name)


@functools.cache
def _function(address: int, result: Any) -> Callable[..., Any]:
    function: Callable[..., Any] = ctypes.CFUNCTYPE(result)(address)
    return function


def _widened(argument: object) -> object:
    if isinstance(argument, Interface):
        return ctypes.c_void_p(argument.address)
    if isinstance(argument, int):
        return ctypes.c_void_p(argument)
    return ctypes.c_float(argument) if isinstance(argument, float) else argument


def invoke(address: int, *arguments: object, result: Any = ctypes.c_int32) -> Any:
    return _function(address, result)(*map(_widened, arguments))


def export(dll: str, name: str, *arguments: object, result: Any = ctypes.c_int32) -> Any:
    address = ctypes.cast(getattr(library(dll), name), ctypes.c_void_p).value
    assert address is not None
    return invoke(address, *arguments, result=result)


def check(status: int, what: str) -> None:
    if status < 0:
        raise Direct3DError(f"{what} failed with 0x{status & 0xFFFFFFFF:08X}")


def words(*values: int | float) -> bytes:
    """A C struct whose fields are all 32 bits wide."""
    return b"".join(
        struct.pack("<f", value) if isinstance(value, float) else struct.pack("<I", value & 0xFFFFFFFF)
        for value in values
    )


def address_of(data: bytes) -> int:
    """For a pointer inside a struct. The caller keeps `data` alive."""
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0


def text_at(address: int) -> str:
    return ctypes.string_at(address).decode(errors="replace") if address else ""


class Interface(ctypes.c_void_p):
    """A COM pointer. `methods` maps the names in use to their places in the table of virtual functions."""

    methods: dict[str, int]

    def __init__(self, methods: dict[str, int] | None = None, address: int = 0) -> None:
        super().__init__(address)
        self.methods = {"Release": 2, **(methods or {})}

    @property
    def address(self) -> int:
        return self.value or 0

    @property
    def out(self) -> object:
        """The argument through which a call fills this pointer in."""
        return ctypes.byref(self)

    def call(self, method: str, *arguments: object, result: Any = ctypes.c_int32) -> Any:
        table = ctypes.c_uint64.from_address(self.address).value
        function = ctypes.c_uint64.from_address(table + 8 * self.methods[method]).value
        return invoke(function, self, *arguments, result=result)

    def checked(self, method: str, *arguments: object) -> None:
        check(self.call(method, *arguments), method)

    def query(self, method: str, layout: str, *arguments: object) -> tuple[Any, ...]:
        """Call a method that fills in its last argument, a struct of the given `struct` layout."""
        # `struct` leaves out the padding at the end.
        filled = ctypes.create_string_buffer(struct.calcsize(layout) + 8)
        self.checked(method, *arguments, filled)
        return struct.unpack_from(layout, filled)

    def release(self) -> None:
        if self.address:
            self.call("Release")
            self.value = None


def pointers(*interfaces: Interface | None) -> bytes:
    return b"".join(struct.pack("<Q", 0 if each is None else each.address) for each in interfaces)


class Pool:
    """Interfaces that a device made, to be released together."""

    def __init__(self, device: Interface) -> None:
        self.device = device
        self._made: list[Interface] = []

    def make(
        self,
        method: str,
        *arguments: object,
        after: tuple[object, ...] = (),
        methods: dict[str, int] | None = None,
    ) -> Interface:
        """Call a `Create*` method, whose result goes between `arguments` and `after`."""
        made = Interface(methods)
        self.device.checked(method, *arguments, made.out, *after)
        self._made.append(made)
        return made

    def release(self) -> None:
        while self._made:
            self._made.pop().release()


def copy_rows(address: int, pitch: int, row_size: int, rows: int) -> bytes:
    return b"".join(ctypes.string_at(address + row * pitch, row_size) for row in range(rows))

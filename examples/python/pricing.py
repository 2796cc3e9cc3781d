"""A Python program that lets a Ruby script set its prices: python3 pricing.py PATH/libbalas.so"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

SCRIPT = """
def price(item, quantity)
  raise ArgumentError, "only #{stock(item)} left" if quantity > stock(item)
  quantity * (quantity >= 10 ? 90 : 100)
end
self
"""
STOCK = {"tea": 12}

Handle = c_uint64
Callback = ctypes.CFUNCTYPE(c_void_p, c_void_p, Handle, POINTER(Handle), c_size_t, Handle, POINTER(Handle))
balas = ctypes.CDLL(sys.argv[1])


class ErrorRecord(ctypes.Structure):
    """The start of balas_error."""

    _fields_ = (("class_name", c_char_p), ("message", c_char_p))


class RubyError(Exception):
    pass


def call(name: str, *arguments: object) -> None:
    """Calls a function of balas.h, and raises the error that it returns."""
    function = getattr(balas, f"balas_{name}")
    function.restype = POINTER(ErrorRecord)
    if error := function(*arguments):
        text = f"{error.contents.message.decode()} ({error.contents.class_name.decode()})"
        balas.balas_error_free(error)
        raise RubyError(text)


@contextmanager
def held(name: str, *arguments: object) -> Iterator[Handle]:
    """Calls a function that gives a handle, and releases that afterwards."""
    handle = Handle()
    call(name, *arguments, byref(handle))
    try:
        yield handle
    finally:
        call("release", handle)


def to_string(value: Handle) -> str:
    text, length = c_void_p(), c_size_t()
    call("to_string", value, byref(text), byref(length))
    copy = ctypes.string_at(text, length.value)
    balas.balas_free(text)
    return copy.decode()


def stock(_data: int, _self: int, arguments: Any, _count: int, _block: int, result: Any) -> int | None:
    """Ruby calls this as stock(item). An error must be returned: ctypes would drop one that is raised."""
    try:
        call("int", c_int64(STOCK[to_string(Handle(arguments[0]))]), result)
    except KeyError:
        return int(balas.balas_error_new(b"KeyError", b"no such item"))
    except RubyError as error:
        return int(balas.balas_error_new(None, str(error).encode()))
    return None


def price(top: Handle, item: str, quantity: int) -> int:
    text, cents = item.encode(), c_int64()
    with (
        held("string", text, c_size_t(len(text))) as name,
        held("int", c_int64(quantity)) as count,
        held("call", top, b"price", (Handle * 2)(name, count), c_size_t(2)) as result,
    ):
        call("to_int", result, byref(cents))
    return cents.value


def main() -> None:
    balas.balas_error_new.restype = c_void_p
    callback = Callback(stock)  # It must live until Ruby stops.
    call("start", None, c_size_t(0), c_int(0))
    call("define_function", b"stock", callback, None, c_int(1))
    with held("eval", SCRIPT.encode(), b"pricing.rb") as top:
        for item, quantity in [("tea", 10), ("tea", 20), ("jam", 1)]:
            try:
                print(f"{quantity} {item}: {price(top, item, quantity)}")
            except RubyError as error:
                print(f"{quantity} {item}: {error}")
    call("stop", None)


if __name__ == "__main__":
    main()

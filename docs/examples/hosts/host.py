"""A host in Python, through ctypes: it answers a script's question, calls it, and saves and restores it.

usage: python3 host.py [LIBRARY]
"""

import ctypes
import sys
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_float, c_int32, c_size_t, c_uint32, c_void_p
from typing import Any

OK, NOT_FOUND = 0, 2
INTEGER, TEXT = 1, 3

GAME = """# gate
$hero = input('Who goes there?')
gold = 100
---
# buy
gold -= args[0]
$result = '<<$hero>> has <<gold>> gold left'
---
"""


class Value(ctypes.Structure):
    _fields_ = (("kind", c_int32), ("integer", c_int32), ("real", c_float), ("length", c_uint32), ("text", c_char_p))


class Diagnostic(ctypes.Structure):
    _fields_ = (
        ("severity", c_int32),
        ("line", c_uint32),
        ("column", c_uint32),
        *((name, c_char_p) for name in ("code", "message", "file", "part", "line_text")),
    )


class Command(ctypes.Structure):
    _fields_ = (
        ("dialect", c_char_p),
        ("name", c_char_p),
        ("arguments", POINTER(Value)),
        ("count", c_uint32),
        ("is_notice", c_int32),
    )


class Script(ctypes.Structure):
    _fields_ = (("path", c_char_p), ("bytes", c_char_p), ("size", c_size_t))


Report = CFUNCTYPE(None, c_void_p, POINTER(Diagnostic))
Answer = CFUNCTYPE(c_int32, c_void_p, c_void_p, POINTER(Command))
Sink = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_size_t)


class Host(ctypes.Structure):
    _fields_ = (
        ("user", c_void_p),
        ("settings", c_void_p),
        ("setting_count", c_uint32),
        ("allocate", c_void_p),
        ("read_file", c_void_p),
        ("report", Report),
        ("print", c_void_p),
        ("command", Answer),
    )


modvm = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libmodvm.so.0")


def check(status: int) -> None:
    if status != OK:
        raise RuntimeError(f"modvm gave the status {status}")


def report(_user: int, pointer: Any) -> None:
    diagnostic = pointer.contents
    print(f"{diagnostic.file.decode()}:{diagnostic.line}: {diagnostic.message.decode()}", file=sys.stderr)


def answer(_user: int, vm: int, pointer: Any) -> int:
    command = pointer.contents
    if command.name != b"input":
        return NOT_FOUND
    print(command.arguments[0].text.decode())
    name = "Алёна".encode()
    return int(modvm.modvm_answer(c_void_p(vm), byref(Value(kind=TEXT, length=len(name), text=name)), 1))


def buy(vm: c_void_p, price: int) -> str:
    routine, result = c_uint32(), Value()
    check(modvm.modvm_find_routine(vm, b"qsp:buy", byref(routine)))
    check(modvm.modvm_call(vm, routine, byref(Value(kind=INTEGER, integer=price)), 1))
    check(modvm.modvm_result(vm, 0, byref(result)))
    return str(result.text.decode())


def save(vm: c_void_p) -> bytes:
    snapshot = bytearray()

    def keep(_user: int, data: int, size: int) -> int:
        snapshot.extend(ctypes.string_at(data, size))
        return OK

    check(modvm.modvm_snapshot_save(vm, Sink(keep), None))
    return bytes(snapshot)


def main() -> None:
    # The host holds the callbacks, so it must outlive the VMs.
    host = Host(report=Report(report), command=Answer(answer))
    module, program, vm, restored = c_void_p(), c_void_p(), c_void_p(), c_void_p()
    source = GAME.encode()
    check(modvm.modvm_compile(byref(host), byref(Script(b"game.qsps", source, len(source))), 1, byref(module)))
    check(modvm.modvm_link(byref(host), byref(module), 1, byref(program)))
    check(modvm.modvm_vm_new(byref(host), program, byref(vm)))
    check(modvm.modvm_start(vm))
    snapshot = save(vm)
    print(buy(vm, 70))

    file = Script(b"game.save", snapshot, len(snapshot))
    check(modvm.modvm_snapshot_load(byref(host), program, byref(file), byref(restored)))
    print("Restored:", buy(restored, 5))

    modvm.modvm_vm_free(restored)
    modvm.modvm_vm_free(vm)
    modvm.modvm_program_free(program)
    modvm.modvm_module_free(module)


if __name__ == "__main__":
    main()

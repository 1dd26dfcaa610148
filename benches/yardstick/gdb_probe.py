"""Runs inside gdb: at the first entry to each listed function, records the variables of its two nearest callers."""

import json
import subprocess
from pathlib import Path

import gdb  # type: ignore[import-untyped, unused-ignore]

SCALARS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_CHAR)


def describe(symbol: gdb.Symbol, frame: gdb.Frame) -> str | None:
    """The type, with the value of a scalar or the members' names of a struct; None if gdb cannot read it."""
    value = symbol.value(frame)
    value.fetch_lazy()
    if value.is_optimized_out:
        return None
    plain = value.type.strip_typedefs()
    if plain.code in SCALARS:
        return f"{value.type} = {value}"
    if plain.code == gdb.TYPE_CODE_PTR:
        return f"{value.type} = {'set' if int(value) else 'null'}"
    members = [field.name for field in plain.fields()] if plain.code == gdb.TYPE_CODE_STRUCT else []
    return f"{value.type} of {plain.sizeof} bytes {members}"


def variables(frame: gdb.Frame) -> dict[str, str]:
    """The arguments, and the locals that are declared above the current line."""
    found, line, block = {}, frame.find_sal().line, frame.block()
    while block is not None:
        for symbol in block:
            if symbol.is_argument or (symbol.is_variable and symbol.line < line):
                try:
                    if text := describe(symbol, frame):
                        found[f"{symbol.name}:{symbol.line}"] = text
                except gdb.error:
                    pass
        block = None if block.function else block.superblock
    return found


exe = Path(gdb.current_progspace().filename)
gdb.execute("set disable-randomization off")
gdb.execute("starti > /dev/null")
rows = [row.split() for row in subprocess.check_output(["nm", "--defined-only", exe], text=True).splitlines()]
offsets = {name: int(address, 16) for address, _, name in rows}
base = int(gdb.parse_and_eval("(unsigned) &__bss_start")) - offsets["__bss_start"]
entries = {base + offsets[name]: name for name in exe.with_suffix(".functions").read_text().split() if name in offsets}
for address in entries:
    gdb.Breakpoint(f"*{address}", temporary=True, internal=True)

frames = {}
gdb.execute("continue", to_string=True)
while gdb.selected_inferior().pid:
    callee = entries.get(gdb.newest_frame().pc())
    caller = gdb.newest_frame()
    while caller.type() == gdb.INLINE_FRAME:
        caller = caller.older()
    for _ in range(2):
        caller = caller and caller.older()
        if callee and caller and caller.function() and caller.find_sal().symtab:
            place = caller.find_sal()
            frames[f"{callee} from {Path(place.symtab.filename).name}:{place.line}"] = variables(caller)
    gdb.execute("continue", to_string=True)
exe.with_suffix(".json").write_text(json.dumps(frames))

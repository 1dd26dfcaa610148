"""Runs inside gdb. At each call of observe(), it prints the numbers in the variables of every calling frame."""

import gdb


def show(path: str, value: gdb.Value) -> None:
    plain = value.type.strip_typedefs()
    if plain.code == gdb.TYPE_CODE_STRUCT:
        for field in plain.fields():
            show(f"{path}.{field.name}", value[field])
    elif plain.code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_ARRAY) and not value.is_optimized_out:
        print(f"seen {path} = {value}")


gdb.execute("break *observe")
gdb.execute("run", to_string=True)
stop = 0
while gdb.selected_inferior().pid:
    stop += 1
    frame = gdb.newest_frame().older()
    while frame is not None:
        place, block = f"{stop} {frame.name()}:{frame.find_sal().line}", frame.block()
        print(f"seen {place}")
        while block is not None:
            for symbol in block:
                if symbol.is_argument or (symbol.is_variable and symbol.line < frame.find_sal().line):
                    show(f"{place} {symbol.name}", symbol.value(frame))
            block = None if block.function else block.superblock
        frame = frame.older()
    gdb.execute("continue", to_string=True)

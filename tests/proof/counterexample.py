"""A module that shows a difference when it is run: its `main` returns 0 if the function does what its IR says."""

import terms as t
from memory import initial_byte
from refinement import Question
from terms import Term

import ir

# The solver's addresses are folded into a buffer of this size.
BUFFER = 4096


def wanted(question: Question) -> list[Term]:
    """The terms whose values `module` needs."""
    meaning = question.meaning
    terms = [*question.arguments, *(when for _, when in question.differences)]
    terms += [meaning.result.bits, meaning.result.poison] if meaning.result else []
    for _, address in meaning.memory.accesses:
        after = meaning.memory.byte(address)
        terms += [address, initial_byte(address), after.bits, after.poison]
    return terms


def module(question: Question, values: dict[Term, int]) -> str:
    function, meaning = question.function, question.meaning
    reasons = dict.fromkeys(what for what, when in question.differences if values[when])
    before, checks = [], []

    def place(address: Term) -> str:
        return f"getelementptr (i8, ptr @memory, i32 {BUFFER + t.signed(values[address] % BUFFER, 12)})"

    for index, address in enumerate(dict.fromkeys(address for _, address in meaning.memory.accesses)):
        after = meaning.memory.byte(address)
        before.append(f"store i8 {values[initial_byte(address)]}, ptr {place(address)}")
        if not values[after.poison]:
            checks.append((f"%byte{index} = load i8, ptr {place(address)}", f"i8 %byte{index}, {values[after.bits]}"))
    arguments = []
    for (type_name, _), bits in zip(function.params, question.arguments, strict=True):
        plain = (
            f"bitcast (i{bits.width} {values[bits]} to {type_name})" if type_name in ir.FLOAT_WIDTHS else values[bits]
        )
        arguments.append(f"{type_name} {place(bits) if type_name == 'ptr' else plain}")
    call = f"call {function.result} @{function.name}({', '.join(arguments)}) noinline"
    if meaning.result and not values[meaning.result.poison]:
        integer = f"i{meaning.result.width}"
        cast = f"%bits = bitcast {function.result} %result to {integer}"
        checks.append((cast, f"{integer} %bits, {values[meaning.result.bits]}"))

    lines = [*before, f"%result = {call}" if meaning.result else call, "%wrong0 = or i1 false, false"]
    for index, (fetch, operands) in enumerate(checks):
        lines += [
            fetch,
            f"%differs{index} = icmp ne {operands}",
            f"%wrong{index + 1} = or i1 %wrong{index}, %differs{index}",
        ]
    lines += [f"%status = zext i1 %wrong{len(checks)} to i32", "ret i32 %status"]
    body = "".join(f"  {line}\n" for line in lines)
    head = f"; {'; '.join(reasons)}\n@memory = global [{2 * BUFFER} x i8] zeroinitializer, align {BUFFER}\n"
    return f"{head}{function.text}define i32 @main() noinline optnone {{\n{body}}}\n"

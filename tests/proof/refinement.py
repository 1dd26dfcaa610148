"""Asks whether any input tells a function's bytes from its IR, under the i386 System V calling convention."""

from dataclasses import dataclass

import floats
import operations as ops
import terms as t
from image import Image
from machine import DEFAULT_CONTROL_WORD, DEFAULT_MXCSR, ENTRY_ESP, Machine, entry_state
from memory import is_among
from state import State
from terms import Term

import ir

KEPT = ("EBX", "EBP", "ESI", "EDI")


@dataclass
class Question:
    function: ir.Function
    arguments: list[Term]
    meaning: ir.Meaning
    # Each way to differ, with its condition.
    differences: list[tuple[str, Term]]

    @property
    def is_wrong(self) -> Term:
        return t.both(t.negate(self.meaning.is_undefined), t.either(*(when for _, when in self.differences)))


def pose(function: ir.Function, image: Image) -> Question:
    state = entry_state()
    arguments, end = pass_arguments(function, state, ENTRY_ESP + 4)
    meaning, machine = ir.meaning(function, arguments), Machine(image, end)
    final = machine.run(function.name, state)
    if final is None:
        return Question(function, arguments, meaning, [*machine.faults, ("it never returns", t.truth(True))])

    differences = [(f"{name.lower()} is not kept", ops.differ(final[name], t.variable(name, 32))) for name in KEPT]
    differences += [
        ("esp is not restored", ops.differ(final["ESP"], t.const(ENTRY_ESP + 4, 32))),
        ("the x87 stack is unbalanced", t.truth(final.x87_depth != (function.result in ir.FLOAT_WIDTHS))),
        ("the x87's mode is changed", ops.differ(final["FPUControlWord"], t.const(DEFAULT_CONTROL_WORD, 16))),
        ("SSE's mode is changed", ops.differ(final["MXCSR"], t.const(DEFAULT_MXCSR, 32))),
        ("the direction flag is set", t.is_set(final["DF"])),
        *machine.faults,
    ]
    if meaning.result:
        is_same = same_result(function.result, meaning.result.bits, final)
        differences.append(("the result differs", t.negate(t.either(meaning.result.poison, is_same))))
    for address in dict.fromkeys(address for _, address, _ in meaning.memory.stores + machine.memory.stores):
        wanted, found = meaning.memory.byte(address), machine.memory.byte(address)
        differences.append(("memory differs", t.negate(t.either(wanted.poison, t.equal(wanted.bits, found.bits)))))
    # To write back what was read is a fault too: the memory may be constant, or shared with another thread.
    writes, writable = set(machine.memory.writes()), meaning.memory.writes()
    for path, address in dict.fromkeys(machine.memory.accesses):
        verb, allowed = ("writes", writable) if (path, address) in writes else ("touches", meaning.memory.accesses)
        is_stray = t.both(path, t.negate(is_among(address, allowed)))
        differences.append((f"it {verb} memory that the IR does not", is_stray))
    return Question(function, arguments, meaning, [(what, when) for what, when in differences if when.number != 0])


def pass_arguments(function: ir.Function, state: State, address: int) -> tuple[list[Term], int]:
    """Bits above an argument's width hold anything. Also gives the address after the last."""
    arguments = []
    for type_name, name in function.params:
        if type_name == "i128":
            address += -address % 16
        width, start = ir.width_of(type_name), address
        for index in range(-(-width // 32)):
            word = t.variable(f"{name}.{index}", 32)
            word.is_pointer = type_name == "ptr"
            state.stack.write(address, word)
            address += 4
        arguments.append(t.extract(state.stack.read(start, address - start), 0, width))
    return arguments, address


def same_result(type_name: str, wanted: Term, final: State) -> Term:
    if type_name in ir.FLOAT_WIDTHS:
        # It must be rounded already. One NaN is as good as another.
        return floats.test("=", floats.convert(wanted, 80), final["ST0"])
    if wanted.width > 64:
        raise NotImplementedError("a result of more than two words")
    return t.equal(wanted, t.extract(t.concat(final["EDX"], final["EAX"]), 0, wanted.width))

"""Runs a function's bytes on unknown inputs, along all paths at once, and notes each way in which it can go wrong."""

from dataclasses import dataclass, field

import floats
import operations as ops
import pcode
import terms as t
from image import Image
from memory import Memory
from operations import defined
from pcode import FLAGS, ORIGIN, Instruction, Operation, Varnode
from state import State, arrive
from terms import Term

# esp on entry. Calls are made on 16-byte boundaries.
ENTRY_ESP = 0x7FFF_EFFC
RETURNED = 2**32
DEFAULT_CONTROL_WORD = 0x37F
DEFAULT_MXCSR = 0x1F80
# SLEIGH scans for bits in a loop.
TURNS = 33
MOST_INSTRUCTIONS = 5_000
LIBGCC = {"__udivdi3": "udiv", "__umoddi3": "urem", "__divdi3": "sdiv", "__moddi3": "srem"}


def entry_state() -> State:
    state = State(t.truth(True))
    for name in "EAX", "ECX", "EDX", "EBX", "EBP", "ESI", "EDI":
        state[name] = t.variable(name, 32)
    for name in *FLAGS, "C0", "C1", "C2", "C3":
        state[name] = t.as_bits(t.variable(name, t.BOOL), 8)
    state["ESP"], state["DF"] = t.const(ENTRY_ESP, 32), t.const(0, 8)
    state["FPUControlWord"], state["MXCSR"] = t.const(DEFAULT_CONTROL_WORD, 16), t.const(DEFAULT_MXCSR, 32)
    state.stack.write(ENTRY_ESP, t.variable("return address", 32))
    return state


@dataclass
class Machine:
    image: Image
    arguments_end: int
    memory: Memory = field(default_factory=Memory)
    # Each thing that must not happen, with the condition under which it does.
    faults: list[tuple[str, Term]] = field(default_factory=list)
    # While an instruction runs, its states' paths start afresh. This is the path that led to it.
    outer: Term = field(default_factory=lambda: t.truth(True))

    def run(self, name: str, state: State) -> State | None:
        """Gives the state at the return. The lowest address goes first, so that paths mostly meet where they join."""
        waiting = {self.image.addresses[name]: state}
        for _ in range(MOST_INSTRUCTIONS):
            if waiting.keys() <= {RETURNED}:
                return waiting.get(RETURNED)
            address = min(waiting)
            state = waiting.pop(address)
            self.outer, state.path = state.path, t.truth(True)
            exits = self.step(address, state)
            for target, after in exits.items():
                after.path = t.both(self.outer, after.path) if len(exits) > 1 else self.outer
                after.unique.cells.clear()
                arrive(waiting, target, after)
        raise NotImplementedError("a loop")

    def forbid(self, state: State, what: str, condition: Term) -> None:
        self.faults.append((what, t.both(self.outer, state.path, condition)))

    def step(self, address: int, state: State) -> dict[int, State]:
        code = self.image.read(address, 15)
        code = code[: pcode.length(code)]
        instruction, following = pcode.translate(code), address + len(code)
        if instruction.mnemonic == "CALL":
            self.call(state, (following + int.from_bytes(code[1:], "little")) % 2**32)
            return {following: state}
        state.x87_depth -= instruction.x87_pops
        self.forbid(state, "the x87 stack overflows or underflows", t.truth(not 0 <= state.x87_depth <= 8))
        exits = self.interpret(instruction, state, address, following)
        for after in exits.values():
            for flag in instruction.undefined_flags:
                after[flag] = t.as_bits(t.fresh(t.BOOL), 8)
            if instruction.mnemonic in ("BSF", "BSR") and (result := instruction.operations[-1].output):
                after.write(result, t.ite(t.is_set(after["ZF"]), t.fresh(8 * result.size), after.read(result)))
        return exits

    def interpret(self, instruction: Instruction, state: State, address: int, following: int) -> dict[int, State]:
        operations, turns = instruction.operations, 0
        exits: dict[int, State] = {}
        waiting = {0: state}
        while waiting:
            index = min(waiting)
            state = waiting.pop(index)
            if index == len(operations):
                arrive(exits, following, state)
                continue
            operation = operations[index]
            if operation.name == "RETURN":
                is_lost = ops.differ(state.read(operation.inputs[0]), t.variable("return address", 32))
                self.forbid(state, "it returns elsewhere", is_lost)
                arrive(exits, RETURNED, state)
                continue
            if operation.name in ("BRANCH", "CBRANCH"):
                target, *condition = operation.inputs
                taken = state.fork(t.both(*(t.is_set(state.read(node)) for node in condition)))
                distance = t.signed(target.offset % 2**32, 32)
                turns += target.space == "const" and distance < 0
                if target.space != "const":
                    arrive(exits, address + distance - ORIGIN, taken)
                elif turns > TURNS and distance < 0:
                    self.forbid(taken, "an instruction never ends", t.truth(True))
                else:
                    arrive(waiting, index + distance, taken)
            else:
                self.operate(operation, state)
            arrive(waiting, index + 1, state)
        return exits

    def operand(self, state: State, node: Varnode) -> Term:
        return self.load(state, t.const(node.offset, 32), node.size) if node.space == "ram" else state.read(node)

    def operate(self, operation: Operation, state: State) -> None:
        name, output = operation.name, operation.output
        inputs = [self.operand(state, node) for node in operation.inputs]
        if name == "STORE":
            return self.store(state, inputs[1], inputs[2])
        if output is None:
            raise NotImplementedError(f"the P-code operation {name}")
        if name == "LOAD":
            result = self.load(state, inputs[1], output.size)
        elif name == "FLOAT_ROUND":
            result = floats.apply(f"fp.roundToIntegral {rounding_mode(state)}", inputs[0])
        else:
            result = pcode.compute(name, inputs, 8 * output.size)
        if name in ("INT_DIV", "INT_SDIV"):
            fitted = t.resize(t.extract(result, 0, result.width // 2), result.width, name == "INT_SDIV")
            self.forbid(state, "a division traps", t.either(t.negate(t.is_set(inputs[1])), ops.differ(fitted, result)))
        elif name.startswith("FLOAT_") and name not in pcode.TESTS and name not in ("FLOAT_ROUND", "FLOAT_TRUNC"):
            is_exact = name == "FLOAT_FLOAT2FLOAT" and result.width >= inputs[0].width
            if not is_exact and state["FPUControlWord"].number != DEFAULT_CONTROL_WORD:
                raise NotImplementedError("arithmetic under another control word")
        state.write(output, result)

    def load(self, state: State, address: Term, size: int) -> Term:
        if address.is_pointer:
            return self.memory.load(t.both(self.outer, state.path), address, size).bits
        if address.number is not None and (pooled := self.image.read(address.number, size)):
            return t.const(int.from_bytes(pooled, "little"), 8 * size)
        places = self.places(state, address, size)
        result = state.stack.read(places[0], size)
        for place in places[1:]:
            result = t.ite(t.equal(address, t.const(place, 32)), state.stack.read(place, size), result)
        return result

    def store(self, state: State, address: Term, value: Term) -> None:
        if address.is_pointer:
            return self.memory.store(t.both(self.outer, state.path), address, defined(value))
        size = value.width // 8
        for place in self.places(state, address, size):
            state.stack.write(place, t.ite(t.equal(address, t.const(place, 32)), value, state.stack.read(place, size)))

    def places(self, state: State, address: Term, size: int) -> list[int]:
        """Where an access to the stack may be. It must lie between esp and the end of the arguments."""
        allowed = range(stack_pointer(state), self.arguments_end - size + 1)
        places = list(allowed[::4]) if address.number is None else [address.number]
        is_inside = t.either(*(t.equal(address, t.const(place, 32)) for place in places if place in allowed))
        self.forbid(state, "it reaches outside its frame", t.negate(is_inside))
        return places

    def call(self, state: State, target: int) -> None:
        """The routines for i64 division are taken at their word."""
        op = next((op for name, op in LIBGCC.items() if self.image.addresses.get(name) == target), None)
        if op is None:
            raise NotImplementedError("a call")
        esp = stack_pointer(state)
        a, b = (defined(state.stack.read(esp + offset, 8)) for offset in (0, 8))
        self.forbid(state, "a division traps", ops.is_undefined(op, a, b))
        self.forbid(state, "a call breaks the ABI", t.truth(esp % 16 != 0 or state.x87_depth != 0))
        result = ops.binary(op, [], a, b).bits
        state["EAX"], state["EDX"], state["ECX"] = t.extract(result, 0, 32), t.extract(result, 32, 32), t.fresh(32)
        for name in FLAGS:
            state[name] = t.as_bits(t.fresh(t.BOOL), 8)
        for number in range(8):
            state[f"XMM{number}"] = t.fresh(128)
        state.stack.write(esp - 64, t.fresh(8 * (64 + 16)))


def stack_pointer(state: State) -> int:
    esp = state["ESP"].number
    if esp is None:
        raise NotImplementedError("a frame of unknown size")
    return esp


def rounding_mode(state: State) -> str:
    word = state["FPUControlWord"].number
    if word is None:
        raise NotImplementedError("an unknown control word")
    return ("RNE", "RTN", "RTP", "RTZ")[word >> 10 & 3]

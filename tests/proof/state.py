"""The registers and the stack of one path, and how two paths join."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import terms as t
from pcode import REGISTERS, Varnode
from terms import Term


@dataclass
class Space:
    """Each address holds one byte of a term. Those that were never written hold anything."""

    name: str
    cells: dict[int, tuple[Term, int]] = field(default_factory=dict)

    def _cell(self, address: int) -> tuple[Term, int]:
        return self.cells.get(address) or (t.variable(f"{self.name}{address:x}", 8), 0)

    def _run(self, address: int, most: int) -> int:
        """How many bytes from an address on were written together."""
        term, first = self._cell(address)
        return next((n for n in range(1, most) if self.cells.get(address + n) != (term, first + n)), most)

    def read(self, address: int, size: int) -> Term:
        (term, first), run = self._cell(address), self._run(address, size)
        lower = t.extract(term, 8 * first, 8 * run)
        return lower if run == size else t.concat(self.read(address + run, size - run), lower)

    def write(self, address: int, term: Term) -> None:
        self.cells.update((address + index, (term, index)) for index in range(term.width // 8))

    def copy(self) -> Space:
        return Space(self.name, dict(self.cells))

    def merge(self, condition: Term, other: Space) -> None:
        """Takes on the other's contents where the condition holds."""
        done = -1
        for address in sorted({address for address, _ in self.cells.items() ^ other.cells.items()}):
            if address >= done:
                size = min(self._run(address, 16), other._run(address, 16))
                self.write(address, t.ite(condition, other.read(address, size), self.read(address, size)))
                done = address + size


@dataclass
class State:
    path: Term
    registers: Space = field(default_factory=lambda: Space("register"))
    stack: Space = field(default_factory=lambda: Space("stack"))
    unique: Space = field(default_factory=lambda: Space("unique"))  # Temporaries of the current instruction.
    x87_depth: int = 0

    def read(self, node: Varnode) -> Term:
        if node.space == "const":
            return t.const(node.offset, 8 * node.size)
        return (self.registers if node.space == "register" else self.unique).read(node.offset, node.size)

    def write(self, node: Varnode, term: Term) -> None:
        assert term.width == 8 * node.size and node.space in ("register", "unique")
        (self.registers if node.space == "register" else self.unique).write(node.offset, term)

    def __getitem__(self, register: str) -> Term:
        return self.read(REGISTERS[register])

    def __setitem__(self, register: str, term: Term) -> None:
        self.write(REGISTERS[register], term)

    def fork(self, condition: Term) -> State:
        """Splits off the inputs that meet a condition."""
        taken, self.path = t.both(self.path, condition), t.both(self.path, t.negate(condition))
        return replace(
            self, path=taken, registers=self.registers.copy(), stack=self.stack.copy(), unique=self.unique.copy()
        )

    def merge(self, other: State) -> None:
        if other.x87_depth != self.x87_depth:
            raise NotImplementedError("paths that meet with different x87 stacks")
        for own, others in (self.registers, other.registers), (self.stack, other.stack), (self.unique, other.unique):
            own.merge(other.path, others)
        self.path = t.either(self.path, other.path)


def arrive(waiting: dict[int, State], place: int, state: State) -> None:
    if state.path.number == 0:
        return
    if place in waiting:
        waiting[place].merge(state)
    else:
        waiting[place] = state

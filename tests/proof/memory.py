"""The memory that pointer arguments reach. They may overlap each other, but not the function's stack."""

import functools
from dataclasses import dataclass, field

import terms as t
from operations import Value, defined, select
from terms import Term


def initial_byte(address: Term) -> Term:
    return t.make("select", 8, address)


def addresses(address: Term, size: int) -> list[Term]:
    return [t.add(address, t.const(offset, 32)) for offset in range(size)]


@dataclass
class Memory:
    """Each access is noted with the condition of its path, so that all paths can share one record."""

    stores: list[tuple[Term, Term, Value]] = field(default_factory=list)
    accesses: list[tuple[Term, Term]] = field(default_factory=list)

    def byte(self, address: Term) -> Value:
        value = defined(initial_byte(address))
        for path, target, stored in self.stores:
            if (is_same := t.equal(target, address)).number != 0:
                value = select(defined(t.as_bits(t.both(path, is_same), 1)), stored, value)
        return value

    def load(self, path: Term, address: Term, size: int) -> Value:
        self.accesses += [(path, each) for each in addresses(address, size)]
        parts = [self.byte(each) for each in addresses(address, size)]
        bits = functools.reduce(lambda lower, upper: t.concat(upper, lower), (part.bits for part in parts))
        return Value(bits, t.either(*(part.poison for part in parts)))

    def store(self, path: Term, address: Term, value: Value) -> None:
        for index, each in enumerate(addresses(address, value.width // 8)):
            self.accesses.append((path, each))
            self.stores.append((path, each, Value(t.extract(value.bits, 8 * index, 8), value.poison)))

    def writes(self) -> list[tuple[Term, Term]]:
        """Those of the accesses that store."""
        return [(path, address) for path, address, _ in self.stores]


def is_among(address: Term, accesses: list[tuple[Term, Term]]) -> Term:
    if (t.truth(True), address) in accesses:
        return t.truth(True)
    return t.either(*(t.both(path, t.equal(each, address)) for path, each in accesses))

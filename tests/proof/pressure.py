"""Random functions that keep more values alive than there are registers, across branches and through memory."""

import random
from collections.abc import Iterator

import operations as ops
from cases import Body, Case

FUNCTIONS = 300
TYPES = ("i8", "i16", "i32", "i32", "i32", "i64")


class Generator:
    def __init__(self, seed: int) -> None:
        self.chance, self.body = random.Random(seed), Body()
        self.memory = self.body.param("ptr")
        self.pool = [(ty, self.body.param(ty)) for ty in dict.fromkeys(TYPES)]

    def pick(self, ty: str) -> str:
        return self.chance.choice([name for own, name in self.pool if own == ty])

    def place(self, offset: int) -> str:
        return self.body.let(f"getelementptr i8, ptr {self.memory}, i32 {offset}")

    def condition(self) -> str:
        ty = self.chance.choice(TYPES)
        return self.body.let(f"icmp {self.chance.choice(ops.PREDICATES)} {ty} {self.pick(ty)}, {self.pick(ty)}")

    def value(self, ty: str) -> str:
        chance, let, width = self.chance, self.body.let, int(ty[1:])
        match chance.randrange(9):
            case 0 | 1:
                return let(f"load {ty}, ptr {self.place(chance.randrange(24))}")
            case 2:
                return let(f"select i1 {self.condition()}, {ty} {self.pick(ty)}, {ty} {self.pick(ty)}")
            case 3:
                return let(f"{chance.choice(('zext', 'sext'))} i1 {self.condition()} to {ty}")
            case 4:
                source = chance.choice([other for other in TYPES if other != ty])
                op = "trunc" if int(source[1:]) > width else chance.choice(("zext", "sext"))
                return let(f"{op} {source} {self.pick(source)} to {ty}")
            case 5:
                count = (
                    let(f"and {ty} {self.pick(ty)}, {width - 1}") if chance.random() < 0.5 else chance.randrange(width)
                )
                return let(f"{chance.choice(ops.SHIFTS)} {ty} {self.pick(ty)}, {count}")
        right = self.pick(ty) if chance.random() < 0.7 else chance.getrandbits(chance.randrange(1, width))
        return let(f"{chance.choice(('add', 'sub', 'and', 'or', 'xor'))} {ty} {self.pick(ty)}, {right}")

    def statements(self, count: int) -> None:
        for ty in self.chance.choices(TYPES, k=count):
            if self.chance.random() < 0.15:
                self.body.lines.append(f"store {ty} {self.pick(ty)}, ptr {self.place(self.chance.randrange(24))}")
            else:
                self.pool.append((ty, self.value(ty)))

    def diamond(self, name: str) -> None:
        types, known, arms = self.chance.choices(TYPES, k=3), len(self.pool), []
        self.body.lines.append(f"br i1 {self.condition()}, label %{name}.yes, label %{name}.no")
        for arm in (f"{name}.yes", f"{name}.no"):
            self.body.lines.append(f"{arm}:")
            self.statements(self.chance.randrange(3))
            arms.append([f"[ {self.pick(ty)}, %{arm} ]" for ty in types])
            self.body.lines.append(f"br label %{name}")
            del self.pool[known:]
        self.body.lines.append(f"{name}:")
        self.pool += [(ty, self.body.let(f"phi {ty} {yes}, {no}")) for ty, yes, no in zip(types, *arms, strict=True)]

    def function(self, name: str) -> Case:
        """Every value is stored at the end, so all are alive until then."""
        for index in range(2):
            self.statements(4)
            self.diamond(f"join{index}")
        self.chance.shuffle(self.pool)
        for index, (ty, value) in enumerate(self.pool):
            self.body.lines.append(f"store {ty} {value}, ptr {self.place(32 + 8 * index)}")
        return self.body.returning(name, "i32", self.pick("i32"))


def functions() -> Iterator[Case]:
    return (Generator(seed).function(f"seed {seed}") for seed in range(FUNCTIONS))

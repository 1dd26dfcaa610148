#!/usr/bin/env python3
"""Prints a random C++ program of destructors, loops and nested handlers, which prints a checksum of what ran."""

import random
import sys

FUNCTIONS = 12
TYPES = ("int", "Error", "Error &", "...")
HEAD = """
extern "C" int printf(const char *, ...);
extern "C" void exit(int);
static unsigned trace;
static void note(unsigned x) { trace = trace * 31 + x; }
struct Error {
  unsigned code;
  Error(unsigned code) : code(code) {}
  Error(const Error &other) : code(other.code) {}
};
struct Guard {
  unsigned &seen;
  ~Guard() { note(seen++); }
};
struct Pair { unsigned low, high; };
__attribute__((noinline)) static void may_throw(unsigned x) {
  if (x % 7 == 0) throw int(x % 1000);
  if (x % 7 == 1) throw Error(x);
}
"""


def variable() -> str:
    return random.choice(("a", "b", "pair.low", "pair.high"))


def expression() -> str:
    return f"({variable()} {random.choice('+-^*')} {random.choice((variable(), f'{random.randrange(99)}u'))})"


def handler(kind: str, function: int, depth: int) -> str:
    name, use = {"...": ("", ""), "int": ("e", "a += e;")}.get(kind, ("e", "b ^= e.code;"))
    again = f"if ({expression()} % 3 == 0) throw;" * (random.random() < 0.3)
    return f"catch ({kind} {name}) {{ {use} {block(function, depth)} {again} }}"


def statement(function: int, depth: int) -> str:
    inner = depth - 1
    match random.randrange(12 if depth else 6):
        case 0 | 1:
            return f"{variable()} += {expression()};"
        case 2:
            return f"note({expression()});"
        case 3 if function:
            return f"{variable()} ^= f{random.randrange(function)}({expression()}, {expression()});"
        case 3 | 4:
            return f"may_throw({expression()});"
        case 5:
            return f"if ({expression()} % 5 == 0) return {expression()};"
        case 6:
            return f"if ({expression()} & 4) {block(function, inner)} else {block(function, inner)}"
        case 7:
            return (
                f"for (unsigned i = 0; i < {random.choice(('2', 'a % 3'))}; i++) {{ b += i; {block(function, inner)} }}"
            )
        case 8 | 9:
            return f"{{ Guard guard{{{variable()}}}; {block(function, inner)} }}"
        case _:
            kinds = sorted(
                random.sample(("int", random.choice(TYPES[1:3]), "..."), random.randint(1, 2)), key=TYPES.index
            )
            return f"try {block(function, inner)} " + " ".join(handler(kind, function, inner) for kind in kinds)


def block(function: int, depth: int) -> str:
    return "{\n" + "\n".join(statement(function, depth) for _ in range(random.randint(1, 3))) + "\n}"


random.seed(int(sys.argv[1]))
print(HEAD)
for index in range(FUNCTIONS):
    kind = random.choice(("static", "static inline", "__attribute__((always_inline)) static inline"))
    body = block(index, random.randint(1, 3))
    print(
        f"{kind} unsigned f{index}(unsigned a, unsigned b) {{ Pair pair = {{b, 1}}; {body} return a + b + pair.low; }}"
    )
print('extern "C" void start() {\nfor (unsigned i = 0; i < 20; i++) {')
for index in range(FUNCTIONS):
    print(f"try {{ note(f{index}(i, trace)); }} catch (int e) {{ note(e); }} catch (Error &e) {{ note(e.code); }}")
print('}\nprintf("%u\\n", trace);\nexit(0);\n}')

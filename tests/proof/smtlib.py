"""Terms as an SMT-LIB script."""

from collections.abc import Iterable, Iterator

import floats
from terms import BOOL, Term


def subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """Each once, after its arguments."""
    seen: set[Term] = set()
    pending = [(root, False) for root in roots]
    while pending:
        term, is_ready = pending.pop()
        if is_ready:
            yield term
        elif term not in seen:
            seen.add(term)
            pending.append((term, True))
            pending += [(arg, False) for arg in term.args]


def sort(width: int) -> str:
    if width == BOOL:
        return "Bool"
    return f"(_ BitVec {width})" if width > 0 else f"(_ FloatingPoint {floats.FORMATS[-width]})"


def division_bounds(term: Term, result: str, a: str, b: str) -> str:
    zero, one, half = (f"(_ bv{number} {term.width})" for number in (0, 1, term.width // 2))
    if term.op == "bvurem":
        return f"(or (= {b} {zero}) (bvult {result} {b}))"
    shrinks = f"(bvule {result} (ite (= {b} {one}) {a} (bvlshr {a} {one})))"
    fits_half = f"(=> (bvult (bvlshr {a} {half}) {b}) (= (bvlshr {result} {half}) {zero}))"
    return f"(or (= {b} {zero}) (and {shrinks} {fits_half}))"


def script(goal: Term, shown: list[Term], hides_division: bool = False) -> tuple[str, list[str]]:
    """Asserts the goal. Also gives the names of the other terms. Equal questions give equal text.

    A hidden division is any function that meets a few bounds. That can only add solutions.
    """
    names: dict[Term, str] = {}
    lines = []
    headers = {}
    for term in subterms([*shown, goal]):
        name, args = f"t{len(names)}", " ".join(names[arg] for arg in term.args)
        if term.number is not None:
            name = ("false", "true")[term.number] if term.width == BOOL else f"(_ bv{term.number} {term.width})"
        elif term.op == "bits-of" or not term.args:
            lines.append(f"(declare-const {name} {sort(term.width)})")
            if term.args:
                lines.append(f"(assert (= {args} ((_ to_fp {floats.FORMATS[term.width]}) {name})))")
        elif hides_division and term.op in ("bvudiv", "bvurem"):
            function, word = f"{term.op}{term.width}", sort(term.width)
            headers[function] = f"(declare-fun {function} ({word} {word}) {word})"
            lines.append(f"(define-fun {name} () {word} ({function} {args}))")
            lines.append(f"(assert {division_bounds(term, name, *(names[arg] for arg in term.args))})")
        else:
            if term.op == "select":
                headers["memory"] = "(declare-fun memory ((_ BitVec 32)) (_ BitVec 8))"
            special = {"extract": f"(_ extract {term.low + term.width - 1} {term.low})", "select": "memory"}
            lines.append(f"(define-fun {name} () {sort(term.width)} ({special.get(term.op, term.op)} {args}))")
        names[term] = name
    return "\n".join([*headers.values(), *lines, f"(assert {names[goal]})"]), [names[term] for term in shown]

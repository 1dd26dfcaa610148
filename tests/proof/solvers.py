"""Decides whether a term can be true, by trying the solvers that suit it in turn.

Limits are in seconds of processor time, so that a busy machine proves as much as an idle one.
"""

import functools
import os
import pickle
import re
import signal
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import bitwuzla  # type: ignore[import-not-found]
import cvc5  # type: ignore[import-untyped]
import integers
import smtlib
import terms as t
import z3  # type: ignore[import-untyped]
from terms import Term

FIRST_ROUND_SECONDS = 0.5


class Verdict(Enum):
    PROVED = "proved"
    UNPROVED = "unproved"
    REFUTED = "refuted"


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    values: tuple[int, ...] = ()  # Of the terms that were asked for, if there is a solution.


Encoding = Callable[[Term, list[Term]], tuple[str, list[str]]]
Solver = Callable[[str, list[str], float], Answer]


def answer(outcome: str, values: Callable[[], list[str]]) -> Answer:
    if outcome != "sat":
        return Answer(Verdict.PROVED if outcome == "unsat" else Verdict.UNPROVED)
    spelt = (text.replace("#", "0").replace("true", "1").replace("false", "0") for text in values())
    return Answer(Verdict.REFUTED, tuple(int(text, 0) for text in spelt))


def ask_bitwuzla(script: str, names: list[str], seconds: float) -> Answer:
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(script, True, False)
    solver, deadline = parser.bitwuzla(), time.process_time() + seconds
    solver.configure_terminator(lambda: time.process_time() > deadline)
    return answer(str(solver.check_sat()), lambda: [str(solver.get_value(parser.parse_term(name))) for name in names])


def in_child(ask: Callable[[str, list[str]], Answer]) -> Solver:
    """For a solver that can only count time on the wall."""

    def limited(script: str, names: list[str], seconds: float) -> Answer:
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)
                found = ask(script, names)
                signal.setitimer(signal.ITIMER_PROF, 0)
                os.write(writing, pickle.dumps(found))
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading, "rb") as pipe:
            reply = pipe.read()
        os.waitpid(child, 0)
        return pickle.loads(reply) if reply else Answer(Verdict.UNPROVED)

    return limited


@in_child
def ask_z3(script: str, names: list[str]) -> Answer:
    context = z3.Context()

    def run(commands: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(context.ref(), commands)).strip()

    outcome = run(f"{script} (check-sat)")
    return answer(outcome, lambda: [run(f"(eval {name} :completion true)") for name in names])


@in_child
def ask_cvc5(script: str, names: list[str]) -> Answer:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("produce-models", "true")
    parser = cvc5.InputParser(solver)

    def run(commands: str) -> str:
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, commands, "question")
        output = ""
        while not (command := parser.nextCommand()).isNull():
            output += command.invoke(solver, parser.getSymbolManager())
        return output.strip()

    outcome = run(f"(set-logic QF_LIA) {script} (check-sat)")
    return answer(outcome, lambda: [re.findall(r"\w+", run(f"(get-value ({name}))"))[-1] for name in names])


def attempts(goal: Term) -> list[tuple[Encoding, Solver]]:
    """The last is exact. The others simplify the question in ways that can only add solutions."""
    terms = list(smtlib.subterms([goal]))
    hard = [term for term in terms if term.op in ("bvmul", "bvudiv", "bvurem")]
    plans: list[tuple[Encoding, Solver]] = []
    if any(term.op != "bvmul" and term.args[1].number is None for term in hard):
        plans.append((functools.partial(smtlib.script, hides_division=True), ask_bitwuzla))
    if any(term.args[1].number is not None or term.width == 64 for term in hard):
        plans += [(integers.script, ask_z3), (integers.script, ask_cvc5)]
    # Only Z3 rounds to the x87's precision.
    return [*plans, (smtlib.script, ask_z3 if any(term.width == -79 for term in terms) else ask_bitwuzla)]


# Builds often differ only in ways that the terms do not show.
_settled: dict[str, Answer] = {}


def decide(goal: Term, shown: list[Term], seconds: float) -> Answer:
    """Proves that the goal is never true, or gives the values of `shown` in a case where it is."""
    key = smtlib.script(goal, [])[0]
    found = Answer(Verdict.PROVED) if goal.number == 0 else _settled.get(key) or search(goal, shown, seconds)
    if found.verdict is not Verdict.REFUTED:
        _settled[key] = found
    return found


def search(goal: Term, shown: list[Term], seconds: float) -> Answer:
    plans = attempts(goal)
    exact = plans[-1][1]
    inputs = [term for term in smtlib.subterms([goal]) if term.op.startswith("|") and term.width > 0]
    # A short round finds what is easy for any of them. Then they share the time.
    for limit in (FIRST_ROUND_SECONDS, None) if len(plans) > 1 else (None,):
        for plan in list(plans):
            found = plan[1](*plan[0](goal, inputs), limit or seconds / len(plans))
            if found.verdict is Verdict.PROVED:
                return found
            if found.verdict is Verdict.REFUTED:
                pinned = (
                    t.equal(term, t.const(value, term.width)) for term, value in zip(inputs, found.values, strict=True)
                )
                found = exact(*smtlib.script(t.both(goal, *pinned), shown), seconds)
                if found.verdict is Verdict.REFUTED:
                    return found
                plans.remove(plan)
    return Answer(Verdict.UNPROVED)

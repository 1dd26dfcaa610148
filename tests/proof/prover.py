"""Compiles functions with icefold, and proves or refutes each build; and likewise each rule."""

import dataclasses
import subprocess
from dataclasses import dataclass

import counterexample
import image
import refinement
import rules
import solvers
import terms as t
from cases import Case
from solvers import Verdict

import ir

# The first processor has `cmov` and SSE2, and the second has neither.
BUILDS = [f"-O{level} -mcpu={processor}" for processor in ("pentium4", "pentium") for level in (0, 2)]


@dataclass(frozen=True)
class Settings:
    icefold: str
    seconds: float


@dataclass(frozen=True)
class Outcome:
    name: str
    verdict: Verdict
    evidence: str = ""


def not_modelled(name: str, missing: NotImplementedError) -> Outcome:
    return Outcome(name, Verdict.UNPROVED, f"not modelled: {missing}")


def compile_module(settings: Settings, module: str, build: str, file_type: str = "obj") -> bytes:
    command = [settings.icefold, *build.split(), "-relocation-model=static", f"-filetype={file_type}", "-o", "-"]
    return subprocess.run(command, input=module.encode(), stdout=subprocess.PIPE, check=True).stdout


def prove_function(settings: Settings, name: str, function: ir.Function, code: image.Image) -> Outcome:
    t.forget()
    try:
        question = refinement.pose(function, code)
    except NotImplementedError as missing:
        return not_modelled(name, missing)
    shown = counterexample.wanted(question)
    answer = solvers.decide(question.is_wrong, shown, settings.seconds)
    if answer.verdict is Verdict.REFUTED:
        return Outcome(
            name, answer.verdict, counterexample.module(question, dict(zip(shown, answer.values, strict=True)))
        )
    return Outcome(name, answer.verdict, "timed out" * (answer.verdict is Verdict.UNPROVED))


def prove_cases(settings: Settings, cases: list[Case]) -> list[Outcome]:
    """All go in one module. A build that has the bytes of an earlier one shares its outcome."""
    module = "".join(case.text.replace("@f(", f"@f{index}(", 1) for index, case in enumerate(cases))
    images = {build: image.load(compile_module(settings, module, build)) for build in BUILDS}
    outcomes = []
    for case, function in zip(cases, ir.functions(module), strict=True):
        known: dict[object, Outcome] = {}
        for build, code in images.items():
            key, name = code.identity(function.name), f"{case.name} ({build})"
            if key not in known:
                known[key] = prove_function(settings, name, function, code)
            outcomes.append(dataclasses.replace(known[key], name=name))
    return outcomes


def prove_own_cases(settings: Settings, cases: list[Case]) -> list[Outcome]:
    """A user's function is compiled apart from its file. One that is modelled needs nothing from there."""
    outcomes = []
    for case in cases:
        (function,) = ir.functions(case.text)
        t.forget()
        try:
            ir.meaning(function, [t.variable(name, ir.width_of(type_name)) for type_name, name in function.params])
        except NotImplementedError as missing:
            outcomes += [not_modelled(f"{case.name} ({build})", missing) for build in BUILDS]
        else:
            outcomes += prove_cases(settings, [case])
    return outcomes


def prove_rules(settings: Settings, lines: list[str]) -> list[Outcome]:
    outcomes = []
    for rule in lines:
        t.forget()
        questions = list(rules.questions(rule))
        assert questions, f"no types fit {rule}"
        for name, goal, inputs in questions:
            answer = solvers.decide(goal, list(inputs.values()), settings.seconds)
            evidence = ", ".join(f"{name} = {value}" for name, value in zip(inputs, answer.values, strict=False))
            outcomes.append(
                Outcome(name, answer.verdict, "timed out" if answer.verdict is Verdict.UNPROVED else evidence)
            )
    return outcomes

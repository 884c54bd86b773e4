"""`check_code`: compare a function with a formula at several points, and give a verdict."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import as_expression, relation
from derive.reading.claims import ReadExpression, read_claim, read_expression
from derive.tex import syntax as s
from derive.tex.clauses import clauses
from numeric.checking import Verdict
from numeric.code.calling import Caller
from numeric.code.causes import Cause, Diagnosis
from numeric.code.comparing import Agreement, Comparer, Trial, in_shape
from numeric.code.inputs import Inputs
from numeric.code.result import CodeResult
from numeric.oracle import Point, evaluate, is_only_value


def check_code(
    function: Callable[..., Any],
    formula: Any,
    given: Any = (),
    *,
    names: Mapping[str, str] | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> CodeResult:
    """Test whether a function computes a formula, which is LaTeX or an expression, and may be a derivative.

    Parameters go by plain name, or as `names` maps them: {"lam": "lambda"}. Inputs meet the hypotheses in `given`.
    `tolerance` is the relative difference to allow an approximation; rounding, also in float32, needs none.
    """
    if tolerance is not None and not 0 <= tolerance < 1:
        raise InputError(f"the tolerance is a relative error from 0 to below 1, such as 1e-3, not {tolerance}")
    reading = ""
    try:
        expression, notes = _read(formula, given)
        reading = "; ".join([str(expression.body if isinstance(expression, e.Named) else expression), *notes])
        inputs, call = Inputs(expression, seed), Caller(function, expression, names or {})
        points = list(inputs.varied())
        _require_arguments(inputs, call, points[0])
        comparers = (Comparer(layout, inputs, call, tolerance) for layout in _layouts(expression))
        return replace(_best([(comparer, _trials(comparer, points)) for comparer in comparers]), reading=reading)
    except InputError as error:
        return CodeResult(Verdict.UNCHECKED, str(error), reading=reading)


def _read(formula: Any, given: Any) -> tuple[e.Expression, Sequence[str]]:
    if isinstance(formula, str):
        read = _read_latex(formula, given)
        expression, notes = read.expression, read.notes
    elif isinstance(formula, e.Statement):
        raise InputError(f"{formula} is a statement, which has no value; pass one of its sides")
    else:
        expression, notes = as_expression(formula), ()
        expression = e.declared(expression, read_claim(relation(expression, "=", expression), given)[0].context)
    if call := next((part for part in expression.walk() if isinstance(part, e.Call)), None):
        raise InputError(f"{call} has no definition, so the formula has no value to compare with")
    return expression, notes


def _read_latex(formula: str, given: Any) -> ReadExpression:
    """Of an equation as a paper has it, such as ∇L(w) = … = …, the code computes the last side."""
    try:
        return read_expression(formula, given)
    except InputError:
        match clauses(formula):
            case (s.Chain(members=(*_, last), relations=relations),) if set(relations) == {"="}:
                return read_expression(last.span.text, given)
        raise


def _require_arguments(inputs: Inputs, call: Caller, point: Point) -> None:
    """Code that is not told of something in the formula would be refuted for the wrong reason."""
    passed = [meaning for meaning in call.meanings.values() if isinstance(meaning, e.Expression)]
    told = e.random_symbols(inputs.hypotheses).union(*(meaning.symbols for meaning in passed))
    for symbol in sorted(inputs.formula.symbols - told, key=str):
        moved = inputs.nudged(point, 0, [symbol])
        if moved is point or np.any(evaluate(inputs.formula, moved) != evaluate(inputs.formula, point)):
            raise InputError(
                f"the formula depends on {symbol.name}, which is no parameter of the function. Say which parameter "
                "it is with names, or define its value in given"
            )
    shown = e.size_symbols(*passed, *told).union(call.meanings.values())
    if hidden := sorted(map(str, e.size_symbols(inputs.formula) - e.size_symbols(*inputs.formula.symbols) - shown)):
        raise InputError(f"no argument shows the size {hidden[0]}; give the function a parameter of that name")


def _layouts(formula: e.Expression) -> list[e.Expression]:
    """A Jacobian may have either layout."""
    match e.unfold(formula, e.Named):
        case e.Derivative(body, variable) if len(body.shape) == len(variable.shape) == 1:
            return [formula, e.Transpose(formula)]
    return [formula]


def _trials(comparer: Comparer, points: list[Point]) -> list[Trial]:
    trials = [comparer.trial(point) for point in points]
    comparer.typical = min(1.0, max(float(abs(trial.expected).max()) for trial in trials)) or 1.0
    kept = [t for t in trials if is_only_value(comparer.formula, t.point) or comparer.agreement(t) is Agreement.AGREES]
    if 4 * len(kept) < len(trials):
        raise InputError("the code differs from the optimum that was found, which may not be the only or the best one")
    return kept


def _best(layouts: list[tuple[Comparer, list[Trial]]]) -> CodeResult:
    comparer, trials = min(layouts, key=lambda pair: sum(pair[0].error(t.found, t.expected) for t in pair[1]))
    erratic = []
    for trial in trials:
        agreement = comparer.agreement(trial)
        if agreement is not Agreement.AGREES and _is_random(comparer, trial):
            return _at(trial, Verdict.UNCHECKED, Cause("random", "the code gives another value at each call"))
        if agreement is Agreement.DIFFERS:
            return _refutation(comparer, trials, trial)
        erratic += [trial] * (agreement is Agreement.ERRATIC)
    if 4 * len(erratic) > len(trials):
        words = "the code differs erratically, which may be rounding: it is unstable, or the problem ill-conditioned"
        return _at(erratic[0], Verdict.UNCHECKED, Cause("unstable", words))
    errors = [comparer.error(trial.found, trial.expected) for trial in trials if trial not in erratic]
    digits = int(-math.log10(max(*errors, 1e-15)))
    lost = f"; at {len(erratic)} more, rounding swamped the comparison" if erratic else ""
    return CodeResult(
        Verdict.TESTED, f"the code agrees with the formula at {len(errors)} points, to {digits} digits{lost}"
    )


def _is_random(comparer: Comparer, trial: Trial) -> bool:
    again = comparer.trial(trial.point).found
    if trial.found is None or again is None or again.shape != trial.found.shape:
        return False
    return not np.allclose(again, trial.found, rtol=1e-4, atol=1e-4 * comparer.size(trial.expected), equal_nan=True)


def _refutation(comparer: Comparer, trials: list[Trial], failed: Trial) -> CodeResult:
    shown = _plainest(comparer, failed)
    symptom = _symptom(shown)
    cause = None if symptom.name in ("mutation", "nan") else Diagnosis(comparer, [*trials, shown]).cause()
    if cause and symptom.name != "value":
        cause = cause._replace(words=f"{symptom.words}; {cause.words}")
    return _at(shown, Verdict.REFUTED, cause or symptom)


def _plainest(comparer: Comparer, failed: Trial) -> Trial:
    """A point of small, round numbers at which the code fails in the same way, and as visibly."""
    visible = min(1e-2, comparer.error(failed.found, failed.expected) / 10)
    for point in comparer.inputs.plain():
        trial = comparer.trial(point)
        alike = _symptom(trial).name == _symptom(failed).name and np.any(trial.expected)
        if (
            alike
            and is_only_value(comparer.formula, point)
            and comparer.error(trial.found, trial.expected) > visible
            and comparer.agreement(trial) is Agreement.DIFFERS
        ):
            return trial
    return failed


def _symptom(trial: Trial) -> Cause:
    if trial.misbehaviour:
        return Cause(trial.misbehaviour.cause, trial.misbehaviour.reason)
    assert trial.found is not None
    if in_shape(trial.found, trial.expected.shape) is None:
        return Cause("shape", f"the code gives the shape {trial.found.shape}, and the formula {trial.expected.shape}")
    if not np.isfinite(trial.found).all():
        return Cause(
            "nan", f"the code gives {trial.found[~np.isfinite(trial.found)].flat[0]} where the formula is finite"
        )
    return Cause("value", "the code and the formula differ")


def _at(trial: Trial, verdict: Verdict, cause: Cause) -> CodeResult:
    found = None if trial.found is None else trial.found[()]
    return CodeResult(verdict, cause.words, cause.name, trial.arguments, found, trial.expected[()])

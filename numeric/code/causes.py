"""Why code differs from its formula. A cause is given only if it accounts for the code's values at every point."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sympy

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import count, filled, number, relation
from numeric.checking.edits import Site, reshapings, sites, surplus_powers, unsigned
from numeric.checking.factors import Factor, scaled
from numeric.code.calling import Arguments, Misbehaviour
from numeric.code.comparing import Comparer, Trial, in_shape
from numeric.oracle import evaluate

_LARGEST = 12  # numerator or denominator of a factor
_CLOSE = 2e-4  # a cause need only account for the values as well as single precision does
_EDITS_BY_NODES = 3000  # the edits that are tried, times the nodes of the formula


class Cause(NamedTuple):
    name: str
    words: str


class Diagnosis:
    def __init__(self, comparer: Comparer, trials: Sequence[Trial]) -> None:
        self.comparer, self.formula = comparer, comparer.formula
        self.trials = sorted(trials, key=lambda trial: sum(trial.point.lengths().values()))
        # A cause must also be far closer than the formula itself is.
        self.close = min(_CLOSE, max(comparer.error(trial.found, trial.expected) for trial in trials) / 20)
        self.sizes = [count(size) for size in sorted(e.size_symbols(self.formula), key=str)]

    def cause(self) -> Cause | None:
        causes = itertools.chain(self._of_the_result(), self._multiples(), self._of_the_arguments(), self._edits())
        return next(causes, None)

    def _accounts(self, sides: Callable[[Trial, np.ndarray], tuple[np.ndarray, np.ndarray]]) -> bool:
        """Whether the two values that it makes of each trial and of the code's result there agree."""
        with contextlib.suppress(InputError, Misbehaviour, ValueError):
            return all(
                trial.found is not None
                and self.comparer.error(*map(np.asarray, sides(trial, trial.found))) < self.close
                for trial in self.trials
            )
        return False

    def _computes(self, formula: e.Expression) -> bool:
        return self._accounts(lambda trial, found: (found, evaluate(formula, trial.point)))

    def _of_the_result(self) -> Iterator[Cause]:
        changes: list[tuple[str, str, Callable[[np.ndarray], np.ndarray]]] = [
            ("transpose", "the code gives the transpose of the formula", np.transpose),
            ("broadcast", "a column was broadcast against a row: only the diagonal is the formula", np.diagonal),
            ("shape", "the code leaves out the sum: its entries add up to the formula", np.sum),
            ("shape", "the code leaves out the mean: its entries average to the formula", np.mean),
            ("shape", "the code leaves out a sum over axis 0", lambda found: found.sum(axis=0)),
            ("shape", "the code leaves out a sum over its last axis", lambda found: found.sum(axis=-1)),
        ]
        for name, words, change in changes:
            if self._accounts(lambda trial, found, change=change: (change(found), trial.expected)):  # type: ignore[misc]
                yield Cause(name, words)
        if self._accounts(lambda trial, found: (found, trial.expected.sum())):
            yield Cause("shape", "the code gives the sum of the formula's entries")

    def _multiples(self) -> Iterator[Cause]:
        """The code as a multiple of the formula, or as the formula plus a constant."""
        trial = max(self.trials, key=lambda trial: abs(trial.expected).max())
        found = None if trial.found is None else in_shape(trial.found, trial.expected.shape)
        if found is None or not np.isfinite(found).all():
            return
        at = int(abs(trial.expected).argmax())
        for unit in self._units():
            try:
                multiple = float(evaluate(scaled(number(1), unit), trial.point) * trial.expected.flat[at])
                needed = float(found.flat[at]) / multiple
                ratio = Fraction(needed).limit_denominator(_LARGEST)
            except (InputError, ArithmeticError):  # the unit or the formula is 0 here
                continue
            factor = scaled(number(1), unit._replace(ratio=sympy.Rational(ratio)))
            if 0 < abs(ratio.numerator) <= _LARGEST and self._computes(e.Multiply(factor, self.formula)):
                yield _multiple(factor, unit, ratio)
        for size in (number(1), *self.sizes):
            offset = float(found.flat[at] - trial.expected.flat[at]) / evaluate(size, trial.point)

            def shifted(trial: Trial, found: np.ndarray, step: float = offset, size: e.Expression = size) -> tuple:
                return found, trial.expected + step * evaluate(size, trial.point)

            if self._accounts(shifted):
                amount = f"{abs(offset):.4g}{'' if size == number(1) else f' {size}'}"
                yield Cause("constant", f"the code gives the formula {'plus' if offset > 0 else 'minus'} {amount}")

    def _units(self) -> Iterator[Factor]:
        one, scalars = (
            sympy.S.One,
            [symbol for symbol in self.formula.symbols if symbol.is_scalar and not symbol.family],
        )
        roots = [e.Apply("sqrt", size) for size in self.sizes]
        products = [e.Multiply(*pair) for pair in itertools.combinations(self.sizes, 2)]
        logarithms = [e.Apply("log", number(base)) for base in (2, 10)]
        yield Factor(one)
        pairs: list[tuple] = [(None, size) for size in self.sizes] + [(size - 1, size) for size in self.sizes]
        pairs += [(e.Apply("sqrt", size - 1), root) for size, root in zip(self.sizes, roots, strict=True)]
        pairs += [(None, size - 1) for size in self.sizes] + list(itertools.combinations(self.sizes, 2))
        pairs += [(None, part) for part in (*products, *roots, *(size**2 for size in self.sizes), *logarithms)]
        for above, below in pairs + [(None, symbol) for symbol in sorted(scalars, key=str)]:
            yield from (Factor(one, above, below), Factor(one, below, above))

    def _of_the_arguments(self) -> Iterator[Cause]:
        """The code may be right for arguments in another layout."""
        arguments = self.trials[0].arguments
        vectors, matrices = ([name for name in arguments if np.ndim(arguments[name]) == rank] for rank in (1, 2))

        def is_right_with(names: Sequence[str], change: Callable[[np.ndarray], np.ndarray]) -> bool:
            def changed(arguments: Arguments) -> Arguments:
                return {name: change(value) if name in names else value for name, value in arguments.items()}

            with contextlib.suppress(InputError, Misbehaviour):
                outputs = ((self.comparer.call(changed(trial.arguments)), trial) for trial in self.trials)
                return all(self.comparer.error(output.values, trial.expected) < self.close for output, trial in outputs)
            return False

        for name in matrices:
            if is_right_with([name], np.transpose):
                yield Cause("transpose", f"the code uses {name} transposed")
        for names in [[name] for name in vectors] + [vectors] * (len(vectors) > 1):
            if is_right_with(names, lambda value: value[:, None]):
                columns = f"{' and '.join(names)} as {'columns' if names[1:] else 'a column'}"
                yield Cause("broadcast", f"shapes broadcast wrongly: the code is right only with {columns}, not 1-D")

    def _edits(self) -> Iterator[Cause]:
        """The code as the formula with one slip. Under a derivative, the slip is in what is differentiated."""
        body, variables = e.unfold(self.formula, e.Named), list[e.Expression]()
        while isinstance(body, e.Derivative):
            body, variables = body.body, [body.variable, *variables]
        places = [site for site in sites(relation(0, "=", body)) if site.side == "right"]
        edits = itertools.chain(
            ((site, *edit) for site in places for edit in self._miscounts(site)),
            ((site, name, build) for site in places for name, _, build in (*surplus_powers(site), *reshapings(site))),
        )
        most = _EDITS_BY_NODES // (len(places) * 3 ** len(variables))
        for site, name, build in itertools.islice(edits, most):
            if whole := site.with_(build):
                edited = whole.right
                for variable in variables:
                    edited = e.Derivative(edited, variable)
                if self._computes(edited):
                    yield Cause(name, _slip(name, site.part, build()))

    def _miscounts(self, site: Site) -> Iterator[tuple[str, Callable[[], e.Expression]]]:
        part = site.part
        match part:
            case e.Count():
                yield "count", lambda: part - 1
            case e.Add((e.Count() as size, e.Negate(e.Number()))):
                yield "count", lambda: size
            case e.Divide(top, bottom) if not isinstance(top, e.Number) and bottom.is_scalar:
                yield "factor", lambda: top
        if isinstance(site.parent, e.Add | e.Apply | e.Reduction) and not isinstance(site.parent.args[0], e.Count):
            factors = [Factor(sympy.Rational(ratio)) for ratio in ("-1", "2", "1/2")]
            factors += [Factor(sympy.S.One, *way) for size in self.sizes for way in ((None, size), (size, None))]
            for factor in factors:
                yield "sign" if factor.ratio < 0 else "factor", lambda factor=factor: scaled(part, factor)  # type: ignore[misc]
            if isinstance(site.parent, e.Add):
                yield "term", lambda: filled(0, part.axes)


def _multiple(factor: e.Expression, unit: Factor, ratio: Fraction) -> Cause:
    if unit.is_number and ratio == -1:
        return Cause("sign", "the code has the opposite sign")
    words, inner = f"the code gives {factor} times the formula", [part for part in unit[1:] if part is not None]
    if ratio == 1 and len(inner) == 1 and all(isinstance(part, e.Count | e.Multiply) for part in inner[0].walk()):
        return Cause("factor", words + (": a sum for a mean" if unit.above else ": a mean for a sum"))
    sizes = {part for side in inner for part in side.walk() if isinstance(part, e.Count)}
    if ratio == 1 and len(inner) == 2 and len(sizes) == 1:
        size = sizes.pop()
        used, meant = (size, size - 1) if size - 1 in inner[0].walk() else (size - 1, size)
        return Cause("count", f"{words}: it divides by {used}, not by {meant}")
    return Cause("factor", words)


def _slip(name: str, old: e.Expression, new: e.Expression) -> str:
    if name == "term":
        return f"the code leaves out the term {unsigned(old)}"
    if name == "sign":
        return f"the code has the opposite sign for {unsigned(old)}"
    return f"the code has {new} where the formula has {old}"

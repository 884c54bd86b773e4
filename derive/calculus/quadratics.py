"""A quadratic loss after a step v: L(w + v) = L(w) + 2⟨g, v⟩ + Q(v)."""

from dataclasses import dataclass, replace
from typing import Any

from derive import expressions as e
from derive.algebra.equations import System, system_of
from derive.algebra.polynomials import degree, graded, with_content
from derive.algebra.rewriting import opened, with_names
from derive.algebra.terms.adjoints import Adjoint
from derive.algebra.terms.arithmetic import add, inner, matmul, trace
from derive.algebra.terms.atoms import Atom, Spelling, Term, summands
from derive.algebra.terms.identities import with_identities
from derive.algebra.terms.orienting import oriented
from derive.algebra.terms.rebuilding import bottom_up, rewritten
from derive.algebra.terms.writing import write
from derive.calculus.differentiating import Differentiator, names_in, written_out
from derive.calculus.explaining import label_like
from derive.errors import UnsupportedError
from derive.expressions import Expression, Symbol
from derive.expressions.building import times


def shifted(item: Expression, variable: Expression, step: Expression) -> Expression:
    """The expression with `step` added to a symbol, or to one entry, row or member of it."""
    match variable:
        case e.Transpose(operand):
            return shifted(item, operand, step.T)
        case e.Entry(operand, row, col):
            if row is not None:
                step = times(e.Entry(e.Identity(operand.rows), None, row), step)
            if col is not None:
                step = times(step, e.Entry(e.Identity(operand.cols), None, col).T)
            return shifted(item, operand, step)
        case e.Member():
            return _with_member_moved(item, variable, step)
    return e.substitute(item, {variable: variable + step})


def _with_member_moved(item: Any, member: e.Member, step: Expression) -> Any:
    if isinstance(item, e.Reduction) and item.index in member.free_indices:
        other = e.fresh(item.index, [part for part in (*item.walk(), *member.walk()) if isinstance(part, e.Index)])
        item = item.map_children(lambda child: e.substitute(child, {item.index: other}))
    if not (isinstance(item, e.Member) and item.symbol == member.symbol):
        return item.map_children(lambda child: _with_member_moved(child, member, step))
    for mine, theirs, size in zip(item.places, member.places, member.symbol.family, strict=True):
        step = step if mine == theirs else e.Entry(e.Identity(size), mine, theirs) * step
    return item + step


def _as_product(atom: Atom) -> Term | None:
    return trace(matmul(atom.parts[0].T, atom.parts[1])) if atom.is_spelt(Spelling.ANGLES) else None


def _picked(term: Term) -> Term:
    return bottom_up(term, lambda part: with_identities(part, name_functions=False))


@dataclass(frozen=True)
class Quadratic:
    """The parts of a loss by their degree in the step. `loss` is in matrix form where it has one."""

    calculus: Differentiator
    loss: Expression
    step: Symbol
    linear: list[Term]
    remainder: Term
    names: list[e.Named]

    @classmethod
    def of(cls, loss: Expression, calculus: Differentiator) -> "Quadratic | None":
        term = calculus.prepared(loss, same_value=True)
        order = degree(term, calculus.symbol)
        if order is None or order > 2:
            return None
        taken = {part.name for part in (*loss.walk(), *calculus.context.symbols) if isinstance(part, Symbol | e.Named)}
        taken |= {str(size) for size in e.size_symbols(loss)} | {p.name for p in loss.walk() if isinstance(p, e.Index)}
        letters = ("V", "D", "Delta") if len(calculus.variable.shape) == 2 else ("v", "h", "u", "delta")
        name = next((name for name in letters if name not in taken), "step")
        step = Symbol(name, *calculus.variable.axes, label=label_like(calculus.symbol, name))
        plain = write(term)
        parts = graded(_picked(calculus.read(shifted(plain, calculus.variable, step))), step, together=True)
        return cls(calculus, plain, step, parts.get(1, []), add(parts.get(2, []), term.axes), names_in(loss))

    def written(self, term: Term) -> Expression:
        """With the names of rows, such as xᵢ, back in place."""
        rows = [named for named in self.names if named.free_indices and self.calculus.symbol not in named.symbols]
        return write(with_names(_picked(term), rows, self.calculus.read))

    def beside(self, loss: e.Named, *terms: Term) -> Expression:
        """L(w), and after it these terms."""
        parts = [self.written(oriented(part, self.calculus.written)) for term in terms for part in summands(term)]
        return e.Add((loss, *parts)) if parts else loss

    def by_step(self, term: Term) -> Term:
        found = rewritten(Adjoint(self.step, self.calculus.tidy)(term), _as_product)
        return self.calculus.gathered(found) if self.calculus.in_matrices else found

    @property
    def slope(self) -> Term:
        """The gradient, with its common scale in front."""
        slope = self.by_step(add(self.linear, Term().axes))
        return oriented(with_content(written_out(slope, self.calculus.tidy)), self.calculus.written)

    @property
    def cross_term(self) -> Term:
        return inner(self.slope, self.calculus.read(self.step), Spelling.ANGLES)

    def system(self) -> System | None:
        """The normal equations, unless the unknown is a matrix that they hold from both sides."""
        variable, read = self.calculus.variable, self.calculus.read
        slope = opened(write(self.slope), self.calculus.symbol)
        at_zero = self.calculus.tidy(read(shifted(slope, variable, -variable)))
        equation, tidy = write(add([self.by_step(self.remainder), at_zero])), self.calculus.tidy
        try:
            system = system_of(equation, self.step, self.calculus.facts)
        except UnsupportedError:
            return None
        before, value = (
            oriented(written_out(side, tidy), self.calculus.written) for side in (system.before, system.value)
        )
        return replace(system, before=before, value=value)

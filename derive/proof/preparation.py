"""Restate a goal and its hypotheses so that they are easier to prove. A proof of the new form proves the old."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from derive import expressions as e
from derive.expressions.building import times
from derive.expressions.forms import has
from derive.expressions.randomness import has_means
from derive.proof.domain import domain_conditions
from derive.proof.matrix_rules import chain, product


class Problem(NamedTuple):
    goal: e.Statement
    facts: Sequence[e.Statement]


def restricted(problem: Problem) -> Problem:
    """A hypothesis on indices alone, such as i ≠ j, says where the statements with those indices hold."""
    limits = [fact for fact in problem.facts if isinstance(fact, e.Relation) and fact.free_indices and not fact.symbols]

    def masked(statement: e.Statement) -> e.Statement | None:
        for limit in (limit for limit in limits if limit.free_indices <= statement.free_indices):
            if not isinstance(statement, e.Relation) or statement.operator != "=" or domain_conditions(statement):
                return None
            mask = e.Indicator(limit)
            statement = e.Relation(mask * statement.left, "=", mask * statement.right)
        return statement

    facts = (masked(fact) for fact in problem.facts if fact not in limits)
    return Problem(masked(problem.goal) or problem.goal, [fact for fact in facts if fact is not None])


def without_solved_symbols(problem: Problem) -> Problem:
    """Use up each hypothesis that gives a symbol outright."""
    goal, facts, random = problem.goal, list(problem.facts), e.random_symbols(problem.facts)
    for place in range(len(facts)):
        fact = facts[place]
        if not isinstance(fact, e.Relation) or fact.operator != "=" or fact.free_indices:
            continue
        if has_means(fact) or has(fact, e.Rank):
            continue
        for symbol, value in ((fact.left, fact.right), (fact.right, fact.left)):
            if isinstance(symbol, e.Symbol) and symbol not in value.symbols | random:
                goal, *facts = (e.substitute(statement, {symbol: value}) for statement in (goal, *facts))
                break
    # A used equation would still seem to tie its other symbols to the random ones.
    used = [
        fact for fact in facts if isinstance(fact, e.Relation) and fact.left == fact.right and fact.symbols & random
    ]
    defined = [condition for fact in used for condition in domain_conditions(fact)]
    return Problem(goal, [fact for fact in facts if fact not in used] + defined)


def with_estimates_solved(problem: Problem, is_invertible: Callable[[e.Expression], bool]) -> Problem:
    """Turn Mθ = (something random) into θ = M⁻¹(…), so that θ's moments follow from those of the noise."""
    random = e.random_symbols(problem.facts)

    def solved(fact: e.Statement) -> e.Statement:
        if isinstance(fact, e.Relation) and fact.operator == "=" and not has_means(fact):
            for side, value in ((fact.left, fact.right), (fact.right, fact.left)):
                scalars, (*front, last) = chain(side)
                if front and not scalars and value.symbols & random and not side.symbols & random:
                    matrix = product(front)
                    if (
                        isinstance(last, e.Symbol)
                        and matrix.rows == matrix.cols
                        and last not in matrix.symbols | value.symbols
                        and is_invertible(matrix)
                    ):
                        return e.Relation(last, "=", times(e.Inverse(matrix), value))
        return fact

    return without_solved_symbols(Problem(problem.goal, list(map(solved, problem.facts))))


def with_names_opaque(problem: Problem) -> Problem | None:
    """Forget what the names that the goal shares with a hypothesis stand for, as a reader would."""
    names = {part for part in problem.goal.walk() if isinstance(part, e.Named) and not part.free_indices}
    shared = names.intersection(part for fact in problem.facts for part in fact.walk())
    if not shared or has_means(problem.goal) or has(problem.goal, e.Derivative):
        return None
    symbols: dict[e.Node, e.Symbol] = {}

    def hide(part: Any) -> Any:
        if part in shared:
            return symbols.setdefault(part, e.Symbol(f"name {len(symbols)}", part.rows, part.cols))
        # These depend on how a name varies, which a plain symbol does not tell.
        return part if isinstance(part, e.Derivative | e.At | e.Binder) else part.map_children(hide)

    facts = [fact for fact in problem.facts if isinstance(fact, e.Relation) and not has_means(fact)]
    return Problem(hide(problem.goal), [hide(fact) for fact in facts])

"""What a reader needs to know of a world, to check a counterexample."""

import contextlib
import math

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import entry, number
from derive.expressions.randomness import Chancy, measure_of, variables_in
from numeric.oracle.chance.hypotheses import parts_outside
from numeric.oracle.worlds.parts import outside_chance
from numeric.oracle.worlds.world import World

_LARGEST_TABLE = 9


def shown_symbols(world: World, claim: e.Node, symbols: list[e.Symbol]) -> list[e.Symbol]:
    """Not the spare values, nor the variables that the claim only averages over."""
    values = {x for part in claim.walk() if isinstance(part, e.Takes) for x in part.symbols} & claim.symbols
    values |= outside_chance(claim)
    hidden = {spare for group in world.scene.spares.values() for spare in group} | (world.scene.variables - values)
    return [symbol for symbol in symbols if symbol not in hidden]


def shown_parts(world: World, claim: e.Node) -> list[e.Expression]:
    """The cells of its tables if they are few, and otherwise the probabilities and means that it is made of."""
    outer = [claim, *parts_outside(claim, Chancy | e.Binder)]
    pieces = [part for node in outer for part in node.args if isinstance(part, Chancy | e.Accumulation)]
    pieces = [part for part in dict.fromkeys(pieces) if part.free_indices <= claim.free_indices]
    if all(isinstance(part, e.Probability) and part not in claim.args for part in pieces):
        return pieces
    with contextlib.suppress(InputError):
        if cells := _cells(world, claim):
            return cells
    return [part for part in pieces if part not in claim.args]


def _cells(world: World, claim: e.Node) -> list[e.Expression]:
    if world.scene.stated or any(len(atom) > 1 or width != 1 for atom in world.atoms for _, width in world.cells[atom]):
        return []
    found: list[e.Expression] = []
    for name, count in world.networks:
        own = [x for x in world.scene.parts if isinstance(x, e.Probability) and measure_of(x) == (name, count)]
        symbols = variables_in(*own) | (world.scene.random if name == e.MODEL and not count else frozenset())
        slots = [slot for slot, (symbol, _) in enumerate(world.entries) if symbol in symbols]
        if any(len(world.symbol_of(slot).shape) > 1 or world.symbol_of(slot).family for slot in slots):
            return []
        if math.prod(len(world.cells[slot,]) for slot in slots) > _LARGEST_TABLE:
            return []
        for state, _ in world.choices(slots) if slots else ():
            outcomes = tuple(_takes(*world.entries[slot], state[slot]) for slot in slots)
            found.append(e.Probability(outcomes, (), name, own[0].parameters if own else ()))
    return found


def _takes(symbol: e.Symbol, position: int, value: object) -> e.Takes:
    if not hasattr(value, "q"):
        raise InputError("a value is not a fraction")
    variable = entry(symbol, position + 1) if symbol.shape else symbol
    return e.Takes(variable, e.Number(number(int(value.p)).value / int(value.q)), "#1 = #2")  # type: ignore[attr-defined]

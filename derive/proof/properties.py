"""Signs, definiteness and rank, inferred from the form of an expression and from the facts."""

from collections.abc import Sequence

from derive import expressions as e
from derive.expressions.building import filled, times, transpose
from derive.expressions.forms import constant_value
from derive.proof.indexform import signs as sign
from derive.proof.indexform.arrays import Array, inverse
from derive.proof.indexform.atoms import ANY_SIGN, NON_NEGATIVE, NON_ZERO, POSITIVE, NoProofError, Signs
from derive.proof.integers import symbol_covered
from derive.proof.lowering import Lowering
from derive.proof.matrix_rules import chain, product, square_factors
from derive.proof.structured_matrices import has_pattern

ALLOWED_SIGNS = {
    ">": POSITIVE,
    "succ": POSITIVE,
    ">=": NON_NEGATIVE,
    "succeq": NON_NEGATIVE,
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    "!=": NON_ZERO,
    "=": frozenset({0}),
}


def difference(relation: e.Relation) -> e.Expression:
    left, right = relation.left, relation.right
    is_zero = [isinstance(side, e.Zeros) or constant_value(side) == 0 for side in (left, right)]
    return left if is_zero[1] else -right if is_zero[0] else left - right


def symmetric_symbols(hypotheses: Sequence[e.Statement]) -> frozenset[e.Symbol]:
    """The symbols whose symmetry is plain. For the others it is an equation like any other."""
    found: set[e.Symbol] = set()

    def note(matrix: e.Expression) -> None:
        match matrix:
            case e.Notation(body=inner) | e.Inverse(inner) | e.Transpose(inner):
                note(inner)
            case e.Symbol() if len(matrix.shape) == 2:
                found.add(matrix)
            case e.Member(symbol) if symbol_covered(matrix):
                note(symbol)
            case e.Block(blocks) if [row[0].rows for row in blocks] == [block.cols for block in blocks[0]]:
                for place, row in enumerate(blocks):
                    note(row[place])

    for fact in hypotheses:
        match fact:
            case e.Gaussian(covariance=matrix) | e.Relation(matrix, "succ" | "succeq", e.Zeros()):
                note(matrix)
            case e.HasProperty(e.Symbol() as matrix, "diagonal"):
                note(matrix)
            case e.Relation(left, "=", right):
                for one, other in ((left, right), (right, left)):
                    if other == e.Transpose(one) or (isinstance(other, e.Covariance) and other.left == other.right):
                        note(one)
    return frozenset(found)


class Properties:
    def __init__(self, lower: Lowering) -> None:
        self.lower = lower
        self.forms: dict[Array, Signs] = {}  # symmetric matrices, and the signs of their eigenvalues
        self.stated: set[e.Statement] = set()  # the facts that are properties
        self._known: dict[tuple[str, e.Expression], Signs] = {}

    def learn(self, fact: e.Statement) -> None:
        match fact:
            case e.HasProperty():
                self.stated.add(fact)
            case e.InSet(element, values):
                self._learn_signs(element, frozenset().union(*map(self.signs, values)))
            case e.Gaussian(covariance=matrix):
                self._learn_form(matrix, NON_NEGATIVE)
            case e.Relation(e.Rank(matrix), "=", rank) | e.Relation(rank, "=", e.Rank(matrix)):
                self._learn_rank(matrix, rank)
            case e.Relation(_, "succ" | "succeq"):
                self._learn_form(difference(fact), ALLOWED_SIGNS[fact.operator])
            case e.Relation(left, "=", right):
                for one, other in ((left, right), (right, left)):
                    if isinstance(other, e.Covariance) and other.left == other.right:
                        self._learn_form(one, NON_NEGATIVE)
            case e.Relation(_, "!=") if not fact.left.is_scalar:
                self._learn_signs(e.Norm(difference(fact)) ** 2, POSITIVE)
            case e.Relation():
                self._learn_signs(difference(fact), ALLOWED_SIGNS[fact.operator])
                if fact.symbols and difference(fact) in self.lower.integers and fact.operator != "!=":
                    self._learn_steps(fact)
        self._known.clear()

    def _learn_rank(self, matrix: e.Expression, rank: e.Expression) -> None:
        for tall in (matrix, transpose(matrix)):
            if tall.cols is not None and self.lower(rank) == self.lower(e.Count(tall.cols)):
                self._learn_form(transpose(tall) @ tall, POSITIVE)
                if tall.rows == tall.cols:
                    self._learn_nonsingular(tall)

    def _learn_steps(self, fact: e.Relation) -> None:
        """An integer that is positive is at least 1, and those a little above a natural number are positive."""
        for gap in self.lower.everywhere(difference(fact)):
            natural = gap * (1 if ">" in fact.operator else -1) - ("=" not in fact.operator)
            for step in range(4):
                sign.learn(natural + step, POSITIVE if step else NON_NEGATIVE)

    def _learn_signs(self, expression: e.Expression, known: Signs) -> None:
        known &= self.signs(expression)
        if isinstance(expression, e.Determinant) and 0 not in known:
            self._learn_nonsingular(expression.operand)
        for poly in self.lower.everywhere(expression):
            sign.learn(poly, known)

    def _learn_nonsingular(self, matrix: e.Expression) -> None:
        for parting in self.lower.parts.partings(matrix):
            self.lower.nonsingular |= {self.lower(matrix, parting), self.lower(matrix, parting).T}
        if len(squares := square_factors(matrix)) > 1:
            for square in squares:
                self._learn_nonsingular(square)

    def _learn_form(self, matrix: e.Expression, known: Signs) -> None:
        for parting in self.lower.parts.partings(matrix):
            self._learn_array(self.lower(matrix, parting), known)

    def _learn_array(self, array: Array, known: Signs) -> None:
        self.forms[array] = self.forms.get(array, ANY_SIGN) & known
        if known == POSITIVE:
            self.lower.nonsingular.add(array)
        for cell in array.diagonal():
            sign.learn(cell, known)
        if len(array.rows) > 1:
            for cut in {1, len(array.rows) - 1}:
                first, right, below, last = array.quarters(cut)
                for corner in (corner for corner in (first, last) if corner not in self.forms):
                    self._learn_array(corner, known)
                if known == POSITIVE and len(array.rows) == 2:  # so are both Schur complements
                    for a, b, c, d in ((first, right, below, last), (last, below, right, first)):
                        self._learn_array(d - c @ inverse(a, self.lower.is_invertible) @ b, known)

    def has(self, fact: e.HasProperty) -> bool:
        subject, name = fact.subject, fact.name
        if fact in self.stated or not isinstance(subject, e.Expression):
            return fact in self.stated
        if name == "integer":
            return subject in self.lower.integers
        if name not in ("real_spectrum", "principal_root"):
            return has_pattern(subject, name, self.stated)
        # A product of two semidefinite matrices has the spectrum of one.
        scalars, arrays = chain(subject)
        is_product = (
            self._are_two_squares(arrays) and not scalars and all(self.definiteness(a) == POSITIVE for a in arrays)
        )
        if is_product or self.definiteness(subject) <= NON_NEGATIVE:
            return True
        triangular = (has_pattern(subject, f"{side}_triangular", self.stated) for side in ("lower", "upper"))
        return name == "real_spectrum" and (self.is_symmetric(subject) or any(triangular))

    def is_symmetric(self, matrix: e.Expression) -> bool:
        return self.same(matrix, transpose(matrix)) or self.definiteness(matrix) != ANY_SIGN

    def holds(self, relation: e.Statement) -> bool:
        """Whether a condition is plain from signs and from the form of its subject."""
        if not isinstance(relation, e.Relation):
            return isinstance(relation, e.HasProperty) and self.has(relation)
        if relation.operator in ("succ", "succeq"):
            return self.definiteness(difference(relation)) <= ALLOWED_SIGNS[relation.operator]
        if relation.operator == "!=" and not relation.left.is_scalar:
            return self.signs(e.Norm(difference(relation))) == POSITIVE
        return self.signs(difference(relation)) <= ALLOWED_SIGNS[relation.operator]

    def signs(self, expression: e.Expression) -> Signs:
        """The signs that the entries may have, where they are defined."""
        if ("signs", expression) not in self._known:
            found = self._written_signs(expression)
            if len(found) > 1 and not isinstance(expression, e.Notation):
                try:
                    found &= frozenset().union(*map(sign.signs, self.lower.everywhere(expression)))
                except NoProofError:
                    self.lower.ring.spend(0)
            self._known["signs", expression] = found
        return self._known["signs", expression]

    def _written_signs(self, item: e.Expression) -> Signs:
        of = self.signs
        match item:
            case e.Notation(body=inner) | e.Transpose(inner) | e.Entry(inner) | e.Expectation(inner):
                return of(inner) if not isinstance(item, e.Expectation) else sign.of_sum([of(inner)] * 2)
            case e.Sum(body, _, conditions):
                return sign.of_sum([of(body)] * 2) | ({0} if conditions else set())
            case e.Product(body) if of(body) <= NON_NEGATIVE:
                return of(body) | POSITIVE
            case e.Add(terms):
                return sign.of_sum(map(of, terms))
            case e.Negate(operand):
                return sign.of_product((of(operand), sign.sign_of(-1)))
            case e.Multiply(left, right):
                return sign.of_power(of(left), 2) if left == right else sign.of_product((of(left), of(right)))
            case e.Divide(top, bottom):
                return sign.of_product((of(top), of(bottom) - {0}))
            case e.Power(base, exponent) if (value := constant_value(exponent)) is not None:
                return sign.of_power(of(base), value)
            case e.Apply("abs", operand):
                return sign.of_power(of(operand), 2)
            case e.Apply("sqrt", operand):
                return of(operand) - {-1}
            case e.Apply("relu") | e.Indicator() | e.Rank():
                return NON_NEGATIVE
            case e.Apply("softplus"):
                return POSITIVE
            case e.Operation(meaning=e.Expression() as meaning) if not self.lower.integers.chooses_case(item):
                return of(meaning)
            case e.Operation("eigenvalues" | "eigenvalue_max" | "eigenvalue_min", (matrix,)):
                return self.definiteness(matrix)
            case e.Operation("singular_values" | "singular_min" | "spectral_norm" | "nuclear_norm", (matrix,)):
                is_full = any(map(self.has_full_column_rank, (matrix, matrix.T)))
                return POSITIVE if is_full else NON_NEGATIVE
            case e.Apply("log", operand):
                return of(operand - filled(1, operand.axes))
            case e.Extremum(which, left, right):
                return frozenset((max if which == "max" else min)(a, b) for a in of(left) for b in of(right))
            case e.Norm(operand):
                entries = self.lower(operand).map(lambda cell: cell * cell)
                return NON_NEGATIVE & (ANY_SIGN if operand.free_indices else sign.signs(entries.total()))
            case e.Determinant(matrix):
                found = self.definiteness(matrix)
                return (found if found <= NON_NEGATIVE else ANY_SIGN) - ({0} if self.is_invertible(matrix) else set())
            case e.Trace(matrix):
                scalars, factors = chain(matrix)
                paired = (
                    sign.of_product(map(self.definiteness, scalars + factors))
                    if self._are_two_squares(factors)
                    else ANY_SIGN
                )
                return self.definiteness(matrix) & paired
            case e.MatMul(left, right):
                entrywise = sign.of_sum([sign.of_product((of(left), of(right)))] * 2)
                return entrywise & self._product_form(item) if item.is_scalar else entrywise
            case e.Covariance(left, right) if left == right and item.is_scalar:
                return NON_NEGATIVE
        return ANY_SIGN

    @staticmethod
    def _are_two_squares(factors: list[e.Expression]) -> bool:
        return len(factors) == 2 and all(factor.rows == factor.cols for factor in factors)

    def is_invertible(self, matrix: e.Expression) -> bool:
        if all(self.lower.is_invertible(self.lower(matrix, parting)) for parting in self.lower.parts.partings(matrix)):
            return True
        match matrix:
            case e.Inverse() | e.Operation("expm"):
                return True
            case e.Operation("sqrtm" | "matrix_power" | "kron", operands):
                sides = operands if matrix.name == "kron" else operands[:1]
                return all(side.rows == side.cols and self.is_invertible(side) for side in sides)
            case e.Notation(body=inner) | e.Transpose(inner) | e.MatrixPower(inner):
                return self.is_invertible(inner)
        squares = square_factors(matrix)
        return (len(squares) > 1 and all(map(self.is_invertible, squares))) or 0 not in self.definiteness(matrix)

    def definiteness(self, matrix: e.Expression) -> Signs:
        """The signs of the eigenvalues of a matrix that is known to be symmetric and semidefinite; else all signs."""
        if matrix.is_scalar:
            return self.signs(matrix)
        if ("form", matrix) not in self._known:
            arrays = [self.lower(matrix, parting) for parting in self.lower.parts.partings(matrix)]
            found = self._written_form(matrix) & frozenset().union(
                *(self.forms.get(array, ANY_SIGN) for array in arrays)
            )
            if not (found <= NON_NEGATIVE or 1 not in found):
                found = ANY_SIGN
            elif all(array in self.lower.nonsingular for array in arrays):
                found -= {0}
            self._known["form", matrix] = found
        return self._known["form", matrix]

    def _written_form(self, item: e.Expression) -> Signs:
        of = self.definiteness
        match item:
            case e.Identity():
                return POSITIVE
            case e.Notation(body=inner) | e.Transpose(inner) | e.Expectation(inner):
                return of(inner)
            case e.Sum(body, _, conditions):
                return of(body) | ({0} if conditions else set())
            case e.Inverse(operand):
                return of(operand) - {0}
            case e.Add(terms):
                return sign.of_sum(map(of, terms))
            case e.Diag(operand):
                return self.signs(operand)
            case e.MatrixPower(base, exponent) if of(base) != ANY_SIGN:
                return sign.of_power(of(base), exponent)
            case e.Covariance(left, right) if left == right:
                return NON_NEGATIVE
            case e.Ones():
                return NON_NEGATIVE
            case e.Operation("expm", (inner,)) if self.is_symmetric(inner):
                return POSITIVE
            case e.Operation("sqrtm" | "pinv" | "matrix_power", (inner, *_)) if of(inner) <= NON_NEGATIVE:
                return of(inner) | POSITIVE
            case e.Operation("kron", sides) if all(side.rows == side.cols and of(side) != ANY_SIGN for side in sides):
                return sign.of_product(map(of, sides))
            case e.Multiply(left, right) if left.shape and right.shape and of(left) | of(right) <= NON_NEGATIVE:
                return of(left) | of(right) | POSITIVE  # Schur's product theorem
        return self._product_form(item)

    def _product_form(self, item: e.Expression) -> Signs:
        """BᵀMB is as definite as M, except that B may send a vector to zero."""
        scalars, arrays = chain(item)
        if len(scalars + arrays) == 1:
            return ANY_SIGN
        found, outer = sign.of_product(map(self.signs, scalars)), []
        while len(arrays) > 1 and self.same(arrays[0], transpose(arrays[-1])):
            outer.append(arrays.pop())
            del arrays[0]
        if len(arrays) > 1 and not outer and not scalars:
            return ANY_SIGN
        middle = self.definiteness(product(arrays)) if arrays else POSITIVE
        return sign.of_product((found, middle)) | (set() if all(map(self.has_full_column_rank, outer)) else {0})

    def same(self, first: e.Expression, second: e.Expression) -> bool:
        partings = self.lower.parts.partings(first * second) if first.axes == second.axes else []
        return first.axes == second.axes and all(
            self.lower(first, parting) == self.lower(second, parting) for parting in partings
        )

    def has_full_column_rank(self, tall: e.Expression) -> bool:
        gram = times(transpose(tall), tall)
        known = all(self.lower.is_invertible(self.lower(gram, parting)) for parting in self.lower.parts.partings(gram))
        return known or (tall.rows == tall.cols and self.is_invertible(tall))

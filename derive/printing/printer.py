"""Lay out a node in the order written, with the brackets that make it read back the same."""

import re
from enum import IntEnum
from typing import NamedTuple

import sympy

from derive import expressions as e
from derive.expressions.names import default_label
from derive.printing import probability
from derive.printing.dialects import Dialect, fill
from derive.printing.survey import shows_array, sizes_counted_from_zero


class Binding(IntEnum):
    """How tightly a printed piece holds together."""

    SUM = 0
    SIGNED = 1
    HADAMARD = 2
    OPEN = 3  # a ∑ or a ∇, which would take in a factor that followed it
    PRODUCT = 4
    SCRIPTED = 5  # takes no further superscript
    ATOM = 6


class Piece(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


_TALL = re.compile(r"\\(frac|sum|prod|int|begin)")
_FONT = re.compile(r"\\(?:mathbf|boldsymbol|bm|textbf|vec)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")


def label_of(item: e.Symbol | e.Named) -> str:
    """The LaTeX of a name, with #1, #2 for its indices or arguments."""
    if item.label:
        return item.label
    label = default_label(item.name, bold=not item.is_scalar)
    arguments = item.arguments if isinstance(item, e.Named) else item.family
    slots = [f"#{place}" for place in range(1, len(arguments) + 1)]
    if isinstance(item, e.Named) and not all(isinstance(argument, e.Index) for argument in arguments):
        return f"{label}({', '.join(slots)})"
    return f"{f'{{{label}}}' if '_' in label else label}_{{{''.join(slots)}}}" if slots else label


def _call_label(item: e.Call) -> str:
    """The LaTeX of a call, with #1, #2 for its arguments. Indices are subscripts, unless the label says otherwise."""
    slots = {f"#{place}": isinstance(argument, e.Index) for place, argument in enumerate(item.arguments, 1)}
    label = item.function.label
    if set(re.findall(r"#\d", label)) != set(slots) or not label:
        below, within = ([slot for slot in slots if slots[slot] is wanted] for wanted in (True, False))
        label = label if label and "#" not in label else default_label(item.function.name, not item.is_scalar)
        label = f"{f'{{{label}}}' if '_' in label else label}_{{{''.join(below)}}}" if below else label
        label += f"({', '.join(within)})" if within else ""
    return re.sub(r"(\\left)?\((?=[^(]*$)", r"^{-1}\g<0>", label) if item.inverted else label


class Printer:
    def __init__(self, dialect: Dialect, whole: e.Node | None = None) -> None:
        self.dialect = dialect
        # I, 1 and 0 show their sizes when nothing else in the whole formula does.
        self.shows_sizes = whole is not None and not shows_array(whole)
        self.labels: dict[e.Index, Piece] = {}
        self.from_zero = set() if whole is None else sizes_counted_from_zero(whole)

    def spell(self, key: str, *parts: str) -> str:
        if f"tall {key}" in self.dialect.spellings and _TALL.search("".join(parts)):
            key = f"tall {key}"
        return fill(self.dialect.spellings[key], *parts)

    def show(self, item: e.Node, least: Binding = Binding.SUM) -> str:
        text, binding = self.piece(item)
        return text if binding >= least else self.spell("bracket", text)

    def signed_terms(self, item: e.Expression) -> list[str]:
        """The terms of a sum, each with its sign: the places where a long line may break."""
        if not isinstance(item, e.Add):
            return [self.show(item)]
        first, *rest = item.terms
        return [self.show(first, Binding.SIGNED)] + [
            f"{self.spell('minus')} {self.show(term.operand, Binding.HADAMARD)}"
            if isinstance(term, e.Negate)
            else f"+ {self.show(term, Binding.HADAMARD)}"
            for term in rest
        ]

    def piece(self, item: e.Node) -> Piece:
        if found := self.leaf(item) or self.arithmetic(item) or self.function(item) or self.with_variable(item):
            return found
        if (shown := probability.shown(item, self)) is not None:
            return Piece(shown, Binding.SUM if isinstance(item, e.Statement | e.Event) else Binding.ATOM)
        return Piece(self.statement(item), Binding.SUM)

    def leaf(self, item: e.Node) -> Piece | None:
        """A number, a name or a constant array."""
        match item:
            case e.Number():
                return self.number(item)
            case e.Count(size):
                return Piece(self.size(size), Binding.ATOM if size.is_Atom else Binding.SUM)
            case e.Index(name):
                return self.labels.get(item) or self.label(default_label(name))
            case e.Symbol(family=family):
                return self.label(label_of(item), *"·" * len(family))
            case e.Member(symbol, places):
                return self.label(label_of(symbol), *map(self.show, places))
            case e.Named(arguments=arguments):
                return self.label(label_of(item), *map(self.show, arguments))
            case e.FunctionSymbol(name):
                return self.label(default_label(name))
            case e.Call():
                return self.label(_call_label(item), *map(self.show, item.arguments))
            case e.Infinity():
                return Piece(self.spell("infinity"))
            case e.Pi():
                return Piece(self.spell("pi"))
            case e.Identity(size):
                return Piece(self.constant("identity", size))
            case e.Zeros(None, cols) if self.shows_sizes:
                return self.piece(e.Transpose(e.Zeros(cols)))
            case e.Zeros():
                return Piece(self.constant("zeros", *item.shape))
            case e.Ones(rows, cols):
                text = self.constant("ones", rows) if rows else ""
                text += self.spell("transpose", self.constant("ones", cols)) if cols else ""
                return Piece(text, Binding.PRODUCT if cols else Binding.ATOM)
        return None

    def arithmetic(self, item: e.Node) -> Piece | None:
        """What is written with signs, by position or with a superscript."""
        match item:
            case e.Bracket(body):
                return Piece(self.spell("bracket", self.show(body)))
            case e.Add():
                return Piece(" ".join(self.signed_terms(item)), Binding.SUM)
            case e.Negate(operand):
                return Piece(self.spell("minus") + self.show(operand, Binding.HADAMARD), Binding.SIGNED)
            case e.Multiply(left, right) if not (left.is_scalar or right.is_scalar):
                chained = isinstance(left, e.Multiply) and self.piece(left).binding == Binding.HADAMARD
                first = self.show(left, Binding.HADAMARD if chained else Binding.SCRIPTED)
                return Piece(self.spell("hadamard", first, self.show(right, Binding.SCRIPTED)), Binding.HADAMARD)
            case e.Multiply() | e.MatMul():
                return self.product(item)
            case e.Divide(numerator, denominator):
                return self.fraction(self.piece(numerator), self.piece(denominator))
            case e.Power(base, exponent) if len(base.shape) == 2:
                return self.raised(base, self.spell("elementwise power", self.show(exponent)))
            case e.Power(base, exponent):
                return self.raised(base, self.show(exponent))
            case e.MatrixPower(base, exponent):
                return self.raised(base, str(exponent))
            case e.Inverse(operand):
                return self.raised(operand, "-1")
            case e.Transpose(e.Inverse(operand)):
                return Piece(self.spell("inverse transpose", self.show(operand, Binding.ATOM)), Binding.SCRIPTED)
            case e.Transpose(operand):
                return Piece(self.spell("transpose", self.show(operand, Binding.ATOM)), Binding.SCRIPTED)
        return None

    def function(self, item: e.Node) -> Piece | None:
        """What is written as a call, or between brackets of its own."""
        match item:
            case e.Order(body):
                return self.call("little order" if item.is_little else "order", body)
            case e.Apply("abs", operand) if not operand.is_scalar:  # bars would mean a norm or a determinant
                return self.call("abs", operand)
            case e.Apply("factorial", operand):
                return Piece(self.show(operand, Binding.ATOM) + "!", Binding.SCRIPTED)
            case e.Apply(function, operand):
                return self.call(f"function {function}", operand)
            case e.Operation():
                return self.operation(item)
            case e.ExtremeEntry(which, operand):
                return self.call(which, operand)
            case e.Extremum(which, left, right):
                return self.call(which, left, right)
            case e.Trace(operand) | e.Rank(operand) | e.Diag(operand) | e.Softmax(operand):
                return self.call(type(item).__name__.lower(), operand)
            case e.Determinant(operand):
                return self.call("det", operand)
            case e.Norm(operand, order):
                return self.norm(operand, order)
            case e.Inner(left, right):
                return Piece(self.spell("inner", self.show(left), self.show(right)))
            case e.Block(blocks):
                rows = (self.spell("next cell").join(map(self.show, row)) for row in blocks)
                return Piece(self.spell("matrix", self.spell("next row").join(rows)))
            case e.Indicator(e.Relation(e.Index() as left, "=", e.Index() as right)):
                return Piece(self.spell("delta") + self.subscript(left, right))
            case e.Indicator(condition):
                return Piece(self.spell("indicator", self.show(condition)))
            case e.Expectation(operand):
                return Piece(self.spell("expectation", self.show(operand)))
            case e.Covariance(left, right) if left == right:
                return self.call("var" if left.is_scalar else "cov", left)
            case e.Covariance(left, right):
                return self.call("cov", left, right)
        return None

    def with_variable(self, item: e.Node) -> Piece | None:
        """What picks, binds or varies something."""
        match item:
            case e.Integral() | e.Series() | e.Limit() | e.Optimum():
                return self.binder(item)
            case e.Entry():
                return self.entry(item)
            case e.Reduction():
                return self.reduction(item)
            case e.Derivative():
                return self.derivative(item)
            case e.At(e.Derivative(e.Call(function, (argument,), False), by), symbol, value) if (
                argument == by == symbol and (symbol.is_scalar or function.is_scalar)
            ):
                if symbol.is_scalar:
                    return self.label(f"{default_label(function.name)}'(#1)", self.show(value))
                return Piece(f"{self.spell('nabla')} {self.show(e.Call(function, (value,)))}", Binding.OPEN)
            case e.At(body, symbol, e.Named(name, arguments=())) if name == symbol.name:
                return self.piece(body)
            case e.At(body, symbol, value):
                return Piece(
                    self.spell("at", self.show(body), f"{self.show(symbol)} = {self.show(value)}"), Binding.OPEN
                )
        return None

    def statement(self, item: e.Node) -> str:
        match item:
            case e.Relation(left, operator, right):
                return f"{self.show(left)} {self.spell(operator)} {self.show(right)}"
            case e.UpTo(left, right, kind):
                return self.spell(f"up to a {kind}", self.show(left), self.show(right))
            case e.InSet(element, values):
                return self.spell("in set", self.show(element), ", ".join(map(self.show, values)))
            case e.Gaussian(variable, mean, covariance):
                return f"{self.show(variable)} {self.spell('~')} {self.call('normal', mean, covariance).text}"
            case e.HasProperty(subject, name):
                return self.spell("words", self.show(subject), f"is {e.PROPERTIES[name].spellings[0]}")
            case e.Random(variable):
                return self.spell("words", self.show(variable), "is random")
            case e.Independent(variables, identical):
                words = "are i.i.d." if identical else "are independent"
                return self.spell("words", ", ".join(map(self.show, variables)), words)
        raise TypeError(f"no rule prints {type(item).__name__}")

    def label(self, label: str, *parts: str) -> Piece:
        if _TALL.search("".join(parts)):
            label = re.sub(r"(?<![{t])\((.*)\)$", r"\\left(\1\\right)", label)
        raised = ("^" in label or "'" in label) and not label.endswith(")")
        return Piece(self.dialect.label(label, *parts), Binding.SCRIPTED if raised else Binding.ATOM)

    def size(self, size: sympy.Expr) -> str:
        if isinstance(size, sympy.Min):
            return self.spell("min") + self.spell("bracket", ", ".join(map(self.size, size.args)))
        spelt = re.sub(r"[A-Za-z]\w*", lambda name: self.label(default_label(name[0])).text, str(size))
        return spelt.replace("**", "^").replace("*", "").replace("-", self.spell("minus"))

    def constant(self, key: str, *sizes: sympy.Expr) -> str:
        shape = self.spell("by").join(map(self.size, sizes))
        return self.spell(key) + (self.dialect.script("_", shape) if self.shows_sizes else "")

    def number(self, item: e.Number) -> Piece:
        value = abs(item.value)
        if item.written or value.q == 1:
            piece = Piece(item.written.lstrip("-") or str(value))
        else:
            piece = self.fraction(Piece(str(value.p)), Piece(str(value.q)))
        return Piece(self.spell("minus") + piece.text, Binding.SIGNED) if item.value < 0 else piece

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        if self.dialect.stacks_fractions:
            return Piece(rf"\frac{{{top.text}}}{{{bottom.text}}}", Binding.SCRIPTED)
        above = top.text if top.binding >= Binding.PRODUCT else f"({top.text})"
        below = bottom.text if bottom.binding >= Binding.SCRIPTED else f"({bottom.text})"
        return Piece(f"{above}/{below}", Binding.HADAMARD)

    def product(self, item: e.Multiply | e.MatMul) -> Piece:
        if isinstance(item.left, e.Negate):
            return self.piece(e.Negate(type(item)(item.left.operand, item.right)))
        first, second = self.piece(item.left), self.piece(item.right)
        if isinstance(item, e.Multiply):
            # A scalar commutes, so its product needs no brackets on either side, unless arrays would then meet.
            loose_left = not (_is_contraction(item.left) and not item.right.is_scalar)
            loose_right = item.left.is_scalar
        else:
            loose_left, loose_right = True, False
        keeps_sign = first.binding == Binding.SIGNED
        if not keeps_sign and first.binding < (Binding.PRODUCT if loose_left else Binding.SCRIPTED):
            first = Piece(self.spell("bracket", first.text))
        if second.binding != Binding.OPEN and second.binding < (Binding.PRODUCT if loose_right else Binding.SCRIPTED):
            second = Piece(self.spell("bracket", second.text))
        if keeps_sign and second.binding == Binding.OPEN:
            return Piece(self.beside(first.text, second.text), Binding.SUM)
        return Piece(self.beside(first.text, second.text), min(first.binding, second.binding, Binding.PRODUCT))

    def beside(self, left: str, right: str) -> str:
        if (right[0].isdigit() and right[0].isascii()) or (left[-1].isdigit() and right.startswith(r"\frac")):
            return self.spell("dot", left, right)
        if self.dialect.stacks_fractions:
            return f"{left} {right}"
        crowded = re.match(r"[A-Za-z][A-Za-z_α-ω]*[(]|\(?[∑∏∇∂]", right) or re.search(r"[_^]\w+$", left)
        return f"{left} {right}" if crowded else left + right

    def raised(self, base: e.Expression, exponent: str) -> Piece:
        return Piece(self.show(base, Binding.ATOM) + self.dialect.script("^", exponent), Binding.SCRIPTED)

    def call(self, key: str, *operands: e.Expression) -> Piece:
        inside = ", ".join(map(self.show, operands))
        if "#1" in self.dialect.spellings[key]:
            return Piece(self.spell(key, inside))
        if len(operands) == 1 and isinstance(operands[0], e.Block):
            return Piece(self.spell(key) + inside, Binding.SCRIPTED)
        # log(x)^2 could be read as log(x²), so only σ and the like take a bare superscript.
        ambiguous = key in (
            "function log",
            "function exp",
            "function sin",
            "function cos",
            "function tan",
            "det",
            "trace",
        )
        return Piece(self.spell(key) + self.spell("bracket", inside), Binding.SCRIPTED if ambiguous else Binding.ATOM)

    def operation(self, item: e.Operation) -> Piece:
        """The row's template shows whether the operator is infix, a superscript, or encloses its operands."""
        template, (first, *others) = e.OPERATORS[item.name].latex, item.operands
        key = f"operator {item.name}"
        if template == "#1^{#2}":
            return self.raised(first, self.show(others[0]))
        if template.startswith("#1^"):
            return Piece(self.spell(key, self.show(first, Binding.ATOM)), Binding.SCRIPTED)
        if template.startswith("#1"):
            return Piece(
                self.spell(key, *(self.show(part, Binding.SCRIPTED) for part in item.operands)), Binding.HADAMARD
            )
        return Piece(self.spell(key, *map(self.show, item.operands)))

    def norm(self, operand: e.Expression, order: sympy.Number) -> Piece:
        name = self.spell("infinity") if order == sympy.oo else str(order)
        if len(operand.shape) == 2:
            name = "F" if order == 2 else f"{name},{name}"
        return Piece(self.spell("norm", self.show(operand)) + ("" if name == "2" else self.dialect.script("_", name)))

    def subscript(self, *places: e.Expression | None) -> str:
        shown = [":" if place is None else self.show(place) for place in places]
        short = all(len(text) == 1 and text != ":" for text in shown)
        return self.dialect.script("_", ("" if short else ",").join(shown))

    def entry(self, item: e.Entry) -> Piece:
        operand = item.operand
        places = [
            e.Number(place.value - 1) if isinstance(place, e.Number) and along in self.from_zero else place
            for place, along in zip((item.row, item.col), operand.axes, strict=True)
            if along is not None
        ]
        if isinstance(operand, e.Operation) and (label := e.OPERATORS[operand.name].entry) and places[0]:
            return self.label(label, self.show(places[0]), self.show(operand.operands[0]))
        if isinstance(operand, e.Identity | e.Softmax):
            stem = self.spell("identity") if isinstance(operand, e.Identity) else self.show(operand)
            return Piece(stem + self.subscript(*places))
        label = label_of(operand) if isinstance(operand, e.Symbol | e.Named) else "_"
        if re.search(r"[_#]", label):
            return Piece(self.spell("bracket", self.show(operand)) + self.subscript(*places))
        stem, binding = self.label(_FONT.sub(r"{\1}", label) if item.is_scalar else label)
        return Piece(re.sub(r"^\{(\\?\w+)\}$", r"\1", stem) + self.subscript(*places), binding)

    def picked(self, body: e.Expression, index: e.Index, label: e.Expression) -> Piece:
        """The one term of a sum that a label picks, as in p_{y_i}."""
        self.labels[index] = self.piece(label)
        piece = self.piece(body)
        del self.labels[index]
        return piece

    def reduction(self, item: e.Reduction) -> Piece:
        match item:
            case e.Sum(body, index, (e.Relation(place, "=", e.Entry() as label),)) if (
                place == index and index not in label.free_indices and index in body.free_indices
            ):
                return self.picked(body, index, label)
        index, script = item.index, self.dialect.script
        lower, upper, others = str(index.start), self.size(index.size + index.start - 1), []
        for condition in item.conditions:
            if condition.left == index and condition.operator == ">=" and lower == str(index.start):
                lower = self.show(condition.right)
            elif condition.left == index and condition.operator == "<=" and condition == item.conditions[-1]:
                upper = self.show(condition.right)
            else:
                others.append(self.show(condition))
        head = self.spell("sum" if isinstance(item, e.Sum) else "product")
        if self.dialect.stacks_fractions or item.conditions:
            head += script("_", ", ".join([f"{self.show(index)}={lower}", *others])) + script("^", upper)
        else:
            head += script("_", self.show(index))
        return Piece(f"{head} {self.show(item.body, Binding.OPEN)}", Binding.OPEN)

    def binder(self, item: e.Integral | e.Series | e.Limit | e.Optimum) -> Piece:
        script, body = self.dialect.script, self.show(item.body, Binding.OPEN)
        variable = ", ".join(map(self.show, item.variables if isinstance(item, e.Optimum) else item.bound))
        if isinstance(item, e.Optimum):
            where = ", ".join(map(self.show, item.constraints))
            head = self.spell(item.which) + script("_", f"{variable} : {where}" if where else variable)
            return Piece(f"{head} {body}", Binding.SUM)  # it would take in the terms that follow
        if isinstance(item, e.Limit):
            point = self.show(item.point) + (script("^", item.side) if item.side else "")
            return Piece(
                f"{self.spell('limit')}{script('_', self.spell('tends', variable, point))} {body}", Binding.SUM
            )
        lower, upper = ("" if end is None else self.show(end) for end in (item.lower, item.upper))
        top = upper and script("^", upper)
        if isinstance(item, e.Series):
            head = self.spell("sum") + script("_", f"{variable}={lower}" if lower else variable)
            return Piece(f"{head}{top} {body}", Binding.OPEN)
        head = self.spell("integral") + (lower and script("_", lower))
        return Piece(f"{head}{top} {body} {self.spell('differential', variable)}", Binding.OPEN)

    def derivative(self, item: e.Derivative) -> Piece:
        body, variable, order = item.body, item.variable, ""
        if isinstance(body, e.Derivative) and body.variable == variable and (variable.is_scalar or body.body.is_scalar):
            body, order = body.body, self.dialect.script("^", "2")
        if body.is_scalar and not variable.is_scalar:
            head = self.spell("nabla") + order + self.dialect.script("_", self.show(variable))
            return Piece(f"{head} {self.show(body, Binding.SCRIPTED)}", Binding.OPEN)
        partial = self.spell("partial")
        bottom = Piece(partial + self.show(variable, Binding.ATOM if order else Binding.SCRIPTED) + order)
        if isinstance(body, e.Named | e.Symbol | e.Member | e.Entry):
            return self.fraction(Piece(partial + order + self.show(body)), bottom)
        head = self.fraction(Piece((partial + order).strip()), bottom).text
        return Piece(f"{head} {self.show(body, Binding.SCRIPTED)}", Binding.OPEN)


def _is_contraction(item: e.Expression) -> bool:
    """Whether a scalar ends in a product of arrays, such as 2xᵀy."""
    return isinstance(item, e.MatMul) or (isinstance(item, e.Multiply) and _is_contraction(item.right))

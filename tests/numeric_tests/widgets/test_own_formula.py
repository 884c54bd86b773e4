import pytest

import numeric
from numeric import widgets


@pytest.mark.parametrize(
    ("example", "verdict"),
    [
        ("a true claim", "proved"),
        ("a false claim", "refuted"),
        ("the ridge cost", "proved"),
        ("a logistic loss", "proved"),
    ],
)
def test_each_example_shows_its_verdict(example, verdict):
    widget = widgets.OwnFormula()
    widget.set(example=example)
    assert widget.numbers["verdict"] == verdict and f">{verdict}<" in "".join(widget.formulas)
    assert r"\nabla" in widget.formulas[0]


def test_a_loss_shows_its_gradient():
    widget = widgets.OwnFormula(r"\|\theta\|^2", [r"\theta \in \mathbb{R}^p"], wrt=r"\theta")
    assert numeric.lambdify(["theta"], widget.numbers["gradient"])([1, 3]).tolist() == [2, 6]


@pytest.mark.parametrize(
    ("box", "text"),
    [
        ("formula", r"\frac{w"),
        ("formula", ""),
        ("formula", r"<img src=x> \href{page}{w} \(w\)"),
        ("given", "<img src=x>"),
        ("wrt", "<img src=x>"),
    ],
)
def test_a_mistake_gets_a_plain_message_and_the_widget_goes_on(box, text):
    widget = widgets.OwnFormula()
    widget.set(example="the ridge cost")
    before = widget[box]
    widget.set(**{box: text})
    assert widget.message and widget.numbers.get("verdict") in (None, "unchecked")
    assert widget.formulas == []
    widget.set(**{box: before})
    assert widget.numbers["verdict"] == "proved"


@pytest.mark.parametrize("given", [[], [r"w, \theta \in \mathbb{R}^p"]])
def test_a_loss_without_the_variable_gets_a_hint_and_no_verdict(given):
    widget = widgets.OwnFormula(r"\|\theta\|^2", given)
    assert not widget.numbers and '"gradient by": θ' in widget.message
    widget.set(wrt="θ")
    assert widget.numbers["verdict"] == "proved"


@pytest.mark.parametrize("name", ["L(w) =", "L =", "J(w) :="])
def test_a_loss_may_have_a_name(name):
    widget = widgets.OwnFormula(name + r"\|w\|^2", [r"w \in \mathbb{R}^p"])
    assert str(widget.numbers["gradient"]) == "2w" and widget.numbers["verdict"] == "proved"


@pytest.mark.parametrize("given", [r"a \in \mathbb{R}", "a = w^2"])
def test_an_equation_for_a_known_letter_is_a_claim(given):
    assert widgets.OwnFormula("a = 2w", [given]).numbers == {"verdict": "refuted"}


def test_a_choice_between_readings_of_a_loss_is_shown():
    assert "divides by" in widgets.OwnFormula(r"1/2N w^2").formulas[0]


def test_what_was_typed_comes_back_after_an_example():
    widget = widgets.OwnFormula()
    widget.set(formula="a + a = 3a")
    widget.set(example="the ridge cost")
    widget.set(example="your formula")
    assert widget["formula"] == "a + a = 3a" and widget.numbers["verdict"] == "refuted"


def test_a_fault_leaves_no_old_verdict(monkeypatch):
    widget = widgets.OwnFormula()
    monkeypatch.setattr("numeric.widgets.own_formula.check", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        widget.set(formula="a + b = b")
    assert widget.formulas == [] and "failed" in widget.message


def test_a_vector_shows_its_jacobian():
    widget = widgets.OwnFormula()
    widget.set(formula="Xw - y")
    assert str(widget.numbers["gradient"]) == "X" and widget.numbers["verdict"] == "proved"

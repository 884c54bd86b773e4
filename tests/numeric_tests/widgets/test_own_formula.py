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
    widget.controls["example"].value = example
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
    widget.controls["example"].value = "the ridge cost"
    before = widget[box]
    widget.controls[box].value = text
    assert widget.message and widget.numbers.get("verdict") in (None, "unchecked")
    page = "".join([*widget.formulas, widget.children[3].value])
    assert "<img" not in page and r"\href" not in "".join(widget.formulas)
    widget.controls[box].value = before
    assert widget.numbers["verdict"] == "proved"


def test_a_vector_shows_its_jacobian():
    widget = widgets.OwnFormula()
    widget.controls["formula"].value = "Xw - y"
    assert str(widget.numbers["gradient"]) == "X" and widget.numbers["verdict"] == "proved"

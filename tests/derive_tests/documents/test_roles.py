import pytest

from derive.documents.roles import Role
from numeric.documents import check_document, walking


@pytest.fixture
def roles(tmp_path, monkeypatch):
    """The role of each link. It depends on the facts before it, so the whole text is walked."""
    plan_for = walking.plan_for

    def roles(text):
        found = []

        def recorded(*arguments):
            found.append((plan := plan_for(*arguments)).role)
            return plan

        monkeypatch.setattr(walking, "plan_for", recorded)
        (tmp_path / "notes.md").write_text(text, "utf-8")
        check_document(tmp_path / "notes.md")
        return found

    return roles


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (r"Take $u \in \mathbb{R}^m$.", Role.DECLARES),
        (r"Write $$r = u - 2v.$$", Role.DEFINES),
        (r"For example, $c = 3$.", Role.EXEMPLIFIES),
        (r"Repeat $$u \leftarrow u - c v.$$", Role.UPDATES),
        (r"Repeat $$u = u - c v.$$", Role.UPDATES),
        (r"Here $c > 0$.", Role.SUPPOSES),
        (r"The noise is $$z \sim \mathcal{N}(0, 1).$$", Role.SUPPOSES),
        (r"Suppose that $$u + v = 2 u v.$$", Role.CONSTRAINS),
        (r"$$\nabla_u \|u - v\|^2 = 0$$", Role.CONSTRAINS),
        (r"Hence $$u + v = v + u.$$", Role.DERIVES),
        (r"$$u + v = v + u$$", Role.STATES),
        (r"Let $c \to 0$.", Role.NOTHING),
    ],
)
def test_a_statement_has_its_role(text, role, roles):
    assert roles(text) == [role]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"Hence $$(u - v)^2 = u^2 # 2uv + v^2.$$", "-", "+"),
        (r"Suppose that $$3u + v = 0.$$ Therefore $$u = #v/3.$$", "-", ""),
        (r"Write $$r = (u + 1)^2 = u^2 + # + 1.$$", "2u", "u"),
    ],
)
def test_a_conclusion_derives_whether_it_holds_or_not(text, right, wrong, roles):
    holding = roles(text.replace("#", right))
    assert holding[-1] is Role.DERIVES
    assert roles(text.replace("#", wrong)) == holding

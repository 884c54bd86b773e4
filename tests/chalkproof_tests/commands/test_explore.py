import importlib.util
import json
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.error import HTTPError

import pytest

from chalkproof.commands import explore
from derive.errors import InputError
from tests.chalkproof_tests.jupyterlab import fetch, jupyterlab


def test_the_notebooks_are_copied_once(tmp_path):
    folder = tmp_path / "new" / "course"
    assert set(explore.copy_notebooks(folder).values()) == {"copied"}
    assert set(explore.copy_notebooks(folder).values()) == {"already there"}
    assert (folder / "0-tour.ipynb").read_bytes() == explore.packaged_notebooks()[0].read_bytes()


def test_a_new_version_replaces_only_the_copies_that_are_unchanged(tmp_path, monkeypatch):
    sources, folder = [tmp_path / f"{name}.ipynb" for name in "abc"], tmp_path / "course"
    monkeypatch.setattr(explore, "packaged_notebooks", lambda: sources)
    for source in sources:
        source.write_text("old")
    explore.copy_notebooks(folder)
    (folder / "a.ipynb").write_text("mine")
    (folder / "c.ipynb").unlink()
    for source in sources:
        source.write_text("new")
    assert list(explore.copy_notebooks(folder).values()) == ["kept, since you changed it", "updated", "copied"]
    assert [(folder / source.name).read_text() for source in sources] == ["mine", "new", "new"]


@pytest.mark.parametrize("named", ["chalkproof-notebooks", "course"])
def test_inside_its_own_folder_it_makes_no_nested_copy(named, tmp_path, monkeypatch):
    explore.copy_notebooks(tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    explore.run(Path(named), start=False)
    assert not [path for path in Path().iterdir() if path.is_dir()]
    explore.run(Path("other"), start=False)
    assert Path("other/0-tour.ipynb").exists()


def test_a_file_is_refused_as_the_folder(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        explore.copy_notebooks(tmp_path / "notes")


@pytest.mark.parametrize(
    ("origin", "target"),
    [
        ({"url": "file:///src/chalkproof", "dir_info": {}}, "'chalkproof[lab] @ file:///src/chalkproof'"),
        (
            {"url": "https://example.org/c.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "'chalkproof[lab] @ git+https://example.org/c.git@abc'",
        ),
    ],
)
def test_without_jupyterlab_the_hint_names_where_chalkproof_came_from(origin, target, tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    monkeypatch.setattr(explore.metadata.PathDistribution, "read_text", lambda self, name: json.dumps(origin))
    with pytest.raises(InputError, match="JupyterLab is not installed") as refusal:
        explore.run(tmp_path)
    assert str(refusal.value).endswith(f"-m pip install {target}") and (tmp_path / "0-tour.ipynb").exists()


@pytest.mark.slow
def test_from_the_wheel_the_server_is_on_loopback_with_a_token_whatever_the_users_settings(tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=Path(__file__).parents[3], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    (tmp_path / "site/chalkproof/notebooks/0-tour.ipynb").rename(tmp_path / "site/chalkproof/notebooks/0-wheel.ipynb")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    careless = {"ServerApp": {"ip": "localhost", "token": ""}, "IdentityProvider": {"token": ""}}
    careless["ServerApp"]["preferred_dir"] = str(tmp_path)
    careless["FileContentsManager"] = {"preferred_dir": "elsewhere", "root_dir": str(tmp_path)}
    with jupyterlab(tmp_path / "course", careless) as server:
        assert server["hostname"] == "127.0.0.1" and len(server["token"]) > 32
        with pytest.raises(HTTPError, match="403"):
            fetch(f"{server['url']}api/contents")
        with fetch(f"{server['url']}api/contents?token={server['token']}") as answer:
            assert "0-wheel.ipynb" in [item["name"] for item in json.load(answer)["content"]]
        assert f"token={server['token']}" in server["log"].read_text()

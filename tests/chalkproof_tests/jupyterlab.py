"""Real JupyterLab, started by `chalkproof explore` on loopback, and Chromium to drive it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

PATIENCE = 240  # seconds; long enough for a loaded machine
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
_OFFLINE = {
    "expose_app_in_browser": True,
    "news_url": None,
    "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "extension_manager": "readonly",
}
fetch = build_opener(ProxyHandler({})).open


def _answers(runtime):
    """What the server says of itself, once it answers."""
    try:
        info = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
        fetch(f"{info['url']}api", timeout=PATIENCE).close()
    except (StopIteration, ValueError, OSError):
        return None
    return info


@contextmanager
def jupyterlab(folder, settings=None):
    """Yield the server's url, token and hostname, and the path of its log. The user's own settings are not read."""
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as probe:
        home = Path(scratch)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        configuration = {"LabApp": _OFFLINE} | (settings or {})
        (home / "jupyter_server_config.json").write_text(json.dumps(configuration))
        places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        command = [sys.executable, "-m", "chalkproof", "explore", str(folder), "--no-browser", f"--port={port}"]
        log = home / "log"
        with log.open("w") as output:
            environment = os.environ | dict.fromkeys(places, scratch)
            server = subprocess.Popen(command, cwd=home, env=environment, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + PATIENCE
            while not (info := _answers(home)):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield info | {"log": log}
        finally:
            server.terminate()
            try:
                server.wait(60)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def running(browser, server, name, **options):
    """A page on which every cell of the notebook has run. Its kernel is shut down afterwards."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000}, **options)
    page.set_default_timeout(PATIENCE * 1000)
    session = "jupyterapp.shell.currentWidget.sessionContext"
    try:
        page.goto(f"{server['url']}lab/workspaces/{Path(name).stem}/tree/{name}?token={server['token']}")
        page.wait_for_function(
            "name => { const open = window.jupyterapp?.shell.currentWidget; return open?.context?.path === name"
            " && open.context.isReady && open.sessionContext?.session?.kernel?.status === 'idle' }",
            arg=name,
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        yield page
        page.evaluate(f"{session}.shutdown()")
    finally:
        page.close()


def widgets_on(page):
    """Each widget in turn, scrolled into view, since JupyterLab renders only the cells near the screen."""
    notebook = "jupyterapp.shell.currentWidget.content"
    has_widget = (
        "cell.model.toJSON().outputs?.some(output => output.data?.['application/vnd.jupyter.widget-view+json'])"
    )
    for index in page.evaluate(f"{notebook}.widgets.flatMap((cell, index) => {has_widget} ? [index] : [])"):
        page.evaluate(
            f"{notebook}.scrollToItem({index}).then(() => {{ {notebook}.widgets[{index}].node.id = 'cell{index}' }})"
        )
        widget = page.locator(f"#cell{index} .jp-OutputArea-output > .widget-vbox")
        widget.scroll_into_view_if_needed()
        yield widget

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

import nbformat

PATIENCE = 240  # seconds; long enough for a loaded machine
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
_OFFLINE = {
    "expose_app_in_browser": True,
    "news_url": None,
    "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "extension_manager": "readonly",
}
_NO_QUESTIONS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}
_IS_RENDERED = r"""output => output.querySelector('.jp-OutputArea-output > *')
    && !/Loading widget|Run this cell|\$|\\\(/.test(output.innerText)"""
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
        (home / "labconfig").mkdir()
        (home / "labconfig/default_setting_overrides.json").write_text(json.dumps(_NO_QUESTIONS))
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
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=["--disable-gpu", "--disable-quic"],
            ignore_default_args=["--hide-scrollbars"],
        )
        try:
            yield browser
        finally:
            browser.close()


class Notebook:
    """An open notebook in a small window. Its kernel lives until `close`."""

    PANEL = "jupyterapp.shell.currentWidget"

    def __init__(self, browser, server, name, **options):
        self.page = browser.new_page(**{"viewport": {"width": 1024, "height": 640}} | options)
        self.page.set_default_timeout(PATIENCE * 1000)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.address = f"{server['url']}lab/workspaces/{Path(name).stem}/tree/{name}?token={server['token']}"
        self.name = name
        self.open()

    def open(self):
        self.page.goto(self.address)
        self.page.wait_for_function(
            "name => { const open = window.jupyterapp?.shell.currentWidget; return open?.context?.path === name"
            " && open.context.isReady && open.sessionContext?.session?.kernel?.status === 'idle' }",
            arg=self.name,
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)", [name, arguments]
        )

    def run(self, source):
        """Run this in the first cell, and give its output."""
        self.page.evaluate(
            f"source => {{ const book = {self.PANEL}.content; book.activeCellIndex = 0;"
            " book.widgets[0].model.sharedModel.setSource(source) }",
            source,
        )
        self.command("notebook:run-cell")
        return self.page.locator(".jp-Cell-outputArea").first

    def show(self, source):
        """The widget that this makes."""
        widget = self.run(source).locator(".chalkproof-widget")
        widget.locator("mjx-container, .message:not(:empty)").first.wait_for()
        if widget.locator(".stage").is_visible():
            self.page.wait_for_function("image => image.naturalWidth", arg=widget.locator("img").element_handle())
        return widget

    def outputs(self):
        """Each cell's output in turn, scrolled into view, since JupyterLab renders only the cells near the screen."""
        book = f"{self.PANEL}.content"
        for index in self.page.evaluate(f"{book}.widgets.flatMap((cell, k) => cell.model.outputs?.length ? [k] : [])"):
            self.page.evaluate(
                f"{book}.scrollToItem({index}).then(() => {{ {book}.widgets[{index}].node.id = 'cell{index}' }})"
            )
            output = self.page.locator(f"#cell{index} .jp-Cell-outputArea")
            output.scroll_into_view_if_needed()
            self.page.wait_for_function(_IS_RENDERED, arg=output.element_handle())
            yield output

    def pixel(self, widget, name, panel, x, y):
        """Where on the page the widget of this name draws a point."""
        axes = f"{name}.plot.axes[{panel}]"
        right, up = json.loads(
            self.ask(f"({axes}.transData - {axes}.figure.transFigure).transform([{x}, {y}]).tolist()")
        )
        box = widget.locator("img").bounding_box()
        return box["x"] + right * box["width"], box["y"] + (1 - up) * box["height"]

    def ask(self, expression):
        """The kernel's repr of an expression."""
        return self.page.evaluate(
            f"""async asked => {{
                const {{kernel}} = {self.PANEL}.sessionContext.session;
                const reply = await kernel.requestExecute({{code: "", silent: true, user_expressions: {{asked}}}}).done;
                return reply.content.user_expressions.asked.data["text/plain"];
            }}""",
            expression,
        )

    def stop_kernel(self):
        self.page.evaluate(f"{self.PANEL}.sessionContext.shutdown()")

    def close(self):
        self.stop_kernel()
        self.page.close()


def blank_notebook(path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel), path)

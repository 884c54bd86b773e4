"""The server in its own process, with a client at the other end of the pipes."""

import asyncio
import sys

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient


class Editor:
    def __init__(self, path):
        self.uri, self.version = path.as_uri(), 0
        self.document = lsp.TextDocumentIdentifier(self.uri)
        self.client, self.published = LanguageClient("editor", "1"), asyncio.Queue()
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    async def open(self, text):
        await self.client.start_io(sys.executable, "-m", "chalkproof", "lsp")
        await self.client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
        self.client.initialized(lsp.InitializedParams())
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(self.uri, "", 0, text)))
        return await self.diagnostics()

    def type(self, text):
        self.version += 1
        edition = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(edition, [change]))

    async def diagnostics(self):
        while (params := await asyncio.wait_for(self.published.get(), 120)).version != self.version:
            pass
        return params.diagnostics

    async def close(self):
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()


def in_units(line, place):
    units = line.encode("utf-16-le")
    return units[: 2 * place.start.character].decode("utf-16-le"), units[2 * place.end.character :].decode("utf-16-le")


async def session(editor):
    line = "Für 𝑎 😀 gilt also $(a-b)^2 = a^2 + 2ab + b^2$."
    (diagnostic,) = await editor.open(f"# Title\x0c\r\n{line}\r\n")
    assert (diagnostic.severity, diagnostic.range.start.line) == (lsp.DiagnosticSeverity.Error, 1)
    assert in_units(line, diagnostic.range) == ("Für 𝑎 😀 gilt also $(a-b)^2 ", "$.")

    asked = lsp.CodeActionParams(editor.document, diagnostic.range, lsp.CodeActionContext([diagnostic]))
    (action,) = await editor.client.text_document_code_action_async(asked)
    (edit,) = action.edit.changes[editor.uri]
    mended = edit.new_text.join(in_units(line, edit.range))
    assert mended == line.replace("+ 2ab", "- 2ab")

    for end in range(len(mended) + 1):
        editor.type(mended[:end])
    assert not await editor.diagnostics()
    hover = await editor.client.text_document_hover_async(lsp.HoverParams(editor.document, lsp.Position(0, 29)))
    assert hover.contents.value.startswith("proved")

    steps = "".join(f"\n\nThen $(x + {k})^2 = x^2 + {2 * k}x + {k}^\\two$." for k in range(2, 8))
    editor.type(r"\newcommand{\two}{3}" + steps)
    assert not await editor.diagnostics()  # the definition may be half typed
    assert len(await editor.diagnostics()) == 6


def test_findings_fixes_and_hovers_follow_unsaved_text(tmp_path):
    async def run():
        editor = Editor(tmp_path / "nötes 1.md")
        try:
            await session(editor)
        finally:
            await editor.close()

    asyncio.run(run())

"""The protocol's side: when to check, and findings as diagnostics, quick fixes and hovers."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from chalkproof.editor.drafts import Draft, Outdated
from chalkproof.editor.hovers import hover_at
from derive.scanning.files import SUFFIXES
from derive.tex.source import Source, Span
from numeric.checking import Verdict
from numeric.documents import Finding
from numeric.documents.memory import Memory

# A definition that is half typed makes every step that uses it fail. So many new findings wait for a pause in typing.
_STORM, _PAUSE = 3, 1.5
_LANGUAGES = {"latex": ".tex", "tex": ".tex", "plaintex": ".tex", "rst": ".rst", "restructuredtext": ".rst"}


class Server(LanguageServer):
    def __init__(self) -> None:
        try:
            release = version("chalkproof")
        except PackageNotFoundError:
            release = ""
        super().__init__("chalkproof", release, lsp.TextDocumentSyncKind.Full)
        self.checker = ThreadPoolExecutor(1)  # the engine is not for several threads
        self.checks: dict[str, asyncio.Future[Draft | None]] = {}  # the latest of each open document
        self.memories: dict[str, Memory] = {}
        self.shown: dict[str, set[str]] = {}
        self.tasks: dict[str, asyncio.Task[None]] = {}

    def recheck(self, uri: str, is_typing: bool = False) -> None:
        document = self.workspace.get_text_document(uri)
        path = Path(to_fs_path(uri) or "untitled") if uri.startswith("file:") else Path("untitled")
        if path.suffix.lower() == ".ipynb":
            return  # as JSON, in which the cells' places mean nothing
        if path.suffix.lower() not in SUFFIXES:
            path = path.with_name(path.name + _LANGUAGES.get(document.language_id or "", ".md"))
        self.forget(uri)
        text, memory = document.source, self.memories.setdefault(uri, Memory())

        def check() -> Draft | None:
            with suppress(Outdated):
                return Draft.checked(path, text, memory, lambda: self.tasks.get(uri) is not task)
            return None

        async def publish() -> None:
            self.checks[uri] = asyncio.get_running_loop().run_in_executor(self.checker, check)
            if draft := await asyncio.shield(self.checks[uri]):
                await self.publish(uri, draft, is_typing)

        self.tasks[uri] = task = asyncio.ensure_future(publish())

    def forget(self, uri: str) -> None:
        for pending in (self.tasks.pop(uri, None), self.checks.pop(uri, None)):
            if pending:
                pending.cancel()

    async def publish(self, uri: str, draft: Draft, is_typing: bool) -> None:
        known = [finding for finding in draft.flagged if finding.latex in self.shown.get(uri, ())]
        if is_typing and len(draft.flagged) - len(known) > _STORM:
            self.send(uri, [self.diagnostic(finding) for finding in known])
            await asyncio.sleep(_PAUSE)
        self.shown[uri] = {finding.latex for finding in draft.flagged}
        diagnostics = [self.diagnostic(finding) for finding in draft.flagged]
        if draft.error:
            line = re.match(rf"{re.escape(str(draft.path))}:(\d+): ", draft.error)
            start = int(line[1]) - 1 if line else 0
            place = lsp.Range(lsp.Position(start, 0), lsp.Position(start + 1, 0))
            message = f"nothing is checked: {draft.error[line.end() if line else 0 :]}"
            diagnostics.append(lsp.Diagnostic(place, message, lsp.DiagnosticSeverity.Warning, source="chalkproof"))
        self.send(uri, diagnostics)

    def send(self, uri: str, diagnostics: list[lsp.Diagnostic]) -> None:
        edition = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, edition))

    async def draft(self, uri: str) -> Draft | None:
        """The check of the present text, once it is done; or nothing, if the text changes first."""
        await asyncio.sleep(0)
        if check := self.checks.get(uri):
            await asyncio.wait([check])
        return check.result() if check and not check.cancelled() else None

    def position(self, source: Source, offset: int) -> lsp.Position:
        line, column = source.position(offset)
        before = source.text[offset - column + 1 : offset]
        return lsp.Position(line - 1, self.workspace.position_codec.client_num_units(before))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def offset(self, draft: Draft, position: lsp.Position) -> int:
        lines = draft.text.split("\n")
        place = self.workspace.position_codec.position_from_client_units([f"{line}\n" for line in lines], position)
        return sum(len(line) + 1 for line in lines[: place.line]) + place.character

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        is_refuted = finding.verdict is Verdict.REFUTED
        severity = lsp.DiagnosticSeverity.Error if is_refuted else lsp.DiagnosticSeverity.Warning
        message = f"{finding.verdict}: {finding.message}"
        return lsp.Diagnostic(self.range(finding.span), message, severity, finding.code, source="chalkproof")


def new_server() -> Server:
    server = Server()

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        server.recheck(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: lsp.DidChangeTextDocumentParams) -> None:
        server.recheck(params.text_document.uri, is_typing=True)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: lsp.DidSaveTextDocumentParams) -> None:
        for uri in list(server.tasks):  # the others may take their commands from this file
            server.recheck(uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        server.forget(uri)
        server.memories.pop(uri, None)
        server.shown.pop(uri, None)
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
    async def quick_fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        uri, actions = params.text_document.uri, []
        if not (draft := await server.draft(uri)):
            return []
        task = server.tasks.get(uri)
        start, end = server.offset(draft, params.range.start), server.offset(draft, params.range.end)
        for finding in draft.flagged:
            if finding.extent.start <= end and start <= finding.extent.end and finding.repair:
                fix = await asyncio.get_running_loop().run_in_executor(server.checker, draft.fix_for, finding)
                if fix:
                    edit = lsp.WorkspaceEdit({uri: [lsp.TextEdit(server.range(fix.span), fix.replacement)]})
                    title, diagnostics = f"Repair: {finding.repair.text}", [server.diagnostic(finding)]
                    actions.append(lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, diagnostics, True, edit=edit))
        return actions if server.tasks.get(uri) is task else []

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        if not (draft := await server.draft(params.text_document.uri)):
            return None
        offset = server.offset(draft, params.position)
        found = await asyncio.get_running_loop().run_in_executor(server.checker, hover_at, draft, offset)
        return found and lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, found[1]), server.range(found[0]))

    return server


def serve() -> None:
    server = new_server()
    try:
        server.start_io()
    finally:
        server.tasks.clear()  # which ends a check that is under way

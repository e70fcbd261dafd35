"""The requests and notifications that the language server answers."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from fieldcraft import __version__
from fieldcraft.brains.compiler.sources import LIBRARY, library_files, read_source
from fieldcraft.brains.editing.document import Document
from fieldcraft.brains.editing.words import Location
from fieldcraft.brains.problems import Problem
from fieldcraft.core.errors import InputError
from fieldcraft.lsp import translation
from fieldcraft.lsp.translation import Positions
from fieldcraft.lsp.workspace import Workspace, files_near

_TYPING_PAUSE = 0.1  # seconds without an edit before a check
_POLL_INTERVAL = 1.0  # seconds between looks at the files on disk, as not every editor reports their changes


class BotServer(LanguageServer):
    """Holds the open bots, and publishes their problems whenever those may have changed."""

    def __init__(self, bots: Workspace) -> None:
        # Whole texts are sent, as pygls would apply edits to lines that it also splits at form feeds.
        super().__init__("fieldcraft", __version__, types.TextDocumentSyncKind.Full)
        self.bots = bots
        self._next_check: asyncio.TimerHandle | None = None

    def check_after(self, seconds: float) -> None:
        """Set the time of the next check."""
        if self._next_check:
            self._next_check.cancel()
        self._next_check = asyncio.get_running_loop().call_later(seconds, self._check)

    def publish(self, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics))

    def positions(self, text: str) -> Positions:
        return Positions(text, self.workspace.position_codec)

    def caret(self, uri: str, position: types.Position) -> tuple[Document, int, int]:
        """The document, line and column that a request is about."""
        document = self.bots.document(uri)
        return document, *self.positions(document.text).read(position)

    def locate(self, location: Location) -> types.Location:
        """A location as the editor knows it. A library's is in the installed file."""
        path = Path(location.file)
        path = library_files()[path.stem] if path.parent == LIBRARY else path
        if (text := self.bots.open_text(path)) is None:
            text = ""
            with suppress(InputError):  # a file that cannot be read has only a start
                text = read_source(path)
        uri = self.bots.uri_of(path) or str(from_fs_path(str(path.resolve())))
        return types.Location(uri, self.positions(text).word(location.line, location.column))

    def _check(self) -> None:
        self.check_after(_POLL_INTERVAL)
        for uri, problems in self.bots.check_changed():
            document = self.bots.document(uri)
            positions = self.positions(document.text)
            self.publish(uri, [self._diagnostic(problem, document, positions) for problem in problems])

    def _diagnostic(self, problem: Problem, document: Document, positions: Positions) -> types.Diagnostic:
        if problem.file == document.file:
            return translation.diagnostic(problem, positions)
        line = document.line_that_uses(problem.file) or 1
        cause = self.locate(Location(problem.file, problem.line or 1, problem.column or 1))
        return translation.diagnostic_from_elsewhere(problem, positions.lines(line, line), cause)


def serve(bots: Workspace, requests: BinaryIO, answers: BinaryIO) -> None:
    """Answer an editor until it says to exit, or closes `requests`."""
    server = BotServer(bots)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_edited)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([".", '"']))(_complete)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))(_signature)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(_symbols)
    server.start_io(requests, answers)


def _opened(server: BotServer, params: types.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri
    path = to_fs_path(uri) or uri.replace("/", "_")  # a text that is in no file is in the current folder
    server.bots.put(uri, Path(path), params.text_document.text)
    server.check_after(0)


def _edited(server: BotServer, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.bots.put(uri, server.bots.files[uri].path, server.workspace.get_text_document(uri).source)
    server.check_after(_TYPING_PAUSE)


def _closed(server: BotServer, params: types.DidCloseTextDocumentParams) -> None:
    server.bots.files.pop(params.text_document.uri, None)
    server.publish(params.text_document.uri, [])
    server.check_after(0)


def _complete(server: BotServer, params: types.CompletionParams) -> types.CompletionList:
    document, line, column = server.caret(params.text_document.uri, params.position)
    found = document.completions(line, column, files_near(Path(document.file)))
    return translation.completion_list(found, server.positions(document.text).span(line, found.start, column))


def _hover(server: BotServer, params: types.HoverParams) -> types.Hover | None:
    document, line, column = server.caret(params.text_document.uri, params.position)
    word = document.word_at(line, column)
    return translation.hover(word) if word else None


def _signature(server: BotServer, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    document, line, column = server.caret(params.text_document.uri, params.position)
    found = document.signature(line, column)
    return translation.signature_help(found, server.workspace.position_codec) if found else None


def _definition(server: BotServer, params: types.DefinitionParams) -> types.Location | None:
    document, line, column = server.caret(params.text_document.uri, params.position)
    word = document.word_at(line, column)
    return server.locate(word.location) if word and word.location else None


def _symbols(server: BotServer, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    document = server.bots.document(params.text_document.uri)
    return translation.document_symbols(document.definitions, server.positions(document.text))

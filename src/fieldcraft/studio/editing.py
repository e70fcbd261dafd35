"""What the page's editor is told about a bot's text. The answers are those that the language server gives."""

from typing import Any

from fieldcraft.studio.bots import describe_word
from fieldcraft.studio.messages import CaretRequest, CheckBotRequest
from fieldcraft.studio.workspace import Workspace


def words_in_scope(workspace: Workspace, request: CheckBotRequest) -> list[dict[str, Any]]:
    """Every word that the bot can use, its own first."""
    document = workspace.bots.document(request.name, workspace.game(request.game), request.drafts)
    return list(map(describe_word, document.words()))


def at_caret(workspace: Workspace, request: CaretRequest) -> dict[str, Any]:
    """The words that fit at the caret, and the word or else the call that the caret is in."""
    document = workspace.bots.document(request.name, workspace.game(request.game), request.drafts)
    position = request.line, request.column
    completions = document.completions(*position, files=request.files)
    signature = document.signature(*position)
    word = document.word_at(*position) or (signature and signature.word)
    return {
        "start": completions.start,
        "completions": list(map(describe_word, completions.words)),
        "word": word and describe_word(word),
    }

import json
import re

from support import ROOT


def test_the_editors_grammar_is_up_to_date_and_knows_each_kind_of_word(run):
    text = (ROOT / "editors" / "vscode" / "bot.tmLanguage.json").read_text()
    assert text == run("list", "--textmate").out, "run `make docs`"
    words = {
        "# x": "comment",
        "GOTO": "keyword.control",
        "2.5s": "constant.numeric",
        "attack": "entity",
        "Pursue": "entity",
        "narrow": "constant.language",
    }
    for word, scope in words.items():
        assert next(
            rule["name"] for rule in json.loads(text)["patterns"] if re.fullmatch(rule["match"], word)
        ).startswith(scope)


def test_the_reference_page_is_up_to_date(run):
    page = (ROOT / "docs" / "ctf-reference.md").read_text(encoding="utf-8")
    assert page[page.index("\n## ") + 1 :] == run("list", "words", "settings", "--markdown").out, (
        "run `make docs`"
    )

import pytest

import fieldcraft as fc


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[senses]\nhealth = "numbr"\n[actions]\nGo = {}', "senses.health.type: Input should be 'number'"),
        ('[senses]\nx = { typ = "fact" }\n[actions]\nGo = {}', "Did you mean 'type'?"),
        ('[senses]\n"hit points" = "number"\n[actions]\nGo = {}', "a name is letters"),
        ('[senses]\nnot = "fact"\n[actions]\nGo = {}', "a word of the language"),
        ('[senses]\nx = "fact"\nX = "fact"\n[actions]\nGo = {}', "'X' is there twice"),
        ('[senses]\nx = { type = "point", labels = ["a"] }\n[actions]\nGo = {}', "a type, or labels"),
        ('[actions]\nGo = { target = "piont" }', "Did you mean 'point'?"),
        ("[senses]", "actions: Field required"),
        ("format = 2", "Upgrade Fieldcraft"),
        ("[actions\n", "not valid TOML"),
    ],
)
def test_a_bad_vocabulary_is_explained(tmp_path, text, cause):
    (tmp_path / "game.toml").write_text(text)
    with pytest.raises(fc.InputError) as caught:
        fc.Vocabulary.load(tmp_path / "game.toml")
    assert "game.toml: " in str(caught.value)
    assert cause in str(caught.value)


def test_a_sense_may_have_a_number_and_several_groups_of_labels():
    body = {"type": "number", "labels": [["fit", "hurt"], ["idle", "busy"]]}
    vocabulary = fc.Vocabulary({"senses": {"body": body}, "actions": {"Go": {}}})
    bot = fc.compile_bot("IF body > 1 AND body is hurt AND body is idle THEN Go", vocabulary=vocabulary)
    assert len(bot.spawn().step(0, {"body": 2, "body.label": {"idle", "hurt"}})) == 1
    many = bot.spawn_many(2).step(0, {"body": 2, "body.label": [["hurt", "idle"], ["busy", "hurt"]]})
    assert many["movement"].started.tolist() == [True, False]

"""Tokens of one name share a `Word`. That must never show in what they say or mean."""

import random

import pytest

import translator
from tests.front.preprocess.harness import both_languages, expand


@both_languages
def test_names_that_end_alike_stay_apart(language):
    names = [head + "_same_ending" for head in ("a", "b", "ab", "ba", "")] + ["same_ending", "ame_ending"]
    text = " ".join(names * 2)
    assert expand(text, language) == text


@both_languages
def test_more_names_than_the_cache_holds(language):
    generator = random.Random(1)
    names = ["v" + "".join(generator.choices("aZ_09", k=generator.randrange(14))) for _ in range(3000)]
    macros = {name: str(number) for number, name in enumerate(dict.fromkeys(names[::7]))}
    uses = generator.choices(names, k=9000)
    text = "".join(f"#define {name} {value}\n" for name, value in macros.items()) + " ".join(uses)
    assert expand(text, language).split() == [macros.get(name, name) for name in uses]


@both_languages
def test_name_is_a_macro_only_while_it_is_defined(language):
    text = "a b\n#define a 1\na b\n#undef a\n#define b 2\na b\n#define a 3\na b"
    assert expand(text, language) == "a b 1 b a 2 3 2"


def test_keyword_that_comes_out_of_a_macro_or_a_paste_is_still_one():
    text = "#define T float4\n#define J(a, b) a##b\nT main() : SV_Target { J(ret, urn) (float4)1; }"
    plain = "float4 main() : SV_Target { return (float4)1; }"
    assert (
        translator.compile_hlsl(text, "ps_5_0").bytecode == translator.compile_hlsl(plain, "ps_5_0").bytecode
    )


@pytest.mark.parametrize("character", ["\xe9", "\u4e2d", "\U0001f600", "\ud800"])
def test_character_outside_ascii_is_no_question_mark_and_moves_no_column(character):
    text = f"void main() {{ /* {character} */ gl_Position.x = (true {character} 1.0 : 2.0); }}"
    with pytest.raises(translator.CompileError) as caught:
        translator.parse_glsl(text, "vertex")
    (error,) = caught.value.diagnostics
    assert "is not allowed outside a comment" in error.message
    assert error.column == text.rindex(character) + 1

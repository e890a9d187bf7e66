import gzip

import pytest

import interlign
from interlign import InputError
from interlign.execution import shards
from interlign.words.bitext import MAX_TOKENS, Bitext


def tokens_of(*given, **options):
    bitext = Bitext(*given, **options)
    return [
        [
            bitext.strings(side, tokens[offsets[k] : offsets[k + 1]])
            for side, (offsets, tokens) in enumerate(map(block.side, (0, 1)))
        ]
        for block in bitext.blocks
        for k in range(block.size)
    ]


PAIRS = [[["a", "é"], ["x"]], [[], []], [["b"], []], [[], ["y", "z"]]]
CLEAN = "a é ||| x\n\nb |||\n||| y z\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace(" ", " \t\u00a0").encode(),
        gzip.compress(CLEAN.encode(), mtime=0),
        "a é\tx\n\nb\t\n\ty z\n".encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "text").write_bytes(content)
    assert tokens_of(tmp_path / "text") == PAIRS


def test_every_way_to_give_a_bitext(tmp_path):
    sides = [[" ".join(pair[side]) for pair in PAIRS] for side in (0, 1)]
    paths = [tmp_path / "source", tmp_path / "target"]
    for path, lines in zip(paths, sides, strict=True):
        path.write_text("\n".join(lines) + "\n", "latin-1")
    assert tokens_of(*paths, encoding="latin-1") == PAIRS
    assert tokens_of(*sides) == PAIRS
    assert tokens_of(zip(*sides, strict=True)) == PAIRS
    assert tokens_of(CLEAN.splitlines()) == PAIRS
    assert tokens_of(PAIRS) == PAIRS


def test_a_listed_token_stays_whole():
    pair = [["New York", "", "|||"], ["Nueva York"]]
    assert tokens_of([pair]) == [pair]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a ||| b\nc d\n", r"line 2: expected ` \|\|\| ` once .* 0 times"),
        (b"a ||| b ||| 0-0\n", "line 1: .* 2 times"),
        (b"a\tb\nc\td\te\n", "line 2: expected a tab once"),
        (b"a ||| b\n\xff ||| c\n", "line 2: the bytes are not UTF-8"),
        (b"a ||| b\n" * 200_000 + b"c\n", "line 200001: "),
        (b"a ||| b\n" + b"a " * (MAX_TOKENS + 1) + b"||| b\n", "line 2: .* over the limit"),
    ],
    ids=["none", "two", "tabs", "bytes", "late", "long"],
)
def test_bad_lines_are_named(tmp_path, content, message):
    (tmp_path / "text").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Bitext(tmp_path / "text")


@pytest.mark.parametrize(
    "given",
    [
        (["a"], ["x", "y"]),
        ([("a", None)],),
        ([(["a\nb"], ["x"])],),
        ([([1], [2])],),
        (7,),
        (["a"],),
    ],
)
def test_bad_values_are_refused(given):
    with pytest.raises(InputError):
        Bitext(*given)


def test_a_bitext_on_disk_aligns_as_one_in_memory(invented, monkeypatch):
    monkeypatch.setattr("interlign.io.collections.bitext.BLOCK_PAIRS", 100)
    expected = list(interlign.align_words(invented[0]))
    monkeypatch.setattr(shards, "MEMORY_BYTES", 30_000)
    result = interlign.align_words(invented[0])
    assert list(result) == expected
    assert [result[k] for k in (0, 99, 100, -1)] == [expected[k] for k in (0, 99, 100, -1)]
    assert result.links == [pair.links for pair in expected]

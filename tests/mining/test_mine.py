import json
import logging
import pickle
import random

import pytest

import interlign
from interlign.cli.mine import _spread_languages
from interlign.documents import partitions
from interlign.mining import result as results

LANGUAGES = ["en", "de", "fr"]


def pairs(result, name="en-de"):
    return {pair[:2] for pair in result[name].documents}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def expected(names, code="de", url="https://town.example/{}/{}.html"):
    return {(url.format("en", name), url.format(code, name)) for name in names}


@pytest.fixture
def crawl(town, tmp_path):
    pages = list(town.site().items())
    pages += [
        pages[0],
        ("https://town.example/fr/taxes.html", town.html(town.text("taxes", "en"), "fr")),
        ("https://town.example/de/gone.html", "<h1>Not Found</h1>", 404),
    ]
    random.Random(0).shuffle(pages)
    return town.warc(tmp_path / "crawl.warc.gz", pages)


def test_one_command_goes_from_a_crawl_to_corpora(town, crawl, command, tmp_path):
    line = "mine", crawl, "--languages", *LANGUAGES, "-o", "a/b", "--unmatched", "rest.tsv"
    assert "en-de: 7 document pairs" in command(*line).stderr
    written = {name: data.decode() for name, data in files(tmp_path / "a/b").items()}
    names = [f"en-{code}{kind}.tsv" for code in ("de", "fr") for kind in (".documents", "")]
    assert sorted(written) == [*names, "report.html"]
    for code, topics in (("de", town.names), ("fr", town.names[:3])):
        header, *rows = (
            row.split("\t") for row in written[f"en-{code}.documents.tsv"].splitlines()
        )
        assert header == ["source", "target", "score"]
        assert {tuple(row[:2]) for row in rows} == expected(topics, code)
        sentences = [tuple(r.split("\t")[3:]) for r in written[f"en-{code}.tsv"].splitlines()]
        assert len(set(sentences)) == len(sentences)
        for name in topics:
            sides = town.paragraphs(name, "en"), town.paragraphs(name, code)
            assert set(zip(*sides, strict=True)) <= set(sentences)
    assert (tmp_path / "rest.tsv").read_text().splitlines()[1:] == [
        "https://town.example/fr/taxes.html\ten\tuntranslated copy",
        "https://town.example/de/gone.html\t\tHTTP status 404",
    ]
    assert "de/gone.html" in written["report.html"]
    assert "fr/taxes.html" in written["report.html"]


@pytest.mark.parametrize(
    ("format", "names"),
    [("moses", ["en-de.de", "en-de.en"]), ("tmx", ["en-de.tmx"]), ("jsonl", ["en-de.jsonl"])],
)
def test_formats_name_their_files(crawl, tmp_path, format, names):
    interlign.mine(crawl, languages=["English", "deu"], output=tmp_path / "out", format=format)
    written = files(tmp_path / "out")
    assert set(written) == {*names, "en-de.documents.tsv", "report.html"}
    assert "Die Fähre zur Insel" in written[names[0]].decode()


def test_a_folder_needs_no_urls_and_no_telling_names(town, tmp_path):
    gold = {}
    for number, (name, code, text) in enumerate(town.texts()):
        file = tmp_path / f"v1.{number % 3}" / f"{number * 7 % 17}.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")
        gold[name, code] = file.relative_to(tmp_path).as_posix()
    result = interlign.mine(tmp_path, languages=["de", "en"])
    assert pairs(result, "de-en") == {(gold[n, "de"], gold[n, "en"]) for n in town.names}
    assert result.other_languages() == {"fr": 3}
    assert list(pickle.loads(pickle.dumps(result))["de-en"].sentences) == list(
        result["de-en"].sentences
    )


def test_shards_pair_within_a_field_and_a_bad_record_stops_nothing(town, tmp_path):
    for code in LANGUAGES:
        records = [
            json.dumps({"id": f"{name} {code}", "text": text, "lang": code, "shop": shop})
            for name, own, text in town.texts()
            if own == code and (shop := f"{name}{code if name == 'ferry' else ''}")
        ]
        (tmp_path / f"{code}.jsonl").write_text("\n".join([*records, "{broken"]))
    shards = [str(path) for path in tmp_path.iterdir()]
    result = interlign.mine(shards, languages=LANGUAGES[:2], group_by="shop")
    assert pairs(result) == expected(town.names[1:], url="{1} {0}")
    assert sum(not language for _, language, _ in result.unmatched()) == 3


def test_pages_pair_within_their_registered_domain(town, tmp_path, caplog):
    def run(url, **options):
        crawl = town.warc(tmp_path / "crawl.warc.gz", town.site(url).items())
        return pairs(interlign.mine(crawl, languages=["en", "de"], **options))

    assert len(run("https://{code}.town.co.uk/{name}")) == 7
    assert not run("https://town-{code}.co.uk/{name}")
    assert "--group-by none" in caplog.text
    assert len(run("https://town-{code}.co.uk/{name}", group_by="none")) == 7


def test_two_texts_are_enough_and_an_absent_language_gives_empty_files(town, tmp_path, caplog):
    texts = [town.text("ferry", "de"), town.text("ferry", "en")]
    result = interlign.mine(texts, languages=["en", "de", "ja"], output=tmp_path)
    assert len(result["en-de"].sentences) == 3
    assert (tmp_path / "en-ja.documents.tsv").read_text() == "source\ttarget\tscore\n"
    assert "en-ja is empty: no page is in ja" in caplog.text
    assert not interlign.mine(texts, languages=["ko", "de"], output=tmp_path)["ko-de"].documents


def test_each_dictionary_serves_its_own_language(town):
    from interlign.mining.inputs import checked_languages, dictionaries_for

    def words(code):
        columns = (" ".join(town.text(n, c) for n in town.names[:3]).split() for c in ("en", code))
        return list(zip(*columns, strict=False))

    french, german, names = words("fr"), words("de"), [("1", "one")]
    found = dictionaries_for([french, german, names], checked_languages(LANGUAGES), None)
    assert [[d.target[0] for d in own] for own in found] == [["Die", "one"], ["Le", "one"]]


def test_users_text_stays_text_in_the_report(town, tmp_path):
    texts = {
        f"<img src={k}>": t + " <script>x</script>." for k, (_, _, t) in enumerate(town.texts())
    }
    interlign.mine(texts, languages=["en", "de"], output=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&#60;img" in page
    assert "<img" not in page
    assert page.count("<script>") == 1


def test_outputs_are_written_together_or_not_at_all(crawl, tmp_path, monkeypatch):
    def write_pairs(columns, path):
        if "en-fr" in str(path):
            raise OSError("the disk is full")
        path.write_text("new")

    monkeypatch.setattr(results, "write_pairs", write_pairs)
    (tmp_path / "old").mkdir()
    (tmp_path / "old/en-de.tsv").write_text("old")
    for folder in ("old", "new"):
        with pytest.raises(OSError, match="full"):
            interlign.mine(crawl, languages=LANGUAGES, output=tmp_path / folder)
    assert files(tmp_path / "old") == {"en-de.tsv": b"old"}
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"languages": ["en"]}, "two or more"),
        ({"languages": "en de"}, "two or more"),
        ({"languages": ["en", "Germn"]}, "not a language"),
        ({"languages": ["en", "de", "German"]}, "twice"),
        ({"output": "crawl.warc.gz"}, "must be a folder"),
        ({"inputs": "."}, "inside the input folder"),
        ({"inputs": ["crawl.warc.gz", "absent.warc"]}, "absent.warc"),
        ({"format": "csv"}, "must be one of"),
    ],
)
def test_slips_are_named_and_leave_nothing(crawl, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(interlign.InputError, match=cause):
        interlign.mine(**{"inputs": crawl, "languages": LANGUAGES, "output": "out"} | options)
    assert list(tmp_path.iterdir()) == [crawl]


@pytest.mark.parametrize(
    "line",
    [
        "a.warc --languages en pt-BR -o de",
        "--languages en pt-BR a.warc -o de",
        "a.warc --languages=en,pt-BR -o de",
    ],
)
def test_the_list_of_languages_ends_at_an_option_or_an_input(line):
    spread = _spread_languages(line.split())
    assert sorted(spread) == ["--languages=en", "--languages=pt-BR", "-o", "a.warc", "de"]


def test_threads_resuming_and_dask_give_the_same_bytes(crawl, tmp_path, caplog):
    def run(**options):
        interlign.mine(crawl, languages=LANGUAGES, output=tmp_path / "out", **options)
        return files(tmp_path / "out")

    caplog.set_level(logging.INFO, "interlign")
    plain = run(threads=1)
    assert run(threads=3, work_dir=tmp_path / "work") == plain
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "work").rglob("*/*")}
    assert run(work_dir=tmp_path / "work") == plain
    assert "resuming" in caplog.text
    assert kept == {path: path.stat().st_mtime_ns for path in (tmp_path / "work").rglob("*/*")}

    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "dashboard_address": None, "host": "127.0.0.1"}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=2, set_as_default=False, protocol="tcp", **options) as client:
        assert run(scheduler=client) == plain


def test_large_crawls_are_aligned_in_partitions(town, tmp_path, monkeypatch, caplog):
    hosts = ["a.example", "b.example", "c.example"]
    sites = [town.site(f"https://{host}/{{code}}/{{name}}") for host in hosts]
    crawl = town.warc(tmp_path / "crawl.warc.gz", [p for site in sites for p in site.items()])
    monkeypatch.setattr(partitions, "PARTITION_SIZE", 5000)
    caplog.set_level(logging.INFO, "interlign")
    result = interlign.mine(crawl, languages=LANGUAGES, work_dir=tmp_path / "work")
    assert "partitions" in caplog.text
    for code, names in (("de", town.names), ("fr", town.names[:3])):
        gold = (expected(names, code, f"https://{host}/{{}}/{{}}") for host in hosts)
        assert pairs(result, f"en-{code}") == set().union(*gold)

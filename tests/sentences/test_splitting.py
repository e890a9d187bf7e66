import re
import textwrap
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interlign.sentences.splitting import segment
from interlign.sentences.unwrapping import unwrap
from interlign.text.words import from_lines


def split_sentences(text, language):
    return from_lines(segment([text], language, False).text)


PROSE = [
    "Dr. Ibarra kept the lighthouse on the northern cape for more than thirty years.",
    "She wrote down the weather every morning and every evening in a small notebook.",
    "Who reads that book today?",
    "It lies in the museum by the harbour, next to her lamp and her heavy winter jacket.",
]


@pytest.mark.parametrize(
    ("language", "sentences", "space"),
    [
        ("en", PROSE, " "),
        ("zh", ["你好。", "我很好！", "你呢？"], ""),
        ("hi", ["यह घर है।", "वह किताब है।"], " "),
        ("th", ["วันนี้อากาศดีมากและท้องฟ้าแจ่มใส", "พวกเราจึงไปเที่ยวทะเลด้วยกัน"], " "),
        ("und", ["A heading", "an item", "another item"], "\n"),
    ],
)
def test_splitting(language, sentences, space):
    assert split_sentences(space.join(sentences), language) == sentences


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("da", "Vi rejser den 14. juni. ¦Hun bliver hjemme."),
        ("de", "Am 3. Mai kam Dr. Roth bzw. Frau Ott. ¦Es war Kapitel 3. ¦Dann ging er."),
        (
            "en",
            "Ruiz et al. [2019] agree. ¦See fig. 2 and No. 7. ¦J. R. Smith left the U.S. ¦He wept.",
        ),
        ("en", "The dogs' bowls are empty. ¦It's late. ¦The '90s are over. ¦So is the cats' nap."),
        ("en", "She said: “Wait. ¦I am not ready. ¦Go on.” ¦We left."),
        ("en", '"Is it far?" he asked. ¦"No!" ¦The road was short (see map no. 3. Or ask). ¦Good.'),
        ("en", "2.1. Scope of the rules. ¦IV. Open README.Debian or ../a.txt now. ¦It costs 3.50."),
        ("en", "It fell in 1987.[4][note 2] ¦It rose again... and fell. ¦Why?! ¦Nobody knows."),
        ("en", "Table 4.2. List of ports. ¦There are 9. ¦All are open."),
        ("en", "all in lower case . ¦as a tokeniser left it ."),
        ("es", "—¿Sales hoy? —dijo el Sr. Gil. ¦—¡Claro! —contestó ella. ¦¿Y tú?"),
        ("fr", "Il dit : « Viens ici. ¦Tout de suite ! » ¦M. Roy obéit."),
        ("ru", "А. С. Пушкин родился в 1799 г. в Москве. ¦Он поэт."),
        ("el", "Πού είσαι; ¦Είμαι εδώ."),
        ("hi", "यह घर है| ¦वह किताब है | ¦डॉ. राम आए।"),
        ("ar", "أين أنت؟ ¦أنا مع د. سامي. ¦شكرا."),
        ("am", "ሰላም ነው:: ¦ደህና ነኝ።¦አመሰግናለሁ፡፡¦ነገ፡እንገናኝ።"),
        ("hy", "Ես տանն եմ: ¦Դու ո՞ւր ես։"),
        ("ja", "「もう帰ろう。」と彼は言った。¦外は暗い。¦「はい。」"),
        ("zh", "他说：“走吧。”¦我们就走了。¦“好！”¦价格是3.5元。"),
        ("km", "ខ្ញុំទិញត្រី សាច់ ។ល។ នៅផ្សារ។ ¦គាត់នៅផ្ទះ។"),
        ("my", "သူလာတယ်၊ ပြန်သွားတယ်။ ¦မိုးရွာတယ်။"),
        ("lo", "ມື້ນີ້ອາກາດດີຫຼາຍ. ¦ພວກເຮົາໄປຕະຫຼາດ ແລະ ຊື້ປາ 3 ໂຕ."),
        ("th", "ฉันซื้อหนังสือมา 4 เล่ม ¦พรุ่งนี้เราจะไปทะเล และจะกลับในปี พ.ศ. 2570"),
        ("bo", "ང་དེ་རིང་ཁྲོམ་ལ་ཕྱིན་པ་ཡིན། ¦ཁོང་ནང་ལ་བསྡད་སོང་།"),
    ],
)
def test_ends_of_sentences(language, text):
    assert split_sentences(text.replace("¦", ""), language) == [s.strip() for s in text.split("¦")]


@pytest.mark.parametrize("width", [25, 40, 72, 120, 200])
@pytest.mark.parametrize(
    ("language", "prose"),
    [
        ("en", PROSE),
        ("ar", ["ذهب الولد إلى المدرسة في الصباح الباكر مع أخيه الصغير.", "ثم عاد إلى البيت."]),
        ("zh", ["老灯塔建在北边的海角上，已经有一百多年的历史了。", "现在没有人住在那里。"]),
    ],
)
def test_wrapped_text_splits_as_unwrapped_text_does(width, language, prose):
    text = textwrap.fill(
        ("" if language == "zh" else " ").join(prose * 9), width // (1 + (language == "zh"))
    )
    assert split_sentences(f"Title\n\n{text}", language) == ["Title", *prose * 9]


@pytest.mark.parametrize(
    "page_break",
    ["\n\n{}\n\nHarbour notes\n\n", "\n\n- {} -\n\n", "\nPage {} of 9\n\fHarbour notes\n"],
)
def test_hyphens_page_numbers_and_running_heads_go(page_break):
    text = textwrap.fill(" ".join(PROSE * 6), 60).replace(" the\nweather", " the wea-\nther")
    lines = re.sub(r"\n(note|mus|light|even|north)(?=\w)", r" \1-\n", text).split("\n")
    pages = (
        "\n".join(lines[k : k + 7]) + page_break.format(k // 7 + 1) for k in range(0, len(lines), 7)
    )
    text = "".join(pages)
    assert "-\n" in text
    assert split_sentences(text, "en") == PROSE * 6


def test_headings_and_lists_are_not_taken_for_wrapping():
    paragraph = textwrap.fill(" ".join(PROSE), 60)
    text = "".join(f"Article {k}\n\n{paragraph}\n\n" for k in (1, 2))
    assert split_sentences(text, "en") == ["Article 1", *PROSE, "Article 2", *PROSE]
    rows = [f"spare part number {k} for the northern lamp" for k in range(10, 30)]
    assert split_sentences("\n".join(rows), "en") == rows
    # Thai has no stops, so only the lengths of its lines show that they are paragraphs.
    lines = [line for k in range(2, 22) for line in (f"ข้อ {k}", " ".join(["พวกเราไปทะเล"] * k))]
    assert unwrap("\n".join(lines)) == "\n".join(lines)


@pytest.mark.parametrize(
    "unit", [".", ". ", "(", '." ', "a. ", "ก ", "1.", " ", "|", ".[", "a\n", "1\n\n"]
)
def test_splitting_takes_linear_time(unit):
    start = time.process_time()
    split_sentences("Start" + unit * 50_000, "de")
    assert time.process_time() - start < 2


def test_a_long_paragraph_with_stray_quotes_is_still_split():
    sentences = ['He said " nothing.', *PROSE[1:] * 200, 'Then " silence.']
    assert split_sentences(" ".join(sentences), "en") == sentences


@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"]), max_size=30), max_size=4
    ),
    st.sampled_from(["en", "de", "zh", "th"]),
)
def test_splitting_loses_only_spaces(parts, language):
    text = ". ".join(parts)
    assert "".join("".join(split_sentences(text, language)).split()) == "".join(text.split())

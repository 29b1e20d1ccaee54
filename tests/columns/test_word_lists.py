"""Synthetic word lists. Every command must read the same words from each."""

import re
import shlex

import pandas as pd
import pytest

import scm
from scm.columns.word_lists import read_word_list
from scm.errors import InputError
from scm.lexicon.vocabulary import load_lexicon
from scm.planning.design.word_tables import WordTables

WORDS = ["plant", "word", "table", "house"]
COUNTS = [400, 300, 200, 100]
PLAIN_LIST = "\n".join(WORDS)


def format_rows(template):
    pairs = enumerate(zip(WORDS, COUNTS, strict=True), start=101)
    return "".join(template.format(rank=rank, word=word, count=count) + "\n" for rank, (word, count) in pairs)


FREQUENCY_LISTS = {
    "no header": format_rows("{word}\t{count}"),
    "count first": format_rows("{count} {word}"),
    "leipzig": format_rows("{rank}\t{word}\t{count}"),
    "leipzig with the word twice": format_rows("{rank}\t{word}\t{word}\t{count}"),
    "leipzig in upper case and utf-16": format_rows("{rank};{word};{count}").upper().encode("utf-16"),
    "title and total": "My list\n\nWort;Häufigkeit\n" + format_rows("{word};{count}") + "Summe;1000\n",
    "total without a label": "word,count\n" + format_rows("{word},{count}") + ",1000\n",
    "unknown header": "Vokabel,count\n" + format_rows("{word},{count}"),
    "item numbers": "item,Vokabel,count\n" + format_rows("{rank},{word},{count}"),
    "blocks": "Word,Count,,Word,Count\nplant,400,,house,100\nword,300,,,\ntable,200,,,\n",
    "blocks without a gap": "WORD;COUNT;word;count\nplant;400;table;200\nword;300;house;100\n".encode("utf-16"),
}
OTHER_LISTS = {
    "plain": PLAIN_LIST,
    "header": f"Palabra\n{PLAIN_LIST}",
    "cyrillic header": f"Слово\n{PLAIN_LIST}",
    "qualified header": f"Word (English)\n{PLAIN_LIST}",
    "title": f"Nouns of study 2\n{PLAIN_LIST}",
    "comments": f"# exported: 2020-01-02\n# source: corpus\n{PLAIN_LIST}",
    "title and header": f"Nouns of study 2\n\nTargets\n{PLAIN_LIST}",
    "numeric header": "word,note,2020\n" + format_rows("{word},x,{count}"),
}


@pytest.mark.parametrize("name", FREQUENCY_LISTS | OTHER_LISTS)
def test_each_layout_gives_the_same_words(write, name):
    word_list = read_word_list(write("list.txt", (FREQUENCY_LISTS | OTHER_LISTS)[name]))
    assert list(map(str.lower, word_list.get_cells())) == WORDS


@pytest.mark.parametrize("name", FREQUENCY_LISTS)
def test_each_layout_gives_the_same_frequencies(write, name):
    lexicon = load_lexicon(write("list.txt", FREQUENCY_LISTS[name]))
    assert [lexicon.get_frequency(word) for word in WORDS] == pytest.approx([1000 * count for count in COUNTS])


@pytest.mark.parametrize("content", [PLAIN_LIST, FREQUENCY_LISTS["leipzig"], FREQUENCY_LISTS["title and total"]])
def test_every_command_reads_the_same_words(write, tmp_path, content):
    path = write("list.txt", content)
    assert scm.neighbours(file=path, best=0)["zipf"].tolist() == scm.neighbours(WORDS, best=0)["zipf"].tolist()
    assert scm.pseudowords(file=path, jobs=1)["source"].tolist() == WORDS
    assert WordTables(load_lexicon(), tmp_path).read_words(["list.txt"], "candidates") == WORDS


def test_workbook_with_side_by_side_blocks_is_one_list(tmp_path):
    header = ["Word", "Freq. count", "Freq. per million"]
    rows = [[*header, None, *header], ["sol", 416, 10, None, "mar", 4160, 100], ["luz", 42, 1, *[None] * 4]]
    pd.DataFrame(rows).to_excel(tmp_path / "blocks.xlsx", header=False, index=False)
    assert load_lexicon(tmp_path / "blocks.xlsx").get_zipf(["luz", "sol", "mar"]) == pytest.approx([3, 4, 5])


@pytest.mark.parametrize(
    "content",
    ["word,count\ncat,5\ndog,7\ntotal,3\n", "word,animate\ncup,0\npen,0\ncat,1\ntotals,0\ndog,1\n", "total\n"],
)
def test_last_word_is_kept_unless_it_sums_the_others(write, content):
    assert read_word_list(write("list.csv", content)).get_cells()[-1] == content.split()[-1].split(",")[0]


def test_primes_are_not_taken_for_the_words(write):
    with pytest.raises(InputError, match="holds the words"):
        read_word_list(write("list.csv", "prime,rt\njugde,500\n"))


def test_vocabulary_remedies_work_on_the_command_line(cli, tmp_path):
    with pd.ExcelWriter(tmp_path / "my list.xlsx") as writer:
        for sheet in ("Books", "Films"):
            table = pd.DataFrame({"Form": WORDS, "Class": "noun", "Value": [5.5, 4.5, 3.5, 2.5], "Rating": 3})
            table.to_excel(writer, sheet_name=sheet, index=False)
    option = ["--vocabulary", "my list.xlsx"]
    for name in ("Books", "Form", "Value", ""):
        message = " ".join(cli("neighbours", "plant", "--best", 0, *option, status=2).output.split())
        option = shlex.split(re.search(r'--vocabulary "[^"]*"', message)[0].replace("NAME", name))
    assert "5.50" in cli("neighbours", "plant", "--best", 0, *option).output


def test_vocabulary_remedy_in_yaml_is_yaml(cli, write):
    write("words.csv", "word,books,films\nplant,5,7\ntable,9,2\n")
    output = cli("simulate", write("study.yaml", "stimuli: [plant]\nvocabulary: words.csv"), status=2).output
    assert "`vocabulary: {source: words.csv, frequency: NAME}`" in " ".join(output.split())


def test_sheet_remedy_works_for_a_list_of_words(cli, tmp_path):
    with pd.ExcelWriter(tmp_path / "pairs.xlsx") as writer:
        for sheet, target in (("A", "judge"), ("B", "table")):
            pd.DataFrame({"prime": ["jugde"], "target": target}).to_excel(writer, sheet_name=sheet, index=False)
    assert "--sheet NAME" in " ".join(cli("match", "--pairs", "pairs.xlsx", status=2).output.split())
    assert "table" in cli("match", "--pairs", "pairs.xlsx", "--sheet", "B", "--scheme", "absolute").output
    assert "--sheet describes a file" in cli("match", "jugde", "judge", "--sheet", "B", status=2).output

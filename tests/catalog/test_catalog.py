"""CSV, TSV and plain lists of names."""

import csv
import io

import pytest

from byname import BynameError, ReadOptions
from byname.catalog.entries import Entry, read_catalog, read_catalogs
from byname.catalog.readers.delimited import read_table
from byname.catalog.readers.text import MAX_FILE_BYTES
from byname.core.limits import MAX_ENTRIES
from support.catalog_files import get_names, read_content, write_file
from support.helpers import EXAMPLES

CLEAN = 'id,name,synonyms\n012,"Muñoz, Søren",Sor|S. M.\nb,Hall Lamp,\n'
ENTRIES = (Entry("012", "Muñoz, Søren", ("Sor", "S. M.")), Entry("b", "Hall Lamp"))


@pytest.mark.parametrize(
    "file_content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        f"```csv\n{CLEAN}```\n",
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        "My contacts,,\n\n" + CLEAN + ",,\n\n",
        "sep=;\nID; Name ;Synonyms\n012;Muñoz, Søren;Sor | S. M.\nb; Hall Lamp ;\n",
        "sep=:\nid:name:synonyms\n012:Muñoz, Søren:Sor|S. M.\nb:Hall Lamp\n",
        "synonyms\tname\tid\tphone\nSor|S. M.\tMuñoz, Søren\t012\t555\n\tHall Lamp\tb\n",
        CLEAN.replace("b,Hall", "id,name,synonyms\nb,Hall"),
    ],
)
def test_csv_variant_has_the_same_entries(tmp_path, file_content):
    assert read_content(tmp_path, file_content).entries == ENTRIES


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", [[], [["Our names"], []]])
def test_reencoded_example_has_the_same_entries(tmp_path, example, delimiter, encoding, title):
    header, *rows = csv.reader(io.StringIO(example.read_text(encoding="utf-8")))
    is_encodable = [str(row).encode(encoding, "replace").decode(encoding) == str(row) for row in rows]
    file_content = io.StringIO()
    retained = [row[::-1] for row, can_encode in zip(rows, is_encodable, strict=True) if can_encode]
    csv.writer(file_content, delimiter=delimiter).writerows(
        [*title, [f"{cell.upper()} " for cell in header[::-1]], *retained]
    )
    clean = tuple(
        entry for entry, can_encode in zip(read_catalog(example).entries, is_encodable, strict=True) if can_encode
    )
    assert read_content(tmp_path, file_content.getvalue().encode(encoding)).entries == clean


@pytest.mark.parametrize("name", ["Søren Muñoz", "Zoë", "°C", "O’Brien", "\x1b[31mé"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_single_name_file_is_decoded(tmp_path, name, encoding):
    catalog = read_content(tmp_path, name.encode(encoding), "people.txt")
    assert get_names(catalog) == [name]
    assert ["read as Windows-125" in note for note in catalog.notes] == ([True] if encoding == "cp1252" else [])


def test_code_page_is_noted_and_can_be_specified(tmp_path):
    file_content = "name\nŁukasz\n".encode("cp1250")
    assert "Windows-1250. If 'Łukasz' is wrong, pass --encoding" in read_content(tmp_path, file_content).notes[0]
    assert get_names(read_content(tmp_path, file_content, encoding="cp1250")) == ["Łukasz"]
    assert get_names(read_content(tmp_path, "name\nAl\n".encode("utf-16-le"), encoding="utf-16-le")) == ["Al"]


def test_omitted_title_is_noted(tmp_path):
    assert read_content(tmp_path, "sep=,\nMy contacts\n\n" + CLEAN).notes == ("left out 1 above the header (line 2)",)


def test_rows_without_ids_are_numbered_from_one(tmp_path):
    catalog = read_content(tmp_path, "name\tpopularity\tyear\nSmith, Jo\t3\n\nNULL\t1\n", "people.tsv")
    assert catalog.entries == (Entry("1", "Smith, Jo", popularity=3), Entry("2", "NULL", popularity=1))
    assert (catalog.name, catalog.unused_columns) == ("people", ("year",))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'name\nSmith, Jo\n"Lee, Al"\nBo\n'),
        ("a.csv", 'My people\nname\nSmith, Jo\n"Lee, Al"\nBo\n'),
        ("a.csv", 'Smith, Jo\n"Lee, Al"\n\nBo'),
        ("a.csv", 'sep=,\n"Smith, Jo",\n"Lee, Al",\n"Bo",\n'),
        ("a.txt", "Smith, Jo\r\nLee, Al\r\n  Bo\r\n"),
        ("a.txt", '"Smith, Jo"\r\n"Lee, Al"\r\nBo\r\n'.encode("utf-16")),
    ],
)
def test_name_list_preserves_commas(tmp_path, name, content):
    assert get_names(read_content(tmp_path, content, name)) == ["Smith, Jo", "Lee, Al", "Bo"]


def test_name_list_preserves_literal_quotes(tmp_path):
    assert get_names(read_content(tmp_path, '"Heroes"\n"Weird Al" Y\n', "a.txt")) == ['"Heroes"', '"Weird Al" Y']


def test_ambiguous_first_line_is_resolved_by_column_or_format(tmp_path):
    with pytest.raises(BynameError, match=r":1: .*'Title' could be a heading.*--column 'name=Title'.*--format list"):
        read_content(tmp_path, "Title\nIris\n")
    assert get_names(read_content(tmp_path, "Title\nIris\n", columns={"name": "Title"})) == ["Iris"]
    assert get_names(read_content(tmp_path, "Title\nIris\n", format="list")) == ["Title", "Iris"]
    assert read_content(tmp_path, CLEAN, format="list").entries == ENTRIES


def test_column_option_applies_to_files_with_that_column(tmp_path):
    songs = write_file(tmp_path, "id;Title;Artist;Name;Plays\n1;Iris;Dolls;x;7\n1;Slide;;y;\n", "songs.csv")
    columns = {"name": "title", "qualifier": "ARTIST", "popularity": "Plays", "id": "", "synonyms": ["Name", "Artist"]}
    first, second = read_catalogs([songs, write_file(tmp_path, CLEAN)], ReadOptions(columns))
    assert first.entries == (Entry("1", "Iris", ("x", "Dolls"), "Dolls", popularity=7), Entry("2", "Slide", ("y",)))
    assert get_names(second) == ["Muñoz, Søren", "Hall Lamp"]
    joined = read_content(tmp_path, "Vorname;Nachname\nAnke;Voß\n", columns={"name": ["Vorname", "Nachname"]})
    assert get_names(joined) == ["Anke Voß"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"qualifier": "Artsit"}}, "no file has a column 'artsit'"),
        ({"columns": {"title": "name"}}, "no field 'title'"),
        ({"columns": {"name": ""}}, "cannot be left out"),
        ({"format": "xml"}, "no format 'xml'"),
        ({"encoding": "klingon"}, "no text encoding 'klingon'"),
        ({"encoding": "ascii"}, "people.csv:2: byte 0xc3 is not valid ascii"),
        ({"decimal": "dot"}, "decimal must be .*, got 'dot'"),
    ],
)
def test_invalid_option_is_reported(tmp_path, options, message):
    with pytest.raises(BynameError, match=message):
        read_content(tmp_path, CLEAN, **options)


def read_popularities(tmp_path, delimiter, cells, **options):
    rows = "".join(f'x{delimiter}"{cell}"\n' for cell in cells)
    return [
        entry.popularity for entry in read_content(tmp_path, f"name{delimiter}popularity\n{rows}", **options).entries
    ]


@pytest.mark.parametrize(
    ("delimiter", "cells", "values"),
    [
        (",", ["1,234", "57", ""], [1234, 57, None]),
        (",", ["1.234", "57"], [1.234, 57]),
        (",", ["1.234", "0,5"], [1234, 0.5]),
        (";", ["0,5", "1,234", "1.234,5"], [0.5, 1.234, 1234.5]),
        (";", ["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        ("\t", ["1\xa0234,5", "1'234", "1\u202f000"], [1234.5, 1234, 1000]),
        ("\t", ["1.2E+03", "12.0", ".5", "１２", "0.125"], [1200, 12, 0.5, 12, 0.125]),
    ],
)
def test_popularity_uses_the_decimal_separator_of_its_column(tmp_path, delimiter, cells, values):
    assert read_popularities(tmp_path, delimiter, cells) == values


def test_ambiguous_popularity_requires_decimal_option(tmp_path):
    with pytest.raises(BynameError, match=r":2: .*'1,234' is 1234 with --decimal point and 1.234 with --decimal comma"):
        read_popularities(tmp_path, ";", ["1,234", "57"])
    assert read_popularities(tmp_path, ";", ["1,234"], decimal=".") == [1234]
    assert read_popularities(tmp_path, ";", ["1,234"], decimal=",") == [1.234]


@pytest.mark.parametrize("cell", ["-1", "NaN", "inf", "1e999", "n/a", "1,2,3", ".", "12 34", "9" * 400])
def test_non_numeric_popularity_is_rejected(tmp_path, cell):
    with pytest.raises(BynameError, match=r":2: the popularity .* is not a number"):
        read_popularities(tmp_path, ",", [cell])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("name\n\n", "the catalog is empty"),
        ("id,title\n1,Hello\n", r"people.csv:1: no 'name' column among 'id', 'title'. Pass --column name="),
        ("title,artist\nIris,Dolls\nName,Dolls\nSlide,Dolls\n", "no 'name' column"),
        ("1;Al\n2;Bo\n", "no 'name' column"),
        ("Iris\nName\nSlide\n", "people.csv:2: .*'Name' could be a heading or a name"),
        ("A\nB\nC\nD\nE\n\nName\nF\n", "people.csv:7: .*'Name' could be a heading or a name"),
        ("My songs\n\nTitle\nSlide\n", "people.csv:3: .*'Title' could be a heading or a name"),
        ("name,name\na,b\n", "two columns are named 'name'"),
        ("id,name,ID\n1,b,2\n", "two columns are named 'id'"),
        ("id,name\n7,Al\n8,Bo\n7,Cy\n", r"people.csv:4: id '7' is already used on line 2"),
        ("id,name\n,Al\n", "people.csv:2: the id is empty"),
        ("id,name\n1,\n", "people.csv:2: the name is empty"),
        ("name\nAl\0\n", "people.csv:2: the name contains a NUL"),
        (bytes(range(256)), "not text in a detectable encoding.*--encoding"),
        (b"\0\0\0name\nAl\n", "--encoding utf-16-le"),
        (b"\xef\xbb\xbfname\nZo\xc3\xab\nS\xf8ren\n", "people.csv:3: byte 0xf8 is not valid utf-8"),
        ("\ufeff", "the file is empty"),
        ("```csv\n```\n", "the file is empty"),
        (b"PK\3\4abc", "Save it as .xlsx"),
        ("BEGIN:VCARD\nFN:Al\nEND:VCARD\n", "--format vcard"),
        ("name\n" + "é" * 128, "people.csv:2: the name is 256 bytes long"),
        ("id,name\n1,Smith, Jo\n", "people.csv:2: 3 cells under 2 headings"),
        ('id,name\n1,"Al\n2,Bo\n', "people.csv:2: .*double quote"),
        ("name,popularity\nAl,2\nBo,3\nTotal,5\n", "people.csv:4: this row is the total"),
    ],
)
def test_invalid_table_is_reported(tmp_path, content, message):
    with pytest.raises(BynameError, match=message):
        read_content(tmp_path, content)


def test_invalid_rows_of_all_files_are_reported_together(tmp_path):
    first = write_file(tmp_path, 'id,name\n1,\n2,Al\n3,"A"l\n2,Bo\n4,x,y\n', "a.csv")
    second = write_file(tmp_path, "id,name\n" + ",Al\n" * 99, "b.csv")
    with pytest.raises(BynameError) as error:
        read_catalogs([first, second])
    locations = [line.partition(": ")[0] for line in str(error.value).splitlines()]
    assert locations == [f"{first}:{line}" for line in (2, 4, 5, 6)] + [f"{second}:{line}" for line in range(2, 101)]


def test_missing_file_and_duplicate_catalog_name_are_rejected(tmp_path):
    with pytest.raises(BynameError, match=r"absent.csv: cannot read the file: No such file"):
        read_catalogs([tmp_path / "absent.csv"])
    with pytest.raises(BynameError, match="would both be the catalog 'a'"):
        read_catalogs([write_file(tmp_path, CLEAN, "a.csv"), write_file(tmp_path, CLEAN, "a.tsv")])


def test_description_has_no_length_limit(tmp_path):
    assert (
        len(read_content(tmp_path, "name,description\nAl," + "word " * 99_999 + "end").entries[0].description)
        == 499_998
    )


def test_oversized_files_are_rejected_before_parsing(tmp_path):
    with pytest.raises(BynameError, match="more lines than the limit of 2,000,000"):
        read_content(tmp_path, "name\n" + "a\n" * (MAX_ENTRIES + 1))
    for name, item, what in (("a.json", "{}", "objects"), ("a.vcf", "BEGIN:", "cards")):
        with pytest.raises(BynameError, match=f"more {what} than the limit"):
            read_content(tmp_path, item * (MAX_ENTRIES + 1), name)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(BynameError, match="larger than the limit of 512 MB"):
        read_catalog(tmp_path / "huge.csv")


def test_read_table_handles_title_delimiter_and_encoding(tmp_path):
    path = write_file(tmp_path, "Tests\n\nMention;ID\nsøren;012\n".encode("cp1252"))
    assert [(row.line, row["mention"], row["id"]) for row in read_table(path, ["mention", "id"]).rows] == [
        (4, "søren", "012")
    ]
    with pytest.raises(BynameError, match="no 'name' column"):
        read_table(path, ["name"])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('1\t"Heroes\n2\tIris\n3\tSingle 12"\n', ['"Heroes', "Iris", 'Single 12"']),
        ('1\t"Weird Al" Y\n2\t"Lee, Al"\n', ['"Weird Al" Y', "Lee, Al"]),
        ('1\t"Heroes\n2\tIris\n3\t"Slide"\n4\tName\n', ['"Heroes', "Iris", "Slide", "Name"]),
    ],
)
def test_unescaped_quotes_in_tsv_are_literal(tmp_path, rows, expected):
    assert get_names(read_content(tmp_path, f"id\tname\n{rows}", "a.tsv")) == expected


@pytest.mark.parametrize(
    "content",
    [
        'id,name\n1,"Heroes\n2,Iris\n3,Single 12"\n',
        'id;name;year\n1;"Heroes;1977\n2;Iris;1998\n3;Single 12";1980\n',
        'name\n"Heroes\nIris\nSingle 12"\n',
        'name\ttags\n"Heroes\nIris\trock\nSingle 12"\n',
        'name,note\nAl,"first line\nsaid "hi" twice"\n',
    ],
)
def test_unescaped_quotes_that_could_change_names_are_rejected(tmp_path, content):
    with pytest.raises(BynameError, match=r":2: .*quote"):
        read_content(tmp_path, content)


@pytest.mark.parametrize("notes", [('"Big" Al', "", ""), ('"open', "", 'disc 12"'), ('"open', "x", "y")])
def test_unescaped_quotes_in_an_unused_column_lose_no_row(tmp_path, notes):
    assert get_names(read_content(tmp_path, "id,name,note\n1,Al,{}\n2,Bo,{}\n3,Cy,{}\n".format(*notes))) == [
        "Al",
        "Bo",
        "Cy",
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("description", "terminator"),
    [
        ("One\nTwo", "\n"),
        ('One, "two"\n\nThree, four; five', "\n"),
        ("One, two\nThree, four", "\n"),
        ("a\nb,c", "\r\n"),
    ],
)
def test_multi_line_quoted_cell_is_one_cell(tmp_path, delimiter, description, terminator):
    content = io.StringIO()
    rows = [["name", "description"], ["Al", description], ["Hall\nLamp", ""]]
    csv.writer(content, delimiter=delimiter, lineterminator=terminator).writerows(rows)
    entries = read_content(tmp_path, content.getvalue()).entries
    assert entries == (Entry("1", "Al", description=description), Entry("2", "Hall\nLamp"))


def test_prefixed_name_and_id_columns_are_used_if_unique(tmp_path):
    stops = "zone_id,stop_id,stop_name\nZ,S1,Mill Lane\n"
    assert read_content(tmp_path, stops, "stops.txt").entries == (Entry("S1", "Mill Lane"),)
    assert read_content(tmp_path, stops).notes == ("no 'name' column, so the names are from 'stop_name'",)
    assert read_content(tmp_path, stops, columns={"name": "stop_name"}).entries == (Entry("1", "Mill Lane"),)
    with pytest.raises(BynameError, match="no 'name' column"):
        read_content(tmp_path, "title,artist_id,artist_name\nIris,7,Dolls\n")


def test_footer_in_unused_columns_is_omitted_with_a_note(tmp_path):
    catalog = read_content(tmp_path, "name,role\nAl,cook\n,\n,Updated in March\n,by Jo\n")
    assert (get_names(catalog), catalog.notes) == (["Al"], ("left out 2 below the table (line 4, 5)",))
    with pytest.raises(BynameError, match=":3: the name is empty"):
        read_content(tmp_path, "name,role\nAl,cook\n,baker\n")

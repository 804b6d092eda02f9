"""Workbooks, JSON, Alexa's slot types and playlists."""

import csv
import datetime
import io
import json
import zipfile

import openpyxl
import pytest

from byname import BynameError, ReadOptions
from byname.catalog.entries import Entry, read_catalog, read_catalogs
from support.catalog_files import get_names, read_content, write_file
from support.helpers import EXAMPLES


def make_workbook(change=lambda book: None, **sheets):
    book, file_content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file_content)
    return file_content.getvalue()


def patch_sheet_xml(file_content, old, new):
    """Return a workbook whose sheet XML has `old` replaced by `new`."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(file_content)) as source, zipfile.ZipFile(changed, "w") as archive:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    return changed.getvalue()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example_has_the_same_entries_in_each_format(tmp_path, example):
    rows = list(csv.DictReader(io.StringIO(example.read_text(encoding="utf-8"))))
    file_content = {
        "a.xlsx": make_workbook(Sheet=[["Our names"], [], [None, *rows[0]], *([None, *row.values()] for row in rows)]),
        "a.json": json.dumps(rows, indent=2),
        "b.JSON": json.dumps({"count": 20, "items": rows}, ensure_ascii=False).encode("utf-16"),
        "a.jsonl": "\r\n\r\n".join(map(json.dumps, rows)),
        "b.jsonl": json.dumps(rows, indent=2),
        "d.json": f"```json\n{json.dumps(rows, indent=2)}\n```\n",
        "c.json": "\n".join(map(json.dumps, rows)),
    }
    for name, content in file_content.items():
        assert read_content(tmp_path, content, name).entries == read_catalog(example).entries


def test_workbook_numbers_use_their_number_format(tmp_path):
    def set_padded_format(book):
        book["A"]["A2"].number_format = "000"

    rows = [["id", "name", "popularity", "bought"], [12, 1984, 1.234, datetime.date.today()], [7.0, "Al", "0,5"]]
    entries = read_content(tmp_path, make_workbook(set_padded_format, A=rows), "a.xlsx").entries
    assert entries == (Entry("012", "1984", popularity=1.234), Entry("7", "Al", popularity=0.5))


def test_each_visible_sheet_with_a_header_is_a_catalog(tmp_path):
    def hide_sheet(book):
        book["Old"].sheet_state = "hidden"

    sheets = {
        "Lamps": [["name"], ["Hall"]],
        "Notes": [["Ask Jo"]],
        "Old": [["name"], ["x"]],
        "Fans": [["Name"], ["Loft"]],
    }
    lamps, fans = read_catalogs([write_file(tmp_path, make_workbook(hide_sheet, **sheets), "a.xlsx")])
    assert [(lamps.name, *get_names(lamps)), (fans.name, *get_names(fans))] == [("Lamps", "Hall"), ("Fans", "Loft")]
    assert lamps.notes == ("left out the sheet 'Notes', which has no 'name' column",)
    assert get_names(read_content(tmp_path, make_workbook(A=[["Al"], [], ["Bo"]], B=[]), "a.xlsx")) == ["Al", "Bo"]


def test_workbook_uses_cached_results_and_ignores_stated_dimensions(tmp_path):
    file_content = make_workbook(A=[["name"], ["=1+1"], ["Al"]])
    with pytest.raises(BynameError, match=r"a.xlsx:2: the name is a formula with no saved result"):
        read_content(tmp_path, file_content, "a.xlsx")
    file_content = patch_sheet_xml(file_content, b"</f><v />", b"</f><v>2</v>")
    assert get_names(read_content(tmp_path, patch_sheet_xml(file_content, b'"A1:A3"', b'"A1:A1"'), "a.xlsx")) == [
        "2",
        "Al",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (make_workbook(A=[["name"], [datetime.date(2024, 7, 11)], ["#N/A"]]), r"(?s):2: .* a date.*:3: .* error #N/A"),
        (make_workbook(A=[["name"], ["Al"]], B=[["id", "name"], [1]]), r"a.xlsx\[B\]:2: the name is empty"),
        (make_workbook(A=[["Title", "Artist"], ["Iris", "Dolls"]]), "--column name="),
        (make_workbook(A=[]), "the file is empty"),
        ("", "the file is empty"),
        (make_workbook(A=[["name"], ["Al"]])[:-99], "damaged"),
        ("name\nAl\n", "not an xlsx workbook"),
    ],
    ids=range(7),
)
def test_invalid_workbook_is_reported(tmp_path, content, message):
    with pytest.raises(BynameError, match=message):
        read_content(tmp_path, content, "a.xlsx")


def test_json_preserves_number_text_and_accepts_lists(tmp_path):
    file_content = """[{"ID": 1.10, "Name": "A|B", "synonyms": ["x|y", " z "], "tags": "a|b",
                 "popularity": 1.234, "k": {}},
                {"id": 12345678901234567890, "name": 1984, "qualifier": ["Al", "Bo"], "synonyms": null}]"""
    catalog = read_content(tmp_path, file_content, "a.json")
    assert catalog.entries == (
        Entry("1.10", "A|B", ("x|y", "z"), tags=("a", "b"), popularity=1.234),
        Entry("12345678901234567890", "1984", qualifier="Al, Bo"),
    )
    assert catalog.unused_columns == ("k",)


def test_json_accepts_strings_one_entry_or_several_arrays(tmp_path):
    assert get_names(read_content(tmp_path, '["Al", "Bo"]', "a.json")) == ["Al", "Bo"]
    assert get_names(read_content(tmp_path, '{"name": "Al", "synonyms": ["A"]}', "a.json")) == ["Al"]
    assert get_names(read_content(tmp_path, '{"name": "Mix", "tracks": [{"name": "Iris"}]}', "a.json")) == ["Iris"]
    assert get_names(
        read_content(tmp_path, '{"Title": "Iris"}', "a.data", format="json", columns={"name": "Title"})
    ) == ["Iris"]
    catalogs = read_catalogs([write_file(tmp_path, '{"lamps": ["Hall"], "fans": [{"name": "Loft"}]}', "a.json")])
    assert [(catalog.name, *get_names(catalog)) for catalog in catalogs] == [("lamps", "Hall"), ("fans", "Loft")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[\n{"name": "Al"},\n{"name": ""},\n\n[1],\n{"name": true}]', r"(?s):3: .*empty.*:5: .*:6: .* true"),
        ("a.jsonl", '{"name": "Al"\n{"name": "Bo"}\n{"name": {}}\n{]', r"(?s):1: not valid.*:3: .*object.*:4: not"),
        ("a.json", '[\n{"name": "Al"},\n]', r"a.json:[23]: not valid JSON"),
        ("a.json", '[{"name": "Al", "name": "Bo"}]', "the name is given twice"),
        ("a.json", '[{"name": ["Al", "Bo"]}]', "the name is a list"),
        ("a.json", r'[{"name": "\ud83d"}]', "lone surrogate"),
        ("a.json", '[{"title": "Iris"}]', "no 'name' field among 'title'. Pass --column"),
        ("a.json", '[{"name": "Al", "popularity": NaN}]', "'NaN' is not a number"),
        ("a.json", "[" * 100_000, "Nested deeper than the limit of 64"),
        ("a.json", '{"a": 1}', "not a list of entries"),
        ("a.json", '[{"name": "Al", "tags": ["a|b"]}]', "a tag contains"),
        ("a.json", "[]", "the catalog is empty"),
    ],
    ids=range(12),
)
def test_invalid_json_is_reported_with_line_numbers(tmp_path, name, content, message):
    with pytest.raises(BynameError, match=message):
        read_content(tmp_path, content, name)


VALUES = [{"id": "012", "name": {"value": "Hall Lamp", "synonyms": ["entry light"]}}, {"name": {"value": "Loft Fan"}}]


@pytest.mark.parametrize(
    "document",
    [
        {"name": "Device", "values": VALUES},
        {"values": VALUES},
        VALUES,
        {"slotType": {"definition": {"valueSupplier": {"type": "InlineValueSupplier", "values": VALUES}}}},
    ],
)
def test_alexa_slot_type_is_a_catalog(tmp_path, document):
    catalog = read_content(tmp_path, json.dumps(document), "things.json")
    assert (catalog.name, catalog.unused_columns) == ("things", ())
    assert catalog.entries == (Entry("012", "Hall Lamp", ("entry light",)), Entry("Loft Fan", "Loft Fan"))


def test_interaction_model_has_a_catalog_for_each_type(tmp_path):
    types = [
        {"name": "Device", "values": VALUES},
        {"name": "Dish", "valueSupplier": {"type": "CatalogValueSupplier", "valueCatalog": {"catalogId": "x"}}},
        {"name": "Room", "values": [{"name": {"value": "Hall"}}]},
    ]
    model = {"interactionModel": {"languageModel": {"intents": [{"name": "On", "samples": ["on"]}], "types": types}}}
    devices, rooms = read_catalogs([write_file(tmp_path, json.dumps(model), "en-GB.json")])
    assert (devices.name, len(devices.entries), rooms.name, rooms.entries) == (
        "Device",
        2,
        "Room",
        (Entry("1", "Hall"),),
    )
    assert devices.notes == ("left out the type 'Dish', whose values are not in the file",)


PLAYLIST = """#EXTM3U
#PLAYLIST:Mine
#EXTINF:215,Søren Muñoz - Rain, Again - Live
Music/rain.mp3

#EXTINF:-1 tvg-logo="a,b.png" group-title="News",Radio One - Dance
#EXTVLCOPT:network-caching=1000
http://me:secret@radio.example/one
C:\\Music\\03 - The Dolls – Iris.flac
file:///music/99%20Red%20Kites.ogg
http://radio.example/untitled
#EXTINF:215,Søren Muñoz - Rain, Again - Live
Music/rain.mp3
#EXTINF:90,Slide
#EXTART:The Dolls
slide.mp3
"""


@pytest.mark.parametrize(("name", "encoding"), [("a.m3u", "cp1252"), ("a.m3u8", "utf-8-sig")])
def test_playlist_entries_have_title_artist_and_position(tmp_path, name, encoding):
    catalog = read_content(tmp_path, PLAYLIST.replace("\n", "\r\n").encode(encoding), name)
    assert catalog.entries == (
        Entry("1", "Rain, Again - Live", qualifier="Søren Muñoz"),
        Entry("2", "Radio One - Dance"),
        Entry("3", "Iris", qualifier="The Dolls"),
        Entry("4", "99 Red Kites"),
        Entry("7", "Slide", qualifier="The Dolls"),
    )
    assert catalog.notes[-2:] == ("left out 1 with no title (line 11)", "left out 1 repeated (line 12)")


def test_playlist_location_and_group_are_read_when_selected(tmp_path):
    options = ReadOptions({"id": "location", "tags": "group-title"})
    station = read_catalog(write_file(tmp_path, PLAYLIST, "a.m3u"), options).entries[1]
    assert (station.id, station.tags) == ("http://me:secret@radio.example/one", ("News",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#EXTINF:1,A\n#EXTINF:1,B\nb.mp3\n#EXTINF:1,C\n", r"(?s):1: #EXTINF has no path.*:4: #EXTINF has no path"),
        ('#EXTINF:1 a="b,C, D\nc.mp3\n', ":1: .*quote"),
        ("#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n0.ts\n", "HLS"),
        ("#EXTM3U\n", "the catalog is empty"),
    ],
)
def test_invalid_playlist_is_reported(tmp_path, content, message):
    with pytest.raises(BynameError, match=message):
        read_content(tmp_path, content, "a.m3u")


def test_unclosed_quote_in_a_playlist_attribute_is_ignored(tmp_path):
    assert get_names(
        read_content(tmp_path, '#EXTINF:-1 tvg-logo="a.png,Radio One\nhttp://radio.example\n', "a.m3u")
    ) == ["Radio One"]


def test_json_errors_in_unused_members_are_ignored(tmp_path):
    content = '[{"name": "Al", "a": "x\ty", "b": 1, "b": NaN, "\\ud83d": "\\ud83d", "c": %s}]' % ("[" * 99 + "]" * 99)
    assert read_content(tmp_path, content, "a.json").entries == (Entry("1", "Al"),)


def test_nested_json_entry_error_has_its_line(tmp_path):
    content = '{"note": "[,]", "types": [\n{"name": "A", "values": [\n{"name": {"value": "Al"}},\n\n{"name": {}}]}]}'
    with pytest.raises(BynameError, match=r"a.json:5: the name is empty"):
        read_content(tmp_path, content, "a.json")

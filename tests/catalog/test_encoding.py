"""Encoding detection, and errors in fields that are not used."""

import json
import subprocess
import sys

import pytest

from byname import BynameError, ReadOptions
from byname.catalog.entries import read_catalog
from byname.catalog.readers.delimited import read_table
from support.catalog_files import get_names, read_content, write_file
from support.helpers import ROOT

EXPORTS = ROOT / "tests" / "fixtures" / "files"
EXPECTED_NAMES = json.loads((EXPORTS / "expected.json").read_text("utf-8"))
AMBIGUOUS_NAME = "Nuñez"  # "Nuńez" in Windows-1250
TEMPLATES = {
    "a.csv": b"name,note\r\n%s,%s\r\n",
    "a.json": b'[{"name": "%s", "note": "%s"}]',
    "a.vcf": b"BEGIN:VCARD\r\nFN:%s\r\nORG:Acme\r\nORG:%s\r\nEND:VCARD\r\n",
    "a.m3u": b"#EXTINF:1,%s\r\n%s.mp3\r\n",
}


@pytest.mark.parametrize("file_name", EXPECTED_NAMES)
def test_export_is_read_without_options(file_name):
    assert get_names(read_catalog(EXPORTS / file_name, ReadOptions())) == EXPECTED_NAMES[file_name]


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("cp1250", ["Jiří Dvořák"]),
        ("cp1250", ["Łukasz Wałęsa", "Małgorzata Żak"]),
        ("cp1250", [*["John Smith", "Mary Johnson"] * 15_000, "Jiří Dvořák"]),
        ("cp1251", ["Иван Петров"]),
        ("cp1252", ["Søren Muñoz", "Zoë", "François", "Jürgen Groß"]),
        ("cp1252", ["Jo’s Lamp", "Café – 20°C"]),
        ("cp1253", ["Νίκος Παπαδόπουλος"]),
        ("cp1254", ["Şule Yılmaz", "Çağrı Öztürk"]),
        ("cp932", ["山田 さくら", "すずき 一郎"]),
        ("utf-16-le", ["Åsa", "Al"]),
        ("utf-16-be", ["Åsa", "Al"]),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_encoding_is_detected(tmp_path, encoding, expected):
    assert get_names(read_content(tmp_path, "\r\n".join(["name", *expected, ""]).encode(encoding))) == expected


def test_ambiguous_file_error_names_both_code_pages_and_the_option(tmp_path):
    data = f"name\n{AMBIGUOUS_NAME}\n".encode("cp1252")
    message = r":2: .*Windows-1250 \('Nuńez'\) or Windows-1252 \('Nuñez'\).*--encoding cp1250 or --encoding cp1252"
    with pytest.raises(BynameError, match=message):
        read_content(tmp_path, data)
    with pytest.raises(BynameError, match=message):
        read_table(write_file(tmp_path, data), ["name"])
    assert get_names(read_content(tmp_path, data, encoding="cp1252")) == [AMBIGUOUS_NAME]


def test_ambiguous_byte_in_unused_column_is_ignored(tmp_path):
    data = f"name,x\nAl,{AMBIGUOUS_NAME}\n".encode("cp1252")
    assert get_names(read_content(tmp_path, data)) == ["Al"]
    with pytest.raises(BynameError, match="ambiguous"):
        read_content(tmp_path, data, columns={"qualifier": "x"})


@pytest.mark.parametrize("file_name", TEMPLATES)
@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_invalid_byte_is_an_error_only_in_a_used_field(tmp_path, file_name, encoding):
    valid, invalid = "Zoë".encode(), b"S\xf8ren M\xfcller"
    catalog = read_content(tmp_path, TEMPLATES[file_name] % (valid, invalid), file_name, encoding=encoding)
    assert get_names(catalog) == ["Zoë"]
    assert catalog.entries[0].stable_id.isprintable()
    with pytest.raises(BynameError, match="byte 0xf8 is not valid utf-8"):
        read_content(tmp_path, TEMPLATES[file_name] % (invalid, valid), file_name, encoding=encoding)


def test_invalid_byte_in_a_heading_is_an_error_only_if_selected(tmp_path):
    data = b"\xef\xbb\xbfname,Soci\xe9t\xe9\nAl,Acme\n"
    assert read_content(tmp_path, data).unused_columns == ("soci?t?",)
    with pytest.raises(BynameError, match=":1: byte 0xe9"):
        read_content(tmp_path, data, columns={"qualifier": "Société"})


def test_utf8_file_does_not_load_the_detector(tmp_path):
    script = "import sys, pathlib, byname.catalog.entries as c; c.read_catalog(pathlib.Path(sys.argv[1]))"
    script += "; print(*sys.modules)"
    command = [sys.executable, "-c", script, write_file(tmp_path, "name\nZoë\n")]
    assert "chardet" not in subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

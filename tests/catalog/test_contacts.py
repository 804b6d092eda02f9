"""Address books: vCard, and Google's and Outlook's CSV."""

import pytest

import byname
from byname import BynameError
from byname.catalog.entries import Entry
from support.catalog_files import get_names, read_content, write_file

ANDROID = """BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4D=75=C3=
=B1=6F=7A;=53=C3=B8=72=65=6E;;;
FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=53=C3=
=B8=72=65=6E=20=4D=75=C3=B1=6F=7A=

X-ANDROID-CUSTOM;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:vnd.android.cursor.item/nickname;=53=C3=B8=72;1;;;;
X-ANDROID-CUSTOM:vnd.android.cursor.item/relation;Secret Spouse;14;;;;
TEL;CELL:+44 7700 900123
NOTE;ENCODING=QUOTED-PRINTABLE:Secret=0A=
FN:Secret
PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQ
 SkZJRg
damaged

END:VCARD
BEGIN:VCARD
VERSION:2.1
FN:+44 7700 900456
TEL;CELL:+44 7700 900456
END:VCARD
BEGIN:VCARD
VERSION:2.1
ORG:Harbour Taxis
AGENT:
BEGIN:VCARD
FN:Secret Agent
END:VCARD
END:VCARD
"""
MODERN = r"""BEGIN:VCARD
VERSION:4.0
UID:urn:uuid:1
FN:Dr. Amara N. Okafor\, Jr.
N:Okafor;Amara;N.;Dr.;Jr.
item1.NICKNAME;TYPE="work,home":Doc,Ama\, dear
ORG:Smith\; Sons;Sales
EMAIL:secret@example.com
CATEGORIES:work,golf
END:VCARD
begin:vcard
version:3.0
n:Tanaka;Yuki
end:vcard
BEGIN:VCARD
VERSION:4.0
KIND:group
FN:Golfers
END:VCARD
"""
GOOGLE = """\
First Name,Middle Name,Last Name,Name Prefix,Name Suffix,Nickname,Organization Name,Notes,Labels,Phone 1 - Value
Elizabeth,Ann,Moss,,,Liz ::: Betty,Acme ::: Other,"Secret,
note",* myContacts ::: Secret,+44 7700 900123 ::: 900124
,,,,,,,,* myContacts,+44 7700 900456
,,,,,,Harbour Taxis,,,
"""
OLDER_GOOGLE = """Name,Given Name,Additional Name,Family Name,Nickname,Phone 1 - Value,Organization 1 - Name
Elizabeth Ann Moss,Elizabeth,Ann,Moss,Liz ::: Betty,+44 7700 900123,Acme
secret@example.com,secret@example.com,,,,,
,,,,,,Harbour Taxis
"""
OUTLOOK = """"Title","First Name","Middle Name","Last Name","Suffix","Nickname","Company","Job Title","Mobile Phone"
"","Elizabeth","Ann","Moss","","Liz; Betty","Acme","Secret","+44 7700 900123"
"","","","","","","","","+44 7700 900456"
"","","","","","","Harbour Taxis","",""
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n"])
def test_android_vcard_soft_line_breaks_are_joined(tmp_path, ending):
    catalog = read_content(tmp_path, ANDROID.replace("\n", ending), "a.vcf")
    assert catalog.entries == (Entry("1", "Søren Muñoz", ("Sør",)), Entry("3", "Harbour Taxis"))
    assert catalog.notes == ("left out 1 with no name (line 18)",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_vcard_3_and_4_have_names_nicknames_and_companies(tmp_path, encoding):
    assert read_content(tmp_path, MODERN.encode(encoding), "a.vcf").entries == (
        Entry("1", "Dr. Amara N. Okafor, Jr.", ("Doc", "Ama, dear", "Amara Okafor"), "Smith; Sons"),
        Entry("2", "Yuki Tanaka"),
    )


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (b"FN:S\xc3\r\n \xb8ren", "Søren"),
        (b"FN;CHARSET=Windows-1252:S\xf8ren", "Søren"),
        (b"FN;CHARSET=Windows-1250:\xa3ukasz", "Łukasz"),
        (b"FN;charset=iso-8859-1;quoted-printable:S=F8ren", "Søren"),
    ],
)
def test_vcard_value_is_decoded_with_its_charset(tmp_path, line, name):
    assert get_names(read_content(tmp_path, b"BEGIN:VCARD\r\n%s\r\nEND:VCARD" % line, "a.vcf")) == [name]


def test_other_vcard_properties_are_read_when_selected(tmp_path):
    first = MODERN.partition("begin:")[0]
    entry = read_content(
        tmp_path, first, "a.vcf", columns={"id": "UID", "tags": "CATEGORIES", "qualifier": ""}
    ).entries[0]
    assert (entry.id, entry.tags, entry.qualifier) == ("urn:uuid:1", ("work", "golf"), "")


def test_invalid_cards_are_reported_with_line_numbers(tmp_path):
    cards = "BEGIN:VCARD\nFN;CHARSET=UTF-8;QUOTED-PRINTABLE:=C3\nEND:VCARD\n\n"
    cards += "BEGIN:VCARD\nFN:Al\nBEGIN:VCARD\nEND:VCARD\nFN:Bo\nBEGIN:VCARD"
    message = r"(?s)FN on line 2: byte 0xc3.*:5: .* no END.*:9: FN is outside.*:10: .*truncated"
    with pytest.raises(BynameError, match=message):
        read_content(tmp_path, cards, "a.vcf")


@pytest.mark.parametrize("file_content", [GOOGLE, OLDER_GOOGLE.encode("utf-16"), OUTLOOK])
def test_google_and_outlook_csv_have_the_same_entries(tmp_path, file_content):
    assert read_content(tmp_path, file_content).entries == (
        Entry("1", "Elizabeth Ann Moss", ("Liz", "Betty", "Elizabeth Moss"), "Acme"),
        Entry("3", "Harbour Taxis"),
    )


def test_title_column_is_a_name_prefix_only_for_outlook(tmp_path):
    assert get_names(read_content(tmp_path, "Title,First Name,Last Name,Job Title\nDr.,Al,Lee,Chef\n")) == [
        "Dr. Al Lee"
    ]
    entries = read_content(tmp_path, "id,title,first_name,last_name,synonyms\n07,Chef,Al,Lee,Boss\n").entries
    assert entries == (Entry("07", "Al Lee", ("Boss",)),)


def test_contact_synonyms_are_validated_and_merged(tmp_path):
    contact = '[{"first_name": "Al", "middle_name": "J.", "last_name": "Lee", "nickname": "Ally", "synonyms": %s}]'
    entry = read_content(tmp_path, contact % '["Boss", "Chief|Cook"]', "a.json").entries[0]
    assert entry.synonyms == ("Boss", "Chief|Cook", "Ally", "Al Lee")
    with pytest.raises(BynameError, match=r"synonyms .* an object"):
        read_content(tmp_path, contact % "{}", "a.json")


def test_unused_contact_fields_are_absent_from_the_build(tmp_path):
    file_content = {"a.vcf": ANDROID, "b.vcf": MODERN, "c.csv": GOOGLE, "d.csv": OLDER_GOOGLE, "e.csv": OUTLOOK}
    build = byname.build(
        [write_file(tmp_path, content, name) for name, content in file_content.items()], tmp_path / "out"
    )
    retained = repr(build.catalogs) + "".join(path.read_text() for path in build.folder.glob("report.*"))
    assert "Harbour Taxis" in retained
    assert not any(private in retained.lower() for private in ("secret", "900123", "900456", "uuid"))


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ("VERSION:2.1\nFN:John Quincy\n Adams", ["John Quincy Adams"]),
        ("VERSION:3.0\nFN:John Quin\n cy Adams", ["John Quincy Adams"]),
        ("FN;ALTID=1;LANGUAGE=ja:山田太郎\nFN;ALTID=1;LANGUAGE=en:Taro Yamada", ["山田太郎", "Taro Yamada"]),
        ("FN:Bob\nFN;PREF=2:Rob\nFN;PREF=1:Robert", ["Robert", "Rob", "Bob"]),
        ("N:Ng;Siobhan\nX-PHONETIC-FIRST-NAME:Shivawn", ["Siobhan Ng", "Shivawn Ng"]),
        (
            "FN:山田太郎\nN:山田;太郎\nX-PHONETIC-FIRST-NAME:たろう\nX-PHONETIC-LAST-NAME:やまだ",
            ["山田太郎", "やまだ たろう"],
        ),
        ("FN;ENCODING=BASE64:SsO2cmc=", ["Jörg"]),
        ("FN;ENCODING=b:SsO2cmc=", ["Jörg"]),
        ("FN; CHARSET = UTF-8:Jörg", ["Jörg"]),
        ("FN;CHARSET=ISO-8859-1:Jörg", ["Jörg"]),
        ("NOTE:uses quoted-printable, a=\nFN:Al", ["Al"]),
        ("FN:Al\nN;broken\nX-ANDROID-CUSTOM;CHARSET=UTF-8;QUOTED-PRINTABLE:relation;=FF", ["Al"]),
        ("FN:Al\nORG;CHARSET=UTF-8;QUOTED-PRINTABLE:Acme;=FF\nORG;CHARSET=nope;BASE64:QQ==", ["Al"]),
    ],
)
def test_vcard_properties_give_name_and_synonyms(tmp_path, properties, expected):
    (entry,) = read_content(tmp_path, f"BEGIN:VCARD\n{properties}\nEND:VCARD\n", "a.vcf").entries
    assert [entry.name, *entry.synonyms] == expected


@pytest.mark.parametrize("line", [b"FN;QUOTED-PRINTABLE:Nu=F1ez", b"FN;ENCODING=b:TnXxZXo=", b"FN:Nu\xf1ez"])
@pytest.mark.parametrize(("encoding", "expected"), [("cp1250", "Nuńez"), ("cp1252", "Nuñez")])
def test_encoding_option_applies_to_vcard_values(tmp_path, line, encoding, expected):
    assert get_names(read_content(tmp_path, b"BEGIN:VCARD\n%s\nEND:VCARD" % line, "a.vcf", encoding=encoding)) == [
        expected
    ]


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("a.vcf", "BEGIN:VCARD\nFN:Al Lee\nORG;BASE64:A\nEND:VCARD"),
        ("a.json", '[{"first_name": "Al", "last_name": "Lee", "company": {}}]'),
    ],
)
def test_unreadable_company_is_an_error_only_if_used(tmp_path, file_name, content):
    assert get_names(read_content(tmp_path, content, file_name, columns={"qualifier": ""})) == ["Al Lee"]
    with pytest.raises(BynameError, match="the qualifier is"):
        read_content(tmp_path, content, file_name)

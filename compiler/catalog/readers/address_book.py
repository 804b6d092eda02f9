"""Converts contacts to entries, including those in the CSV files of Google and Outlook."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from . import ReadOptions
from .rows import ListCell, Row, RowNumber, Table, UnreadableCell, format_omission_note, split_items

# The headings of each part, without their spaces: Google's, Google's older ones, Outlook's and Thunderbird's.
_FULL = ("name", "displayname", "fullname")
_GIVEN, _FAMILY = ("firstname", "givenname"), ("lastname", "familyname", "surname")
_PARTS = (("nameprefix",), _GIVEN, ("middlename", "additionalname"), _FAMILY, ("namesuffix", "suffix"))
_NICKNAME = ("nickname",)
_COMPANY = ("organizationname", "organization1-name", "company", "organization")

# Phones put one of these instead of a missing name.
_NUMBER_OR_ADDRESS = re.compile(r"\W*(\d\W*){5,}|[^\s@]+@[^\s@]+\.\w+")


@dataclass(frozen=True)
class Contact:
    full: str
    parts: Sequence[str]  # prefix, given, middle, family and suffix
    nicknames: Sequence[str]
    company: str

    def make_cells(self) -> dict[str, str]:
        """Return the name, synonyms and qualifier. The name falls back to a nickname, then to the company."""
        _, given, _, family, _ = self.parts
        names = (self.full, " ".join(filter(None, self.parts)), *self.nicknames, self.company)
        name = next(filter(_is_name, names), "")
        # A long name, such as "Mr. John Quincy Smith Jr.", gets its spoken form as a synonym.
        short_names = (
            [f"{given} {family}"] if given and family and len(name.split()) > len(f"{given} {family}".split()) else []
        )
        synonyms = ListCell(
            dict.fromkeys(text for text in (*self.nicknames, *short_names) if text != name and _is_name(text))
        )
        return {"name": name, "synonyms": synonyms, "qualifier": self.company if self.company != name else ""}


def _is_name(text: str) -> bool:
    return bool(text) and not _NUMBER_OR_ADDRESS.fullmatch(text[:300])


def remove_unnamed_contacts(table: Table, rows: Iterable[Row], options: ReadOptions) -> Table:
    """Return `table` with those of `rows` that have a name. Generated ids count all rows, including omitted ones."""
    name_headings = [heading for heading in options.get_headings("name") if heading in table.columns]
    named_rows, unnamed_lines = [], []
    for number, row in enumerate(rows, 1):
        if any(row[heading] for heading in name_headings or ["name"]):
            named_rows.append(
                row if "id" in table.columns else replace(row, cells=row.cells | {"id": RowNumber(number)})
            )
        else:
            unnamed_lines.append(row.line)
    columns = tuple(dict.fromkeys(("name", "id", "synonyms", "qualifier", *table.columns)))
    notes = table.notes + format_omission_note(unnamed_lines, "with no name")
    return replace(table, columns=columns, rows=tuple(named_rows), notes=notes)


def _compact_heading(heading: str) -> str:
    return heading.replace(" ", "").replace("_", "")


def is_address_book(headings: Collection[str]) -> bool:
    """Return whether `headings` include a given name and a family name."""
    compact_headings = set(map(_compact_heading, headings))
    return not compact_headings.isdisjoint(_GIVEN) and not compact_headings.isdisjoint(_FAMILY)


def convert_address_book(table: Table, options: ReadOptions) -> Table:
    """Return `table` with name, synonyms and qualifier cells if it is an address book, and otherwise unchanged."""
    if not is_address_book(table.columns):
        return table
    columns_by_heading = {_compact_heading(column): column for column in table.columns}
    # In Outlook's files, the title is a prefix such as "Dr.". Elsewhere it is the job.
    if "jobtitle" in columns_by_heading and "title" in columns_by_heading:
        columns_by_heading.setdefault("nameprefix", columns_by_heading["title"])
    sources = [
        next((columns_by_heading[heading] for heading in headings if heading in columns_by_heading), None)
        for headings in (_FULL, *_PARTS, _NICKNAME, _COMPANY)
    ]

    def convert_row(row: Row) -> Row:
        cells = [row[source] if source else "" for source in sources]
        full, *parts, nicknames, company = ("" if isinstance(cell, UnreadableCell) else cell for cell in cells)
        nickname_list = ListCell(re.split(r":::|[|,;]", f"{nicknames}")).items
        contact_cells = Contact(
            full.partition(":::")[0].strip(), parts, nickname_list, company.partition(":::")[0].strip()
        ).make_cells()
        explicit_synonyms = row["synonyms"]
        synonyms = ListCell(dict.fromkeys(split_items(explicit_synonyms) + split_items(contact_cells["synonyms"])))
        contact_cells["synonyms"] = explicit_synonyms if isinstance(explicit_synonyms, UnreadableCell) else synonyms
        # An unreadable cell is an error only in the field that depends on it.
        for field, cell in zip(("name", *[""] * len(_PARTS), "synonyms", "qualifier"), cells, strict=True):
            if isinstance(cell, UnreadableCell) and (field or not full):
                contact_cells[field if field and contact_cells["name"] else "name"] = cell
        return Row(row.line, row.cells | contact_cells | {"qualifier": row["qualifier"] or contact_cells["qualifier"]})

    columns = tuple(column for column in table.columns if column in options.fields_by_heading or column not in sources)
    return remove_unnamed_contacts(replace(table, columns=columns), map(convert_row, table.rows), options)

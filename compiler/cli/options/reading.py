"""The options of the commands that read catalog files."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ...catalog.readers import FIELDS, FORMATS, ReadOptions

CATALOG_HELP = "CSV, TSV, xlsx, JSON, a list of names, vCard, M3U, or Home Assistant's .storage directory"
_DECIMAL_SEPARATORS = {"point": ".", "comma": ","}


def _parse_column(text: str) -> tuple[str, str]:
    field, equals, heading = text.partition("=")
    if not equals or field.strip().lower() not in FIELDS:
        raise ArgumentTypeError(
            f"expected FIELD=HEADING, as in name=Title, got {text!r}. The fields are {', '.join(FIELDS)}."
        )
    return field.strip().lower(), heading


def add_read_options(parser: ArgumentParser) -> None:
    """Add --column, --format, --encoding and --decimal to `parser`."""
    add = parser.add_argument_group("reading the files").add_argument
    column_help = (
        "take a field from this column, as in name=Title. Repeat it to join columns; FIELD= leaves a field out"
    )
    add("--column", metavar="FIELD=HEADING", type=_parse_column, action="append", default=[], help=column_help)
    add("--format", choices=FORMATS, help="of files whose extension selects no format; list makes every line a name")
    add("--encoding", metavar="NAME", help="text encoding, such as cp1250 (default: detected)")
    add("--decimal", choices=_DECIMAL_SEPARATORS, help="the decimal separator of popularities such as 1,234")


def get_read_options(options: Namespace) -> ReadOptions:
    """Return the `ReadOptions` in the parsed command line `options`."""
    columns: dict[str, list[str]] = {}
    for field, heading in options.column:
        columns.setdefault(field, []).append(heading)
    return ReadOptions(columns, options.format, options.encoding, _DECIMAL_SEPARATORS.get(options.decimal))

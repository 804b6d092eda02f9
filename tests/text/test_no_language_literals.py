"""No word or letter rule of a language stands in the text and scoring code. It belongs in compiler/languages/."""

import ast
import re

import pytest

from support.helpers import ROOT

PYTHON_DIRECTORIES = ["text", "reference/score", "reference/search", "reference/decision", "reference/grammar"]
# Arguments of library functions: encodings, error handlers, byte orders and binary formats.
TECHNICAL_LITERALS = {
    "utf-16-le",
    "utf-32-le",
    "surrogatepass",
    "ignore",
    "ascii",
    "big",
    "little",
    "stable",
    "<u4",
    "<H",
}
ROMAN_NUMERALS = {"i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"}
# Roman numerals, Unicode categories, keys of the TOML files, and the image's magic number.
ALLOWED_BY_FILE = {
    "compile_tables.py": {"places", "things", "others"},
    "contrasts.py": {"strong_prefixes", "prefixes", "separable_prefixes", "suffixes"},
    "folding.py": {"NFKD", "Cf", "Cn", "Co", "Cs", "LMN", "M", "Nd"},
    "image.c": {'"BYNM"'},
    "lexicon.py": ROMAN_NUMERALS | {"names", "homophones"},
    "numeral.py": ROMAN_NUMERALS,
    "numeral.c": {"'i'", "'v'", "'x'"},
    "spelling.py": {"letters", "homophones"},
}
C_TOKEN = re.compile(
    r"""/\*.*?\*/|\#include[^\n]*|(?:-|[<>]=)\s*(?:\(\w+\))?'[azAZ]'|('(?:\\.|[^'\\])+'|"(?:\\.|[^"\\])*")""", re.DOTALL
)


def list_exempt_nodes(node):
    """Return the children of `node` whose strings are documentation, messages, data keys or alphabet bounds."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Raise():
            return [node]
        case ast.Assert(msg=child) | ast.Subscript(slice=child) | ast.FunctionDef(returns=child):
            return [child] if child else []
        case ast.Call(func=ast.Name(id="load_toml" | "read_text" | "get_file" | "TypeVar")):
            return node.args
        case ast.Call(func=ast.Name(id="ord"), args=[ast.Constant(value="a" | "z")]):
            return node.args
        case ast.Compare(ops=[ast.LtE(), *_]):
            return [child for child in (node.left, *node.comparators) if isinstance(child, ast.Constant)]
    return []


def find_python_literals(source):
    """Return the string literals of `source` that contain a letter outside a range or escape of a pattern."""
    nodes = list(ast.walk(ast.parse(source)))
    exempt = {child for node in nodes for root in list_exempt_nodes(node) for child in ast.walk(root)}
    constants = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in exempt)
    texts = (value.decode("latin-1") if isinstance(value, bytes) else value for value in constants)
    return {
        text for text in texts if isinstance(text, str) and re.search("[A-Za-z]", re.sub(r"A-Z|a-z|\\\w", "", text))
    } - TECHNICAL_LITERALS


def find_c_literals(source):
    """Return the character and string literals of `source` that contain a letter, except alphabet bounds."""
    return {literal for literal in C_TOKEN.findall(source) if re.search(r"(?<!\\)[A-Za-z]", literal)}


def find_unexpected_literals(paths, find_literals):
    assert len(paths) > 30
    literals = {path: find_literals(path.read_text(encoding="utf-8")) for path in paths}
    return [(path.name, text) for path in paths for text in literals[path] - ALLOWED_BY_FILE.get(path.name, set())]


def test_python_has_no_word_literals():
    paths = [path for directory in PYTHON_DIRECTORIES for path in (ROOT / "compiler" / directory).glob("*.py")]
    assert find_unexpected_literals(paths, find_python_literals) == []


def test_c_has_no_word_literals():
    paths = list((ROOT / "firmware" / "runtime").glob("*/*.[ch]"))
    assert find_unexpected_literals(paths, find_c_literals) == []


@pytest.mark.parametrize(
    ("find_literals", "source", "expected"),
    [
        (find_python_literals, 'word == "a" or word in ("the", b"an")', {"a", "the", "an"}),
        (find_python_literals, 're.compile("[0-9]+(?:st|nd)")', {"[0-9]+(?:st|nd)"}),
        (find_python_literals, '"""The docstring."""\n"a" <= data["key"] <= "z"', set()),
        (find_c_literals, """unit == 'a' || append("the")""", {"'a'", '"the"'}),
        (find_c_literals, """/* "the" */ unit - 'a' < 26 && unit != '\\''""", set()),
    ],
)
def test_scanners_find_only_word_literals(find_literals, source, expected):
    assert find_literals(source) == expected

"""Reads the manual's pages."""

import re

from support.helpers import ROOT

PAGES = ["README.md", "CONTRIBUTING.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]


def read_page(page):
    return (ROOT / page).read_text(encoding="utf-8")


def list_code_blocks(page):
    """Return each block's `(language, text, file)`. `file` is set if the preceding text ends with "`NAME`:"."""
    blocks = re.findall(r"(?ms)(?:`([\w.]+\.\w+)`:\n\n)?^```(\w*)\n(.*?)^```", read_page(page))
    return [(language, text, file) for file, language, text in blocks]


def list_examples(page, language):
    return [text for kind, text, _ in list_code_blocks(page) if kind == language]

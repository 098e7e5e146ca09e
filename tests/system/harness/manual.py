"""Reads the manual's pages, so that tests run what a reader would copy."""

import re

from stack.files import CHECKOUT

CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def code_blocks(page):
    """Returns (language, text) for each fenced block of docs/`page`, in order."""
    return CODE_BLOCK.findall((CHECKOUT / "docs" / page).read_text())


def python_function(page, name):
    """Returns the function that one of the page's Python blocks defines, with its own imports."""
    [source] = [text for _, text in code_blocks(page) if f"def {name}(" in text]
    names = {}
    exec(compile(source, page, "exec"), names)
    return names[name]

"""Tables for the terminal, where Japanese characters are twice as wide."""

from collections.abc import Container, Iterable, Iterator

from wcwidth import wcswidth

TextRows = list[list[str]]


def align(rows: Iterable[Iterable[str]], numbers: Container[int] = ()) -> Iterator[str]:
    """A line for each row. The columns in `numbers` are aligned to the right."""
    cells = [[(text, wcswidth(text)) for text in map(printable, row)] for row in rows]
    widths = [max(width for _, width in column) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = []
        for at, (text, width) in enumerate(row):
            space = " " * (widths[at] - width)
            padded.append(space + text if at in numbers else text + space)
        yield "  ".join(padded).rstrip()


def printable(text: str) -> str:
    """Keeps a field's control characters from steering the terminal."""
    if text.isprintable():
        return text
    return "".join(x if x.isprintable() or x == "\u3000" else repr(x)[1:-1] for x in text)

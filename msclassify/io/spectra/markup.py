"""XML as a stream of the few elements that a reader wants."""

import codecs
import re
from collections.abc import Container, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra.scan import damaged
from msclassify.io.stream import blocks, head

_DECLARED = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)""")


def root_tag(text: str) -> str:
    """The name of the outermost element of a file that begins so; "" if it is not XML."""
    if not (text := text.lstrip("\ufeff \t\r\n")).startswith("<"):
        return ""
    found = re.search(r"<(?:\w+:)?([A-Za-z]\w*)", re.sub(r"(?s)<!--.*?-->", "", text))
    return found[1] if found else ""


def beginning(path: Path) -> str:
    """The first lines, as text."""
    data = head(path)
    return data.decode(_encoding(data, path), "replace")


def _encoding(start: bytes, path: Path) -> str:
    """As appendix F of the XML standard finds it: by the first bytes, then by the declaration."""
    for wide in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if start.startswith(("\ufeff".encode(wide), "<".encode(wide))):
            return wide
    if not (declared := _DECLARED.match(start)):
        return "utf-8"
    try:
        name = declared[1].decode()
        # .NET programs declare UTF-16 and then write UTF-8.
        return name if b"<?xml".decode(name, "replace") == "<?xml" else "utf-8"
    except (LookupError, ValueError):
        raise InputError(
            f"{path} is in the unknown encoding {name!r}", "save it as UTF-8", file=path
        ) from None


def _text(path: Path) -> Iterator[str]:
    """expat itself knows no encoding with several bytes a letter but Unicode's, and gives up on
    one stray byte in a name."""
    decoder = None
    for block in blocks(path):
        if decoder is None:
            decoder = codecs.getincrementaldecoder(_encoding(block, path))("replace")
            yield decoder.decode(block).lstrip("\ufeff \t\r\n")
        else:
            yield decoder.decode(block)


def elements(path: Path, whole: Container[str], opening: Container[str] = ()) -> Iterator[Element]:
    """Elements in file order: ``whole`` ones with their content, ``opening`` ones without it."""
    parser, collector = expat.ParserCreate(), _Collector(whole, opening)

    def refuse(*_: object) -> None:
        # Entities can only be declared in a DOCTYPE, which no format of spectra uses.
        raise InputError(
            f"{path} has a DOCTYPE, which is never followed", "export it without one", file=path
        )

    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler, parser.EndElementHandler = collector.start, collector.end
    parser.CharacterDataHandler = collector.data
    parser.buffer_text, parser.buffer_size = True, 2**18
    held_bytes = 0
    try:
        for block in _text(path):
            parser.Parse(block)
            held_bytes = 0 if collector.found else held_bytes + len(block)
            limits.check_unpacked(held_bytes, path)
            yield from collector.found
            collector.found.clear()
        parser.Parse("", True)
        yield from collector.found
    except InputError:
        raise
    except (expat.ExpatError, ValueError) as error:
        raise damaged(path, error) from error


class _Collector:
    def __init__(self, whole: Container[str], opening: Container[str]) -> None:
        self.whole, self.opening = whole, opening
        self.found: list[Element] = []
        self.builder, self.depth = TreeBuilder(), 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if self.depth or tag in self.whole:
            self.builder.start(tag, attributes)
            self.depth += 1
        elif tag in self.opening:
            self.found.append(Element(tag, attributes))

    def data(self, text: str) -> None:
        if self.depth:
            self.builder.data(text)

    def end(self, tag: str) -> None:
        if self.depth:
            self.builder.end(tag.rpartition(":")[2])
            self.depth -= 1
            if not self.depth:
                self.found.append(self.builder.close())
                self.builder = TreeBuilder()

"""The manual's pages, and the examples on them."""
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    """One shell command, or one whole block of another language."""

    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def file_name(self):
        """A block that opens with a comment such as `# cora.yaml` is that file."""
        named = re.match(r"# ([\w/.-]+\.\w+)$", self.text, re.MULTILINE)
        return named and named[1]


def examples_on(page):
    text = page.read_text()
    for block in FENCED.finditer(text):
        language, body = block.groups()
        parts = re.finditer(r"^[^#\n](?:\\\n|.)*" if language == "sh" else r"(?s).+", body, re.MULTILINE)
        for part in parts:
            yield Example(page, text.count("\n", 0, block.start(2) + part.start()) + 1, language, part[0])


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

"""Does what a page of the manual tells its reader to do, one fenced block after another.

- A block after a paragraph that ends in `FILE`: is that file's text, or a change to it if it is a diff.
- A console block holds commands after "$ ", each with some of the lines that it prints.
"""
import re

BLOCK = re.compile(r"(?:`(?P<file>[\w.]+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)


def apply_diff(path, diff):
    before, after = ("".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != sign) for sign in "+-")
    assert path.read_text().count(before) == 1, diff
    path.write_text(path.read_text().replace(before, after))


def run_console(text, folder, shell):
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        fails = any(line.startswith("error:") for line in shown)
        printed = shell(command, folder, code=None if fails else 0)
        for line in shown:
            assert line == "..." or line.split() in [each.split() for each in printed.splitlines()], \
                f"The page shows\n{line}\nbut `{command}` prints\n{printed}"


def follow(page, folder, shell):
    for block in BLOCK.finditer(page):
        if block["language"] == "console":
            run_console(block["text"], folder, shell)
        elif block["language"] == "diff":
            apply_diff(folder / block["file"], block["text"])
        elif block["file"]:
            (folder / block["file"]).write_text(block["text"])

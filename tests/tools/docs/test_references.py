"""What the manual's prose names exists, and what the command offers is in the manual."""
import json
import re

import pytest
from pages import PAGES, ROOT, anchors_of, prose_of

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def options(wsesim):
    """By command."""
    commands = re.findall(r"^  ([a-z-]+)  ", wsesim("--help").stdout.partition("Subcommands:")[2], re.MULTILINE)
    assert "run" in commands
    return {name: set(re.findall(r"--[a-z]+", wsesim(name, "--help").stdout)) - {"--help"} for name in commands}


@pytest.fixture(scope="module")
def keys(wsesim):
    sections = json.loads(wsesim("describe", "--json").stdout).values()
    return {key["key"] for section in sections for topic in section for key in topic.get("keys", [])}


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or anchor in anchors_of(path)


@each_page
def test_paths_exist(page):
    folders = "cmake|configs|examples|fabric|kernels|pe|sim|tests|tools|validation"
    paths = re.findall(rf"`((?:{folders})/[\w./-]*)[` ]", prose_of(page))
    assert [path for path in paths if "NAME" not in path and not (ROOT / path).exists()] == []


@each_page
def test_commands_in_the_prose_have_those_options(options, page):
    for command, rest in re.findall(r"`wsesim ([a-z][a-z-]*)([^`]*)`", prose_of(page)):
        assert set(re.findall(r"--[a-z]+", rest)) - {"--help"} <= options[command]


@each_page
def test_dotted_keys_exist(keys, page):
    named = re.findall(r"`((?:machine|kernel|run|output)\.[a-z_0-9.]+)[`:]", prose_of(page))
    unknown = [name for name in named if not any(f"{key}.".startswith(f"{name}.") for key in keys)]
    assert [name for name in unknown if not name.endswith((".hpp", ".cpp", ".h5", ".sh"))] == []


def test_the_page_of_commands_has_every_command_and_option(options):
    lines = (ROOT / "docs/commands.md").read_text().splitlines()
    for command, names in options.items():
        (line,) = [line for line in lines if re.match(rf"\| `wsesim {command}[ `]", line)]
        assert names - {"--output"} <= set(re.findall(r"--[a-z]+", line))


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []

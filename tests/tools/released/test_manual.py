"""The keys, flags and figures that the manual of 0.1 shows. The lists here only ever grow."""
import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FLAGS = {
    "run": "--set -o --json",
    "check": "--set --json",
    "describe": "--plugin --json --markdown",
    "graph": "--format --json",
    "sweep": "-o --check --jobs --shard --scheduler --submit",
    "collect": "--pareto",
    "validate": "--rows --full --record --json",
    "calibrate": "--write --json",
    "gpu-export": "--set -o",
    "gpu-fit": "--json",
}


def listed(name, leading):
    """The lines of a list as words, grouped by their first few."""
    groups = {}
    for words in map(str.split, (HERE / name).read_text().splitlines()[1:]):
        groups.setdefault(" ".join(words[:leading]), []).append(words[leading:])
    return groups


CONFIG_KEYS = listed("config_keys.txt", 1)
JSON_KEYS = listed("json_keys.txt", 2)


def has(document, dotted_key):
    for part in dotted_key.split("."):
        if not isinstance(document, dict) or part not in document:
            return False
        document = document[part]
    return True


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(wsesim, command):
    offered = wsesim(command, "--help").stdout.replace(",", " ").split()
    assert [flag for flag in FLAGS[command].split() if flag not in offered] == []


@pytest.mark.parametrize("topic", CONFIG_KEYS)
def test_config_keys_keep_their_names_and_choices(wsesim, topic):
    offered = {}
    for row in json.loads(wsesim("describe", topic, "--json").stdout)["keys"]:
        offered.setdefault(row["key"], set()).update(row["type"].replace(",", " ").split())
    assert [key for key, *choices in CONFIG_KEYS[topic] if key not in offered or set(choices) - offered[key]] == []


@pytest.mark.parametrize("case", JSON_KEYS)
def test_figures_keep_their_keys(wsesim, case):
    command, config = case.split()
    figures = json.loads(wsesim(command, HERE / f"configs/{config}.yaml", "--json").stdout)
    assert [key for key, in JSON_KEYS[case] if not has(figures, key)] == []

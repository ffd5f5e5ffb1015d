"""The slice of a field and the traces show the stored values."""
import pytest
from wsesim_tools import cli, field_plots

CONFIG = """{machine: {mesh: [2, 2]}, output: {values: true}, kernel: {type: stencil, grid: [4, 3, 2], steps: 3,
  scalars: {s: 1}, update: {u: u + s}, initial: 100*x + 10*y + z, receivers: [{field: u, at: [0, 0, 1]}]}}"""


@pytest.fixture
def outputs(wsesim, in_scratch_folder):
    wsesim("run", "-", "-o", "run.h5", input=CONFIG)
    return field_plots.load_outputs("run.h5")


def test_a_slice_has_its_first_axis_across(outputs):
    assert field_plots.field(outputs).axes[0].images[0].get_array()[2].tolist() == [24, 124, 224, 324]
    assert field_plots.field(outputs, "u", "X = 1").axes[0].images[0].get_array()[0].tolist() == [103, 113, 123]


def test_a_trace_rises_with_its_values(outputs):
    assert field_plots.traces(outputs).axes[0].lines[0].get_ydata() == pytest.approx([-0.24, -0.36, -0.48])


def test_what_a_run_lacks_is_refused_with_the_remedy(wsesim, outputs, capsys):
    wsesim("run", "-", "-o", "bare.h5", input="{machine: {mesh: [2, 2]}, kernel: {type: traffic}}")
    assert cli.main(["traces", "run.h5", "-o", "traces.png"]) == 0
    for arguments, words in [(["bare.h5"], "output.values"), (["run.h5", "--of", "v"], "It has: u"),
                             (["run.h5", "--at", "z=2"], "z=0 to 1")]:
        assert cli.main(["field", *arguments, "-o", "field.png"]) == 2
        assert words in capsys.readouterr().err

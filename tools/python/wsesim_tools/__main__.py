"""`python3 -m wsesim_tools` is `wsesim-plot`."""
import sys

from .cli import command

sys.exit(command())

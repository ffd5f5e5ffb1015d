"""`python3 -m wsesim_tools` is `wsesim-plot`."""
import sys

from .cli import main

sys.exit(main())

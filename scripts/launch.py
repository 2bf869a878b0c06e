"""The start of both programs in the bundle. The program's own name says which it is."""

import sys
from pathlib import Path

if Path(sys.executable).stem == "mildm-gui":
    from mildm_gui.app import main
else:
    from mildm_core.cli import main

sys.exit(main())

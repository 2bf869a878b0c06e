"""Multi-instance learning with discriminative bag mapping.

Names are imported on first use, so that starting the program does not wait for scikit-learn.
"""

import lazy_loader

__version__ = "1.0.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

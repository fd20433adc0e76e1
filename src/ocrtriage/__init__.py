"""Find the pages that need OCR, read them, and get the text.

The names in `__init__.pyi` are the library, and every module is private. Each name is loaded on first
use, so that a command or a worker loads only what it runs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

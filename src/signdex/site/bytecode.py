"""Compiling Python takes most of a site's start, so a browser keeps the result for its next visit.

This runs there, since only the browser's own version of Python can make it.
"""

import marshal
import shutil
import sys
from collections.abc import Iterator
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from zipfile import ZipFile

_UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
"""The header of bytecode that is trusted without a look at its source."""


def compile_loaded(standard_copy: str, library_copy: str) -> Iterator[None]:
    """Write the standard library's archive with bytecode added, and an archive of all the rest.

    It yields after each module, so that the visitor's calls are answered meanwhile.
    """
    zipped = next(path for path in sys.path if path.endswith(".zip"))
    shutil.copyfile(zipped, standard_copy)
    sources = {str(getattr(one, "__file__", "")): one for one in sys.modules.copy().values()}
    with ZipFile(standard_copy, "a") as standard, ZipFile(library_copy, "w") as library:
        for source, module in sources.items():
            read = getattr(module.__loader__, "get_data", None) if source.endswith(".py") else None
            if read:
                code = compile(read(source), source, "exec", dont_inherit=True)
                content = _UNCHECKED + marshal.dumps(code)
                if Path(source).is_relative_to(zipped):
                    standard.writestr(f"{Path(source).relative_to(zipped)}c", content)
                else:
                    library.writestr(cache_from_source(source).lstrip("/"), content)
                yield

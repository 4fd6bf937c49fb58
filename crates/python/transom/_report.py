"""Rules, explanations and reports, as text, as data and as a page."""

import html
import json
import os
from dataclasses import dataclass
from typing import Any, Self

from . import _engine


@dataclass(frozen=True, repr=False)
class Report:
    """Prints as `text`, and shows in a notebook as its page.

    `data` holds plain dicts, lists and numbers. `html` is a whole document that loads nothing; an explanation has none.
    """

    text: str
    data: Any
    html: str | None

    @classmethod
    def _from_engine(cls, parts: tuple[str, str, str | None]) -> Self:
        text, data, page = parts
        return cls(text, json.loads(data), page)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str | None:
        if self.html is None:
            return None
        # A frame keeps the page's style and the notebook's apart.
        style = "width: 100%; height: 720px; border: 0; resize: vertical"
        return f'<iframe sandbox="allow-downloads" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, or the text if there is none. The file is written whole or not at all."""
        _engine.write(path, self.text if self.html is None else self.html)

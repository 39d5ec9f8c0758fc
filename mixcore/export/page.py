"""HTML pages that need nothing else: their styles, scripts and tables are all inside them."""

import base64
import math
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd

from mixcore.tables import to_csv

_MOST_ROWS = 200

# Whatever a page holds, the browser fetches nothing on its behalf.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)

_STYLE = """
:root { color-scheme: light dark; --text: #1f2933; --page: #ffffff; --soft: #f3f5f8;
  --link: #0072b2; --rule: rgba(125, 136, 150, .3) }
@media screen and (prefers-color-scheme: dark) {
  :root { --text: #e4e8ee; --page: #12161c; --soft: #1c222b; --link: #5aaee6 } }
body { max-width: 62rem; margin: auto; padding: 1rem 1rem 3rem; color: var(--text);
  background: var(--page); font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word }
h1 { font-size: 1.7rem; line-height: 1.2; margin-bottom: .4rem }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem; border-bottom: 1px solid var(--rule);
  break-after: avoid }
ul { padding-left: 1.2rem }
a, button { color: var(--link) }
figure { margin: 1rem 0 1.6rem; overflow: auto hidden; break-inside: avoid }
figcaption { font-size: .88rem; opacity: .85 }
.save { display: flex; justify-content: end; gap: .8rem; margin: .2rem 0; font-size: .8rem }
.save button { font: inherit; padding: 0; border: 0; background: none; cursor: pointer;
  text-decoration: underline }
.verdict { padding: .6rem .9rem; background: var(--soft); border-left: 4px solid #009e73 }
.verdict.doubtful { border-color: #d55e00 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-size: .9rem;
  font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: left; white-space: nowrap;
  border-bottom: 1px solid var(--rule) }
th { background: var(--soft) }
.number { text-align: right }
pre { padding: .8rem; background: var(--soft); font-size: .82rem; overflow-x: auto }
@media print { .save { display: none } pre { white-space: pre-wrap } }
"""

_DRAW = """
function draw(figure) {
  const plot = figure.querySelector(".plot")
  const spec = JSON.parse(figure.querySelector("script").textContent)
  const colour = (name) => getComputedStyle(plot).getPropertyValue(name)
  const look = spec.layout.template?.layout ?? spec.layout
  look.font = { ...look.font, color: colour("--text") }
  look.paper_bgcolor = colour("--page")
  plot.style.height = `${spec.layout.height ?? 480}px`
  if (spec.layout.grid) plot.style.minWidth = `${230 * spec.layout.grid.columns}px`
  spec.config = { responsive: true, displaylogo: false,
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] }
  Plotly.react(plot, spec)
  for (const button of figure.querySelectorAll(".save button"))
    button.onclick = () => Plotly.downloadImage(plot, {
      format: button.innerText.toLowerCase(), filename: figure.dataset.name,
      scale: 2, width: plot.offsetWidth, height: plot.offsetHeight })
}
const drawAll = () => document.querySelectorAll("figure").forEach(draw)
matchMedia("(prefers-color-scheme: dark)").onchange = drawAll
drawAll()
"""


def figure_page(figure: Any, *, title: str = "figure") -> str:
    """A page that opens offline, of a plotly figure or its JSON. It holds the points shown."""
    return page(title, [chart(title, figure)])


def page(title: str, parts: Iterable[str]) -> str:
    library = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    return "\n".join(
        [
            '<!doctype html><html lang="en-GB"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>",
            *parts,
            f"<script>{library}</script><script>{_DRAW}</script></body></html>",
        ]
    )


def text(tag: str, words: object, *, style: str = "") -> str:
    opening = f'{tag} class="{style}"' if style else tag
    return f"<{opening}>{escape(str(words))}</{tag}>"


def bullets(sentences: Iterable[str]) -> str:
    return f"<ul>{''.join(text('li', sentence) for sentence in sentences)}</ul>"


def chart(name: str, figure: Any, caption: str = "") -> str:
    spec = figure if isinstance(figure, str) else figure.to_json(validate=False)
    spec = spec.replace("<", "\\u003c")  # No text may close the element that holds it.
    return (
        f'<figure data-name="{escape(name)}"><script type="application/json">{spec}</script>'
        '<div class="plot"></div><div class="save"><button>PNG</button><button>SVG</button></div>'
        f"{text('figcaption', caption)}</figure>"
    )


def table(name: str, rows: pd.DataFrame, *, shown: pd.DataFrame | None = None) -> str:
    """The first rows, or those of a more readable form, with a link to all of them in full."""
    shown = (rows if shown is None else shown).head(_MOST_ROWS)
    columns = [
        [
            text(tag, cell, style="number" if column.dtype.kind in "iuf" else "")
            for tag, cells in (("th", [heading]), ("td", readable(column)))
            for cell in cells
        ]
        for heading, column in shown.items()
    ]
    lines = "".join(f"<tr>{''.join(line)}</tr>" for line in zip(*columns, strict=True))
    more = f"The first {len(shown):,} of {len(rows):,} rows." if len(rows) > len(shown) else ""
    content = base64.b64encode(to_csv(rows).encode("utf-8-sig")).decode()
    link = f'<a download="{name}.csv" href="data:text/csv;base64,{content}">CSV</a>'
    return f'<div class="scroll"><table>{lines}</table></div><p class="save">{more} {link}</p>'


def readable(column: pd.Series, *, figures: int = 4) -> list[str]:
    """A column's cells for the eye. The CSV has every digit."""
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in column]
    if column.dtype.kind == "M":
        column = column.dt.tz_localize(None)
    if column.dtype.kind != "f":
        return column.astype("str").fillna("").tolist()
    # Values far from zero, such as years, keep enough figures to be told apart.
    span, size = column.max() - column.min(), column.abs().max()
    if 0 < span < size / 10:
        figures += min(int(math.log10(size / span)), 8)
    return ["" if pd.isna(value) else _rounded(value, figures) for value in column]


def _rounded(value: float, figures: int) -> str:
    return f"{value:.0f}" if 10**figures <= abs(value) < 1e15 else f"{value:.{figures}g}"

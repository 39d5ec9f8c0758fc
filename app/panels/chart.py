"""A plotly figure that keeps its zoom when redrawn, which `st.plotly_chart` does not."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from app import state
from mixcore.export.page import figure_page
from mixcore.launch import PLOTLY_ROUTE

_HTML = """<div class="mixcore-chart">
<div class="plot" role="img"></div>
<div class="save"><button>PNG</button><button>SVG</button></div>
</div>"""

_CSS = """
.mixcore-chart { position: relative; padding-bottom: .4rem }
@media (max-width: 640px) { .mixcore-chart { padding-bottom: 1.4rem } }
.mixcore-chart .plot { height: clamp(340px, 100vh - 310px, 620px) }
.mixcore-chart .save { position: absolute; right: 3.3rem; bottom: 0; display: flex; gap: .3rem }
[class*="st-key-figure_"] { position: relative }
[class*="st-key-html_"] { position: absolute !important; right: 0; bottom: 0; line-height: 0 }
.mixcore-chart .save button, [class*="st-key-html_"] button { width: 3rem; height: 1.3rem;
  min-height: 0; padding: 0; color: inherit; opacity: .7; background: none;
  border: 1px solid rgba(125, 136, 150, .35); border-radius: .3rem }
.mixcore-chart .save button, [class*="st-key-html_"] button p { font-size: .72rem; line-height: 1 }
.mixcore-chart .save button:hover, [class*="st-key-html_"] button:hover { opacity: 1 }
"""

_JS = """
export default async function ({ data, parentElement }) {
  const plot = parentElement.querySelector(".plot")
  await (window.plotlyLoaded ??= new Promise((onload) => document.head.append(
    Object.assign(document.createElement("script"), { src: data.src, onload }))))
  const theme = (name) => getComputedStyle(plot).getPropertyValue(`--st-${name}-color`)
  const drawn = data.figure + theme("background")
  if (!plot.isConnected || plot.drawn === drawn) return
  plot.drawn = drawn
  const figure = JSON.parse(data.figure), { layout } = figure
  layout.template.layout.font.color = theme("text")
  layout.template.layout.paper_bgcolor = theme("background")
  layout.modebar = { bgcolor: "transparent", color: "#7d8896", activecolor: theme("primary") }
  layout.uirevision = [data.subject, layout.xaxis?.title?.text, layout.yaxis?.title?.text].join()
  plot.style.height = layout.height ? `${layout.height}px` : ""
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false  // let a finger scroll
  plot.ariaLabel = data.name
  figure.config = { displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] }
  await Plotly.react(plot, figure)
  plot.watcher ??= new ResizeObserver(() => {
    const size = `${plot.offsetWidth} ${plot.offsetHeight}`
    if (!plot.isConnected) Plotly.purge(plot)
    else if (plot.offsetWidth && size !== (plot.size ?? size)) Plotly.Plots.resize(plot)
    plot.size = size
  })
  plot.watcher.observe(plot)
  for (const button of parentElement.querySelectorAll(".save button"))
    button.onclick = () => Plotly.downloadImage(plot, {
      format: button.innerText.toLowerCase(), filename: data.name,
      scale: 2, width: plot.offsetWidth, height: plot.offsetHeight })
}
"""

_mount = st.components.v2.component("chart", html=_HTML, css=_CSS, js=_JS, isolate_styles=False)


def chart(name: str, draw: Callable[[], Any], *, inputs: object, subject: str = "") -> None:
    """Show the figure that `draw` returns, calling it again only when `inputs` change.

    `name` is unique on the page, and names the downloads. A new `subject` or new axis titles
    reset the zoom. Animation frames play in the browser.
    """
    figure = state.remember(f"chart {name}", inputs, lambda: draw().to_json(validate=False))
    data = {"figure": figure, "name": name, "subject": subject, "src": PLOTLY_ROUTE}
    with st.container(key=f"figure_{name}", gap=None):
        _mount(key=f"chart_{name}", data=data)
        st.download_button(
            "HTML",
            partial(figure_page, figure, title=name),
            file_name=f"{name}.html",
            key=f"html_{name}",
            on_click="ignore",
        )

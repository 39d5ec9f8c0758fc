"""The page's title and logo, and what the theme in `.streamlit/config.toml` cannot say."""

import streamlit as st

_MARK = """<g fill="none" stroke-width="2.6" stroke-linecap="round">
<path d="M2 27C9 27 8 6 13 6s4 21 11 21" stroke="#1f83c4"/>
<path d="M10 27c7 0 6-13 10.5-13s3.5 13 9.5 13" stroke="#d55e00"/></g>"""
_NAME = """<text x="38" y="24" fill="#1f83c4" font-size="22" font-weight="600" textLength="84"
font-family="system-ui, sans-serif" lengthAdjust="spacingAndGlyphs">mixcore</text>"""

_CSS = """<style>
[data-testid="stMainBlockContainer"] { padding-inline: clamp(1rem, 3vw, 3rem); max-width: 100rem }
[data-testid="stMainBlockContainer"] h1 { padding: 0 0 1.1rem }
[data-testid="stSidebarHeader"] { margin-bottom: 0 }
[data-testid="stStatusWidget"], [data-testid="stFileUploaderDropzoneInstructions"] { display: none }
[data-testid="stFileUploaderDropzone"] { padding: 0; min-height: 0; height: auto; border: 0;
  background: none; flex-direction: row; align-items: center; flex-wrap: nowrap; gap: .7rem }
[data-testid="stFileUploaderDropzone"]::after { content: "CSV, Excel, Stata or Parquet";
  font-size: .8rem; line-height: 1.2; opacity: .7 }
[class*="st-key-saved_fit"] [data-testid="stFileUploaderDropzone"]::after { content: none }
[data-testid="stTabPanel"] { padding-top: .3rem }
.st-key-status { min-height: 2.5rem; margin-block: -.7rem }
.st-key-status :is([data-testid="stCaptionContainer"], [data-testid="stMarkdownContainer"], p) {
  margin-bottom: 0 }
[data-testid="stCaptionContainer"] { opacity: .75 }
[class*="st-key-thumbnail_"]:not(:hover, :focus-within) button { opacity: 0 !important }
.st-key-results { transition: opacity .15s }
</style>"""


def apply() -> None:
    st.set_page_config(
        page_title="mixcore", page_icon=_svg(_MARK, 32), layout="wide", initial_sidebar_state=320
    )
    st.logo(_svg(_MARK + _NAME, 124), size="large", icon_image=_svg(_MARK, 32))
    st.html(_CSS)


def _svg(content: str, width: int) -> str:
    size = f'width="{width}" height="32" viewBox="0 0 {width} 32"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{content}</svg>'

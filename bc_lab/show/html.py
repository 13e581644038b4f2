"""The parts of a page: one file, with no script and nothing to fetch."""

import base64
from collections.abc import Iterable
from html import escape

from bc_core.command import printable
from bc_lab.show.tables import Printed

# Every rule is under .bc-report, so that the page can sit in a notebook.
STYLE = """
.bc-report { max-width: 60rem; margin: auto; padding: 0.5rem 1rem; color: #1a1a1a; background: #fff;
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: break-word }
.bc-report h1 { font-size: 1.6rem; line-height: 1.25; margin-bottom: 0.2rem }
.bc-report h2 { font-size: 1.2rem; margin: 1.8rem 0 0.5rem; break-after: avoid }
.bc-report .verdict, .bc-report .warning { margin: 0.7rem 0; padding: 0.6rem 0.9rem;
  border-left: 0.3rem solid #0072b2; background: #eaf3f9 }
.bc-report .warning { border-color: #d55e00; background: #fdf0e6 }
.bc-report .note { color: #555; font-size: 0.9em; margin: 0.4rem 0 }
.bc-report h2 + p { break-after: avoid }
.bc-report .scroll { overflow-x: auto; margin-top: 0.8rem }
.bc-report table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.bc-report th, .bc-report td { padding: 0.25rem 0.7rem; border-bottom: 1px solid #ddd;
  text-align: right; vertical-align: top }
.bc-report .text { text-align: left; overflow-wrap: anywhere; min-width: 7em }
.bc-report dt { font-weight: 600; margin-top: 0.5rem }
.bc-report dt:first-child { margin-top: 0 }
.bc-report dd, .bc-report dd ul { margin: 0 }
.bc-report ul { padding-left: 1.2rem }
.bc-report .panels { display: grid; row-gap: 1rem; margin: 0.5rem 0;
  grid-template-columns: repeat(auto-fill, minmax(min(19rem, 100%), 1fr)) }
.bc-report img { width: 100%; height: auto }
.bc-report img, .bc-report tr, .bc-report .verdict { break-inside: avoid }
@media screen and (min-width: 50rem) { .bc-report td:not(.text) { white-space: nowrap } }
@media (max-width: 40rem) { .bc-report { padding: 0 0.2rem }
  .bc-report table { font-size: 0.8rem } .bc-report th, .bc-report td { padding: 0.2rem 0.25rem }
  .bc-report .text { min-width: 5em } }
@media print { .bc-report { font-size: 10pt } .bc-report .scroll { overflow: visible }
  .bc-report .panels { grid-template-columns: repeat(3, 1fr) } }
"""


def tag(name: str, text: str, style: str = "") -> str:
    """The one way in for text, so that all of it is escaped."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(printable(text))}</{name}>"


def table(printed: Printed) -> str:
    def row(cells: list[str], name: str) -> str:
        styled = (
            tag(name, cell, "text" if i < printed.text_columns else "")
            for i, cell in enumerate(cells)
        )
        return f"<tr>{''.join(styled)}</tr>"

    head, body = row(printed.heading, "th"), "\n".join(row(cells, "td") for cells in printed.rows)
    rows = f'<div class="scroll"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    return (rows if printed.rows else "") + tag("p", printed.note, "note")


def bullets(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(tag('li', line) for line in lines)}</ul>"


def definitions(answers: dict[str, str]) -> str:
    return "".join(tag("dt", question) + tag("dd", answer) for question, answer in answers.items())


def images(panels: list[bytes], description: str) -> str:
    """Side by side on a wide screen, and one below the other on a phone."""
    sources = (f"data:image/png;base64,{base64.b64encode(panel).decode()}" for panel in panels)
    tags = (f'<img alt="{escape(description)}" src="{source}">' for source in sources)
    return f'<div class="panels">{"".join(tags)}</div>'


def section(heading: str, *parts: str) -> str:
    return "\n".join([tag("h2", heading), *parts])


def main(*parts: str) -> str:
    return '<style>{}</style>\n<main class="bc-report">\n{}\n</main>'.format(
        STYLE, "\n".join(parts)
    )


def document(title: str, content: str) -> bytes:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"{tag('title', title)}\n</head>\n<body>\n{content}\n</body>\n</html>\n"
    ).encode()

"""The report: one HTML page that needs no other file and no network."""

import base64
import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from relatum.app.display import cell_text
from relatum.app.output import opened
from relatum.app.report.plots import styled
from relatum.app.report.sections import sections
from relatum.app.run_folders import own_files
from relatum.app.runs import OUTPUTS, Run, runs_under, shown
from relatum.runtime.errors import RelatumError
from relatum.storage.safe_writes import check_target
from relatum.storage.writing import column_names


@styled
def _as_image(figure: Figure) -> str:
    """In an <img>, nothing in an SVG can run."""
    document = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of missing glyphs, which the browser's fonts supply
        figure.savefig(document, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(document.getvalue()).decode()


def _gather(paths: Sequence[Path]) -> list[Run]:
    """The runs under `paths`, and any evaluations of them that lie in outputs/."""
    runs: dict[Path, Run] = {}
    for path in paths:
        found = runs_under(path.resolve())
        if not found:
            raise RelatumError(f"{path} holds no runs.")
        runs |= {run.folder: run for run in found}
    scored = (run for run in runs_under(OUTPUTS.resolve()) if run.trained and run.trained.folder in runs)
    return [run for run in (runs | {run.folder: run for run in scored}).values() if run.labels]


def write_report(paths: Sequence[str | Path], target: str | Path | None = None, also: Sequence[Path] = ()) -> Path:
    """The runs in `also` are shown without their other evaluations."""
    folders = [Path(path) for path in paths]
    runs = _gather(folders) + list(map(Run, dict.fromkeys(also)))
    page = Path(target) if target else folders[0] / "report.html"
    check_target(page, (path for run in runs for path in own_files(run.folder)))
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.filters |= {"cell": cell_text, "columns": column_names, "image": _as_image}
    environment.tests["figure"] = lambda content: isinstance(content, Figure)
    names = [folder.resolve().name for folder in folders]
    html = environment.get_template("page.html").render(sections=list(sections(runs)), names=names, runs=len(runs))
    with opened(page) as file:
        file.write(html)
    return Path(shown(page))

"""Writes a run as one self-contained HTML page, and as JUnit XML."""

import base64
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import jinja2
import numpy
from PIL import Image

from conformance.results import Images, Result, Status
from conformance.summary import counts, grouped, notes, totals
from conformance.webgl.pictures import CHANNEL_TOLERANCE, difference

# XML 1.0 cannot hold these even as references, and shaders under test do.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_report(results: list[Result], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    suites = grouped(sorted(results, key=lambda result: result.id), lambda result: result.suite)
    for name, text in (("index.html", _page(results, suites)), ("junit.xml", _junit(suites))):
        (folder / name).write_text(_NOT_XML.sub("\ufffd", text), encoding="utf-8")


def _data_url(image: Image.Image) -> str:
    png = io.BytesIO()
    image.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def _pictures(images: Images) -> dict[str, str]:
    """Alpha is left out of the first two, where it would hide the colour, but counts in the difference."""
    size = (images.size, images.size)
    errors = difference(images)
    shades = numpy.where(errors > CHANNEL_TOLERANCE, 128 + errors // 2, errors * 8).astype(numpy.uint8)
    return {
        "Expected": _data_url(Image.frombytes("RGBA", size, images.expected).convert("RGB")),
        "Actual": _data_url(Image.frombytes("RGBA", size, images.actual).convert("RGB")),
        "Difference": _data_url(Image.fromarray(shades)),
    }


def _page(results: list[Result], suites: dict[str, list[Result]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    return environment.get_template("report.html").render(
        totals=totals(results),
        suites=suites,
        sections={
            title: [result for group in suites.values() for result in group if result.status is status]
            for title, status in (("Failures", Status.FAILED), ("Skipped", Status.SKIPPED))
        },
        areas=lambda group: grouped(group, lambda result: result.area),
        counts=counts,
        notes=notes,
        pictures=_pictures,
    )


def _junit(suites: dict[str, list[Result]]) -> str:
    root = ElementTree.Element("testsuites")
    for name, results in suites.items():
        tally = counts(results)
        numbers = {"tests": len(results), "failures": tally["failed"], "skipped": tally["skipped"]}
        suite = ElementTree.SubElement(
            root, "testsuite", {key: str(n) for key, n in numbers.items()}, name=name
        )
        for result in results:
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=result.id, time=f"{result.seconds:.3f}"
            )
            if result.status is not Status.PASSED:
                tag = "failure" if result.status is Status.FAILED else "skipped"
                ElementTree.SubElement(
                    case, tag, message=result.message.partition("\n")[0]
                ).text = result.message
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"

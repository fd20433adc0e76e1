"""One page of a PDF, open to rewriting, and what PDFium makes of it."""

import io
from dataclasses import dataclass
from functools import cached_property

import cv2
import pikepdf
import pypdfium2 as pdfium
from pikepdf import Array, Dictionary, Name


class Unfit(Exception):
    """This page cannot be changed in this way."""


def excerpt(source, indexes):
    pdf = pikepdf.new()
    for index in indexes:
        page = source.pages[index]
        for key in set(page.keys()) - {"/Type", "/Parent", "/Contents", "/Resources", "/MediaBox"}:
            del page[key]
        page.remove_unreferenced_resources()
        pdf.pages.append(page)
    return saved(pdf)


def saved(pdf):
    pdf.save(buffer := io.BytesIO(), deterministic_id=True)
    return buffer.getvalue()


def extract(data):
    with pdfium.PdfDocument(data) as document:
        return document[0].get_textpage().get_text_range()


def render(data, dpi):
    with pdfium.PdfDocument(data) as document:
        return document[0].render(dpi / 72, grayscale=True).to_numpy().squeeze().copy()


def looks_alike(before, after):
    """Through a blur, because PDFium sets text on whole pixels, and paths and images between them."""
    first, second = (cv2.blur(cv2.blur(render(data, 144), (9, 9)), (9, 9)) for data in (before, after))
    return first.shape == second.shape and (cv2.absdiff(first, second) > 32).sum() < 100


def unparse(operator, *operands):
    return pikepdf.unparse_content_stream([(list(operands), pikepdf.Operator(operator))]) + b"\n"


@dataclass(eq=False)
class Run:
    """One text-showing operator. `items` are codes (bytes) and kerns (float)."""

    place: int
    font: str
    size: float
    items: list
    box: tuple = ()
    baseline: float = 0

    @property
    def codes(self):
        return [item for item in self.items if isinstance(item, bytes)]

    def shown(self, items=None, font=None):
        joined = []
        for item in self.items if items is None else items:
            if joined and type(item) is type(joined[-1]):
                joined[-1] += item
            else:
                joined.append(item)
        show = unparse("TJ", Array(joined))
        if font is None:
            return show
        return unparse("Tf", Name(font), self.size) + show + unparse("Tf", Name(self.font), self.size)


class Page:
    """It serves for one change. `sibling()` gives another page of the same file."""

    def __init__(self, data, sibling=None):
        self.data, self.sibling = data, sibling
        self.pdf = pikepdf.open(io.BytesIO(data))
        self.page = self.pdf.pages[0]
        self.width, self.height = map(float, list(self.page.mediabox)[2:])
        self.fonts = self.page.Resources.Font

    @cached_property
    def instructions(self):
        return list(pikepdf.parse_content_stream(self.page))

    @cached_property
    def runs(self):
        runs, font, stack = [], None, []
        for place, instruction in enumerate(self.instructions):
            operator, operands = str(instruction.operator), instruction.operands
            if operator == "q":
                stack.append(font)
            elif operator == "Q" and stack:
                font = stack.pop()
            elif operator == "Tf":
                font = str(operands[0]), float(operands[1])
            elif operator in ("Tj", "TJ") and font:
                step, items = 1 + (self.fonts[font[0]].Subtype == Name.Type0), []
                for item in operands[0] if operator == "TJ" else operands:
                    if isinstance(item, pikepdf.String):
                        string = bytes(item)
                        items += [string[at : at + step] for at in range(0, len(string), step)]
                    else:
                        items.append(float(item))
                runs.append(Run(place, *font, items))
        runs = [run for run in runs if run.codes]
        with pdfium.PdfDocument(self.data) as document:
            objects = list(document[0].get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT], max_depth=1))
            if len(objects) != len(runs) or not runs:
                raise Unfit
            for run, drawn in zip(runs, objects, strict=True):
                run.box, run.baseline = drawn.get_bounds(), drawn.get_matrix().f
        return runs

    def passage(self, degree, rng):
        """The runs of "all" lines, or of so many lines in a row. Full lines are the likeliest."""
        if degree == "all":
            return self.runs
        lines, count = [], int(degree.split()[0])
        for run in sorted(self.runs, key=lambda run: -run.baseline):
            if not lines or lines[-1][0].baseline - run.baseline > 6:
                lines.append([])
            lines[-1].append(run)
        windows = [sum(lines[at : at + count], []) for at in range(len(lines) - count + 1)]  # noqa: RUF017
        if not windows:
            raise Unfit
        weights = [sum(len(run.codes) for run in window) ** 4 for window in windows]
        return sorted(rng.choices(windows, weights)[0], key=lambda run: run.place)

    def add(self, category, resource):
        names = self.page.Resources.get(category, Dictionary())
        name = next(name for n in range(1, 9999) if (name := f"{category[:2]}{n}") not in names)
        names[name] = self.pdf.make_indirect(resource)
        self.page.Resources[category] = names
        return name

    def content(self, changes):
        """The page's own content, with each run in `changes` replaced."""
        new = {run.place: content for run, content in changes.items()}
        return b"\n".join(
            new[place] if place in new else pikepdf.unparse_content_stream([instruction])
            for place, instruction in enumerate(self.instructions)
        )

    def written(self, content, under=b"", over=b""):
        """The file with this content. Resources that it leaves unused are dropped from the file only."""
        self.page.Contents = self.pdf.make_stream(b"%b\nq\n%b\nQ\n%b" % (under, content, over))
        resources = self.page.Resources
        self.page.Resources = resources.copy()
        self.page.remove_unreferenced_resources()
        data = saved(self.pdf)
        self.page.Resources = resources
        return data

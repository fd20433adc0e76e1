"""Taking a page's invisible text out, and nothing else."""

from pikepdf import (
    Dictionary,
    Name,
    Object,
    Operator,
    Page,
    Pdf,
    Stream,
    parse_content_stream,
    unparse_content_stream,
)

_INVISIBLE = 3
_SHOWING = ("Tj", "TJ", "'", '"')
_POSITIONING = ("Td", "TD", "Tm", "T*", "'", '"', "ET")
_DEEPEST_FORM = 20


def remove_hidden_text(pdf: Pdf, page: Page) -> None:
    if changed := _without_hidden_text(pdf, page, page.resources, False, ()):
        content, page.Resources = changed
        page.Contents = pdf.make_stream(content)


def with_resource(resources: Object, kind: Name, name: Name, resource: Object) -> Dictionary:
    """A copy, since other pages may share the dictionaries."""
    others = resources.get(kind)
    entries = dict(others.items()) if isinstance(others, Dictionary) else {}
    return Dictionary({**dict(resources.items()), str(kind): Dictionary({**entries, str(name): resource})})


def _without_hidden_text(
    pdf: Pdf, owner: Page | Object, resources: Object, hidden: bool, within: tuple[tuple[int, int], ...]
) -> tuple[bytes, Object] | None:
    """New content and resources, or None if there is no such text."""
    instructions = list(parse_content_stream(owner))
    saved: list[bool] = []
    pending: list[int] = []  # they can go, unless visible text starts where they end
    removed: set[int] = set()
    new_resources = resources
    for index, (operands, operator) in enumerate((i.operands, str(i.operator)) for i in instructions):
        if operator in _POSITIONING:
            removed.update(pending)
            pending = []
        if operator in _SHOWING:
            pending = [*pending, index] if hidden else []
        elif operator == "q":
            saved.append(hidden)
        elif operator == "Q" and saved:
            hidden = saved.pop()
        elif operator == "Tr" and operands:
            hidden = operands[0] == _INVISIBLE
        elif operator == "Do" and operands and isinstance(name := operands[0], Name):
            form = _form_without_hidden_text(pdf, resources, name, hidden, within)
            if form is not None:
                new_resources = with_resource(new_resources, Name.XObject, name, form)
    if not removed and new_resources is resources:
        return None
    kept = (_emptied(i.operands, i.operator) if at in removed else i for at, i in enumerate(instructions))
    return unparse_content_stream(list(kept)), new_resources  # type: ignore[arg-type]


def _emptied(operands: object, operator: Operator) -> tuple[list[object], Operator]:
    """It still moves to the next line and sets spacing, if it did."""
    return [*list(operands)[:-1], [] if str(operator) == "TJ" else b""], operator  # type: ignore[call-overload]


def _form_without_hidden_text(
    pdf: Pdf, resources: Object, name: Name, hidden: bool, within: tuple[tuple[int, int], ...]
) -> Object | None:
    xobjects = resources.get(Name.XObject)
    form = xobjects.get(name) if isinstance(xobjects, Dictionary) else None
    if not isinstance(form, Stream) or form.get(Name.Subtype) != Name.Form:
        return None
    if form.objgen in within or len(within) > _DEEPEST_FORM:
        return None
    own = form.get(Name.Resources)
    inner = own if isinstance(own, Dictionary) else resources
    if not (changed := _without_hidden_text(pdf, form, inner, hidden, (*within, form.objgen))):
        return None
    entries = {key: value for key, value in form.items() if key not in ("/Filter", "/DecodeParms", "/Length")}
    return pdf.make_stream(changed[0], Dictionary({**entries, "/Resources": changed[1]}))

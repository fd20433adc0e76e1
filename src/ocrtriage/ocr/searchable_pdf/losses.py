"""What a copy would lose. Then none is written."""

from collections.abc import Collection, Iterator

from pikepdf import Array, Dictionary, Name, Object, Pdf

from ocrtriage.ocr.searchable_pdf.modes import Mode


def loss(pdf: Pdf, modes: Collection[Mode]) -> str | None:
    """Annotations, and with them form fields, stay on their pages in every mode."""
    if Name.Perms in pdf.Root or any(map(_is_signature, _fields(pdf))):
        return "it would lose its digital signature"
    tags = pdf.Root.get(Name.StructTreeRoot)
    if isinstance(tags, Dictionary) and Name.K in tags and set(modes) - {Mode.SKIP}:
        return "it would lose its tags, which point at text that must be replaced"
    return None


def _is_signature(field: Object) -> bool:
    value = field.get(Name.V)
    return isinstance(value, Dictionary) and (Name.ByteRange in value or Name.Contents in value)


def _fields(pdf: Pdf) -> Iterator[Object]:
    """The form's fields, and the annotations too: some signers do not list theirs in the form."""
    form = pdf.Root.get(Name.AcroForm)
    lists = [page.obj.get(Name.Annots) for page in pdf.pages]
    lists.append(form.get(Name.Fields) if isinstance(form, Dictionary) else None)
    seen = set()
    while lists:
        fields = lists.pop()
        for field in fields if isinstance(fields, Array) else ():
            if isinstance(field, Dictionary) and field.objgen not in seen:
                if field.is_indirect:
                    seen.add(field.objgen)
                lists.append(field.get(Name.Kids))
                yield field

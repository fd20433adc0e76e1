"""Detect digital signatures, which any change to the file breaks."""

from collections.abc import Iterator

from pikepdf import Array, Dictionary, Name, Object, Pdf


def is_signed(pdf: Pdf) -> bool:
    """Whether the PDF has a digital signature or usage rights."""
    return Name.Perms in pdf.Root or any(map(_is_signature, _fields(pdf)))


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

"""Walk the operators that show a page's text, in its forms too, and change some of them."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, cast

from pikepdf import (
    Array,
    Dictionary,
    Name,
    Object,
    Operator,
    Page,
    Pdf,
    Stream,
    String,
    parse_content_stream,
    unparse_content_stream,
)

_INVISIBLE = 3
_SHOWING = ("Tj", "TJ", "'", '"')
_POSITIONING = ("Td", "TD", "Tm", "T*", "'", '"', "ET")
_TEXT_OPERATORS = " ".join((*_SHOWING, "q Q Tf Tr Do"))
_WITH_OPERANDS = frozenset((*_SHOWING, "Tf", "Tr", "Do"))
_CODING = ("/Filter", "/DecodeParms", "/Length")
_DEEPEST_FORM = 20

_Instruction = tuple[Any, Operator]


class Show(NamedTuple):
    """One operator that shows text."""

    number: int
    """From 1, in the order in which the page draws."""
    font: Object | None
    hidden: bool
    operand: Object
    can_go: bool
    """It can be dropped without moving other text, since none starts where it ends."""

    @property
    def codes(self) -> bytes:
        parts = self.operand if isinstance(self.operand, Array) else [self.operand]
        return b"".join([bytes(part) for part in parts if isinstance(part, String)])


class Edit(NamedTuple):
    """A change to one `Show`. To drop its text or change its font also drops any /ActualText around it."""

    drop: bool = False
    font: Object | None = None
    colour: int | None = None
    """As 0xRRGGBB. It stays set."""


class _State(NamedTuple):
    font: Object | None = None
    size: object = 1
    hidden: bool = False


def shown_text(page: Page) -> list[Show]:
    """List the operators that show text on a page, in its forms too. Their `can_go` is not worked out."""
    shows: list[Show] = []
    _ContentWalk(None, shows.append, _TEXT_OPERATORS).run(page, page.resources, _State(), ())
    return shows


def edit_text(pdf: Pdf, page: Page, edit: Callable[[Show], Edit | None]) -> None:
    """Apply `edit` to each operator that shows text. Forms that change are copied, since pages share them."""
    if changed := _ContentWalk(pdf, edit).run(page, page.resources, _State(), ()):
        content, page.Resources = changed
        page.Contents = pdf.make_stream(content)


def with_resource(resources: Object, kind: Name, name: Name, resource: Object) -> Dictionary:
    """A copy of the resources with one more entry. Other pages may share the dictionaries."""
    return _with_resources(resources, {kind: {name: resource}})


def _with_resources(resources: Object, added: dict[Name, dict[Name, Object]]) -> Dictionary:
    """A copy of the resources with the `added` entries, which are given by kind and name."""
    made = cast(Dictionary, resources.copy())
    for kind, entries in added.items():
        others = resources.get(kind)
        made[kind] = others.copy() if isinstance(others, Dictionary) else Dictionary()
        for name, resource in entries.items():
            made[kind][name] = resource
    return made


class _ContentWalk:
    def __init__(self, pdf: Pdf | None, edit: Callable[[Show], Edit | None], operators: str = "") -> None:
        self._pdf, self._edit, self._operators = pdf, edit, operators
        self._shows = self._silenced = 0
        self._prefix = f"/OCR-{secrets.token_hex(4)}"

    def run(
        self, owner: Page | Object, resources: Object, state: _State, within: tuple[tuple[int, int], ...]
    ) -> tuple[bytes, Dictionary] | None:
        """Walk a page's or a form's content, and return its new content and resources.

        None if nothing changed.
        """
        instructions = parse_content_stream(owner, self._operators)
        operators = [str(instruction.operator) for instruction in instructions]
        saved: list[_State] = []
        spans: list[tuple[int, int]] = []
        swaps: dict[int, list[_Instruction]] = {}
        added: dict[Name, dict[Name, Object]] = {Name.Font: {}, Name.XObject: {}}
        movable = _movable(operators) if self._pdf else set()
        for index, operator in enumerate(operators):
            operands: Any = instructions[index].operands if operator in _WITH_OPERANDS else ()
            if operator in _SHOWING and len(operands):
                self._shows += 1
                show = Show(self._shows, state.font, state.hidden, operands[-1], index in movable)
                if edit := self._edit(show):
                    self._silenced += edit.drop or edit.font is not None
                    swaps[index] = list(self._edited(list(operands), operator, state, edit, added[Name.Font]))
            elif operator == "q":
                saved.append(state)
            elif operator == "Q" and saved:
                state = saved.pop()
            elif operator == "Tf" and len(operands) == 2:
                font = _resource(resources, Name.Font, operands[0])
                state = _State(font if isinstance(font, Dictionary) else None, operands[1], state.hidden)
            elif operator == "Tr" and len(operands):
                state = state._replace(hidden=operands[0] == _INVISIBLE)
            elif operator == "Do" and len(operands):
                form = self._form(_resource(resources, Name.XObject, operands[0]), resources, state, within)
                if form is not None:
                    swaps[index] = [([self._name(form, added[Name.XObject])], Operator("Do"))]
            elif operator in ("BDC", "BMC"):
                spans.append((index, self._silenced))
            elif operator == "EMC" and spans:
                start, silenced = spans.pop()
                if silenced < self._silenced:
                    swaps.update(_without_actual_text(start, instructions[start].operands, resources))
        if not swaps:
            return None
        kept = [new for index, old in enumerate(instructions) for new in swaps.get(index, [old])]
        return unparse_content_stream(kept), _with_resources(resources, added)

    def _edited(
        self, operands: list[Any], operator: str, state: _State, edit: Edit, fonts: dict[Name, Object]
    ) -> Iterator[_Instruction]:
        """Yield the instructions that replace one showing operator."""
        if edit.colour is not None:
            yield [round(part / 255, 5) for part in edit.colour.to_bytes(3)], Operator("rg")
        if edit.drop:  # it still moves to the next line and sets spacing, if it did
            operands[-1] = [] if operator == "TJ" else b""
        if edit.font is not None:
            yield [self._name(edit.font, fonts), state.size], Operator("Tf")
        yield operands, Operator(operator)
        if edit.font is not None and state.font is not None:
            yield [self._name(state.font, fonts), state.size], Operator("Tf")

    def _name(self, resource: Object, named: dict[Name, Object]) -> Name:
        """Give a resource a name of our own, add it to `named`, and return the name."""
        assert self._pdf is not None
        resource = resource if resource.is_indirect else self._pdf.make_indirect(resource)
        named[name := Name(f"{self._prefix}-{resource.objgen[0]}")] = resource
        return name

    def _form(
        self, form: Object | None, resources: Object, state: _State, within: tuple[tuple[int, int], ...]
    ) -> Object | None:
        """Walk a form XObject, and return a changed copy of it. None if nothing in it changed."""
        if not isinstance(form, Stream) or form.get(Name.Subtype) != Name.Form:
            return None
        if form.objgen in within or len(within) > _DEEPEST_FORM:
            return None
        own = form.get(Name.Resources)
        changed = self.run(
            form, own if isinstance(own, Dictionary) else resources, state, (*within, form.objgen)
        )
        if not changed or self._pdf is None:
            return None
        entries = {key: value for key, value in form.items() if key not in _CODING}
        return self._pdf.make_stream(changed[0], Dictionary({**entries, "/Resources": changed[1]}))


def _resource(resources: Object, kind: Name, name: object) -> Object | None:
    group = resources.get(kind)
    return group.get(name) if isinstance(group, Dictionary) and isinstance(name, Name) else None


def _movable(operators: Sequence[str]) -> set[int]:
    """The indexes of the showing operators whose end no other text starts from."""
    movable, followed = set(), False
    for index in reversed(range(len(operators))):
        if operators[index] in _SHOWING:
            if not followed:
                movable.add(index)
            followed = True
        if operators[index] in _POSITIONING:
            followed = False
    return movable


def _without_actual_text(index: int, operands: Any, resources: Object) -> dict[int, list[_Instruction]]:
    """A replacement, by `index`, for a BDC with /ActualText: the same without it. Empty if it has none."""
    stated = operands[1] if len(operands) == 2 else None
    properties = stated if isinstance(stated, Dictionary) else _resource(resources, Name.Properties, stated)
    if not isinstance(properties, Dictionary) or Name.ActualText not in properties:
        return {}
    rest = {key: properties[key] for key in ("/MCID", "/Lang", "/Alt") if key in properties}
    return {index: [([operands[0], Dictionary(rest)], Operator("BDC"))]}

"""Optional content: which layers a viewer shows when it opens the file."""

from pikepdf import Array, Dictionary, Name, Object, Pdf

_MAX_DEPTH = 8  # of a visibility expression, which may refer to itself


class Layers:
    def __init__(self, pdf: Pdf) -> None:
        defaults = _entry(_entry(pdf.Root, "/OCProperties"), "/D")
        self._starts_on = _entry(defaults, "/BaseState") != Name.OFF
        self._on, self._off = (
            {group.objgen for group in _groups(_entry(defaults, key))} for key in ("/ON", "/OFF")
        )

    def show(self, owner: Object) -> bool:
        """Whether the layers let an annotation, or anything else that may have an /OC entry, be seen."""
        condition = owner.get("/OC")
        if not isinstance(condition, Dictionary):
            return True
        if condition.get("/Type") != Name.OCMD:
            return self._is_on(condition)
        if isinstance(expression := condition.get("/VE"), Array):
            return self._holds(expression, 0)
        states = [self._is_on(group) for group in _groups(condition.get("/OCGs"))]
        policies = {"/AllOn": all(states), "/AnyOff": not all(states), "/AllOff": not any(states)}
        return not states or policies.get(str(condition.get("/P")), any(states))

    def _is_on(self, group: Object) -> bool:
        if _entry(_entry(group.get("/Usage"), "/View"), "/ViewState") == Name.OFF:
            return False
        return group.objgen not in self._off and (self._starts_on or group.objgen in self._on)

    def _holds(self, expression: object, depth: int) -> bool:
        """Evaluate a visibility expression."""
        if isinstance(expression, Dictionary):
            return self._is_on(expression)
        if not isinstance(expression, Array) or len(expression) < 2 or depth > _MAX_DEPTH:
            return False
        operator, *operands = expression
        states = (self._holds(operand, depth + 1) for operand in operands)
        if operator == Name.Not:
            return not any(states)
        return all(states) if operator == Name.And else any(states)


def _entry(dictionary: object, key: str) -> object:
    return dictionary.get(key) if isinstance(dictionary, Dictionary) else None


def _groups(one_or_many: object) -> list[Dictionary]:
    found = one_or_many if isinstance(one_or_many, Array) else [one_or_many]
    return [group for group in found if isinstance(group, Dictionary)]

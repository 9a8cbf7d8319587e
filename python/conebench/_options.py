"""A solver's options as the text that a spec holds, and back.

A number, a flag, None or a plain word spells itself. Any other object gets a text in angle brackets, which only names
it, so the object must be kept for as long as the spec is used.
"""

from collections.abc import Mapping

# An object is named by its `repr` up to this many letters, and otherwise by its type.
LONGEST_NAME = 40
WORDS = {"true": True, "false": False, "none": None}


class OptionTexts:
    """The options of one solver within one call."""

    def __init__(self) -> None:
        # By the option's key and text.
        self.objects: dict[tuple[str, str], object] = {}

    def text_of(self, key: str, value: object) -> str:
        """A text that stands for this value of the option, and for no other."""
        spelled = spelling(value)
        if spelled is not None:
            return spelled
        text = f"<{_name_of(value)}>"
        number = 1
        while self.objects.setdefault((key, text), value) is not value:
            number += 1
            text = f"<{_name_of(value)} #{number}>"
        return text

    def value_of(self, key: str, text: str) -> object:
        if (key, text) in self.objects:
            return self.objects[key, text]
        return _parsed(text)


def spelling(value: object) -> str | None:
    """The text that reads back as this value, if there is one."""
    is_numpy_scalar = type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
    if is_numpy_scalar and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or type(value) in (int, float):
        return str(value)
    if type(value) is str and value == _one_line(value) and value[:1] not in ("", "<") and _parsed(value) == value:
        return value
    return None


def shown(value: object) -> str:
    """For a label."""
    return spelling(value) or _name_of(value)


def spec_text(key: str, value: object) -> str:
    """The text of an option for which no object can be kept: the library's own, or one added to a typed spec."""
    if key == "facets" and value is None:
        return "0"
    text = value if isinstance(value, str) else spelling(value)
    if text is None:
        raise ValueError(f"{key}={value!r} is not allowed; a spec holds one number, flag or word")
    if "," in text:
        raise ValueError(f"{key}={text} is not allowed; a comma would end it")
    return text


def extended(spec: str, texts: Mapping[str, str]) -> str:
    for key, text in texts.items():
        separator = "," if ":" in spec else ":"
        spec += f"{separator}{key}={text}"
    return spec


def _name_of(value: object) -> str:
    name = _one_line(getattr(value, "__name__", None) or repr(value))
    # An address changes from one process to the next.
    if len(name) > LONGEST_NAME or " at 0x" in name:
        return type(value).__name__
    return name


def _one_line(text: str) -> str:
    """Without commas, which a spec cannot hold either."""
    return " ".join("".join(letter if letter.isprintable() and letter != "," else " " for letter in text).split())


def _parsed(text: str) -> object:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return WORDS.get(text.lower(), text)

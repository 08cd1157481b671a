"""Finding secrets by value: those that a program was given in its variables and files."""

import binascii
import re
from collections.abc import Iterable, Iterator, Mapping

from remit.domain.secrets import SECRET_NAMES, shapes
from remit.domain.secrets.looks import MIN_CHARACTERS, is_absolute_path, is_drawn, is_everyday, is_random, is_stand_in
from remit.domain.secrets.names import Secrecy, is_secret_file, secrecy
from remit.domain.secrets.spans import COLOUR_CODE, LINE_BREAK, Span, Stripped, joined, may_be_coloured

MAX_VALUE_CHARACTERS = 16 * 1024
_GRAM = 4
_STRIDE = MIN_CHARACTERS - _GRAM + 1
"""Looking this often meets every piece of `MIN_CHARACTERS`."""
_RANDOM_PIECE, _ANY_PIECE = 8, 20
"""A piece of a value is masked from this length if it looks random, and from that one whatever it looks like."""
_ANY_VALUE = 12
"""From this length even a value of everyday words is not met by chance."""
_FILE_ENDINGS = (".json", ".key", ".pem", ".txt", ".yaml", ".yml")
_CUT = r"\.\.\.|…|\[\d{1,9} chars\]|\A|\Z"
_SETTING = (
    r"""(?<![\w.-])([\w.-]{1,80}+)["']?[ \t]*+[=:][ \t]*+"""
    r"""(?:"((?:[^"\\\n]|\\.|(?!)){0,4096}+)"|'([^'\n]{0,4096}+)'|(?=((?:[^\s#]|#|[ \t](?!#)|(?!)){0,4096}+)))"""
)
# The last field of a line of `.pgpass`, the password of `.netrc`, a file of one word, and any long word.
_BARE_VALUE = r"(?m:^(?:[^:\s]++:){4}(\S++))|\bpassword[ \t]++(\S++)|\A\s*+([^\s=]++=*+)\s*+\Z"
_AS_A_VALUE = r"""(?m)["']({0})\\?["']|(?:^|=|: )({0})(?=\r?$|[,;&]|\\n)|=({0}) |:({0})@"""
_LONG_WORD = r"[\w+/-]{20,}+"


class KnownSecrets:
    """Values that are found whole or in pieces, escaped, encoded, coloured, or wrapped over lines.

    Its cost hardly grows with the number of values: it looks up short stretches of the text in one set.
    """

    def __init__(self, values: Iterable[str] = ()) -> None:
        kept = {value[:MAX_VALUE_CHARACTERS] for value in map(str.strip, values) if _is_worth_masking(value)}
        self._forms = {form for value in kept for form in _forms(value) if len(form) >= MIN_CHARACTERS}
        self._words = set(filter(is_everyday, kept))
        self._forms -= self._words
        self._grams = {form[at : at + _GRAM] for form in self._forms for at in range(len(form) - _GRAM + 1)}
        self._starts = {form[:_GRAM] for form in self._forms}
        self._ends = {form[-_GRAM:] for form in self._forms}
        self._short = [form for form in self._forms if len(form) < _ANY_PIECE]

    @classmethod
    def given(cls, variables: Mapping[str, str], files: Mapping[str, str] | None = None) -> "KnownSecrets":
        """Gather the secrets among variables, and among the texts of files by their paths."""
        settings = [*variables.items(), *(setting for text in (files or {}).values() for setting in _settings(text))]
        values = [secret for name, value in settings for secret in _in_setting(name, value)]
        values += [secret for path, text in (files or {}).items() for secret in _in_file(path, text)]
        # A local password is often the name of the project, its user or its database.
        names = {part for name, value in settings if _is_public_name(name) for part in value.split("/")}
        declared = (variables.get(name, "") for name in variables.get(SECRET_NAMES, "").split())
        return cls((*declared, *(value for value in values if value not in names or is_drawn(value))))

    def __bool__(self) -> bool:
        return bool(self._forms)

    def may_be_in(self, text: str) -> bool:
        """A quick test, which needs no pattern."""
        is_cut = "..." in text or "…" in text or " chars]" in text
        has_word = any(word in text for word in self._words)
        return bool(self) and (is_cut or has_word or may_be_coloured(text) or any(self._runs(text)))

    def spans(self, text: str) -> list[Span]:
        if not self.may_be_in(text):
            return []
        plain = Stripped(text, f"{COLOUR_CODE}|{LINE_BREAK}")
        found = [span for run in self._runs(plain.text) for span in self._secrets_in(plain.text, *run)]
        found += self._beside_cuts(plain.text)
        return joined([*(_with_whole_escapes(text, *plain.original(span)) for span in found), *self._as_values(text)])

    def _as_values(self, text: str) -> Iterator[Span]:
        """Find everyday words only where a program prints a value, since elsewhere they are ordinary text."""
        for word in filter(text.__contains__, self._words):
            for match in re.finditer(_AS_A_VALUE.format(re.escape(word)), text):
                yield match.span(match.lastindex or 0)

    def may_go_on(self, text: str) -> bool:
        """Whether a text ends in the middle of a value, so that the next line could hold the rest."""
        end = text[-64:].rstrip()[-_GRAM:]
        return end in self._grams and end not in self._ends

    def _runs(self, text: str) -> Iterator[Span]:
        """Find the stretches in which every few characters in a row also stand in a value."""
        done = 0
        for at in [at for at in range(0, len(text), _STRIDE) if text[at : at + _GRAM] in self._grams]:
            if at + _GRAM > done:
                start, done = self._run_around(text, at)
                yield start, done

    def _run_around(self, text: str, at: int, reach: int | None = None) -> Span:
        start, stop = at, at + _GRAM
        first, last = (max(at - reach, 0), at + reach) if reach else (0, len(text))
        while start > first and text[start - 1 : start - 1 + _GRAM] in self._grams:
            start -= 1
        while stop < last and text[stop + 1 - _GRAM : stop + 1] in self._grams:
            stop += 1
        return start, stop

    def _secrets_in(self, text: str, start: int, stop: int) -> Iterator[Span]:
        piece = text[start:stop]
        if len(piece) >= _ANY_PIECE or (len(piece) >= _RANDOM_PIECE and is_random(piece)):
            yield start, stop
        elif len(piece) >= MIN_CHARACTERS:
            for form in self._short:
                if (at := text.find(form, start, stop)) >= 0 and not _is_inside_a_word(text, at, at + len(form)):
                    yield at, at + len(form)

    def _beside_cuts(self, text: str) -> Iterator[Span]:
        """Find the start of a value before a mark that something was left out, and the end of one after it."""
        for cut in re.finditer(_CUT, text):
            before, after = cut.span()
            if before >= _GRAM and text[before - _GRAM : before] in self._grams:
                start, _ = self._run_around(text, before - _GRAM, _ANY_PIECE)
                if text[start : start + _GRAM] in self._starts and _is_telling(text, start, before):
                    yield start, before
            if text[after : after + _GRAM] in self._grams:
                _, stop = self._run_around(text, after, _ANY_PIECE)
                if text[stop - _GRAM : stop] in self._ends and _is_telling(text, after, stop):
                    yield after, stop


def _is_telling(text: str, start: int, stop: int) -> bool:
    """Whether a piece beside a cut is more than a word that happens to begin or end a value."""
    is_quoted = text[start - 1 : start] in ("'", '"') or text[stop : stop + 1] in ("'", '"')
    return is_quoted or is_random(text[start:stop])


def _is_inside_a_word(text: str, start: int, stop: int) -> bool:
    is_kind = str.isdigit if text[start:stop].isdigit() else str.isalpha
    is_escape = text[start - 2 : start - 1] == "\\"
    continues = (is_kind(text[start - 1 : start]) and not is_escape) or is_kind(text[stop : stop + 1])
    return is_kind(text[start:stop]) and continues


def _with_whole_escapes(text: str, start: int, stop: int) -> Span:
    """Never part a backslash from what it escapes, so that JSON is still JSON when it is masked."""

    def is_escaped(at: int) -> bool:
        before = text[max(at - 16, 0) : at]
        return (len(before) - len(before.rstrip("\\"))) % 2 == 1

    return start - is_escaped(start), stop - is_escaped(stop)


def _is_worth_masking(value: str) -> bool:
    return len(value) >= MIN_CHARACTERS and (len(value) >= _ANY_VALUE or not is_stand_in(value))


def _forms(value: str) -> set[str]:
    """Spell a value as programs print it: bare, in base64, and escaped for JSON, Python, a shell, a URL or HTML."""
    data = value.encode(errors="replace")
    # Base64 depends on where the value starts among every three bytes. The characters at its edges are mixed.
    encoded = (binascii.b2a_base64(b"\0" * shift + data, newline=False).decode().rstrip("=") for shift in range(3))
    forms = {value, *(form[skip:-1] for form, skip in zip(encoded, (0, 2, 3), strict=True))}
    if value.isascii() and value.replace("-", "").replace("_", "").replace(".", "").isalnum():
        return forms
    import html
    import json
    from urllib.parse import quote, quote_plus, unquote

    for form in (value, unquote(value)):
        in_json = json.dumps(form)[1:-1]
        forms |= {form, in_json, json.dumps(form, ensure_ascii=False)[1:-1], json.dumps(in_json)[1:-1]}
        forms |= {in_json.replace("/", "\\/"), repr(form)[1:-1], repr(form.encode(errors="replace"))[2:-1]}
        forms |= {form.replace("'", "'\\''"), form.replace("'", "'\"'\"'"), re.sub(r"(\W)", r"\\\1", form)}
        forms |= {quote(form, errors="replace"), quote_plus(form, errors="replace"), html.escape(form)}
        forms.add(quote(form, safe="", errors="replace"))
    return {re.sub(LINE_BREAK, "", form) for form in forms}


def _in_setting(name: str, value: str) -> Iterator[str]:
    """Find the secrets in one variable: all of it if its name says so, and what has a secret's shape in any case."""
    yield from (value[start:stop] for start, stop in shapes.spans(value))
    kind = secrecy(name)
    if (kind > Secrecy.KEY or (kind and is_random(value))) and name != "PWD" and not _is_place(value):
        yield value


def _is_place(value: str) -> bool:
    """Whether it is an address, a path or the name of a file."""
    is_file = value.endswith(_FILE_ENDINGS) or ("/" in value and value.islower() and not is_random(value))
    return "://" in value or value.startswith(("~/", "./", "../")) or is_absolute_path(value) or is_file


def _is_public_name(variable: str) -> bool:
    return variable == "PWD" or variable.upper().endswith(
        ("USER", "USERNAME", "_DB", "DATABASE", "_NAME", "REPOSITORY")
    )


def _settings(text: str) -> list[tuple[str, str]]:
    return [(name, "".join(values)) for name, *values in re.findall(_SETTING, text)]


def _in_file(path: str, text: str) -> Iterator[str]:
    yield from (text[start:stop] for start, stop in shapes.spans(text))
    if is_secret_file(path):
        yield from ("".join(values) for values in re.findall(_BARE_VALUE, text.lstrip("\ufeff")))
        yield from filter(is_random, re.findall(_LONG_WORD, text))

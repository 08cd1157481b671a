"""Made-up secrets, drawn at run time, in the places where people and programs write them."""

import base64
import random
import re
import string
import uuid
from collections.abc import Iterator
from pathlib import Path

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "c": string.ascii_lowercase,
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "p": string.ascii_letters + string.digits + "!@#$%^&*-_+=?/:~",
    "u": string.ascii_uppercase + string.digits,
    "w": string.ascii_letters + string.digits + "-_",
}
_WORDS = ("amber", "falcon", "river", "maple", "tiger", "winter", "copper", "lantern", "meadow", "orbit")
_LONG_WORDS = ("swordfish", "sunshine", "marigold", "blueberry", "trombone", "wolverine", "pineapple", "kangaroo")
_SHARE_DRAWN = 0.6
"""Of passwords, so many come from a generator, and the rest from a person."""


def _read(name: str) -> list[str]:
    """Read a shape from each line. `«...»` is its secret, and `{a32}` is 32 characters of alphabet `a`."""
    escapes = {"n": "\n", "e": "\x1b", "\\": "\\"}
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [re.sub(r"\\(.)", lambda found: escapes[found[1]], line) for line in lines]


TUNED = _read("tuned.txt")
HELD_OUT = _read("held_out.txt")
"""Never tuned on. Once the rules are changed for one of them, it belongs with the others."""


def samples(shape: str, count: int) -> Iterator[tuple[str, str]]:
    """Draw texts of one shape, each with its secret."""
    chance = random.Random(shape)
    for _ in range(count):
        before, secret, after = (_filled(part, chance) for part in shape.replace("»", "«").split("«"))
        yield f"It failed with\n{before}{secret}{after}\nand stopped.", secret


def is_caught(secret: str, masked: str) -> bool:
    """Whether no six characters in a row are left of it."""
    return not any(secret[at : at + 6] in masked for at in range(len(secret) - 5))


def _filled(part: str, chance: random.Random) -> str:
    return re.sub(
        r"\{([a-z]\d+|uuid|word|plain|password|chosen|phrase|basic|key)\}", lambda found: _draw(found[1], chance), part
    )


def _draw(kind: str, chance: random.Random) -> str:
    match kind:
        case "key":  # Spelled out in the file, it would alarm a scanner.
            return "KEY"
        case "uuid":
            return str(uuid.UUID(int=chance.getrandbits(128)))
        case "chosen":
            word = chance.choice(_WORDS)
            return chance.choice([word, word.title()]) + str(chance.randrange(10, 2030)) + chance.choice(["", "!", "#"])
        case "word":
            return chance.choice(_LONG_WORDS)
        case "plain" | "password" if chance.random() < _SHARE_DRAWN:
            return _draw(f"{'a' if kind == 'plain' else 'p'}{chance.randrange(12, 25)}", chance)
        case "plain" | "password":
            word = chance.choice([str, str.title])(chance.choice(_LONG_WORDS))
            return word + str(chance.randrange(10, 2030)) + ("" if kind == "plain" else chance.choice("!#$@"))
        case "phrase":
            return "-".join(chance.sample(_WORDS, 4))
        case "basic":
            return base64.b64encode(f"ada:{_draw('a14', chance)}".encode()).decode()
    return "".join(chance.choices(_ALPHABETS[kind[0]], k=int(kind[1:])))

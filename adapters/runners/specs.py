"""Reads runners' files, and writes presets."""

from hashlib import sha256
from pathlib import Path

from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.refusals import Code, Refusal
from remit.service.ports.runners import SpecFile


class SpecFiles:
    def __init__(self, home: Path) -> None:
        self._home = home

    def digest(self, path: str) -> str | None:
        data = _bytes(Path(path))
        return None if data is None else sha256(data).hexdigest()

    def read(self, cwd: str, path: str) -> SpecFile:
        from remit.adapters.runners.spec_form import parse_spec  # Only trusting a file needs pydantic.

        file = Path(cwd, Path(path).expanduser()).resolve()
        if (data := _bytes(file)) is None:
            raise Refusal(Code.INVALID_INPUT, f"There is no readable file {file}.", "Name a runner's TOML file.")
        within("runner spec", len(data), MAX_TEXT_BYTES)
        return SpecFile(str(file), sha256(data).hexdigest(), parse_spec(data))

    def preset(self, kind: str, name: str, brain: str, gate: str | None) -> str:
        from remit.adapters.runners.presets import preset_text

        file = self._home / "runners" / f"{name}.toml"
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_text(preset_text(kind, name, brain, gate), "utf-8")
        return str(file)


def _bytes(file: Path) -> bytes | None:
    try:
        if not file.is_file():  # Reading a pipe would wait for ever.
            return None
        with file.open("rb") as opened:
            return opened.read(MAX_TEXT_BYTES + 1)
    except OSError:
        return None

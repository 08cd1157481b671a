"""Reads runners' files, writes presets, and says what is wrong with one."""

from hashlib import sha256
from pathlib import Path

from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Runner
from remit.service.ports.runners import RunnerFault, SpecFile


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

    def update_preset(self, runner: Runner) -> bool:
        from remit.adapters.runners.presets import with_command

        file, command = Path(runner.file), self._updated_command(runner)
        data = _bytes(file)
        # The result is trusted at once, so it must not carry an edit that the owner has not read.
        if not command or not data or sha256(data).hexdigest() != runner.file_digest:
            return False
        draft = file.with_suffix(".part")
        draft.write_text(with_command(data.decode("utf-8-sig"), command), "utf-8", newline="")
        draft.replace(file)
        return True

    def faults(self, runner: Runner) -> list[RunnerFault]:
        from remit.adapters.runners.presets import OUTDATED
        from remit.adapters.runners.sandboxes import sandbox_fault

        outdated = self._updated_command(runner) and RunnerFault(
            f"An earlier Remit wrote the preset {runner.name}, so it {OUTDATED[runner.spec.output]}.",
            f"Run `remit runner add --preset {runner.spec.output}` in its repository. Your own edits stay.",
        )
        return [fault for fault in (outdated, sandbox_fault(runner)) if fault]

    def _updated_command(self, runner: Runner) -> list[str] | None:
        from remit.adapters.runners.presets import updated_command

        command = updated_command(runner.spec)
        is_preset = Path(runner.file).parent == (self._home / "runners").resolve()
        return command if is_preset and command != list(runner.spec.command) else None


def _bytes(file: Path) -> bytes | None:
    try:
        if not file.is_file():  # Reading a pipe would wait for ever.
            return None
        with file.open("rb") as opened:
            return opened.read(MAX_TEXT_BYTES + 1)
    except OSError:
        return None

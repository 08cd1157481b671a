"""The PATHs that the owner has saved, for what runs under cron's short one."""

from remit.projections.brains import Brains
from remit.projections.proofs import Proofs
from remit.projections.runners import Runners
from remit.service.ports.log import View


def saved_paths(view: View, host: str) -> list[str]:
    brains = view.of(Brains).all()
    paths = [(view.of(Proofs).recorded(brain.brain_id, host) or {}).get("PATH") for brain in brains]
    paths += [brain.settings.search_path for brain in brains]
    paths += [runner.search_path for runner in view.of(Runners).all() if runner.host == host]
    return [path for path in paths if path]

"""Running git."""

import pytest

from remit.adapters.git import program as git
from remit.domain.refusals import Refusal


@pytest.mark.parametrize("settings", [(), ("-c", "core.splitIndex=false"), ("-c", "a.b=1", "-c", "a.c=2")])
def test_a_failure_names_the_command_and_not_its_settings(repo, settings):
    with pytest.raises(Refusal) as refused:
        git.run(str(repo.root), *settings, "read-tree", "nowhere")
    assert refused.value.message.startswith("git read-tree failed: ")

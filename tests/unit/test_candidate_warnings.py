import msgspec
import pytest
from msgspec.structs import replace

from remit.domain.missions.letters import Candidate
from remit.domain.missions.warnings import WarningKind, described, warning
from remit.domain.stamps import digest
from tests.support.attempts import candidate


def test_a_candidate_without_warnings_is_encoded_as_in_format_1_so_that_its_stamps_verify():
    encoded = msgspec.json.encode(candidate())
    assert encoded.endswith(b'"reported":false,"red_first":null}')
    assert msgspec.json.encode(msgspec.json.decode(encoded, type=Candidate)) == encoded


def test_a_stamp_covers_the_warnings():
    assert digest(replace(candidate(), warnings=(warning(WarningKind.STASH_TAKEN),))) != digest(candidate())


@pytest.mark.parametrize("kind", WarningKind)
def test_a_warning_stays_small_and_counts_what_it_does_not_name(kind):
    warned = warning(kind, (f"{n}/{'x' * 4000}" for n in range(500)), "noise\n" * 10**5 + "the cause")
    assert len(msgspec.json.encode(warned)) < 10_000
    assert " and 480 more. " in described(warned)
    assert described(warned).endswith("the cause")

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from remit.domain.presences.collisions import collisions, collisions_of, first_collisions
from remit.domain.presences.events import Intent, Presence

AT = "2030-01-01T00:00:00.000Z"
PATHS = (".", "a", "a/x.py", "a/b", "a/b/y.py", "a/*.py", "*.md", "c.md", "ab", "d/[id]", "d/[id]/z.py")
HABITS = st.fixed_dictionaries(
    {
        "brain_id": st.sampled_from("AAB"),
        "host": st.sampled_from("hhi"),
        "worktree": st.sampled_from("uvw"),
        "intent": st.sampled_from([Intent.MUTATE, Intent.MUTATE, Intent.READ]),
        "working_set": st.lists(st.sampled_from(PATHS), max_size=2).map(tuple),
        "blocks": st.lists(st.sampled_from("pqr"), max_size=1).map(tuple),
        "parent": st.sampled_from([None, None, "0", "1"]),
    }
)


@given(st.lists(HABITS, min_size=2, max_size=12))
def test_a_crowds_collisions_are_those_that_its_agents_see_pair_by_pair(habits):
    crowd = [
        Presence(presence_id=str(number), agent_id=str(number), branch=None, since=AT, last_beat=AT, **habit)
        for number, habit in enumerate(habits)
    ]
    pairwise = [found for one, other in combinations(crowd, 2) for found in collisions_of(one, [other])]
    assert list(collisions(crowd)) == pairwise
    assert first_collisions(crowd, 3) == (pairwise[:3], len(pairwise[3:]))

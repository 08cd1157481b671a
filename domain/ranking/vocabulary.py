"""Words that say how work is done, and nothing of where."""


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = listed(
    """a about after again all also am an and any are aren as at be because been before being both but by can cannot
    could did didn do does doesn doing don done each either else etc even for from had has have having he her here his
    how however i if in into is isn it its itself just let ll may me might more most much must my no nor not now of on
    only onto or other our out over own please re really same shall she should shouldn since so some still such than
    that the their them then there these they this those though through thus to too up upon us ve very via was wasn we
    were what whether which while who whose why will with within without won would yet you your when where"""
)

ADDRESSING = listed("you your yours yourself must please do don")
"""The stop words by which one gives orders."""

ROUTINE = listed(
    """add address allow avoid better bug call case chang chore clean cleanup code commit correct current default doc
    ensur error feat feedback file fix function get handl implement improv incorrect instead issu like make method
    minor miss move name need new one pr prevent previous proper refactor remov renam replac return review set simplifi
    small support test tweak type unus updat use valu way work wrong"""
)
"""Stems that any task might use."""

PROCEDURAL = listed(
    """agent assist engin senior orchestr subag helper teammat colleagu team lead owner maintain human review
    repositori repo codebas project workspac worktre checkout git branch commit push merg rebas stash amend diff pull
    report summari summar final finish deliver respond repli answer explain describ mention honest concis question
    brief instruct guidelin convent rule constraint polici requir criteria accept expect practic standard principl
    follow ask assum assumpt guess unsur unclear clarifi care thorough think understand plan step task job goal scope
    run test suit pass fail lint linter formatt style ci verifi confirm coverag green regress exist unrel minim focus
    keep prefer never avoid alway sure rememb note anyth everyth someth noth everi wherev whenev possibl necessari
    edit touch modifi chang refactor introduc break backward compat public depend third parti secret credenti
    qualiti readabl clear simpl consist surround comment document good best well start work code relev appropri
    smallest small edg risk stuck budget attempt tri leav unless otherwis reason decis solut solv problem secur"""
)
"""Stems of a brief's standing instructions."""

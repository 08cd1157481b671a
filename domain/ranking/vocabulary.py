"""Words that say how work is done, and nothing of where. They are listed as stems, to save stemming them."""

ROUTINE = frozenset(
    """add address allow avoid better bug call case chang chore clean cleanup code commit correct current default doc
    ensur error feat feedback file fix function get handl implement improv incorrect instead issu like make method
    minor miss move name need new one pr prevent previous proper refactor remov renam replac return review set simplifi
    small support test tweak type unus updat use valu way work wrong""".split()
)
"""Any task might use them."""

PROCEDURAL = frozenset(
    """agent assist engin senior orchestr subag helper teammat colleagu team lead owner maintain human reviewer
    repositori repo codebas project workspac worktre checkout git branch commit push merg rebas stash amend diff pull
    report summari summar summaris final finish deliver respond repli answer explain describ mention honest concis
    brief instruct guidelin convent rule constraint polici requir criteria accept expect practic standard principl
    follow ask assum assumpt guess unsur unclear clarifi care thorough think understand plan step task job goal scope
    run suit pass fail lint linter formatt style ci verifi confirm check coverag green regress exist unrel minim focus
    keep prefer never alway sure rememb note import anyth everyth someth noth everi wherev whenev possibl necessari
    read write edit touch modifi introduc break backward compat public api depend third parti secret credenti
    qualiti readabl clear simpl consist surround comment document good best well time first start work""".split()
)
"""The words of a brief's standing instructions."""

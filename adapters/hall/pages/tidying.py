"""What is finished, with the button that removes it."""

from remit.adapters.hall.forms import MAX_SUBJECTS
from remit.adapters.hall.render import Context, Visit
from remit.domain.tidying.decide import item_subject
from remit.service.queries.tidying import TidySurvey


def tidy(visit: Visit) -> Context:
    app, view = visit.app, visit.view.present
    surveys = (TidySurvey(app, view, brain, "") for brain in visit.brains if brain.primary(app.host))
    found = [each for survey in surveys if (each := visit.sections.read("a brain", survey.all))]
    finished = [(each.brain_id, item) for each in found for item in each.finished]
    shown = finished[:MAX_SUBJECTS]
    return {
        "finished": shown,
        "later": len(finished) - len(shown),
        "subjects": [item_subject(brain_id, item) for brain_id, item in shown],
        "left": [(each.brain_id, item) for each in found for item in each.left],
    }

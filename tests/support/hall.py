"""The Hall in this process, used as a browser with no JavaScript would use it."""

import time
from dataclasses import dataclass, field
from html.parser import HTMLParser

from starlette.testclient import TestClient

from remit.adapters.hall.forms import TYPED
from remit.adapters.hall.routes import site
from remit.adapters.hall.state import Hall
from remit.domain.stamp_choices import CHOICES
from tests.support.authenticator import Passkey

FRAME = ("csrf", "seen", "subjects", "back")
QUEUED = ("/acts/land-and-push", "/acts/land", "/acts/stamp")


@dataclass
class Form:
    action: str
    fields: dict = field(default_factory=dict)
    button: str = ""
    id: str | None = None
    method: str = "post"
    changes: str | None = None


class Page(HTMLParser):
    """`text` is what a person reads, with its spacing collapsed. An address outside the Hall's root fails."""

    def __init__(self, response):
        super().__init__()
        self.status, self.html, self.forms, self.tags, self._words = response.status_code, response.text, [], [], []
        self._in_form = self._in_button = False
        self._root, self.links = "/" + response.url.path.split("/")[1], []
        self._area, self.typed, self._presses = None, {}, []
        self.feed(self.html)
        self._join_review()
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, attributes := dict(attributes)))
        for name in attributes.keys() & {"href", "src", "action", "formaction"}:
            assert attributes[name].startswith((f"{self._root}/", "#", "https://")), f"Use `visit.link`: {attributes}"
            if name in ("href", "src") and attributes[name].startswith("/"):
                self.links.append(attributes[name].removeprefix(self._root))
        if tag == "textarea" and attributes["name"]:
            self._area, self.typed[attributes["name"]] = attributes["name"], ""
        if tag == "button" and "formaction" in attributes:
            self._presses.append(attributes)
        if tag == "form":
            about = (attributes.get("id"), attributes.get("method", "get"), attributes.get("data-changes"))
            self.forms.append(Form(attributes["action"].removeprefix(self._root), {}, "", *about))
            self._in_form = True
        elif "name" in attributes and self._in_form:
            form, name = self.forms[-1], attributes["name"]
            if (name, attributes.get("type")) == ("subjects", "checkbox"):
                attributes["form"] = form.id  # `selection` ticks it.
            elif attributes.get("type") != "checkbox" or "checked" in attributes:
                form.fields[name] = attributes.get("value", "")
            if (verb := form.action.removeprefix("/acts/")) != form.action:
                assert name in (*FRAME, *TYPED, *CHOICES.get(verb, ())), f"{name} is not signed: name it in CHOICES"
        self._in_button = self._in_form and tag == "button"

    def handle_endtag(self, tag):
        self._in_form &= tag != "form"
        self._in_button, self._area = False, None

    def _join_review(self):
        """Give the review's form its text areas, wherever they stand, and a form for each of its other buttons."""
        for form in [each for each in self.forms if each.id == "review"]:
            form.fields |= self.typed
            for press in self._presses:
                pressed = {press["name"]: press["value"]} if "name" in press else {}
                self.forms.append(
                    Form(press["formaction"].removeprefix(self._root), form.fields | pressed, press["says"])
                )

    def handle_data(self, data):
        if self._area:
            self.typed[self._area] = data.removeprefix("\n")
        if self._presses:
            self._presses[-1].setdefault("says", data)
        self._words.append(data)
        if self._in_button:
            self.forms[-1].button += data

    @property
    def buttons(self):
        return [form.button for form in self.forms]

    def selection(self, button, *chosen):
        """The form with the boxes ticked whose subjects hold one of `chosen`; by default, those that the page ticks."""
        form = self.form(button)
        boxes = [box for tag, box in self.tags if tag == "input" and form.id and box.get("form") == form.id]
        ticked = (
            box for box in boxes if (any(each in box["value"] for each in chosen) if chosen else "checked" in box)
        )
        return Form(
            form.action, form.fields | {"subjects": [form.fields["subjects"], *(box["value"] for box in ticked)]}
        )

    def form(self, button, about=""):
        return next(f for f in self.forms if f.button == button and about in f.fields.get("subjects", ""))


class Visitor:
    """The owner, signed in. Once `passkey` is set, it signs every act."""

    def __init__(self, app, port=7364, **options):
        self.hall = Hall(app, port, **options)
        self.client = self.stranger()
        self.client.get(self.hall.auth.link("/poll"))
        self.passkey = None

    def stranger(self):
        return TestClient(site(self.hall), base_url=self.hall.auth.site + self.hall.auth.root)

    def open(self, path):
        return Page(self.client.get(path))

    def post(self, path, fields, **headers):
        return self.client.post(path, data=fields, headers={"Origin": self.hall.auth.site} | headers)

    def press(self, path, button, about="", **typed):
        return self.submit(self.open(path).form(button, about), **typed)

    def reject(self, mission_id, **typed):
        return self.submit(self.press(f"/missions/{mission_id}", "Reject", **typed).form("Reject"))

    def submit(self, form, **typed):
        """Send a form. If it was for the landing queue, give its page as it is once the queue has finished."""
        response = self.send(form, **typed)
        if response.history and form.action in QUEUED:
            self.wait()
            response = self.client.get(response.url)
        return Page(response)

    def wait(self):
        deadline = time.monotonic() + 120
        while self.hall.jobs.busy_with():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def send(self, form, **typed):
        form = Form(form.action, form.fields | typed)
        signed = self.signature(form) if self.passkey and form.action.startswith("/acts/") else {}
        return self.post(form.action, form.fields | signed)

    def signature(self, form, **flaws):
        asked = self.post(f"{form.action}/challenge", form.fields).json()
        return (
            {"nonce": asked["nonce"]} | self.passkey.sign(asked["options"], self.hall.auth.site, **flaws)
            if asked
            else {}
        )

    def add_passkey(self, title="", new=None):
        form, new = self.open("/security").form("Add a passkey"), new or Passkey()
        asked = self.post("/passkeys/challenge", form.fields).json()
        made = {"nonce": asked["nonce"], "credential": new.make(asked["options"], self.hall.auth.site)}
        form.fields["subjects"] = self.post("/passkeys/made", form.fields | made).json()["subject"]
        page = self.submit(form, title=title)
        self.passkey = self.passkey or (new if page.status == 200 else None)
        return page

"""The Hall in this process, used as a browser with no JavaScript would use it."""

import json
import os
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from html.parser import HTMLParser

import cbor2
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.testclient import TestClient

from remit.adapters.hall.routes import site
from remit.adapters.hall.state import Hall

PRESENT, VERIFIED, ATTESTED = 0x01, 0x04, 0x40


@dataclass
class Form:
    action: str
    fields: dict = field(default_factory=dict)
    button: str = ""


class Page(HTMLParser):
    """`text` is what a person reads, with its spacing collapsed."""

    def __init__(self, response):
        super().__init__()
        self.status, self.html, self.forms, self.tags, self._words = response.status_code, response.text, [], [], []
        self._in_form = self._in_button = False
        self.feed(self.html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, attributes := dict(attributes)))
        if tag == "form":
            self.forms.append(Form(attributes["action"]))
            self._in_form = True
        elif tag == "input" and self._in_form:
            self.forms[-1].fields[attributes["name"]] = attributes.get("value", "")
        self._in_button = self._in_form and tag == "button"

    def handle_endtag(self, tag):
        self._in_form &= tag != "form"
        self._in_button = False

    def handle_data(self, data):
        self._words.append(data)
        if self._in_button:
            self.forms[-1].button += data

    @property
    def buttons(self):
        return [form.button for form in self.forms]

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
        return TestClient(site(self.hall), base_url=self.hall.auth.site)

    def open(self, path):
        return Page(self.client.get(path))

    def post(self, path, fields, **headers):
        return self.client.post(path, data=fields, headers={"Origin": self.hall.auth.site} | headers)

    def press(self, path, button, about="", **typed):
        return self.submit(self.open(path).form(button, about), **typed)

    def submit(self, form, **typed):
        signed = self.signature(form) if self.passkey and form.action.startswith("/acts/") else {}
        return Page(self.post(form.action, form.fields | signed | typed))

    def signature(self, form, **flaws):
        asked = self.post(f"{form.action}/challenge", form.fields).json()
        return (
            {"nonce": asked["nonce"]} | self.passkey.sign(asked["options"], self.hall.auth.site, **flaws)
            if asked
            else {}
        )

    def add_passkey(self):
        form, new = self.open("/security").form("Add a passkey"), Passkey()
        asked = self.post("/passkeys/challenge", form.fields).json()
        made = {"nonce": asked["nonce"], "credential": new.make(asked["options"], self.hall.auth.site)}
        form.fields["subjects"] = self.post("/passkeys/made", form.fields | made).json()["subject"]
        page = self.submit(form)
        self.passkey = self.passkey or (new if page.status == 200 else None)
        return page


class Passkey:
    """An authenticator in software, which can also be made to answer wrongly."""

    def __init__(self):
        self._key, self._id = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)

    def make(self, options, origin):
        point = self._key.public_key().public_numbers()
        cose = cbor2.dumps({1: 2, 3: -7, -1: 1, -2: point.x.to_bytes(32), -3: point.y.to_bytes(32)})
        data = _header(PRESENT | VERIFIED | ATTESTED) + bytes(16) + len(self._id).to_bytes(2) + self._id + cose
        response = {
            "clientDataJSON": _text(_client_data("create", options, origin)),
            "attestationObject": _text(cbor2.dumps({"fmt": "none", "attStmt": {}, "authData": data})),
        }
        return json.dumps({"id": _text(self._id), "rawId": _text(self._id), "type": "public-key", "response": response})

    def sign(self, options, site, origin=None, flags=PRESENT | VERIFIED):
        client_data, data = _client_data("get", options, origin or site), _header(flags)
        signature = self._key.sign(data + sha256(client_data).digest(), ec.ECDSA(hashes.SHA256()))
        parts = {
            "credential_id": self._id,
            "client_data": client_data,
            "authenticator_data": data,
            "signature": signature,
        }
        return {name: _text(value) for name, value in parts.items()}


def _header(flags):
    return sha256(b"localhost").digest() + bytes([flags]) + bytes(4)


def _client_data(kind, options, origin):
    return json.dumps({"type": f"webauthn.{kind}", "challenge": options["challenge"], "origin": origin}).encode()


def _text(data):
    return urlsafe_b64encode(data).decode().rstrip("=")

"""A passkey in software."""

import json
import os
from base64 import urlsafe_b64encode
from hashlib import sha256

import cbor2
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

PRESENT, VERIFIED, ATTESTED = 0x01, 0x04, 0x40


class Passkey:
    """An authenticator in software, which can also be made to answer wrongly."""

    def __init__(self, secret=None):
        """With a `secret` number it is the same each time, so that a stored log can have it."""
        self._key = ec.derive_private_key(secret, ec.SECP256R1()) if secret else ec.generate_private_key(ec.SECP256R1())
        self._id = bytes(16) if secret else os.urandom(16)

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

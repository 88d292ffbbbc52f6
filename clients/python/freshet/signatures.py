"""Tokens for browsers, and the signatures of webhooks."""

import base64
import hmac
import json
import time
from collections.abc import Mapping, Sequence
from typing import cast

from .calls import from_json
from .types import Event, FreshetError

TOLERANCE_S = 300


def _base64url(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def sign_token(
    secret: str,
    *,
    expires_in: float,
    filter: str | None = None,
    collections: Sequence[str] | None = None,
    fields: Sequence[str] | None = None,
    audience: str | None = None,
) -> str:
    """A token that narrows the key with this secret, for so many seconds."""
    exp = int(time.time() + expires_in)
    claims = {"exp": exp, "filter": filter, "collections": collections, "fields": fields, "aud": audience}
    parts = [{"alg": "HS256", "typ": "JWT"}, {name: value for name, value in claims.items() if value is not None}]
    signed = b".".join(_base64url(json.dumps(part).encode()) for part in parts)
    return (signed + b"." + _base64url(hmac.digest(secret.encode(), signed, "sha256"))).decode()


def verify_webhook(secrets: str | Sequence[str], headers: Mapping[str, str], body: bytes) -> Event:
    """The event, if `body` is exactly what a worker signed with one of the secrets in the last five minutes."""
    named = {name.lower(): value.encode(errors="replace") for name, value in headers.items()}
    timestamp = named.get("webhook-timestamp", b"")
    if not timestamp.isdigit() or abs(time.time() - float(timestamp)) > TOLERANCE_S:
        raise FreshetError("bad_signature", "the webhook-timestamp is missing, or over five minutes from now")
    signed = b".".join([named.get("webhook-id", b""), timestamp, body])
    for secret in [secrets] if isinstance(secrets, str) else secrets:
        key = base64.b64decode(secret.removeprefix("whsec_") + "==")
        if not key:
            raise ValueError("a webhook's secret is empty")
        expected = b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256"))
        if any(hmac.compare_digest(expected, given) for given in named.get("webhook-signature", b"").split()):
            return cast(Event, from_json(body))
    raise FreshetError("bad_signature", "no signature fits; pass the body as it came, before any JSON parser")

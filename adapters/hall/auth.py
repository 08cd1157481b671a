"""Signs the owner in, and refuses every request that is not theirs."""

import secrets
from collections.abc import Callable
from urllib.parse import parse_qsl

from starlette.datastructures import FormData, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.passkeys.keyring import RELYING_PARTY
from remit.domain.refusals import Code

SIGN_IN = "/sign-in"
MAX_FORM_BYTES = 4 * MAX_TEXT_BYTES
"""The longest text, with every byte percent-encoded."""
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; worker-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under `no-referrer`, a browser would send `Origin: null` with the Hall's own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_NOT_SIGNED_IN = "Open the link that `remit hall` printed. Enter in its terminal prints another."


class Auth:
    """Every secret of a Hall. They live in its memory, and end with it."""

    def __init__(self, port: int) -> None:
        self.host = f"{RELYING_PARTY}:{port}"
        self.site = f"http://{self.host}"
        self.root = f"/{secrets.token_hex(16)}"
        """The path that every page is under. A cookie goes to all ports of a host, but only to its own path."""
        self.cookie = f"remit-hall-{secrets.token_hex(8)}"
        """Its name is random too, so that another local server cannot set one that hides it."""
        self.csrf = secrets.token_urlsafe(32)
        self._session = secrets.token_urlsafe(32)
        self._link: tuple[str, str] | None = None
        self.on_sign_in: Callable[[], object] = lambda: None

    def link(self, page: str = "/") -> str:
        """Make a sign-in link that works once. It replaces any that is still unused."""
        self._link = (secrets.token_urlsafe(32), page)
        return f"{self.site}{self.root}{SIGN_IN}?token={self._link[0]}"

    def sign_in(self, request: Request) -> Response | None:
        if self._link and _same(request.query_params.get("token"), self._link[0]):
            response, self._link = self._onward(request, self._link[1]), None
            self.on_sign_in()
            response.set_cookie(self.cookie, self._session, path=self.root, httponly=True, samesite="strict")
            return response
        return RedirectResponse("/", 303) if self.is_signed_in(request) else None

    def is_signed_in(self, request: Request) -> bool:
        return _same(request.cookies.get(self.cookie), self._session)

    def _onward(self, request: Request, page: str) -> Response:
        """Lead on to `page`. After a start in a file or on another site, a redirect would go without the cookie."""
        if request.headers.get("sec-fetch-site") == "cross-site":
            return PlainTextResponse("Signed in.\n", headers={"Refresh": f"0; url={self.root}{page}"})
        return RedirectResponse(page, 303)


class Guard:
    """Refuses requests that are not the owner's. It wraps all the routes, so that none can forget it.

    Routes and their redirects name pages as if the Hall were at `/`. The guard puts both under the random root.
    """

    def __init__(self, app: ASGIApp, auth: Auth) -> None:
        self._app, self._auth = app, auth

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(HEADERS)
                if headers.get("location", "").startswith("/"):
                    headers["location"] = self._auth.root + headers["location"]
            await send(message)

        scope = {**scope, "root_path": self._auth.root}
        answer = await self._intercept(Request(scope, receive))
        await (answer or self._app)(scope, receive, send_guarded)

    async def _intercept(self, request: Request) -> Response | None:
        auth, reading = self._auth, request.method in ("GET", "HEAD")
        if request.headers.get("host") != auth.host:
            return _refused(f"The Hall answers only as {auth.site}.")
        # To a cookie, another port of localhost is the same site. Only these headers tell it apart.
        if request.headers.get("origin", auth.site if reading else None) != auth.site:
            return _refused("The request did not come from the Hall's own page.")
        if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not _is_navigation(request):
            return _refused("The request did not come from the Hall's own page.")
        if not _same("/".join(request.scope["path"].split("/")[:2]), auth.root):
            return _refused(_NOT_SIGNED_IN)
        if request.scope["path"] == auth.root + SIGN_IN and request.method == "GET":
            return auth.sign_in(request) or _refused(
                "This link is spent. Press Enter in the Hall's terminal for another."
            )
        if not auth.is_signed_in(request):
            return _refused(_NOT_SIGNED_IN)
        if "service-worker" in request.headers:  # One would outlive this Hall, and see the next one's requests.
            return _refused("The Hall has no service worker.")
        if reading:
            return None
        if (form := await _form_of(request)) is None:
            return PlainTextResponse(f"{Code.TOO_LARGE}: The form is over {MAX_FORM_BYTES:,} bytes.\n", 413)
        request.state.form = form
        return None if _same(form.get("csrf"), auth.csrf) else _refused("The form is not this Hall's. Reload the page.")


async def _form_of(request: Request) -> FormData | None:
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_FORM_BYTES:
                return None
    except ClientDisconnect:
        return FormData()
    sent = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)  # A comment is dropped by emptying it.
    fields = [(name, text.replace("\r\n", "\n")) for name, text in sent]
    # Each ticked box of a selection sends one more subject.
    return FormData([*fields, ("subjects", " ".join(text for name, text in fields if name == "subjects"))])


def _is_navigation(request: Request) -> bool:
    """Say whether a person followed a link, which can change nothing."""
    return request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"


def _same(given: object, secret: str) -> bool:
    return isinstance(given, str) and secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refused(message: str) -> Response:
    return PlainTextResponse(f"{Code.HUMAN_GESTURE_REQUIRED}: {message}\n", 403)

"""A Moodle site's web services.

The token goes only to that site, only over HTTPS or loopback, and only in the body of a request.
"""

import ipaddress
import ssl
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import parse_qs, urlsplit

import httpx
import msgspec

from ..._util.errors import GraderError

Reply = TypeVar("Reply")
Argument = TypeVar("Argument")

_PAGE = "/mod/assign/view.php"
_AT_ONCE = 4  # requests; the site serves a whole university
_SECONDS = 120
_LARGEST_REPLY = 256 << 20
_ADVICE = {
    "invalidtoken": "It must be a token of yours for the Moodle mobile web service",
    "accessexception": "An administrator must turn on the Moodle mobile web service",
    "enablewsdescription": "An administrator must turn on web services",
    "userisfilteredout": "Clear your filters on the assignment's table of submissions",
}


class Address(NamedTuple):
    """The address of an assignment's page."""

    root: str
    page_id: int

    @classmethod
    def parse(cls, url: str) -> Self:
        # The text is not quoted in any error, in case it holds a password or a token.
        parts = urlsplit(url.strip())
        ids = parse_qs(parts.query).get("id", [""])
        if not (parts.path.endswith(_PAGE) and parts.hostname and ids[0].isdecimal()):
            raise GraderError(
                f"give the address of the assignment's page, like https://SITE{_PAGE}?id=123"
            )
        if "@" in parts.netloc:
            raise GraderError("the address must not hold a name or a password")
        if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(url)):
            raise GraderError("the address must begin with https://, to keep your token secret")
        root = f"{parts.scheme}://{parts.netloc.lower()}{parts.path.removesuffix(_PAGE)}"
        return cls(root, int(ids[0]))

    def __str__(self) -> str:
        return f"{self.root}{_PAGE}?id={self.page_id}"


def _is_loopback(url: str) -> bool:
    host = urlsplit(url.strip()).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class RefusalError(GraderError):
    """Moodle answered a request with a refusal or with an unusable reply."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class _Failure(msgspec.Struct):
    errorcode: str
    message: str = ""
    error: str = ""


class _Uploaded(msgspec.Struct):
    itemid: int = 0
    error: str = ""


class Site:
    def __init__(self, address: Address, token: str, client: httpx.Client) -> None:
        self.address, self._token, self._client = address, token, client

    def call(self, function: str, kind: type[Reply], **parameters: object) -> Reply:
        settings = {"moodlewssettingraw": "1", "moodlewssettingfileurl": "0"}  # text as stored
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        form |= settings | dict(_flattened(parameters))
        reply = self._post(f"{self.address.root}/webservice/rest/server.php", form)
        return self._decoded(reply, kind, function)

    def download(self, url: str, size: int) -> bytes:
        if not url.startswith(f"{self.address.root}/webservice/pluginfile.php"):
            raise RefusalError("it is kept on another site, to which your token is not sent")
        content = self._post(url, {"token": self._token}, most_bytes=size + (1 << 16))
        # A refusal has the status 200 too, and may even have the file's size.
        if len(content) != size or b'"reproductionlink"' in content:
            self._check_for_a_failure(content, "the file")
        if len(content) != size:
            raise RefusalError(f"{len(content):,} bytes came, of {size:,}")
        return content

    def upload(self, name: str, content: bytes) -> int:
        """Put a file in a new draft area, and return the area's id."""
        url = f"{self.address.root}/webservice/upload.php"
        reply = self._post(url, {"token": self._token}, files={"file": (name, content)})
        files = self._decoded(reply, list[_Uploaded], "an upload")
        if not files or not files[0].itemid:
            raise RefusalError(self._hidden(f"Moodle refused {name}: {files and files[0].error}"))
        return files[0].itemid

    def each(self, work: Callable[[Argument], Reply], items: Iterable[Argument]) -> Iterator[Reply]:
        """Call `work` on each item, a few at once, and yield the results in order."""
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)

    def _post(
        self,
        url: str,
        form: dict[str, str],
        files: Any = None,
        most_bytes: int = _LARGEST_REPLY,
    ) -> bytes:
        root, content = self.address.root, bytearray()
        try:
            with self._client.stream("POST", url, data=form, files=files) as response:
                if response.is_redirect:
                    raise GraderError(
                        f"{root} redirects to another address, to which your token is not sent;"
                        " give the address exactly as your browser shows it"
                    )
                if response.is_error:
                    raise RefusalError(f"{root} answers with the status {response.status_code}")
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > most_bytes:
                        raise RefusalError(f"{root} sends more than {most_bytes:,} bytes")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            why = self._hidden(str(error) or type(error).__name__)
            raise GraderError(f"{root}: {why}; it is safe to run the same command again") from None
        return bytes(content)

    def _decoded(self, reply: bytes, kind: type[Reply], what: str) -> Reply:
        self._check_for_a_failure(reply, what)
        try:
            return msgspec.json.decode(reply, type=kind, strict=False)
        except (msgspec.DecodeError, UnicodeError) as error:
            why = f"{self.address.root} does not answer {what} as Moodle does ({error})"
            raise RefusalError(self._hidden(why)) from None

    def _check_for_a_failure(self, reply: bytes, what: str) -> None:
        try:
            failure = msgspec.json.decode(reply, type=_Failure)
        except (msgspec.DecodeError, UnicodeError):
            return
        code, said = failure.errorcode, (failure.message or failure.error).rstrip(".")
        advice = f". {_ADVICE[code]}" if code in _ADVICE else ""
        raise RefusalError(self._hidden(f"Moodle refused {what}: {said} ({code}){advice}"), code)

    def _hidden(self, text: str) -> str:
        return text.replace(self._token, "(your token)")


@contextmanager
def connected(address: Address, token: str) -> Iterator[Site]:
    # A proxy would see plain HTTP, token and all.
    may_use_a_proxy = address.root.startswith("https:")
    with httpx.Client(
        verify=ssl.create_default_context(),
        timeout=_SECONDS,
        trust_env=may_use_a_proxy,
        follow_redirects=False,
    ) as client:
        yield Site(address, token, client)


def _flattened(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Spell nested parameters as PHP reads them, as in `grades[0][userid]`."""
    if not isinstance(value, Mapping | list):
        yield name, str(int(value) if isinstance(value, bool) else value)
        return
    for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
        yield from _flattened(inner, f"{name}[{key}]" if name else str(key))

"""Where each provider's calls go, and with which key. Fixed before the agent starts."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

from dotenv import dotenv_values
from yarl import URL

from evalwiz.base.masking import mask
from evalwiz.base.problems import EvalwizError
from evalwiz.store.project import read_text, short_path

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_ENVIRONMENT = "the environment"

Places = dict[str, dict[str, str]]
"""The variables that each place sets, with the environment first."""


@dataclass(frozen=True)
class Provider:
    name: str
    default_url: str
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]
    key_prefixes: tuple[str, ...]
    """No other provider's keys start like this."""


PROVIDERS = (
    Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        ("OPENAI_API_KEY",),
        ("sk-proj-", "sk-svcacct-"),
    ),
    Provider(
        "Anthropic",
        "https://api.anthropic.com/v1",
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        ("sk-ant-",),
    ),
)


@dataclass(frozen=True)
class Upstream:
    provider: Provider
    url: URL = field(repr=False)
    url_place: str
    """Empty if nothing named the URL, so that it is the provider's default."""
    keys: Mapping[str, str] = field(repr=False)
    """By variable. An empty one hides a key that was meant for another upstream."""
    key_place: str
    proxy: str | None = field(repr=False)

    def address(self, path: str, query: str) -> URL:
        """Where a request goes. Some clients put `v1` in the base URL, and some in the path."""
        base = self.url.raw_path.rstrip("/")
        if path.startswith("v1/"):
            base = base.removesuffix("/v1")
        query = "&".join(filter(None, (self.url.raw_query_string, query)))
        whole = f"{self.url.origin()}{base}/{path}"
        return URL(f"{whole}?{query}" if query else whole, encoded=True)

    def why_not_for(self, key: str) -> str:
        """Why a key that the agent sent may be meant for another upstream; empty if it is not."""
        is_known = key in self.keys.values() or key.startswith(self.provider.key_prefixes)
        if self.url_place or not key or is_known:
            return ""
        return (
            f"the agent sent a key that evalwiz did not find, so it may not be meant for "
            f"{self.url}; set {self.provider.url_variables[0]} to where its calls should go"
        )

    def describe(self) -> str:
        origin = f"from {self.url_place}" if self.url_place else "the default"
        if self.key_place and self.key_place != self.url_place:
            origin += f", with the key from {self.key_place}"
        return f"{self.provider.name} calls go to {_shown(self.url)} ({origin})"


@dataclass(frozen=True)
class Upstreams:
    by_name: Mapping[str, Upstream]

    @classmethod
    def find(cls, folder: Path, command: Sequence[str] = ()) -> Upstreams:
        """From the environment, and each `.env` that an agent started in `folder` may load.

        With the words of its `command`, that includes the one beside its script.
        Raises EvalwizError where they disagree.
        """
        places = {_ENVIRONMENT: dict(os.environ)}
        for path in _env_files(Path(os.path.abspath(folder)), command):
            values = dotenv_values(stream=StringIO(read_text(path)))
            places[short_path(path)] = {name: value or "" for name, value in values.items()}
        return cls({provider.name.lower(): _upstream(provider, places) for provider in PROVIDERS})

    @property
    def has_key(self) -> bool:
        return any(upstream.key_place for upstream in self.by_name.values())

    def describe(self) -> list[str]:
        """A line for each provider that has a URL or a key; if none has, for them all."""
        everyone = list(self.by_name.values())
        in_use = [upstream for upstream in everyone if upstream.url_place or upstream.key_place]
        return [upstream.describe() for upstream in in_use or everyone]


def _env_files(folder: Path, command: Sequence[str]) -> Iterator[Path]:
    """Node's loaders look in the working folder; python-dotenv looks upward from the script."""
    if (folder / ".env.local").is_file():
        yield folder / ".env.local"
    starts = [folder]
    for word in command:
        script = Path(os.path.abspath(folder / word))
        if script.suffix and os.path.isfile(script):
            starts.append(script.parent)
    for start in starts:
        for above in (start, *start.parents):
            if os.path.isfile(above / ".env"):
                yield above / ".env"
                break


def _upstream(provider: Provider, places: Places) -> Upstream:
    url, url_place = _chosen_url(provider, places)
    key_place = _key_place(provider, places, url, url_place)
    keys = {}
    for name in provider.key_variables:
        if any(variables.get(name) for variables in places.values()):
            keys[name] = places[key_place].get(name, "")
    proxy = None
    if url.host not in LOOPBACK and not proxy_bypass(url.host or ""):
        proxy = getproxies().get(url.scheme) or getproxies().get("all")
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    return Upstream(provider, url, url_place, keys, key_place, proxy)


def _chosen_url(provider: Provider, places: Places) -> tuple[URL, str]:
    """No `.env` overrides a variable that is set, but clients differ in the one that they read."""
    named = []
    for name in provider.url_variables:
        setting = [place for place, variables in places.items() if variables.get(name)]
        for place in [_ENVIRONMENT] if _ENVIRONMENT in setting else setting:
            named.append((name, place, _base_url(places[place][name], name, place)))
    if not named:
        return URL(provider.default_url), ""
    name, place, url = named[0]
    for other_name, other_place, other in named[1:]:
        if not _same(url, other):
            raise EvalwizError(
                f"{name} in {place} is {_shown(url)}, but {other_name} in {other_place} is "
                f"{_shown(other)}, so evalwiz cannot tell where {provider.name} calls should go. "
                "Make them agree, or remove one."
            )
    return url, place


def _key_place(provider: Provider, places: Places, url: URL, url_place: str) -> str:
    """A key that is set beside a URL is meant for that URL, and for no other."""
    having = [p for p in places if any(map(places[p].get, provider.key_variables))]
    if not having:
        return ""
    place = url_place if url_place in having else having[0]
    for name in provider.url_variables:
        beside = places[place].get(name)
        if beside and not _same(url, _base_url(beside, name, place)):
            raise EvalwizError(
                f"The {provider.name} key in {place} is for the {name} beside it, but {url_place} "
                f"sends calls to {_shown(url)}. Set a key there too, or remove one of the URLs."
            )
    return place


def _base_url(text: str, name: str, place: str) -> URL:
    try:
        # litellm takes the whole endpoint as its base.
        url = URL(re.sub(r"(?<=/v1)/messages$", "", text.strip().rstrip("/")))
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise EvalwizError(f"{name} in {place} is not an http or https URL. Correct it there.")
    return url


def _same(one: URL, other: URL) -> bool:
    return str(one).rstrip("/").removesuffix("/v1") == str(other).rstrip("/").removesuffix("/v1")


def _shown(url: URL) -> str:
    return str(mask(f"{url.origin()}{url.path.rstrip('/')}"))

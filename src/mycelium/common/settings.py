"""The server's settings. Each is read from the environment as MYCELIUM_<NAME>."""

import re
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


def _origins(given: object) -> object:
    """Parse a list of origins into the form that browsers send: lower case, with no path and no default port."""
    if not isinstance(given, str):
        return given
    origins = [origin.removesuffix("/") for origin in given.lower().replace(",", " ").split()]
    for origin in origins:
        if not re.fullmatch(r"[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+])(:[0-9]{1,5})?", origin):
            raise ValueError(f"{origin!r} is no origin. Give a scheme and a host, as in https://tools.example.com")
    return [_without_default_port(origin) for origin in origins]


def _hosts(given: object) -> object:
    if not isinstance(given, str):
        return given
    hosts = [host.strip("[]") for host in given.lower().replace(",", " ").split()]
    for host in hosts:
        if not re.fullmatch(r"[a-z0-9._-]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", host):
            raise ValueError(f"{host!r} is no host. Give it without a scheme or a port, as in keycloak.internal")
    return hosts


def _public_url(given: object) -> object:
    """Normalise the origin as browsers do, and drop a final slash, so that a path can be appended."""
    if not isinstance(given, str):
        return given
    address = r"(https?://(?:[a-z0-9._-]+|\[[0-9a-f:]+])(?::[0-9]{1,5})?)((?:/[\w.~%-]+)*)/?"
    if not (parts := re.fullmatch(address, given.strip(), re.ASCII | re.IGNORECASE)):
        raise ValueError(f"{given!r} is no address. Give a scheme and a host, as in https://mycelium.example.com")
    return _without_default_port(parts[1].lower()) + parts[2]


def _without_default_port(origin: str) -> str:
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MYCELIUM_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("mycelium") / "server",
        description="The folder for the embedded database and the generated operator key.",
    )
    database_url: SecretStr | None = Field(
        None,
        description="An external FalkorDB to replace the embedded one: one server (`redis://`, `unix://`), "
        "a cluster (`redis+cluster://`) or Sentinels (`redis+sentinel://`). `rediss` adds TLS.",
    )
    operator_key: SecretStr | None = Field(
        None,
        description="The key that may create, restore, copy and delete orgs. Without it, the first start makes one.",
    )
    encryption_key: SecretStr | None = Field(
        None,
        description="Encrypts the tokens that the server stores for single sign-on and Slack. By default, the operator "
        "key does: before you change that key, give its old value here.",
    )
    metrics_key: SecretStr | None = Field(
        None, description="A key that may read `/metrics` and nothing else. The operator key always may."
    )
    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8470, ge=0, le=65535, description="The port to listen on; 0 takes a free one.")
    public_url: Annotated[str | None, BeforeValidator(_public_url)] = Field(
        None,
        description="The address at which people reach the server, such as `https://mycelium.example.com`. Single "
        "sign-on and links in Slack need it, and so does the console behind a proxy that changes the `Host` header.",
    )
    workers: int = Field(1, ge=1, description="The number of API worker processes.")
    rate_limit: float = Field(
        50,
        ge=0,
        allow_inf_nan=False,
        description="Requests a second for each key on each worker, with bursts of ten seconds' worth. Without a "
        "valid key, an address gets a fifth of that. 0 turns both off.",
    )
    mcp_origins: Annotated[tuple[str, ...] | None, NoDecode, BeforeValidator(_origins)] = Field(
        None,
        description="The origins of browser pages that may call `/mcp`, with commas between, such as "
        "`https://tools.example.com`. Pages on `localhost`, and clients that send no `Origin`, always may.",
    )
    sso_private_hosts: Annotated[tuple[str, ...] | None, NoDecode, BeforeValidator(_hosts)] = Field(
        None,
        description="The hosts at private addresses that an org may use as its identity provider, with commas "
        "between, such as `keycloak.internal`. Any other must be at a public address.",
    )
    sso_check_interval: float = Field(
        600, gt=0, le=86_400, description="Seconds between checks that the identity provider still accepts a person."
    )
    log_requests: bool = Field(True, description="Whether each API request gets a line in the log.")
    embedding_model: str = Field(DEFAULT_MODEL, description="A fastembed model's name, or a folder with an ONNX model.")
    embedding_prefix: str | None = Field(
        None,
        description="What the model needs before each text, such as `query: `. By default, what a folder's "
        "`config_sentence_transformers.json` says, or what the model's name is known to need.",
    )
    embedding_tokens: int = Field(128, ge=16, description="Text is cut to this many tokens before it is embedded.")
    model_dir: Path = Field(
        default_factory=lambda: platformdirs.user_cache_path("mycelium") / "models",
        description="Where downloaded models are kept.",
    )
    session_timeout: float = Field(
        900, gt=0, description="Seconds without a heartbeat after which a session is no longer live."
    )
    retention_days: float = Field(
        30,
        gt=0,
        le=36_500,
        description="Days for which events, activity, given warnings, receipts (with their idempotency keys) and what "
        "simulated sessions made are kept.",
    )
    access_retention_days: float = Field(
        365,
        gt=0,
        le=36_500,
        description="Days for which the receipts of changes of access are kept, if that is longer than for others.",
    )
    janitor_interval: float = Field(
        5, gt=0, description="Seconds between the janitor's rounds, which enforce deadlines and delete old data."
    )
    slack_api_url: str = Field(
        "https://slack.com/api/",
        pattern=r"^https?://\S+$",
        description="The address of Slack's Web API, such as a stand-in's. Every org's Slack token is sent there.",
    )
    inbox_recheck: float = Field(
        10, gt=0, description="Seconds between checks of all subscriptions for lost wake-ups and expired keys."
    )

"""The patterns that find secrets. `heuristics.py` judges the matches that could also be code or prose."""

import re
from collections.abc import Callable
from functools import partial

from mycelium.common.scrubbing.heuristics import is_password, is_token

REDACTED = "[REDACTED]"

# Credentials with a recognisable prefix, as (clue, pattern). The whole match is redacted.
_PREFIXED = (
    ("myc_", r"myc_[\w-]{45,}"),
    ("myc-operator_", r"myc-operator_[\w-]{43,}"),
    ("akia", r"AKIA[A-Z0-9]{16}\b(?:[\s,:]{1,4}[A-Za-z0-9/+]{40}(?![\w/+=]))?"),
    ("asia", r"ASIA[A-Z0-9]{16}\b(?:[\s,:]{1,4}[A-Za-z0-9/+]{40}(?![\w/+=]))?"),
    *((f"gh{kind}_", rf"gh{kind}_[A-Za-z0-9]{{30}}\w*") for kind in "pousr"),
    ("github_pat_", r"github_pat_\w{30,}"),
    *((f"gl{kind}-", rf"gl{kind}-[\w-]{{20,}}(?:\.[\w-]+)*") for kind in ("pat", "ptt", "dt", "rt", "cbt", "oas")),
    ("xox", r"xox[a-z]-\d[\w-]{9,}"),
    ("xapp-", r"xapp-\d-[\w-]{10,}"),
    ("k_live_", r"[sr]k_live_\w{16,}"),
    ("k_test_", r"[sr]k_test_\w{16,}"),
    ("whsec_", r"whsec_[\w+/=]{24,}"),
    ("sk-", r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{24}|[A-Za-z0-9]{32})[\w-]*"),
    ("aiza", r"AIza[\w-]{35,}"),
    ("ya29.", r"ya29\.[\w.-]{19,}[\w-]"),
    ("gocspx-", r"GOCSPX-[\w-]{24,}"),
    ("npm_", r"npm_[A-Za-z0-9]{36,}"),
    ("pypi-", r"pypi-Ag[\w-]{40,}"),
    ("hf_", r"hf_[A-Za-z0-9]{30,}"),
    ("_v1_", r"do[opr]_v1_[0-9a-f]{64,}"),
    ("shp", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}"),
    ("hv", r"hv[sbr]\.(?=[A-Za-z_-]{0,60}\d)[\w-]{24,}"),
    ("dapi", r"dapi[0-9a-f]{32,}(?:-\d)?"),
    ("dckr_", r"dckr_[po]at_[\w-]{24,}"),
    ("glsa_", r"glsa_\w{40,}"),
    ("lin_api_", r"lin_api_\w{36,}"),
    ("atatt3", r"ATATT3[\w=-]{60,}"),
    ("akcp", r"AKCp[A-Za-z0-9]{60,}"),
    ("sntry", r"sntry[su]_[\w+/=]{60,}"),
    ("xai-", r"xai-[A-Za-z0-9]{60,}"),
    ("gsk_", r"gsk_[A-Za-z0-9]{48,}"),
    ("tskey-", r"tskey-[a-z]{3,8}-[\w-]{24,}"),
    ("rubygems_", r"rubygems_[0-9a-f]{48,}"),
    ("age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    (".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{50,}"),
    ("q~", r"[\w.~-]{3}\dQ~[\w.~-]{30,33}[\w~-]"),
    ("pscale_", r"pscale_(?:tkn|pw|oauth)_[\w-]{32,}"),
    ("sg.", r"SG\.[\w-]{20,24}\.[\w-]{39,}"),
    ("sk", r"SK[0-9a-f]{32}\b"),
    ("eyj", r"(?<!-)eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*(?:\.[\w-]+\.[\w-]+)?"),
)

# A line of a PEM body ends in a real newline, or in an escaped one inside JSON.
_PEM_GAP = r"(?:\s|\\{1,2}[rn])"
_PEM_HEADERS = rf"(?:{_PEM_GAP}+(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+)+"
_PEM_BODY = rf"(?:{_PEM_GAP}*[A-Za-z0-9+/=]{{16,}})+(?:{_PEM_GAP}+[A-Za-z0-9+/=]+\Z)?"
_PEM = (
    r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?>(?:[^-]++|-(?!----))*)-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"|{_PEM_HEADERS}(?:{_PEM_BODY})?|{_PEM_BODY}))"
)
_PEM_TAIL = (
    r"(?m)^(?P<secret>(?:[A-Za-z0-9+/=]{64,76}\n)+(?:[A-Za-z0-9+/=]{1,63}\n)?"
    r"(?P<end>-----END [A-Z0-9 ]{0,20}PRIVATE KEY-----)?)"
)

# Rules out placeholders and references in the place of a value, such as ${VAR}, {{var}}, %s, <name> or a path.
_REFERENCE = (
    r"(?!\[REDACTED]|\\?\$[{(]|\\?\$[A-Za-z_]\w*+(?![!@#$%^*])|#?\{[{\w]|%[s(]|%\w++%|</?[\w -]{1,40}>|[*.]{3}"
    r"|<\|[\w -]{1,40}\|>|%[+#]?[vwqdtrx](?![\w!@#$%^&*])|<[a-z]{1,10} [A-Za-z]{1,20}="
    r"|<%=|~/|[~.]{0,2}/[a-z]++[/.])"
)
# Rules out a value that starts like code: a call, an index, a generic type, a path of modules or a struct.
_CODE = (
    r"(?![A-Za-z_][\w.]*+(?:[(\[<]|::[A-Za-z_<]|!\(|\?\.[(\[]|->[A-Za-z_])|&?[A-Za-z_][\w.]*+\{(?:[\s}]|\w++:|\Z)"
    r"|&['\[]|[-=:>|(\[{!\\])"
)
_VALUE = (
    rf"(?:[bru]?(?P<quote>\\?[\"'])(?![\s+,;.)\]}}])|{_CODE}){_REFERENCE}"
    r"(?P<secret>(?(quote)(?:(?!(?P=quote))(?:\\.|.))+"
    r"|(?:[^\s\"'`,;&)\]}\\]|[,;&)\]}](?=[\w!@#$%^*])(?![\w ]{1,30}[=:]|[a-z][\w.]{1,60}[=:]))+))"
)
_ASSIGNED = r"\\?[\"']?\]?[ \t]{0,40}(?P<sign>=>|:=|=|:)(?P<gap>[ \t]{0,40})" + _VALUE
_PASSWORD = r"(?:pass(?:word|wd|phrase)|pwd|_pass|secret)"
_TOKEN = r"(?:token|(?:api|access|secret|private|account|auth|signing|encryption|master)[_ -]?key|_auth)"

_OPTIONS = r"(?:[^\s|;&]{1,200}+ ){0,12}?"
_QUOTE = r"(?P<quote>[\"'])?"
_ARGUMENT = rf"{_REFERENCE}(?P<secret>(?(quote)(?>(?:(?!(?P=quote)).)+)|[^\s\"'`]++))"

_NO_TEMPLATE = r"(?!(?:user(?:name)?|login):(?:pass(?:word)?|pwd|token)@[^\s/@]{1,200}+(?!@))"
_NO_PLACEHOLDER = r"(?!(?:[A-Z]++_)*(?:PASS(?:WORD)?|PWD)@[^\s/@]{1,200}+(?!@))"

# Credentials recognised by the text around them, as (clues, pattern). The `secret` group is redacted.
_BY_CONTEXT = (
    (("private key",), _PEM),
    (("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,})"),
    (
        ("://",),
        rf"://{_NO_TEMPLATE}[^\s:/@\[]*+:(?!\d++[,?#]){_NO_PLACEHOLDER}{_REFERENCE}"
        r"(?P<secret>[^\s/\"'<>]+)@(?=[\w\[])",
    ),
    (("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d++/(?P<secret>[\w-]{40,})"),
    ((":aa",), r"(?<!\d)\d{8,10}:(?P<secret>AA[\w-]{33})(?![\w-])"),  # Telegram
    (("curl ",), rf"\bcurl {_OPTIONS}(?:-u ?|--user[ =]){_QUOTE}[^\s:]{{1,80}}:{_ARGUMENT}"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[a-z-]{{0,8}} {_OPTIONS}-p{_QUOTE}{_ARGUMENT}"),
    (("sshpass ",), rf"\bsshpass -p ?{_QUOTE}{_ARGUMENT}"),
    (("docker login ",), rf"\bdocker login {_OPTIONS}-p {_QUOTE}{_ARGUMENT}"),
    (("redis-cli ",), rf"\bredis-cli {_OPTIONS}-a {_QUOTE}{_ARGUMENT}"),
    (("machine ",), rf"\bmachine \S{{1,200}}\s++login \S{{1,200}}\s++password {_QUOTE}{_ARGUMENT}"),  # .netrc
    (("</password>",), rf"(?i)<password>{_REFERENCE}(?P<secret>[^<\s]++)</password>"),
    (('"auth"',), r'"auth": ?"(?P<secret>(?=[a-z]*+[A-Z0-9])[A-Za-z0-9+/]{16,}+=*)"'),  # Docker's config.json
    (("sig=",), r"[?&;]sig=(?P<secret>[\w%+/=]{30,})"),
    (("secret",), r"(?i)secret[_ -]?(?:access[_ -]?)?key[\s\"':=]{1,6}(?P<secret>[a-z0-9/+]{40})(?![\w/+=])"),
)

# Values that could also be code or prose, as (clues, pattern). `is_password` or `is_token` decides on each match.
_PASSWORDS = (
    (("pass", "pwd", "secret"), rf"(?i)(?P<name>{_PASSWORD}){_ASSIGNED}"),
    (("--",), rf"(?i)--(?!no-|ask-)(?:[a-z]{{1,20}}-){{0,3}}pass(?:word|phrase)? {{1,8}}{_VALUE}"),
)
_TOKENS = (
    (("token", "key", "_auth"), rf"(?i)(?P<name>{_TOKEN}){_ASSIGNED}"),
    (("--",), rf"(?i)--(?:[a-z]{{1,20}}-){{0,3}}(?P<name>{_TOKEN}|secret) {{1,8}}{_VALUE}"),
    (
        ("cookie",),
        r"(?i)(?:session(?:_?id)?|sessid|connect\.sid)=(?![0-9a-f]{8}-)(?P<secret>[\w%.+/-]{24,}+=*+)(?![^;\s\"'])",
    ),
    (("bearer ",), r"(?i)bearer (?P<secret>[\w.~+/=-]{20,})"),
    (
        ("authorization",),
        r"(?i)authorization\\?[\"']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?[\"']?"
        r"(?>(?:(?P<scheme>basic|bearer|token|bot|apikey|negotiate|ntlm) {1,8})?)"
        r"(?P<secret>[\w.~+/-]++=*+)(?![(\[])",
    ),
)


def redact(text: str) -> str:
    """Replace secrets with `REDACTED`, in one pass. A pattern runs only if its lower-case clue is in the text."""
    lowered = text.lower()
    for clue, shape in _PREFIXED:
        if clue in lowered:
            # A key may also follow an escaped newline or a percent-encoded sign.
            start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D)|(?<=%20))"
            text = re.sub((r"\b" if clue == "eyj" else start) + shape, REDACTED, text, flags=re.ASCII)
    for rules, is_secret in ((_BY_CONTEXT, None), (_PASSWORDS, is_password), (_TOKENS, is_token)):
        for clues, pattern in rules:
            if any(clue in lowered for clue in clues):
                text = re.sub(pattern, partial(_hide, is_secret), text, flags=re.ASCII)
    if "private key-----" in lowered:
        text = re.sub(_PEM_TAIL, lambda match: REDACTED if match["end"] else match[0], text)
    return text


def _hide(is_secret: Callable[[re.Match[str]], bool] | None, match: re.Match[str]) -> str:
    if is_secret and not is_secret(match):
        return match[0]
    text = match.string
    return text[match.start() : match.start("secret")] + REDACTED + text[match.end("secret") : match.end()]

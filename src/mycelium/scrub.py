"""Make pasted text safe to store and show: no control characters, secrets or private spans.

Short-lived hooks import this too, so it needs only `re` and compiles a pattern on first use.

Time is linear in the text. A pattern either consumes what it scans, or scans a run that cannot hold
another start of the same pattern; a new one must keep to that.
"""

import re

REDACTED = "[REDACTED]"

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
_ESCAPE = (
    r"\x1b\[[0-?]*+[ -/]*+[@-~]"  # colours and cursor moves
    r"|\x9b[0-9;?]++[A-Za-z]"  # the same, in their 8-bit form
    r"|\x1b[]PX^_][^\x07\x1b\x9c\n]*+(?:[\x07\x9c]|\x1b\\)"  # titles, links and other strings
    r"|\x1b[ -/]*+[0-~]"
)

# Credentials that announce themselves: a lower-case clue to look for first, and the shape.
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
_PEM = (
    r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]|-(?!----))*-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"|(?:{_PEM_GAP}+(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*"
    rf"(?:{_PEM_GAP}*[A-Za-z0-9+/=]{{16,}})+(?:{_PEM_GAP}+[A-Za-z0-9+/=]+\Z)?))"
)
_PEM_TAIL = (
    r"(?m)^(?P<secret>(?:[A-Za-z0-9+/=]{64,76}\n)+(?:[A-Za-z0-9+/=]{1,63}\n)?"
    r"(?P<end>-----END [A-Z0-9 ]{0,20}PRIVATE KEY-----)?)"
)

# What stands where a value would, and is not one.
_REFERENCE = (
    r"(?!\[REDACTED]|\$[{(]|\$[A-Za-z_]\w*+(?![!@#$%^*])|\{[{\w]|%[s(]|%\w++%|<[\w -]{1,40}>|[*.]{3}"
    r"|~/|[~.]{0,2}/[a-z]++[/.])"
)
_CODE = r"(?![A-Za-z_][\w.]*+[(\[<]|[-=:>|(\[{!\\])"
_VALUE = (
    rf"(?:[bru]?(?P<quote>\\?[\"'])(?![\s+,;.)\]}}])|{_CODE}){_REFERENCE}"
    r"(?P<secret>(?(quote)(?:(?!(?P=quote))(?:\\.|.))+"
    r"|(?:[^\s\"'`,;&)\]}\\]|[,;&)\]}](?=[\w!@#$%^*])(?![\w ]{1,30}[=:]))+))"
)
_ASSIGNED = r"\\?[\"']?\]?[ \t]{0,40}(?P<sign>=>|:=|=|:)(?P<gap>[ \t]{0,40})" + _VALUE
_PASSWORD = r"(?:pass(?:word|wd|phrase)|pwd|_pass|secret)"
_TOKEN = r"(?:token|(?:api|access|secret|private|account|auth|signing|encryption|master)[_ -]?key|_auth)"

_OPTIONS = r"(?:[^\s|;&]{1,200}+ ){0,12}?"
_QUOTE = r"(?P<quote>[\"'])?"
_ARGUMENT = rf"{_REFERENCE}(?P<secret>(?(quote)(?:(?!(?P=quote)).)++|[^\s\"'`]++))"

# Credentials known by their place: clues, and a pattern whose `secret` group goes.
_PLACED = (
    (("private key",), _PEM),
    (("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,})"),
    (("://",), rf"://[^\s:/@\[]*+:(?!\d++[,?#]){_REFERENCE}(?P<secret>[^\s/\"'<>]+)@(?=[\w\[])"),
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

# Values that may as well be code or prose: clues, and a pattern whose `secret` group is judged.
_PASSWORDS = (
    (("pass", "pwd", "secret"), rf"(?i)(?P<name>{_PASSWORD}){_ASSIGNED}"),
    (("--",), rf"(?i)--(?!no-|ask-)(?:[a-z]{{1,20}}-){{0,3}}pass(?:word|phrase)? {{1,8}}{_VALUE}"),
)
_TOKENS = (
    (("token", "key", "_auth"), rf"(?i){_TOKEN}{_ASSIGNED}"),
    (("--",), rf"(?i)--(?:[a-z]{{1,20}}-){{0,3}}(?:{_TOKEN}|secret) {{1,8}}{_VALUE}"),
    (
        ("cookie",),
        r"(?i)(?:session(?:_?id)?|sessid|connect\.sid)=(?![0-9a-f]{8}-)(?P<secret>[\w%.+/-]{24,}+=*+)(?![^;\s\"'])",
    ),
    (("bearer ",), r"(?i)bearer (?P<secret>[\w.~+/=-]{20,})"),
    (
        ("authorization",),
        r"(?i)authorization\\?[\"']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?[\"']?"
        r"(?:(?P<scheme>basic|bearer|token|bot|apikey|negotiate|ntlm) {1,8})?+"
        r"(?P<secret>[\w.~+/-]++=*+)(?![(\[])",
    ),
)

_WORDS = (
    r"(?i)none|null|nil|undefined|true|false|yes|no|str|string|required|optional|missing|empty|invalid"
    r"|redacted|hidden|x+|your[\w -]*|(?:[a-z]+_)*(?:pass(?:word|wd)?|pwd?|secret|token|key)"
    r"|is|was|to|and|or|the|flag|option|argument|on|in|for|with|when|instead|\W+"
)
# What ends a line after `password:` as a type or a verdict.
_REMARKS = (
    r"(?i)bytes|any|object|text|varchar|bool(?:ean)?|int|number|unknown|value|example|incorrect|wrong|ok|unset|set"
    r"|expired|changed|failed|denied|disabled|enabled|blank|unchanged|sorry|password\w*"
)
_ATTRIBUTE = r"[A-Za-z_]+(?:\??\.[A-Za-z_]+\d{0,2})+"
_NAME = r"[a-z]+(?:[_-][a-z]+|[A-Z][a-z]{2,})*|(?:[A-Z][a-z]{2,})+|[A-Z]+(?:_[A-Z]+)*"

# Redacting one secret can expose its neighbour, so passes repeat. Real text settles in two or three.
_MAX_PASSES = 8


def clean(text: str) -> str:
    """Remove escape sequences, surrogates and control characters but newline and tab; end lines with LF."""
    if not re.search(_CONTROL, text):
        return text
    text = re.sub(_ESCAPE, "", text).replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(_CONTROL, "", text)


def scrub(text: str) -> str:
    """Clean the text, drop its `<private>` spans and redact its secrets. A second scrub changes nothing.

    A password in the middle of a sentence reads as prose and stays, so this is a net and not a proof.
    """
    text = clean(text)
    for _ in range(_MAX_PASSES):
        scrubbed = _redact(_drop_private(text))
        if scrubbed == text:
            return text
        text = scrubbed
    return REDACTED  # Built to keep unfolding into new secrets: none of it can be trusted.


def _drop_private(text: str) -> str:
    if "<" not in text:
        return text
    kept, start, depth = [], 0, 0
    for tag in re.finditer(r"<(/?)private>", text, re.ASCII | re.IGNORECASE):
        if not tag[1]:
            if not depth:
                kept.append(text[start : tag.start()])
            depth += 1
        elif depth:
            depth -= 1
            start = tag.end()
    return "".join(kept) + ("" if depth else text[start:])


def _redact(text: str) -> str:
    lowered = text.lower()
    for clue, shape in _PREFIXED:
        if clue in lowered:
            # A key may also follow an escaped newline or a percent-encoded sign.
            start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%3D)|(?<=%20))"
            text = re.sub((r"\b" if clue == "eyj" else start) + shape, REDACTED, text, flags=re.ASCII)
    for rules, replace in ((_PLACED, _hide), (_PASSWORDS, _hide_password), (_TOKENS, _hide_token)):
        for clues, pattern in rules:
            if any(clue in lowered for clue in clues):
                text = re.sub(pattern, replace, text, flags=re.ASCII)
    if "private key-----" in lowered:
        text = re.sub(_PEM_TAIL, lambda match: REDACTED if match["end"] else match[0], text)
    return text


def _hide(match: re.Match[str]) -> str:
    text = match.string
    return text[match.start() : match.start("secret")] + REDACTED + text[match.end("secret") : match.end()]


def _hide_password(match: re.Match[str]) -> str:
    """People choose plain words as passwords, so only the syntax tells one from prose or a variable."""
    parts = match.groupdict()
    value = match["secret"].rstrip(".:?") or match["secret"]
    if re.fullmatch(_WORDS, value):
        return match[0]
    if parts["quote"]:
        return _hide(match)
    if re.fullmatch(_ATTRIBUTE, value):
        return match[0]
    spaced = parts.get("gap") or parts.get("sign") == ":"
    setting = parts.get("sign") == ":" and match["name"].isupper() and value.islower()
    if spaced and not setting and re.fullmatch(_NAME, value) and not _is_lone_password(match, value):
        return match[0]
    return _hide(match)


def _is_lone_password(match: re.Match[str], value: str) -> bool:
    """A plain word that ends the line after `password:`, or after an INI file's unindented `password =`."""
    text, start, end = match.string, match.start(), match.end()
    if match["name"].lower() in ("secret", "pwd") or not re.match(r"[ \t]*(?:$|\n|\\n|#)", text[end : end + 40]):
        return False
    if not re.fullmatch(r"[A-Za-z][a-z]{3,}(?:-[a-z]+)*", value) or re.fullmatch(_REMARKS, value):
        return False
    return match["sign"] == ":" or (match["sign"] == "=" and text[start - 1 : start] in ("", "\n"))


def _hide_token(match: re.Match[str]) -> str:
    """Machines make tokens, so a short value, or one that reads as a name, is something else."""
    parts = match.groupdict()
    value = match["secret"].rstrip(".:?")
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    if len(value) < (6 if mixed or parts.get("scheme") else 12) or " " in value:
        return match[0]
    if re.fullmatch(_WORDS, value) or re.fullmatch(_ATTRIBUTE, value):
        return match[0]
    literal = parts.get("quote") or parts.get("gap") == ""
    named = re.fullmatch(_NAME, value) and not (literal and value.islower() and "_" not in value)
    return match[0] if named else _hide(match)

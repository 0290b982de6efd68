"""Decides whether a value after a name like `password` or `token` is a secret, or only code, prose or a reference."""

import re

_FILLER_WORDS = (
    r"(?i)none|null|nil|undefined|true|false|yes|no|str|string|required|optional|missing|empty|invalid"
    r"|redacted|hidden|x+|your[\w -]*|(?:[a-z]+_)*(?:pass(?:word|wd)?|pwd?|secret|token|key)"
    r"|is|are|was|to|and|or|the|flags?|options?|arguments?|requires|on|in|for|with|when|instead|\W+"
)
# Words that follow `password:` as a type or a status, as in `password: bytes` or `password: incorrect`.
_TYPE_OR_STATUS = (
    r"(?i)bytes|any|object|text|varchar|bool(?:ean)?|int|number|unknown|value|example|incorrect|wrong|ok|unset|set"
    r"|expired|changed|failed|denied|disabled|enabled|blank|unchanged|sorry|password\w*"
    r"|buffer|data|blob|binary|char|hash|hashed|digest|encoded|decoded|encrypted|decrypted|plain|plaintext|input"
)
_SENTENCE = r"(?>(?:(?:[A-Za-z']++|\d{1,3}+),?(?: |!?\Z))+)"
# A form's validation message, such as "Password is required".
_VALIDATION_MESSAGE = (
    r"(?i)\b(?:(?:is|are|be) (?:required|invalid|incorrect|blank|empty|missing)|too (?:short|long|weak|common)"
    r"|(?:must|should|not) (?:contain|match|(?:be|have) (?:at (?:least|most)|\d+) ))\b"
    r"|\A(?:invalid|incorrect|wrong|enter(?: \w+){1,2}) password[.!]?\Z"
)
_ATTRIBUTE = r"[A-Za-z_]+(?:\??\.[A-Za-z_]+\d{0,2})+"
_HEADER = r"(?:[A-Z][A-Za-z]*-)+(?:Authorization|Token|Key)"
_NAME = r"_{0,2}[a-z]+(?:[_-][a-z]+|[A-Z][a-z]{2,})*|(?:[A-Z][a-z]{2,})+|[A-Z]+(?:_[A-Z]+)*"

# Terms such as base64 and sha256. Only these let digits count as part of an identifier, as passwords have digits too.
_TECHNICAL_TERM = (
    r"(?:[Bb]ase|BASE|[Uu]tf|UTF|[Ss]ha|SHA|[Aa]es|AES|[Rr]sa|RSA|(?:Big)?(?:U?[Ii]nt|uint)|[Ff]loat|[Bb]ytes|[HhRrEe]s"
    r"|[HRE]S|PKCS|[Pp]kcs|(?<![A-Za-z])[biuf])(?:8|12|16|32|58|64|128|256|384|512|1|7)(?!\d)"
    r"|(?:[Ee]d|ED|[Xx])(?:25519|448|509)|(?:OAuth|[Oo]auth|OAUTH|[Aa]rgon|[Pp]bkdf|PBKDF)2|[Mm]d5|MD5|[Kk]8s|[Aa]uth0"
    r"|I?(?:ERC|Erc|EIP|BIP)\d{2,4}(?!\d)|(?:[Ss]ecp|SECP)\d{3}[KRkr]1|P(?:256|384|521)|[Ee]c2|EC2"
    r"|(?<![A-Z\d])(?:S3|V\d|2FA|2fa)(?![a-z\d])|(?<![A-Za-z\d])(?:s3|v\d)(?![a-z\d])"
)
_PART = rf"(?P<term>{_TECHNICAL_TERM})|(?P<word>[A-Z]?[a-z]+)|(?P<capitals>[A-Z]+(?![a-z]))|(?P<number>\d+)"
_SHORT_WORDS = (
    r"(?i)as|at|by|ca|db|id|in|is|my|no|of|on|or|pw|to|ws|cfg|crt|ctx|jwt|mgr|msg|pwd|ssh|ssl|str|tls|tmp|csrf|https?"
)
# Any word can be a password, so an unquoted one counts as a variable or type name only if it is made of these words.
_PROGRAMMING_WORDS = (
    r"(?i)pass|passw(?:or)?ds?|(?:pass)?phrase|pwd?|pin|secrets?|tokens?|keys?|auth|cred(?:ential)?s?"  # Nouns.
    r"|raw|plain(?:text)?|clear(?:text)?|(?:hash|salt|digest|(?:en|de|b|s)?crypt)(?:ed)?|(?:en|de)coded|scrambled"
    r"|new|old|current|te?mp|given|supplied|provided|typed|entered|submitted|stored|saved|generated|confirm(?:ation)?"
    r"|input|answer|candidate|attempt|reply|response|result|val(?:ue)?|arg|param|db|env|cfg|config|form|field|from"
    r"|str(?:ing)?|text|bytes?|chars?|buf(?:fer)?|array|data|type|mut"  # Types.
)
_NUMBERED_VARIABLE = r"(?:(?:[a-z_]*_)?(?:password|token|key)|[a-z]+(?:Password|Token|Key))\d"
_LONGEST_NAME = 100
_CREDENTIAL = r"(?i)pass|pwd|secret|token|key"

# Values that say where a secret is kept: an ARN, a vault path, an environment variable, a file or a URL.
_LOCATION = (
    r"arn:aws[\w-]*:.+|(?:vault|op|file|classpath|ssm|keyvault|secretref|ref\+\w+):[\w.-]*/.+|env:[A-Z][A-Z\d_]*"
    r"|projects/[\w-]+/secrets/.+"
)
_FILE_OR_URL = (
    r"(?P<file>[\w./\\-]+)\.(?:pem|key|crt|p12|pfx|jks|json|ya?ml|txt|env)"
    r"|https?://[\w.:-]+(?P<path>(?:/[a-z][a-z_.-]*\d?)*)/?"
)
_PATH = r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\](?P<top>[\w. -]*)(?P<rest>[/\\][\w./\\ -]*)?"
# A small number, a version, or a regular expression.
_CONSTANT = r"0x[\dA-Fa-f]{1,4}|[~^]?\d{1,2}\.\d{1,3}\.\d{1,3}|.*\[[^\]]*(?:a-z|A-Z|0-9)[^\]]*\](?:[*+{$].*)?"
# In Kubernetes and Helm, `tlsSecret` names a Secret and so does `orders-tls`, but `clientSecret` holds the value.
_NAMES_A_SECRET = r"(?i)existing\w*secret|(?:tls|certs?|certificates?|pull|from|credentials|password)[_-]?secret$"
_RESOURCE = r"[a-z\d.-]+[.-](?:tls|certs?|crt|cas?|jks|creds|credentials|login|secrets)(?:-v?\d)?"
_IS_A_SECRET = (
    r"(?i)(?:client|app|api|jwt|shared|session|cookie|hook|signing|consumer|token|hmac|key|access|otp|encryption"
    r"|master|auth|refresh|csrf|my|super|top)[_-]?secret$"
)
_DECLARED = r"(?:\b(?:const|let|var|val|mut|final|auto|type|readonly) +[\w$]*|\b(?:self|this)(?:\.|->)[\w.]*)\Z"
_CONTEXT = 200  # How many characters before and after a value are examined.


def is_password(match: re.Match[str]) -> bool:
    """Whether the `secret` group is a password. People choose plain words, so the syntax around it must decide."""
    parts = match.groupdict()
    value = match["secret"].rstrip(".:?") or match["secret"]
    if re.fullmatch(_FILLER_WORDS, value) or _is_reference_or_code(match, value, user_chosen=True):
        return False
    if parts["quote"]:
        is_message = "password" in match[0].lower() and re.fullmatch(_SENTENCE, value)
        return not (is_message and re.search(_VALIDATION_MESSAGE, value))
    if re.fullmatch(_ATTRIBUTE, value):
        return False
    spaced = parts.get("gap") or parts.get("sign") == ":"
    setting = parts.get("sign") == ":" and match["name"].isupper() and value.islower()
    return not (spaced and not setting and re.fullmatch(_NAME, value)) or _is_lone_password(match, value)


def _is_lone_password(match: re.Match[str], value: str) -> bool:
    """Whether a plain word is a setting's value in YAML, a printed map, an INI file or a connection string."""
    before, name, after = _context(match)
    if match["name"].lower() in ("secret", "pwd") and not re.search(_IS_A_SECRET, name):
        return False
    if not re.fullmatch(r"[A-Za-z][a-z]{3,}(?:-[a-z]+)*", value) or re.fullmatch(_TYPE_OR_STATUS, value):
        return False
    if re.match(r"[ \t]*(?:$|\n|\\n|#)", after):
        return match["sign"] == ":" or (match["sign"] == "=" and before[-1:] in ("", "\n"))
    if match["sign"] == ":":
        in_map = value.islower() and re.match(r" ?}|,? \w+:", after)
        return bool(in_map) and not re.fullmatch(_PROGRAMMING_WORDS, value)
    return match["sign"] == "=" and bool(re.search(r"\w=[^;\n]*; ?\Z", before))


def is_token(match: re.Match[str]) -> bool:
    """Whether the `secret` group is a token. Tokens are generated, so short values and identifiers are not."""
    parts = match.groupdict()
    value = match["secret"].rstrip(".:?")
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    if len(value) < (6 if mixed or parts.get("scheme") else 12) or " " in value:
        return False
    if any(re.fullmatch(shape, value) for shape in (_FILLER_WORDS, _ATTRIBUTE, _HEADER, "#[0-9A-Fa-f]{6}")):
        return False
    if _is_reference_or_code(match, value, user_chosen=False):
        return False
    literal = parts.get("quote") or parts.get("gap") == ""
    named = re.fullmatch(_NAME, value) and not (literal and value.islower() and "_" not in value)
    return not named


def _context(match: re.Match[str]) -> tuple[str, str, str]:
    """Return the text before the match, the whole name that is assigned to, and the text after the value."""
    text, end = match.string, match.end("secret")
    before = text[max(0, match.start() - _CONTEXT) : match.start()]
    return before, re.split(r"\W", before)[-1] + (match.groupdict().get("name") or ""), text[end : end + _CONTEXT]


def _is_reference_or_code(match: re.Match[str], value: str, *, user_chosen: bool) -> bool:
    """Whether the value assigned to a credential's name is only a reference to a secret, a constant or code.

    `user_chosen` marks a credential that a person may have made up, which can therefore look like an identifier.
    """
    if len(value) > _CONTEXT:
        return False
    before, name, after = _context(match)
    if re.fullmatch(_CONSTANT, value) or _is_location(value, before, name, after) or _names_a_secret(name, value):
        return True
    return not match.groupdict().get("quote") and _is_code(match, value, user_chosen=user_chosen)


def _is_location(value: str, before: str, name: str, after: str) -> bool:
    # An unquoted value ends before a backslash, so a Windows path shows only its drive.
    if re.fullmatch(_LOCATION, value) or (re.fullmatch("[A-Za-z]", value) and after.startswith("\\")):
        return True
    if file := re.fullmatch(_FILE_OR_URL, value):
        return not (path := file["file"] or file["path"]) or _is_mostly_words(path)
    if not (found := re.fullmatch(_PATH, value)):
        return False
    # Among `name=value;` pairs, PWD is an ODBC password. Elsewhere it is the working directory.
    in_pairs = re.search(r"=[^;\n]*;\s*\Z", before) or re.match(r";\s*[\w ]+=", after)
    if name.lower() in ("pwd", "oldpwd") and not in_pairs:
        return bool(re.fullmatch("[a-z]{0,4}", found["top"])) or _reads_as_name(found["top"], numbered=True)
    return bool(found["rest"]) and _reads_as_name(value, numbered=True) and _is_mostly_words(value)


def _names_a_secret(name: str, value: str) -> bool:
    """Whether the value is the name of a secret in a store such as Kubernetes. `name` or `value` must show that."""
    if not re.fullmatch(r"(?:(?:id|name|src|env)=)?[A-Za-z][\w.-]*", value) or not _is_mostly_words(value):
        return False
    if "=" in value:  # As in `docker build --secret id=npm`.
        return name == "secret"
    if re.search(_NAMES_A_SECRET, name):
        return True
    if name == "secretKey":  # In Kubernetes, this names an entry in a Secret.
        return bool(re.fullmatch(r"[a-z]+(?:-[a-z]+)*-(?:password|token)", value))
    may_name = re.fullmatch(r"secret|\w*[a-z]Secret", name) and not re.search(_IS_A_SECRET, name)
    return bool(may_name and re.fullmatch(_RESOURCE, value))


def _is_code(match: re.Match[str], value: str, *, user_chosen: bool) -> bool:
    """Whether an unquoted value is a variable or type in source code. In settings and logs, it would be a literal."""
    before, target, after = _context(match)
    sign, spaced = match.groupdict().get("sign"), bool(match.groupdict().get("gap"))
    if value.isdecimal():  # A short number is a count or an enum member's value.
        is_member = sign == "=" and spaced and after.startswith(",") and re.fullmatch("(?:[A-Z][a-z]+){2,}", target)
        return len(value) < (5 if is_member else 3)
    if "." in value:  # Drop TypeScript's non-null operator.
        value = value.removesuffix("!")
    if not (named := re.fullmatch(r"(?P<sigil>[&*@.]?)(?P<name>[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w*)*)", value)):
        return False
    name = named["name"]
    if "." in name and re.search(rf"{_CREDENTIAL}|env\.", name):  # An attribute, as in `process.env.S3_KEY`.
        owner, _, attribute = name.rpartition(".")
        is_named = owner.endswith("env") or _reads_as_name(attribute, numbered=True)
        return is_named and _reads_as_name(owner, numbered=True)
    declared = spaced and (sign == ":=" or re.search(_DECLARED, before))
    # Java, Kotlin and others print an object as `Config(name=value)`, with its strings unquoted.
    is_printed = not spaced and bool(re.search(r"\b[A-Z]\w*\([^()]*\Z", re.sub(r"\([^()]*\)", "", before)))
    if user_chosen and not declared and not _is_variable(name, strictly=is_printed):
        return False
    statement = spaced and re.match(r";|\s*[})]| *(?:\|\||\?\?|\| None|= )", after)
    if named["sigil"] and user_chosen and not name.islower():
        return False
    if sign in (":=", "=>") or declared or statement or _is_argument(before, after, sign, spaced):
        # A variable may be `password2`, but `hunter2` is a password. A colon outside a call could be YAML's.
        numbered = (sign != ":" or re.search(r"\w\([^()]*\Z", before)) and re.fullmatch(_NUMBERED_VARIABLE, name)
        return bool(numbered or re.fullmatch("[a-z]{1,3}", name)) or _reads_as_name(name, numbered="." in name)
    if named["sigil"]:
        return spaced and _reads_as_name(name) and bool(re.search(rf"{_CREDENTIAL}|^(?:str|string|mut)$", name))
    # No syntax shows that this is code, so it must contain a technical term or be a type such as `SSHKey`.
    typelike = re.search(_TECHNICAL_TERM, name) or re.search(
        r"(?:[A-Z]{2}|^_)\w*(?:Password|Secret|Token|Key)|[a-z]T$", name
    )
    return bool(spaced and typelike and _reads_as_name(name))


def _is_variable(name: str, *, strictly: bool) -> bool:
    """Whether `name` looks like a variable or type for a password. With `strictly`, all its words must be known."""
    if len(name) == 1:
        return True
    known = [
        bool(part["term"] or re.fullmatch(_PROGRAMMING_WORDS, part[0])) and not (strictly and part[0] == "secret")
        for part in re.finditer(_PART, name)
    ]
    if all(known) or strictly:
        return all(known)
    is_capitalised = re.match("[A-Z][a-z]", name)
    return (known[-1] and not is_capitalised) or bool(re.fullmatch(_NUMBERED_VARIABLE, name))


def _is_argument(before: str, after: str, sign: str | None, spaced: bool) -> bool:
    """Whether the value is an argument of a call, or ends with a comma on an indented line of its own."""
    if not sign or not re.match(r"\s*[,)]", after):
        return False
    if re.search(r"\n[ \t]+[\w\"']*\Z", before) and re.match(r",[ \t]*(?:\n|#|//|\Z)|\s*\)", after):
        return True
    if not spaced and not re.search(r"[(,]\s*\w*\Z", before):  # Within a URL or a connection string.
        return False
    outer = re.sub(r"\([^()]*\)", "", before)
    return bool(re.search(r"[\w>\]]\([^()]*\Z", outer)) or (spaced and after.startswith(","))


def _reads_as_name(text: str, *, numbered: bool = False) -> bool:
    """Whether the text is made of words, like an identifier and unlike a random secret. `numbered` allows `db-2`."""
    if len(text) > _LONGEST_NAME:
        return False
    words = odd = 0
    for part in re.finditer(_PART, text):
        if part["number"]:
            if not numbered or len(part[0]) > 2 or text[part.end() : part.end() + 1].isalpha():
                return False
        elif part["term"] or re.fullmatch(_SHORT_WORDS, part[0]) or _is_word(part[0]):
            words += 1
        elif re.search(r"[A-Za-z\d]", text[part.start() - 1 : part.start()] + text[part.end() : part.end() + 1]):
            odd += 1 if part["capitals"] else 2  # An abbreviation, as in `SSHKey`, or noise.
    return words > 0 and odd <= 1


def _is_mostly_words(text: str) -> bool:
    """Looser than `_reads_as_name`, as the names of files and resources hold abbreviations, numbers and hashes."""
    pieces = re.findall(r"[A-Za-z\d]+", text)
    return 0 < len(pieces) <= 2 * sum(_reads_as_name(piece, numbered=True) for piece in pieces)


def _is_word(letters: str) -> bool:
    """Whether the letters are pronounceable, judged by their pattern of vowels and consonants."""
    shape = r"(?i)[^aeiouy]{0,3}+(?>(?:[aeiouy]++[^aeiouy]{0,4}+)+)"
    return 3 <= len(letters) <= 16 and bool(re.fullmatch(shape, letters))

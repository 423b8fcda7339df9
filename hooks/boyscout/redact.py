"""Keeps secrets out of prompts, records and reports.

Patterns are kept as text, so that importing this compiles nothing. Each is bounded, or starts at a boundary that it
cannot cross, so that masking takes linear time.
"""

from __future__ import annotations

import os
import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

MASK = "[REDACTED]"
_ANY_MASK = r"\[REDACTED\](?:~\d+)?"
_NAMES_REMEMBERED = 4096
SECRET_WORDS = ("key", "token", "secret", "pass", "pwd", "credential", "auth")
CALLS_THAT_TAKE_SECRETS = (
    *("login", "log_in", "connect", "connection", "pdo", "mysqli"),
    *("sign", "verify", "hmac", "jwt", "encrypt", "decrypt", "cipher", "bcrypt"),
)
HINTS = (*SECRET_WORDS, *CALLS_THAT_TAKE_SECRETS, "pw", "psk", "cred", "bearer", "salt", "pepper")
"""Code that holds none of these has no name that arouses suspicion."""

_KEY_FORMATS = (
    r"sk-(?:proj|svcacct|admin|ant|or|live|test)-[\w-]{16,}",  # OpenAI, Anthropic, OpenRouter
    r"sk-(?=[a-z-]{0,40}[A-Z0-9])[\w-]{20,}",
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",  # Stripe
    r"(?:gh[pousr]|gsk|hf|r8|npm|dop_v1|shpat|sbp)_[A-Za-z0-9]{30,}",  # GitHub, Groq, Hugging Face, npm and others
    r"(?:xai|pplx|csk)-[A-Za-z0-9]{30,}",
    r"(?:github_pat_|gl(?:pat|rt|dt|ptt)-|pypi-AgE|nvapi-|GOCSPX-|ya29\.|hvs\.|sb_secret_)[\w-]{20,}",
    r"(?:xox[abeprs]|xapp)-[0-9][\w-]{10,}",  # Slack
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
    r"AIza[\w-]{30,}",  # Google
    r"SG\.[\w-]{16,}\.[\w-]{16,}",  # SendGrid
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",  # JSON Web Token
)
# In each of these, the one group that matches is the secret.
_SECRETS_BY_SHAPE = (
    rf"(?:(?<![\w-])|(?<=\\[nt])|(?<=:-))({'|'.join(_KEY_FORMATS)})",
    r"""://[^\s:/"'`\[]{0,200}:(?![$%{<*#])([^\s/"'`{}]{1,500})@(?=[\w\[${%])""",
    r"""://((?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{20,200})@""",
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})",
    r"""(?i)authorization\\?["']?\]?[ \t]{0,9}[:=,]>?[ \t]{0,9}\\?["'`]?(?:bearer|basic|token) ([\w.~+/=-]{6,})""",
    r"\bBearer ((?=[A-Za-z._-]{0,40}\d)[\w.~+/=-]{8,})",
    r"(?i)<(?:password|passphrase|secret|api_?key)>([^\s<${\[]{1,200})</",
    r"""(?<![\w.-])[\w.-]{1,64}:(?![$%{<*#/])([^\s"'`{}]{1,200})@(?:(?:tcp[46]?|unix)?\(|/\w)""",  # MySQL DSN
    r"""jdbc:oracle:\w{1,9}:\w{1,64}/(?![$%{<*#])([^\s"'`{}@]{1,200})@""",
    r"""\b(?:(?i:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password)|PASSWORD) \\?'"""
    r"""(?![$%{<*#:?])([^\s'"\\]{1,200})\\?'""",  # SQL
    r"""(?:\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,64}:|\bmysql\w{0,9} [^\n]{0,200}?(?<= )-p|\bsshpass -p ?)"""
    r"""["']?(?![$%{<*#])([^\s"'`\\]{4,200})""",
    r"""(?<![\w-])--(?:password|token|api-key|(?:client-)?secret) ["']?(?=[A-Za-z_-]{0,40}\d)([^\s"'`\\${]{6,200})""",
)

_PEM = r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?:[^-]+|-(?!----))*)"
_BASE64 = "[A-Za-z0-9+/=]"
_KEY_LINE = _BASE64 + "{40,}"

_NAME = r"(?<![\w-])(?=[\w-]{0,60}?(?i:" + "|".join(SECRET_WORDS) + r"))(?P<name>[\w-]{3,80})(?![\w-])"
_TYPE = r"(?::[ \t]?&?[\w.\[\]|? ]{1,40}?| string|\[\])"
_EQUALS = r"(?:[:!=]?==?|=>)(?: ?\(?\r?\n)?"
_ASSIGNS = rf"""\\?["']?\]?(?:{_TYPE}(?= ?=))?[ \t]{{0,40}}(?:{_EQUALS}|:)[ \t]{{0,40}}"""
_LITERAL = r"""(?:[bruf@]|SecretStr\()?(?P<quote>"{3}|'{3}|\\?["'`])(?P<value>(?:(?!(?P=quote))(?:[^\\\n]|\\.))+)"""
_QUOTED = (
    _NAME + _ASSIGNS + _LITERAL + "(?P=quote)",
    r"""(?:(?i:env)|environ\.get|etProperty|setdefault)\(["']""" + _NAME + """["'], ?""" + _LITERAL + "(?P=quote)",
    _NAME + r"""["']?:\r?\n[ \t]{1,40}""" + _LITERAL + r"(?P=quote)(?=,|\s{0,40}\})",
    r"\$\{(?:\w{1,40}\.){0,5}" + _NAME + r"(?P<quote>:[-=]?)(?![?+$])(?P<value>[^\s{}]{1,200})\}",
    r"(?<=[ \"'])" + _NAME + r"(?P<quote>=)(?P<value>\w[^\s\"'`,;()]{0,200})(?= \w{1,40}=\w)",  # libpq
    r"#define " + _NAME + r"[ \t]{1,40}" + _LITERAL + "(?P=quote)",
)
_BARE = (
    _NAME + r"(?P<assigns>[ \t]{0,40}(?:=|:(?=[ \t]))[ \t]{0,40})"
    r"""(?P<value>\w[^\s"'`,;&()\[\]{}<>\\]{3,})(?=(?P<next>.?))"""
)

# These match a name that `words_of` has spelt out.
_PASSWORD_NAME = (
    r"(?:password|passwd|passphrase|passcode|secret|apikey|(?:db|mysql|smtp|user|admin)_?(?:pass|pwd?)"
    r"|(?:api|app|access|account|auth|aes|hmac|jwt|secret|private|signing|encryption|master|license|subscription)_?key"
    r"|(?:security|symmetric|cipher|crypto|shared|consumer)_?key"
    r"|(?:api|access|auth|bearer|bot|refresh|session|secret)_?token)s?"
    r"(?:_(?:base|spec|value|bytes|str|string|text|raw|hex|b64|hash|default|fallback|prod|production|dev|live))?_?v?\d*$"
)
_TOKEN_NAME = r"(?:token|(?:^|_)(?:pass|pwd?|psk|creds?|credentials?|authorization))$"
_PASSWORD_ABBREVIATION = r"(?:^|_)(?:pass|pwd?|psk)$"
_RELATED_NAME = (
    r"(?:^|_)(?:tokens?|secrets?|passwords?|passwd|pwd|api_?key|auth\w*|creds?|credentials?|bearer|salt|pepper)(?:_|$)"
)
_KEY_NAME = r"(?:^|_)keys?(?:_|$)"
_SECRET_VARIABLE = r"(?:^|_)(?:key|pat|auth|secret_key_base)$|(?:secret|password|token|api_key)_\d+$"

_PLACEHOLDER = r"\$\(.*\)|\$[A-Za-z_]+|#?\{.*\}|<.*>|[A-Z]+(?:_[A-Z]+)+|(?:%(?:\(\w+\))?s|\W)*"
_INTERPOLATION = r"\{[\w.]*\}|\$\{"
_REFERENCE = r"[A-Za-z_]\w*(?:(?:\.|::|\?\.|!\.)\w+)*[!?:.-]?"
_KEYWORD = (
    r"(?i)none|null|true|false|undefined|unknown|required|optional"
    r"|string|number|boolean|function|object|u?int\d+|bytes\d*|utf-?\d+|ascii|latin-?1|hex|base64"
)
_NOT_DISTINCTIVE = r".{0,7}|[a-z-]{0,10}|-----.*|.*REDACT.*"
_PLAIN_NAME = r"(?:(?:[A-Za-z]+|[A-Za-z]{0,2}\d+[A-Za-z]?)(?:[_.:/=,-]+|$))+"
_LOCATION = r"[.~]{0,2}/.*|\w+:[/\\].*|.*\.[a-z]{2,4}"
_LONG_RUN = r"[A-Za-z0-9+/_-]{16,}={0,2}"
_SEGMENT = r"[A-Z]?[a-z]{2,}|[a-z]|[A-Z]+(?![a-z]{2})|[A-Z]|\d+"
_HEXADECIMAL = r"(?i)(?<![a-z\d])(?:0x)?(?=[\d-]{0,40}[a-f])(?:[a-f\d]{24,}|[a-f\d]{8}(?:-[a-f\d]{4}){4})"
_COMPLEX_PASSWORD = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!@#$%^&*~])(?!.*%[\dA-F]{2}|[%$@#])[\w!@#$%^&*?~+=.-]{8,64}"
_OPENERS = frozenset("([{<>")
_RANDOM_DIGIT_RUNS = 3
_RANDOM_SWITCH_SHARE = 0.22
_RANDOM_WORD_SHARE = 0.55
_RANDOM_DISTINCT_CHARACTERS = 10
_SHORTEST_RANDOM = 16
_SHORTEST_PASSWORD = 7
_SHORTEST_KEY = 12
_SHORTEST_TOKEN = 8
_SHORTEST_WORDY_TOKEN = 16
_LOOK_BACK = 200

_CREDENTIAL_FILES = (
    r"\.env(?:[.-].*)?|.*\.env|\.envrc|\.dev\.vars",
    r"[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|my\.cnf|s3cfg|boto|vault-token)",
    r"id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|(?:.*\.)?kubeconfig|auth\.json|token\.json",
    r".*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|ovpn|tfvars|tfvars\.json|tfstate|tfstate\.backup)",
    r"(?:.*[._-])?(?:credentials?|secrets?|passwords?|service[_-]?account)"
    r"(?:(?:[._-].*)?\.(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|csv|txt|enc))?",
)
_CREDENTIAL_PATHS = r"(?:^|/)(?:\.(?:ssh|aws|gnupg)/|\.kube/config$|\.docker/config\.json$)"


class Suspicion(IntEnum):
    """How strongly a name suggests a secret. The less it says, the more the value must look like one."""

    NONE = 0
    KEY = 1
    """Maps have keys too."""
    RELATED = 2
    """The name has to do with secrets, as `password_file` and `login` do."""
    TOKEN = 3
    """Lexers have tokens too."""
    PASSWORD = 4


def mask(text: str) -> str:
    """Replace each secret with MASK. Lines keep their numbers, and masking again changes nothing."""
    # Masking one secret can lay bare the boundary of another that touches it.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def mask_diff(diff: str) -> str:
    """Each version is masked as its file would be, since a diff's margin breaks up what spans two lines."""
    lines = diff.split("\n")
    for other_side in "+-":
        own = [index for index, line in enumerate(lines) if not line.startswith(other_side)]
        for index, text in zip(own, mask("\n".join(lines[index][1:] for index in own)).split("\n"), strict=True):
            lines[index] = lines[index][:1] + text
    return "\n".join(lines)


def is_credential_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file's name says that it exists to hold secrets."""
    file = PurePosixPath(os.fspath(path).replace("\\", "/").lower())
    return bool(re.fullmatch("|".join(_CREDENTIAL_FILES), file.name) or re.search(_CREDENTIAL_PATHS, str(file)))


@lru_cache(_NAMES_REMEMBERED)
def is_secret_name(env_name: str) -> bool:
    """Whether an environment variable's name says that its value is a secret."""
    words = words_of(env_name)
    return words != "pwd" and bool(re.search(f"{_PASSWORD_NAME}|{_TOKEN_NAME}|{_SECRET_VARIABLE}", words))


@lru_cache(_NAMES_REMEMBERED)
def suspicion_of(name: str) -> Suspicion:
    words = words_of(name)
    if re.search(_PASSWORD_NAME, words):
        return Suspicion.PASSWORD
    if re.search(_TOKEN_NAME, words):
        return Suspicion.TOKEN
    if re.search(_RELATED_NAME, words):
        return Suspicion.RELATED
    return Suspicion.KEY if re.search(_KEY_NAME, words) else Suspicion.NONE


def is_secret(value: str, name: str, suspicion: Suspicion) -> bool:
    """Tell whether a value is a secret, given the name that it flows into."""
    words = words_of(name)
    if not suspicion or _is_stand_in(value) or words_of(value) == words:
        return False
    if suspicion == Suspicion.PASSWORD:
        return not _is_sentence(value)
    if suspicion == Suspicion.TOKEN and re.search(_PASSWORD_ABBREVIATION, words):
        return not _is_sentence(value) and not re.fullmatch(_LOCATION, value)
    if suspicion == Suspicion.TOKEN and _is_token(value):
        return True
    shortest = _SHORTEST_KEY if suspicion == Suspicion.KEY else _SHORTEST_PASSWORD
    return len(value) >= shortest and _looks_like_password(value)


def random_spans(text: str) -> list[tuple[int, int]]:
    """Find the runs of characters that look generated, or made to satisfy a password policy."""
    if len(text) <= _SHORTEST_PASSWORD:
        return []
    if re.fullmatch(_COMPLEX_PASSWORD, text) and not re.fullmatch(_LOCATION, text):
        return [(0, len(text))]
    return [run.span() for run in re.finditer(r"(?<!\\)" + _LONG_RUN, text) if _is_random(run[0])]


def _mask_once(text: str) -> str:
    text = re.sub(_PEM, _mask_pem, text)
    for secret in _ambient_secrets():
        text = text.replace(secret, MASK)
    for pattern in _QUOTED:
        text = re.sub(pattern, _mask_quoted, text)
    for pattern in _SECRETS_BY_SHAPE:
        text = re.sub(pattern, lambda match: _without(match, 1), text)
    return re.sub(_BARE, _mask_bare, text)


def _without(match: re.Match[str], group: int | str) -> str:
    if re.fullmatch(_ANY_MASK, match[group]):
        return match[0]
    return match.string[match.start() : match.start(group)] + MASK + match.string[match.end(group) : match.end()]


def _ambient_secrets() -> list[str]:
    """Longest first, in case one holds another. A stand-in such as "postgres" is a word that code uses too."""
    lines = {line.strip() for name in os.environ if is_secret_name(name) for line in os.environ[name].splitlines()}
    secrets = [line for line in lines if not re.fullmatch(_NOT_DISTINCTIVE, line)]
    return sorted(secrets, key=lambda secret: (-len(secret), secret))


def _mask_pem(match: re.Match[str]) -> str:
    """Mask a key's lines. What follows a header may also be code that merely parses keys."""
    header, body = match.groups()
    closed = match.string.startswith("-----END", match.end())
    only_key = not re.search(r"[(){};_]| = ", body)
    line = _BASE64 + "{4,}" if closed and only_key else _KEY_LINE
    return header + re.sub(rf"(\\[nr]|{_ANY_MASK})|{line}", lambda part: part[1] or MASK, body)


def _mask_quoted(match: re.Match[str]) -> str:
    secret = _is_named_secret(match) and not _closes_a_string(match)
    return _without(match, "value") if secret else match[0]


def _closes_a_string(match: re.Match[str]) -> bool:
    """Whether the "value" is the code between two strings, as in `"password=" + password + "&"`."""
    start = match.start("quote")
    before = match.string[max(0, start - _LOOK_BACK) : start].rpartition("\n")[2]
    return before.count(match["quote"]) % 2 == 1 and match["value"][0] in " +.,;%)]}"


def _mask_bare(match: re.Match[str]) -> str:
    secret = _is_named_secret(match) and not _is_code(match)
    return _without(match, "value") if secret else match[0]


def _is_code(match: re.Match[str]) -> bool:
    """Whether an unquoted value is a type or an expression, as opposed to a value in a shell, YAML or INI file."""
    name, value = match["name"], match["value"]
    if match["next"] in _OPENERS:
        return True
    if not re.fullmatch(_REFERENCE, value):
        return len(value) < _SHORTEST_TOKEN and not value.isdigit()
    if _is_random(value):
        return False
    if "." in value or match["next"] in (",", ")"):
        return True
    in_shell = match["assigns"] == "=" and (name.isupper() or name.startswith("--"))
    return not in_shell and not _reads_as_password(match)


def _reads_as_password(match: re.Match[str]) -> bool:
    """Whether a lone word is more likely a password than a variable: `hunter2`, or a YAML line's `changeme`."""
    value = match["value"]
    if re.fullmatch(r"(?i)\w{0,60}(?:pass|pwd|secret|key|token)[a-z_]*\d?", value):
        return False
    in_yaml = ":" in match["assigns"] and match["next"] in ("", "\r")
    in_settings = match["assigns"] == "=" and match["next"] in ("", "\r", ";", '"', "'")
    has_stray_digits = re.search(r"^[A-Za-z]{3,}\d+$|\d[a-z]|\d\D+\d", value)
    return bool(has_stray_digits or in_settings or (in_yaml and re.fullmatch("[a-z]{6,}", value)))


def _is_named_secret(match: re.Match[str]) -> bool:
    return is_secret(match["value"], match["name"], suspicion_of(match["name"]))


def _is_sentence(value: str) -> bool:
    """Tell a label or a message about a password from a passphrase."""
    is_punctuated = re.fullmatch(r"[A-Z][a-z]+ \D*|\D*[.:?] ?", value)
    return " " in value and bool(is_punctuated or re.search(r"(?i)\b(?:password|token|key)\b", value))


def _looks_like_password(value: str) -> bool:
    if re.search(r"""[\s()\[\]{}<>\\|"']""", value) or not re.search("[A-Za-z]", value):
        return False
    return not re.fullmatch(_LOCATION, value) and not re.fullmatch(_PLAIN_NAME, value.lstrip("-_.:#"))


def _is_stand_in(value: str) -> bool:
    """Whether a value is a type, a variable's name or a template."""
    is_whole = re.fullmatch(f"{_PLACEHOLDER}|{_ANY_MASK}", value) or re.fullmatch(_KEYWORD, value)
    return bool(is_whole or re.search(_INTERPOLATION, value))


def _is_token(value: str) -> bool:
    shortest = _SHORTEST_TOKEN if re.search(r"\d", value) else _SHORTEST_WORDY_TOKEN
    return len(value) >= shortest and not re.search(r"\s", value) and MASK not in value


@lru_cache(_NAMES_REMEMBERED)
def _is_random(run: str) -> bool:
    """Names are made of words. Random text keeps switching between capitals, small letters and digits."""
    chunks = re.findall("[A-Za-z0-9]+", run)
    characters = "".join(chunks)
    if len(characters) < _SHORTEST_RANDOM or len(set(characters)) < _RANDOM_DISTINCT_CHARACTERS or _is_alphabet(run):
        return False
    if re.search(_HEXADECIMAL, run):
        return True
    if any(len(chunk) >= _SHORTEST_RANDOM and _has_scattered_digits(chunk) for chunk in chunks):
        return True
    switches = len(re.findall(_SEGMENT, run)) - len(chunks)
    if switches < _RANDOM_SWITCH_SHARE * len(characters):
        return False
    return _has_scattered_digits(run) or _word_share(run) < _RANDOM_WORD_SHARE


def _has_scattered_digits(text: str) -> bool:
    return len(re.findall(r"\d[A-Za-z]", text)) >= _RANDOM_DIGIT_RUNS


def _word_share(text: str) -> float:
    words = re.findall(r"[A-Za-z][a-z]{2,}|[A-Z]{4,}", text)
    return sum(len(word) for word in words if re.search("(?i)[aeiouy]", word)) / len(text)


def _is_alphabet(run: str) -> bool:
    steps = sum(ord(second) - ord(first) == 1 for first, second in pairwise(run))
    return 4 * steps > 3 * len(run)


@lru_cache(_NAMES_REMEMBERED)
def words_of(name: str) -> str:
    """`apiKey`, `APIKey`, `API_KEY` and `--api-key` all become `api_key`."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|\W", "_", name).lower().strip("_")

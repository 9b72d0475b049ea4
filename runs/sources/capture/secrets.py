"""Likely secrets. A file that is one is left out; a token inside any other text is masked."""

import re

import re2

MASK = "[secret removed]"
_STAGE = "(?:local|dev|development|test|staging|stage|prod|production|live|bak|backup|old|orig)"
_DATA = r"(?:\.(?:json|ya?ml|toml|ini|cfg|conf|txt|properties))"
_SECRET_PATH = re.compile(
    rf"""(?:^|/)(?:
        \.env(?:rc)?(?:[._~-][^/]*)? | [^/]+\.env | (?:[^/]+\.)?env(?:\.{_STAGE})+ | \.env/[^/]+ | \.dev\.vars
      | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_.-](?!pub$)[^/]*)?
      | [^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfvars(?:\.json)?|tfstate(?:\.backup)?)
      | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|s3cfg|dockercfg|vault-token)
      | (?:\.|{_STAGE}[._-])?(?:secrets?|credentials?)(?:[._-]{_STAGE})?{_DATA}?(?:\.{_STAGE})?
      | \.?secrets/[^/.]+{_DATA}?
      | client_secret[^/]*\.json | kubeconfig | \.docker/config\.json | \.(?:ssh|aws|gnupg|kube)/.+
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_TEMPLATE = re.compile(r"(?:^|/)\.env[^/]*\.(?:example|sample|template|dist)$", re.IGNORECASE)
# The header alone is no secret: code that parses keys holds it too.
_PRIVATE_KEY = re2.compile(
    rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\\[nr]|[^A-Za-z0-9]|[A-Za-z-]+: .*\n|[bru][\"'])*"
    rb"[A-Za-z0-9+/]{16}|PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1[A-Z0-9]{20}"
)
_TOKEN = re2.compile(
    rb"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
    rb"|sk-(?:ant|proj)-[\w-]{20,}|sk-[A-Za-z0-9]{40,}|[sr]k_live_\w{16,}|xox[abprs]-[\w-]{20,}|AIza[\w-]{35}"
    rb"|npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z]{34})"
    rb"|(?i:aws_secret_access_key)[\"' ]*[:=][\"' ]*([A-Za-z0-9+/]{40})"
    rb"|://[\w.%-]*:([^\s/@:$<{%*\"'][^\s/@\"']{7,})@"
)


def is_secret_path(path: str) -> bool:
    return bool(_SECRET_PATH.search(path)) and not _TEMPLATE.search(path)


def holds_private_key(text: bytes) -> bool:
    return _PRIVATE_KEY.search(text) is not None


def mask_tokens(text: bytes) -> bytes:
    """Lines keep their numbers."""
    kept, position = [], 0
    for match in _TOKEN.finditer(text):
        start, end = match.span(match.lastindex or 0)
        kept += [text[position:start], MASK.encode()]
        position = end
    return b"".join([*kept, text[position:]])


def without_secrets(text: str) -> str:
    """For a commit message or an issue, which cannot be left out whole: a key takes the rest of the text with it."""
    data = text.encode(errors="replace")
    if key := _PRIVATE_KEY.search(data):
        data = data[: key.start()] + MASK.encode()
    return mask_tokens(data).decode()

"""What the name of a variable, a setting or a file says about whether it holds a secret."""

from enum import IntEnum


class Secrecy(IntEnum):
    NONE = 0
    KEY = 1
    """Such as `key` or `auth`, which name many things that are no secret."""
    TOKEN = 2
    """Made by a machine, so it looks random."""
    PASSWORD = 3
    """Perhaps chosen by a person, so it may look like words."""


_PASSWORDS = ("password", "passwd", "pswd", "passphrase", "passcode", "secret", "bindpw", "rootpw")
_JOINED_PASSWORDS = frozenset(f"{start}pass" for start in ("admin", "db", "key", "require", "ssh", "store", "user"))
_TOKENS = (
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
    "authorization",
    "bearer",
)
_KEYS = frozenset(
    {"appid", "auth", "cookie", "creds", "key", "pat", "pepper", "salt", "session", "sessionid", "sig", "signature"}
)
_SECRET_KEYS = frozenset(
    {"api", "access", "account", "app", "auth", "client", "deploy", "encryption", "hmac", "license", "master"}
    | {"private", "session", "shared", "signing", "subscription"}
)
_PUBLIC_KEYS = frozenset(
    {"cache", "foreign", "gpg", "host", "idempotency", "issue", "object", "partition", "pgp", "primary", "pub"}
    | {"public", "publishable", "sort", "site", "continuation", "next", "page", "socket", "websocket"}
)
# A name that goes on with one of these is about a secret, as `TOKEN_FILE` and `password_length` are.
_ABOUT = frozenset(
    {"address", "algorithm", "arn", "cmd", "command", "count", "dir", "enabled", "endpoint", "env", "error"}
    | {"expires", "expiry", "field", "file", "fingerprint", "format", "hash", "header", "helper", "hint", "host", "id"}
    | {"label", "len", "length", "limit", "method", "mode", "name", "path", "pattern", "policy", "prefix", "prompt"}
    | {"provider", "ref", "regex", "reset", "sock", "size", "store", "timeout", "ttl", "type", "uri", "url", "user"}
    | {"username", "var", "version", "message", "text", "re", "chars", "index", "kind", "class", "in"}
    | {"audience", "backend", "bucket", "directory", "engine", "issuer", "location", "namespace", "project", "region"}
    | {"repo", "repository", "scope", "scopes", "source", "storage"}
)


def secrecy(name: str) -> Secrecy:
    """Judge a name in any style: `DB_PASSWORD`, `PGPASSWORD`, `clientSecret`, `x-api-key`, `spring.mail.password`."""
    words = words_of(name)
    found = Secrecy.NONE
    for before, word in zip(["", *words], words, strict=False):
        if word in _ABOUT or (before in _PUBLIC_KEYS and word in ("key", "token")):
            found = Secrecy.NONE
        elif word.endswith(_PASSWORDS) or word in _JOINED_PASSWORDS or (before and word in ("pass", "pwd", "pw")):
            found = Secrecy.PASSWORD
        elif word.endswith(_TOKENS) or (word == "key" and before in _SECRET_KEYS) or word in ("pass", "pwd"):
            found = max(found, Secrecy.TOKEN)
        elif words == ["pw"]:  # Before another word it is seldom one: `pw_dir`, `PW_TEST_REPORTER`.
            found = Secrecy.TOKEN
        elif word in _KEYS:
            found = max(found, Secrecy.KEY)
    return found


def words_of(name: str) -> list[str]:
    """Split at marks, digits and the capitals of camel case, into lower case."""
    spaced = (
        " " if not letter.isalpha() else f" {letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(f" {name}", name, strict=False)
    )
    return "".join(spaced).lower().split()


_SAMPLES = frozenset({"default", "defaults", "dist", "example", "sample", "schema", "template", "tmpl", "tpl", "pub"})
_CODE = frozenset({"c", "cs", "go", "h", "java", "js", "jsx", "md", "mjs", "py", "rb", "rs", "sh", "ts", "tsx"})
_SECRET_FILES = frozenset(
    {".env", ".envrc", ".dockercfg", ".git-credentials", ".htpasswd", ".my.cnf", ".netrc", "_netrc", ".pgpass"}
    | {".pypirc"}
    | {".s3cfg", ".vault-token", ".vault_pass", ".dev.vars", "kubeconfig", "auth.json", "local.settings.json"}
)
_SECRET_STARTS = (".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_ACCOUNT_STEMS = ("client_secret", "service-account", "service_account", "serviceaccount")
_SECRET_PATHS = ("/.docker/config.json", "/.kube/config")
_KEY_EXTENSIONS = frozenset(
    {"env", "jks", "kdbx", "key", "keystore", "keytab", "p12", "p8", "pem", "pfx", "ppk", "secret", "tfstate", "token"}
)
_DATA_EXTENSIONS = frozenset(
    {"", "cfg", "conf", "csv", "ini", "json", "properties", "tfvars", "toml", "txt", "yaml", "yml"}
)
_SECRET_STEMS = ("credentials", "secret", "secrets", "password", "passwords", "apikey", "api_key", "api-key")


def is_secret_file(path: str) -> bool:
    """Whether a file's name says that it holds secrets. `.env.local` does; `.env.example` and `secrets.py` do not."""
    name = path.lower().rpartition("/")[2]
    stem, *extensions = name.lstrip(".").split(".")
    extension = extensions[-1] if extensions else ""
    says_so = extension not in _CODE and (
        name in _SECRET_FILES
        or name.startswith(_SECRET_STARTS)
        or f"/{path}".endswith(_SECRET_PATHS)
        or extension in _KEY_EXTENSIONS
        or "tfstate" in extensions
        or (stem.endswith(_SECRET_STEMS) and extension in _DATA_EXTENSIONS)
        or (stem.startswith(_ACCOUNT_STEMS) and extension == "json")
    )
    return says_so and _SAMPLES.isdisjoint(words_of(name))

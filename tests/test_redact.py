import os
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boyscout.redact import MASK, is_credential_file, is_secret_name, mask, mask_diff

# Keys are put together here, so that secret scanners find none in this file.
RANDOM = "a1B2c3D4e5F6g7H8i9J0" * 2
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
PREFIXES = ["sk-", "sk-proj-", "sk-ant-api03-", "sk-or-v1-", "sk_live_", "ghp_", "github_pat_", "glpat-", "hf_", "gsk_"]
KEYS = [prefix + RANDOM for prefix in [*PREFIXES, "xai-", "AIza", "xoxb-1", "npm_", "pypi-AgE"]]
KEYS += ["AKIA" + RANDOM[:16].upper(), f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"]

# § stands for the secret.
PASSWORD_FORMS = [
    'password = "§"',
    "Client(api_key='§', retries=3)",
    'self.db_password: str | None = "§"',
    'apiKey := "§"',
    'var clientSecret string = "§"',
    'const API_KEY: &str = "§";',
    'char password[] = "§";',
    '#define WIFI_PASSWORD "§"',
    "const accessToken =\n  `§`",
    'SECRET_KEY = (\n    b"§"\n)',
    'passphrase = """§"""',
    "['password' => '§']",
    'if password == "§":',
    '{"user": "me", "password": "§"}',
    r'"{\"password\": \"§\"}"',
    'os.environ["OPENAI_API_KEY"] = "§"',
    'os.getenv("DB_PASSWORD", "§")',
    '{"X-Api-Key": "§"}',
    "db:\n  password: §\n  port: 1",
    "password = §",
    "db.password=§",
    "POSTGRES_PASSWORD: §",
    '{ apiKey:\n    "§",\n}',
    "export DB_PASSWORD=§\r\n",
    "run --password=§ now",
    "Server=db;Password=§;Port=1",
    "https://host/path?api_key=§&page=2",
    "postgres://me:§@db/app",
    "redis://:§@db",
    "Authorization: Basic §",
    'headers["Authorization"] = "Bearer §"',
    "<password>§</password>",
]
ORDINARY = [
    "token = next(tokens)",
    "password: str",
    "password: string",
    "secret: SecretStr",
    "private_key: Ed25519PrivateKey",
    'key="name"',
    'cache_key = "user_profile_v2"',
    'token = "identifier"',
    'if token == "(":',
    'eos_token = "<|endoftext|>"',
    "max_tokens=4096",
    "connect(password=password, api_key=API_KEY)",
    "password = password1",
    "password = args.password",
    "API_KEY=settings.key",
    "password = None",
    'password = ""',
    'PASSWORD = "password"',
    'password_field = "user_password"',
    'api_key = os.environ["OPENAI_API_KEY"]',
    'api_key = os.getenv("OPENAI_API_KEY", "")',
    'api_key = "OPENAI_API_KEY"',
    'fields = ["password", "email"]',
    'url = "password=" + password + "&user=" + user',
    'getpass("Password: "), input("Name: ")',
    'password = f"{prefix}-{suffix}"',
    "user_pass = '%s:%s' % pair",
    "typeof secret === 'string'",
    "password: ${{ secrets.PASSWORD }}",
    "DB_PASSWORD=$PASSWORD",
    'f"postgres://{user}:{password}@db"',
    '{"Authorization": f"Bearer {token}"}',
    "ssh://git@host:22/repo",
    "Bearer tokens are sent in a header.",
    "task-runner-with-a-long-name-2",
    'class Secret:\n    """Holds a value."""',
    f'HEADER = "{BEGIN}"\nFOOTER = "{END}"',
    f'commit = "{RANDOM}"',
]
FRAGMENTS = st.sampled_from(
    [*PASSWORD_FORMS, *KEYS, BEGIN, END, RANDOM, MASK, "password", "token", "hunter2", *"\"'\\\n\r =:@-"]
)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@pytest.fixture(autouse=True)
def no_ambient_secrets(monkeypatch):
    for name in filter(is_secret_name, list(os.environ)):
        monkeypatch.delenv(name)


@pytest.mark.parametrize("secret", ["hunter2", "p4ss-w0rd+x", "Tr0ub4dor", "Xk9fQ2mZ7", RANDOM])
@pytest.mark.parametrize("form", PASSWORD_FORMS)
def test_masks_just_the_secret(form, secret):
    assert mask(form.replace("§", secret)) == form.replace("§", MASK)


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ('password = "§"', r"correct \"horse\" battery"),
        ("password: §", "changeme"),
        ("DB_PASSWORD=§", "letmein"),
        ('token = "§"', "abcd1234"),
        ('key = "§"', RANDOM),
        ("SECRET_KEY_BASE: §", RANDOM),
        ("https://§@host/repo.git", RANDOM),
        ("https://me:§@host", "p@ss"),
        ("https://hooks.slack.com/services/§", f"T0/B0/{RANDOM}"),
    ],
)
def test_masks_other_forms(form, secret):
    assert mask(form.replace("§", secret)) == form.replace("§", MASK)


@pytest.mark.parametrize("key", KEYS)
def test_masks_a_provider_s_key_anywhere(key):
    assert mask(f'connect("{key}")  # or\\n{key}') == f'connect("{MASK}")  # or\\n{MASK}'


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\\n", '\\n" +\n    "'])
def test_masks_a_private_key_line_by_line(separator):
    assert mask(separator.join([BEGIN, RANDOM * 2, RANDOM * 2, "AbCd==", END])) == separator.join(
        [BEGIN, MASK, MASK, MASK, END]
    )


def test_masks_a_private_key_that_is_cut_off():
    assert mask(f"{BEGIN}\n{RANDOM}\nFAILED test_load") == f"{BEGIN}\n{MASK}\nFAILED test_load"


def test_masks_the_values_of_secret_variables_unless_they_are_common_words(monkeypatch):
    values = {"OPENAI_API_KEY": "opensesame!", "A_TOKEN": "opensesame!2", "PGPASSWORD": "postgres", "B_KEY": "REDACTED"}
    for name, value in {**values, "EDITOR": "some-editor-1"}.items():
        monkeypatch.setenv(name, value)
    assert mask("opensesame! opensesame!2 postgres some-editor-1") == f"{MASK} {MASK} postgres some-editor-1"


@pytest.mark.parametrize("code", ORDINARY)
def test_leaves_ordinary_code_alone(code):
    assert mask(code) == code


@seeded
@given(st.lists(FRAGMENTS | st.text(max_size=3), max_size=12).map("".join))
def test_keeps_lines_and_is_idempotent(text):
    masked = mask(text)
    assert masked.count("\n") == text.count("\n")
    assert mask(masked) == masked


@seeded
@given(
    st.sampled_from(ORDINARY),
    st.sampled_from([form for form in PASSWORD_FORMS if '"§"' in form]),
    st.text(string.ascii_letters + string.digits + "!#*+/=@^_~-", max_size=30),
)
def test_a_quoted_password_is_masked_whatever_code_surrounds_it(code, form, tail):
    text = f"{code}\n{form}\n{code}"
    assert mask(text.replace("§", "x9" + tail)) == text.replace("§", MASK)


@pytest.mark.parametrize("unit", ["a", " ", "password", "token=", 'secret="', "://a:", "eyJ", "sk-", BEGIN, '\\"'])
def test_copes_with_a_huge_line(unit):
    text = unit * (100_000 // len(unit))
    assert mask(text + "\npassword = 'x1'").endswith(f"\npassword = '{MASK}'")


@pytest.mark.parametrize(
    "path",
    [
        *[".env", "app/.env.production", "prod.env", ".netrc", ".npmrc", "keys/id_ed25519", "tls/Server.KEY", "a.pem"],
        *["credentials", "config/credentials.json", "secrets.prod.yaml", "client_secret_1.json", "prod.tfvars"],
        *[".aws/config", "home\\.kube\\config", "service-account.json"],
    ],
)
def test_credential_files(path):
    assert is_credential_file(path)


@pytest.mark.parametrize(
    "path",
    ["credentials.py", "secrets.go", "docs/secrets.md", "env.py", "key.rs", "secrets/store.ts", "id_rsa_parser.py"],
)
def test_ordinary_files(path):
    assert not is_credential_file(path)


def test_secret_names():
    secret = ["OPENAI_API_KEY", "GH_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "MYSQL_PWD", "npm_config__authToken"]
    plain = ["PATH", "PWD", "OLDPWD", "SSH_AUTH_SOCK", "MAX_TOKENS", "TOKENIZERS_PARALLELISM", "GIT_CONFIG_KEY_0"]
    assert list(filter(is_secret_name, secret + plain + ["KEYMAP", "MONKEY", "PASSWORD_STORE_DIR"])) == secret


def test_a_secret_below_its_name_is_masked_on_both_sides_of_a_diff():
    diff = ' const apiKey =\n-  "§old"\n+  "§new"\n'
    assert mask_diff(diff.replace("§", "hunter2")) == diff.replace("§old", MASK).replace("§new", MASK)

import json
import random
import string

import pytest

from boyscout.redact import MASK, mask
from boyscout.repair.text_edits import carry_over
from boyscout.syntax.secrets import masked_diff, masked_output, masked_quote, masked_text
from boyscout.values import Source
from tests.samples import CLEAN, TESTS
from tests.scripted import Scripted

FILES = {
    "java": "class A {\n  void f() {\n    %s\n  }\n}\n",
    "cs": "class A {\n  void F() {\n    %s\n  }\n}\n",
    "go": "package a\n\nfunc f() {\n\t%s\n}\n",
    "rs": "fn f() {\n    %s\n}\n",
    "c": "void f(void) {\n    %s\n}\n",
    "cpp": "void f() {\n    %s\n}\n",
    "php": "<?php\n%s\n",
}
# § stands for the secret.
FORMS = [
    ("js", 'const password = process.env.DB_PASSWORD || "§";'),
    ("ts", "const apiKey: string = options.apiKey ?? '§';"),
    ("ts", "class A { private readonly secret: string = `§`; }"),
    ("js", 'const [user, password] = [name, "§"];'),
    ("js", 'const { password = "§" } = options;'),
    ("js", 'const password = live ? read() : "§";'),
    ("js", 'if ("§" === body.password) open();'),
    ("js", 'const env = [{ name: "DB_PASSWORD", value: "§" }];'),
    ("js", 'connect(process.env.DB_PASSWORD || "§");'),
    ("tsx", 'const a = <Map apiKey={"§"} />;'),
    ("py", 'password = os.environ.get("DB_PASS") or "§"'),
    ("py", 'api_key: str = Field(default="§", description="The key of the service")'),
    ("py", 'user, password = name, "§"'),
    ("py", 'def connect(host, password: str = "§"): ...'),
    ("py", 'parser.add_argument("--password", help="What to log in with", default="§")'),
    ("py", 'run(["mysql", "--password", "§"])'),
    ("py", 'fallback = "§"\nClient(password=given or fallback)'),
    ("py", 'def enter(user, password): ...\nenter("admin", "§")'),
    ("py", 'def get_password():\n    return "§"'),
    ("py", 'password = (\n    "§"\n).encode("utf-8")'),
    ("py", '# client.set_password("§")'),
    ("py", 'def f():\n    """\n    >>> client.set_password("§")\n    """'),
    ("py", 'def broken(:\nclient.set_password("§")'),
    ("java", 'source.setPassword("§");'),
    ("java", 'Client.builder().user("admin").password("§").build();'),
    ("java", 'properties.put("password", "§");'),
    ("java", 'env.put(Context.SECURITY_PASSWORD, "§");'),
    ("java", 'char[] password = "§".toCharArray();'),
    ("java", 'if ("§".equals(password)) open();'),
    ("cs", 'var password = config["Db"] ?? "§";'),
    ("cs", 'headers.Add("X-Api-Key", @"§");'),
    ("go", 'secret := []byte("§")'),
    ("go", "user, password := name, `§`"),
    ("go", 'config := Config{User: "admin", Password: []byte("§")}'),
    ("go", 'sql.Open("mysql", "root:§@tcp(db:3306)/shop")'),
    ("go", 'flag.String("password", "§", "what to log in with")'),
    ("rs", 'let password = String::from("§");'),
    ("rs", 'let secret = env::var("JWT").unwrap_or_else(|_| r#"§"#.to_string());'),
    ("rs", 'let config = Config { password: Some("§".into()) };'),
    ("rs", 'let body = json!({"password": "§"});'),
    ("c", 'static const char password[32] = "§";'),
    ("c", 'if (strcmp(password, "§") == 0) open();'),
    ("cpp", 'std::string password("§");'),
    ("cpp", 'const std::string password{"§"};'),
    ("php", "define('DB_PASSWORD', '§');"),
    ("php", "$password = getenv('DB') ?: '§';"),
    ("rb", 'password = ENV.fetch("DB") { "§" }'),
    ("rb", 'set :session_secret, "§"'),
    ("kt", 'val password: String = System.getenv("DB") ?: "§"'),
    ("kt", 'val settings = mapOf("password" to "§")'),
    ("kt", 'val apiKey by lazy { "§" }'),
    ("rb", "API_SECRET = <<~TEXT\n  §\nTEXT"),
    ("rs", 'map.insert("password".to_string(), "§".to_string());'),
    ("java", '@Value("${db.password:§}") String word;'),
    ("py", 'connect("user=app password=§ dbname=shop")'),
    ("py", 'set_password("§")\nlogin_as("admin", "§")'),
    ("py", 'smtp.login(user, "§")'),
    ("py", 'get(url, auth=(user, "§"))'),
    ("js", 'jwt.sign(payload, "§", { algorithm: "none" });'),
    ("go", 'request.SetBasicAuth("admin", "§")'),
    ("cs", 'var login = new NetworkCredential("me", "§");'),
    ("rs", 'let word = SecretString::new("§".to_owned());'),
    ("swift", 'let password = environment["DB"] ?? "§"'),
    ("lua", 'local password = os.getenv("DB") or "§"'),
    ("md", 'Log in with `client.setPassword("§")`.'),
]
ORDINARY = [
    ("py", 'password = request.form["pw"]'),
    ("py", 'password = os.environ.get("DB_PASSWORD")'),
    ("py", 'login(user, then="welcome")'),
    ("py", 'password = getpass("Your word: ")'),
    ("py", 'fields = ["password", "email"]'),
    ("py", 'if password:\n    print("welcome")'),
    ("py", 'token = "identifier"\nkey = "user_profile_v2"'),
    ("py", 'errors = {"password": "The password is too short"}'),
    ("py", 'ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"'),
    ("js", 'if (typeof secret === "function") call("getElementsByTagNameNS", "2024-01-15T10:30:00Z");'),
    ("go", 'cipher := "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"'),
]


def source(suffix, code):
    return Source(f"a.{suffix}", (FILES.get(suffix, "%s\n") % code).encode())


@pytest.mark.parametrize(("suffix", "form"), FORMS)
def test_masks_just_the_literal_that_flows_into_a_secret(suffix, form):
    for secret in ("changeme", "Tr0ub4dor&3", "pässwörd9"):
        assert masked_text(source(suffix, form.replace("§", secret))) == source(suffix, form.replace("§", MASK)).text


@pytest.mark.parametrize(("suffix", "code"), ORDINARY)
def test_leaves_ordinary_code_alone(suffix, code):
    assert masked_text(source(suffix, code)) == source(suffix, code).text


@pytest.mark.parametrize(
    "alphabet", [string.ascii_letters + string.digits, string.ascii_lowercase + string.digits, "0123456789abcdef"]
)
def test_masks_nearly_every_random_literal_wherever_it_stands(alphabet):
    chance = random.Random(1)
    values = ["".join(chance.choices(alphabet, k=32)) for _ in range(200)]
    masked = masked_text(source("py", "\n".join(f'send("{value}")' for value in values)))
    assert sum(value in masked for value in values) <= 6


def test_lines_that_differ_only_in_their_secrets_can_change_places():
    original = source("py", 'if live:\n    set_password("first1")\nelse:\n    set_password("second2")')
    shown = masked_text(original)
    _, first, _, second, _ = shown.split("\n")
    edited = f"if not live:\n{second}\nelse:\n{first}\n"

    assert mask(shown) == shown
    assert carry_over(original, shown, edited) == (
        b'if not live:\n    set_password("second2")\nelse:\n    set_password("first1")\n'
    )


def test_a_secret_is_masked_away_from_the_name_that_gave_it_away():
    sources = [source("py", 'set_password(\n    "hunter2"\n)\nset_secret("admin")')]

    assert masked_quote("got hunter2 or 'admin' for admin", sources) == f"got {MASK} or '{MASK}' for admin"
    assert masked_diff('+    "hunter2"\n', sources) == f'+    "{MASK}"\n'


def test_output_may_quote_files_that_are_not_at_hand():
    output = '>       client.set_password("§")\nE       OSError\n  12 | props.put("password", "§");\n'
    assert masked_output(output.replace("§", "hunter2")) == output.replace("§", MASK)


@pytest.mark.parametrize("code", ["password = [" + '"a1", ' * 10_000 + "]", "password = " + "f(" * 2000 + ")" * 2000])
def test_copes_with_wide_and_deep_code(code):
    assert masked_text(source("py", code + '\nset_secret("x1")')).endswith(f'set_secret("{MASK}")\n')


LEAKY = """

def connect(client, given):
    risky = client.set_password(given or "opensesame")
    clumsy = given
    if clumsy:
        if client.use("api_key", "letmein"):
            return risky
    return None
"""
LEAKY_TESTS = """
    def test_connect(self):
        client = unittest.mock.Mock()
        self.assertIsNone(shop.connect(client, ""))
        client.set_password.assert_called_with("opensesame")
        self.assertIsNotNone(shop.connect(client, "x"))
        client.use.return_value = False
        self.assertIsNone(shop.connect(client, "x"))
"""


def test_no_secret_leaves_by_any_way(shop, model):
    edit = {
        "path": "shop.py",
        "old": "def connect(client, given):\n",
        "new": "def connect(client, given):\n    given = given or 'other'\n",
    }
    model.script = Scripted(Refactoring={"edits": [edit], "bugs": []})
    shop.commit({"AGENTS.md": 'Log in with `client.setPassword("conventional")`.\n'})
    tests = TESTS.replace("import unittest", "import unittest.mock") + LEAKY_TESTS
    shop.stage({"shop.py": CLEAN + LEAKY, "test_shop.py": tests})

    shown = [shop.boyscout("check", "--wait", "--format", each).stdout for each in ("text", "json", "sarif", "html")]
    records = [*shop.root.glob(".boyscout/*.md"), *shop.root.glob(".git/boyscout/*.jsonl")]
    everything = json.dumps([model.requests, shown, [file.read_text("utf-8") for file in records]])

    assert "the tests fail after it" in everything and len(records) == 2
    assert [word for word in ("opensesame", "letmein", "conventional") if word in everything] == []


def test_follows_a_secret_through_a_row_of_plainly_named_variables():
    code = 'a = "opensesame"\nb = a\nc = b\nd = c\ne = d\nClient(password=e)\n'

    assert masked_text(Source("a.py", code.encode())) == code.replace("opensesame", MASK)

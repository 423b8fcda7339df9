"""What a function does to the world outside it."""

from __future__ import annotations

from collections.abc import Iterator

from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

# A callee is named with what stands before its dot, unless its name alone says enough.
_CALLEES = {
    "the console": """print input puts printf println! print! console.log fmt.Println fmt.Printf out.println out.print
        out.printf println Console.WriteLine Console.Write""",
    "files": """open fopen .read_text .write_text .readFile .readFileSync .writeFile .writeFileSync .appendFileSync
        os.Open os.Create os.OpenFile .ReadFile .WriteFile File.open File.create File.read File.write fs.write
        fs.read_to_string FileReader FileWriter FileInputStream FileOutputStream .readAllLines .readString .writeString
        .ReadAllText .WriteAllText .ReadAllLines StreamReader StreamWriter file_get_contents file_put_contents
        .readText .writeText""",
    "the network": """requests.get requests.post requests.put httpx.get httpx.post urlopen .urlopen fetch axios.get
        axios.post http.Get http.Post http.get https.get net.Dial .SMTP .sendmail reqwest.get TcpStream.connect
        .openConnection HttpClient HTTP.get HTTP.post curl_init curl_easy_init""",
    "a database": """sqlite3.connect psycopg2.connect cursor.execute cur.execute conn.execute db.execute db.query
        db.Query db.Exec sql.Open DriverManager.getConnection .executeQuery .executeUpdate SqlConnection PDO
        mysqli_query sqlite3_open""",
    "other programs": "subprocess.run subprocess.call os.system .Popen exec.Command execSync popen Process.Start",
    "the clock": """datetime.now datetime.utcnow date.today time.time Date.now time.Now Time.now Instant.now
        SystemTime.now LocalDate.now LocalDateTime.now System.currentTimeMillis""",
    "the environment": "os.getenv environ.get os.Getenv env.var System.getenv getenv .GetEnvironmentVariable",
}
_KINDS = {callee: kind for kind, callees in _CALLEES.items() for callee in callees.split()}
_LAST_NAMES = frozenset(callee.rpartition(".")[2].rstrip("!") for callee in _KINDS)
_STREAMS = ("echo", "cout", "printStackTrace")
_AMBIENT = ("the clock", "the environment")
_ADDRESSES = ("http://", "https://", "postgres://", "postgresql://", "mysql://", "jdbc:", "mongodb://", "redis://")
_FOLDERS = ("/home/", "/Users/", "/tmp/", "/var/", "/etc/", "/opt/", "/data/", "/srv/", "C:\\", "D:\\")


def callee(reading: Reading, position: int) -> str:
    tokens = reading.tokens
    if position > 1 and tokens[position - 1] in ACCESSORS:
        return f"{tokens[position - 2]}.{tokens[position]}"
    return tokens[position] + ("!" if tokens[position + 1 : position + 2] == ["!"] else "")


def prints_at(reading: Reading, position: int) -> bool:
    token = reading.tokens[position]
    return token in _STREAMS or (token in _LAST_NAMES and _KINDS.get(callee(reading, position)) == "the console")


def _debug_prints(reading: Reading) -> Iterator[RuleMatch]:
    """Printing that calls itself debugging, with no switch to turn it off."""
    if "DEBUG" not in reading.strings or any(
        "debug" in token.lower() for token in reading.vocabulary if token[0] != QUOTE
    ):
        return
    labels = frozenset(token for token in reading.vocabulary if token.lstrip('"f`$[').startswith("DEBUG"))
    for position in reading.positions(labels):
        if any(prints_at(reading, before) for before in range(max(0, position - 2), position)):
            yield reading.sign_at("debug-leftover", position)


def _effects(reading: Reading) -> dict[str, int]:
    """Each kind of effect, with the position of its first call."""
    effects: dict[str, int] = {}
    for position in reading.positions(_LAST_NAMES):
        name = callee(reading, position)
        kind = _KINDS.get(name) or _KINDS.get(name[name.find(".") :])
        if (
            kind
            and position >= reading.body_start
            and (position in reading.called or not name.isidentifier() or name == "puts")
        ):
            effects.setdefault(kind, position)
    return effects


def signs(reading: Reading) -> Iterator[RuleMatch]:
    function = reading.span.function
    yield from _debug_prints(reading)
    if function is None or reading.span.name.lower().endswith("main") or not (effects := _effects(reading)):
        return
    outward = [kind for kind in effects if kind not in _AMBIENT]
    decisions = len(reading.chains) + len(reading.marks["loop"])
    if len(outward) > 1 and decisions > 1:
        yield reading.sign("mixed-jobs", function, ", ".join(outward[:-1]) + " and " + outward[-1], len(outward))
    if decisions > 2 and (ambient := next((kind for kind in _AMBIENT if kind in effects), None)):
        yield reading.sign_at("ambient-input", effects[ambient], ambient)
    yield from _fixed_places(reading, effects)


def _fixed_places(reading: Reading, effects: dict[str, int]) -> Iterator[RuleMatch]:
    prefixes: tuple[str, ...] = _FOLDERS if "files" in effects or "a database" in effects else ()
    prefixes += _ADDRESSES if "the network" in effects or "a database" in effects else ()
    places = [
        token for token in reading.vocabulary if token[0] == QUOTE and token[1:].lstrip("f`@$").startswith(prefixes)
    ]
    for position in reading.positions(frozenset(places)):
        if position >= reading.body_start:
            yield reading.sign_at("hard-wired-io", position)
            return

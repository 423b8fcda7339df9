from tests.rules.examples import each_of, in_functions

HANDLED = "try:\n    a()\nexcept {}:\n    {}"

LOGS = "try:\n    return a.load()\nexcept %s as error:\n    self.logger.error(error)\n    %s"
IN_FUNCTIONS = [
    ("hidden-failure", "js", "a().then(b).catch(() => {});", "a.play().catch(() => {});"),
    (
        "swallowed-error",
        "py",
        "try:\n    a()\nexcept Exception:\n    pass\nb()",
        "try:\n    return a()\nexcept Exception:\n    pass\nreturn b()",
    ),
    (
        "hidden-failure",
        "py",
        "try:\n    return a()\nexcept Exception:\n    return None",
        "if b:\n    return None\ntry:\n    return a()\nexcept Exception:\n    return None",
    ),
    ("logged-failure", "py", LOGS % ("Exception", "return {}"), LOGS % ("OSError", "return {}")),
    ("logged-failure", "py", LOGS % ("Exception", "return DEFAULT_RATE"), LOGS % ("Exception", "return Failed(error)")),
    (
        "logged-failure",
        "java",
        'try { return a.load(); } catch (Exception e) { LOG.warn("failed", e); return List.of(); }',
        'try { return a.load(); } catch (Exception e) { LOG.warn("failed", e); throw e; }',
    ),
    (
        "hidden-failure",
        "js",
        "try { return await a(b()); } catch { return []; }",
        "try { return JSON.parse(a); } catch { return null; }",
    ),
    ("swallowed-error", "js", "try { a(); } catch {}", "try { a(); } finally { try { b.close(); } catch {} }"),
    (
        "needless-handler",
        "py",
        HANDLED.format("Error", "raise"),
        HANDLED.format("Error", "raise") + "\nexcept Exception:\n    b()",
    ),
    ("swallowed-error", "py", HANDLED.format("Exception", "pass"), HANDLED.format("KeyError", "pass")),
    (
        "swallowed-error",
        "js",
        "try { a(); } catch (e) { /* ignore errors */ }",
        "try { a(); } catch (e) { /* Old browsers lack it. */ }",
    ),
    ("swallowed-error", "go", "n, _ := strconv.Atoi(a)\nreturn b(n)", "n, _ := a.Lookup(b)\nreturn b(n)"),
    ("hidden-failure", "py", HANDLED.format("Exception", "return []"), HANDLED.format("OSError", "return []")),
    ("quiet-failure", "rb", "a.go rescue nil", "a.go rescue b"),
    ("quiet-failure", "go", "if err != nil {\nreturn nil\n}", "if err != nil {\nreturn err\n}"),
    ("discarded-error", "rs", "let _ = a.save();", "a.save()?;"),
    (
        "printed-error",
        "py",
        HANDLED.format("Exception as e", "print(e)"),
        HANDLED.format("Exception as e", "print(e)\n    raise"),
    ),
    ("forced-values", "rs", "a.p().unwrap().q().unwrap().r().unwrap()", "a.p()?.q()?.r().unwrap()"),
    ("swallowed-error", "go", "json.Unmarshal(a, &b)", "return json.Unmarshal(a, &b)"),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)

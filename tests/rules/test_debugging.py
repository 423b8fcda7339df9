from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("debug-leftover", "py", "print(f'Saving {a=}')", "log.info(f'Saving {a=}')"),
    ("debug-leftover", "py", "log.debug(f'a = {a}')\n" * 3, "log.debug(a)\n" * 3),
    ("debug-leftover", "py", "print('DEBUG', a)", "if b.debug:\n    print('DEBUG', a)"),
    ("debug-leftover", "py", "print(f'{a=}')", "print(f'Sent {a}')"),
    ("debug-leftover", "py", "self.log.info(f'Entering run with {a}')", "self.log.debug(f'Entering run with {a}')"),
    ("debug-leftover", "py", "log.info(f'run called with {a}')", "log.error(f'no user for {a=}')"),
    ("debug-leftover", "js", "console.log('here 2');", "console.log('Click here');"),
    ("debug-leftover", "js", "logger.info(`[DEBUG] ${a}`);", "logger.setLevel('DEBUG');"),
    ("debug-leftover", "go", 'fmt.Printf("DEBUG: %v", a)', 'b.Set("DEBUG: %v", a)'),
    ("debug-leftover", "rs", 'println!("DEBUG {a}");', 'println!("Sent {a}");'),
    ("debug-leftover", "rb", 'puts "DEBUG #{a}"', 'puts "Sent #{a}"'),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)


@each_of(
    [
        (
            "debug-leftover",
            "py",
            "@app.get('/a')\ndef show(a):\n    print('got', a)",
            "@cli.command('a')\ndef show(a):\n    print('got', a)",
        ),
        (
            "debug-leftover",
            "js",
            "app.get('/a', (req, res) => {\nconsole.log(req.body);\n});",
            "app.get('/a', (req, res) => {\nif (req.error) console.log(req.error);\n});",
        ),
        (
            "debug-leftover",
            "js",
            "export function View(a) {\nconsole.log(a);\nreturn <p />;\n}",
            "export function show(a) {\nconsole.log(a);\n}",
        ),
    ]
)
def test_a_value_printed_in_a_route_or_a_view_is_left_over(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)

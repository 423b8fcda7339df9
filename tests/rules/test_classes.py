from tests.rules.examples import each_of, lines

METHOD = "    def step{n}(self):\n        if self.a{n}:\n            go{n}()"

IN_FILES = [
    ("large-class", "py", "class A:\n" + lines(METHOD, 31), "class A:\n" + lines(METHOD, 30)),
    (
        "lone-implementation",
        "ts",
        "interface Rule {}\nclass One implements Rule {}",
        "interface Rule {}\nclass One implements Rule {}\nclass Two implements Rule {}",
    ),
]


@each_of(IN_FILES)
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)

"""Builds and runs one file with the real compiler, with warnings as errors."""

import shutil
import subprocess
import sys

import pytest

C_WARNINGS = "-Wall -Wextra -Werror -pedantic"
TSC = "tsc --strict --noUnusedLocals --allowUnreachableCode false --target es2020 --lib es2020 --jsx react"
# The commands that build each file, and then the one that runs it. "./" marks a program that was just built.
STEPS = {
    "a.py": ["python -W error a.py"],
    "a.js": ["node a.js"],
    "a.ts": [f"{TSC} a.ts", "node a.js"],
    "a.tsx": [f"{TSC} a.tsx", "node a.js"],
    "unchecked.ts": ["tsc --noCheck --target es2020 unchecked.ts", "node unchecked.js"],
    "A.java": ["javac -Xlint:all -Werror A.java", "java A"],
    "a.go": ["go vet a.go", "go build -o a.exe a.go", "./a.exe"],
    "a.rs": ["rustc --edition 2021 -D warnings -o a.exe a.rs", "./a.exe"],
    "a.c": [f"gcc -std=c89 {C_WARNINGS} -o a.exe a.c", "./a.exe"],
    "a.cpp": [f"g++ -std=c++17 {C_WARNINGS} -o a.exe a.cpp", "./a.exe"],
    "a.cs": ["mcs -warnaserror a.cs", "mono a.exe"],
    "a.rb": ["ruby a.rb"],
    "a.php": ["php a.php"],
    "a.kt": ["kotlinc -Werror a.kt -include-runtime -d a.jar", "java -jar a.jar"],
}


def build(folder, name, text):
    """Returns a function that runs the program, with standard error folded into `stdout`."""
    *builds, program = [_command(step, folder) for step in STEPS[name]]
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(text.encode())
    for command in builds:
        done = _run(command, folder)
        assert done.returncode == 0, done.stdout + text
    return lambda *args: _run([*program, *args], folder)


def _command(step, folder):
    tool, *args = step.split()
    path = {"python": sys.executable, "./a.exe": folder / "a.exe"}.get(tool) or shutil.which(tool)
    return [path or pytest.skip(f"{tool} is not installed"), *args]


def _run(command, folder):
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=200)

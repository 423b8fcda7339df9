"""Stand-ins for `claude` and `codex`, which take only flags that the real ones document and reply in their formats.

Each hands its request to the scripted endpoint at STAND_IN_URL, so one script serves every backend. The request's
`call` says how the program was run. A reply with `exit` in it is printed as it is, in place of an answer.
"""

import argparse
import base64
import json
import os
import sys
import urllib.request
from pathlib import Path


def install(folder, endpoint):
    """Put both programs into a folder. Returns the environment in which they are found."""
    folder.mkdir(exist_ok=True)
    for name in ("claude", "codex"):
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{__file__}" {name} "$@"\n')
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "STAND_IN_URL": endpoint.url}


def parse(switches, options, repeated=""):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in switches.split():
        parser.add_argument(flag, action="store_true")
    for flag in options.split():
        parser.add_argument(flag)
    for flag in repeated.split():
        parser.add_argument(flag, action="append", default=[])
    flags, rest = parser.parse_known_args(sys.argv[2:])
    if rest not in ([], ["exec", "-"]):
        sys.exit(f"error: unknown option '{rest[0]}'")
    return flags


def ask(flags, system, prompt, schema, images):
    parts = [{"type": "text", "text": prompt}]
    parts += [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}} for data in images]
    call = {"flags": vars(flags), "cwd": os.getcwd(), "files": os.listdir(), "env": {**os.environ}, "pid": os.getpid()}
    messages = [{"role": "system", "content": system}, {"role": "user", "content": parts}]
    body = json.dumps({"messages": messages, "schema": json.loads(schema), "call": call}).encode()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(os.environ["STAND_IN_URL"] + "/chat/completions", body) as response:
        reply = json.loads(json.load(response)["choices"][0]["message"]["content"])
    if "exit" in reply:
        print(reply.get("stdout", ""))
        print(reply.get("stderr", ""), file=sys.stderr)
        sys.exit(reply["exit"])
    return reply


def claude():
    flags = parse(
        "-p --safe-mode --strict-mcp-config --no-session-persistence --verbose",
        "--tools --system-prompt --system-prompt-file --output-format --input-format --json-schema --effort "
        "--max-budget-usd --model",
    )
    assert flags.effort in (None, "low", "medium", "high", "xhigh", "max")
    prompt, images = sys.stdin.read(), []
    if flags.input_format == "stream-json":
        assert flags.output_format == "stream-json" and flags.verbose
        text, *pictures = json.loads(prompt)["message"]["content"]
        prompt, images = text["text"], [picture["source"]["data"] for picture in pictures]
        print(json.dumps({"type": "system", "subtype": "init"}))
    system = Path(flags.system_prompt_file).read_text() if flags.system_prompt_file else flags.system_prompt
    reply = ask(flags, system, prompt, flags.json_schema, images)
    usage = {"input_tokens": 10, "cache_read_input_tokens": 30, "output_tokens": 7}
    result = {"type": "result", "subtype": "success", "is_error": False, "result": "", "usage": usage}
    print(json.dumps({**result, "structured_output": reply, "total_cost_usd": 0.02}))


def codex():
    flags = parse(
        "--ephemeral --ignore-user-config --ignore-rules --skip-git-repo-check --json",
        "-s --output-schema -o --model",
        "--disable -c --image",
    )
    images = [base64.b64encode(Path(path).read_bytes()).decode() for path in flags.image]
    reply = ask(flags, "", sys.stdin.read(), Path(flags.output_schema).read_text(), images)
    Path(flags.o).write_text(json.dumps(reply))
    print(json.dumps({"type": "error", "message": "Reconnecting... 1/5"}))
    print(json.dumps({"type": "turn.completed", "usage": {"input_tokens": 40, "output_tokens": 7}}))


if __name__ == "__main__":
    {"claude": claude, "codex": codex}[sys.argv[1]]()

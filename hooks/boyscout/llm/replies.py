"""Finds the answer in what a model wrote, and validates it."""

from __future__ import annotations

import json
import re

from pydantic import ValidationError

from boyscout.llm.requests import T

_LANDMARK = r'\{\s*["}]|</?think(?:ing)?>'
_PROBLEMS_SHOWN = 5


class InvalidReply(Exception):
    """`off_schema` marks a reply that an endpoint which enforced the schema could not have given."""

    def __init__(self, problem: str, off_schema: bool = False) -> None:
        super().__init__(problem)
        self.off_schema = off_schema


def find_json(text: str) -> str:
    """The last JSON object that is not part of the reasoning, whatever fences and prose surround it."""
    landmarks = re.compile(_LANDMARK)
    answer, thinking, position = "", False, 0
    while landmark := landmarks.search(text, position):
        position = landmark.end()
        if landmark[0].startswith("<"):
            # Some chat templates put the opening tag in the prompt, so a closing tag alone ends reasoning too.
            answer, thinking = "", not landmark[0].startswith("</")
        elif decoded := _object_at(text, landmark.start()):
            found, position = decoded
            answer = json.dumps(found) if found or not answer else answer
    if thinking or not answer:
        raise InvalidReply("it holds no JSON object", off_schema=True)
    return answer


def validate(reply: type[T], answer: str) -> T:
    try:
        value = reply.model_validate_json(answer)
    except ValidationError as error:
        raise _explained(error) from error
    except Exception as error:
        # pydantic wraps only the ValueError and AssertionError of a validator.
        raise InvalidReply(f"{type(error).__name__}: {error}") from error
    # Defaults must not turn an unrelated object into "nothing found".
    if reply.model_fields and not value.model_fields_set:
        raise InvalidReply("it has none of the schema's fields", off_schema=True)
    return value


def _object_at(text: str, start: int) -> tuple[object, int] | None:
    try:
        # Models that quote code often leave its line breaks and tabs unescaped.
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        return None


def _explained(error: ValidationError) -> InvalidReply:
    details = error.errors()
    problems = [f"{'.'.join(map(str, detail['loc'])) or 'reply'}: {detail['msg']}" for detail in details]
    off_schema = any(detail["type"] not in ("value_error", "assertion_error") for detail in details)
    return InvalidReply("; ".join(problems[:_PROBLEMS_SHOWN]), off_schema)

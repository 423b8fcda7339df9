"""Finds the answer in what a model wrote, validates it, and asks once more after a bad one."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from pydantic import ValidationError

from boyscout.llm.dialect import allowance
from boyscout.llm.requests import Backend, Completion, ModelFailure, Request, T, masked
from boyscout.templating import render

_LANDMARK = r'\{\s*["}]|</?think(?:ing)?>'
_PROBLEMS_SHOWN = 5
_DECLINED = ("refusal", "content_filter")


class InvalidReply(Exception):
    """`off_schema` marks a reply that an endpoint which enforced the schema could not have given."""

    def __init__(self, problem: str, off_schema: bool = False) -> None:
        super().__init__(problem)
        self.off_schema = off_schema


def valid_answer(backend: Backend, request: Request[T]) -> tuple[T, str]:
    """The reply, and the JSON that it was read from. Raises InvalidReply if the second try is no better."""
    completion = backend.complete(request)
    try:
        return _read(request, completion)
    except InvalidReply as problem:
        completion = backend.complete(_second_try(request, completion, problem), problem.off_schema)
    return _read(request, completion)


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


def _read(request: Request[T], completion: Completion) -> tuple[T, str]:
    if completion.finish_reason in _DECLINED:
        raise ModelFailure(f"the model declined to answer: {completion.text or completion.finish_reason}")
    # Whatever JSON an unfinished reply holds is a draft or a fragment.
    if completion.finish_reason == "length":
        raise InvalidReply("it ran out of output tokens or context before the answer was complete")
    if completion.finish_reason == "error":
        raise InvalidReply("the provider broke it off with an error")
    answer = find_json(completion.text)
    return validate(request.reply, answer), answer


def _second_try(request: Request[T], completion: Completion, problem: InvalidReply) -> Request[T]:
    if completion.finish_reason == "length":
        # Expecting as much as the first try was allowed raises the allowance, and the sum set aside for it.
        return replace(request, output_tokens=allowance(request))
    if completion.finish_reason == "error" or not completion.text.strip():
        return request
    reply = {"role": "assistant", "content": completion.text}
    correction = {"role": "user", "content": render("llm/invalid.md", problem=problem)}
    return replace(request, messages=(*request.messages, masked(reply), masked(correction)))


def _object_at(text: str, start: int) -> tuple[object, int] | None:
    try:
        # Models that quote code often leave its line breaks and tabs unescaped.
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        return None


def _explained(error: ValidationError) -> InvalidReply:
    details = error.errors()
    problems = []
    for detail in details[:_PROBLEMS_SHOWN]:
        place = ".".join(map(str, detail["loc"])) or "reply"
        problems.append(f"{place}: {detail['msg']}")
    off_schema = any(detail["type"] not in ("value_error", "assertion_error") for detail in details)
    return InvalidReply("; ".join(problems), off_schema)

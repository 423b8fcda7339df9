"""Gets a valid answer to one request: steps down where the endpoint refuses, and asks once more after a bad reply."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from boyscout.llm import token_counts
from boyscout.llm.caller import SHORTEN, Caller
from boyscout.llm.completions import Completion, Rejection
from boyscout.llm.dialect import Dialect, allowance
from boyscout.llm.replies import InvalidReply, find_json, validate
from boyscout.llm.requests import ModelFailure, Request, T, masked
from boyscout.templating import render

_ABOUT_IMAGES = r"(?i)image|vision|multi.?modal|content.{0,40}string"
_DECLINED = ("refusal", "content_filter")


class Exchange:
    """After `answer`, `dialect` is the one that worked."""

    def __init__(self, model: str, caller: Caller, dialect: Dialect) -> None:
        self._model = model
        self._caller = caller
        self.dialect = dialect

    def answer(self, request: Request[T]) -> tuple[T, str]:
        """The reply, and the JSON that it was read from."""
        completion = self._complete(request)
        try:
            return _read(request, completion)
        except InvalidReply as problem:
            # An endpoint that takes a schema and ignores it has never shown it to the model.
            if problem.off_schema:
                self.dialect = self.dialect._replace(schema_in_prompt=True)
            again = _second_try(request, completion, problem)
        try:
            return _read(request, self._complete(again))
        except InvalidReply as problem:
            raise ModelFailure(f"{self._model} gave an unusable reply twice: {problem}") from problem

    def _complete(self, request: Request[Any]) -> Completion:
        completion = self._negotiate(request)
        if self._was_cut(request, completion.input_tokens):
            raise ModelFailure(f"the endpoint cut the prompt short at {completion.input_tokens:,} tokens; {SHORTEN}")
        return completion

    def _was_cut(self, request: Request[Any], counted: int) -> bool:
        """Ollama cuts a prompt that is longer than its context, and answers as if nothing had happened."""
        if 0 < counted < token_counts.fewest(request.messages):
            return True
        # A small cut shows only as a count that fills the context exactly. Unlike a coincidence, that cannot grow.
        return token_counts.is_context_size(counted) and self._negotiate(_lengthened(request)).input_tokens == counted

    def _negotiate(self, request: Request[Any]) -> Completion:
        while True:
            try:
                return self._caller.call(self.dialect.body(self._model, request), request.output_tokens)
            except Rejection as rejection:
                if request.images and rejection.blames_request and re.search(_ABOUT_IMAGES, rejection.body):
                    advice = "name a model that can see"
                    raise ModelFailure(f"{self._model} takes no images ({advice}): {rejection.reason}") from rejection
                simpler = self.dialect.without_refused(rejection.body) if rejection.blames_request else None
                if simpler is None:
                    raise self._caller.give_up(rejection) from rejection
                self.dialect = simpler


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


def _lengthened(request: Request[T]) -> Request[T]:
    *earlier, last = request.messages
    longer = last | {"content": render("llm/longer.md", message=last["content"])}
    return replace(request, messages=(*earlier, longer))


def _second_try(request: Request[T], completion: Completion, problem: InvalidReply) -> Request[T]:
    if completion.finish_reason == "length":
        # Expecting as much as the first try was allowed raises the allowance, and the sum set aside for it.
        return replace(request, output_tokens=allowance(request))
    if completion.finish_reason == "error" or not completion.text.strip():
        return request
    reply = {"role": "assistant", "content": completion.text}
    correction = {"role": "user", "content": render("llm/invalid.md", problem=problem)}
    return replace(request, messages=(*request.messages, masked(reply), masked(correction)))

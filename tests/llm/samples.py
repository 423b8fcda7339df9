from pydantic import BaseModel

from boyscout.llm.requests import Request
from tests.endpoint import Raw


class Count(BaseModel):
    n: int


def question(text="How many?", reply=Count, output_tokens=100):
    return Request(({"role": "user", "content": text},), reply, output_tokens)


def questions(count):
    return [question(str(number)) for number in range(count)]


def error(status, message, **headers):
    return Raw(status, {"error": {"message": message}}, headers)

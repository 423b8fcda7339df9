from typing import Literal

from pydantic import BaseModel, Field

from boyscout.llm.requests import strict_schema


class Note(BaseModel):
    title: str
    default: Literal["a", "b"] = "a"


class Review(BaseModel):
    notes: list[Note] = []
    best: Note | None
    worst: Note = Field(description="The worst.")


def test_references_are_inlined_and_every_field_is_required():
    note = {
        "type": "object",
        "properties": {"title": {"type": "string"}, "default": {"type": "string", "enum": ["a", "b"]}},
        "required": ["title", "default"],
        "additionalProperties": False,
    }
    assert strict_schema(Review) == {
        "type": "object",
        "properties": {
            "notes": {"type": "array", "items": note},
            "best": {"anyOf": [note, {"type": "null"}]},
            "worst": {**note, "description": "The worst."},
        },
        "required": ["notes", "best", "worst"],
        "additionalProperties": False,
    }

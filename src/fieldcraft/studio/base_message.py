"""The base of the page's requests. They are plain data, and name only the folder's or bundled things."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE
from fieldcraft.maps.limits import MAX_COORDINATE

MAX_MESSAGE_BYTES = 16 * MEGABYTE

Name = Annotated[str, Field(max_length=1000)]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
            place = ".".join(map(str, problem["loc"])) or "request"
            raise InputError(f"The studio cannot use this {place}: {problem['msg']}.") from None


class OpenRequest(Message):
    name: Name

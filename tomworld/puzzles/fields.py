"""The types of a record's optional fields."""

from pydantic import BaseModel, ConfigDict


class RecordField(BaseModel):
    """Keys that a later release or a user has added are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")


class CastNotes(RecordField):
    setting: str = ""
    roles: dict[str, str] = {}

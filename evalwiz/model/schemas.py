"""The JSON Schemas of the stored records."""

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from evalwiz.base.jsontext import Record
from evalwiz.model.records import SHAPES
from evalwiz.model.settings import Settings


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def json_schema(name: str, settings: Settings) -> Record:
    """The schema of a `case`, `golden` or `output` record, with the project's own keywords."""
    schema = TypeAdapter(SHAPES[name]).json_schema(schema_generator=_Generator)
    if name == "case":
        schema["$defs"]["Metadata"]["properties"]["category"]["enum"] = [*settings.all_categories]
        schema["$defs"]["Expected"]["minProperties"] = 1
    if name == "golden":
        schema["properties"]["failure_mode"]["enum"] = [*settings.all_failure_modes]
    return {"$schema": _Generator.schema_dialect, **schema}

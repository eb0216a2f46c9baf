"""What does the OpenAPI document say, in terms that both languages share?

A schema that is not understood stops the generator: it never becomes a loose type unnoticed.
"""

import json
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]

NOTICE = "Generated from the table of operations by `python3 clients/generate`. Do not edit."
SPACE = ("tenant", "user", "agent", "run", "project", "shared", "team", "internal")


@dataclass(frozen=True)
class Field:
    name: str
    schema: Schema
    required: bool


@dataclass(frozen=True)
class Operation:
    name: str
    about: str
    request: str
    reply: str
    writes: bool


@dataclass(frozen=True)
class Language:
    """How a language spells each kind of type."""

    simple: dict[str, str]
    named: Callable[[str], str]
    literals: Callable[[list[str]], str]
    array: Callable[[str], str]
    mapping: Callable[[str], str]

    def spell(self, schema: Schema | bool) -> str:
        choices = list(_choices(schema))
        constants = [json.dumps(choice["const"]) for choice in choices if "const" in choice]
        others = [self._single(choice) for choice in choices if "const" not in choice]
        return " | ".join(dict.fromkeys([self.literals(constants), *others] if constants else others))

    def _single(self, schema: Schema) -> str:
        if "$ref" in schema:
            return self.named(_target(schema))
        if unknown := schema.keys() & {"allOf", "prefixItems", "properties"}:
            raise ValueError(f"no type is known for a schema with {sorted(unknown)}")
        match schema.get("type", "any"):
            case "array":
                return self.array(self.spell(schema.get("items", True)))
            case "object":
                return self.mapping(self.spell(schema.get("additionalProperties", True)))
            case kind:
                return self.simple.get(schema.get("format", ""), self.simple[kind])


class Table:
    def __init__(self, document: Schema) -> None:
        self.schemas: dict[str, Schema] = document["components"]["schemas"]
        posts = [path["post"] for path in document["paths"].values() if "x-effect" in path.get("post", {})]
        self.operations = [_operation(post) for post in posts]
        self._sent = set(self.reachable([operation.request for operation in self.operations]))

    def reachable(self, roots: list[str]) -> list[str]:
        """These schemas and those that they use, each after what it uses."""
        order: list[str] = []

        def visit(name: str) -> None:
            if name not in order:
                for used in _references(self.schemas[name]):
                    visit(used)
                order.append(name)

        for root in roots:
            visit(root)
        return order

    def fields(self, name: str) -> list[Field]:
        """In a type that is only received, a field with a default is always there."""
        schema, received = self.schemas[name], name not in self._sent
        parts: Schema = {field: {} if part is True else part for field, part in schema.get("properties", {}).items()}
        return [
            Field(field, part, field in schema.get("required", []) or (received and "default" in part))
            for field, part in parts.items()
        ]

    def own_fields(self, operation: Operation) -> list[Field]:
        """A request's fields, but for those that name the space."""
        ignored = SPACE if operation.writes else (*SPACE, "idempotency_key")
        return [field for field in self.fields(operation.request) if field.name not in ignored]

    def space_fields(self) -> list[Field]:
        fields = [field for field in self.fields(self.operations[0].request) if field.name in SPACE]
        return [Field(field.name, field.schema | {"type": _not_null(field.schema["type"])}, False) for field in fields]


def about(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())


def wrapped(text: str, indent: str, later: str | None = None) -> list[str]:
    return textwrap.wrap(
        text,
        116,
        initial_indent=indent,
        subsequent_indent=later or indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _operation(post: Schema) -> Operation:
    request, reply = (
        _target(part["content"]["application/json"]["schema"])
        for part in (post["requestBody"], post["responses"]["200"])
    )
    return Operation(
        post["operationId"], f"{post['summary']} {about(post)}", request, reply, post["x-effect"] != "read"
    )


def _not_null(kind: str | list[str]) -> str:
    return kind if isinstance(kind, str) else next(each for each in kind if each != "null")


def _target(reference: Schema) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _references(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        if "$ref" in schema:
            yield _target(schema)
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from _references(part)


def _choices(schema: Schema | bool) -> Iterator[Schema]:
    if isinstance(schema, bool):
        yield {}
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from _choices(option)
    elif "enum" in schema:
        yield from ({"const": value} for value in schema["enum"])
    elif isinstance(schema.get("type"), list):
        yield from (schema | {"type": kind} if kind != "null" else {"type": kind} for kind in schema["type"])
    else:
        yield schema

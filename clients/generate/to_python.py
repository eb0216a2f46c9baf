"""How does the table read in Python?"""

import json
import keyword
from dataclasses import replace

from table import NOTICE, Field, Language, Operation, Table, about, wrapped

PYTHON = Language(
    simple={"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None", "any": "Any"},
    named=str,
    literals=lambda values: f"Literal[{', '.join(values)}]",
    array="list[{}]".format,
    mapping="dict[str, {}]".format,
)
ARGUMENT = replace(
    PYTHON,
    simple=PYTHON.simple | {"date-time": "str | date"},
    named="types.{}".format,
    # A string is a sequence of strings, which would let `tags="work"` through.
    array=lambda item: "list[str]" if item == "str" else f"Sequence[{item}]",
    mapping="Mapping[str, {}]".format,
)
# In a request that requires nothing, a first field with one of these names may be given by position.
LEADING = ("text", "query", "id")


def types(table: Table) -> str:
    requests = [operation.request for operation in table.operations]
    names = table.reachable(requests + [operation.reply for operation in table.operations])
    blocks = [_typed_dict("Scope", "Whose memory a call reaches.", table.space_fields())]
    for name in (name for name in names if name not in requests):
        schema = table.schemas[name]
        if "properties" not in schema:
            blocks.append([_alias(name, PYTHON.spell(schema)), *_docstring(about(schema), "")])
        elif schema.get("additionalProperties"):
            fields = ", ".join(schema["properties"])
            blocks.append([_alias(name, "dict[str, Any]"), *_docstring(f"{about(schema)} ({fields})", "")])
        else:
            blocks.append(_typed_dict(name, about(schema), table.fields(name)))
    imports = ["from typing import Any, Literal, NotRequired, TypeAlias, TypedDict"]
    return _module("The shapes of requests and replies, which are plain dictionaries.", imports, blocks)


def errors(table: Table) -> str:
    blocks = [
        [
            f"class {code['const'].title().replace('_', '')}Error(StillsoError):",
            *_docstring(about(code), "    "),
            "",
            f'    code = "{code["const"]}"',
        ]
        for code in table.schemas["ErrorCode"]["oneOf"]
    ]
    return _module("An exception for each error code.", ["from stillso._error import StillsoError"], blocks)


def operations(table: Table) -> str:
    imports = [
        "from abc import ABC, abstractmethod",
        "from collections.abc import Mapping, Sequence",
        "from datetime import date",
        "from typing import Any, Unpack, cast",
        "",
        "from stillso import types",
        "from stillso._threads import awaitable",
    ]
    blocking = [
        "class Operations(ABC):",
        "    @abstractmethod",
        "    def call(self, op: str, /, **request: Any) -> Any: ...",
    ]
    for operation in table.operations:
        blocking += ["", *_method(operation, table.own_fields(operation))]
    threaded = [f"    {operation.name} = awaitable(Operations.{operation.name})" for operation in table.operations]
    return _module("A method for each operation.", imports, [blocking, ["class AsyncOperations:", *threaded]])


def _method(operation: Operation, fields: list[Field]) -> list[str]:
    leading = [field for field in fields if field.required and field.schema.get("type") != "boolean"]
    leading = leading or [field for field in fields[:1] if field.name in LEADING]
    named = [field for field in fields if field not in leading]
    parameters = [*map(_parameter, leading), *(["*"] if named else []), *map(_parameter, named)]
    described = [f"{_name(field)}: {about(field.schema)}" for field in fields if about(field.schema)]
    arguments = [line for text in described for line in wrapped(_escaped(text), " " * 12, " " * 16)]
    passed = ", ".join([f'"{operation.name}"', *map(_passed, fields), "**whose"])
    return [
        f"    def {operation.name}(",
        *(f"        {parameter}," for parameter in ["self", *parameters, "**whose: Unpack[types.Scope]"]),
        f"    ) -> types.{operation.reply}:",
        *wrapped(f'"""{_escaped(operation.about)}', " " * 8),
        *(["", "        Args:", *arguments] if arguments else []),
        '        """',
        f"        return cast(types.{operation.reply}, self.call(",
        *wrapped(passed, " " * 12),
        "        ))",
    ]


def _name(field: Field) -> str:
    return f"{field.name}_" if keyword.iskeyword(field.name) else field.name


def _passed(field: Field) -> str:
    return f'**{{"{field.name}": {_name(field)}}}' if keyword.iskeyword(field.name) else f"{field.name}={field.name}"


def _parameter(field: Field) -> str:
    kind = ARGUMENT.spell(field.schema)
    if field.required:
        return f"{_name(field)}: {kind}"
    return f"{_name(field)}: {kind if kind == 'Any' else kind.removesuffix(' | None') + ' | None'} = None"


def _typed_dict(name: str, text: str, fields: list[Field]) -> list[str]:
    lines = [f"class {name}(TypedDict):", *_docstring(text, "    ")]
    for field in fields:
        kind = PYTHON.spell(field.schema)
        lines.append(f"    {field.name}: {kind if field.required else f'NotRequired[{kind}]'}")
        lines += _docstring(about(field.schema), "    ")
    return lines


def _alias(name: str, kind: str) -> str:
    line = f"{name}: TypeAlias = {kind}"
    return line if len(line) <= 120 else "\n".join([f"{name}: TypeAlias = (", *wrapped(kind, "    "), ")"])


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _docstring(text: str, indent: str) -> list[str]:
    return wrapped(f'"""{_escaped(text.strip())}"""', indent) if text else []


def _module(text: str, imports: list[str], blocks: list[list[str]]) -> str:
    head = [f'"""{text}', "", NOTICE, '"""', "", *imports]
    return "\n\n\n".join("\n".join(block) for block in [head, *blocks]) + "\n"

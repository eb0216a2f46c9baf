"""How does the table read in TypeScript?"""

from table import NOTICE, Field, Language, Table, about, wrapped

TYPESCRIPT = Language(
    simple={kind: kind for kind in ("string", "number", "boolean", "null")} | {"integer": "number", "any": "unknown"},
    named=str,
    literals=" | ".join,
    array=lambda item: f"({item})[]" if " | " in item else f"{item}[]",
    mapping="Record<string, {}>".format,
)


def types(table: Table) -> str:
    requests = {operation.request: operation for operation in table.operations}
    blocks = [[f"// {NOTICE}"], _interface("Scope", "Whose memory a call reaches.", table.space_fields())]
    for name in table.reachable(["ErrorCode", *requests, *(operation.reply for operation in table.operations)]):
        schema = table.schemas[name]
        if name in requests:
            blocks.append(_interface(f"{name} extends Scope", "", table.own_fields(requests[name])))
        elif "properties" in schema:
            rest = [Field("[field: string]", {}, True)] if schema.get("additionalProperties") else []
            blocks.append(_interface(name, about(schema), table.fields(name) + rest))
        else:
            alias = f"export type {name} = {TYPESCRIPT.spell(schema)};"
            blocks.append([*_comment(about(schema), ""), *wrapped(alias, "", "  ")])
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def operations(table: Table) -> str:
    lines = [
        f"// {NOTICE}",
        "",
        'import type * as types from "./types.js";',
        "",
        "export interface CallOptions {",
        "  /** Stops waiting for the reply. A write may still be done. */",
        "  signal?: AbortSignal;",
        "}",
        "",
        "export abstract class Operations {",
        "  abstract call<Reply>(op: string, request: object, options?: CallOptions): Promise<Reply>;",
    ]
    for operation in table.operations:
        first, *rest = operation.name.split("_")
        default = "" if any(field.required for field in table.own_fields(operation)) else " = {}"
        parameters = f"request: types.{operation.request}{default}, options?: CallOptions"
        lines += [
            "",
            *_comment(operation.about, "  "),
            f"  {first}{''.join(map(str.title, rest))}({parameters}): Promise<types.{operation.reply}> {{",
            f'    return this.call("{operation.name}", request, options);',
            "  }",
        ]
    return "\n".join([*lines, "}", ""])


def _interface(head: str, text: str, fields: list[Field]) -> list[str]:
    lines = [*_comment(text, ""), f"export interface {head} {{"]
    for field in fields:
        lines += _comment(about(field.schema), "  ")
        lines.append(f"  {field.name}{'' if field.required else '?'}: {TYPESCRIPT.spell(field.schema)};")
    return [*lines, "}"]


def _comment(text: str, indent: str) -> list[str]:
    safe = text.replace("*/", "*\\/")
    return wrapped(f"/** {safe} */", indent, f"{indent} * ") if text else []

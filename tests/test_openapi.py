"""The OpenAPI document is valid, and requests generated from it cause no fault."""

import json
import os
import subprocess
import sys
from pathlib import Path

from openapi_spec_validator import OpenAPIV31SpecValidator
from running import Home, Server

EXAMPLES = os.environ.get("STILLSO_FUZZ_EXAMPLES", "15")


def test_the_document_is_valid_openapi(home: Home) -> None:
    document = json.loads(home.run("openapi"))
    OpenAPIV31SpecValidator(document).validate()
    assert "/v1/remember" in document["paths"]
    assert not [name for name in document["components"]["schemas"] if name.endswith("_")], "two types share a name"


def test_generated_requests_cause_no_fault(server: Server, tmp_path: Path) -> None:
    facts = [{"attribute": f"item {number}", "value": "Porto"} for number in range(10)]
    ids = [change["fact"]["id"] for change in server.call("remember", user="ada", facts=facts)["changes"]]
    document = json.loads(server.home.run("openapi"))
    for path in document["paths"].values():
        if operation := path.get("post"):
            name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rsplit("/", 1)[1]
            request = document["components"]["schemas"][name]
            # Random tenants and ids are refused at the door, and would leave the operation itself untried.
            request["properties"]["tenant"] = {"const": "acme"}
            request["properties"]["user"] = {"const": "ada"}
            request["properties"].pop("idempotency_key")
            for field in request["properties"].keys() & {"id", "cursor"}:
                request["properties"][field] = {"anyOf": [{"enum": ids}, request["properties"][field]]}
            request["required"] = [*request.get("required", []), "user"]
            operation["parameters"] = []
    # These would take the key away from the operations that follow.
    last = [path for path in ("/v1/revoke_access_key", "/v1/erase_tenant") if path in document["paths"]]
    (tmp_path / "openapi.json").write_text(json.dumps(document))

    def fuzz(*selection: str) -> None:
        command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", server.url, *selection]
        command += ["--header", f"Authorization: Bearer {server.home.key()}", "--phases", "fuzzing", "--seed", "1"]
        command += ["--checks", "not_a_server_error,content_type_conformance,response_schema_conformance"]
        command += ["--max-examples", EXAMPLES, "--suppress-health-check", "all", "--request-timeout", "120"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        print(ran.stdout)
        assert ran.returncode == 0, ran.stderr

    fuzz(*(f"--exclude-path={path}" for path in last))
    fuzz(*(f"--include-path={path}" for path in last))
    log = server.log.read_text()
    assert "panic" not in log and "status=5" not in log
    assert 'route="/v1/recall" status=200' in log

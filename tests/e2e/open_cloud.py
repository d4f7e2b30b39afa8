"""usage: open_cloud.py PORT KEY. A mock of Roblox's assets API, from its usage guide and OpenAPI description.

It leaves each version that it accepts in the current folder, as ID.VERSION.glb, and refuses a model named "banned".
The first upload meets the rate limit, and every operation is unfinished when it is first asked for.
"""
import json
import re
import sys
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

versions = {}
operations = []
rate_limits = [429]


class Assets(BaseHTTPRequestHandler):
    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = f"{self.command} {self.path}"
        if self.headers["x-api-key"] != sys.argv[2]:
            return self.answer(401, {})
        if found := re.fullmatch(r"GET /assets/v1/operations/(\d+)", call):
            states = operations[int(found[1])]
            return self.answer(200, states.pop(0) if len(states) > 1 else states[0])
        if rate_limits:
            return self.answer(rate_limits.pop(), {})
        if not (found := re.fullmatch(r"POST /assets/v1/assets|PATCH /assets/v1/assets/(\d+)", call)):
            return self.answer(404, {})
        try:
            outcome = self.accept(found[1], body)
        except (AssertionError, KeyError) as fault:
            return self.answer(400, {"code": 400, "message": repr(fault)})
        started = {"path": f"operations/{len(operations)}"}
        operations.append([started | {"done": False}, started | {"done": True} | outcome])
        self.answer(200, started)

    def accept(self, asset_id, body):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n"
        form = BytesParser(policy=HTTP).parsebytes(head.encode() + body)
        parts = {part.get_param("name", header="Content-Disposition"): part for part in form.iter_parts()}
        asset = json.loads(parts["request"].get_payload(decode=True))
        assert parts["fileContent"].get_content_type() == "model/gltf-binary"
        if asset_id:
            assert str(asset["assetId"]) == asset_id and asset_id in versions
        else:
            assert asset["assetType"] == "Model" and asset["description"]
            assert set(asset["creationContext"]["creator"]) in ({"userId"}, {"groupId"})
            if asset["displayName"] == "banned":
                return {"error": {"code": 400, "message": "The name is not allowed."}}
            asset_id = str(9_000_000_001 + len(versions))
        version = versions[asset_id] = versions.get(asset_id, 0) + 1
        Path(f"{asset_id}.{version}.glb").write_bytes(parts["fileContent"].get_payload(decode=True))
        return {"response": {"path": f"assets/{asset_id}", "assetId": asset_id, "revisionId": str(version)}}

    do_GET = do_POST = do_PATCH = serve


HTTPServer(("127.0.0.1", int(sys.argv[1])), Assets).serve_forever()

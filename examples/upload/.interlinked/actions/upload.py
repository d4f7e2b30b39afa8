"""usage: upload.py MESH. Makes the mesh's lod0 a Roblox asset, or a new version of the one in NAME.asset.json."""
import hashlib
import json
import os
import re
import sys
import time
import uuid
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

LARGEST_FILE = 20_000_000
PATIENCE_SECONDS = 600


class Failure(Exception):
    """Why the mesh was not uploaded."""


def creator() -> dict[str, str]:
    found = re.fullmatch(r"(user|group): *([0-9]+)", os.environ.get("ROBLOX_CREATOR", "").strip())
    if not found:
        raise Failure("set ROBLOX_CREATOR in upload.yml to user:ID or group:ID")
    return {f"{found[1]}Id": found[2]}


def call(method: str, path: str, body: bytes | None = None, content_type: str = "application/json") -> Any:
    request = Request(f"{os.environ['ROBLOX_API']}/{path}", body, {"Content-Type": content_type}, method=method)
    request.add_unredirected_header("x-api-key", os.environ["ROBLOX_API_KEY"])
    pauses = [1, 2, 4, 8, 16, 32]
    while True:
        try:
            with urlopen(request, timeout=120) as response:
                return json.load(response)
        except HTTPError as error:
            # An upload that met a server's fault may have made an asset, so only a question is asked again.
            if pauses and (error.code == 429 or (error.code >= 500 and method == "GET")):
                time.sleep(pauses.pop(0))
            elif error.code in (401, 403):
                raise Failure(f"Roblox refused the key ({error.code}); it needs to read and write assets") from error
            else:
                raise Failure(f"Roblox answered {error.code}: {error.read().decode(errors='replace')}") from error


def send(method: str, path: str, asset: dict[str, object], glb: bytes) -> Any:
    boundary = uuid.uuid4().hex
    head = (f'--{boundary}\r\nContent-Disposition: form-data; name="request"\r\n\r\n{json.dumps(asset)}\r\n'
            f'--{boundary}\r\nContent-Disposition: form-data; name="fileContent"; filename="model.glb"\r\n'
            "Content-Type: model/gltf-binary\r\n\r\n")
    body = head.encode() + glb + f"\r\n--{boundary}--\r\n".encode()
    return call(method, path, body, f"multipart/form-data; boundary={boundary}")


def result_of(operation: Any) -> Any:
    path = operation["path"]
    print(f"Roblox is working on {path}", flush=True)
    deadline = time.monotonic() + PATIENCE_SECONDS
    pause = 0.25
    while not operation.get("done"):
        if time.monotonic() > deadline:
            raise Failure(f"{path} has not ended; look for the asset on the Creator Dashboard before you retry")
        time.sleep(pause)
        pause = min(2 * pause, 8)
        operation = call("GET", path)
    if not operation.get("response"):
        raise Failure(f"Roblox refused it: {json.dumps(operation.get('error') or operation)}")
    return operation["response"]


def read_level(level: Path) -> bytes:
    glb = level.read_bytes() if level.exists() else b""
    if not glb.startswith(b"glTF"):
        raise Failure(f"the step before made no {level.name}")
    if len(glb) > LARGEST_FILE:
        raise Failure(f"{level.name} is over Roblox's 20 MB; shrink its textures")
    return glb


def read_record(file: Path) -> Any:
    if not file.exists():
        return {}
    try:
        record = json.loads(file.read_bytes())
        return record | {"assetId": int(record["assetId"])}
    except (ValueError, KeyError, TypeError) as error:
        raise Failure(f"{file.name} holds no assetId ({error}); mend it, or delete it to make a new asset") from error


def upload(mesh: Path) -> str:
    glb = read_level(mesh.with_suffix(".lod0.glb"))
    digest = hashlib.sha256(glb).hexdigest()
    record_file = mesh.with_suffix(".asset.json")
    record = read_record(record_file)
    if record.get("sha256") == digest:
        return f"asset {record['assetId']} is up to date"

    asset: dict[str, object] = {"assetType": "Model", "creationContext": {"creator": creator()}}
    if record:
        operation = send("PATCH", f"assets/{record['assetId']}", asset | {"assetId": record["assetId"]}, glb)
    else:
        operation = send("POST", "assets", asset | {"displayName": mesh.stem, "description": mesh.stem}, glb)
    made = result_of(operation)
    record = {"assetId": str(made["assetId"]), "revisionId": made.get("revisionId"), "sha256": digest}
    record_file.write_text(json.dumps(record, indent=2) + "\n")
    return f"asset {record['assetId']}, version {record['revisionId']}"


if __name__ == "__main__":
    try:
        print(f"{sys.argv[1]}: {upload(Path(sys.argv[1]))}")
    except (Failure, OSError) as failure:
        sys.exit(f"{sys.argv[1]}: {failure}")

"""Serves the repositories in the current folder on a loopback port, and notes each request in `requests`.

While the file `trouble` holds "STATUS WORD", a request with WORD in its path or body gets that status.
"""
import http.server
import os
import pathlib
import subprocess
import sys


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        trouble = pathlib.Path("trouble").read_text().split()
        troubled = bool(trouble) and trouble[1].encode() in self.path.encode() + body
        status = int(trouble[0]) if troubled else 200
        with open("requests", "a") as requests:
            print(status, self.path, *self.headers.get_all("X-Team", []), file=requests)
        if troubled:
            self.send_error(status)
            return
        path, _, query = self.path.partition("?")
        variables = {"GIT_PROJECT_ROOT": os.getcwd(), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "team",
                     "REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query,
                     "CONTENT_TYPE": self.headers.get("Content-Type", "")}
        answer = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | variables)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET


http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

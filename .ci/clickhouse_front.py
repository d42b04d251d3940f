"""Serves chDB, which is ClickHouse's engine, over the part of ClickHouse's HTTP interface that tests use.

Usage: clickhouse_front.py PORT DIRECTORY

The SQL, the settings, the formats and the errors are the engine's own. Only the
transport and the password check are this file's: https://clickhouse.com/docs/interfaces/http
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb import _chdb

USER, PASSWORD = "default", "test-password"
# These parameters belong to the interface. Any other is a setting.
INTERFACE = {"database", "default_format", "query", "query_id", "wait_end_of_query"}


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.reply(200 if self.path == "/ping" else 404, b"Ok.\n", {})

    def do_POST(self) -> None:
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        statement = (parameters.get("query", "") + "\n").lstrip() + self.body().decode()
        user = self.headers.get("X-ClickHouse-User", USER)
        if (user, self.headers.get("X-ClickHouse-Key")) != (USER, PASSWORD):
            self.fail(403, f"Code: 516. DB::Exception: {user}: Authentication failed: password is incorrect, "
                           "or there is no user with such name. (AUTHENTICATION_FAILED)")
            return
        session = _chdb.connect(sys.argv[2])
        try:
            if "database" in parameters:
                session.query(f"USE `{parameters['database']}`", "Null")
            if settings := [f"{name} = {literal(value)}" for name, value in parameters.items() if name not in INTERFACE]:
                session.query("SET " + ", ".join(settings), "Null")
            result = session.query(statement, parameters.get("default_format", "TabSeparated"))
            self.reply(200, result.bytes(), {"X-ClickHouse-Summary": json.dumps({"written_rows": str(result.rows_written())})})
        except RuntimeError as error:
            self.fail(500, str(error))
        finally:
            session.close()

    def body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:size])
        self.rfile.readline()
        return b"".join(chunks)

    def fail(self, status: int, message: str) -> None:
        code = re.match(r"Code: (\d+)", message)
        self.reply(status, message.encode() + b"\n", {"X-ClickHouse-Exception-Code": code[1] if code else "1002"})

    def reply(self, status: int, content: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


if __name__ == "__main__":
    engine = _chdb.connect(sys.argv[2])  # keeps it running between requests
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

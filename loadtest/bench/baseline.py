"""The baseline: nginx, with one worker and no log, returning a fixed reply."""

from collections.abc import Iterator
from contextlib import contextmanager

from stack.folder import RunFolder
from stack.process import Command
from stack.server import Server, find_program

from .api import Reply, request, send

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {{}}
http {{
    access_log off;
    keepalive_requests 1000000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port};
        default_type application/json;
        return 200 '{body}';
    }}
}}
"""


class FixedReply(Server):
    def __init__(self, folder: RunFolder, body_size: int) -> None:
        super().__init__(folder, "baseline")
        self.body_size = body_size

    @property
    def port(self) -> int:
        return self.folder.ports["edge"]  # which a benchmark's stack leaves unused

    def launch(self) -> None:
        home = self.folder.subfolder(self.name)
        (home / "nginx.conf").write_text(CONFIG.format(port=self.port, body="x" * self.body_size))
        nginx = find_program("nginx", "nginx-light")
        self.process.start(Command([nginx, "-p", "./", "-c", "nginx.conf"], home))

    def answers(self) -> bool:
        return self.http_status("/") == 200


@contextmanager
def nginx_replying_like(folder: RunFolder, sample: Reply) -> Iterator[FixedReply]:
    """Our headers are longer than nginx's, so its body makes up the difference."""
    nginx = FixedReply(folder, len(sample.body))
    try:
        for _ in range(3):  # a longer body may need another digit in Content-Length
            nginx.bring_up()
            lacking = sample.size - send(nginx.port, [request("GET", "/")])[0].size
            if not lacking:
                break
            nginx.stop()
            nginx.body_size += lacking
        nginx.bring_up()
        yield nginx
    finally:
        nginx.stop()


def describe(sample: Reply) -> str:
    return f"nginx, a fixed reply of the same {sample.size} bytes"

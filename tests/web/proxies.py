"""A real nginx with TLS on loopback, set up as docs/publishing.md says."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
MANUAL = Path(__file__).parents[2] / "docs/publishing.md"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def documented(language):
    """The manual's one block in this language."""
    (block,) = re.findall(f"```{language}\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    return block


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def nginx(folder, port, inner):
    """Only the ports and the certificate's folder differ from the manual's."""
    certify = ("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
               "-subj /CN=signdex -keyout privkey.pem -out fullchain.pem")  # fmt: skip
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    server = documented("nginx")
    for theirs, ours in [
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("/etc/ssl/example.org", folder),
        ("http://127.0.0.1:8000", inner.rstrip("/")),
    ]:
        assert theirs in server
        server = server.replace(theirs, str(ours))
    paths = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log access.log; {paths} {server} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():  # written once it listens
                assert process.poll() is None
                time.sleep(0.01)
            yield
        finally:
            process.terminate()

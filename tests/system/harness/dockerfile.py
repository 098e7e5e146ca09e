"""Builds a Dockerfile's stages as folders, with debootstrap and chroot for a container engine."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy")


def _run(*command, **options):
    return subprocess.run([*map(str, command)], check=True, **options)


@dataclass
class Stage:
    root: Path
    environment: dict = field(default_factory=lambda: {"PATH": PATH})
    folder: str = "/"
    user: str = "0:0"

    def command(self, *arguments):
        """Returns a command line that runs the arguments in the stage, as its user."""
        chroot = [shutil.which("chroot"), f"--userspec={self.user}", str(self.root)]
        return [*chroot, "/usr/bin/env", f"--chdir={self.folder}", *arguments]

    def path(self, inside):
        return self.root / os.path.join(self.folder, inside).lstrip("/")


def instructions(dockerfile):
    text = re.sub(r"(?m)^\s*#.*\n", "", dockerfile.read_text()).replace("\\\n", "")
    return [line.split(maxsplit=1) for line in text.splitlines() if line.strip()]


def build(dockerfile, checkout, roots):
    """Returns the Stages by name. Only the bare Debian root is kept from an earlier run."""
    shutil.rmtree(roots / "stages", ignore_errors=True)
    context = _context(checkout, roots / "stages/.context")
    proxies = {name: os.environ[name] for name in PROXY_VARIABLES if name in os.environ}
    stages = {}
    for instruction, rest in instructions(dockerfile):
        print(instruction, rest, flush=True)
        match instruction:
            case "FROM":
                image, _, name = rest.split()
                parent = stages.get(image) or _debian(image, roots)
                root, environment = roots / "stages" / name, dict(parent.environment)
                stage = stages[name] = replace(parent, root=root, environment=environment)
                _run("cp", "--archive", parent.root, root)
            case "RUN":
                _run(*stage.command("sh", "-c", rest), env=stage.environment | proxies)
            case "COPY":
                *sources, target = rest.split()
                origin = context
                if sources[0].startswith("--from="):
                    origin = stages[sources.pop(0).removeprefix("--from=")].root
                for source in sources:
                    _copy(origin / source.lstrip("/"), stage.path(target), target.endswith("/"))
            case "WORKDIR":
                stage.folder = rest
                stage.path(".").mkdir(parents=True, exist_ok=True)
            case "ENV":
                stage.environment |= dict(word.split("=", 1) for word in shlex.split(rest))
            case "USER":
                stage.user = rest
            case _:
                assert instruction in ("CMD", "EXPOSE"), f"{instruction} is not implemented here"
    for stage in stages.values():
        _keep_whole_seconds(stage.root)
    return stages


def _keep_whole_seconds(root):
    """As an image's layers do, which are tar files."""
    for folder, _, _ in os.walk(root):
        os.utime(folder, (int(os.stat(folder).st_mtime),) * 2)


def _copy(source, target, into_folder=False):
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        (target if into_folder else target.parent).mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def _context(checkout, context):
    lines = (checkout / ".dockerignore").read_text().splitlines()
    everything, *exceptions = (line for line in lines if not line.startswith("#"))
    assert everything == "*" and all(line.startswith("!") for line in exceptions)
    for line in exceptions:
        _copy(checkout / line[1:], context / line[1:])
    _run("chmod", "-R", "go=", context)  # as checked out under the strictest umask
    return context


def _debian(image, roots):
    release = re.fullmatch(r"debian:(\w+)-slim", image)[1]
    root = roots / release
    if not root.exists():
        draft = root.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        _run("debootstrap", "--variant=minbase", release, draft, _mirror())
        draft.rename(root)
    # As in Debian's own image: nothing is cached, and installing a server does not start it.
    for package in root.glob("var/cache/apt/archives/*.deb"):
        package.unlink()
    policy = root / "usr/sbin/policy-rc.d"
    policy.write_text("#!/bin/sh\nexit 101\n")
    policy.chmod(0o755)
    return Stage(root)


def _mirror():
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = _run(*query, capture_output=True, text=True).stdout.split()
    assert mirrors, "apt knows no Debian mirror: run `apt-get update`"
    return mirrors[0]

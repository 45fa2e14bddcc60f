"""Configures, builds and tests outside projects, as their authors would."""

import os
import subprocess

from harness import ROOT

RECORDED = ROOT / "data/manifests"


def call(*command, env=None, check=True, **options):
    result = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=900,
        check=False,
        **options,
    )
    assert not check or result.returncode == 0, result.stdout
    return result


class Project:
    def __init__(
        self,
        folder,
        prefix,
        body,
        languages="NONE",
        files=None,
        package="find_package(hwquirk REQUIRED)",
    ):
        self.source, self.build, self.prefix = folder / "a project", folder / "a build", prefix
        self.source.mkdir(parents=True)
        head = (
            f"cmake_minimum_required(VERSION 3.20)\nproject(user {languages})\nenable_testing()\n"
        )
        for name, text in {"CMakeLists.txt": f"{head}{package}\n{body}\n", **(files or {})}.items():
            (self.source / name).write_text(text)

    def configure(self, *args, generator="Ninja", **options):
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        return call(
            "cmake", "-G", generator, "-S", self.source, "-B", self.build, prefix, *args, **options
        )

    def make(self):
        return call("cmake", "--build", self.build).stdout

    def test(self, *args, under=(), **options):
        return call(*under, "ctest", "--test-dir", self.build, "-V", *args, **options).stdout

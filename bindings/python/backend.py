# SPDX-License-Identifier: LGPL-2.1-or-later
"""The build backend that pip calls. It needs a C compiler, and nothing from an index.

The package uses the installed libraries if pkg-config knows them. Otherwise make
builds them from this tree, and the package carries them.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]
(VERSION,) = re.findall(r'PERFCTR_VERSION "(.*)"', (TOP / "include/uapi/linux/perfctr.h").read_text())
NAME = f"perfctr-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.2
Name: perfctr
Version: {VERSION}
Summary: Performance counters and named regions, through /dev/perfctr
License: LGPL-2.1-or-later
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Requires-Python: >=3.9
"""
SOURCES = "Makefile pyproject.toml LICENSES bindings codec include lib scripts".split()


def installed_libraries() -> str | None:
    if not shutil.which("pkg-config"):
        return None
    command = ["pkg-config", "--variable=libdir", f"libperfctr-profile >= {VERSION}"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None


def carry_libraries(package: Path, scratch: Path) -> str:
    """Builds them, copies them into the package, and returns where they were built."""
    built = scratch / "lib"
    make = ["make", "-sC", str(TOP), f"-j{os.cpu_count() or 1}", f"OUT={scratch}", "CFLAGS=-O2"]
    subprocess.run([*make, "PLUGINS=", f"{built}/libperfctr-profile.so"], check=True)
    # These need libpfm4 and json-c. Without one, the events that it names say so.
    for plugin in "native", "json":
        subprocess.run([*make, f"{built}/{NAME}/{plugin}.so"], check=False)
    for library in *built.glob("*.so.*"), *built.glob("*/*.so"):
        copy = package / "lib" / library.relative_to(built)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)
    return str(built)


def build_package(package: Path, scratch: Path) -> None:
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").exists():
        sys.exit(f"perfctr: there is no Python.h in {headers}; on Debian, install python3-dev")
    shutil.copytree(HERE / "perfctr", package, ignore=shutil.ignore_patterns("__pycache__"))
    installed = installed_libraries()
    libraries = installed or carry_libraries(package, scratch)
    command = [
        *shlex.split(os.environ.get("CC", "cc")),
        *"-shared -fPIC -O2 -fno-plt -fvisibility=hidden -Wall -Wextra -Wno-unused-parameter".split(),
        *shlex.split(os.environ.get("CFLAGS", "")),
        *(f"-I{directory}" for directory in (headers, TOP / "include", TOP / "include/uapi")),
        *map(str, sorted(HERE.glob("native/*.c"))),
        f"-o{package}/_native{sysconfig.get_config_var('EXT_SUFFIX')}",
        f"-L{libraries}",
        f"-Wl,-z,now,-rpath,{installed or '$ORIGIN/lib'}",
        *shlex.split(os.environ.get("LDFLAGS", "")),
        "-lperfctr-profile",
        "-lperfctr",
    ]
    subprocess.run(command, check=True)


def record_of(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    tag = f"{python}-{python}{sys.abiflags}-{re.sub('[-.]', '_', sysconfig.get_platform())}"
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "perfctr")
        build_package(package, Path(scratch, "build"))
        paths = sorted(path for path in package.rglob("*") if path.is_file())
        files = {str(path.relative_to(scratch)): path.read_bytes() for path in paths}
    info = f"{NAME}.dist-info"
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: perfctr\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = "".join(record_of(*file) for file in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    result = f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, result), "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return result


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    result = f"{NAME}.tar.gz"
    with tarfile.open(Path(sdist_directory, result), "w:gz") as archive:
        for source in SOURCES:
            archive.add(TOP / source, f"{NAME}/{source}")
        info = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        info.size = len(METADATA)
        archive.addfile(info, io.BytesIO(METADATA.encode()))
    return result

"""Runs mishear on ONNX Runtime's CUDA provider, over cuda_stand_in.c. Run it through bench/gpu-speech."""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).parent / "cuda_stand_in.c"
# The stand-in makes each take a second longer than the last, which is the worst order for the allocator.
TAKES = 30


def build_stand_in(provider: Path, folder: Path) -> None:
    """One library under the name of each of NVIDIA's. Any function that the source leaves out just succeeds."""
    symbols = subprocess.check_output(["nm", "--dynamic", "--undefined-only", provider], text=True)
    linked = re.findall(r"U (_*cu\w+)(?:@(\S+))?", symbols)
    contents = provider.read_bytes()
    looked_up = {name.decode() for name in re.findall(rb"\0(cudnn[A-Z]\w+)(?=\0)", contents)}
    libraries = {name.decode() for name in re.findall(rb"\0(lib(?:cu|nv)\w+\.so[.\d]*)(?=\0)", contents)}

    by_version = defaultdict(list)
    for name, version in linked:
        if version:
            by_version[version].append(name)
    script = "".join(f"{version} {{ global: {'; '.join(names)}; }};\n" for version, names in by_version.items())
    (folder / "versions").write_text(script)
    names = {name for name, _ in linked} | looked_up
    (folder / "rest.c").write_text("".join(f"__attribute__((weak)) int {name}() {{ return 0; }}\n" for name in names))
    sources = [SOURCE, SOURCE.parent.parent / "tests/fixtures/cuda_driver.c", folder / "rest.c"]
    options = ["-shared", "-fPIC", "-Wl,--version-script=versions", "-o", "stand_in.so"]
    subprocess.run(["cc", *map(str, sources), *options], cwd=folder, check=True)
    for library in libraries | {"libcuda.so.1", "libcudnn.so.9"}:
        (folder / library).symlink_to("stand_in.so")


def main(mishear: Path, library: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_stand_in(library.with_name("libonnxruntime_providers_cuda.so"), folder)
        (folder / "texts.txt").write_text("".join("好" * count + "\n" for count in range(1, TAKES + 1)))
        # That is room for one session.
        settings = {"LD_LIBRARY_PATH": name, "ORT_DYLIB_PATH": str(library), "STAND_IN_FREE_BYTES": str(5 << 30)}
        options = "--device cpu --speech-device gpu --trim-encoder --keep-audio none".split()
        command = [str(mishear.resolve()), "run", "texts.txt", *options]
        sys.exit(subprocess.run(command, cwd=folder, env=os.environ | settings).returncode)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""Runs mishear on ONNX Runtime's CUDA provider, over cuda_stand_in.c. Run it through bench/gpu-speech."""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).parent / "cuda_stand_in.c"
TAKES = 200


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
        (folder / "deaf.toml").write_text('backend = "command"\ncommand = ["echo", "好"]\n')
        # That is room for one copy of the model.
        settings = {"LD_LIBRARY_PATH": name, "ORT_DYLIB_PATH": str(library), "STAND_IN_FREE_BYTES": str(5 << 30)}
        subprocess.run([mishear, "cor", "generate", "--out", "cor"], cwd=folder, check=True)
        options = f"cor/test.jsonl --limit {TAKES} --asr deaf.toml --speech-device gpu --keep-audio none".split()
        counts = subprocess.check_output([mishear, "run", *options], cwd=folder, env=os.environ | settings, text=True)
    memory, *totals = map(int, counts.splitlines()[-1].split())
    kernels, calls, copies, copied = (total / TAKES for total in totals)
    print(f"{TAKES} COR-style takes took {memory / 2**30:.2f} GiB of the card's memory. For each there were:")
    print(f"  {kernels:.0f} of ONNX Runtime's kernels, and {calls:.0f} calls of cuBLAS and cuDNN")
    print(f"  {copies:.0f} copies to or from the host, of {copied / 1e6:.1f} MB together")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))

# On a tag, builds wheels and binaries and keeps them as the workflow's artifacts. It publishes nothing.
# It has never been run.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    env:
      # whisper.cpp needs C++17's file system library.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup update stable && rustup default stable && scripts/install-packages

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          args: --release --out ../dist
          manylinux: 2_28
          before-script-linux: dnf install -y clang-devel

      - name: Try the wheel, away from the checkout
        working-directory: ${{ runner.temp }}
        run: |
          pip install "$GITHUB_WORKSPACE"/dist/*.whl
          mishear run "$GITHUB_WORKSPACE/corpora/sample.csv"
          python -c 'import mishear; assert mishear.open().cer < 0.2'

      - name: Build the binary
        env:
          GGML_NATIVE: "OFF"
          # The wheel's container may have left `target` to another user.
          CARGO_TARGET_DIR: ${{ runner.temp }}/target
        run: |
          cargo build --locked --release
          tar -czf "$RUNNER_TEMP/mishear-$RUNNER_OS-$RUNNER_ARCH.tar.gz" LICENSE* docs -C "$CARGO_TARGET_DIR/release" mishear

      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.os }}
          path: ${{ runner.temp }}/mishear-*.tar.gz

# Two images: `--target cpu`, and `--target gpu` for NVIDIA cards. See docs/docker.md.
# The history is not copied, so `--build-arg MISHEAR_COMMIT=…` names the commit that runs record.
FROM rust:1.95.0-bookworm AS toolchain

FROM toolchain AS cpu-build
WORKDIR /src
COPY . .
ARG MISHEAR_COMMIT
# Not tuned to the machine that builds it: the image may run on another.
RUN scripts/install-packages && GGML_NATIVE=OFF cargo build --locked --release

FROM nvidia/cuda:12.6.3-devel-ubuntu24.04 AS gpu-build
COPY --from=toolchain /usr/local/cargo /usr/local/cargo
COPY --from=toolchain /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
WORKDIR /src
COPY . .
ARG MISHEAR_COMMIT
RUN GGML_NATIVE=OFF scripts/build-gpu cuda

FROM nvidia/cuda:12.6.3-runtime-ubuntu24.04 AS gpu
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libgomp1 \
    && rm -rf /var/lib/apt/lists/* && install -d -m 1777 /models
COPY --from=gpu-build /src/target/release/mishear /usr/local/bin/
ENV MISHEAR_HOME=/models
WORKDIR /data
ENTRYPOINT ["mishear"]

FROM debian:12.11-slim AS cpu
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libgomp1 \
    && rm -rf /var/lib/apt/lists/* && install -d -m 1777 /models
COPY --from=cpu-build /src/target/release/mishear /usr/local/bin/
ENV MISHEAR_HOME=/models
WORKDIR /data
ENTRYPOINT ["mishear"]

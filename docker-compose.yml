# The pipeline with a Kokoro-FastAPI service, in a `cpu` and a `gpu` profile. See docs/docker.md.
name: mishear

x-mishear: &mishear
  user: ${MISHEAR_USER:-1000:1000}
  command: [run, corpora/sample.csv, --voice, voices/examples/compose.toml]
  volumes:
    - .:/data
    - models:/models

x-kokoro: &kokoro
  ports:
    - 127.0.0.1:8880:8880
  networks:
    default:
      aliases: [kokoro]
  healthcheck:
    test: [CMD, curl, -fsS, http://localhost:8880/health]
    interval: 10s
    timeout: 5s
    retries: 6
    start_period: 2m

x-gpu: &gpu
  resources:
    reservations:
      devices:
        - { driver: nvidia, count: 1, capabilities: [gpu] }

services:
  mishear-cpu:
    <<: *mishear
    profiles: [cpu]
    build: { context: ., target: cpu }
    depends_on:
      kokoro-cpu: { condition: service_healthy }

  kokoro-cpu:
    <<: *kokoro
    profiles: [cpu]
    image: ghcr.io/remsky/kokoro-fastapi-cpu:v0.8.0

  mishear-gpu:
    <<: *mishear
    profiles: [gpu]
    build: { context: ., target: gpu }
    deploy: *gpu
    depends_on:
      kokoro-gpu: { condition: service_healthy }

  kokoro-gpu:
    <<: *kokoro
    profiles: [gpu]
    image: ghcr.io/remsky/kokoro-fastapi-gpu:v0.8.0
    deploy: *gpu

volumes:
  models:

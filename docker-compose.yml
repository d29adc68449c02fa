# The `cpu` and `gpu` profiles run the pipeline beside a Kokoro-FastAPI service. The `queue` profile
# has PostgreSQL and any number of workers. See docs/docker.md.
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

x-queue-client: &queue-client
  user: ${MISHEAR_USER:-1000:1000}
  environment: [PGPASSWORD]
  depends_on:
    postgres: { condition: service_healthy }

# The containers reach PostgreSQL over the project's own network, so they ask for no TLS.
x-worker: &worker
  <<: *queue-client
  command: [worker, --queue, "postgres://mishear@postgres/mishear?sslmode=disable"]
  volumes:
    - models:/models
  restart: unless-stopped
  stop_grace_period: 1m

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

  postgres:
    profiles: [queue, queue-gpu, coordinator]
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: mishear
      # The server refuses to start without one.
      POSTGRES_PASSWORD: ${PGPASSWORD:-}
    ports:
      - ${MISHEAR_QUEUE_ADDRESS:-127.0.0.1:5432}:5432
    volumes:
      - queue:/var/lib/postgresql/data
    restart: unless-stopped
    healthcheck:
      # Over TCP: while it sets itself up, it answers on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mishear]
      interval: 2s
      retries: 30

  worker:
    <<: *worker
    profiles: [queue]
    build: { context: ., target: cpu }

  worker-gpu:
    <<: *worker
    profiles: [queue-gpu]
    build: { context: ., target: gpu }
    deploy: *gpu

  coordinator:
    <<: *queue-client
    profiles: [coordinator]
    build: { context: ., target: cpu }
    entrypoint: [mishear, run, --queue, "postgres://mishear@postgres/mishear?sslmode=disable"]
    command: [corpora/sample.csv]
    volumes:
      - .:/data
      - models:/models

volumes:
  models:
  queue:

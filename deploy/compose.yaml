# A first try: docker compose -f deploy/compose.yaml up --build
# Then open http://127.0.0.1:7480/. Nothing else is published, and the nodes ask for no key.
name: freshet

x-freshet: &freshet
  image: freshet:0.2.0
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  environment:
    FRESHET_PRIMARY_URL: postgresql://shop:first-try@postgres/shop
  volumes:
    - ./compose/freshet.toml:/etc/freshet/freshet.toml:ro
  restart: unless-stopped
  depends_on:
    init: { condition: service_completed_successfully }

services:
  postgres:
    image: postgres:17
    environment: { POSTGRES_USER: shop, POSTGRES_PASSWORD: first-try }
    volumes:
      - ./compose/books.sql:/docker-entrypoint-initdb.d/books.sql:ro
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, on which the server listens only once books.sql has run.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 1s
      retries: 60

  init:
    <<: *freshet
    build: { context: .., dockerfile: deploy/Containerfile }
    command: [freshetctl, init]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  feeder:
    <<: *freshet
    command: [freshet-feeder]

  node:
    <<: *freshet
    command: [freshet-node, "--listen=:7480", "--advertise=node:7480", --allow-anonymous, --data-dir=/var/lib/freshet/node]
    ports: ["127.0.0.1:7480:7480"]
    volumes:
      - ./compose/freshet.toml:/etc/freshet/freshet.toml:ro
      - checkpoints:/var/lib/freshet

  worker:
    <<: *freshet
    command: [freshet-worker]

volumes:
  postgres:
  checkpoints:

# Redis, workers and a coordinator on one machine, and the HTTP service. See docs/scale.md.
x-ocrtriage: &ocrtriage
  image: ocrtriage
  pull_policy: never
  init: true
  # Compose cannot make a list of groups from a variable. So a container starts as root, and at once becomes
  # the user, with all of the user's groups and no way back.
  user: "0:0"
  entrypoint:
    - sh
    - -ec
    - >-
      exec setpriv --reuid "$${RUN_AS%:*}" --regid "$${RUN_AS#*:}" --groups "$$(echo $$RUN_GROUPS | tr ' ' ,)"
      --inh-caps=-all --no-new-privs ocrtriage "$$@"
    - ocrtriage
  environment:
    RUN_AS: ${RUN_AS:?set it to your user and group, as in 1000:1000}
    RUN_GROUPS: ${RUN_GROUPS:?set it to your groups, as id -G prints them}
    HOME: /data
    # The network below is internal, so text may cross it without TLS.
    OCRTRIAGE_BROKER: redis://:${REDIS_PASSWORD:?set it to letters and digits}@redis:6379/0?private_network=true
  depends_on:
    redis:
      condition: service_healthy

x-archive: &archive
  type: bind
  source: ${ARCHIVE:?set it to the folder to scan}
  target: /archive
  read_only: true
  bind:
    create_host_path: false

services:
  redis:
    image: redis:7-alpine
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
    restart: unless-stopped

  worker:
    <<: *ocrtriage
    build: .
    command: [worker, --jobs, "1"]
    volumes: [*archive]
    deploy:
      replicas: ${WORKERS:-2}
    restart: unless-stopped

  # The coordinator: docker compose run --rm ocrtriage scan /archive
  ocrtriage: &coordinator
    <<: *ocrtriage
    profiles: [command]
    volumes:
      - *archive
      - type: bind
        source: ${RESULTS:?set it to a folder for the catalog and the copies}
        target: /data
        bind:
          create_host_path: false

  # docker compose --profile watch up --build --detach
  watch:
    <<: *coordinator
    profiles: [watch]
    command: [run, /archive, --watch, --log, changes.jsonl]
    restart: unless-stopped

  # docker compose up --build --detach serve
  serve:
    image: ocrtriage
    pull_policy: never
    build: .
    profiles: [serve]
    init: true
    command: [serve, --host, 0.0.0.0]
    environment:
      OCRTRIAGE_TOKEN: ${SERVE_TOKEN:-} # without one, it refuses to start
    networks: [published]
    ports: ["127.0.0.1:${SERVE_PORT:-9998}:9998"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9998/health')"]
    stop_grace_period: 310s # requests that have begun may finish
    restart: unless-stopped

networks:
  default:
    internal: true # nothing leaves the machine
  # An internal network cannot publish a port. This one has no address translation, and so no usual way out.
  published:
    driver_opts:
      com.docker.network.bridge.enable_ip_masquerade: "false"

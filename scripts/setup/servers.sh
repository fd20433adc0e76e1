#!/usr/bin/env bash
# Redis, RabbitMQ, MinIO and OpenSearch for the tests, from conda-forge into .tools/servers.
set -euo pipefail
prefix="$(cd "$(dirname "$0")/../.." && pwd)/.tools/servers"
if ls "$prefix"/bin/{redis-server,rabbitmq-server,minio} "$prefix/libexec/opensearch" >/dev/null 2>&1; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "No micromamba here, so the tests use the redis-server, rabbitmq-server and minio on PATH." >&2
  echo "Those whose server is missing are skipped, except in CI, where they fail." >&2
  exit 0
fi
echo "Installing Redis, RabbitMQ, MinIO and OpenSearch into $prefix" >&2
micromamba create -q -y -p "$prefix" --override-channels -c conda-forge \
  redis-server rabbitmq-server minio-server opensearch >/dev/null

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: All checks on Node ${{ matrix.node }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: ['20.19', '22', '24']
    # The script installs system packages, as root. No Docker answers in here, so the tests run Apache's own broker.
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  testcontainers:
    name: Kafka and EventStoreDB in Testcontainers
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: '22'
          cache: npm
      - run: sudo apt-get update && sudo apt-get install -y caddy
      - name: Fail, rather than skip, if Docker does not answer
        run: docker info
      - run: npm ci
      - run: npx jest --runInBand test/event-store test/messaging test/distributed

  compose:
    name: docker compose up
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Write a configuration and its secrets
        run: |
          for name in EVENTSTORE_ADMIN_PASSWORD EVENTSTORE_OPS_PASSWORD DEEDGATE_EVENTSTORE_PASSWORD; do
            echo "$name=$(openssl rand -hex 24)"
          done > .env
          mkdir secrets
          echo "AGENT_TOKEN=$(openssl rand -hex 24)" > secrets/callers.env
          cat > deedgate.yaml <<'END'
          agents:
            agent: { boundary: support-only, token: '${AGENT_TOKEN}' }
          END
      - run: docker compose up --build --wait
      - name: Take an action through the proxy, intake, the relay, Kafka and policy
        run: |
          curl -fsS 'http://127.0.0.1:7400/v1/actions?wait=55' \
            -H "Authorization: Bearer $(cut -d= -f2 secrets/callers.env)" \
            --json '{"action_type":"support_result","payload":{"summary":"Up","suggestions":[],"confidence":"high"}}' |
            jq -e '.status == "recorded"'
      - if: failure()
        run: docker compose logs

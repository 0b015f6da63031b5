name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - name: Install micromamba, which brings actionlint, an old bash and the macOS type-check
        uses: mamba-org/setup-micromamba@v2
      - name: Let the sandbox and the tests make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  # Each step runs even if one before it has failed, so that one run shows all that is wrong.
  macos:
    runs-on: macos-15
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - name: Install pytest, and a new bash to go with Apple's bash 3.2 and zsh
        run: python3 -m pip install pytest && brew install bash
      - run: make debug
      - name: The self-test, with a temporary keychain
        run: |
          keychain=$RUNNER_TEMP/self-test.keychain-db
          security create-keychain -p password "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p password "$keychain"
          security default-keychain -s "$keychain"
          target/debug/sayso self-test
      - name: The Rust tests, with the three shells
        if: ${{ !cancelled() }}
        run: make --keep-going test-rust test-ui
      - name: The end-to-end tests, with the keychain and the terminal
        if: ${{ !cancelled() }}
        run: make test-e2e
      - name: The agents
        if: ${{ !cancelled() }}
        run: make test-agents
      - name: Lints
        if: ${{ !cancelled() }}
        run: make lint
      - name: Bundle the app, and check its signature
        if: ${{ !cancelled() }}
        run: |
          src-tauri/packaging/bundle debug
          codesign --verify --deep --strict target/debug/bundle/macos/Sayso.app

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # .ci/run installs actionlint with it.
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup update stable
      - run: .ci/run
        shell: bash -el {0}

  # The other systems that a release has binaries for.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-latest, tests: --tests }
          # The other suites use a POSIX shell, and file names that Windows forbids.
          - { runner: windows-latest, tests: --lib }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: cargo test --locked --no-run
      - run: cargo run --locked -- demo
      - run: cargo test --locked --no-fail-fast ${{ matrix.tests }}

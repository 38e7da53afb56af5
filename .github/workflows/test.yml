name: test

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy && rustup default 1.95
      - if: runner.os == 'Linux'
        run: .ci/run
      # The skipped tests are slow, or need GDAL, the glTF validator, GNU Parallel or an X server.
      - if: runner.os != 'Linux'
        run: |
          cargo test --locked -- --skip ::slow_ --skip formats:: --skip levels::files --skip planet::export --skip large::farm --skip editor::window
          cargo test --locked --lib formats::
      - run: cargo package --locked

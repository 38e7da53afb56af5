name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # Its C library is as old as any that Blender runs on.
          - { system: ubuntu-latest, container: "quay.io/pypa/manylinux_2_28_x86_64", python: python3.11 }
          - { system: macos-latest, python: python }
          # Linked statically, the programs need no Visual C++ runtime to be installed.
          - { system: windows-latest, python: python, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      PYTHON: ${{ matrix.python }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: "1.95"
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: |
          "$PYTHON" -m pip install maturin
          scripts/release
      - run: |
          "$PYTHON" -m pip install dist/*.whl
          "$PYTHON" -c 'import cuesta; cuesta.Graph.load("graphs/level.ron").check()'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          cat ./*.sha256 >SHA256SUMS
          rm ./*.sha256
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --notes "CHANGELOG.md says what is new." ./*
        env:
          GH_TOKEN: ${{ github.token }}

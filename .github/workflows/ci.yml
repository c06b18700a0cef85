name: CI

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  MAZE_BACKEND: native  # a missing Rust core is an error, when installing and when importing

jobs:
  checks:
    name: Every check, on Debian
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container: &debian
      image: rust:1-bookworm
      options: --init  # the tests expect orphaned processes to be reaped
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: apt-get update -qq && apt-get install -qq python3-dev python3-venv
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  source:
    name: From source, on ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    steps:
      - &keep-line-endings
        run: git config --global core.autocrlf false  # the tests compare bytes
      - uses: actions/checkout@v5
      - &python
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python tools/check_install.py native .
      - run: python tools/check_install.py python . --without-rust
      - run: python -m pip install ".[test]"
      # Without CI, a test that needs TeX or a browser is skipped. The job above runs those.
      - run: env -u CI python -m pytest --numprocesses auto --dist worksteal

  release:
    name: Build the release
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container: *debian
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      # The container's user does not own the checkout, which the script clones.
      - run: git config --global --add safe.directory '*'
      - run: tools/release dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  wheels:
    name: The release's wheel, on ${{ matrix.system }}
    needs: release
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-24.04, wheel: "manylinux*_x86_64" }
          - { system: ubuntu-24.04-arm, wheel: "manylinux*_aarch64" }
          - { system: macos-15, wheel: "macosx*_arm64" }
          - { system: macos-15-intel, wheel: "macosx*_x86_64" }
          - { system: windows-2025, wheel: win_amd64 }
    steps:
      - *keep-line-endings
      - uses: actions/checkout@v5
      - *python
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: python tools/check_install.py native dist/*${{ matrix.wheel }}.whl

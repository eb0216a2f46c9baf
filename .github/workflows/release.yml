# A tag such as v0.1.0 makes a draft release, with a binary and a wheel for each platform. A manual run only builds them.
name: Release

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
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: stillso${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the binary
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable build --release --locked --bin stillso --target-dir "$RUNNER_TEMP/binary"
          mkdir dist package
          cp "$RUNNER_TEMP/binary/release/$BINARY" LICENSE package
          tar -czf "dist/stillso-$TARGET.tar.gz" -C package "$BINARY" LICENSE
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$("package/$BINARY" --version)" = "stillso ${GITHUB_REF_NAME#v}"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          args: --release --out dist
      - name: Run both outside the checkout
        env:
          STILLSO_HOME: ${{ runner.temp }}/home
        run: |
          python -m pip install --no-index dist/*.whl
          cp "package/$BINARY" "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"
          "./$BINARY" remember "We use Redux for state management."
          python -c "import stillso; stillso.Memory().remember('We switched from Redux to Zustand.')"
          stillso recall "what do we use for state?" > answer.txt
          grep Zustand answer.txt
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum stillso-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes stillso-* SHA256SUMS

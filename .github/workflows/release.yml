# For a version tag: builds the wheels and archives, and attaches them to a draft release.
# Started by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pip install maturin==1.17.0 ziglang==0.17.1
      - run: .ci/package ${{ matrix.target }}
      - run: .ci/try-wheel dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  windows-references:
    runs-on: windows-2025
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked --no-default-features
        env:
          # The programs then start without Visual C++'s runtime library.
          RUSTFLAGS: -C target-feature=+crt-static
      - run: echo pepper | target/release/boggle 3 3 EPIPROUST | grep -x 'pepper. 4'
      - run: 7z a dist/gridmark-references-x86_64-pc-windows-msvc.zip ./target/release/*.exe README.md LICENSE-*
      - uses: actions/upload-artifact@v4
        with:
          name: windows-references
          path: dist/
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [wheel, windows-references]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that the tag is the package's version
        run: ls "gridmark-${GITHUB_REF_NAME#v}-"*.whl
      - run: sha256sum -- * >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag -- *
        env:
          GH_TOKEN: ${{ github.token }}

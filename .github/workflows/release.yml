# For a tag such as v1.2.3: tests, packs an archive for each system, tries it there, and publishes the archives and the site.
# Run by hand, it does all but publish. Only jobs that run none of the project's code can write.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: The tag names the workspace's version
        if: github.event_name == 'push'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

  test:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        task: [test, test --windows]
    runs-on: ubuntu-latest
    # The expected results are those of Debian 12's drivers, and the set-up uses its packages' names.
    container:
      image: rust:1-bookworm
      # Tests wait for orphaned processes to end, which takes an init that reaps them.
      options: --init --shm-size 2g
    env:
      RDSCOPE_DIST_PAGE: 1
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Debian 12's is too old for the MCP client.
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # The set-up gets its lavapipe with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Firefox refuses to run as root in a home that another user owns, as a container's does.
      - run: chown root "$HOME"
      - run: cargo xtask ${{ matrix.task }}

  pack:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs the glibc that it was linked with, or a later one. This has 2.28.
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-latest, container: quay.io/pypa/manylinux_2_28_x86_64 }
          # It is built as the one that the tests run under Wine is.
          - { target: x86_64-pc-windows-gnu, runner: ubuntu-latest, container: "rust:1-bookworm" }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Rust
        run: |
          if command -v rustup; then
            rustup toolchain install stable --profile minimal --no-self-update
            rustup default stable
          else
            curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --profile minimal --no-modify-path
            echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
          fi
      - run: cargo xtask dist --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.target }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
            target/dist/*.sha256
          if-no-files-found: error

  # The runners have no GPU, and the tests' set-up is Linux's. This is what needs neither.
  try:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-latest }
          - { target: x86_64-pc-windows-gnu, runner: windows-latest }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: archive-${{ matrix.target }}
          path: archive
      - run: .ci/try-archive archive/*.sha256

  publish:
    if: github.event_name == 'push'
    needs: [test, try]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: archive-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$IS_PRERELEASE" rdscope-*

  site:
    if: ${{ !contains(github.ref_name, '-') }}
    needs: publish
    uses: ./.github/workflows/pages.yml
    permissions:
      contents: read
      id-token: write
      pages: write

# Tests and packages every push. A tag such as v0.1.0 also drafts a release with the zips.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  RUSTUP_TOOLCHAIN: "1.95.0"
  # The version that xtask fetches, in rust/xtask/src/godot/download.rs.
  GODOT_VERSION: "4.6.3"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - name: Install a screen, software renderers and the export template
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb mesa-vulkan-drivers libgl1-mesa-dri libgl1 \
            libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2
          release="$GODOT_VERSION-stable"
          curl --fail --location --output "$RUNNER_TEMP/templates.zip" \
            "https://github.com/godotengine/godot/releases/download/$release/Godot_v${release}_export_templates.tpz"
          templates="$HOME/.local/share/godot/export_templates/$GODOT_VERSION.stable"
          mkdir -p "$templates"
          unzip -j "$RUNNER_TEMP/templates.zip" templates/linux_release.x86_64 -d "$templates"
          rm "$RUNNER_TEMP/templates.zip"
      - name: Lint and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test without a renderer
        if: runner.os != 'Linux'
        run: cargo xtask test
        env:
          BACKROADS_NO_SCREEN: "1"

  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A library needs a glibc about as new as its builder's, so the builder is old.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      LIBRARY_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$LIBRARY_TARGET"
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.target }}
      - run: cargo xtask package --target "$LIBRARY_TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.target }}
          path: target/package/libraries
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          merge-multiple: true
          path: target/prebuilt
      - run: cargo xtask package --prebuilt target/prebuilt
      - uses: actions/upload-artifact@v4
        with:
          name: zips
          path: target/package/*.zip
          if-no-files-found: error

  # The tests above use a quick build. This loads the libraries that users get.
  install:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v5
        with:
          name: zips
          path: target/zips
      - run: cargo xtask test empty_project
        env:
          BACKROADS_ZIPS_DIR: target/zips
          BACKROADS_NO_SCREEN: "1"

  release:
    if: github.ref_type == 'tag'
    needs: [test, install]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: zips
      # The zips are named for Cargo.toml's version, so a tag that differs fails here.
      - name: Draft the release
        run: |
          version="${GITHUB_REF_NAME#v}"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes \
            --title "Backroads $version" "backroads-$version.zip" "backroads-demo-$version.zip"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

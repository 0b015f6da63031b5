name: Release

# A tag such as v0.2.0 builds every package and drafts a release, which a maintainer then publishes.
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  notes:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Check the tag against Cargo.toml and CHANGELOG.md
        run: .ci/release-notes "$GITHUB_REF_NAME" >notes.md
      - uses: actions/upload-artifact@v4
        with:
          name: notes
          path: notes.md

  linux:
    needs: notes
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # A binary needs a glibc as new as the one that it was linked with, so this is older than the runner.
    container: debian:12
    timeout-minutes: 120
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git make
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Rust
        run: curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --profile minimal --default-toolchain 1.95
      - run: make package
      - name: Gather the packages, and fail if one was skipped
        working-directory: target/release/bundle
        run: mkdir all && cp deb/*.deb rpm/*.rpm appimage/*.AppImage command/*.deb command/*.tar.gz all/
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: target/release/bundle/all/*

  macos:
    needs: notes
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: make package
      - name: Check the app's signature, and which binary it starts
        working-directory: target/release/bundle/macos
        run: |
          codesign --verify --deep --strict Sayso.app
          test "$(plutil -extract CFBundleExecutable raw Sayso.app/Contents/Info.plist)" = sayso-app
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: target/release/bundle/dmg/*.dmg
          if-no-files-found: error

  draft:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: notes
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true
          path: packages
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          (cd packages && sha256sum -- *) >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "Sayso ${GITHUB_REF_NAME#v}" \
            --notes-file notes.md packages/* SHA256SUMS

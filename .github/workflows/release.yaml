# A tag such as v0.2.0 pushes the images, and drafts a release with the wheels and the .deb.
# A run by hand only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-24.04
    # The images are of this release too, and its C library decides the server wheel's tag.
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: scripts/package
      - name: Check the tag against the version
        if: github.event_name == 'push'
        run: test "$(build/bin/ocula-server --version)" = "ocula-server ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v5
        with:
          name: packages
          path: build/packages
          if-no-files-found: error

  first-run:
    needs: packages
    runs-on: ubuntu-24.04
    container: ${{ matrix.system }}
    timeout-minutes: 20
    strategy:
      matrix:
        system: ["debian:12", "ubuntu:24.04"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: {name: packages, path: packages}
      - name: Use the wheels with only PoCL and Python
        env: {DEBIAN_FRONTEND: noninteractive}
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends ca-certificates pocl-opencl-icd python3-venv
          python3 -m venv /tmp/venv
          /tmp/venv/bin/pip install packages/*.whl
          /tmp/venv/bin/python tests/wheel/first_run.py

  images:
    needs: first-run
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
    strategy:
      fail-fast: false
      matrix:
        target: [cpu, nvidia, intel, amd]
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: {name: packages, path: packages}
      - name: Build
        run: |
          docker build --file deploy/docker/Dockerfile --build-context package=packages \
            --target "$TARGET" --tag ocula .
          docker run --rm --read-only --cap-drop ALL ocula --version
      - name: Push
        if: github.event_name == 'push'
        env:
          TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$TARGET
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker tag ocula "$image"
          docker push "$image"

  release:
    if: github.event_name == 'push'
    needs: first-run
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: {name: packages, path: packages}
      - env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes packages/*

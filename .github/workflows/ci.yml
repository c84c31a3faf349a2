name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Debian, because Ubuntu's Chromium is a snap.
    container:
      image: node:20-bookworm
      # Firefox and WebKitGTK play in network namespaces, which a plain container may not make.
      options: --init --shm-size=1g --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # Tests play against the released commits.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  # With changesets pending, this opens a pull request of new versions. Merging that publishes them.
  release:
    if: github.event_name == 'push'
    needs: checks
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: release
    permissions:
      contents: write
      pull-requests: write
      # For npm's trusted publishing, which knows this workflow by its file's name.
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: pnpm/action-setup@v4
      - uses: actions/setup-node@v4
        with:
          # pnpm 10 publishes through npm, which must be 11.5.1 or later, as it is with Node 24.
          node-version: 24
      - run: pnpm install --frozen-lockfile
      - uses: changesets/action@v1
        with:
          version: pnpm changeset version
          publish: pnpm run release
          title: Release the pending changes
          commit: Release the pending changes
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}

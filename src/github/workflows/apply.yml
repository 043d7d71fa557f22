# Publishes what was merged.
name: byline apply

on:
  push:
    branches: [$BRANCH]

permissions: {}

# One run at a time, and none is cut off while it writes.
concurrency:
  group: byline-apply
  cancel-in-progress: false

jobs:
  apply:
    runs-on: ubuntu-latest
    permissions:
      contents: write # the snapshots, on the ledger's branch
      pull-requests: write # the addresses, in the merged pull request's comment
    steps:
      - uses: actions/checkout@v7
      - uses: $ACTION
        with:
          mode: apply
          working-directory: $DIRECTORY
          api-key: ${{ secrets.DEVTO_API_KEY }}

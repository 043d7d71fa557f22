# Brings edits made on DEV back as a pull request.
name: byline pull

on:
  # In a public repository, GitHub turns this off after 60 days without activity.
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: byline-pull
  cancel-in-progress: false

jobs:
  pull:
    runs-on: ubuntu-latest
    permissions:
      contents: write # the pull request's branch
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: $BRANCH
      - uses: $ACTION
        with:
          mode: pull
          working-directory: $DIRECTORY
          api-key: ${{ secrets.DEVTO_API_KEY }}
          # In a private repository, `true` brings in edits to drafts too.
          drafts: false

# Marks problems on their lines, and keeps the plan in one comment. Attaches the pages as DEV would show them.
name: byline plan

on: pull_request

permissions: {}

concurrency:
  group: byline-plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v7
      - uses: $ACTION
        with:
          mode: plan
          working-directory: $DIRECTORY
          # A fork gets no secrets, and is planned offline.
          api-key: ${{ secrets.DEVTO_API_KEY }}
      - uses: $ACTION
        if: ${{ !cancelled() }}
        with:
          mode: preview
          working-directory: $DIRECTORY

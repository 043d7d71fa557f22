name: byline
description: Check, preview, plan, apply and pull DEV articles that are kept as markdown files
branding:
  icon: edit-3
  color: gray-dark

inputs:
  mode:
    description: check, preview, plan, apply or pull
    required: true
  api-key:
    description: The DEV API key, or several, one to a line. Without one, `plan` works offline
    default: ""
  github-token:
    description: Posts the comment of `plan` and `apply`, and opens the pull request of `pull`
    default: ${{ github.token }}
  working-directory:
    description: The folder that holds byline.toml or articles/
    default: .
  plan-file:
    description: Where `plan` saves its plan, and which plan `apply` runs instead of making one
    default: ""
  allow-bulk:
    description: Allow creating, publishing or unpublishing more than 10 articles
    default: "false"
  drafts:
    description: Let `pull` bring in edits to drafts and scheduled posts. For private repositories
    default: "false"

outputs:
  changes:
    description: After `plan`, `true` if there is something to write, and otherwise `false`
    value: ${{ steps.run.outputs.changes }}

# Inputs reach the shell through the environment only.
runs:
  using: composite
  steps:
    - id: install
      name: Install byline
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - id: run
      name: Run byline
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BYLINE: ${{ steps.install.outputs.binary }}
        DEVTO_API_KEY: ${{ inputs.api-key }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_PLAN_FILE: ${{ inputs.plan-file }}
        INPUT_ALLOW_BULK: ${{ inputs.allow-bulk }}
        INPUT_DRAFTS: ${{ inputs.drafts }}
      # The runner signals only the step's own process when the job is cancelled.
      run: exec "$BYLINE" --format github github -- "$INPUT_MODE"
    - name: Attach the preview
      if: inputs.mode == 'preview'
      uses: actions/upload-artifact@v7
      with:
        name: byline-preview-${{ github.job }}
        path: ${{ runner.temp }}/byline-preview
        overwrite: true
        retention-days: 14

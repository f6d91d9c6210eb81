name: harness lint
description: Checks plans and skills for coding agents, with annotations and a SARIF log
branding:
  icon: check-square
  color: green

inputs:
  paths:
    description: Files and folders to check, one to a line
    default: .
  strict:
    description: Whether anything in a plan that would block a run is an error
    default: "false"
  deny-warnings:
    description: Whether warnings fail the step too
    default: "false"
  sarif-file:
    description: Where to write the SARIF log. By default it goes to the runner's temporary folder
    default: ""
  binary:
    description: A harness that is already installed. By default it is built from the action's own source
    default: ""

outputs:
  sarif-file:
    description: The path of the SARIF log. It is set when there are findings too
    value: ${{ steps.lint.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      shell: bash
      # Away from the project's own `rust-toolchain.toml`.
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/harness"
    # Inputs travel as variables, so that none is ever read as shell.
    - id: lint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/editors/github/lint.sh"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_DENY_WARNINGS: ${{ inputs.deny-warnings }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_BINARY: ${{ inputs.binary }}

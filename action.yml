name: flakecast
description: Installs flakecast on a Linux runner, puts it on the PATH, and runs it

inputs:
  args:
    description: The arguments, such as `scan reports/`. Quotes group words; no shell reads them. Empty only installs
    default: ""
  version:
    description: The tag of the release to install; by default the one that this action is used at
    default: ""
  token:
    description: For downloading the release, and for flakecast as GITHUB_TOKEN
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install flakecast
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        VERSION: ${{ inputs.version }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh" "$REPOSITORY" "${VERSION:-$ACTION_REF}"'
    - name: Run flakecast
      if: inputs.args != ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/run.sh" "$ARGS"'

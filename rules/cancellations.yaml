# Jobs that something else stopped. They say nothing about the code or the runners.
classify:
  - id: superseded
    when: {message: '^Cancell?ing since a higher priority waiting request for .+ exists\.?$'}
    cause: superseded
    weight: 5000
    reason: a newer run replaced it
  - id: fail-fast
    when:
      message:
        - '^The strategy configuration was cancell?ed because ".+" failed\.?$'
        - '^The job was cancell?ed because ".+" failed\.?$'
    cause: collateral
    weight: 5000
    reason: another job of its matrix failed first
  - id: cancelled-by
    when: {message: '^The run was cancell?ed by @(?P<login>[^\s.]+)\.?$'}
    cause: cancelled
    weight: 5000
    reason: '{login} cancelled the run'

tests:
  - each:
      - {outcome: cancelled, message: 'Canceling since a higher priority waiting request for CI: a/b-refs/pull/7 exists'}
      - "Canceling since a higher priority waiting request for 'ci-7' exists\nThe operation was canceled."
    expect: [{id: superseded, cause: superseded}]
  - each:
      - The strategy configuration was canceled because "test._22" failed
      - The job was canceled because "linux_3_12" failed.
    expect: [{id: fail-fast, cause: collateral}]
  - each: ['The run was canceled by @github-actions[bot].']
    expect: [{id: cancelled-by, reason: 'github-actions[bot] cancelled the run'}]
  - name: text that does not say who cancelled
    each: [The run was canceled by the operator., {outcome: cancelled, message: The run was canceled.}]
    expect: []

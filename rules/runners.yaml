# Runners that died, or never came. GitHub itself writes these annotations, so they are taken as certain.
# A rule whose id starts with no-runner also says that the job never had a runner.
classify:
  - id: runner-lost
    when:
      message:
        - '^The (self-hosted|hosted) runner(: .+)? lost communication with the server'
        - '^The hosted runner encountered an error while running your job\.'
    cause: infra
    weight: 10000
    reason: the runner lost contact with the server
  - id: runner-taken-away
    when:
      message:
        - '^Received request to deprovision: '
        - '^AWS interrupted the EC2 Spot instance running this job'
    cause: infra
    weight: 10000
    reason: the machine was taken away in the middle of the job
  - id: runner-shut-down
    when: {message: '^The runner has received a shutdown signal'}
    cause: infra
    weight: 10000
    reason: the runner was shut down
  - id: service-error
    when: {message: '^GitHub Actions has encountered an internal error when running your job'}
    cause: infra
    weight: 10000
    reason: GitHub Actions had an internal error
  - id: no-runner-acquired
    when: {message: '^The job was not acquired by Runner of type \S+ even after multiple attempts'}
    cause: infra
    weight: 10000
    reason: no runner took the job
  - id: no-runner-online
    when:
      message:
        - '^The job has exceeded the maximum execution time while awaiting a runner'
        - '^This request was automatically failed because there were no enabled runners online'
    cause: infra
    weight: 10000
    reason: no runner came online before the job expired
  - id: no-runner-with-labels
    when: {message: '^No runner matching the specified labels was found'}
    cause: infra
    weight: 10000
    reason: no runner has the labels that the job asks for

alerts:
  - id: stuck-runner
    when: {message: '^Runner (?P<runner>.+) did not respond to a cancell?ation request'}
    group_by: [runner]
    window: 7d
    severity: info
    title: Runner {runner} did not answer a cancellation
    advice: Check that it is not still busy with the cancelled job, and restart it if it is.

tests:
  - name: a lost runner, in the old and the new wording
    each:
      - 'The self-hosted runner: box-3 lost communication with the server. Verify the machine is running.'
      - The self-hosted runner lost communication with the server. Verify the machine is running.
      - The hosted runner lost communication with the server.
      - 'The hosted runner: GitHub Actions 7 lost communication with the server.'
      - 'The hosted runner encountered an error while running your job. (Error Type: Disconnect).'
      - "Process completed with exit code 1.\nThe hosted runner lost communication with the server"
    expect: [{id: runner-lost, cause: infra}]
  - name: a machine that is taken away is no cancellation
    each:
      - 'Received request to deprovision: The request was cancelled by the remote provider.'
      - AWS interrupted the EC2 Spot instance running this job.
    expect: [runner-taken-away]
  - each:
      - "The runner has received a shutdown signal. This can happen when the runner service is stopped, or a \
        manually started runner is canceled.\nThe operation was canceled."
      - '2026-03-02T10:00:00.1234567Z ##[error]The runner has received a shutdown signal.'
    expect: [runner-shut-down]
  - each: [GitHub Actions has encountered an internal error when running your job.]
    expect: [service-error]
  - each:
      - The job was not acquired by Runner of type hosted even after multiple attempts
      - The job was not acquired by Runner of type self-hosted even after multiple attempts
    expect: [no-runner-acquired]
  - name: expiry in the queue, which starts like a time-out
    each:
      - {outcome: cancelled, message: The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s}
      - This request was automatically failed because there were no enabled runners online to process the request
        for more than 1 days.
    expect: [no-runner-online]
  - each: ['No runner matching the specified labels was found: gpu, linux']
    expect: [no-runner-with-labels]
  - name: the same words in a test, inside a line, or on a green job
    each:
      - tests: [{name: test_reconnect, message: The hosted runner lost communication with the server.}]
      - 'AssertionError: expected "The runner has received a shutdown signal"'
      - {outcome: pass, message: The hosted runner lost communication with the server.}
    expect: []
  - name: a stuck runner is named from the message
    given:
      - {outcome: cancelled, message: 'Runner box-3 did not respond to a cancelation request with 00:05:00.'}
    expect: [{id: stuck-runner, title: Runner box-3 did not answer a cancellation, severity: info, status: open}]
  - given: [{outcome: cancelled, message: Runner box-3 did not respond to a cancelation request}]
    after: 8d
    expect: [{id: stuck-runner, status: resolved}]

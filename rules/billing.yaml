# The account is out of money or quota. It looks like an outage, but only the account's owner can end it.
classify:
  - id: billing-blocked
    when:
      message:
        - '^The job was not started because recent account payments have failed'
        - '^The job was not started because your account is locked due to a billing issue'
        - '^The job was not started because an Actions budget is preventing further use'
    cause: infra
    weight: 10000
    reason: a billing problem kept the job from starting
  - id: billing-storage-quota
    when: {message: '^Failed to CreateArtifact: Artifact storage quota has been hit'}
    cause: infra
    weight: 10000
    reason: the account's storage for artifacts is full

tests:
  - each:
      - The job was not started because recent account payments have failed or your spending limit needs to be
        increased. Please check the 'Billing & plans' section in your settings
      - The job was not started because your account is locked due to a billing issue.
      - The job was not started because an Actions budget is preventing further use.
    expect: [billing-blocked]
  - each: ['Failed to CreateArtifact: Artifact storage quota has been hit. Unable to upload any new artifacts.']
    expect: [billing-storage-quota]
  - name: an application's own billing
    each: ['PaymentError: your account is locked due to a billing issue', {step: Test billing}]
    expect: []

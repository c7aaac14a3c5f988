# Steps that prepare a job mostly fail for reasons outside the change. Not always: a change can break its own install.
classify:
  - id: set-up-step
    when:
      outcome: fail
      step:
        - '(?i)^\W*(set[ -]?up|install(ing)?|check(ing)?[ -]?out|clone|download|fetch|pull|restore|cache|log[ -]?in)\b'
        - '(?i)^(initiali[sz]e containers|configure .*credentials|authenticate\b|docker (login|pull)\b)'
        - '(?i)^Run [\w.-]+/[\w./-]*(checkout|setup|cache|download-artifact|login)[\w./-]*@'
        - '(?i)^Run (sudo )?(apt(-get)? (update|install)|(pip3?|brew|conda|npm|yarn|pnpm) install|npm ci)\b'
    except:
      - step: '(?i)(\band|&&?|,) (run |\w+ )?(build|compile|test|lint|check)|[ _-](tests?|checks?)$|^pull request'
      - has: test
    cause: infra
    weight: 4
    reason: the set-up step "{step}" failed

tests:
  - each:
      - {step: Set up job}
      - {step: Setup Python 3.12}
      - {step: Initialize containers}
      - {step: Checkout}
      - {step: Install test dependencies}
      - {step: Download artifacts}
      - {step: Restore cache}
      - {step: Log in to the registry}
      - {step: Run actions/checkout@v4}
      - {step: Run actions/setup-node@v4}
      - {step: Run npm ci}
    expect: [{id: set-up-step, cause: infra}]
  - name: steps that do the job's own work
    each:
      - {step: Run tests}
      - {step: Build}
      - {step: Check formatting}
      - {step: Install and test}
      - {step: Checkout flow tests}
      - {step: Pull request title}
      - {step: Run npm ci && npm test}
      - {step: Test installer}
      - {step: Set up job, outcome: cancelled}
    expect: []

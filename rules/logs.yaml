# How the GitHub source reads the log of a failed job. Lines are tried without their time stamps and colours.
logs:
  # Among the last lines of the failed step, those worth keeping as its message.
  telling: '(?i)\b(error|err!|fatal|fail(ed|ure)?|denied|refused|timed out|panic|killed|toomanyrequests|no space)\b|Error\b|^E: |^curl: \('

  # A failing test gets the name that its report would give it. `name` is a template over the groups of `line`, and a
  # group called `message` is its failure. `report` is what makes the runner write a report.
  runners:
    - id: pytest
      line: '^(?:FAILED|ERROR) (?P<test>\S+\.py::[^\s\[]+(?:\[.*?\])?)(?: - (?P<message>.*))?$'
      report: pytest --junitxml=reports/junit.xml
    - id: GoogleTest
      line: '^(?:\d+: )?\[  FAILED  \] (?P<test>[\w/]+\.[\w/]+)'
      report: 'GTEST_OUTPUT=xml:reports/'
    - id: CTest
      line: '^\s+\d+ - (?P<test>.+?) \((?P<message>Failed|Timeout|Not Run|SEGFAULT|ILLEGAL|NUMERICAL|BAD_COMMAND|OTHER_FAULT|(?:Subprocess|Child) \w+)\)'
      report: ctest --output-junit reports/junit.xml
    - id: go test
      line: '^\s*--- FAIL: (?P<test>\S+) \('
      # A later line that completes the names found since the last such line.
      closing: '^FAIL\s+(?P<package>\S+)\s'
      name: '{package}.{test}'
      report: go test -json ./... > reports/go-test.json
    - id: Jest
      line: '^  ● (?P<test>.+)$'
      except: '^  ● (Console|Test suite failed to run|Validation (Error|Warning):?|Deprecation Warning:?)$'
      separator: ' › '
      report: jest --reporters=default --reporters=jest-junit
    - id: cargo
      line: '^(?:test (?P<test>.+?) \.\.\. FAILED|\s+FAIL \[[\s\d.]+s\] (?:\([\s\d/]+\) )?\S+ (?P<nextest>\S+))$'
      name: '{test}{nextest}'
      report: cargo nextest run, with junit.path set in its profile
    - id: Maven
      line: '^\[ERROR\] (?:(?P<method>[\w\[\]]+)\((?P<class>[a-z][\w.$]+\.[\w$]+)\)|(?P<owner>[\w.$]+)\.(?P<case>\w+\S*?(?:\(.*\)\S*)?))\s+(?:-- )?Time elapsed:.*<<< (?:FAILURE|ERROR)!$'
      name: '{class}{owner}.{method}{case}'
      report: mvn test, which writes target/surefire-reports/

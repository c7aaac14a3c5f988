# How test runners name failed and retried tests in a log. A test gets the name that its report would give it.
#
#   line, except       names a failed test; names none after all. The group `message` is its failure. A group `flaky`
#                      that matches means that it then passed, and `ignored` that it does not count
#   retried, passed    names a failed try that will be repeated; names a pass, which makes an earlier failure a flake
#   finished           the runner's summary. Tests that were only `retried` have then passed, unless its group `failed`
#                      counts more tests than `line` named
#   summary, retrying  after it a pass is of another build, and no retry; after it a pass is a retry again
#   opening, closing   an earlier line, or a later one, whose groups complete the names. Without it they do not count
#   name, variant      templates over the groups; by default {test}, and nothing
#   separator          text in the groups that is replaced by `joiner`, or else a space; only in the group
#                      `separator_in`, if that is given
#   section            the start of a test's output, with the end of its name in the group `test`. With no groups, it
#                      only ends the section before it
#   message, more      the first line in a section that is the failure; up to five that continue that
#   replaces           a runner whose tests are dropped if this one finds any
#   report             how to make it write a report, for the note that suggests that
logs:
  runners:
    # No `passed`: under tox, a pass with the next Python is not a retry.
    - id: pytest
      report: pytest --junitxml=reports/junit.xml
      line:
        - '^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?(?:FAILED|ERROR) (?P<test>\S+\.py::[^\s\[]+(?:\[.*?\])?)(?: - (?P<message>.*))?$'
        - '^(?P<test>\S+\.py::[^\s\[]+(?:\[.*\])?)(?: <- \S+)? (?:FAILED|ERROR)(?: +\[[ \d%/]+\])?$'
      retried:
        - '^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?RERUN (?P<test>\S+\.py::[^\s\[]+(?:\[.*\])?)$'
        - '^(?P<test>\S+\.py::[^\s\[]+(?:\[.*\])?)(?: <- \S+)? RERUN(?: +\[[ \d%/]+\])?$'
      finished:
        - '^(?:=+ )?(?P<failed>\d+) failed, .*\d+ rerun in \d'
        - '^(?:=+ )?(?:\d+ (?:passed|skipped|deselected|xfailed|xpassed|warnings?), )*(?:(?P<failed>\d+) errors?, )?\d+ rerun in \d'
      section:
        - '^_+ (?:ERROR at \w+ of )?(?P<test>[^\s_].*?) _+$'
        - '^=+ .* =+$'
      message: '^E +(?P<message>\S.*)'
      more: '^E +(?P<message>\S.*)'

    # A file that cannot be imported.
    - id: pytest collection
      report: pytest --junitxml=reports/junit.xml
      line: '^_+ ERROR collecting (?P<test>\S+)\.py _+$'
      separator: /
      joiner: .
      message: '^E +(?P<message>\S.*)'

    - id: unittest
      report: python -m xmlrunner -o reports
      line:
        # From Python 3.11 the brackets hold the method too.
        - '^(?:FAIL|ERROR)(?: \[[\d.]+s\])?: \w+ \((?P<class>[\w.]+\.[A-Z_]\w*)\.(?P<method>test\w*|runTest)\)(?P<subtest> [(\[].*)?$'
        - '^(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (?P<method>(?:test|runTest|setUp|tearDown)\w*) \((?P<class>[\w.]+)\)(?P<subtest> [(\[].*)?$'
      name: '{class}.{method}{subtest}'
      section: '^Ran \d+ tests? in '
      message: '^(?:[\w.]*(?:Error|Exception|Exit)|(?:\w+\.)+\w+)(?:: .*)?$'

    - id: GoogleTest
      report: 'GTEST_OUTPUT=xml:reports/'
      # The group `test` is empty because the lines that follow are not this test's.
      line: '^\[  FAILED  \] (?P<case>[\w/]+\.[\w/]+)(?P<test>)'
      passed: '^\[       OK \] (?P<case>[\w/]+\.[\w/]+)'
      summary: '^ ?\d+ FAILED TESTS?$'
      retrying: ['^Repeating all tests ', '^ +Start +\d+: ']  # the second is CTest's
      name: '{case}'
      section: '^\[ RUN      \] (?P<test>\S+)'
      message: &googletest_message
        '^(?:\S+: error: )?(?P<message>(?:Expected(?::| equality)|Value of:|Failed$|C\+\+ exception|Unknown C\+\+|The difference between|Death test:|Actual function call|Unexpected mock|Mock function).*)'
      more: &googletest_more '^(?:[^\[\d]|\d+[^\d/]|\d+$)'

    - id: CTest
      report: ctest --output-junit reports/junit.xml
      line:
        - '^\s+\d+ - (?P<test>.+?) \((?P<message>Failed|Timeout|Not Run|SEGFAULT|ILLEGAL|NUMERICAL|BAD_COMMAND|OTHER_FAULT|(?:Subprocess|Child) \w+|Exit code 0x\w+)\)'
        - '^ *(?:\d+/\d+ +)?Test +#\d+: (?P<test>.+?) \.*\*\*\*(?P<message>Failed|Timeout|Exception: [A-Za-z]+)'
        - '^ *(?:\d+/\d+ +)?Test +#\d+: (?P<test>.+?) \.+(?P<message>(?:Subprocess|Child) \w+)\*\*\*'
      passed: '^ *(?:\d+/\d+ +)?Test +#\d+: (?P<test>.+?) \.* +Passed +[\d.]+ sec$'
      summary: '^\d+% tests passed, '
      section:
        - '^ +Start +\d+: (?P<test>.+)$'
        - '^(?:\d+% tests passed, |Errors while running CTest$)'
      message:
        - *googletest_message
        - '^(?P<message>.*(?:Assertion .* failed|ERROR: \w+Sanitizer|: FAILED:$|terminate called ).*)'
      more: *googletest_more

    - id: go test
      report: go test -json ./... > reports/go-test.json
      line: '^\s*--- FAIL: (?P<test>\S+) \('
      passed: '^\s*--- PASS: (?P<test>\S+) \('
      closing: '^FAIL\s+(?P<package>\S+)\s+(?:[\d.]+s$|\[)'
      name: '{package}.{test}'
      section: '^=== (?:RUN|CONT|NAME) +(?P<test>\S+)$'
      message: &go_message
        - '^\s+[\w.-]+\.go:\d+: (?P<message>.+)'
        - '^\s+Error: *\t\s*(?P<message>.+)'  # testify
        - '^panic: '
      more: &go_more '^\s+(?:expected|actual|got|want|Messages) *:'

    # It leaves the module out of a package's name, so these names are shorter than the report's.
    - id: gotestsum
      report: gotestsum --jsonfile reports/go-test.json
      replaces: go test  # whose lines it mixes, where packages run at the same time
      line: '^=== FAIL: (?:\. )?(?P<test>(?:\S+ )?\S+) \(re-run \d+\) \([\d.]+s\)$'
      retried: '^=== FAIL: (?:\. )?(?P<test>(?:\S+ )?\S+) \([\d.]+s\)$'
      finished: '^DONE \d+ runs, '
      separator: ' '
      joiner: .
      message: *go_message
      more: *go_more

    - id: Jest
      report: jest --reporters=default --reporters=jest-junit
      line: '^  ● (?P<test>\S.*)$'
      except: '^  ● (?:Console|Test suite failed to run|Validation (?:Error|Warning):?|Deprecation Warning:?|process\.exit called with .*)$'
      retried: '^ ?LOGGING RETRY ERRORS +(?P<test>.+)$'
      finished: '^Tests: +(?:(?P<failed>\d+) failed, )?.*\d+ total$'
      separator: ' › '
      message: '^    (?P<message>\S.*)'
      more: '^    (?:Expected|Received)\b'

    # A project's name is between bars, or between spaces if the output has colours.
    - id: Vitest
      report: vitest run --reporter=default --reporter=junit --outputFile=reports/junit.xml
      line:
        - '^ FAIL  (?:\|[^|]+\| +| \S.*?  )?(?P<test>\S+\.\w+ > .+)$'
        - '^ FAIL  (?:\|[^|]+\| +| \S.*?  )?(?P<test>\S+\.\w+) \[ \S+ \]$'
        - '^ ✓ (?:\|[^|]+\| +| \S.*?  )?(?P<test>\S+\.\w+ > .+?)(?: \d+ms)? \((?P<flaky>retry) x\d+\)'
      section: '^⎯{3}'
      message: '^\w*(?:Error|Exception)\b'

    # The console gives a file from the configuration's folder, and the report gives it from testDir. With projects,
    # testDir is taken to be tests or e2e, as in a new configuration.
    - id: Playwright
      report: PLAYWRIGHT_JUNIT_OUTPUT_FILE=reports/junit.xml playwright test --reporter=dot,junit
      opening: '^  \d+ (?:failed|(?P<flaky>flaky)|(?P<ignored>interrupted))$'
      line: '^    (?:\[(?P<project>[^\]]+)\] › (?:(?:tests|e2e)[/\\])?)?(?P<file>\S+):\d+:\d+ › (?P<test>.+?)(?: [─=]+)?$'
      name: '{file} › {test}'
      variant: '{project}'
      section: '^  \d+\) (?:\[[^\]]+\] › )?\S+:\d+:\d+ › (?P<test>.+?)(?: [─=]+)?$'
      message: '^    (?P<message>(?:\w*Error:|Test timeout of ).*)'
      more: '^    (?:Locator|Expected|Received|Timeout|Error)[\w ]*: '

    # Both cargo test and cargo nextest.
    - id: cargo
      report: cargo nextest run, with junit.path set in its profile
      line:
        - '^test (?P<test>.+?)(?: - should panic)? \.\.\. FAILED$'
        - '^(?P<test>[\w:]+) --- FAILED$'
        - '^ *(?:TRY \d+ )?(?P<message>FAIL|TIMEOUT|TMT|ABORT|ABRT|SEGV|SIG[A-Z]+|LEAK-FAIL) \[[\s\d.]+s\] (?:\([\s\d/]+\) )?[^\s(]+ (?P<test>\S+)$'
      retried: '^ *TRY \d+ (?P<message>FAIL|TMT|ABORT|ABRT|SEGV) \[[\s\d.]+s\] \(─+\) \S+ (?P<test>\S+)$'
      passed: '^ *(?:TRY \d+ PASS|FLAKY \d+/\d+) \[[\s\d.]+s\] (?:\([\s\d/]+\) )?\S+ (?P<test>\S+)$'
      section:
        - '^---- (?P<test>.+) stdout ----$'
        - '^\s*note: run with `RUST_BACKTRACE'
      message:
        - '^\s*thread ''.*'' (?:\(\d+\) )?(?P<message>panicked at .*)'
        - '^\s*Error: '
      more: '^.*[^:]$'

    - id: Maven
      report: mvn test, which writes target/surefire-reports/
      line:
        - '^(?:\[ERROR\] )?(?P<method>[\w$]+(?:\[.*\])?)\((?P<class>[a-z][\w.$]*\.[\w$]+)\)\s+Time elapsed:.*<<< (?:FAILURE|ERROR)!$'
        - '^(?:\[ERROR\] )?(?P<class>[\w.$]+)\.(?P<method>[\w$]+(?:[(\[{].*?)?)\s+(?:-- )?Time elapsed:.*<<< (?:FAILURE|ERROR)!$'
      # The list under "Flakes:".
      passed: '^\[WARNING\] (?P<class>[\w.$]+)\.(?P<method>[\w$]+(?:[(\[{].*?)??)(?:\([a-z][\w.$]*\.[\w$]+\))?$'
      name: '{class}.{method}'
      message: '^(?:[a-z]\w*\.)+[A-Z][\w$]*(?::.*)?$'
      more: '^\s*(?:[Ee]xpect(?:ed|ing)|but)\b'

    # Recent versions print a class without its package, so these names are shorter than the report's.
    - id: Gradle
      report: gradle test, which writes build/test-results/
      line: '^(?P<class>\w[\w.$ -]*?) > (?:.* > )?(?P<method>.+) FAILED$'
      passed: '^(?P<class>\w[\w.$ -]*?) > (?:.* > )?(?P<method>.+) PASSED$'
      summary: '^\d+ tests? completed, '
      name: '{class}.{method}'
      message: '^    (?P<message>(?:[a-z]\w*\.)+[A-Z][\w$]*(?:[: ].*)?)$'

    # rspec-retry gives only a file and a line for a failed try, which is not a test's name.
    - id: RSpec
      report: rspec --format progress --format RspecJunitFormatter --out reports/junit.xml
      line: '^rspec ''?\./(?P<file>\S+)\.rb(?::\d+|\[[\d:]+\])''? # (?P<test>.+)$'
      name: '{file}.{test}'
      separator: /
      separator_in: file
      joiner: .
      section: '^  \d+\) (?P<test>.+)$'
      message: '^ +(?:Failure/Error:|Got \d+ failures?)'
      more: '^ {5,}[^\s#]'

    - id: Bazel
      report: bazel test, which writes test.xml files under bazel-testlogs/
      line: '^//:?(?P<test>\S+) +(?:\([\d/ ]*cached\) +)?(?P<message>FAILED|TIMEOUT|(?P<flaky>FLAKY))(?:, failed)? in \d'
      separator: ':'
      joiner: /
      section:
        - '^=+ Test output for //:?(?P<test>\S+?)(?: \(.*\))?:$'
        - '^(?:={80}|Executed \d+ out of \d+ tests?: .*)$'
      message:
        - *googletest_message
        - '^(?:[\w.]*(?:Error|Exception)|error|panic): '

    # NUnit and MSTest print a method without its class, so their names are shorter than the report's.
    - id: dotnet test
      report: dotnet test --logger trx --results-directory reports
      line: '^  Failed (?P<test>\S.*) \[(?:< )?\d+ (?:ms|s|m|h)(?: \d+ [ms])?\]$'
      message: '^   (?P<message>\S.*)'
      more: '^ *(?:Expected|Actual|But was):'

# The forms that tools give to their errors, and to the lines around them.
# A shape's `kind` is stop, code, error, test, assertion, alarm, frame, echo, warning or fine, and a new shape weighs as
# its kind does. With `fatal: true`, the errors before such a line stay out of the message. There may be 64 shapes.
# `prefix` is what a build tool puts before another tool's line. A `telling` line among the last 12 of the failing step
# always goes into the message. `keep` matches the lines worth keeping from the early part of a very long log.
# The line model has a weight for each shape and each kind, so run `./dev fit` after a change.
logs:
  # Docker's step and time, Compose's service, CTest's number, and the levels of sbt and Maven.
  prefix: '(#\d+ \d+\.\d+( |$)|[\w.-]+ +\| |\d+:( |$)|\[(info|INFO)\] )'
  # pip calls even its last try a warning.
  telling: 'Retrying \(Retry\(total=0,'
  keep: '(?i)error|fail|fatal|panic|exception|denied|killed'

  shapes:
    - id: job-stopped
      kind: stop
      line:
        - '^ERROR: Job failed( \(system failure\): |: (execution took longer|failed to pull|prepare environment))'
        - '^The (runner has received a shutdown signal|action .*has timed out|job .*has exceeded the maximum)'
        - '^(No output has been received in the last|The job exceeded the maximum (time limit|log length))'
        - '^(Build timed out \(after|Timeout has been exceeded$|FATAL: (command execution failed|Remote call on))'
      examples: ['ERROR: Job failed: execution took longer than 1h0m0s seconds', 'Build timed out (after 30 minutes).']

    - id: compiler
      kind: code
      fatal: true
      line:
        - '^(\[(ERROR|error)\] +)?\S+\.\w+(:\d+(:\d+(-\d+)?)?|\(\d+(,\d+)?\)) ?(:| -) ?(fatal )?(error|Error)\b'
        - '^(❌|\[x\]) +\S+:\d+'
        - '^\[(ERROR|error)\] +\S+\.(java|scala|kt):\[?\d+'
        - '^(error(\[E\d+\]| [A-Z]{2}\d{4}):|e: \S+\.kts?:)'
        - '^\S+\.go:\d+:\d+: '
        - '^(CMake Error\b|configure: error: |ERROR: \S+/BUILD(\.bazel)?:\d+|\*\* \(CompileError\))'
        - '^((PHP )?Parse error|SyntaxError|IndentationError): '
      examples: ['src/cart.c:12:3: error: expected a name', 'error[E0308]: mismatched types',
                 'src/Cart.cs(4,1): error CS1002: ; expected', '[ERROR] /src/Cart.java:[3,9] cannot find symbol']
    - id: linker
      kind: code
      fatal: true
      line: 'undefined (reference to|symbol: )|^Undefined symbols for |(multiple definition of|duplicate symbol) |\berror LNK\d|\bld: (cannot find|library not found)'
      examples: ["cart.o: undefined reference to `total'"]
    - id: linter
      kind: code
      fatal: true
      line:
        - '^\d+:\d+ +(error|✖) '
        - '^\S+\.\w+:\d+(:\d+)?: ?([A-Z]{1,4}\d{2,4}\b|[CWEF]: )'
        - '^(would reformat |Would reformat: |Diff in \S+|\[warn\] Code style issues)'
        - '^\S.*\.{5,}Failed$'
      examples: ['12:5  error  total is not defined  no-undef', 'cart.py:3:1: F401 os imported but unused']

    - id: exception
      kind: error
      fatal: true
      line:
        - '^(E +|Caused by: |Uncaught |Exception in thread ".*" |Unhandled exception\. |PHP )?[\w.$:\\]*(Error|Exception|Failure|Fault)( \[\w+\])?(: |$)'
        - '^\*\* \([\w.]+\) '
        - '\([A-Z][\w:]*Error\)$'
      examples: ['KeyError: cart', 'Caused by: java.io.IOException: closed', "cart.rb:3:in `total': no cart (NameError)"]
    - id: crash
      kind: error
      fatal: true
      line:
        - '^(panic: |fatal error: |Fatal Python error: |(PHP )?Fatal error: |terminate called |FATAL ERROR: )'
        - '^thread .* panicked at '
        - '\b(Segmentation fault|core dumped|SIGSEGV|SIGABRT|Bus error|Illegal instruction|Abort trap)\b'
        - '(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: |^WARNING: DATA RACE'
      examples: ['panic: nil map', '==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x1']
    - id: packages
      kind: error
      line:
        - '^npm (ERR!|error) (code E[A-Z\d]{3,}|network |\d{3} |notarget |ERESOLVE |request to )'
        - '^(E: [A-Z]|ERR_PNPM_\w+|error An unexpected error occurred)'
        - '(?i)\b(no matching (distribution|version|package)|could not (find|resolve) (a version|gem|compatible|dependenc|artifact)|unable to locate package|unmet dependencies|requirements could not be resolved|failed to select a version)'
      examples: ['npm error code E503', 'E: Unable to locate package libcart', 'ERROR: No matching distribution found for cart']
    - id: container
      kind: error
      line: '^(docker: )?Error response from daemon|\bfailed to (solve|pull|push)\b|^#\d+ ERROR: |Cannot connect to the Docker daemon|\b(toomanyrequests|manifest unknown|ImagePullBackOff|ErrImagePull)\b'
      examples: ['Error response from daemon: no such image', 'ERROR: failed to solve: base: not found']
    - id: network
      kind: error
      line:
        - '(?i)\b(could not resolve host|temporary failure (resolving|in name)|connection (refused|reset|timed out)|name or service not known|network is unreachable|(could not|unable to|failed to) connect|tls handshake timeout|i/o timeout|certificate (verify failed|has expired))'
        - '\b(ECONNRESET|ECONNREFUSED|ETIMEDOUT|ENOTFOUND|EAI_AGAIN)\b|^curl: \(\d+\)'
        - '(?i)(\bHTTP\S*|status( code)?|error):? \(?[45]\d\d\b|\b[45]\d\d:? (Not Found|Forbidden|Unauthorized|Bad Gateway|Service Unavailable|Too Many Requests|Internal Server|Gateway Time)'
      examples: ['curl: (6) Could not resolve host: example.com', 'wget: server returned error: HTTP/1.1 502 Bad Gateway']
    - id: resources
      kind: error
      line: '(?i)\b(no space left on device|disk quota exceeded|out of memory|cannot allocate memory|OOMKilled|too many open files)\b|\bKilled( |$)'
      examples: ['cp: error writing a.bin: No space left on device']
    - id: shell
      kind: error
      line: '(?i): (command )?not found$|\b(no such file or directory|permission denied|unbound variable|is not recognized as)\b|: line \d+: '
      examples: ['build.sh: line 3: ninja: command not found']
    - id: labelled-error
      kind: error
      line: '^([\w./-]+: )?(error|Error|ERROR|fatal|Fatal|FATAL)( in .*|:.*\w|! .*)'
      examples: ['fatal: not a git repository', 'Error: the cart is empty']

    - id: failed-test
      kind: test
      line:
        - '^(--- FAIL: |(FAIL|FAILED|FAILURE)\b:? +\S|\[  FAILED  \] \D|not ok \d+|● \S.* |[✕✗✘×] |ERROR:? \S+(::| \())'
        - '(\.\.\. ?(FAILED|FAIL|ERROR)|\*\*\* ?(FAILED \*\*\*|Failed.*|Timeout.*)|<<< (FAILURE|ERROR)!.*| FAILED( in [\d.]+s| +\[ *\d+%\])?)$'
        - '(\s(FAIL|FAILED|ERROR)( \([\d.]+ ?m?s\))?|\(FAILED - \d+\)|\[FAIL(ED)?\].*)$|\bfailed (on|at) line \d+'
        - '^(Test Case .* failed \(|Failed test |# +Failed test|(Failure|Error):$|Failing tests:|Failed tests:)'
        - '^(Failed \S+ \[.* m?s\]|rspec \./\S+ # .*|\d+ - .* \((Failed|Timeout|SEGFAULT)\))$'
      examples: ['--- FAIL: TestTotal (0.00s)', 'FAILED test_cart.py::test_total', 'test cart::total ... FAILED']
    - id: failure-heading
      kind: test
      line: '^(_{3,} \S.* _{3,}|---- \S+ stdout ----|\d+\) \S.*|(── |-- )(\d+\. )?(Failure|Error)\b.*|.*\bTest Failed at .*)$'
      examples: ['____ test_total ____', '1) Cart adds up']
    - id: assertion
      kind: assertion
      line:
        - '(?i)\bassert(ion)?\s?(error|failed|failure)|\bassertion\b.*\bfailed\b|\bfailed asserting\b|XCTAssert'
        - '^(E {2,}\S|Failure/Error: |expect\(.*\)\.|\S+:\d+: Failure$)'
      examples: ['AssertionError: 2 != 3', 'E       assert 2 == 3']
    - id: comparison
      kind: assertion
      line: '(?i)^[-+]* ?(expected|received|actual|got|want|left|right|which is)\b[^:]{0,30}(:|$)|\bexpected\b.*\b(but|got|to (be|equal))\b|\bgot\b.*\bwant\b'
      examples: ['Expected: 3', 'cart_test.go:9: got 2, want 3']

    - id: error-word
      kind: alarm
      line: '(?i)(^|[\s\[(:*])(errors?|err!|fatal|exception)([\s\]):!,*]|\.?$)'
      examples: ['[ERROR] the cart is empty']
    - id: failure-word
      kind: alarm
      line: '(?i)(^|[\s\[(:*=])(fail(s|ed|ing|ures?)?|aborted|crashed|timed out)([\s\]):!,.*=]|$)'
      examples: ['the upload failed']
    - id: refusal
      kind: alarm
      line: '(?i)\b(illegal|unrecognized|never|mismatch|too (long|many|large|wide)|cannot|can''t|could not|couldn''t|unable to|not (found|installed|available|defined|allowed|supported|accessible)|does not|doesn''t|no such|is missing|missing \w+|invalid|unexpected|unknown|undefined|denied|must)( |:|\.?$)'
      examples: ['cannot open the cart']
    - id: request
      kind: alarm
      line: '(?i)\b(please|did you (mean|forget))\b'
      examples: ['Please run the formatter']
    - id: place
      kind: alarm
      line: '^\S+\.\w+:\d+(:\d+)?:|^\d+:\d+\s|^--> \S+:\d+'
      examples: ['README.md:12: line too long']
    - id: diff
      kind: alarm
      line: '^(diff --git |@@ .*@@|\+\+\+ \S|--- (a/|Expected))'
      examples: ['+++ b/cart.c']

    - id: stack-frame
      kind: frame
      line: '^(at \S.*[:(]|File ".*", line \d+|from \S+:\d+|#\d+ +(0x|/)|(# )?\S+:\d+:in |\.\.\. \d+ more$|\S+\.go:\d+ \+0x|\d+: +(0x|\w+::))'
      examples: ['at Cart.total(Cart.java:12)', 'File "cart.py", line 3, in total']
    - id: stack-heading
      kind: frame
      line: '(?i)^(traceback \(most recent|stack ?(back)?trace:|goroutine \d+ \[)'
      examples: ['Traceback (most recent call last):']

    - id: exit-status
      kind: echo
      line:
        - '(?i)\b(exit(ed)?( with)?( (code|status))?:? -?[1-9]\d*|non-zero (exit|code)|returned \d exit status)\b'
        - '^(g?make(\[\d+\])?: \*\*\* .*Error \d+|ninja: build stopped.*|FAIL|failures:|rake aborted!|Execution halted)$'
        - '^(\[\w+\] )?(BUILD FAIL(ED|URE)|FAILURE: Build failed|\*\* \w+ FAILED \*\*|FAILED: |> Task \S+ FAILED)'
        - '^(error: (could not compile|aborting due to|test failed, to rerun|test run failed)|Errors while running CTest)'
        - '(recipe for target .* failed|^The command ".*" failed\b.*|^\[error\] Total time: .*|^FAILURES!)$'
        - '^(Finished: |Build step .* marked build as|Your build has been stopped|The operation was canceled)'
      examples: ['Process completed with exit code 1.', 'make: *** [all] Error 2', '[INFO] BUILD FAILURE']
    - id: failure-count
      kind: echo
      line: '(?i)\b[1-9]\d* (tests? |examples? |specs? )?(failed|failing|failures?|errors?|problems?)\b|\b(failures|errors|failed)[:=] ?[1-9]'
      examples: ['1 failed, 41 passed in 3s', 'Tests run: 4, Failures: 1']
    - id: advice
      kind: echo
      line:
        - '^npm (ERR!|error)( (code (ELIFECYCLE|\d+)|errno|Failed at|This is (probably|most)|A complete log|Test failed|Lifecycle|path|command|\S+@\S+ \S+:| +\S+\.log)|$)'
        - '^\[ERROR\]( (-> )?\[Help \d\]| To see the full| Re-run Maven| For more information| After correcting| +mvn | Please refer to|$)'
        - '^(> )?(Run with --|Get more help|\* (Try|Get more help)|info Visit |note: run with |For more information about)'
      examples: ['[ERROR] Re-run Maven using the -X switch', 'npm ERR! A complete log of this run can be found in:']

    - id: warning
      kind: warning
      line: '(?i)(^|[\s\[(:])(warn(ing)?s?|deprecat\w+|notice)\b|^W: |\w+Warning: |\b(retrying|trying again|will retry|before retry|ignored|ignoring)\b'
      examples: ['npm WARN deprecated cart@1', 'connection lost, retrying in 2 s']
    - id: success
      kind: fine
      line:
        - '^(ok\b|PASS(ED)?\b|--- (PASS|SKIP)|=== RUN|\[ +OK \]|\[ RUN +\]|[✓✔√] |X(FAIL|PASS) |SKIP)'
        - '(?i)(\.\.\. ?(ok|done|yes|no|skipped)|\s(ok|pass)( \([\d.]+ ?m?s\))?|\b(passed|success(ful(ly)?)?|succeeded)\b.{0,16}|exited with 0\.)$'
        - '(?i)\b0 (failed|failures|errors)\b|\bFailures: 0, Errors: 0'
      examples: ['test cart::error ... ok', '✓ reports an error']
    - id: timed-entry
      kind: fine
      line: '^\S* ?\[?(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[.,]\d|\b(DEBUG|INFO|TRACE)\b'
      examples: ['2026-03-02 10:00:00,123 cart opened']
    - id: progress
      kind: fine
      line: '^(Download(ing|ed)|Compiling|Installing|Collecting|Fetching|Unpacking|Setting up|Building|Running|Checking|checking|Get:\d+|Using|Requirement already|Entering|Leaving|g?make(\[\d+\])?: (Entering|Leaving)|\[ *\d+(%|/\d+)\]|\++ )'
      examples: ['Compiling thiserror v1.0.0']

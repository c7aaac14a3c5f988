# Jobs that built what they should, and failed to hand it over.
classify:
  - id: publishing-step
    when:
      outcome: fail
      step:
        # A name that starts with the deed, or that ends a list of deeds with it.
        - '(?i)^\W*(re-?)?(upload|publish|deploy|push)(ing)?\b'
        - '(?i)^(sign|tag|package|pack|archive|bundle|compress|log ?in)\b.*(\band|&) (upload|publish|deploy|push)\b'
        - '(?i)^(create|make|draft|cut|update) (an? |the )?(github |gh |draft |new )*release$'
        - '(?i)^release( to .+)?$'
        - '(?i)^(artifacts?|coverage|codecov|packages?|wheels?|images?|docs|release|pypi|s3) (upload|publish|push)$'
        # A step with no name is called after its action or its command.
        - '(?i)^Run [\w.-]+/[\w./-]*(upload|publish|deploy|gh-release|gh-pages|codecov)[\w./-]*@'
        - '(?i)^(Run )?(python3? -m )?(twine upload|(npm|pnpm|yarn|cargo|poetry|uv) publish|(docker|gem|helm) push)\b'
        - '(?i)^(Run )?(gh release (create|upload)|(hf|huggingface-cli) upload|dotnet nuget push)\b'
    except:
      # A step that publishes test results is made to fail when the tests did. The others test, rather than publish.
      - step: '(?i)\b(tests?|junit|lint)[ _-]?(results?|reports?|summary|logs?)\b'
      - step: '(?i)^\W*(upload|publish|deploy|push)\w*([ _-]\w+)?[ _-](tests?|checks?|specs?)$'
      - step: '(?i)dry[ -]?run|(\band|&) (run )?test'
      - has: test
    cause: upload
    weight: 500
    reason: the step "{step}" failed
  - id: version-exists
    when:
      outcome: fail
      any:
        - all: [{message: 'HTTPError: 400 Bad Request from '}, {message: 'File already exists'}]
        - message: '^File already exists(\.| \(|$)'
        - message: 'You cannot publish over the previously published versions'
    except: {has: test}
    cause: upload
    weight: 600
    reason: this version is already published, perhaps by an earlier attempt
  - id: upload-refused
    when:
      outcome: fail
      message:
        - 'Invalid or non-existent authentication information'
        - 'HTTPError: 40[03] [A-Za-z ]+ from http'
        - 'denied: permission_denied: write_package'
        - 'failed to push .+: unexpected status from \w+ request to .+: 40[013] '
        - '^npm (ERR!|error) 40[134] [A-Za-z ]+ - PUT '
    except: {has: test}
    cause: upload
    weight: 550
    reason: the registry refused the upload
  - id: hub-upload
    when: {outcome: fail, message: '\bError while uploading ''.+'' to the Hub'}
    except: {has: test}
    cause: upload
    weight: 500
    reason: an upload to the Hub failed

alerts:
  - id: published-on-rerun
    when: {publishes: true, attempts: '[F?][FC?]*P', not: {run_outcome: [fail, cancelled]}}
    group_by: [repo, component, run_id]
    window: 7d
    severity: info
    title: 'A release needed a re-run: {job_title} passed only on attempt {attempt}'
    advice: See why the earlier attempt failed, and whether it published a part.

tests:
  - each:
      - {step: Upload wheels}
      - {step: Publish to Test PyPI}
      - {step: 📦 Publish package}
      - {step: Push image}
      - {step: Deploy docs}
      - {step: Upload artifact}
      - {step: Upload coverage to Codecov}
      - {step: Coverage upload}
      - {step: Sign and publish}
      - {step: Create GitHub release}
      - {step: Run actions/upload-artifact@v4}
      - {step: Run pypa/gh-action-pypi-publish@release/v1}
      - {step: Run twine upload dist/*}
      - {step: npm publish}
    expect: [{id: publishing-step, cause: upload}]
  - name: look-alikes of a publishing step
    each:
      - {step: Publish test results}
      - {step: Publish Unit Test Report}
      - {step: Build release}
      - {step: Release build}
      - {step: Build and push}
      - {step: Test upload}
      - {step: Upload tests}
      - {step: Push notification tests}
      - {step: Deploy and test}
      - {step: Run cargo publish --dry-run}
      - {step: Run pytest tests/upload}
      - {step: Upload wheels, outcome: cancelled}
      - {step: Upload wheels, tests: [{name: test_total}]}
    expect: []
  - each:
      - 'File already exists. See the help for more information.'
      - You cannot publish over the previously published versions
    expect: [version-exists]
  - each:
      - "HTTPError: 400 Bad Request from https://upload.example.com/legacy/\nFile already exists"
      - 'npm error 403 Forbidden - PUT https://registry.example.com/a - You cannot publish over the previously published
        versions: 1.0.0.'
    expect: [version-exists, upload-refused]
  - each:
      - "HTTPError: 403 Forbidden from https://upload.example.com/\nInvalid or non-existent authentication information."
      - 'denied: permission_denied: write_package'
      - 'failed to push a/b:1: unexpected status from HEAD request to https://example.com/v2/a: 400 Bad Request'
      - npm ERR! 404 Not Found - PUT https://registry.example.com/cart
    expect: [upload-refused]
  - each: ["RuntimeError: Error while uploading 'model.bin' to the Hub."]
    expect: [hub-upload]
  - name: a file that exists on the disk
    each: ['FileExistsError: File already exists: out/cart.json']
    expect: []
  - name: a release that needed a re-run, with or without its first attempt
    each: [{publishes: true, tries: FP}, {publishes: true, outcome: pass, attempt: 2}]
    expect: [{id: published-on-rerun, severity: info}]
  - name: a later run of the same code does not hide it
    given: [{publishes: true, tree: a, tries: '?P'}, {publishes: true, tree: a, tries: P}]
    expect: [{id: published-on-rerun, title: 'A release needed a re-run: job passed only on attempt 2'}]
  - name: a new run is no re-run
    given: [{publishes: true, tree: a, tries: F}, {publishes: true, tree: a, tries: P}]
    expect: []
  - each:
      - {publishes: true, tries: P}
      - {publishes: true, tries: FF}
      - {publishes: true, tries: PP}
      - {publishes: true, outcome: pass, attempt: 2, run_outcome: fail}
      - {tries: FP}
    expect: []

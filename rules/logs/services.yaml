# The marks by which each CI service shows its steps and their outcomes.
# A service is known by its `sign`. Its own lines are each `remark`, and those from `command` to `command_end`.
# `cleanup` matches the names of its steps that only clean up.
logs:
  services:
    - id: GitHub Actions
      sign: '^(##\[(group|error)\]|Current runner version: )'
      step: ['^##\[group\](?P<name>Run .*)', '^(?P<name>Post job cleanup)\.$']
      command: '^##\[group\]Run '
      command_end: '^##\[endgroup\]'
      remark: '^(##\[(group|debug)\]|\[command\])'
      cleanup: '^(Post |Complete job$)'
      step_failed: '^##\[error\](?P<text>.*)'
      job_cancelled: '^##\[error\]The operation was canceled\.$'
      job_ended: '^Cleaning up orphan processes$'
    - id: GitLab
      sign: '^(Running with gitlab-runner |ERROR: Job failed)'
      step: '^\$ (?P<name>.+)'
      cleanup: '^(after_script|archive_cache_on_failure|upload_artifacts_on_failure|cleanup_file_variables)\b'
      job_failed: '^ERROR: Job failed\b'
      job_cancelled: '^ERROR: Job failed: cancell?ed'
      job_passed: '^Job succeeded$'
    - id: Jenkins
      sign: '^(Started by |\[Pipeline\] )'
      step: ['^\[Pipeline\] \{ \((?P<name>.+)\)$', '^\[[^\]]+\] \$ (?P<name>.+)']
      cleanup: '^Declarative: Post Actions$'
      step_skipped: '^Stage ".*" skipped due to '
      step_failed: '^Build step ''.*'' marked build as failure$'
      job_failed: '^(Finished: (FAILURE|UNSTABLE)|ERROR: script returned exit code \d+|Timeout has been exceeded|Build timed out \(.*)$'
      job_cancelled: '^Finished: ABORTED$'
      job_passed: '^Finished: SUCCESS$'
    - id: Travis CI
      sign: '^(Worker information$|Build system information$|Using worker: )'
      step: '^\$ (?P<name>.+)'
      command: '^The command "(.*[^.]|)$'
      command_end: '" exited with 0\.$'
      step_failed:
        - '" (failed and )?exited with [1-9]\d*( during .*)?\.$'
        - '^(No output has been received in the last|The job exceeded the maximum (time limit|log length))'
      job_failed: '^(Done\. Your build exited with [1-9]\d*|Your build has been stopped)\.$'
      job_passed: '^Done\. Your build exited with 0\.$'

# What kind of flake a message shows. These change no verdict. Of those that fit, the last holds, so the vaguest is first.
symptoms:
  - id: timeout
    when:
      message:
        - '(?i)\btimed[ -]?out\b'
        - '(?i)\btime-?out(error|exception|expired)\b'
        - '(?i)\btime-?out (of|after|>|exceeded|reached|waiting)'
        - '(?i)\b(deadline[ _]?exceeded|exceeded (the |a )?(time-?out|maximum execution time))'
    reason: a time-out
    advice: Find what it waits for, and wait for that event and not for a fixed time. A longer limit helps only if it is slow and not stuck.
  - id: network
    when:
      message:
        - '(?i)\bconnection (refused|reset|aborted|timed out|closed by)'
        - '\b(ECONN(REFUSED|RESET|ABORTED)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|net::ERR_[A-Z_]+)\b'
        - '\b(Connection(Refused|Reset)?Error|(Connect|UnknownHost|Socket|NoRouteToHost)Exception)\b'
        - '(?i)\b(could not resolve host|name or service not known|temporary failure in name resolution|no such host)\b'
        - '(?i)\b(socket hang up|network is unreachable|TLS handshake timeout|dial tcp )'
        - '(?i)\b50[234]\b.{0,20}\b(bad gateway|service unavailable|gateway time-?out)'
    reason: a network error
    advice: Replace the remote service with a local one, or wait until the local one accepts connections.
  - id: resource
    when:
      message:
        - '(?i)\b(address already in use|port is already allocated|too many open files|no space left on device)\b'
        - '(?i)\b(cannot allocate memory|out of memory|unable to create (new )?native thread|resource temporarily unavailable)\b'
        - '\b(EADDRINUSE|EMFILE|ENOSPC|ENOMEM|BindException|OutOfMemoryError|MemoryError|OOMKilled|std::bad_alloc)\b'
    reason: a resource that was taken or used up
    advice: Give each test its own port and folder, and look for an earlier test that does not release what it takes.
  - id: race
    when:
      message:
        - '(?i)\b(data race|race detected|race condition|deadlock)\b'
        - '\b(ConcurrentModificationException|StaleElementReference\w*|concurrent map (read|write|iteration))'
        - '(?i)\b(changed size during iteration|collection was modified|database is locked)\b'
    reason: a race
    advice: Run it under a race detector, or under load with `flakecast hunt`, and guard the state that it shares.
tests:
  - each: ['Failed: Timeout >30.0s', 'TimeoutError: locator.click', 'rpc error: context deadline exceeded']
    expect: []
    symptom: timeout
  - each: ['ConnectionResetError: [Errno 104]', 'Error: socket hang up']
    expect: []
    symptom: network
  - each: ['java.net.BindException: Address already in use', 'OSError: [Errno 24] Too many open files']
    expect: []
    symptom: resource
  - each: ['WARNING: DATA RACE', 'java.util.ConcurrentModificationException']
    expect: []
    symptom: race
  - each: ['assert settings.timeout == 5', 'expected the trace to be empty']
    expect: []
    symptom: none

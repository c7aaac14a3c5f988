# Read by .github/workflows/flakecast.yml, which sets the variables and keeps the store between runs.

store: "${FLAKECAST_STORE}"

sources:
  - {type: github_api, repos: ["${GITHUB_REPOSITORY}"], token: "${GITHUB_TOKEN}", api_url: "${GITHUB_API_URL}"}

sinks:
  team: {type: slack, webhook_url: "${SLACK_WEBHOOK_URL}"}

routes:
  - {match: {kind: "flaky_*"}, to: [team], digest: weekly}
  - {to: [team]}

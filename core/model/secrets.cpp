#include "model/secrets.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace flakecast {
namespace {

constexpr std::string_view kMask = "***";

class KnownSecrets {
 public:
  void add(std::string_view value) {
    constexpr size_t kShortest = 6;
    const std::scoped_lock lock(mutex_);
    if (value.size() < kShortest || std::ranges::find(values_, value) != values_.end()) return;
    values_.emplace_back(value);
    std::ranges::sort(values_, std::greater(), &std::string::size);  // a whole goes before its parts
  }

  void hide_in(std::string& text) const {
    const std::shared_lock lock(mutex_);
    for (const std::string& value : values_) {
      for (size_t at = text.find(value); at != std::string::npos; at = text.find(value, at + kMask.size())) {
        text.replace(at, value.size(), kMask);
      }
    }
  }

 private:
  mutable std::shared_mutex mutex_;
  std::vector<std::string> values_;
};

// These are never destroyed: a sink that was given up on may still log while the process ends.
KnownSecrets& known_secrets() {
  static auto& secrets = *new KnownSecrets;
  return secrets;
}

/// Each group is a lead-in that stays. Bare hexadecimal is left alone, since it is nearly always a commit.
const RE2& token_pattern() {
  static const auto& pattern = *new RE2(
      R"(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?)"
      R"(|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_live_|pypi-AgE|AIza)[\w-]{16,})"
      R"(|\b(?:hf_|npm_)[A-Za-z0-9]{30,}|\bsk-[\w-]{32,}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b)"
      R"(|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
      R"(|(hooks\.slack\.com/\w+/|discord\.com/api/webhooks/)[\w/-]+)"
      R"(|(://[^\s/:@]*:)[^\s/@]+(@))"
      R"(|((?i:authorization["']?[:=] *["']?(?:basic|token|bearer) +))[\w.~+/=-]{8,})"
      R"(|(\bBearer +)[\w.~+/=-]{16,})"
      R"(|((?i:password|passwd|secret|token|api[_-]?key|access[_-]?key|signature|[?&]sig)(?:=["']?|["']: *["']))[^\s"'&,;=]{6,})",
      RE2::Latin1);
  return pattern;
}

}  // namespace

void remember_secret(std::string_view value) {
  static const RE2 kAddress(R"(\w+://(?:[^/:@]*:([^/@]*)@)?[^/]*(/.{12,})?.*)");
  known_secrets().add(value);
  known_secrets().add(printable(value));
  std::string password;
  std::string path;
  if (!RE2::FullMatch(std::string(value), kAddress, &password, &path)) return;
  known_secrets().add(password);
  known_secrets().add(path);
}

std::string redact(std::string_view text) {
  std::string safe(text);
  known_secrets().hide_in(safe);
  if (RE2::PartialMatch(safe, token_pattern())) RE2::GlobalReplace(&safe, token_pattern(), R"(\1\2\4\5\6***\3)");
  return safe;
}

}  // namespace flakecast

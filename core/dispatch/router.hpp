#pragma once

#include "config/alerting.hpp"
#include "dispatch/code_owners.hpp"
#include "model/incident.hpp"

namespace flakecast {

/// Who should hear of an incident.
struct Audience {
  Texts owners{};
  std::set<std::pair<std::string, Pace>> sinks{};

  bool has(const std::string& sink, Pace pace) const { return sinks.contains({sink, pace}); }
};

class Router {
 public:
  /// Reads the CODEOWNERS files; throws Error if one cannot be read.
  explicit Router(const Alerting& alerting);

  Audience audience_of(const Sighting& sighting) const;

 private:
  Texts owners_of(const Sighting& sighting) const;

  std::vector<Route> routes_;
  std::vector<OwnerRule> owner_rules_;
  std::map<std::string, CodeOwners> code_owners_;
};

}  // namespace flakecast

#pragma once

#include <flakecast/options.hpp>

#include "common/message.hpp"

namespace flakecast::sinks {

/// Makes text harmless in one medium.
using Escape = std::string (*)(std::string_view text);

std::string as_is(std::string_view text);
/// Replaces `&`, `<` and `>` with entities, and nothing else.
std::string escape_angles(std::string_view text);
/// Safe between tags and in quoted attributes.
std::string escape_html(std::string_view text);

/// A Mustache template for one medium. Values are escaped before it sees them, so {{{x}}} is as safe as {{x}}.
class Template {
 public:
  /// Uses the file that `option` names, or else `shipped`. Throws Error if the file is unreadable, empty or broken.
  Template(const Options& options, const std::string& option, std::string_view shipped, Escape escape);

  /// A digest lists its first `most_listed` incidents, and counts the rest.
  std::string render(const Message& message, size_t most_listed = SIZE_MAX) const;

 private:
  std::string source_;
  Escape escape_;
};

/// The shipped template for plain text.
inline constexpr std::string_view kPlainTemplate = R"({{headline}}

{{#incident}}
{{#facts}}
{{name}}: {{value}}
{{/facts}}

{{#details}}
- {{.}}
{{/details}}
{{#evidence}}
* {{text}}{{#link}}: {{link}}{{/link}}
{{/evidence}}
{{#more_evidence}}
  and {{more_evidence}} more
{{/more_evidence}}

{{#open}}
{{#advice}}
Next: {{advice}}
{{/advice}}
{{^server}}
To quieten it: flakecast incidents ack {{id}}, or flakecast incidents mute {{id}} --for 7d
{{/server}}
{{#server}}
To quieten it, use the dashboard, or: flakecast incidents ack {{id}} --server {{server}}
{{/server}}
{{/open}}
Incident {{id}}{{#url}}: {{url}}{{/url}}
{{/incident}}
{{#digest}}
{{#incidents}}
- [{{state}}] {{title}}
  {{id}}{{#when}}, {{when}}{{/when}}{{#url}}: {{url}}{{/url}}
{{/incidents}}
{{#more_incidents}}
and {{more_incidents}} more; `flakecast incidents` lists them
{{/more_incidents}}
{{/digest}}
)";

}  // namespace flakecast::sinks

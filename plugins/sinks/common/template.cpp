#include "common/template.hpp"

#include <re2/re2.h>

#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <fstream>
#include <kainjow/mustache.hpp>

namespace flakecast::sinks {
namespace {

using Data = kainjow::mustache::data;

/// An object for a template to read, which escapes all that is put into it.
class View {
 public:
  explicit View(Escape escape) : escape_(escape) {}

  /// Empty text becomes false, so that a section on it is skipped.
  View& text(const std::string& name, std::string_view value) {
    return set(name, value.empty() ? Data(false) : Data(escape_(value)));
  }
  View& count(const std::string& name, size_t value) { return text(name, value ? with_commas(value) : ""); }
  View& set(const std::string& name, const Data& value) {
    data_.set(name, value);
    return *this;
  }
  const Data& data() const { return data_; }

 private:
  Escape escape_;
  Data data_;
};

Data facts_view(const Incident& incident, Escape escape) {
  Data facts(Data::type::list);
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) facts.push_back(View(escape).text("name", name).text("value", value).data());
  };
  add("Where", incident.repos);
  add("When", incident.when);
  add("Confidence", incident.confidence);
  add("Cost", incident.cost);
  add("Owners", incident.owners);
  return facts;
}

Data incident_view(const Incident& incident, Escape escape) {
  Data details(Data::type::list);
  for (const std::string& detail : incident.details) details.push_back(escape(detail));
  Data evidence(Data::type::list);
  for (const auto& [text, url] : incident.evidence) {
    evidence.push_back(View(escape).text("text", text).text("link", url).data());
  }
  View view(escape);
  view.text("id", incident.id).text("kind", incident.kind).text("title", incident.title).text("url", incident.url);
  const size_t page = incident.url.find("/#/");
  view.text("server", page == std::string::npos ? "" : incident.url.substr(0, page));
  view.text("severity", to_string(incident.severity)).set("open", !incident.resolved);
  view.text("state", !incident.resolved            ? std::string(to_string(incident.severity))
                     : incident.resolution.empty() ? "resolved"
                                                   : "resolved: " + incident.resolution);
  view.text("resolution", incident.resolution);
  view.text("repos", incident.repos).text("when", incident.when).text("confidence", incident.confidence);
  view.text("cost", incident.cost).text("owners", incident.owners).set("facts", facts_view(incident, escape));
  view.set("details", details).set("evidence", evidence).count("more_evidence", incident.more_evidence);
  view.set("has_evidence", !incident.evidence.empty()).text("advice", incident.advice);
  return view.data();
}

/// Stands in an empty line during rendering, or the library would drop one that follows a section. No value holds it.
constexpr char kEmptyLineMark = '\x01';

/// A section tag alone on its line takes the line with it. The library does that only for sections that it renders.
std::string without_tag_lines(std::string_view source) {
  static const RE2 tag_line(R"((?m)^[ \t]*(\{\{[#^/][^{}]+\}\})[ \t]*\r?\n)");
  std::string text(source);
  RE2::GlobalReplace(&text, R"((?m)^\r?\n)", fmt::format("{}\n", kEmptyLineMark));
  RE2::GlobalReplace(&text, tag_line, "\\1");
  return text;
}

std::string with_entities(std::string_view text, bool quotes) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
    } else if (quotes && (c == '"' || c == '\'')) {
      escaped += c == '"' ? "&quot;" : "&#39;";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::string as_is(std::string_view text) { return std::string(text); }
std::string escape_angles(std::string_view text) { return with_entities(text, false); }
std::string escape_html(std::string_view text) { return with_entities(text, true); }

Template::Template(const Options& options, const std::string& option, std::string_view shipped, Escape escape)
    : source_(without_tag_lines(shipped)), escape_(escape) {
  const std::string path = options.text(option);
  if (path.empty()) return;
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  source_ = without_tag_lines(content.str());
  if (trim(content.str()).empty()) throw Error("{}: {} cannot be read, or is empty", option, path);
  if (const kainjow::mustache::mustache parsed(source_); !parsed.is_valid()) {
    throw Error("{}: {} is no valid Mustache template: {}", option, path, parsed.error_message());
  }
}

std::string Template::render(const Message& message, size_t most_listed) const {
  View view(escape_);
  view.text("headline", message.headline).text("alert_id", message.alert_id).text("time", message.time);
  view.text("event", message.event).text("change", message.change).set("digest", !message.is_incident());
  if (message.is_incident()) {
    view.set("incident", incident_view(message.incidents.front(), escape_));
  } else {
    const size_t shown = std::min(message.incidents.size(), most_listed);
    Data incidents(Data::type::list);
    for (size_t i = 0; i < shown; ++i) incidents.push_back(incident_view(message.incidents[i], escape_));
    view.set("incidents", incidents).count("more_incidents", message.incidents.size() - shown);
  }
  kainjow::mustache::mustache parsed(source_);
  parsed.set_custom_escape(as_is);
  std::string text = parsed.render(view.data());
  std::erase(text, kEmptyLineMark);
  return std::string(trim(text));
}

}  // namespace flakecast::sinks

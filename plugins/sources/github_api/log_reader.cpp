#include "log_reader.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <flakecast/colours.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

namespace flakecast::github {
namespace {

constexpr std::string_view kErrorMark = "##[error]";
constexpr size_t kLongestLine = 1000;
/// Clients print the same errors on tries that later succeed, so only the end of the step counts.
constexpr ptrdiff_t kEndOfStep = 12;
constexpr size_t kMostTellingLines = 6;
constexpr size_t kMostTests = 5000;

using Groups = std::map<std::string, std::string>;

std::vector<std::string> plain_lines(std::string_view log) {
  static const RE2 stamp(R"((?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT[\d:.]+Z ?)", RE2::Latin1);
  std::vector<std::string> lines;
  for (const std::string_view raw : split(log, '\n')) {
    re2::StringPiece rest(raw.data(), raw.size() - raw.ends_with('\r'));
    RE2::Consume(&rest, stamp);
    lines.push_back(without_colours(shorten({rest.data(), rest.size()}, kLongestLine)));
  }
  return lines;
}

/// Adds the pattern's named groups, if it matches.
bool capture(const RE2& pattern, const std::string& line, Groups& groups) {
  if (!RE2::PartialMatch(line, pattern)) return false;
  std::vector<re2::StringPiece> parts(pattern.NumberOfCapturingGroups() + 1);
  pattern.Match(line, 0, line.size(), RE2::UNANCHORED, parts.data(), static_cast<int>(parts.size()));
  for (const auto& [name, index] : pattern.NamedCapturingGroups()) groups[name] = std::string(parts[index]);
  return true;
}

}  // namespace

LogReader::LogReader(const std::filesystem::path& own_file) {
  load(boost::dll::this_line_location().parent_path() / "../../../share/flakecast/rules/logs.yaml");
  if (!own_file.empty()) load(own_file);
}

void LogReader::load(const std::filesystem::path& file) try {
  const auto pattern = [](const YAML::Node& node) -> Pattern {
    if (!node) return nullptr;
    auto compiled = std::make_shared<const RE2>(node.as<std::string>(), RE2::Quiet);
    if (!compiled->ok()) throw YAML::Exception(node.Mark(), compiled->error());
    return compiled;
  };
  const YAML::Node document = YAML::LoadFile(file);
  const YAML::Node logs = document["logs"];
  if (!logs) throw YAML::Exception(document.Mark(), "it has no section logs");
  if (logs["telling"]) telling_ = pattern(logs["telling"]);
  for (const YAML::Node& entry : logs["runners"]) {
    if (!entry["id"] || !entry["line"]) throw YAML::Exception(entry.Mark(), "a runner needs an id and a line");
    runners_[entry["id"].as<std::string>()] = {pattern(entry["line"]),
                                               pattern(entry["except"]),
                                               pattern(entry["closing"]),
                                               entry["name"].as<std::string>("{test}"),
                                               entry["separator"].as<std::string>(""),
                                               entry["report"].as<std::string>("")};
  }
} catch (const YAML::Exception& error) {
  throw Error("{}:{}: {}", file.lexically_normal().string(), error.mark.line + 1, error.msg);
}

void LogReader::find_tests(const Runner& runner, const std::vector<std::string>& lines, LogFacts& facts) {
  std::vector<Groups> found;
  size_t closed = 0;
  for (const std::string& line : lines) {
    if (Groups groups; found.size() < kMostTests && capture(*runner.line, line, groups)) {
      if (!runner.except || !RE2::PartialMatch(line, *runner.except)) found.push_back(std::move(groups));
    } else if (runner.closing && closed < found.size() && capture(*runner.closing, line, groups)) {
      for (; closed < found.size(); ++closed) found[closed].insert(groups.begin(), groups.end());
    }
  }
  // A name that was never completed would not be the test's one name.
  if (runner.closing) found.resize(closed);
  for (Groups& groups : found) {
    std::string name = runner.name;
    for (const auto& [key, value] : groups) boost::replace_all(name, "{" + key + "}", value);
    if (!runner.separator.empty()) boost::replace_all(name, runner.separator, " ");
    facts.failed_tests.try_emplace(name, groups["message"]);
    facts.report_hint = runner.report;
  }
}

LogFacts LogReader::read(std::string_view log) const {
  const std::vector<std::string> lines = plain_lines(log);
  LogFacts facts;
  for (const auto& entry : runners_) find_tests(entry.second, lines, facts);

  const auto is_error = [](const std::string& line) { return line.starts_with(kErrorMark); };
  const auto end = std::ranges::find_if(lines, is_error);
  // What tests print is theirs, and must not be taken for the words of a service.
  for (auto line = end - std::min(end - lines.begin(), kEndOfStep);
       facts.failed_tests.empty() && end != lines.end() && line != end; ++line) {
    if (line->starts_with("##[")) facts.telling_lines.clear();
    if (!line->starts_with("##[") && RE2::PartialMatch(*line, *telling_)) facts.telling_lines.emplace_back(trim(*line));
  }
  for (auto line = end; line != lines.end() && facts.telling_lines.size() < kEndOfStep + kMostTellingLines; ++line) {
    if (is_error(*line)) facts.telling_lines.push_back(line->substr(kErrorMark.size()));
  }
  return facts;
}

}  // namespace flakecast::github

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <yaml-cpp/emitter.h>

#include <cstring>
#include <flakecast/masking.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <fstream>
#include <sstream>

#include "config/yaml_node.hpp"
#include "marks/marks.hpp"
#include "model/masked_names.hpp"
#include "model/whole_file.hpp"

namespace flakecast::marks {
namespace {

constexpr std::string_view kNewFile =
    "# Verdicts that people have overruled, for flakecast. Of two marks that cover one failure, the later holds.\n"
    "marks:\n";

constexpr auto kNamingFields = std::to_array<std::pair<const char*, std::string Mark::*>>(
    {{"test", &Mark::test}, {"run", &Mark::run}, {"job", &Mark::job}, {"repo", &Mark::repo}});

constexpr auto kTellingFields = std::to_array<std::pair<const char*, std::string Mark::*>>(
    {{"owner", &Mark::owner}, {"link", &Mark::link}, {"note", &Mark::note}, {"by", &Mark::by}});

Mark read_mark(const config::YamlNode& entry) {
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"test", "run", "job", "repo", "attempt", "as", "since", "until", "note", "fixed",
                                       "owner", "link", "added", "deadline", "by"});
  entry.allow_keys(kKeys);
  Mark mark;
  if (const auto fixed = entry.find("fixed")) {
    if (entry.find("as")) throw fixed->error(R"(a mark has "as" or "fixed", and not both)");
    mark.fixed = to_lower(fixed->text());
    if (mark.fixed.empty()) throw fixed->error(R"("fixed" needs a commit)");
  } else {
    mark.cause = static_cast<Cause>(entry.at("as").one_of(kCauseNames, "verdict"));
  }
  for (const auto& [key, field] : kNamingFields) {
    if (const auto value = entry.find(key)) mark.*field = value->text();
  }
  if (const auto attempt = entry.find("attempt")) mark.attempt = attempt->integer();
  if (const auto since = entry.find("since")) mark.since = since->time();
  if (const auto until = entry.find("until")) mark.until = end_of_mark(until->time(), until->text());
  if (const auto added = entry.find("added")) mark.added = added->time();
  if (const auto last = entry.find("deadline")) mark.deadline = end_of_mark(last->time(), last->text());
  for (const auto& [key, field] : kTellingFields) {
    if (const auto value = entry.find(key)) mark.*field = value->text();
  }
  mask_secrets(mark);
  try {
    check_mark(mark);
  } catch (const Error& error) {
    throw entry.error("{}", error.what());
  }
  return mark;
}

std::vector<Mark> read_marks(const config::YamlNode& root) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"marks"});
  root.allow_keys(kKeys);
  std::vector<Mark> marks;
  if (const auto list = root.find("marks")) {
    for (const config::YamlNode& entry : list->items()) marks.push_back(read_mark(entry));
  }
  return marks;
}

std::string entry_text(const Mark& mark, std::string_view indent, std::string_view line_end) {
  YAML::Emitter yaml;
  yaml << YAML::BeginSeq << YAML::BeginMap;
  for (const auto& [key, field] : kNamingFields) {
    if (!(mark.*field).empty()) yaml << key << YAML::DoubleQuoted << mark.*field;
  }
  if (mark.attempt) yaml << "attempt" << mark.attempt;
  if (mark.is_fix()) {
    yaml << "fixed" << YAML::DoubleQuoted << mark.fixed;
  } else {
    yaml << "as" << std::string(to_string(mark.cause));
  }
  if (mark.since) yaml << "since" << format_time(mark.since);
  if (mark.until) yaml << "until" << format_time(mark.until);
  if (mark.added) yaml << "added" << format_time(mark.added);
  if (mark.deadline) yaml << "deadline" << format_time(mark.deadline);
  for (const auto& [key, field] : kTellingFields) {
    if (!(mark.*field).empty()) yaml << key << YAML::DoubleQuoted << mark.*field;
  }
  yaml << YAML::EndMap << YAML::EndSeq;
  std::string text;
  for (const std::string_view line : split(yaml.c_str(), '\n')) text += fmt::format("{}{}{}", indent, line, line_end);
  return text;
}

/// The text with one more entry, indented and ended as its own lines are.
std::string with_entry(std::string text, const Mark& mark) {
  const std::string_view line_end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::string indent = "  ";
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).starts_with("- ")) continue;
    indent = line.substr(0, line.find('-'));
    break;
  }
  if (!text.empty() && !text.ends_with('\n')) text += line_end;
  if (!config::YamlNode::parse(text, "").find("marks")) text += kNewFile;
  if (const size_t empty = text.find("marks: []"); empty != std::string::npos) text.erase(empty + 6, 3);
  return text + entry_text(mark, indent, line_end);
}

/// Keeps two commands from each adding to the same old text.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw Error("{}: {}", folder.string(), std::strerror(errno));
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

void mask_secrets(Mark& mark) {
  for (const auto& [key, field] : kNamingFields) mark.*field = model::mask_name(mark.*field);
  for (const auto& [key, field] : kTellingFields) mark.*field = mask_tokens(std::move(mark.*field));
}

std::vector<Mark> load_marks(const std::filesystem::path& file) {
  return std::filesystem::exists(file) ? read_marks(config::YamlNode::load(file)) : std::vector<Mark>();
}

void append_mark(const std::filesystem::path& file, const Mark& mark) {
  check_mark(mark);
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(file));
  const FolderLock lock(target.parent_path());
  const size_t count = load_marks(file).size();
  std::ostringstream old;
  old << std::ifstream(target, std::ios::binary).rdbuf();
  std::string text;
  try {
    text = with_entry(old.str(), mark);
    if (read_marks(config::YamlNode::parse(text, file)).size() != count + 1) throw Error("the entry is lost");
  } catch (const Error&) {
    throw Error("{}: a mark cannot be added at its end; write its list in UTF-8, each entry after a dash",
                file.string());
  }
  model::write_whole_file(file, text);
}

}  // namespace flakecast::marks

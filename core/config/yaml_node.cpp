#include <algorithm>
#include <charconv>
#include <cmath>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <unordered_set>

#include "config/yaml_data.hpp"

namespace flakecast::config {
namespace {

template <class T>
std::optional<T> whole_text_as(const std::string& text) {
  T value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

YamlNode::YamlNode(Data data) : data_(std::make_shared<Data>(std::move(data))) {}

bool YamlNode::is_text() const { return data_->type == Data::Type::text; }
bool YamlNode::is_map() const { return data_->type == Data::Type::map; }

const std::filesystem::path& YamlNode::file() const { return *data_->file; }
std::string YamlNode::place() const { return fmt::format("{}:{}:{}", file().string(), data_->line, data_->column); }

Error YamlNode::mismatch(std::string_view expected) const {
  const std::string& shown = data_->written.empty() ? data_->text : data_->written;
  const std::string found = is_text()                         ? fmt::format("\"{}\"", shorten(shown, 60))
                            : is_map()                        ? "a map"
                            : data_->type == Data::Type::list ? "a list"
                                                              : "empty";
  return error("{} must be {}, not {}", key_ ? fmt::format("\"{}\"", key_->text) : "this", expected, found);
}

const std::string& YamlNode::text_for(std::string_view expected) const {
  if (!is_text()) throw mismatch(expected);
  return data_->text;
}

const std::string& YamlNode::text() const { return text_for("text"); }

int64_t YamlNode::integer() const {
  if (const auto value = whole_text_as<int64_t>(data_->text)) return *value;
  throw mismatch("a whole number");
}

double YamlNode::number() const {
  if (const auto value = whole_text_as<double>(data_->text); value && std::isfinite(*value)) return *value;
  throw mismatch("a number");
}

bool YamlNode::flag() const {
  const std::string word = to_lower(data_->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw mismatch("true or false");
}

int64_t YamlNode::duration() const {
  if (const auto seconds = parse_duration(data_->text)) return *seconds;
  throw mismatch("a duration such as 90s, 15m or 14d");
}

Time YamlNode::time() const {
  const std::string& written = text_for("a time");
  try {
    return parse_time(written);
  } catch (const Error& cause) {
    throw error("{}", cause.what());
  }
}

std::filesystem::path YamlNode::path() const {
  if (data_->text.empty()) throw mismatch("a path");
  return file().parent_path() / data_->text;
}

size_t YamlNode::one_of(Words words, std::string_view what) const {
  const auto found = std::ranges::find(words, text());
  if (found != words.end()) return found - words.begin();
  if (words.empty()) throw error(R"(unknown {} "{}"; there is none to choose from)", what, text());
  throw error(R"(unknown {} "{}"; the nearest is "{}")", what, text(), nearest_word(text(), words));
}

std::vector<YamlNode> YamlNode::items() const { return is_text() || is_map() ? std::vector{*this} : data_->items; }

const std::vector<YamlNode::Entry>& YamlNode::entries() const {
  if (!is_map() && data_->type != Data::Type::nothing) throw mismatch("a map of keys and values");
  return data_->entries;
}

std::optional<YamlNode> YamlNode::find(std::string_view key) const {
  for (const Entry& entry : entries()) {
    if (entry.key.text() == key) return entry.value;
  }
  return std::nullopt;
}

YamlNode YamlNode::at(std::string_view key) const {
  if (auto value = find(key)) return *value;
  throw error(R"(the key "{}" is missing)", key);
}

void YamlNode::allow_keys(Words keys) const {
  for (const Entry& entry : entries()) entry.key.one_of(keys, "key");
}

YamlNode YamlNode::without(Words keys) const {
  Data rest{Data::Type::map, data_->file, data_->line, data_->column};
  for (const Entry& entry : entries()) {
    if (std::ranges::find(keys, entry.key.text()) == keys.end()) rest.entries.push_back(entry);
  }
  return YamlNode(std::move(rest));
}

YamlNode YamlNode::overlaid(const YamlNode& other) const {
  Data both{Data::Type::map, other.data_->file, other.data_->line, other.data_->column};
  both.entries = other.entries();
  std::unordered_set<std::string_view> replaced;
  for (const Entry& entry : other.entries()) replaced.insert(entry.key.text());
  for (const Entry& entry : entries()) {
    if (!replaced.contains(entry.key.text())) both.entries.push_back(entry);
  }
  return YamlNode(std::move(both));
}

}  // namespace flakecast::config

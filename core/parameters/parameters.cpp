#include "parameters/parameters.hpp"

#include <fmt/format.h>

#include <flakecast/time.hpp>
#include <map>
#include <set>

#include "config/yaml_node.hpp"

namespace flakecast::parameters {
namespace {

using ValuesByName = std::map<std::string, std::vector<double>, std::less<>>;

/// By slot.
std::vector<std::string_view>& registered_names() {
  static std::vector<std::string_view> names;
  return names;
}

double read_number(const config::YamlNode& node) {
  const bool has_unit = !node.text().empty() && std::isalpha(static_cast<unsigned char>(node.text().back()));
  return has_unit ? node.duration() : node.number();
}

void read_values(const config::YamlNode& map, const std::string& prefix, ValuesByName& values) {
  for (const auto& [key, value] : map.entries()) {
    const std::string name = prefix + key.text();
    if (value.is_map()) {
      read_values(value, name + ".", values);
      continue;
    }
    const auto [entry, is_new] = values.try_emplace(name);
    if (!is_new) throw key.error("another file sets {} too", name);
    std::ranges::transform(value.items(), std::back_inserter(entry->second), read_number);
    if (entry->second.empty()) throw key.error("{} has no value", name);
  }
}

ValuesByName read_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  const std::set<std::filesystem::path> files{std::filesystem::directory_iterator(folder, failure), {}};
  if (failure) throw Error("{}: the model's folder cannot be read: {}", folder.string(), failure.message());
  ValuesByName values;
  for (const auto& file : files) {
    if (file.extension() == ".yaml") read_values(config::YamlNode::load(file), "", values);
  }
  return values;
}

}  // namespace

size_t register_name(std::string_view name) {
  registered_names().push_back(name);
  return registered_names().size() - 1;
}

Parameters::Parameters(const std::filesystem::path& folder) {
  ValuesByName values = read_folder(folder);
  std::string all;
  for (const auto& [name, list] : values) all += fmt::format("{} {}\n", name, fmt::join(list, " "));
  fingerprint_ = std::hash<std::string>()(all);
  for (const std::string_view name : registered_names()) {
    const auto found = values.find(name);
    if (found == values.end()) throw Error("{}: no file sets the parameter {}", folder.string(), name);
    firsts_.push_back(found->second.front());
    values_.push_back(std::move(found->second));
    values.erase(found);
  }
  others_ = std::move(values);
}

std::span<const double> Parameters::find_row(const std::string& name, size_t length) const {
  const auto found = others_.find(name);
  if (found == others_.end()) return {};
  if (found->second.size() != length) throw Error("the parameter {} needs {} values", name, length);
  return found->second;
}

double Parameters::at(Key key, size_t position) const {
  if (position >= values_[key.slot].size())
    throw Error("the parameter {} needs at least {} values", registered_names()[key.slot], position + 1);
  return values_[key.slot][position];
}

}  // namespace flakecast::parameters

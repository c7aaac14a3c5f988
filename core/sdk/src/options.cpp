#include <flakecast/error.hpp>
#include <flakecast/options.hpp>
#include <nlohmann/json.hpp>

#include "words.hpp"

namespace flakecast {
namespace {

constexpr auto kOptionTypeNames =
    std::to_array<std::string_view>({"text", "path", "integer", "number", "flag", "duration", "list", "map"});

}  // namespace

std::string_view to_string(OptionType type) { return kOptionTypeNames[static_cast<size_t>(type)]; }

std::string to_json(const std::vector<Option>& options) {
  nlohmann::json list = nlohmann::json::array();
  for (const Option& option : options) {
    list.push_back({{"name", option.name},
                    {"type", to_string(option.type)},
                    {"default", option.fallback},
                    {"help", option.help},
                    {"required", option.required},
                    {"secret", option.secret}});
  }
  return list.dump();
}

std::vector<Option> parse_option_declarations(std::string_view json) try {
  std::vector<Option> options;
  for (const auto& entry : nlohmann::json::parse(json).get<nlohmann::json::array_t>()) {
    const std::string type_name = entry.value("type", "text");
    const auto type = enum_named<OptionType>(type_name, kOptionTypeNames);
    if (!type) throw Error("it declares an option of the unknown type \"{}\"", type_name);
    options.push_back({entry.at("name").get<std::string>(), *type, entry.value("default", ""), entry.value("help", ""),
                       entry.value("required", false), entry.value("secret", false)});
  }
  return options;
} catch (const nlohmann::json::exception& error) {
  throw Error("its option declarations cannot be read: {}", error.what());
}

struct Options::Values {
  nlohmann::json object;

  template <class T>
  T get(const std::string& name) const {
    return object.value(name, T{});
  }
};

Options::Options(std::string_view json) : values_(new Values{nlohmann::json::parse(json)}) {}

std::string Options::text(const std::string& name) const { return values_->get<std::string>(name); }
int64_t Options::integer(const std::string& name) const { return values_->get<int64_t>(name); }
double Options::number(const std::string& name) const { return values_->get<double>(name); }
bool Options::flag(const std::string& name) const { return values_->get<bool>(name); }
int64_t Options::duration(const std::string& name) const { return integer(name); }

std::vector<std::string> Options::list(const std::string& name) const {
  return values_->get<std::vector<std::string>>(name);
}

std::map<std::string, std::string> Options::map(const std::string& name) const {
  return values_->get<std::map<std::string, std::string>>(name);
}

}  // namespace flakecast

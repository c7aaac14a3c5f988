#include "serve/command_wire.hpp"

#include <charconv>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <nlohmann/json.hpp>

#include "model/bad_request.hpp"

namespace flakecast::serve {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CommandAnswer, output, remarks, notes, problems)

std::string to_json(const CommandAnswer& answer) {
  return nlohmann::json(answer).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

CommandAnswer parse_command_answer(std::string_view text) try {
  return nlohmann::json::parse(text).get<CommandAnswer>();
} catch (const nlohmann::json::exception&) {
  throw Error("the server's answer is not flakecast's; check the address of --server");
}

commands::Parameters query_of_request(const commands::Request& request, const engine::Scope& scope) {
  commands::Parameters query = request.parameters;
  query["format"] = commands::kFormatNames.at(static_cast<size_t>(request.format));
  query["width"] = std::to_string(request.style.width);
  if (request.style.colour) query["colour"] = "true";
  if (scope.as_of) query["now"] = format_time(scope.as_of);
  if (scope.since) query["since"] = format_time(scope.since);
  return query;
}

commands::Request request_of_query(std::string command, commands::Parameters query, engine::Scope& scope) {
  constexpr size_t kNarrowest = 40;
  const auto take = [&](const char* name) {
    const auto entry = query.extract(name);
    return entry ? entry.mapped() : "";
  };
  commands::Request request{std::move(command)};
  if (const std::string format = take("format"); !format.empty()) {
    const auto* known = std::ranges::find(commands::kFormatNames, format);
    if (known == commands::kFormatNames.end())
      throw model::BadRequest(R"(the parameter "format" must be text, json or markdown)");
    request.format = static_cast<commands::Format>(known - commands::kFormatNames.begin());
  }
  const std::string width = take("width");
  std::from_chars(width.data(), width.data() + width.size(), request.style.width);
  request.style = {std::max(request.style.width, kNarrowest), take("colour") == "true"};
  for (const auto& [name, time] : {std::pair("now", &scope.as_of), std::pair("since", &scope.since)}) {
    try {
      if (const Time given = parse_time(take(name))) *time = given;
    } catch (const Error& error) {
      throw model::BadRequest(R"(the parameter "{}": {})", name, printable(error.what()));
    }
  }
  request.parameters = std::move(query);
  return request;
}

}  // namespace flakecast::serve

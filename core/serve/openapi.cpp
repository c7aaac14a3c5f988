#include "serve/openapi.hpp"

#include <flakecast/installation.hpp>
#include <fstream>

#include "report/json_text.hpp"
#include "serve/api.hpp"
#include "serve/command_wire.hpp"

namespace flakecast::serve {
namespace {

using report::Json;

Json reference_to(std::string_view section, std::string_view name) {
  return {{"$ref", fmt::format("#/components/{}/{}", section, name)}};
}

Json parameter_json(const commands::Parameter& parameter) {
  using Type = commands::Parameter::Type;
  Json schema{{"type", parameter.type == Type::flag     ? "boolean"
                       : parameter.type == Type::number ? "integer"
                                                        : "string"}};
  if (!parameter.choices.empty()) schema["enum"] = parameter.choices;
  return {{"name", parameter.name},
          {"in", "query"},
          {"description", parameter.help},
          {"required", parameter.required},
          {"schema", std::move(schema)}};
}

Json operation_json(const commands::Command& command) {
  Json operation{{"operationId", "command_" + command.name},
                 {"summary", command.summary},
                 {"description", fmt::format("The token must be able to {}.",
                                             config::kRightNames.at(static_cast<size_t>(command.right)))}};
  for (const commands::Parameter& parameter : command.parameters)
    operation["parameters"].push_back(parameter_json(parameter));
  for (const char* shared : {"format", "width", "colour", "now", "since"})
    operation["parameters"].push_back(reference_to("parameters", shared));
  if (command.takes_body) operation["requestBody"] = reference_to("requestBodies", command.name);
  Json& answer = operation["responses"]["200"];
  answer["description"] =
      "What the command prints. With the other media type in Accept, also what it says beside that.";
  answer["content"]["application/json"]["schema"] = reference_to("schemas", "command_" + command.name);
  answer["content"]["text/plain"]["schema"]["type"] = "string";
  answer["content"][kAnswerType]["schema"] = reference_to("schemas", "answer_in_full");
  operation["responses"]["default"] = reference_to("responses", "refusal");
  return operation;
}

}  // namespace

std::string openapi_json() {
  const std::filesystem::path file = install_prefix() / "share/flakecast/schemas/openapi.json";
  std::ifstream in(file);
  Json description = Json::parse(in, nullptr, false);
  if (!description.is_object()) throw Error("{}: it cannot be read", file.string());
  for (const commands::Command& command : commands::all_commands())
    description["paths"]["/api/commands/" + command.name][takes_post(command) ? "post" : "get"] =
        operation_json(command);
  return report::json_text(description, 2);
}

}  // namespace flakecast::serve

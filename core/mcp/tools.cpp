#include "mcp/tools.hpp"

#include <algorithm>

#include "engine/triaging.hpp"

namespace flakecast::mcp {
namespace {

using nlohmann::json;

struct Argument {
  const char* name;
  const char* description;
  bool required = false;
};

struct Tool {
  std::string_view name;
  const char* title;
  const char* description;
  std::vector<Argument> arguments;
  commands::Request (*request)(engine::Task&, const json& arguments);
};

std::string text_in(const json& arguments, const char* name) {
  const json value = arguments.value(name, json());
  if (value.is_number_integer()) return value.dump();
  if (!value.is_null() && !value.is_string()) throw Error(R"(the argument "{}" must be text)", name);
  return value.is_null() ? "" : value.get<std::string>();
}

commands::Request explain_red(engine::Task& /*task*/, const json& arguments) {
  return {"explain", {{"what", text_in(arguments, "run")}, {"repo", text_in(arguments, "repo")}}};
}

commands::Request explain_test(engine::Task& /*task*/, const json& arguments) {
  return {"explain", {{"what", "test:" + text_in(arguments, "test")}, {"repo", text_in(arguments, "repo")}}};
}

commands::Request list_open(engine::Task& /*task*/, const json& arguments) {
  return {"findings", {{"repo", text_in(arguments, "repo")}}};
}

commands::Request triage(engine::Task& task, const json& arguments) {
  const engine::TriageRequest log{.log = text_in(arguments, "path"), .text = text_in(arguments, "text")};
  if (log.log.empty() == log.text.empty()) throw Error(R"(give either "path" or "text")");
  if (log.log == "-" || (!log.log.empty() && std::filesystem::is_other(log.log)))
    throw Error(R"("path" must be a file or a folder)");
  return {.command = "triage", .body = commands::logs_json(engine::read_logs(task, log))};
}

const std::vector<Tool>& tools() {
  constexpr Argument kRepo{"repo", "The repository, as owner/name, if the history has several"};
  static const std::vector<Tool> all{
      {"is_this_red_mine",
       "Is this red mine?",
       "Says whether a red CI run or pull request was caused by its own change, or by a flaky test, a broken trunk or "
       "the machines, with the evidence and the chance that a re-run passes. Use it before trying to fix a red build.",
       {{"run", "A run's id or address, or a pull request's address or number as pr:563", true}, kRepo},
       explain_red},
      {"why_does_this_test_flake",
       "Why does this test flake?",
       "Gives a test's flake rate, its messages, what sets its failing runs apart from its passing ones, and what to "
       "do.",
       {{"test", "The test's name, or any part of it", true}, kRepo},
       explain_test},
      {"what_is_open",
       "What is open?",
       "Lists what is wrong with CI now, the gravest first: breakages, outages, flaky tests and failing uploads.",
       {kRepo},
       list_open},
      {"triage_log",
       "Triage this log",
       "Picks the few lines of a CI log that name its failure, with the failed tests and the likely cause.",
       {{"path", "A log file on this machine, or GitHub's zip of logs"},
        {"text", "The log itself, in place of a path"}},
       triage}};
  return all;
}

}  // namespace

json tool_list() {
  json list = json::array();
  for (const Tool& tool : tools()) {
    json schema{{"type", "object"}, {"additionalProperties", false}, {"required", json::array()}};
    for (const Argument& argument : tool.arguments) {
      schema["properties"][argument.name] = {{"type", "string"}, {"description", argument.description}};
      if (argument.required) schema["required"].push_back(argument.name);
    }
    schema["properties"]["format"] = {{"type", "string"}, {"enum", {"markdown", "json"}}, {"default", "markdown"}};
    list.push_back({{"name", tool.name},
                    {"title", tool.title},
                    {"description", tool.description},
                    {"inputSchema", std::move(schema)},
                    {"annotations", {{"readOnlyHint", true}, {"openWorldHint", false}}}});
  }
  return {{"tools", std::move(list)}};
}

bool is_tool(std::string_view name) { return std::ranges::count(tools(), name, &Tool::name) > 0; }

commands::Request request_of(engine::Task& task, std::string_view tool, const json& arguments) {
  const Tool& called = *std::ranges::find(tools(), tool, &Tool::name);
  for (const auto& [name, value] : arguments.items()) {
    if (name != "format" && std::ranges::count(called.arguments, name, &Argument::name) == 0)
      throw Error(R"({} has no argument "{}")", tool, name);
  }
  for (const Argument& argument : called.arguments) {
    if (argument.required && text_in(arguments, argument.name).empty())
      throw Error(R"({} needs "{}")", tool, argument.name);
  }
  commands::Request request = called.request(task, arguments);
  request.format = text_in(arguments, "format") == "json" ? commands::Format::json : commands::Format::markdown;
  return request;
}

}  // namespace flakecast::mcp

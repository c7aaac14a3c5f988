#include "commands/command.hpp"

#include <algorithm>
#include <charconv>
#include <flakecast/text.hpp>

#include "engine/advising.hpp"
#include "model/bad_request.hpp"

namespace flakecast::commands {
namespace {

std::optional<uint32_t> whole_number(std::string_view text) {
  uint32_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

void check_value(const Parameter& parameter, const std::string& value) {
  if (value.empty()) {
    if (parameter.required) throw model::BadRequest(R"(the parameter "{}" is needed)", parameter.name);
  } else if (parameter.type == Parameter::Type::flag && value != "true" && value != "false") {
    throw model::BadRequest(R"(the parameter "{}" must be true or false)", parameter.name);
  } else if (parameter.type == Parameter::Type::number && !whole_number(value)) {
    throw model::BadRequest(R"(the parameter "{}" must be a whole number)", parameter.name);
  } else if (!parameter.choices.empty() && std::ranges::count(parameter.choices, value) == 0) {
    throw model::BadRequest(R"(the parameter "{}" must be one of {})", parameter.name,
                            listed(parameter.choices, parameter.choices.size()));
  }
}

template <class Named>
std::string names_of(std::span<const Named> items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names.empty() ? "none" : listed(names, names.size());
}

}  // namespace

std::string Call::text(const std::string& name) const {
  const auto found = request_.parameters.find(name);
  return found == request_.parameters.end() ? "" : found->second;
}

std::optional<uint32_t> Call::number(const std::string& name) const { return whole_number(text(name)); }

const analysis::Analysis& Call::analysis() {
  if (!analysis_) analysis_ = std::make_shared<analysis::Analysis>(engine::analyse_read_only(task_));
  return *analysis_;
}

std::unique_ptr<report::Page> Call::page() {
  return request_.format == Format::markdown ? report::markdown_page(out_)
                                             : report::terminal_page(out_, request_.style);
}

std::span<const Command> all_commands() {
  static const std::vector<Command> commands = [] {
    std::vector<Command> all{explain_command(), verdicts_command(),   audit_command(), findings_command(),
                             triage_command(),  quarantine_command(), mark_command()};
    std::ranges::move(incident_commands(), std::back_inserter(all));
    return all;
  }();
  return commands;
}

const Command& checked_command(const Request& request) {
  const auto command = std::ranges::find(all_commands(), request.command, &Command::name);
  if (command == all_commands().end()) {
    throw model::BadRequest(R"(there is no command "{}"; there are {})", printable(request.command),
                            names_of(all_commands()));
  }
  for (const auto& [name, value] : request.parameters) {
    if (std::ranges::count(command->parameters, name, &Parameter::name) > 0) continue;
    throw model::BadRequest(R"({} has no parameter "{}"; it takes {})", command->name, printable(name),
                            names_of(std::span(command->parameters)));
  }
  for (const Parameter& parameter : command->parameters)
    check_value(parameter, request.parameters.contains(parameter.name) ? request.parameters.at(parameter.name) : "");
  return *command;
}

}  // namespace flakecast::commands

// A command's request and its answer, as they cross HTTP.
#pragma once

#include "commands/command.hpp"

namespace flakecast::serve {

/// What `--server` asks for. Anyone else gets the command's JSON itself.
inline constexpr const char* kAnswerType = "application/vnd.flakecast.answer+json";

struct CommandAnswer {
  std::string output{};
  std::vector<std::string> remarks{}, notes{}, problems{};
};

std::string to_json(const CommandAnswer& answer);
/// Throws Error if it is no such answer.
CommandAnswer parse_command_answer(std::string_view text);

/// The command's own parameters, and `format`, `width`, `colour`, `now` and `since`.
commands::Parameters query_of_request(const commands::Request& request, const engine::Scope& scope);
/// The reverse. `scope` keeps what the query does not set. Throws BadRequest.
commands::Request request_of_query(std::string command, commands::Parameters query, engine::Scope& scope);

}  // namespace flakecast::serve

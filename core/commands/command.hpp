// The commands that read or change a history. The command line, the server and the MCP server all run these, so each
// gives the same output.
#pragma once

#include <flakecast/logs.hpp>
#include <map>
#include <sstream>

#include "analysis/analysis.hpp"
#include "config/serving.hpp"
#include "engine/task.hpp"
#include "report/page.hpp"

namespace flakecast::commands {

using Parameters = std::map<std::string, std::string>;

enum class Format { text, json, markdown };
inline constexpr auto kFormatNames = std::to_array<std::string_view>({"text", "json", "markdown"});

struct Request {
  std::string command;
  Parameters parameters{};  ///< an empty one is absent, and a flag is "true"
  std::string body{};
  Format format = Format::json;
  report::TerminalStyle style{100, false};
};

/// One run of a command.
class Call {
 public:
  /// `actor` is who asks, as it is recorded beside what they change.
  Call(engine::Task& task, const Request& request, std::string actor, std::ostream& out)
      : task_(task), request_(request), actor_(std::move(actor)), out_(out) {}

  engine::Task& task() { return task_; }
  const std::string& actor() const { return actor_; }
  const std::string& body() const { return request_.body; }
  bool wants_json() const { return request_.format == Format::json; }

  /// Empty if it is absent.
  std::string text(const std::string& name) const;
  bool flag(const std::string& name) const { return text(name) == "true"; }
  std::optional<uint32_t> number(const std::string& name) const;

  /// The analysis that was lent, or else a new one.
  const analysis::Analysis& analysis();
  /// For a caller that already has that of the task's records.
  void lend(std::shared_ptr<const analysis::Analysis> analysis) { analysis_ = std::move(analysis); }

  std::ostream& out() { return out_; }
  /// The output as text or Markdown, whichever was asked for.
  std::unique_ptr<report::Page> page();

  /// For standard error, where it is no warning.
  std::vector<std::string> remarks;

 private:
  engine::Task& task_;
  const Request& request_;
  std::string actor_;
  std::ostream& out_;
  std::shared_ptr<const analysis::Analysis> analysis_;
};

struct Parameter {
  enum class Type { text, flag, number };

  std::string name;
  std::string help;
  Type type = Type::text;
  bool required = false;
  std::vector<std::string> choices{};  ///< empty if any value will do
};

/// What a command needs of the history.
enum class Needs {
  nothing,
  analysis,  ///< only `Call::analysis`
  records    ///< it loads them itself
};

struct Command {
  std::string name;
  std::string summary;
  config::Right right;
  std::vector<Parameter> parameters;
  void (*run)(Call&);
  Needs needs = Needs::records;
  bool takes_body = false;
};

std::span<const Command> all_commands();

/// The request's command. Throws BadRequest if there is none, or a parameter is missing, unknown or mistyped.
const Command& checked_command(const Request& request);

// A file each.
Command explain_command();
Command verdicts_command();
Command audit_command();
Command findings_command();
Command triage_command();
Command quarantine_command();
Command mark_command();
std::vector<Command> incident_commands();

/// The body of `triage`.
std::string logs_json(const std::vector<JobLog>& logs);

}  // namespace flakecast::commands

#include "cli/shared_commands.hpp"

#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <flakecast/text.hpp>

#include "cli/invocation.hpp"
#include "serve/remote_server.hpp"

namespace flakecast::cli {
namespace {

/// Stays out of the way of the progress line, which ends at the first output.
class LateOutput : public std::streambuf {
 public:
  explicit LateOutput(Invocation& call) : call_(call) {}

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    return call_.out().write(text, count) ? count : 0;
  }
  int overflow(int c) override { return call_.out().put(static_cast<char>(c)) ? c : traits_type::eof(); }

  Invocation& call_;
};

std::string local_user() {
  const char* user = std::getenv("USER");
  return user ? user : "";
}

void add_parameter(CLI::App& command, const commands::Parameter& parameter, bool is_positional,
                   const std::shared_ptr<commands::Request>& request) {
  using Type = commands::Parameter::Type;
  const std::string option_name =
      is_positional ? boost::to_upper_copy(parameter.name) : "--" + boost::replace_all_copy(parameter.name, "_", "-");
  const auto set = [request, name = parameter.name](const std::string& value) { request->parameters[name] = value; };
  if (parameter.type == Type::flag) {
    command.add_flag_callback(option_name, [set] { set("true"); }, parameter.help);
    return;
  }
  CLI::Option* option = command.add_option_function<std::string>(option_name, set, parameter.help);
  option->type_name(is_positional ? "" : parameter.type == Type::number ? "N" : "TEXT")->required(parameter.required);
  if (parameter.type == Type::number) option->check(CLI::NonNegativeNumber.description(""));
  if (!parameter.choices.empty()) option->check(CLI::IsMember(parameter.choices));
}

}  // namespace

ExitStatus run_shared(Invocation& call, commands::Request request) {
  request.format = call.format();
  request.style = Invocation::style();
  std::vector<std::string> remarks;
  if (call.server().empty()) {
    LateOutput late(call);
    std::ostream out(&late);
    commands::Call own(call.task(), request, local_user(), out);
    commands::checked_command(request).run(own);
    remarks = std::move(own.remarks);
  } else {
    serve::CommandAnswer answer = serve::RemoteServer(call.server(), false).run(request, call.task());
    call.out() << answer.output;
    remarks = std::move(answer.remarks);
  }
  for (const std::string& remark : remarks) spdlog::info("{}", printable(remark));
  return ExitStatus::done;
}

CLI::App& add_shared(CLI::App& parent, CommandLine& line, const std::string& name, const std::string& positional) {
  const commands::Command& described = *std::ranges::find(commands::all_commands(), name, &commands::Command::name);
  const auto request = std::make_shared<commands::Request>(commands::Request{name});
  CLI::App& command =
      line.add(parent, name, described.summary, [request](Invocation& call) { return run_shared(call, *request); });
  for (const commands::Parameter& parameter : described.parameters)
    add_parameter(command, parameter, parameter.name == positional, request);
  line.add_server_option(command);
  command.get_option("--server")->excludes("--rules");
  return command;
}

}  // namespace flakecast::cli

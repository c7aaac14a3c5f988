#include <CLI/CLI.hpp>
#include <flakecast/installation.hpp>

#include "cli/invocation.hpp"
#include "cli/scaffold.hpp"
#include "report/json.hpp"
#include "report/pages.hpp"

namespace flakecast::cli {
namespace {

ExitStatus run_plugins_list(Invocation& call) {
  const std::vector<host::PluginEntry>& plugins = call.task().plugins().all();
  if (call.format() == Format::json) {
    report::write_plugins_json(call.out(), plugins);
  } else {
    report::write_plugins(*call.page(), plugins);
  }
  return ExitStatus::done;
}

struct NewPlugin {
  std::string kind;
  std::string folder;
  bool python = false;
};

ExitStatus run_plugins_new(Invocation& call, const NewPlugin& own) {
  std::filesystem::path folder = own.folder;
  if (!folder.has_filename()) folder = folder.parent_path();
  for (const host::PluginEntry& plugin : call.task().plugins().all()) {
    if (host::kind_name(plugin.kind) == own.kind && plugin.name == folder.filename())
      throw Error(R"(there is already a {} named "{}", in {})", own.kind, plugin.name, plugin.file.string());
  }
  const std::vector<std::string> written = write_scaffold(own.kind, folder, own.python);
  if (call.format() == Format::json) {
    report::write_names_json(call.out(), "written", written);
    return ExitStatus::done;
  }
  const std::unique_ptr<report::Page> page = call.page();
  for (const std::string& file : written) page->row({"wrote", report::Tone::good}, {{file}});
  page->title({{"Next, in " + folder.string() + ":"}});
  if (own.python) {
    page->row({"test", report::Tone::faint}, {{.text = "python3 -m unittest", .verbatim = true}});
    page->row({"try", report::Tone::faint},
              {{.text = "flakecast scan HISTORY --config flakecast.yaml --detector " + folder.filename().string(),
                .verbatim = true}});
    return ExitStatus::done;
  }
  page->row({"set up", report::Tone::faint},
            {{.text = "cmake -B build -DCMAKE_PREFIX_PATH=" + install_prefix().string(), .verbatim = true}});
  page->row({"build", report::Tone::faint}, {{.text = "cmake --build build", .verbatim = true}});
  page->row({"test", report::Tone::faint}, {{.text = "ctest --test-dir build --output-on-failure", .verbatim = true}});
  page->row({"load", report::Tone::faint}, {{.text = "flakecast plugins list --plugin-dir build", .verbatim = true}});
  return ExitStatus::done;
}

}  // namespace

void add_plugins_commands(CLI::App& program, CommandLine& line) {
  CLI::App& group = *program.add_subcommand("plugins", "Work with plugins")->require_subcommand(1);
  line.add(group, "list", "List the plugins that load, with their options", run_plugins_list);

  const auto own = std::make_shared<NewPlugin>();
  CLI::App& create = line.add(group, "new", "Write a small plugin with its tests, ready to build",
                              [own](Invocation& call) { return run_plugins_new(call, *own); });
  create.add_option("KIND", own->kind, "detector, source or sink")
      ->required()
      ->type_name("")
      ->check(CLI::IsMember({"detector", "source", "sink"}).description(""));
  create.add_flag("--python", own->python, "Write a detector in Python, which needs no build");
  create.add_option("NAME", own->folder, "The plugin's name, and the folder to write")->required()->type_name("");
}

}  // namespace flakecast::cli

// Keeps a file for each alert in a folder, for another program to pick up.
#include <filesystem>
#include <flakecast/plugin.hpp>
#include <flakecast/text.hpp>
#include <fstream>

using namespace flakecast;

class AlertFiles : public Sink {
 public:
  static PluginInfo info() {
    return {"@name@",
            "A JSON file for each alert",
            {{.name = "folder", .type = OptionType::path, .help = "Where the files go", .required = true}}};
  }
  explicit AlertFiles(const Options& options) : folder_(options.text("folder")) {}

  // `envelope` is the alert as JSON. An exception means "try again later", like the answer below.
  Delivery deliver(std::string_view envelope, std::string_view /*receipt*/, const Host& /*host*/) override {
    std::filesystem::create_directories(folder_);
    // An alert may be delivered twice, and then gets the same name.
    std::ofstream file(folder_ / (stable_hash(envelope) + ".json"));
    file << envelope << '\n' << std::flush;
    return file ? Delivery() : Delivery{Delivery::Answer::later, "the file cannot be written"};
  }

 private:
  std::filesystem::path folder_;
};

FLAKECAST_PLUGINS(AlertFiles)

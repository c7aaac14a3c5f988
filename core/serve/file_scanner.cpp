// With no store, `serve` shows its inputs, and reads them again when they change.

#include <flakecast/text.hpp>

#include "engine/advising.hpp"
#include "model/file_stamp.hpp"
#include "serve/scanner.hpp"

namespace flakecast::serve {
namespace {

class FileScanner final : public Scanner {
 public:
  using Scanner::Scanner;

  void step() override {
    const Time now = std::time(nullptr);
    if (now == looked_at_) return;
    looked_at_ = now;
    std::string stamp;
    for (const std::string& input : settings_.inputs) stamp += model::stamp_of_files(input);
    if (began_ && stamp == stamp_ && !is_scan_due(began_, ended_)) return;
    stamp_ = std::move(stamp);
    began_ = now;
    scan_with([](engine::Task& task) { return engine::ScanOutcome{engine::analyse_read_only(task)}; });
    ended_ = std::time(nullptr);
  }

 private:
  Time looked_at_ = 0;
  Time began_ = 0;
  Time ended_ = 0;
  std::string stamp_;
};

}  // namespace

std::unique_ptr<Scanner> file_scanner(const Scanner::Parts& parts) { return std::make_unique<FileScanner>(parts); }

}  // namespace flakecast::serve

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/text.hpp>

#include "html_pages.hpp"
#include "text_pages.hpp"

namespace flakecast::pages {

class PagesSource : public Source {
 public:
  static PluginInfo info() {
    return {"actions_pages",
            "GitHub Actions run lists and run pages, pasted as text or saved as HTML",
            {{.name = "repo", .help = "the repository, for pages that do not name theirs"}}};
  }

  explicit PagesSource(const Options& options) : repo_(options.text("repo")) {}

  int recognise(const Input& input) override {
    // A saved page opens with far more styles than a head holds, but its metadata names the page early.
    static const RE2 of_actions(
        R"(/actions/runs/\d|[wW]orkflowRunsRoute|<annotation-message|check_suite_\d|<title>Workflow runs|)"
        R"(content="[^"]*/actions[/("]|content="actions(_workflow_runs)?")",
        RE2::Latin1);
    if (is_html(input.head())) return RE2::PartialMatch(input.head(), of_actions) ? 70 : 0;
    const std::string text = tidied(std::string(input.head()));
    const std::vector<std::string_view> lines = lines_in(text);
    return is_run_page_text(lines) || !read_run_list_text(lines).empty() ? 45 : 0;
  }

  void read(const Input& input, const Host& host) override {
    const std::string text = tidied(input.read_all(kLargestPage));
    std::vector<Run> runs = is_html(text) ? read_html(text, host) : read_text(text, host);
    if (runs.empty()) host.problem(0, "it shows neither a list of workflow runs nor the summary of one");
    TableBuilder batch;
    for (Run& run : runs) {
      if (run.repo.empty()) run.repo = repo_;
      add_records(run, batch);
    }
    host.emit(batch);
  }

 private:
  static constexpr size_t kLargestPage = 32 << 20;

  static bool is_html(std::string_view text) {
    static const RE2 opening(R"(^\s*<(!|[a-zA-Z][\w-]*[\s>]))", RE2::Latin1);
    return RE2::PartialMatch(text, opening);
  }

  static std::vector<Run> read_html(std::string_view text, const Host& host) {
    const Document document(text);
    std::vector<Run> runs = read_run_list_html(document.root(), host);
    if (!runs.empty()) return runs;
    if (std::optional<Run> run = read_run_page_html(document.root())) runs.push_back(std::move(*run));
    return runs;
  }

  static std::vector<Run> read_text(std::string_view text, const Host& host) {
    const std::vector<std::string_view> lines = lines_in(text);
    if (is_run_page_text(lines)) return read_run_pages_text(lines);
    std::vector<Run> runs = read_run_list_text(lines);
    if (const int64_t unknown = std::ranges::count(runs, outcome::unknown, &Run::outcome)) {
      host.note(0, fmt::format("the text of a run list does not say how its runs ended, so the outcome of {} is "
                               "unknown; the page saved as HTML would tell more",
                               counted(unknown, "run")));
    }
    return runs;
  }

  std::string repo_;
};

}  // namespace flakecast::pages

FLAKECAST_PLUGINS(flakecast::pages::PagesSource)

#include "commands/command.hpp"
#include "engine/advising.hpp"
#include "report/advice_json.hpp"
#include "report/advice_pages.hpp"
#include "report/json.hpp"
#include "report/json_parts.hpp"
#include "report/pages.hpp"

namespace flakecast::commands {
namespace {

void explain_incident(Call& call, const model::Incident& incident) {
  if (call.wants_json()) {
    report::write_explained_incident_json(call.out(), incident, call.task().now());
    return;
  }
  const auto page = call.page();
  report::write_incidents(*page, std::array{incident}, call.task().now());
  page->paragraph({{incident.ending.empty() ? "The history no longer shows it." : incident.ending}});
}

void run_explain(Call& call) {
  advice::Reference reference = advice::read_reference(call.text("what"));
  if (!call.text("repo").empty()) reference.repo = call.text("repo");
  engine::Task& task = call.task();
  const analysis::Analysis& analysis = call.analysis();

  if (const auto incident = engine::incident_without_finding(task, analysis, reference)) {
    explain_incident(call, *incident);
    return;
  }
  const advice::LookupResult found = advice::look_up(analysis, reference);
  const auto incident = found.finding ? engine::stored_incident(task, found.finding->id) : std::nullopt;
  const bool was_acted_on = incident && !incident->actions.empty();
  if (call.wants_json()) {
    report::Json object = report::Json::parse(report::explanation_json(analysis, found));
    if (was_acted_on) report::put_incident_state(object["incident"] = report::Json::object(), *incident, task.now());
    call.out() << report::json_text(object, 2) << '\n';
    return;
  }
  const auto page = call.page();
  report::write_explanation(*page, analysis, found);
  if (was_acted_on) {
    page->heading("Its incident");
    report::write_incidents(*page, std::array{*incident}, task.now());
  }
}

}  // namespace

Command explain_command() {
  return {"explain",
          "Say of a run, a pull request, a test, a job, a machine or a finding what is behind it",
          config::Right::read,
          {{.name = "what",
            .help = "A run's id or URL, a pull request as pr:7, part of a test's name, a job, a runner, a pool, or a "
                    "finding's id",
            .required = true},
           {"repo", "The repository, if several have such a thing"}},
          run_explain,
          Needs::analysis};
}

}  // namespace flakecast::commands

#include "columns.hpp"

#include <algorithm>
#include <flakecast/cells.hpp>
#include <flakecast/text.hpp>
#include <map>
#include <set>
#include <unordered_map>

namespace flakecast::records {
namespace {

/// The other names of the record's plain fields, as `column_key` writes them, best first.
const std::map<std::string_view, std::string_view>& field_aliases() {
  static const std::map<std::string_view, std::string_view> aliases{
      {"repo", "repository reponame project"},
      {"workflow", "workflowname pipeline pipelinename"},
      {"run_id", "workflowrunid buildid pipelineid run build"},
      {"job", "jobname"},
      {"event", "eventname trigger"},
      {"branch", "headbranch branchname gitbranch"},
      {"base_branch", "targetbranch"},
      {"commit", "commitsha headsha sha commitid commithash gitsha gitcommit revision"},
      {"base_commit", "basesha"},
      {"tree", "treesha"},
      {"pool", "runnerpool runnerlabel"},
      {"runner", "runnername agent hostname host machine"},
      {"step", "failedstep"},
      {"url", "htmlurl joburl runurl buildurl link"},
      {"pr", "prnumber pullrequest"},
      {"run_number", "buildnumber"},
      {"run_created_at", "createdat"},
      {"started_at", "starttime started"},
      {"finished_at", "completedat endedat endtime finished timestamp datetime date time"},
  };
  return aliases;
}

struct Spelling {
  Column column;
  size_t rank;  ///< lower is better
};

std::unordered_map<std::string, Spelling> all_spellings() {
  std::unordered_map<std::string, Spelling> spellings;
  const auto add = [&](const Column& column, std::string_view names) {
    for (const std::string_view name : split(names, ' ')) {
      spellings.emplace(column_key(name), Spelling{column, spellings.size()});
    }
  };
  const auto add_fields = [&](const auto& fields, Meaning meaning) {
    for (size_t index = 0; index < fields.size(); ++index) {
      const std::string_view key = fields[index].key;
      const Column column{.meaning = key.ends_with("_id") ? Meaning::id : meaning, .field = index};
      add(column, key);
      if (field_aliases().contains(key)) add(column, field_aliases().at(key));
    }
  };
  add({.meaning = Meaning::message}, "message errormessage failuremessage error");
  add_fields(kTextFields, Meaning::text);
  add_fields(kNumberFields, Meaning::number);
  add_fields(kTimeFields, Meaning::time);
  add({.meaning = Meaning::attempt}, "attempt runattempt");
  add({.meaning = Meaning::publishes}, "publishes");
  add({.meaning = Meaning::job_outcome}, "joboutcome jobconclusion jobresult jobstatus");
  add({.meaning = Meaning::run_outcome}, "runoutcome runconclusion runresult runstatus");
  add({.meaning = Meaning::label, .key = "platform"}, "platform os");
  add({.meaning = Meaning::outcome}, "outcome conclusion result status state");
  add({.meaning = Meaning::passed}, "passed success");
  add({.meaning = Meaning::duration}, "durations durationseconds durationsec duration seconds elapsed");
  add({.meaning = Meaning::duration, .seconds = 1e-3}, "durationms");
  add({.meaning = Meaning::test}, "test testidentifier testname testcase nodeid testid name");
  add({.meaning = Meaning::test_class}, "classname testclass");
  add({.meaning = Meaning::variant}, "variant");
  add({.meaning = Meaning::file}, "file testfile");
  add({.meaning = Meaning::try_number}, "try retry");
  add({.meaning = Meaning::test_outcome}, "testoutcome teststatus testresult");
  add({.meaning = Meaning::test_message}, "testmessage");
  add({.meaning = Meaning::test_duration}, "testdurations testduration");
  add({.meaning = Meaning::test_duration, .seconds = 1e-3}, "testdurationms");
  add({.meaning = Meaning::tests}, "tests");
  return spellings;
}

std::optional<Spelling> look_up(std::string_view name) {
  if (const size_t dot = name.find('.'); dot != std::string_view::npos) {
    const std::string group = column_key(name.substr(0, dot));
    const std::string key(name.substr(dot + 1));
    if (group == "labels" || group == "label") return Spelling{{.meaning = Meaning::label, .key = key}, 0};
    if (group == "context") return Spelling{{.meaning = Meaning::context, .key = key}, 0};
  }
  static const auto spellings = all_spellings();
  const auto found = spellings.find(column_key(name));
  return found == spellings.end() ? std::nullopt : std::optional(found->second);
}

bool is_field(const Column& column, std::string_view key) {
  return (column.meaning == Meaning::text || column.meaning == Meaning::id) && kTextFields[column.field].key == key;
}

bool is_about_test(const Columns& columns, const Column& column) {
  switch (column.meaning) {
    case Meaning::outcome:
    case Meaning::passed:
      return !columns.find(Meaning::test_outcome);
    case Meaning::message:
      return !columns.find(Meaning::test_message);
    case Meaning::duration:
      return !columns.find(Meaning::test_duration);
    default:
      return column.meaning >= Meaning::test;
  }
}

}  // namespace

Columns::Columns(Cells names, bool decimal_comma) : decimal_comma_(decimal_comma) {
  std::multimap<size_t, Column> by_rank;
  for (size_t cell = 0; cell < names.size(); ++cell) {
    std::optional<Spelling> spelling = look_up(names[cell]);
    if (!spelling) continue;
    spelling->column.cell = cell;
    spelling->column.name = names[cell];
    by_rank.emplace(spelling->rank, std::move(spelling->column));
  }
  std::set<std::tuple<Meaning, size_t, std::string_view>> purposes;
  for (const auto& [rank, column] : by_rank) {
    if (purposes.emplace(column.meaning, column.field, column.key).second) columns_.push_back(column);
  }
  // Beside a list of tests, a name is that of something else.
  if (std::ranges::count(columns_, Meaning::tests, &Column::meaning)) {
    std::erase_if(columns_, [](const Column& column) { return column_key(column.name) == "name"; });
  }
  for (size_t place = columns_.size(); place > 0; --place)
    places_[static_cast<size_t>(columns_[place - 1].meaning)] = place;
  for (const Column& column : columns_) (is_about_test(*this, column) ? about_test_ : about_job_).push_back(column);
}

const Column* Columns::outcome() const {
  for (const Meaning meaning :
       {Meaning::test_outcome, Meaning::outcome, Meaning::passed, Meaning::job_outcome, Meaning::run_outcome}) {
    if (const Column* column = find(meaning)) return column;
  }
  return nullptr;
}

bool Columns::describe_records() const {
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(columns_, [&](const Column& column) { return is_field(column, key); });
  };
  // Too many things have a name and a status for those two to be enough.
  const Column* test = find(Meaning::test);
  const bool names_test = test && (column_key(test->name) != "name" || find(Meaning::test_class));
  const bool names_work = names_test || has("job") || has("run_id") || has("workflow") || has("commit");
  return (names_work && (outcome() || find(Meaning::tests))) || (has("run_id") && has("job"));
}

}  // namespace flakecast::records

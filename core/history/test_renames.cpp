#include "history/test_renames.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/queries.hpp>
#include <flakecast/test_names.hpp>
#include <map>
#include <set>
#include <span>

#include "history/job_names.hpp"
#include "history/numbering.hpp"

namespace flakecast::history {
namespace {

constexpr double kLeastTestLikeness = 0.7;
/// A job run that lists a smaller share of its job's tests was cut short, and shows no test to be gone.
constexpr double kLeastListed = 0.8;
/// The most names that are compared within one file.
constexpr size_t kMostRenames = 50;

using Tests = std::vector<TestId>;

/// Without "test", which nearly every name has, and without numbers, which tell cases apart.
Words words_of_test(std::string_view name) {
  static const RE2 hump(R"((\p{Ll})(\p{Lu}))");
  static const RE2 noise(R"((?i)tests?|\d+)");
  std::string spaced(name);
  RE2::GlobalReplace(&spaced, hump, R"(\1 \2)");
  RE2::GlobalReplace(&spaced, noise, " ");
  return words_of(spaced);
}

Tests without(const Tests& all, const Tests& others) {
  Tests rest;
  std::ranges::set_difference(all, others, std::back_inserter(rest));
  return rest;
}

class TestRenames {
 public:
  TestRenames(const History& history, Mode mode) : history_(history), mode_(mode), jobs_(history.jobs().size()) {}

  std::vector<TestAlias> find() && {
    for (RecordId id = 0; id < history_.records().size(); ++id) {
      const Record& record = history_.record(id);
      if (record.roster && rosters_.number({history_.job_run_of(id).job, record.roster}).second) note_names(id);
      const JobRun& run = history_.job_run_of(id);
      if (run.complete && history_.records_of(run).back() == id) compare_with_last_listing(run, id);
    }
    for (TestAlias& alias : aliases_) {
      while (const TestAlias* older = alias_of({alias.repo, alias.component, alias.original}))
        alias.original = older->original;
    }
    std::ranges::sort(aliases_, {},
                      [](const TestAlias& alias) { return std::tuple(alias.repo, alias.component, alias.test); });
    return std::move(aliases_);
  }

 private:
  using Key = std::array<uint32_t, 3>;

  /// The names that differ only in what looks like an id.
  struct IdFamily {
    Tests names;
    bool is_random = false;
    std::map<uint32_t, RecordId> last_new_name;  ///< by job
  };

  struct JobListing {
    bool lists_when_green = false;
    bool is_from_trunk = false;
    std::vector<uint32_t> rosters;
    Tests tests;
  };

  Key key_of(RecordId id, TestId test) const { return {history_.record(id).repo, history_.record(id).component, test}; }
  RecordId first_listed(RecordId id, TestId test) const { return first_listed_[names_.find(key_of(id, test))]; }
  std::string_view name_of(TestId test) const { return history_.text(history_.tests()[test].name); }

  /// For a name that has been listed; null if it stands for no other.
  const TestAlias* alias_of(const Key& key) const {
    const uint32_t number = alias_numbers_[names_.find(key)];
    return number == kNone ? nullptr : &aliases_[number];
  }

  void link(RecordId id, TestId test, TestId original) {
    uint32_t& number = alias_numbers_[names_.find(key_of(id, test))];
    if (number != kNone) return;
    const Record& r = history_.record(id);
    number = aliases_.size();
    aliases_.push_back({r.repo, r.component, test, original, mode_ == Mode::blind ? id : 0});
  }

  void link_to_older(RecordId id, TestId test, TestId original) {
    if (first_listed(id, original) < first_listed(id, test)) link(id, test, original);
  }

  void note_names(RecordId id) {
    const Record& record = history_.record(id);
    for (const TestId test : history_.roster(record)) {
      if (!names_.number(key_of(id, test)).second) continue;
      first_listed_.push_back(id);
      alias_numbers_.push_back(kNone);
      std::string masked = without_ids(name_of(test));
      if (masked != name_of(test))
        note_name_with_id(
            id, test, families_[{record.repo, record.component, history_.tests()[test].variant, std::move(masked)}]);
    }
  }

  /// The id is random once a job lists a new name in place of the ones that it listed last.
  void note_name_with_id(RecordId id, TestId test, IdFamily& family) {
    const auto [last, is_first] = family.last_new_name.try_emplace(history_.job_run_of(id).job, id);
    const RecordId before = std::exchange(last->second, id);
    if (!family.is_random && !is_first && history_.links(before).job_run != history_.links(id).job_run) {
      family.is_random = std::ranges::none_of(family.names, [&](TestId known) { return is_still_listed(known, id); });
      if (family.is_random && mode_ == Mode::hindsight) {
        for (const TestId known : std::span(family.names).subspan(1)) link(id, known, family.names.front());
      }
    }
    if (family.is_random) link(id, test, family.names.front());
    family.names.push_back(test);
  }

  /// In this record; or, where another shard may have it now, in any but the first that listed it.
  bool is_still_listed(TestId test, RecordId id) const {
    const auto lists = [&](RecordId other) {
      return std::ranges::binary_search(history_.roster(history_.record(other)), test);
    };
    const RecordId first = first_listed(id, test);
    if (first == id) return false;
    if (lists(id) || !history_.job_of(id).sharded) return lists(id);
    return std::ranges::any_of(history_.runs_of(history_.job_of(id)), [&](const JobRun& run) {
      return std::ranges::any_of(history_.records_of(run),
                                 [&](RecordId other) { return other > first && other < id && lists(other); });
    });
  }

  /// A change is compared with the trunk, and not with the tests that another change adds.
  void compare_with_last_listing(const JobRun& run, RecordId id) {
    const Array<RecordId> records = history_.records_of(run);
    JobListing& last = jobs_[run.job];
    std::vector<uint32_t> rosters;
    for (const RecordId shard : records) {
      if (!history_.record(shard).roster) return;
      rosters.push_back(history_.record(shard).roster);
      last.lists_when_green |= history_.record(shard).outcome == outcome::pass;
    }
    std::ranges::sort(rosters);
    const bool on_trunk = is_on_trunk(history_, id);
    if (rosters == last.rosters) last.is_from_trunk |= on_trunk;
    if (rosters == last.rosters || !last.lists_when_green) return;

    Tests tests;
    for (const RecordId shard : records)
      std::ranges::copy(history_.roster(history_.record(shard)), std::back_inserter(tests));
    std::ranges::sort(tests);
    tests.erase(std::ranges::unique(tests).begin(), tests.end());
    if (tests.size() >= kLeastListed * last.tests.size()) {
      Tests added = without(tests, last.tests);
      std::erase_if(added, [&](TestId test) {
        return history_.links(first_listed(id, test)).job_run != history_.links(id).job_run ||
               alias_of(key_of(id, test));
      });
      if (!added.empty()) pair_up(id, without(last.tests, tests), added);
    }
    const bool is_green = std::ranges::none_of(records, [&](RecordId shard) { return is_red(history_.record(shard)); });
    if ((on_trunk || !last.is_from_trunk) && (is_green || tests.size() >= last.tests.size()))
      last = {true, on_trunk, std::move(rosters), std::move(tests)};
  }

  void pair_up(RecordId id, const Tests& gone, const Tests& added) {
    const auto group_by = [&](std::string_view TestNameParts::* part) {
      std::map<std::pair<std::string_view, Name>, std::pair<Tests, Tests>> groups;
      const auto group_of = [&](TestId test) -> auto& {
        return groups[{split_test_name(name_of(test)).*part, history_.tests()[test].variant}];
      };
      for (const TestId test : gone) group_of(test).first.push_back(test);
      for (const TestId test : added) group_of(test).second.push_back(test);
      return groups;
    };
    std::set<TestId> moved;
    for (const auto& [name, group] : group_by(&TestNameParts::leaf)) {
      if (group.first.size() != 1 || group.second.size() != 1) continue;
      link_to_older(id, group.second.front(), group.first.front());
      moved.insert({group.first.front(), group.second.front()});
    }
    for (auto& [file, group] : group_by(&TestNameParts::container)) {
      for (Tests* tests : {&group.first, &group.second})
        std::erase_if(*tests, [&](TestId test) { return moved.contains(test); });
      if (std::max(group.first.size(), group.second.size()) <= kMostRenames)
        pair_like_names(id, group.first, group.second);
    }
  }

  /// Links two names if each is like the other and like no third.
  void pair_like_names(RecordId id, const Tests& gone, const Tests& added) {
    std::map<TestId, Words> words;
    for (const Tests* tests : {&gone, &added}) {
      for (const TestId test : *tests) words[test] = words_of_test(split_test_name(name_of(test)).leaf);
    }
    const auto like = [&](TestId test, const Tests& others) {
      Tests found;
      std::ranges::copy_if(others, std::back_inserter(found), [&](TestId other) {
        return name_likeness(words[test], words[other]) >= kLeastTestLikeness;
      });
      return found;
    };
    for (const TestId test : added) {
      const Tests former = like(test, gone);
      // Names with the same words are cases of one test, such as test_add[1] and test_add[2].
      if (former.size() == 1 && like(former.front(), added).size() == 1 && words[test] != words[former.front()])
        link_to_older(id, test, former.front());
    }
  }

  const History& history_;
  Mode mode_;
  Numbering<2> rosters_;
  Numbering<3> names_;
  std::vector<RecordId> first_listed_;   ///< by the name's number
  std::vector<uint32_t> alias_numbers_;  ///< likewise
  std::map<std::tuple<Name, Name, Name, std::string>, IdFamily> families_;
  std::vector<JobListing> jobs_;
  std::vector<TestAlias> aliases_;
};

}  // namespace

void link_renamed_tests(const Table& table, Mode mode, Relations& relations) {
  relations.test_aliases = TestRenames(History(relations.view(table.raw())), mode).find();
}

}  // namespace flakecast::history

#include "field_map.hpp"

#include <algorithm>
#include <flakecast/cells.hpp>
#include <flakecast/text.hpp>

namespace flakecast::events {
namespace {

/// Keys match whatever their letter case and punctuation.
const Json* member(const Json& object, std::string_view key) {
  if (!object.is_object()) return nullptr;
  if (const auto exact = object.find(key); exact != object.end()) return &*exact;
  const std::string wanted = column_key(key);
  for (auto entry = object.begin(); entry != object.end(); ++entry) {
    if (column_key(entry.key()) == wanted) return &*entry;
  }
  return nullptr;
}

const Json* follow(const Json& object, std::string_view path) {
  const size_t dot = path.find('.');
  const Json* inner = dot == std::string_view::npos ? nullptr : member(object, path.substr(0, dot));
  return inner ? follow(*inner, path.substr(dot + 1)) : member(object, path);
}

}  // namespace

FieldMap::FieldMap(const std::map<std::string, std::string>& own)
    : paths_{{"component", {"kernel"}},
             {"platform", {"platform", "workflow"}},
             {"mode", {"mode"}},
             {"result", {"result.overall", "result"}},
             {"run_id", {"run_id"}},
             {"attempt", {"run_attempt", "attempt"}},
             {"path", {"path"}},
             {"url", {"run_url"}},
             {"started_at", {"started_at"}},
             {"finished_at", {"finished_at"}},
             {"pr", {"trigger.pr_number", "pr"}},
             {"actor", {"trigger.requested_by", "by"}},
             {"base_branch", {"trigger.target_branch"}},
             {"publishes", {"shipped"}},
             {"upload", {"trigger.upload"}},
             {"upload_prefix", {"trigger.repo_prefix"}},
             {"commit", {"source.sha"}},
             {"tree", {"source.kernel_tree_sha", "tree_sha"}},
             {"builder_rev", {"source.builder_rev", "builder_rev"}},
             {"builder_date", {"source.builder_date", "builder_date"}},
             {"jobs", {"result.jobs"}},
             {"failed", {"failed"}},
             {"job_name", {"name", "job"}},
             {"job_id", {"id", "job_id"}},
             {"job_result", {"conclusion"}},
             {"job_step", {"failed_step", "step"}},
             {"job_duration_s", {"duration_s"}},
             {"job_backend", {"backend"}},
             {"job_arch", {"arch"}}} {
  for (const auto& [field, path] : own) {
    if (!paths_.contains(field)) {
      std::vector<std::string_view> known;
      known.reserve(paths_.size());
      for (const auto& entry : paths_) known.emplace_back(entry.first);
      throw Error(R"(fields: there is no field "{}"; the nearest is "{}")", field, nearest_word(field, known));
    }
    paths_[field] = {path};
    telling_fields_.push_back(field);
  }
}

const Json* FieldMap::find(const Json& object, std::string_view field) const {
  for (const std::string& path : paths_.find(field)->second) {
    if (const Json* value = follow(object, path); value && !value->is_null()) return value;
  }
  return nullptr;
}

std::string FieldMap::text(const Json& object, std::string_view field) const {
  const Json* value = find(object, field);
  if (!value || value->is_structured()) return {};
  return value->is_string() ? std::string(trim(value->get_ref<const std::string&>())) : value->dump();
}

bool FieldMap::is_among(std::string_view field, Cells keys) const {
  return std::ranges::any_of(paths_.find(field)->second, [&](const std::string& path) {
    const std::array spellings{column_key(path), column_key(path.substr(0, path.find('.')))};
    return std::ranges::find_first_of(keys, spellings, {}, column_key) != keys.end();
  });
}

bool FieldMap::fits(Cells keys) const {
  const auto has = [&](std::string_view field) { return is_among(field, keys); };
  const auto is_about_one_job = [](std::string_view key) { return key == "job" || key == "test"; };
  const auto is_a_value = [](std::string_view key) { return key.find_first_of("{\":") != std::string_view::npos; };
  return std::ranges::any_of(telling_fields_, has) && has("result") && (has("run_id") || has("path")) &&
         std::ranges::none_of(keys, is_a_value) && std::ranges::none_of(keys, is_about_one_job, column_key);
}

}  // namespace flakecast::events

/* A detector written against the C header alone: it reports the newest red. */
#include <flakecast/abi.h>
#include <stdio.h>

static fc_status detect(void* self, const fc_host* host, const fc_history* history) {
  (void)self;
  const fc_array reds = history->verdicts;
  if (reds.count == 0) return FC_DONE;
  const fc_verdict* newest = (const fc_verdict*)((const char*)reds.data + (reds.count - 1) * reds.stride);
  char json[128];
  const int size = snprintf(json, sizeof json, "{\"kind\":\"newest_red\",\"title\":\"Newest red\",\"records\":[%u]}",
                            newest->record);
  host->emit_finding(host->context, (fc_str){json, (size_t)size});
  return FC_DONE;
}

const fc_library* flakecast_library(void) {
  static const fc_plugin plugin = {
      .size = sizeof(fc_plugin), .kind = FC_DETECTOR, .name = "newest_red", .summary = "Names it", .detect = detect};
  static const fc_plugin* const plugins[] = {&plugin};
  static const fc_library library = {FC_ABI_MAJOR + MAJORS_AHEAD, FC_ABI_MINOR, 1, plugins};
  return &library;
}

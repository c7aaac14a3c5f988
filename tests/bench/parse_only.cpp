// The yardstick of the benchmark: loads a JSON Lines file and parses each line with simdjson, on one thread.
#include <simdjson.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: parse_only FILE");
  const simdjson::padded_string file = simdjson::padded_string::load(argv[1]);
  simdjson::dom::parser parser;
  size_t members = 0;
  for (std::string_view rest = file; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    members += parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get_object().value().size();
    rest.remove_prefix(line.size());
  }
  std::cout << members << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

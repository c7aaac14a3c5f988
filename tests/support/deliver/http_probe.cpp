// A sink that shows what the SDK's HTTP client does. Its receipt is the status, one header and the body of a GET.
#include <flakecast/http.hpp>

using namespace flakecast;

class HttpProbe : public Sink {
 public:
  static PluginInfo info() { return {"http_probe", "Fetches a URL"}; }

  explicit HttpProbe(const Options& options)
      : request_{.url = options.text("url") + url_encode(options.text("segment")),
                 .headers = options.map("headers"),
                 .max_response_bytes = 100,
                 .follow_redirects = options.flag("follow_redirects")} {}

  Delivery deliver(std::string_view /*envelope*/, std::string_view /*receipt*/, const Host& host) override {
    const HttpResponse response = HttpClient().send(request_, host);
    return {.receipt = fmt::format("{} {} {}", response.status, response.header("ETag"), response.body)};
  }

 private:
  HttpRequest request_;
};

FLAKECAST_PLUGINS(HttpProbe)

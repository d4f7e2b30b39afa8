#include "runner/web/server.hpp"

#include <charconv>
#include <cstring>
#include <future>
#include <optional>

#include <fmt/core.h>
#include <httplib.h>
#include <openssl/crypto.h>
#include <nlohmann/json.hpp>

#include "runner/error.hpp"
#include "runner/machine/client.hpp"
#include "runner/text.hpp"

namespace runner::web {
namespace {

using namespace std::chrono_literals;

constexpr const char* loopback = "127.0.0.1";
constexpr const char* plain_text = "text/plain; charset=utf-8";
constexpr std::size_t max_body_bytes = std::size_t{1} << 20;

httplib::Headers protective_headers() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
           "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"},
          {"Cache-Control", "no-store"}};
}

// Through a provider, since httplib would spend far longer compressing a body than loopback takes to carry it.
void send(httplib::Response& response, int status, Reply reply) {
  response.status = status;
  if (reply.body.empty()) return;
  const std::size_t size = reply.body.size();
  response.set_content_provider(
      size, reply.type, [body = std::move(reply.body)](std::size_t from, std::size_t length, httplib::DataSink& sink) {
        return from < body.size() && sink.write(&body[from], std::min(length, body.size() - from));
      });
}

template <typename Number>
std::optional<Number> number_in(const std::string& text) {
  Number value = 0;
  const auto [end, mistake] = std::from_chars(text.data(), text.data() + text.size(), value);
  return mistake == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

const std::string& Request::text(const std::string& name) const {
  const auto found = query.find(name);
  if (found == query.end()) throw Error(fmt::format("the request has no `{}`", name));
  return found->second;
}

int Request::number(const std::string& name) const {
  if (const auto value = number_in<int>(text(name)); value && *value >= 0) return *value;
  throw Error(fmt::format("`{}` must be a whole number from 0", name));
}

double Request::between(const std::string& name, double low, double high) const {
  if (const auto value = number_in<double>(text(name)); value && *value >= low && *value <= high) return *value;
  throw Error(fmt::format("`{}` must be a number from {} to {}", name, low, high));
}

Reply json_reply(const nlohmann::json& value) {
  return {"application/json", value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

nlohmann::json json_of(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  return {{"error", masked(failure.what())}, {"cure", error != nullptr ? masked(error->cure()) : ""}};
}

struct Server::State {
  using Routes = std::map<std::string, Handler>;

  httplib::Server http;
  int socket = -1;
  int port = 0;
  std::string root = fmt::format("/{}{}/", random_token(), random_token());
  Routes gets;
  Routes posts;

  // A client whose name was made to point at loopback still sends that name as Host.
  bool is_own_host(const std::string& host) const {
    const std::string suffix = port == 80 ? "" : fmt::format(":{}", port);
    return host == loopback + suffix || host == "localhost" + suffix;
  }

  bool admits(const httplib::Request& request) const {
    const std::string host = request.get_header_value("Host");
    const bool needs_origin = request.has_header("Origin") || request.method == "POST";
    return is_own_host(host) && (!needs_origin || request.get_header_value("Origin") == "http://" + host) &&
           request.path.size() >= root.size() && CRYPTO_memcmp(request.path.data(), root.data(), root.size()) == 0;
  }

  void answer(const Routes& routes, const httplib::Request& request, httplib::Response& response) const {
    const auto route = routes.find(request.path.substr(root.size()));
    if (route == routes.end()) {
      send(response, 404, {plain_text, "There is no such page.\n"});
      return;
    }
    try {
      send(response, 200, route->second({request.params}));
    } catch (const std::exception& failure) {
      send(response, 400, json_reply(json_of(failure)));
    }
  }

  void bind(int wanted) {
    // httplib's own options would let two programs share the port.
    http.set_socket_options([this](int made) {
      socket = made;
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    port = wanted == 0 ? http.bind_to_any_port(loopback) : wanted;
    if (port < 0 || (wanted != 0 && !http.bind_to_port(loopback, wanted))) {
      throw Error(fmt::format("cannot listen on port {}: {}", wanted, std::strerror(errno)),
                  "Choose another with --port, or leave that out to get a free one.");
    }
    // httplib's backlog of 5 is fewer than a browser opens at once, and one too many waits a second.
    listen(socket, SOMAXCONN);
  }
};

Server::Server(int port) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.http.set_default_headers(protective_headers()).set_tcp_nodelay(true).set_payload_max_length(max_body_bytes);
  // An open connection holds a thread, and delays the end.
  state.http.set_keep_alive_max_count(1).set_keep_alive_timeout(1);
  state.http.set_pre_routing_handler([&state](const httplib::Request& request, httplib::Response& response) {
    if (state.admits(request)) return httplib::Server::HandlerResponse::Unhandled;
    send(response, 403, {plain_text, "Open the whole address that `runner ui` printed. It is new at each start.\n"});
    return httplib::Server::HandlerResponse::Handled;
  });
  state.http.Get(".*", [&state](const auto& request, auto& response) { state.answer(state.gets, request, response); });
  state.http.Post(".*", [&state](const httplib::Request& request, httplib::Response& response) {
    state.answer(state.posts, request, response);
  });
  state.bind(port);
}

Server::~Server() = default;

void Server::get(const std::string& path, Handler handler) {
  state_->gets[path] = std::move(handler);
}

void Server::post(const std::string& path, Handler handler) {
  state_->posts[path] = std::move(handler);
}

std::string Server::address() const {
  return fmt::format("http://{}:{}{}", loopback, state_->port, state_->root);
}

void Server::serve(const std::stop_token& stop) {
  auto listening = std::async(std::launch::async, [this] { state_->http.listen_after_bind(); });
  // httplib ignores a stop that comes before it has begun.
  while (!state_->http.is_running() && listening.wait_for(1ms) == std::future_status::timeout) {
  }
  const std::stop_callback on_stop(stop, [this] { state_->http.stop(); });
  listening.get();
}

}  // namespace runner::web

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace runner::web {

struct Request {
  std::multimap<std::string, std::string> query;

  bool has(const std::string& name) const { return query.contains(name); }
  // These throw Error for a parameter that is missing or out of range.
  const std::string& text(const std::string& name) const;
  int number(const std::string& name) const;  // Whole, from 0.
  double between(const std::string& name, double low, double high) const;
};

struct Reply {
  std::string type;
  std::string body;
};

// Bytes that are not UTF-8 become U+FFFD.
Reply json_reply(const nlohmann::json& value);

// `{error, cure}`, as the page shows it.
nlohmann::json json_of(const std::exception& failure);

// HTTP on loopback, for one person's browser. Every path lies under a random token, so relative addresses carry it, and
// no cookie shows it to other ports.
class Server {
 public:
  // Called on any thread. An exception becomes a reply with status 400.
  using Handler = std::function<Reply(const Request&)>;

  // Port 0 takes a free one. Throws Error when the port cannot be had.
  explicit Server(int port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // `path` is relative to the address: "api/runs".
  void get(const std::string& path, Handler handler);
  void post(const std::string& path, Handler handler);

  std::string address() const;
  void serve(const std::stop_token& stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace runner::web

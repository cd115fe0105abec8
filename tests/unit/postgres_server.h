#pragma once

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "server/collections/store/postgres.h"
#include "tests/support/support.h"

namespace ocula::test {

// A PostgreSQL of the tests' own, on a private socket. For one thread.
class PostgresServer {
 public:
  PostgresServer() { Start(); }
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer() { Stop(); }

  // One for the whole program, since making a cluster takes a second.
  static PostgresServer& Shared() {
    static PostgresServer server;
    return server;
  }

  std::string url(const std::string& login = "postgres:correct-horse") const {
    return "postgresql://" + login + "@/postgres?host=" + folder_.path().string();
  }

  std::unique_ptr<server::postgres::Connection> Connect() const {
    return Must(server::postgres::Connection::Open(Must(server::postgres::Target::Parse(url()))));
  }

  void Start() {
    std::string script = OCULA_POSTGRES_SCRIPT, verb = "serve";
    std::string folder = folder_.path();
    std::vector<char*> arguments = {script.data(), verb.data(), folder.data(), nullptr};
    if (posix_spawn(&process_, script.c_str(), nullptr, nullptr, arguments.data(), environ) != 0) {
      throw std::runtime_error("cannot run " + script);
    }
    const auto target = Must(server::postgres::Target::Parse(url()));
    const absl::Time give_up = absl::Now() + absl::Minutes(2);
    while (!target.Connect().ok()) {
      if (waitpid(process_, nullptr, WNOHANG) != 0 || absl::Now() > give_up) {
        throw std::runtime_error("PostgreSQL did not start");
      }
      absl::SleepFor(absl::Milliseconds(20));
    }
  }

  void Stop() const {
    kill(process_, SIGINT);
    waitpid(process_, nullptr, 0);
  }

 private:
  const TemporaryFolder folder_;
  pid_t process_ = 0;
};

}  // namespace ocula::test

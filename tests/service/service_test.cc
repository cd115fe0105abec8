#include "tests/service/service_test.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "absl/time/clock.h"
#include "common/file_io.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

class ServerProcess {
 public:
  ServerProcess() {
    std::vector<std::string> words = {BinFolder() / "ocula-server",
                                      "--listen=127.0.0.1:0",
                                      "--metrics_listen=",
                                      "--shm_socket=" + shm_socket(),
                                      "--devices=" + TestDevices(),
                                      "--cache_dir=" + KernelCache().string(),
                                      "--data_dir=" + (folder_.path() / "data").string()};
    std::vector<char*> arguments(words.size() + 1);
    for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    const int error =
        posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error("cannot start " + words[0]);
  }

  ~ServerProcess() {
    kill(process_, SIGTERM);
    int status = -1;
    waitpid(process_, &status, 0);
    EXPECT_EQ(status, 0);
  }

  std::string shm_socket() const { return folder_.path() / "shm"; }

  std::string WaitForAddress() const {
    const std::string marker = "listening on ";
    for (int tries = 0; tries < 3000; ++tries) {
      const std::string log = Must(ReadFile(log_));
      if (const size_t at = log.find(marker); at != std::string::npos) {
        return log.substr(at + marker.size(), log.find('\n', at) - at - marker.size());
      }
      absl::SleepFor(absl::Milliseconds(10));
    }
    throw std::runtime_error("the server did not start: " + Must(ReadFile(log_)));
  }

 private:
  const TemporaryFolder folder_;
  const std::filesystem::path log_ = folder_.path() / "log";
  pid_t process_ = 0;
};

// Starts the server when a test first needs it.
class SharedServer : public testing::Environment {
 public:
  const Client& client() {
    if (!client_) {
      server_ = std::make_unique<ServerProcess>();
      client_ = std::make_unique<Client>(ClientOptions{
          .address = server_->WaitForAddress(), .timeout = absl::Minutes(5), .shm_socket = "off"});
    }
    return *client_;
  }

  std::string shm_socket() const { return server_->shm_socket(); }

  void TearDown() override {
    client_.reset();
    server_.reset();
  }

 private:
  std::unique_ptr<ServerProcess> server_;
  std::unique_ptr<Client> client_;
};

// GoogleTest owns it, and must have it before main().
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
auto* const shared =
    static_cast<SharedServer*>(testing::AddGlobalTestEnvironment(new SharedServer));

}  // namespace

void ServiceTest::SetUp() {
  client = &shared->client();
  shm_socket = shared->shm_socket();
  ASSERT_EQ(client->CheckReady(absl::Minutes(5)), absl::OkStatus());
}

}  // namespace ocula::test

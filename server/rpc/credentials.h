#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "server/rpc/tls.h"
#include "server/rpc/tokens.h"

namespace ocula::server {

// The tokens and TLS settings in force, which follow their files. A broken file changes nothing.
// Thread-safe, except that Refresh() is for one thread.
class Credentials {
 public:
  // A path is empty if there is no such file.
  static absl::StatusOr<std::shared_ptr<Credentials>> Read(const std::string& token_file,
                                                           const TlsFiles& tls_files);

  std::shared_ptr<const Tokens> tokens() const;
  // Null without TLS.
  std::shared_ptr<const TlsSettings> tls() const;
  // Whether a file holds something that could not be put in force.
  bool is_stale() const { return tokens_source_.is_broken || tls_source_.is_broken; }

  // Reads the files, and takes what has changed if it is as the last call saw it, since a file may
  // be caught half written. `at_once` does without that. Returns whether the tokens are new.
  bool Refresh(bool at_once);

 private:
  // By path.
  using Texts = std::map<std::string, absl::StatusOr<std::string>>;

  struct Source {
    // Reads its files, and returns whether they are due to be parsed.
    bool Poll(bool at_once);

    Texts parsed;
    Texts seen;
    std::atomic<bool> is_broken = false;
  };

  absl::Status ParseTokens();
  absl::Status ParseTls();

  TlsFiles tls_files_;
  Source tokens_source_;
  Source tls_source_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Tokens> tokens_ = std::make_shared<const Tokens>();
  std::shared_ptr<const TlsSettings> tls_;
};

}  // namespace ocula::server

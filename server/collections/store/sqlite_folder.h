// The files in --data_dir. SQLite goes on writing to one that has been deleted, without a word.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "common/file_descriptor.h"
#include "server/collections/store/sql.h"

namespace ocula::server::sqlite {

// The database and its write-ahead log, as they were when they were opened. Thread-safe.
class OpenFiles {
 public:
  OpenFiles(std::filesystem::path file, int64_t serial);

  // It changes when the database has been replaced.
  int64_t serial() const { return serial_; }
  bool has_database() const;
  bool has_log() const;
  // UNAVAILABLE unless it has both.
  absl::Status Check() const;

 private:
  const std::filesystem::path file_;
  const int64_t serial_;
  // They stop a new file from getting the same inode. Closing them leaves SQLite's locks alone.
  const FileDescriptor database_;
  const FileDescriptor log_;
};

// Opening and closing connections, and the members but for the const ones, need `mutex`.
class Folder {
 public:
  Folder(std::filesystem::path path, sql::Announce announce)
      : path_(std::move(path)), announce_(std::move(announce)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path file() const { return path_ / "collections.sqlite3"; }
  void Announce(const std::string& news) const { announce_(news); }

  // Before connecting. It returns a lock that keeps other processes from doing so meanwhile.
  absl::StatusOr<FileDescriptor> Prepare();
  // After connecting. The connection keeps the result until it has closed.
  std::shared_ptr<const OpenFiles> NoteConnection();

  // A small file keeps room on the disk for deleting.
  absl::Status KeepReserve() const;
  void ReleaseReserve() const;

  std::mutex mutex;

 private:
  bool is_connected() const { return latest_.use_count() > 1; }

  const std::filesystem::path path_;
  const sql::Announce announce_;
  std::shared_ptr<const OpenFiles> latest_;
  int64_t serial_ = 0;
};

}  // namespace ocula::server::sqlite

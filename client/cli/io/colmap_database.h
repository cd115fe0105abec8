// The SQLite file that COLMAP's mapper reads. There, the centre of the first pixel is (0.5, 0.5).
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/parse.h"
#include "ocula/results.h"

struct sqlite3;

namespace ocula::cli {

struct ColmapCamera {
  Size size;
  double focal_length = 0;  // In pixels, or 0 if it is not known.
};

// Nothing is at the path, or what was there stays, unless Finish() succeeds. Ids count from 1. Not
// thread-safe.
class ColmapDatabase {
 public:
  explicit ColmapDatabase(Path path) : path_(std::move(path)) {}
  ColmapDatabase(const ColmapDatabase&) = delete;
  ColmapDatabase& operator=(const ColmapDatabase&) = delete;
  ~ColmapDatabase();

  absl::Status Open();
  absl::Status AddCamera(int id, const ColmapCamera& camera);
  // The keypoints are in COLMAP's pixels.
  absl::Status AddImage(int id, const std::string& name, int camera, const Features& features);
  // Matches that were verified by a fundamental matrix, from the lower id to the higher.
  absl::Status AddPair(int first, int second, const PairMatches& pair);
  absl::Status Finish();

 private:
  template <typename... Values>
  absl::Status Insert(const char* statement, const Values&... values);
  absl::Status Check(int code) const;

  const Path path_;
  Path partial_;
  sqlite3* database_ = nullptr;
};

}  // namespace ocula::cli

#include "client/cli/io/colmap_database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <limits>
#include <numbers>

#include "common/file_descriptor.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

// COLMAP adds the other tables. The file is of no use unless it is whole, so it needs no journal.
constexpr const char* kTables = R"sql(
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
BEGIN;
CREATE TABLE cameras (camera_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, model INTEGER NOT NULL,
  width INTEGER NOT NULL, height INTEGER NOT NULL, params BLOB, prior_focal_length INTEGER NOT NULL);
CREATE TABLE images (image_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, name TEXT NOT NULL UNIQUE,
  camera_id INTEGER NOT NULL REFERENCES cameras (camera_id));
CREATE TABLE keypoints (image_id INTEGER PRIMARY KEY NOT NULL REFERENCES images ON DELETE CASCADE,
  rows INTEGER NOT NULL, cols INTEGER NOT NULL, data BLOB);
CREATE TABLE descriptors (image_id INTEGER PRIMARY KEY NOT NULL REFERENCES images ON DELETE CASCADE,
  type INTEGER NOT NULL, rows INTEGER NOT NULL, cols INTEGER NOT NULL, data BLOB);
CREATE TABLE matches (pair_id INTEGER PRIMARY KEY NOT NULL, rows INTEGER NOT NULL,
  cols INTEGER NOT NULL, data BLOB);
CREATE TABLE two_view_geometries (pair_id INTEGER PRIMARY KEY NOT NULL, rows INTEGER NOT NULL,
  cols INTEGER NOT NULL, data BLOB, config INTEGER NOT NULL, F BLOB, E BLOB, H BLOB, qvec BLOB,
  tvec BLOB);
)sql";

// COLMAP's numbers.
constexpr int kSimpleRadial = 2;
constexpr int kUndefined = 0, kUncalibrated = 3, kPlanarOrPanoramic = 6;
constexpr double kPlanarShare = 0.8;
constexpr double kUsualFocalLength = 1.2;  // In longer sides.

int Bind(sqlite3_stmt* statement, int index, int64_t value) {
  return sqlite3_bind_int64(statement, index, value);
}

int Bind(sqlite3_stmt* statement, int index, const std::string& text) {
  return sqlite3_bind_text64(statement, index, text.data(), text.size(), SQLITE_STATIC,
                             SQLITE_UTF8);
}

template <typename T>
int Bind(sqlite3_stmt* statement, int index, const std::vector<T>& blob) {
  return sqlite3_bind_blob64(statement, index, blob.data(), blob.size() * sizeof(T), SQLITE_STATIC);
}

// Empty, and so null, if there is none.
std::vector<double> EntriesOf(const std::optional<Matrix>& matrix) {
  return matrix ? std::vector<double>(matrix->begin(), matrix->end()) : std::vector<double>();
}

}  // namespace

ColmapDatabase::~ColmapDatabase() {
  sqlite3_close(database_);
  if (!partial_.empty()) unlink(partial_.c_str());
}

absl::Status ColmapDatabase::Check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("cannot write ", path_.string(), ": ", sqlite3_errstr(code)));
}

template <typename... Values>
absl::Status ColmapDatabase::Insert(const char* statement, const Values&... values) {
  sqlite3_stmt* prepared = nullptr;
  int code = sqlite3_prepare_v2(database_, statement, -1, &prepared, nullptr), index = 0;
  ((code = code == SQLITE_OK ? Bind(prepared, ++index, values) : code), ...);
  if (code == SQLITE_OK) code = sqlite3_step(prepared);
  sqlite3_finalize(prepared);
  return Check(code);
}

absl::Status ColmapDatabase::Open() {
  // Being absolute, its name cannot be taken for a URI.
  partial_ = std::filesystem::absolute(path_).parent_path() /
             absl::StrCat(".ocula-colmap-", getpid(), ".partial");
  unlink(partial_.c_str());
  OCULA_RETURN_IF_ERROR(Check(sqlite3_open(partial_.c_str(), &database_)));
  return Check(sqlite3_exec(database_, kTables, nullptr, nullptr, nullptr));
}

absl::Status ColmapDatabase::AddCamera(int id, const ColmapCamera& camera) {
  const auto [width, height] = camera.size;
  const bool is_known = camera.focal_length > 0;
  const std::vector<double> parameters = {
      is_known ? camera.focal_length : kUsualFocalLength * std::max(width, height), width / 2.0,
      height / 2.0, 0};
  return Insert("INSERT INTO cameras VALUES (?, ?, ?, ?, ?, ?)", id, kSimpleRadial, width, height,
                parameters, is_known ? 1 : 0);
}

absl::Status ColmapDatabase::AddImage(int id, const std::string& name, int camera,
                                      const Features& features) {
  const std::vector<float> given = features.keypoints.ToVector<float>();
  std::vector<float> keypoints;  // x, y, scale and radians.
  for (auto row = given.begin(); row != given.end(); row += kKeypointColumns)
    keypoints.insert(keypoints.end(),
                     {row[0], row[1], row[2] / 2, row[3] * std::numbers::pi_v<float> / 180});
  const TensorSpec& spec = features.descriptors.spec();
  OCULA_RETURN_IF_ERROR(Insert("INSERT INTO images VALUES (?, ?, ?)", id, name, camera));
  OCULA_RETURN_IF_ERROR(
      Insert("INSERT INTO keypoints VALUES (?, ?, 4, ?)", id, spec.rows(), keypoints));
  return Insert("INSERT INTO descriptors VALUES (?, 0, ?, ?, ?)", id, spec.rows(), spec.columns(),
                features.descriptors.ToVector<uint8_t>());
}

absl::Status ColmapDatabase::AddPair(int first, int second, const PairMatches& pair) {
  const int64_t id = int64_t{std::numeric_limits<int32_t>::max()} * first + second;
  std::vector<std::array<int32_t, 2>> matches, inliers;
  for (size_t i = 0; i < pair.matches.size(); ++i) {
    matches.push_back({pair.matches[i].query, pair.matches[i].train});
    if (pair.inliers.at(i) != 0) inliers.push_back(matches.back());
  }
  const Geometry& geometry = pair.geometry;
  const int kind = geometry.plane_count > kPlanarShare * geometry.inlier_count ? kPlanarOrPanoramic
                                                                               : kUncalibrated;
  OCULA_RETURN_IF_ERROR(
      Insert("INSERT INTO matches VALUES (?, ?, 2, ?)", id, std::ssize(matches), matches));
  return Insert(
      "INSERT INTO two_view_geometries (pair_id, rows, cols, data, config, F, H) VALUES (?, ?, 2, "
      "?, ?, ?, ?)",
      id, std::ssize(inliers), inliers, geometry.matrix ? kind : kUndefined,
      EntriesOf(geometry.matrix), EntriesOf(geometry.plane));
}

absl::Status ColmapDatabase::Finish() {
  OCULA_RETURN_IF_ERROR(Check(sqlite3_exec(database_, "COMMIT", nullptr, nullptr, nullptr)));
  OCULA_RETURN_IF_ERROR(Check(sqlite3_close(std::exchange(database_, nullptr))));
  const FileDescriptor file(open(partial_.c_str(), O_RDONLY | O_CLOEXEC));
  if (fsync(file.get()) != 0) return absl::ErrnoToStatus(errno, "cannot write " + path_.string());
  // SQLite would apply an earlier database's journal to this one.
  for (const char* suffix : {"-wal", "-shm", "-journal"}) unlink((path_.string() + suffix).c_str());
  if (rename(partial_.c_str(), path_.c_str()) != 0)
    return absl::ErrnoToStatus(errno, "cannot write " + path_.string());
  partial_.clear();
  return absl::OkStatus();
}

}  // namespace ocula::cli

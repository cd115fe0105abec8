#include "server/collections/store/schema.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace ocula::server::sql {
namespace {

// Times are microseconds since 1970, and element types are the protocol's numbers. An image's rows
// are little-endian and packed, in parts that end at `end_row`. Removals are numbered in order, so
// that a reader can catch up.
constexpr const char* kFormat1 = R"sql(
CREATE TABLE collections (
  generation {integer} PRIMARY KEY,
  name {text} NOT NULL UNIQUE,
  create_time {integer} NOT NULL,
  expire_time {integer},
  element_type {integer},
  length {integer} NOT NULL DEFAULT 0,
  images {integer} NOT NULL DEFAULT 0,
  wide_images {integer} NOT NULL DEFAULT 0,
  row_count {integer} NOT NULL DEFAULT 0,
  next_image {integer} NOT NULL DEFAULT 0
) {options};
CREATE INDEX collections_by_expiry ON collections (expire_time);
CREATE TABLE images (
  generation {integer} NOT NULL REFERENCES collections ON DELETE CASCADE,
  image {integer} NOT NULL,
  row_count {integer} NOT NULL,
  kept_type {integer} NOT NULL,
  label {text} NOT NULL,
  PRIMARY KEY (generation, image)
) {small_rows};
CREATE TABLE parts (
  generation {integer} NOT NULL,
  image {integer} NOT NULL,
  end_row {integer} NOT NULL,
  data {blob} NOT NULL,
  UNIQUE (generation, image, end_row),
  FOREIGN KEY (generation, image) REFERENCES images ON DELETE CASCADE
) {options};
CREATE TABLE removals (
  generation {integer} NOT NULL REFERENCES collections ON DELETE CASCADE,
  ordinal {integer} NOT NULL,
  image {integer} NOT NULL,
  PRIMARY KEY (generation, ordinal)
) {small_rows};
CREATE TABLE writes (
  id {text} PRIMARY KEY,
  digest {blob} NOT NULL,
  result {integer} NOT NULL,
  time {integer} NOT NULL
) {small_rows};
CREATE INDEX writes_by_time ON writes (time);
)sql";

// `features` is the JSON of how a collection's features are made, or empty. Keypoints are in parts,
// as rows are. records.h defines the checksums. What a write has deleted is `garbage` until it is
// purged, so that deleting needs next to no room, and no look at what may be damaged.
constexpr const char* kFormat2 = R"sql(
ALTER TABLE collections ADD COLUMN features {blob} NOT NULL DEFAULT {empty};
ALTER TABLE collections ADD COLUMN has_keypoints {integer} NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN width {integer} NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN height {integer} NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN part_checksums {blob} NOT NULL DEFAULT {empty};
ALTER TABLE images ADD COLUMN checksum {integer} NOT NULL DEFAULT 0;
CREATE TABLE keypoints (
  generation {integer} NOT NULL,
  image {integer} NOT NULL,
  end_row {integer} NOT NULL,
  data {blob} NOT NULL,
  UNIQUE (generation, image, end_row),
  FOREIGN KEY (generation, image) REFERENCES images ON DELETE CASCADE
) {options};
CREATE TABLE garbage (
  generation {integer} NOT NULL,
  first_image {integer} NOT NULL,
  last_image {integer} NOT NULL,
  PRIMARY KEY (generation, last_image)
) {small_rows};
)sql";

}  // namespace

std::vector<std::string> StatementsFor(int64_t version, const Dialect& dialect) {
  const std::string script = absl::StrReplaceAll(
      version == 1 ? kFormat1 : kFormat2, {{"{empty}", dialect.empty_blob},
                                           {"{integer}", dialect.integer},
                                           {"{text}", dialect.text},
                                           {"{blob}", dialect.blob},
                                           {"{options}", dialect.table_options},
                                           {"{small_rows}", dialect.small_row_table_options}});
  return absl::StrSplit(script, ';', absl::SkipWhitespace());
}

std::string Migrating(absl::string_view place, int64_t version) {
  return absl::StrCat("migrating ", place, " from format ", version, " to ", kFormatVersion,
                      ", which earlier versions of Ocula cannot open");
}

absl::Status NewerFormat(absl::string_view place, int64_t version, absl::string_view flag) {
  return absl::FailedPreconditionError(
      absl::StrCat(place, " has format ", version,
                   " from a newer version of Ocula, and this one (" OCULA_VERSION ") reads format ",
                   kFormatVersion, "; it was left as it is, so upgrade, or use another ", flag));
}

}  // namespace ocula::server::sql

#include <future>

#include "server/collections/catalog.h"
#include "server/collections/store/drivers.h"
#include "server/collections/store/sql_store.h"
#include "server/collections/store/sqlite.h"
#include "tests/unit/postgres_server.h"

namespace ocula::test {
namespace {

using enum ElementType;
using enum absl::StatusCode;
using server::ImageToStore;

ImageToStore Image(const Tensor& rows, const std::string& label = "") {
  return {rows, rows.type(), label};
}

void Ignore(const std::string& /*news*/) {}

// Runs `work(0)` to `work(count - 1)` at once.
void Together(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> running(count);
  for (int i = 0; i < count; ++i) running[i] = std::async(std::launch::async, work, i);
  for (std::future<void>& each : running) each.get();
}

// Its parameter is "sqlite" or "postgres".
class StoreTest : public testing::TestWithParam<std::string> {
 protected:
  StoreTest() {
    if (is_postgres()) Execute("DROP SCHEMA IF EXISTS ocula CASCADE");
    Must(store_->Create({}, "c", {}, {}));
  }

  static bool is_postgres() { return GetParam() == "postgres"; }

  std::unique_ptr<server::Store> OpenStore() {
    return server::NewSqlStore(is_postgres()
                                   ? server::PostgresDriver(PostgresServer::Shared().url(), Ignore)
                                   : server::SqliteDriver(folder_.path(), Ignore),
                               [this] { return now_; });
  }

  // Goes around the store. Returns the first column of the last row.
  int64_t Execute(const std::string& sql) const {
    if (!is_postgres()) {
      return Must(Must(server::sqlite::Connection::Open(folder_.path() / "collections.sqlite3"))
                      ->RunForInteger(sql));
    }
    int64_t value = 0;
    const auto connection = PostgresServer::Shared().Connect();
    EXPECT_TRUE(connection->Send("SET search_path = ocula").ok());
    EXPECT_EQ(connection->Await(sql, {}, [&](const auto& row) { value = row.Int64(0); }),
              absl::OkStatus());
    return value;
  }

  CollectionInfo Describe(const std::string& name = "c") {
    return Must(store_->Open(name, {}))->collection().info;
  }

  Random random_{1};
  const Tensor small_ = random_.Image(kUint16, {3, 5});
  absl::Time now_ = absl::FromUnixSeconds(1'800'000'000);
  const TemporaryFolder folder_;
  std::unique_ptr<server::Store> store_ = OpenStore();
};

class PostgresTest : public StoreTest {};

INSTANTIATE_TEST_SUITE_P(, StoreTest, testing::Values("sqlite", "postgres"),
                         [](const auto& each) { return each.param; });
INSTANTIATE_TEST_SUITE_P(, PostgresTest, testing::Values("postgres"));

TEST_P(StoreTest, AnyRowsOfAnImageOfManyPartsReadBackAfterReopening) {
  const Tensor rows = random_.Image(kInt32, {100, 4096});
  Must(store_->Add({}, "c", {Image(Tensor()), Image(rows)}));
  store_ = OpenStore();
  const auto snapshot = Must(store_->Open("c", {}));
  for (const auto& [first, count] :
       {std::pair(0, 100), {0, 16}, {15, 2}, {16, 16}, {17, 3}, {31, 69}, {99, 1}}) {
    EXPECT_TRUE(Same(Must(snapshot->ReadRows(1, first, count)), rows.Slice(first, count))) << first;
  }
}

TEST_P(StoreTest, MissingRowsAreDataLoss) {
  Must(store_->Add({}, "c", {Image(random_.Image(kInt32, {48, 4096}))}));
  Execute("DELETE FROM parts WHERE end_row = 32");
  EXPECT_TRUE(
      Fails(Must(store_->Open("c", {}))->ReadRows(0, 0, 48).status(), kDataLoss, "image 0"));
  Must(store_->Add({}, "c", {Image(random_.Image(kInt32, {48, 4096}))}));
  Execute("DELETE FROM parts WHERE image = 0");
  EXPECT_TRUE(Fails(Must(store_->Open("c", {}))->ReadRows(0, 0, 1).status(), kDataLoss, "image 0"));
}

TEST_P(StoreTest, AChangeToAnyFieldIsDataLossUntilTheImageIsRemoved) {
  const Tensor rows = random_.Image(kInt32, {48, 4096});
  Must(store_->Add({}, "c", {Image(rows)}));
  for (const char* damage :
       {"images SET label = 'b'", "images SET row_count = 47", "images SET kept_type = 1",
        "images SET width = 1", "images SET part_checksums = substr(part_checksums, 5)",
        "parts SET data = (SELECT data FROM parts WHERE image = 0 AND end_row = 16)"}) {
    const int image = Must(store_->Add({}, "c", {Image(rows, "a")}));
    Execute(absl::StrCat("UPDATE ", damage, " WHERE image = ", image));
    const auto checked = Must(Must(store_->Open("c", {}))->CheckImage(1));
    EXPECT_TRUE(Fails(checked.value_or(server::Snapshot::Checked()).damage, kDataLoss,
                      absl::StrCat("image ", image)))
        << damage;
    EXPECT_TRUE(Same(Must(Must(store_->Open("c", {}))->ReadRows(0, 0, 48)), rows));
    EXPECT_EQ(store_->Remove({}, "c", image), absl::OkStatus());
    EXPECT_EQ(Describe().rows, 48);
  }
  EXPECT_EQ(Execute("SELECT count(*) FROM parts"), 3);
  Execute("DELETE FROM images");
  EXPECT_TRUE(Fails(Must(store_->Open("c", {}))->CheckCount(), kDataLoss, "should have 1"));
}

TEST_P(StoreTest, WhatIsDeletedIsPurgedAndNothingElse) {
  Must(store_->Create({}, "many", {}, {}));
  Must(store_->Add({}, "c", {Image(small_)}));
  Must(store_->Add({}, "many", std::vector(2500, Image(small_))));
  EXPECT_EQ(store_->Remove({}, "many", 7), absl::OkStatus());
  EXPECT_EQ(store_->Delete({}, "many"), absl::OkStatus());
  for (const auto& [table, left] :
       {std::pair("images", 1), {"parts", 1}, {"removals", 0}, {"garbage", 0}})
    EXPECT_EQ(Execute(absl::StrCat("SELECT count(*) FROM ", table)), left) << table;
}

TEST_P(StoreTest, ImagesReadBackInOrderOrNotWhateverTheyAreKeptAs) {
  std::vector<ImageToStore> images;
  for (int i = 0; i < 150; ++i) {
    const int rows = random_.Pick({0, 1, 2, 7, 70});
    images.push_back({random_.Image(random_.Pick({kUint8, kFloat32}), {rows, 1000}), kFloat32});
  }
  Must(store_->Add({}, "c", images));
  const auto snapshot = Must(store_->Open("c", {}));
  for (int step = 0; step < 400; ++step) {
    const int image = step < 150 ? step : random_.Between(0, 149);
    const int rows = static_cast<int>(images[image].rows.spec().rows());
    if (rows == 0) continue;
    const int first = random_.Between(0, rows - 1), count = random_.Between(1, rows - first);
    ASSERT_TRUE(Same(Must(snapshot->ReadRows(image, first, count)),
                     images[image].rows.Slice(first, count)));
  }
}

TEST_P(StoreTest, AnAddIsWholeOrAbsent) {
  EXPECT_TRUE(IsInvalid(
      store_->Add({}, "c", {Image(small_), Image(random_.Image(kUint16, {3, 6}))}).status(),
      "images[1].descriptors is uint16 [3, 6] and collection \"c\" is uint16 [3, 5]"));
  EXPECT_EQ(Describe().next_image, 0);
  EXPECT_FALSE(Describe().element_type.has_value());
}

TEST_P(StoreTest, ASnapshotOutlivesWhatIsWrittenAfterIt) {
  Must(store_->Add({}, "c", {Image(small_, "kept")}));
  const auto snapshot = Must(store_->Open("c", {}));
  ASSERT_TRUE(store_->Delete({}, "c").ok() && store_->Tidy().ok());
  EXPECT_TRUE(Same(Must(snapshot->ReadRows(0, 0, 3)), small_));
  EXPECT_EQ(Must(DescribeImage(*snapshot, 0)).label, "kept");
}

TEST_P(StoreTest, ARepeatedWriteChangesNothingForADay) {
  const server::WriteId add{"a", "add"}, clear{"b", "clear"};
  ASSERT_TRUE(store_->Clear(clear, "c").ok());
  EXPECT_EQ(Must(store_->Add(add, "c", {Image(small_)})), 0);
  store_ = OpenStore();
  now_ += absl::Hours(23);
  ASSERT_TRUE(store_->Tidy().ok() && store_->Clear(clear, "c").ok());
  EXPECT_EQ(Must(store_->Add(add, "c", {Image(small_)})), 0);
  EXPECT_TRUE(IsInvalid(store_->Remove({"a", "remove"}, "c", 0), "used for a different write"));
  EXPECT_EQ(Describe().images, 1);
  now_ += absl::Hours(2);
  ASSERT_TRUE(store_->Tidy().ok());
  EXPECT_EQ(Must(store_->Add(add, "c", {Image(small_)})), 1);
}

TEST_P(StoreTest, AnExpiredCollectionIsGoneAtOnceAndItsSpaceComesBack) {
  Must(store_->Create({}, "scratch", absl::Seconds(10), {}));
  Must(store_->Add({}, "scratch", {Image(random_.Image(kUint8, {1000, 1000}))}));
  ASSERT_TRUE(store_->Clear({}, "c").ok());
  const char* const size = is_postgres() ? "SELECT count(*) FROM parts" : "PRAGMA page_count";
  const int64_t before = Execute(size);
  now_ += absl::Seconds(10);
  EXPECT_TRUE(Fails(store_->Open("scratch", {}).status(), kNotFound, "scratch"));
  EXPECT_EQ(Must(store_->List("", "", 10)).size(), 1);
  ASSERT_TRUE(store_->Tidy().ok());
  EXPECT_LT(Execute(size), before / 2);
}

TEST_P(StoreTest, NamesAndLabelsAreOnlyData) {
  using std::string_literals::operator""s;
  for (const std::string& name :
       {"'; DROP TABLE images; --"s, "../c"s, "c\0d"s, "c\0e"s, "C"s, "1e3"s, "%"s}) {
    Must(store_->Create({}, name, {}, {}));
    Must(store_->Add({}, name, {Image(small_, name)}));
    EXPECT_EQ(Describe(name).name, name);
    EXPECT_EQ(Must(DescribeImage(*Must(store_->Open(name, {})), 0)).label, name);
  }
  EXPECT_EQ(Describe().images, 0);
}

TEST_P(StoreTest, ANewerFormatIsRefusedEvenOnceOpen) {
  Execute(is_postgres() ? "UPDATE format SET version = 3" : "PRAGMA user_version = 3");
  EXPECT_TRUE(Fails(store_->Delete({}, "c"), kFailedPrecondition, "newer version"));
  EXPECT_TRUE(Fails(OpenStore()->Open("c", {}).status(), kFailedPrecondition, "format 3"));
  EXPECT_EQ(Execute("SELECT count(*) FROM collections"), 1);
}

TEST_P(StoreTest, TheCatalogCatchesUpWithAnotherWriter) {
  engine::SegmentCache cache(0);
  server::Catalog catalog(*store_, cache, 1 << 20);
  const auto other = OpenStore();
  const auto images = [&] { return Must(catalog.Open("c")).train.layout->images(); };
  Must(other->Add({}, "c", {Image(small_), Image(small_), Image(Tensor())}));
  EXPECT_THAT(images(), testing::ElementsAre(0, 1, 2));
  Must(other->Add({}, "c", {Image(small_), Image(small_)}));
  ASSERT_TRUE(other->Remove({}, "c", 3).ok() && other->Remove({}, "c", 0).ok());
  EXPECT_THAT(images(), testing::ElementsAre(1, 2, 4));
  ASSERT_TRUE(other->Remove({}, "c", 4).ok());
  EXPECT_THAT(images(), testing::ElementsAre(1, 2));
  ASSERT_TRUE(other->Clear({}, "c").ok());
  Must(other->Add({}, "c", std::vector(5000, Image(small_))));
  EXPECT_EQ(Must(catalog.Open("c")).train.layout->rows(), 15'000);
}

TEST_P(StoreTest, ReplicasTakeTurnsAndMakeEachWriteOnce) {
  Together(4, [&](int /*replica*/) {
    const auto replica = OpenStore();
    for (int i = 0; i < 20; ++i) {
      EXPECT_EQ(Must(replica->Add({std::to_string(i), "add"}, "c", {Image(small_)})), i);
    }
  });
  EXPECT_EQ(Describe().rows, 60);

  // A clear replaces the collection's row, and nobody may miss it in between.
  Together(4, [&](int replica) {
    for (int i = 0; i < 20; ++i) {
      if (replica == 0) {
        EXPECT_EQ(store_->Clear({}, "c"), absl::OkStatus());
      }
      Must(store_->Add({}, "c", {Image(small_)}));
      const auto snapshot = Must(store_->Open("c", {}));
      EXPECT_EQ(Must(snapshot->ListImages(0, 999)).size(), snapshot->collection().info.images);
    }
  });
}

TEST_P(StoreTest, AnImportAppearsWholeWithItsGaps) {
  const CollectionInfo wanted = {"c", kUint16, 5, 3, 6, 12, now_ - absl::Hours(9)};
  Must(store_->Add({}, "c", {Image(random_.Image(kUint8, {1, 1}))}));
  const CollectionInfo old = Describe();
  ASSERT_TRUE(store_->Stage({"1", ""}, "id", {Image(small_, "a"), Image(Tensor())}, {2, 3}).ok());
  EXPECT_TRUE(IsInvalid(store_->Import({}, "id", wanted, true), "staged has 2 images"));
  EXPECT_TRUE(IsInvalid(store_->Stage({}, "id", {Image(small_)}, {3}), "must be from 4"));
  for (int i = 0; i < 2; ++i)
    ASSERT_TRUE(store_->Stage({"2", ""}, "id", {Image(small_)}, {9}).ok());
  EXPECT_TRUE(Fails(store_->Import({}, "id", wanted, false), kAlreadyExists, "c"));
  EXPECT_THAT(Must(store_->List("", "", 10)), testing::ElementsAre(old));
  EXPECT_EQ(Must(store_->Count()).rows, 1);

  for (int i = 0; i < 2; ++i) ASSERT_TRUE(store_->Import({"3", ""}, "id", wanted, true).ok());
  now_ += absl::Hours(2);
  EXPECT_EQ(Describe(), wanted);
  engine::SegmentCache cache(0);
  server::Catalog catalog(*store_, cache, 1 << 20);
  EXPECT_THAT(Must(catalog.Open("c")).train.layout->images(), testing::ElementsAre(2, 3, 9));
  ASSERT_TRUE(store_->Remove({}, "c", 3).ok());
  EXPECT_EQ(Must(store_->Add({}, "c", {Image(small_)})), 12);
  EXPECT_THAT(Must(catalog.Open("c")).train.layout->images(), testing::ElementsAre(2, 9, 12));
}

TEST_P(StoreTest, AnAbandonedImportIsForgottenAndCannotBeFinishedInPart) {
  ASSERT_TRUE(store_->Stage({}, "id", {Image(small_)}, {0}).ok());
  now_ += absl::Minutes(61);
  ASSERT_TRUE(store_->Tidy().ok());
  EXPECT_EQ(Execute("SELECT count(*) FROM parts"), 0);
  ASSERT_TRUE(store_->Stage({}, "id", {Image(small_)}, {1}).ok());
  EXPECT_TRUE(IsInvalid(store_->Import({}, "id", {"d", kUint16, 5, 2, 6, 2, now_}, false),
                        "staged has 1 images"));
}

TEST_P(PostgresTest, ReplicasThatStartTogetherMakeTheSchemaOnce) {
  Execute("DROP SCHEMA ocula CASCADE");
  Together(6, [&](int replica) { Must(OpenStore()->Create({}, std::to_string(replica), {}, {})); });
  EXPECT_EQ(Must(store_->Count()).collections, 6);
}

TEST_P(PostgresTest, AnotherProgramsTablesAreLeftAlone) {
  Execute("DROP TABLE format");
  EXPECT_TRUE(Fails(OpenStore()->Tidy(), kFailedPrecondition, "not Ocula's"));
  EXPECT_EQ(Execute("SELECT count(*) FROM collections"), 1);
}

TEST_P(PostgresTest, AfterARestoreTheCatalogTrustsNothingThatItKnew) {
  engine::SegmentCache cache(0);
  server::Catalog catalog(*store_, cache, 1 << 20);
  Must(store_->Add({}, "c", {Image(small_)}));
  const auto before = Must(catalog.Open("c")).train.layout;
  EXPECT_EQ(Must(catalog.Open("c")).train.layout, before);
  PostgresServer::Shared().Stop();
  PostgresServer::Shared().Start();
  EXPECT_NE(Must(catalog.Open("c")).train.layout, before);
}

TEST_P(PostgresTest, AWriteThatFailsLateChangesNothingAndSparesItsConnection) {
  Execute("ALTER TABLE parts ADD CHECK (image <> 1)");
  EXPECT_TRUE(Fails(store_->Add({"a", ""}, "c", std::vector(3, Image(small_))).status(),
                    kFailedPrecondition, "check constraint"));
  EXPECT_EQ(Describe().images, 0);
  EXPECT_EQ(Must(store_->Add({"a", ""}, "c", {Image(small_)})), 0);
}

TEST_P(PostgresTest, AWriteMayWaitLongerThanTheDatabaseMayBeSilent) {
  const auto store =
      server::OpenStore("", PostgresServer::Shared().url() + "&connect_timeout=2", Ignore);
  const auto other = PostgresServer::Shared().Connect();
  ASSERT_TRUE(other->Send("BEGIN").ok() && other->Await("LOCK ocula.parts").ok());
  auto added = std::async(std::launch::async, [&] { return store->Add({}, "c", {Image(small_)}); });
  EXPECT_EQ(added.wait_for(std::chrono::milliseconds(2500)), std::future_status::timeout);
  EXPECT_TRUE(other->RollBack());
  EXPECT_EQ(Must(added.get()), 0);
}

TEST_P(PostgresTest, ReadersBeyondTheLimitWaitAndWritersDoNot) {
  std::vector<std::unique_ptr<server::Snapshot>> snapshots(16);
  for (auto& each : snapshots) each = Must(store_->Open("c", {}));
  auto waiting = std::async(std::launch::async, [&] { return Describe().images; });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  EXPECT_TRUE(store_->Open("c", Caller{7}).ok());
  Must(store_->Add({}, "c", {Image(small_)}));
  snapshots.pop_back();
  EXPECT_EQ(waiting.get(), 1);
}

TEST_P(PostgresTest, NoErrorShowsAnyOfThePassword) {
  const PostgresServer& postgres = PostgresServer::Shared();
  const auto complaint = [](const std::string& url) {
    return server::OpenStore("", url, Ignore)->Tidy();
  };
  EXPECT_TRUE(Fails(complaint(postgres.url("postgres:SECRET")), kFailedPrecondition, "password"));
  for (const std::string password :
       {"SECRET", "SECRET@SECRET", "SECRET/SECRET", "1/SECRET", "SECRET%zz", "SECRET/?SECRET"}) {
    const absl::Status status = complaint(postgres.url("postgres:" + password));
    EXPECT_TRUE(Fails(status, kFailedPrecondition, "--database_url")) << password;
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("SECRET")));
  }
  for (const char* url : {"password=SECRET SECRET", "mysql://u:SECRET@h/d", "u:SECRET@h/d?a=b"}) {
    EXPECT_TRUE(Fails(complaint(url), kFailedPrecondition, "it must be like postgresql://"));
    EXPECT_THAT(complaint(url).ToString(), testing::Not(testing::HasSubstr("SECRET")));
  }
}

}  // namespace
}  // namespace ocula::test

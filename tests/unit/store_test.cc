#include "server/search/catalog.h"
#include "server/store/sqlite.h"
#include "server/store/sqlite_store.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using enum absl::StatusCode;
using server::ImageToStore;

ImageToStore Image(const Tensor& rows, const std::string& label = "") {
  return {rows, rows.type(), label};
}

class StoreTest : public testing::Test {
 protected:
  StoreTest() { Must(store_->Create({}, "c", {})); }

  std::unique_ptr<server::Store> OpenStore() {
    return server::NewSqliteStore(folder_.path(), [this] { return now_; });
  }
  std::unique_ptr<server::sqlite::Connection> OpenFile() const {
    return Must(server::sqlite::Connection::Open(folder_.path() / "collections.sqlite3"));
  }
  CollectionInfo Describe(const std::string& name = "c") {
    return Must(store_->Open(name))->collection().info;
  }

  Random random_{1};
  const Tensor small_ = random_.Image(kUint16, {3, 5});
  absl::Time now_ = absl::FromUnixSeconds(1'800'000'000);
  const TemporaryFolder folder_;
  std::unique_ptr<server::Store> store_ = OpenStore();
};

TEST_F(StoreTest, AnyRowsOfAnImageOfManyPartsReadBackAfterReopening) {
  const Tensor rows = random_.Image(kInt32, {100, 4096});
  Must(store_->Add({}, "c", {Image(Tensor()), Image(rows)}));
  store_ = OpenStore();
  const auto snapshot = Must(store_->Open("c"));
  for (const auto& [first, count] :
       {std::pair(0, 100), {0, 16}, {15, 2}, {16, 16}, {17, 3}, {31, 69}, {99, 1}}) {
    EXPECT_TRUE(Same(Must(snapshot->ReadRows(1, first, count)), rows.Slice(first, count))) << first;
  }
}

TEST_F(StoreTest, MissingRowsAreDataLoss) {
  Must(store_->Add({}, "c", {Image(random_.Image(kInt32, {48, 4096}))}));
  ASSERT_TRUE(OpenFile()->Run("DELETE FROM parts WHERE end_row = 32").ok());
  EXPECT_TRUE(Fails(Must(store_->Open("c"))->ReadRows(0, 0, 48).status(), kDataLoss, "image 0"));
}

TEST_F(StoreTest, AnAddIsWholeOrAbsent) {
  EXPECT_TRUE(IsInvalid(
      store_->Add({}, "c", {Image(small_), Image(random_.Image(kUint16, {3, 6}))}).status(),
      "images[1].descriptors is uint16 [3, 6] and collection \"c\" is uint16 [3, 5]"));
  EXPECT_EQ(Describe().next_image, 0);
  EXPECT_FALSE(Describe().element_type.has_value());
}

TEST_F(StoreTest, ASnapshotOutlivesWhatIsWrittenAfterIt) {
  Must(store_->Add({}, "c", {Image(small_, "kept")}));
  const auto snapshot = Must(store_->Open("c"));
  ASSERT_TRUE(store_->Delete({}, "c").ok() && store_->Tidy().ok());
  EXPECT_TRUE(Same(Must(snapshot->ReadRows(0, 0, 3)), small_));
  EXPECT_EQ(Must(DescribeImage(*snapshot, 0)).label, "kept");
}

TEST_F(StoreTest, ARepeatedWriteChangesNothingForADay) {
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

TEST_F(StoreTest, AnExpiredCollectionIsGoneAtOnceAndItsSpaceComesBack) {
  Must(store_->Create({}, "scratch", absl::Seconds(10)));
  Must(store_->Add({}, "scratch", {Image(random_.Image(kUint8, {1000, 1000}))}));
  ASSERT_TRUE(store_->Clear({}, "c").ok());
  const int64_t pages = Must(OpenFile()->RunForInteger("PRAGMA page_count"));
  now_ += absl::Seconds(10);
  EXPECT_TRUE(Fails(store_->Open("scratch").status(), kNotFound, "scratch"));
  EXPECT_EQ(Must(store_->List("", 10)).size(), 1);
  ASSERT_TRUE(store_->Tidy().ok());
  EXPECT_LT(Must(OpenFile()->RunForInteger("PRAGMA page_count")), pages / 2);
}

TEST_F(StoreTest, NamesAndLabelsAreOnlyData) {
  using std::string_literals::operator""s;
  for (const std::string& name :
       {"'; DROP TABLE images; --"s, "../c"s, "c\0d"s, "c\0e"s, "C"s, "1e3"s, "%"s}) {
    Must(store_->Create({}, name, {}));
    Must(store_->Add({}, name, {Image(small_, name)}));
    EXPECT_EQ(Describe(name).name, name);
    EXPECT_EQ(Must(DescribeImage(*Must(store_->Open(name)), 0)).label, name);
  }
  EXPECT_EQ(Describe().images, 0);
}

TEST_F(StoreTest, AFileOfANewerFormatIsRefusedEvenOnceOpen) {
  ASSERT_TRUE(OpenFile()->Run("PRAGMA user_version = 2").ok());
  EXPECT_TRUE(Fails(store_->Delete({}, "c"), kFailedPrecondition, "newer version"));
  EXPECT_TRUE(Fails(OpenStore()->Open("c").status(), kFailedPrecondition, "format 2"));
  EXPECT_EQ(Must(OpenFile()->RunForInteger("SELECT count(*) FROM collections")), 1);
}

TEST_F(StoreTest, TheCatalogCatchesUpWithAnotherWriter) {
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

}  // namespace
}  // namespace ocula::test

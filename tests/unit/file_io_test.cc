#include "common/file_io.h"

#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

namespace fs = std::filesystem;

class NewFileTest : public testing::Test {
 protected:
  NewFileTest() {
    fs::create_directories(folder);
    EXPECT_EQ(WriteFile(path, "old"), absl::OkStatus());
  }
  ~NewFileTest() override { fs::remove_all(folder); }

  const fs::path folder = fs::path(testing::TempDir()) / absl::StrCat("ocula-files-", getpid());
  const fs::path path = folder / "file";
};

TEST_F(NewFileTest, KeepsThePermissionsAndTheLinks) {
  for (const auto permissions : {fs::perms{0600}, fs::perms{0666}}) {
    fs::permissions(path, permissions);
    const fs::path link = folder / absl::StrCat(static_cast<int>(permissions));
    fs::create_symlink("file", link);
    EXPECT_EQ(WriteFile(link, link.string()), absl::OkStatus());
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(Must(ReadFile(path)), link.string());
    EXPECT_EQ(fs::status(path).permissions(), permissions);
  }
}

TEST_F(NewFileTest, LeavesNoTraceUnlessCommitted) {
  {
    NewFile file(path);
    ASSERT_EQ(file.Open(), absl::OkStatus());
    ASSERT_EQ(write(file.descriptor(), "new", 3), 3);
  }
  EXPECT_EQ(Must(ReadFile(path)), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(NewFileTest, WritesToTheVeryFileOfADescriptor) {
  const FileDescriptor opened(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::string name = absl::StrCat("/dev/fd/", opened.get());
  EXPECT_EQ(WriteFile(name, "new"), absl::OkStatus());
  EXPECT_EQ(Must(ReadFile(name)), "new");
}

}  // namespace
}  // namespace ocula::test

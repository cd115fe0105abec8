// `ocula colmap`. Photographs' features pass through a collection of its own, which matches and
// verifies them.
#include <atomic>
#include <cmath>
#include <csignal>
#include <map>
#include <random>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "client/cli/commands/batch.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/colmap_database.h"
#include "client/cli/io/file_readers.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/printing.h"
#include "client/cli/io/progress.h"
#include "client/cli/options/features.h"
#include "common/option_ranges.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

enum class CameraSharing { kAuto = 1, kShared, kEach };

// The defaults are COLMAP's.
struct ColmapArguments {
  Path folder;
  Path database;
  bool replace = false;
  int jobs = 8;
  CameraSharing cameras = CameraSharing::kAuto;
  std::optional<int> overlap;
  Path pairs;
  std::string prefix;
  FeatureOptions features{
      .max_features = 8192, .max_side = 3200, .root = true, .contrast_threshold = 0.02};
  double ratio = 0.8;
  VerifyOptions verify{.model = GeometricModel::kFundamental, .threshold = 4};
};

// Only for a command that is killed outright.
constexpr absl::Duration kScratchLife = absl::Hours(48);
constexpr size_t kPairsInCall = 100'000;

std::atomic<bool> is_interrupted = false;

absl::Status CheckNotInterrupted() {
  return is_interrupted ? absl::CancelledError("interrupted") : absl::OkStatus();
}

// COLMAP takes a photograph's pixels as they are stored, whatever its EXIF orientation.
Features InStoredPixels(Features upright, int orientation) {
  const bool is_transposed = orientation >= 5;
  const bool flips_x = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
  const bool flips_y = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
  const auto width = static_cast<float>(upright.size.width),
             height = static_cast<float>(upright.size.height);
  std::vector<float> values = upright.keypoints.ToVector<float>();
  for (auto row = values.begin(); row != values.end(); row += kKeypointColumns) {
    float &x = row[0], &y = row[1], &angle = row[3];
    x = flips_x ? width - x - 0.5F : x + 0.5F;
    y = flips_y ? height - y - 0.5F : y + 0.5F;
    if (flips_x) angle = 180 - angle;
    if (flips_y) angle = -angle;
    if (!is_transposed) continue;
    std::swap(x, y);
    angle = 90 - angle;
  }
  if (is_transposed) std::swap(upright.size.width, upright.size.height);
  upright.keypoints = *Tensor::FromVector(upright.keypoints.shape(), std::move(values));
  return upright;
}

// Pairs of photographs' places in the folder's order, with the earlier first.
using PhotoPairs = std::set<std::pair<int, int>>;

absl::StatusOr<PhotoPairs> ReadPhotoPairs(const Path& path, const InputFiles& photos) {
  std::map<std::string, double> places;
  for (const InputFile& photo : photos.files) places[photo.name] = photo.index;
  TableForm form = PairForm();
  form.look_up = [&places](const std::string& name) {
    const auto found = places.find(name);
    return found != places.end() ? std::optional(found->second) : std::nullopt;
  };
  OCULA_ASSIGN_OR_RETURN(const std::vector<double> rows, ReadRows(path, form));
  PhotoPairs pairs;
  for (size_t i = 0; i < rows.size(); i += 2) {
    const auto [first, second] = std::minmax(rows[i], rows[i + 1]);
    if (first < 0 || second >= static_cast<double>(places.size()))
      return Invalid(path.string(), " has the pair ", rows[i], " and ", rows[i + 1],
                     ", but there are ", places.size(), " photographs");
    if (first != second) pairs.emplace(first, second);
  }
  return pairs;
}

class ColmapJob {
 public:
  ColmapJob(const Client& client, const ColmapArguments& arguments, Collection scratch,
            ColmapDatabase& database)
      : client_(client), arguments_(arguments), scratch_(std::move(scratch)), database_(database) {}

  // A photograph that cannot be used is named, and left out. Any other error ends the job.
  absl::Status AddPhotos(const InputFiles& photos) {
    const auto process = [this](const InputFile& file,
                                const Input& photo) -> absl::StatusOr<FileOutcome> {
      absl::StatusOr<FileOutcome> outcome = Extract(file, photo);
      const absl::Status& error = outcome.status();
      if (error.ok() || absl::IsInvalidArgument(error) || absl::IsResourceExhausted(error))
        return outcome;
      return FileOutcome{.in_order = [this, error] { return Stop(error); }};
    };
    left_out_ = ForEachPhoto(photos, arguments_.jobs, process);
    OCULA_RETURN_IF_ERROR(fatal_);
    return images_.empty() ? left_out_ : absl::OkStatus();
  }

  absl::Status AddPairs(const std::optional<PhotoPairs>& listed) {
    const auto count = static_cast<int>(images_.size());
    const int overlap = std::min(arguments_.overlap.value_or(count), count - 1);
    std::vector<ImagePair> pairs;  // Of indices into images_.
    if (listed) {
      for (const auto& [first, second] : *listed) {
        if (by_place_.contains(first) && by_place_.contains(second))
          pairs.push_back({by_place_[first], by_place_[second]});
      }
    }
    Progress progress(
        listed ? pairs.size() : int64_t{overlap} * count - int64_t{overlap} * (overlap + 1) / 2,
        "pairs");
    for (int first = 0; !listed && first < count; ++first) {
      for (int second = first + 1; second < std::min(count, first + 1 + overlap); ++second)
        pairs.push_back({first, second});
      if (pairs.size() >= kPairsInCall)
        OCULA_RETURN_IF_ERROR(Match(std::exchange(pairs, {}), progress));
    }
    return Match(pairs, progress);
  }

  const absl::Status& left_out() const { return left_out_; }
  std::string Summary() const {
    return absl::StrCat(images_.size(), " images, ", cameras_.size(),
                        cameras_.size() == 1 ? " camera" : " cameras", ", and ", verified_,
                        " verified pairs of ", matched_);
  }

 private:
  absl::Status Stop(const absl::Status& error) {
    fatal_.Update(error);
    return error.ok() ? error : absl::CancelledError(error.message());
  }

  // On several threads at once.
  absl::StatusOr<FileOutcome> Extract(const InputFile& file, const Input& photo) {
    OCULA_RETURN_IF_ERROR(CheckNotInterrupted());
    OCULA_ASSIGN_OR_RETURN(const FeaturesResult found,
                           client_.FindFeatures(photo, arguments_.features));
    const PhotoInfo info = DescribePhoto(std::get<EncodedImage>(photo.source()).file);
    const Features features = InStoredPixels(found.features, info.orientation);
    const absl::StatusOr<int> stored = scratch_.Add(NewImage::Of(features));
    return FileOutcome{
        found.report, [=, this, &file] {
          return Stop(stored.ok() ? Record(file, info, features, *stored) : stored.status());
        }};
  }

  absl::Status Record(const InputFile& file, const PhotoInfo& info, const Features& features,
                      int stored) {
    const auto [width, height] = features.size;
    const ColmapCamera camera{features.size, info.focal_length * std::hypot(width, height)};
    // Photographs of different sizes never share one.
    std::string kind = absl::StrCat(width, "x", height, " ");
    if (arguments_.cameras == CameraSharing::kAuto && info.focal_length > 0) {
      absl::StrAppend(&kind, info.focal_length, " ", info.camera);
    } else if (arguments_.cameras != CameraSharing::kShared) {
      absl::StrAppend(&kind, "#", file.index);
    }
    const auto [known, is_new] = cameras_.try_emplace(kind, cameras_.size() + 1);
    if (is_new) OCULA_RETURN_IF_ERROR(database_.AddCamera(known->second, camera));
    by_place_[file.index] = static_cast<int>(images_.size());
    images_.push_back(stored);
    return database_.AddImage(static_cast<int>(images_.size()), file.name, known->second, features);
  }

  absl::Status Match(const std::vector<ImagePair>& pairs, Progress& progress) {
    MatchPairsOptions options{.pairs = pairs,
                              .match = {.ratio = arguments_.ratio, .cross_check = true},
                              .verify = arguments_.verify};
    for (ImagePair& pair : *options.pairs)
      pair = {images_[pair.query_image], images_[pair.train_image]};
    PairStream stream = scratch_.MatchPairs(options);
    while (true) {
      OCULA_RETURN_IF_ERROR(CheckNotInterrupted());
      OCULA_ASSIGN_OR_RETURN(const std::optional<PairMatches> found, stream.Next());
      if (!found) return absl::OkStatus();
      const ImagePair& pair = pairs.at(found->position);
      OCULA_RETURN_IF_ERROR(database_.AddPair(pair.query_image + 1, pair.train_image + 1, *found));
      ++matched_;
      verified_ += found->geometry.matrix ? 1 : 0;
      progress.Succeeded({});
    }
  }

  const Client& client_;
  const ColmapArguments& arguments_;
  const Collection scratch_;
  ColmapDatabase& database_;
  std::vector<int> images_;      // Each one's index in the collection, in order of id.
  std::map<int, int> by_place_;  // Into that, from a photograph's place in the folder.
  std::map<std::string, int> cameras_;
  int64_t matched_ = 0;
  int64_t verified_ = 0;
  absl::Status left_out_;
  absl::Status fatal_;
};

absl::Status MakeDatabase(const Client& client, const ColmapArguments& arguments) {
  if (arguments.overlap && *arguments.overlap < 1)
    return Invalid("--overlap is ", *arguments.overlap, "; it must be at least 1");
  OCULA_RETURN_IF_ERROR(CheckRanges(arguments.verify, "--"));
  OCULA_RETURN_IF_ERROR(CheckRanges(MatchOptions{.ratio = arguments.ratio}, "--"));
  OCULA_ASSIGN_OR_RETURN(const InputFiles photos, ListPhotosUnder(arguments.folder));
  OCULA_RETURN_IF_ERROR(
      FileClaims(photos, {arguments.pairs}).Claim(arguments.database, "--output"));
  OCULA_RETURN_IF_ERROR(CheckFolderOf(arguments.database));
  if (std::error_code error; std::filesystem::exists(arguments.database, error)) {
    if (!std::filesystem::is_regular_file(arguments.database, error))
      return Invalid(arguments.database.string(), " is not a file");
    if (!arguments.replace)
      return Invalid(arguments.database.string(),
                     " already exists; use --replace, or another name");
  }
  std::optional<PhotoPairs> listed;
  if (!arguments.pairs.empty()) {
    OCULA_ASSIGN_OR_RETURN(listed, ReadPhotoPairs(arguments.pairs, photos));
  }

  // The first signal lets it tidy up, and a second ends it at once.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(number, [](int caught) {
      is_interrupted = true;
      std::signal(caught, SIG_DFL);
    });
  }
  std::signal(SIGPIPE, SIG_IGN);
  ColmapDatabase database(arguments.database);
  OCULA_RETURN_IF_ERROR(database.Open());
  std::random_device random;
  const std::string name =
      absl::StrCat(arguments.prefix, "colmap-", absl::Hex(random()), absl::Hex(random()));
  OCULA_ASSIGN_OR_RETURN(const Collection scratch,
                         client.CreateCollection(name, kScratchLife, {}, arguments.features));
  const absl::Cleanup delete_it = [&scratch] {
    if (const absl::Status deleted = scratch.Delete(); !deleted.ok())
      PrintProblem(absl::StrCat("warning: collection ", scratch.name(),
                                " stays until it expires: ", deleted.message()));
  };
  ColmapJob job(client, arguments, scratch, database);
  OCULA_RETURN_IF_ERROR(job.AddPhotos(photos));
  OCULA_RETURN_IF_ERROR(job.AddPairs(listed));
  OCULA_RETURN_IF_ERROR(database.Finish());
  PrintProblem(absl::StrCat("wrote ", arguments.database.string(), ": ", job.Summary()));
  return job.left_out();
}

}  // namespace

void DefineColmap(const Command& command) {
  const auto arguments = std::make_shared<ColmapArguments>();
  command
      .Add("photos", arguments->folder, "A folder of photographs, which may have folders of them")
      .Required();
  command.Add("-o,--output", arguments->database, "The database, such as database.db").Required();
  command.AddFlag("--replace", arguments->replace, "Take the place of a file of that name");
  command.Add("-j,--jobs", arguments->jobs, "How many photographs to work on at once");
  command.AddChoice<CameraSharing>(
      "--cameras", arguments->cameras, {"auto", "shared", "each"},
      "Which photographs of one size share a camera: those whose EXIF data have the same camera "
      "and focal length (the default), all, or none");
  const Option overlap =
      command.Add("--overlap", arguments->overlap,
                  "Match each photograph with only this many that follow it; by default, with all");
  command
      .Add("--pairs", arguments->pairs,
           "Match only these: a table with two photographs' names in each row")
      .Excludes({overlap});
  command.Add("--prefix", arguments->prefix,
              "How the name of its temporary collection starts, for a token that needs that");

  FeatureOptions& features = arguments->features;
  const Command group = command.AddGroup("Features and matches");
  group.Add("--max_features", features.max_features,
            "The most keypoints in a photograph; 8192 by default");
  group.Add(
      "--max_side", features.max_side,
      "Work on a smaller copy of a photograph whose longer side passes this; 3200 by default");
  group.Add("--contrast_threshold", features.contrast_threshold,
            "The least contrast of a keypoint, as for ocula features");
  group.Add("--ratio", arguments->ratio, "For the ratio test");
  AddVerifyOptions(command.AddGroup("Verification"), arguments->verify);
  command.SetAction([arguments](const Client& client) { return MakeDatabase(client, *arguments); });
}

}  // namespace ocula::cli

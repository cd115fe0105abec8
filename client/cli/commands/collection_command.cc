// `ocula collection`, apart from its pairs.
#include "absl/time/clock.h"
#include "client/cli/commands/batch.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/collection_file.h"
#include "client/cli/io/file_readers.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/table.h"
#include "client/cli/options/features.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

using enum ElementType;

// Each subcommand uses a few.
struct CollectionArguments {
  std::string name;
  WriteSettings write;
  std::optional<absl::Duration> ttl;
  std::optional<FeatureMethod> method;
  FeatureOptions features;
  std::vector<Path> files;
  std::vector<std::string> labels;
  int image = 0;
  Path archive;
  bool replace = false;
  TableOutput output;
};

std::string TimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%d%ET%H:%M:%SZ", time, absl::UTCTimeZone());
}

absl::Status WriteCollections(const std::vector<CollectionInfo>& collections,
                              const TableOutput& output) {
  OCULA_ASSIGN_OR_RETURN(Table table, Table::Make(output, {{"name"},
                                                           {"type"},
                                                           {"length", kInt32},
                                                           {"images", kInt32},
                                                           {"rows", kInt64},
                                                           {"next_image", kInt32},
                                                           {"create_time"},
                                                           {"expire_time"}}));
  for (const CollectionInfo& each : collections) {
    table.Add({each.name, each.element_type ? NameOf(*each.element_type) : Table::Cell(),
               each.length, each.images, each.rows, each.next_image, TimeText(each.create_time),
               each.expire_time ? TimeText(*each.expire_time) : Table::Cell()});
  }
  return table.Finish();
}

absl::StatusOr<Table> MakeImageTable(const TableOutput& output) {
  return Table::Make(output, {{"image", kInt32}, {"rows", kInt32}, {"label"}});
}

// Reads the files from `first` on, until they would not fit well in one message.
absl::StatusOr<std::vector<NewImage>> ReadBatch(const std::vector<InputFile>& files,
                                                const std::vector<std::string>& labels,
                                                size_t first) {
  constexpr int64_t kBatchBytes = 16 << 20;
  std::vector<NewImage> batch;
  int64_t bytes = 0;
  for (size_t i = first; i < files.size(); ++i) {
    OCULA_ASSIGN_OR_RETURN(const Tensor descriptors, ReadDescriptors(files[i].path));
    bytes += descriptors.spec().bytes();
    if (!batch.empty() && bytes > kBatchBytes) break;
    batch.push_back({descriptors, labels.empty() ? files[i].path.string() : labels[i]});
  }
  return batch;
}

absl::Status AddFiles(const Collection& collection, const CollectionArguments& arguments,
                      const std::vector<InputFile>& files, Table& added) {
  for (size_t done = 0; done < files.size();) {
    OCULA_ASSIGN_OR_RETURN(const std::vector<NewImage> batch,
                           ReadBatch(files, arguments.labels, done));
    WriteSettings write = arguments.write;
    if (done > 0 && !write.request_id.empty()) absl::StrAppend(&write.request_id, "+", done);
    OCULA_ASSIGN_OR_RETURN(int image, collection.AddMany(batch, write));
    for (const NewImage& each : batch) {
      added.Add({image++, static_cast<int32_t>(each.descriptors.spec().rows()), each.label});
    }
    added.Flush();
    done += batch.size();
  }
  return absl::OkStatus();
}

// Features are found a few images at a time, and added in order. A bad image is named and passed
// over.
absl::Status AddPhotos(const Client& client, const CollectionArguments& arguments,
                       const InputFiles& inputs, const FeatureOptions& options) {
  OCULA_ASSIGN_OR_RETURN(Table added, MakeImageTable(arguments.output));
  const auto process = [&](const InputFile& file,
                           const Input& photo) -> absl::StatusOr<FileOutcome> {
    OCULA_ASSIGN_OR_RETURN(const FeaturesResult found, client.FindFeatures(photo, options));
    const size_t index = &file - inputs.files.data();
    const NewImage image = NewImage::Of(
        found.features, arguments.labels.empty() ? file.ToString() : arguments.labels[index]);
    WriteSettings write = arguments.write;
    if (!write.request_id.empty()) absl::StrAppend(&write.request_id, "+", index);
    return FileOutcome{
        found.report, [&, image, write]() -> absl::Status {
          OCULA_ASSIGN_OR_RETURN(const int stored,
                                 Prefixed(file.ToString() + ": ",
                                          Collection(client, arguments.name).Add(image, write)));
          added.Add({stored, static_cast<int32_t>(image.descriptors.spec().rows()), image.label});
          added.Flush();
          return absl::OkStatus();
        }};
  };
  return added.FinishAfter(ForEachPhoto(inputs, BatchArguments().jobs, process));
}

absl::Status Add(const Client& client, const CollectionArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const CollectionInfo info, Collection(client, arguments.name).Describe());
  OCULA_ASSIGN_OR_RETURN(
      const InputFiles inputs,
      ListInputs(arguments.files, info.features ? FileKind::kImages : FileKind::kDescriptors));
  OCULA_RETURN_IF_ERROR(FileClaims(inputs, {}).Claim(arguments.output.path, "--output"));
  if (!arguments.labels.empty() && arguments.labels.size() != inputs.files.size()) {
    return Invalid("there are ", arguments.labels.size(), " labels for ", inputs.files.size(),
                   " files; give one --label for each, or none");
  }
  if (info.features) return AddPhotos(client, arguments, inputs, *info.features);
  OCULA_ASSIGN_OR_RETURN(Table added, MakeImageTable(arguments.output));
  absl::Status status = AddFiles({client, arguments.name}, arguments, inputs.files, added);
  if (added.rows() == 0) return status;
  OCULA_RETURN_IF_ERROR(Prefixed("the images were added, but ", added.Finish()));
  return Prefixed(absl::StrCat("only the first ", added.rows(), " files were added: "), status);
}

absl::Status Get(const Client& client, const CollectionArguments& arguments) {
  if (!HasExtension(arguments.output.path, ".npy"))
    return Invalid("cannot write ", arguments.output.path.string(), ": the name must end in .npy");
  OCULA_ASSIGN_OR_RETURN(const StoredImage stored,
                         Collection(client, arguments.name).Get(arguments.image));
  return WriteTensorFile(arguments.output.path, stored.descriptors);
}

absl::Status Check(const Client& client, const CollectionArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(
      Table table, Table::Make(arguments.output, {{"collection"}, {"image", kInt32}, {"message"}}));
  std::vector<CollectionInfo> collections = {{.name = arguments.name}};
  if (arguments.name.empty()) {
    OCULA_ASSIGN_OR_RETURN(collections, client.ListCollections());
  }
  absl::Status verdict;
  for (const CollectionInfo& each : collections) {
    const absl::StatusOr<std::vector<DamagedImage>> damaged = Collection(client, each.name).Check();
    // One of those listed may have been deleted since.
    if (arguments.name.empty() && absl::IsNotFound(damaged.status())) continue;
    if (!damaged.ok()) {
      verdict = damaged.status();
      continue;
    }
    for (const auto& [image, message] : *damaged) table.Add({each.name, image, message});
    if (!damaged->empty()) verdict.Update(absl::DataLossError("some images are damaged"));
  }
  OCULA_RETURN_IF_ERROR(table.Finish());
  return verdict;
}

absl::Status Images(const Client& client, const CollectionArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(Table table, MakeImageTable(arguments.output));
  OCULA_ASSIGN_OR_RETURN(const auto images, Collection(client, arguments.name).Images());
  for (const auto& [image, rows, label, size] : images) table.Add({image, rows, label});
  return table.Finish();
}

absl::Status List(const Client& client, const CollectionArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const auto collections, client.ListCollections());
  return WriteCollections(collections, arguments.output);
}

absl::Status Describe(const Client& client, const CollectionArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(const CollectionInfo info, Collection(client, arguments.name).Describe());
  return WriteCollections({info}, arguments.output);
}

absl::Status Create(const Client& client, const CollectionArguments& arguments) {
  std::optional<FeatureOptions> features;
  if (arguments.method) {
    features = arguments.features;
    features->method = *arguments.method;
  } else if (arguments.features != FeatureOptions{}) {
    return Invalid("the options of features need --features");
  }
  return client.CreateCollection(arguments.name, arguments.ttl, arguments.write, features).status();
}

absl::Status Remove(const Client& client, const CollectionArguments& arguments) {
  return Collection(client, arguments.name).Remove(arguments.image, arguments.write);
}

absl::Status Clear(const Client& client, const CollectionArguments& arguments) {
  return Collection(client, arguments.name).Clear(arguments.write);
}

absl::Status Delete(const Client& client, const CollectionArguments& arguments) {
  return Collection(client, arguments.name).Delete(arguments.write);
}

absl::Status Export(const Client& client, const CollectionArguments& arguments) {
  CollectionWriter writer(arguments.archive);
  OCULA_RETURN_IF_ERROR(Collection(client, arguments.name)
                            .Export(std::bind_front(&CollectionWriter::Begin, &writer),
                                    std::bind_front(&CollectionWriter::Add, &writer)));
  return writer.Finish();
}

absl::Status Import(const Client& client, const CollectionArguments& arguments) {
  OCULA_ASSIGN_OR_RETURN(CollectionReader reader, CollectionReader::Open(arguments.archive));
  CollectionInfo info = reader.collection();
  if (arguments.ttl) {
    info.expire_time = absl::Now() + *arguments.ttl;
  } else if (info.expire_time && *info.expire_time <= absl::Now()) {
    return Invalid("the collection in ", arguments.archive.string(), " expired at ",
                   TimeText(*info.expire_time), "; give it a new --ttl");
  }
  const Collection target(client, arguments.name.empty() ? info.name : arguments.name);
  absl::Status status =
      target.Import(info, std::bind_front(&CollectionReader::Next, &reader), arguments.replace);
  if (!absl::IsAlreadyExists(status)) return status;
  return absl::AlreadyExistsError(absl::StrCat(status.message(), "; use --replace or --name"));
}

}  // namespace

void DefineCollection(const Command& command) {
  using Run = absl::Status (*)(const Client&, const CollectionArguments&);
  const auto arguments = std::make_shared<CollectionArguments>();
  const auto define = [&](const char* name, Run run, const char* help) {
    const Command added = command.AddCommand(name, help);
    added.SetAction([arguments, run](const Client& client) { return run(client, *arguments); });
    return added;
  };
  const auto define_named = [&](const char* name, Run run, const char* help) {
    const Command added = define(name, run, help);
    added.Add("name", arguments->name, "The collection").Required();
    return added;
  };
  const auto define_write = [&](const char* name, Run run, const char* help) {
    const Command added = define_named(name, run, help);
    added.Add("--request_id", arguments->write.request_id,
              "Any text; repeating the command with it changes nothing more");
    return added;
  };

  const Command create = define_write("create", Create, "Makes an empty collection");
  create.Add("--ttl", arguments->ttl, "Delete it after this long, such as 90 or 12h");
  const Command features = create.AddGroup("Features");
  features.AddChoice<FeatureMethod>(
      "--features", arguments->method, {"sift", "orb"},
      "Makes a collection of images, whose features are found this way");
  AddFeatureOptions(features, arguments->features);

  const Command add = define_write("add", Add, "Stores images, and shows their indices");
  add.Add("files", arguments->files,
          "Images if it was made with --features, or else a .npy, .fvecs or .bvecs file for each; "
          "or folders of them")
      .Required();
  add.Add("--label", arguments->labels, "One for each file; its path by default");
  arguments->output.AddOptionsTo(add);

  const Command get = define_named("get", Get, "Reads an image's descriptors back");
  get.Add("image", arguments->image, "Its index").Required();
  get.Add("-o,--output", arguments->output.path, "A .npy file").Required();

  arguments->output.AddOptionsTo(define_named("images", Images, "Lists a collection's images"));
  define_write("remove", Remove, "Removes an image; the others keep their indices")
      .Add("image", arguments->image, "Its index")
      .Required();
  define_write("clear", Clear, "Removes every image");
  arguments->output.AddOptionsTo(define("list", List, "Lists the collections"));
  arguments->output.AddOptionsTo(define_named("describe", Describe, "Describes a collection"));
  const Command check = define("check", Check, "Lists damaged images, and fails if there are any");
  check.Add("name", arguments->name, "The collection; all of them by default");
  arguments->output.AddOptionsTo(check);
  define_write("delete", Delete, "Deletes a collection");

  define_named("export", Export, "Saves a collection in a file, as it is at one moment")
      .Add("-o,--output", arguments->archive, "The file, such as gallery.ocula")
      .Required();
  const Command load = define("import", Import, "Makes a collection from such a file, all or none");
  load.Add("file", arguments->archive, "What export wrote").Required();
  load.Add("--name", arguments->name, "The collection; the exported one's name by default");
  load.AddFlag("--replace", arguments->replace, "Take the place of a collection of that name");
  load.Add("--ttl", arguments->ttl, "Delete it after this long, instead of when it was due");

  DefineCollectionPairs(command.AddCommand("pairs", "Matches within pairs of its images"));
}

}  // namespace ocula::cli

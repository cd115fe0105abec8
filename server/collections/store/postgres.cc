#include "server/collections/store/postgres.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "common/status.h"

namespace ocula::server::postgres {
namespace {

constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr int kBinary = 1;
// libpq holds what the server has yet to take.
constexpr int64_t kMaxUnawaitedBytes = 4 << 20;
// Deleting the largest collection should take less.
constexpr std::chrono::minutes kSlowestStatement(30);

class ResultRow final : public sql::Row {
 public:
  ResultRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool IsNull(int column) const override { return PQgetisnull(result_, row_, column) != 0; }
  int64_t Int64(int column) const override {
    uint64_t value = 0;
    for (const char byte : Bytes(column)) value = value << 8 | static_cast<unsigned char>(byte);
    return static_cast<int64_t>(value);
  }
  std::string_view Bytes(int column) const override {
    return {PQgetvalue(result_, row_, column),
            static_cast<size_t>(PQgetlength(result_, row_, column))};
  }

 private:
  const PGresult* const result_;
  const int row_;
};

// As libpq takes them. It views the parameters' bytes.
struct ParameterArrays {
  ParameterArrays(sql::Parameters parameters) : formats(parameters.size(), kBinary) {
    integers.reserve(parameters.size());
    for (const sql::Value& value : parameters) {
      if (const auto* integer = std::get_if<int64_t>(&value)) {
        Add(kBigint, &integers.emplace_back(htobe64(*integer)), sizeof *integer);
      } else if (const auto* text = std::get_if<std::string_view>(&value)) {
        Add(kBytea, text->empty() ? "" : text->data(), text->size());
      } else if (const auto* blob = std::get_if<sql::Blob>(&value)) {
        Add(kBytea, blob->empty() ? static_cast<const void*>("") : blob->data(), blob->size());
      } else {
        Add(kBigint, nullptr, 0);
      }
    }
  }

  void Add(Oid type, const void* bytes, size_t length) {
    types.push_back(type);
    values.push_back(static_cast<const char*>(bytes));
    lengths.push_back(static_cast<int>(length));
  }

  std::vector<int> formats;
  std::vector<uint64_t> integers;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
};

absl::Status Explain(const PGresult* failure) {
  const char* const state = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
  if (state == nullptr) return Unreachable(PQresultErrorMessage(failure));
  const char* const message = PQresultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY);
  const auto is = [&](std::initializer_list<absl::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return absl::StartsWith(state, start); });
  };
  // Disconnected, stopping, or no longer the primary.
  if (is({"08", "57P", "25P03", "25006"})) return Unreachable(message);
  if (is({"53100"})) {
    return Exhausted(
        "the database's disk is full, so nothing was changed; free some space or delete a "
        "collection");
  }
  // In conflict with another writer, short of resources, or timed out.
  if (is({"23503", "23505", "40", "53", "55P03", "57014"})) {
    return Unavailable(kOverloaded, absl::StrCat("the database is busy: ", message));
  }
  if (is({"XX001", "XX002"})) {
    return absl::DataLossError(absl::StrCat("the database is damaged: ", message));
  }
  return Unusable(message);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const Target& target) {
  OCULA_ASSIGN_OR_RETURN(Handle handle, target.Connect());
  // Otherwise notices go to standard error, among the log's lines.
  PQsetNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
  if (PQsetnonblocking(handle.get(), 1) != 0 || PQenterPipelineMode(handle.get()) == 0) {
    return Unreachable(PQerrorMessage(handle.get()));
  }
  return std::make_unique<Connection>(target, std::move(handle));
}

absl::Status Connection::Break(absl::string_view cause) { return broken_ = Unreachable(cause); }

absl::Status Connection::TensorIo() {
  const int unsent = PQflush(handle_.get());
  if (unsent < 0) return Break(PQerrorMessage(handle_.get()));
  // Sending may have received what is awaited.
  if (PQisBusy(handle_.get()) == 0) return absl::OkStatus();
  pollfd socket = {.fd = PQsocket(handle_.get()), .events = POLLIN};
  if (unsent > 0) socket.events |= POLLOUT;
  const std::chrono::milliseconds patience = target_.patience();
  for (auto silence = patience; poll(&socket, 1, static_cast<int>(patience.count())) == 0;
       silence += patience) {
    if (!may_be_slow_ || silence >= kSlowestStatement || !target_.Answers()) {
      return Break(absl::StrCat("it was silent for ", silence.count() / 1000, " s"));
    }
  }
  if (PQconsumeInput(handle_.get()) == 0) return Break(PQerrorMessage(handle_.get()));
  return absl::OkStatus();
}

absl::Status Connection::Enqueue(std::string_view sql, sql::Parameters parameters) {
  OCULA_RETURN_IF_ERROR(broken_);
  const ParameterArrays arrays(parameters);
  if (PQsendQueryParams(handle_.get(), std::string(sql).c_str(),
                        static_cast<int>(parameters.size()), arrays.types.data(),
                        arrays.values.data(), arrays.lengths.data(), arrays.formats.data(),
                        kBinary) == 0) {
    return Break(PQerrorMessage(handle_.get()));
  }
  unawaited_bytes_ += std::ssize(sql);
  for (const int length : arrays.lengths) unawaited_bytes_ += length;
  return absl::OkStatus();
}

absl::Status Connection::Synchronise() {
  if (PQpipelineSync(handle_.get()) == 0) return Break(PQerrorMessage(handle_.get()));
  unawaited_bytes_ = 0;
  ++unread_synchronisations_;
  return absl::OkStatus();
}

absl::StatusOr<Connection::Result> Connection::Collect() {
  OCULA_RETURN_IF_ERROR(Synchronise());
  absl::Status failure;
  Result last(nullptr, PQclear);
  while (unread_synchronisations_ > 0) {
    while (PQisBusy(handle_.get()) != 0) OCULA_RETURN_IF_ERROR(TensorIo());
    Result result(PQgetResult(handle_.get()), PQclear);
    if (PQstatus(handle_.get()) != CONNECTION_OK) return Break(PQerrorMessage(handle_.get()));
    if (result == nullptr) continue;  // One follows each statement's result.
    const ExecStatusType kind = PQresultStatus(result.get());
    if (kind == PGRES_FATAL_ERROR) {
      failure.Update(Explain(result.get()));
      if (ReasonOf(failure) == kDatabaseUnreachable) return broken_ = failure;
    } else if (kind == PGRES_PIPELINE_SYNC) {
      --unread_synchronisations_;
    } else {
      last = std::move(result);
    }
  }
  OCULA_RETURN_IF_ERROR(failure);
  return last;
}

absl::Status Connection::Send(std::string_view sql, sql::Parameters parameters) {
  OCULA_RETURN_IF_ERROR(Enqueue(sql, parameters));
  return unawaited_bytes_ < kMaxUnawaitedBytes ? absl::OkStatus() : Collect().status();
}

absl::Status Connection::Await(std::string_view sql, sql::Parameters parameters,
                               const sql::Visitor& visit) {
  OCULA_RETURN_IF_ERROR(Enqueue(sql, parameters));
  OCULA_ASSIGN_OR_RETURN(const Result result, Collect());
  for (int row = 0; visit && row < PQntuples(result.get()); ++row) {
    visit(ResultRow(result.get(), row));
  }
  return absl::OkStatus();
}

bool Connection::RollBack() {
  if (broken_.ok() && unawaited_bytes_ > 0) Collect().IgnoreError();
  if (!broken_.ok()) return false;
  if (PQtransactionStatus(handle_.get()) == PQTRANS_IDLE) return true;
  // Its result is read with the next transaction's first.
  return Enqueue("ROLLBACK", {}).ok() && Synchronise().ok() && PQflush(handle_.get()) == 0;
}

}  // namespace ocula::server::postgres

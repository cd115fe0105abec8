#include "client/cpp/replicas.h"

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <random>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "client/cpp/settings.h"
#include "common/status.h"

namespace ocula {
namespace {

constexpr const char* kBalancing =
    R"({"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}})";
constexpr absl::Duration kLongestWaitToConnect = absl::Seconds(1);
// gRPC reconnects only while some thread waits in it, or else once in five seconds.
constexpr absl::Duration kWaitToReconnect = absl::Milliseconds(20);

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(
    const ClientOptions& options) {
  if (!options.tls) return grpc::InsecureChannelCredentials();
  if (options.client_cert.empty() != options.client_key.empty()) {
    return Invalid("client_cert and client_key must be given together");
  }
  grpc::SslCredentialsOptions files;
  OCULA_ASSIGN_OR_RETURN(files.pem_root_certs,
                         ReadPem("server_ca", options.server_ca, "CERTIFICATE"));
  OCULA_ASSIGN_OR_RETURN(files.pem_cert_chain,
                         ReadPem("client_cert", options.client_cert, "CERTIFICATE"));
  OCULA_ASSIGN_OR_RETURN(files.pem_private_key,
                         ReadPem("client_key", options.client_key, "PRIVATE KEY"));
  return grpc::SslCredentials(files);
}

// gRPC would look such an address up as a host's name.
bool HasWebScheme(const std::string& address) {
  const auto schemes = {"http://", "https://", "grpc://", "grpcs://", "tcp://"};
  return std::ranges::any_of(schemes, [&](auto each) { return absl::StrContains(address, each); });
}

absl::StatusOr<std::vector<std::string>> SplitList(const std::string& address) {
  // These are gRPC's own lists.
  if (address.starts_with("ipv4:") || address.starts_with("ipv6:")) return std::vector{address};
  std::vector<std::string> entries = absl::StrSplit(address, ',', absl::SkipWhitespace());
  for (std::string& entry : entries) absl::StripAsciiWhitespace(&entry);
  if (!entries.empty() && !HasWebScheme(address)) return entries;
  return Invalid("address is \"", address, "\"; it must be HOST:PORT, unix:PATH or a list of them");
}

bool IsOneServer(const std::string& entry) {
  return entry.starts_with("unix:") || entry.starts_with("localhost:") || entry.starts_with('[') ||
         entry.find_first_not_of("0123456789.:") == std::string::npos;
}

bool IsLoopback(const std::string& entry) {
  return entry.starts_with("127.") || entry.starts_with("localhost:") || entry.starts_with("[::1]");
}

grpc::ChannelArguments ArgumentsFor(const std::string& entry) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // Larger buffers leave the cache before their bytes are copied out.
  arguments.SetInt(GRPC_ARG_TCP_MAX_READ_CHUNK_SIZE, 128 << 10);
  // The default backoff grows to two minutes, long after a restarted server is back.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  // Otherwise every Client in the process would share one connection to an address.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A web proxy in the environment cannot reach this machine's loopback.
  if (IsLoopback(entry)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return arguments;
}

grpc::ChannelArguments Watching(grpc::ChannelArguments arguments) {
  arguments.SetServiceConfigJSON(kBalancing);
  // A host that vanishes closes nothing.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 10'000);  // Newer versions go by this instead.
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return arguments;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Replicas>> Replicas::Connect(const ClientOptions& options) {
  OCULA_ASSIGN_OR_RETURN(const auto credentials, Credentials(options));
  OCULA_ASSIGN_OR_RETURN(const std::vector<std::string> entries, SplitList(options.address));
  auto replicas = std::make_shared<Replicas>();
  const bool is_one_server = entries.size() == 1 && IsOneServer(entries.front());
  for (const std::string& entry : entries) {
    const grpc::ChannelArguments arguments = ArgumentsFor(entry);
    replicas->direct_.push_back(grpc::CreateCustomChannel(entry, credentials, arguments));
    replicas->preferred_.push_back(
        is_one_server ? replicas->direct_.back()
                      : grpc::CreateCustomChannel(entry, credentials, Watching(arguments)));
  }
  // Or else every program that makes one call would make it to the first.
  replicas->turn_ = std::random_device()();
  return replicas;
}

Replicas::Choice Replicas::Choose(absl::Time deadline) {
  const absl::Time start = absl::Now();
  while (true) {
    std::vector<grpc::Channel*> ready;
    bool is_connecting = false;
    grpc_connectivity_state state{};
    for (const auto& channel : preferred_) {
      state = channel->GetState(/*try_to_connect=*/true);
      if (state == GRPC_CHANNEL_READY) ready.push_back(channel.get());
      is_connecting |= state != GRPC_CHANNEL_TRANSIENT_FAILURE;
    }
    if (!ready.empty()) return {*ready[turn_++ % ready.size()], true};
    const absl::Time now = absl::Now();
    if (now >=
        std::min(deadline, start + (is_connecting ? kLongestWaitToConnect : kWaitToReconnect)))
      break;
    // Waiting for one moves the bytes of all.
    preferred_.back()->WaitForStateChange(state, absl::ToChronoTime(now + absl::Milliseconds(2)));
  }
  grpc::Channel& channel = *direct_[turn_++ % direct_.size()];
  return {channel, channel.GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY};
}

}  // namespace ocula

#pragma once

#include <gtest/gtest.h>

#include "ocula/client.h"

namespace ocula::test {

// Tests that share one real ocula-server, on a free port, which stops when the program does.
class ServiceTest : public testing::Test {
 protected:
  void SetUp() override;

  const Client* client = nullptr;  // It uses no shared memory.
  std::string shm_socket;
};

}  // namespace ocula::test

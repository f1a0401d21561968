// The C++ classes in a generated header.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>

#include "counter.h"
#include "starter.h"
#include "tests/embedding/host.h"

namespace {

using std::uint32_t;
using testing::HasSubstr;

class Wrapper : public testing::Test {
 protected:
  plugin_Instance create() { return plugin_Instance::create(imports).value(); }

  smelt::Wasi wasi;
  plugin_Imports imports = plain_imports(wasi);
};

TEST_F(Wrapper, CallsGiveValuesOrTraps) {
  const plugin_Instance plugin = create();
  EXPECT_EQ(*plugin.call_ask(20), 41U);
  EXPECT_EQ(plugin.call_split(7ULL << 32)->r0, 7U);
  EXPECT_EQ(plugin.call_split(0)->r1, 0.5);

  const smelt::Result<uint32_t> failed = plugin.call_peek(kPageSize);
  ASSERT_FALSE(failed);
  EXPECT_EQ(failed.status(), SMELT_TRAP_MEMORY_BOUNDS);
  EXPECT_EQ(failed.trap().message(), "out of bounds memory access");
  EXPECT_THROW((void)failed.value(), smelt::Trap);
  EXPECT_EQ(*plugin.call_peek(16), 'p');
}

TEST_F(Wrapper, MemoryIsChecked) {
  const plugin_Instance plugin = create();
  const smelt::Memory memory = plugin.get_memory();
  EXPECT_EQ(*memory.read_string(16), "plugin");
  EXPECT_EQ(*memory.read_bytes(17, 3), "lug");
  EXPECT_EQ(*memory.read_bytes(kPageSize, 0), "");
  EXPECT_TRUE(memory.write<uint32_t>(kPageSize - 4, 0x01020304));
  EXPECT_EQ(memory.write<uint32_t>(kPageSize - 3, 0).status(), SMELT_TRAP_MEMORY_BOUNDS);
  EXPECT_EQ(*memory.read<uint32_t>(kPageSize - 4), 0x01020304U);
  EXPECT_FALSE(memory.read<uint32_t>(kPageSize - 3));
  EXPECT_FALSE(memory.read_string(kPageSize - 4));
  EXPECT_FALSE(memory.read_string(kPageSize));
  EXPECT_FALSE(memory.read_bytes(16, UINT64_MAX));
  EXPECT_FALSE(memory.write_bytes(UINT64_MAX, "ab"));
}

TEST_F(Wrapper, AHostFunctionCallsBackInAfterItsOwnerHasMoved) {
  imports.import_host_ask = [](plugin_Handle self, uint32_t depth) -> smelt::Result<uint32_t> {
    return depth == 0 ? self.call_peek(16) : self.call_ask(depth - 1);
  };
  plugin_Instance first = create();
  const plugin_Instance second = std::move(first);
  EXPECT_EQ(first.get(), nullptr);  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(*second.call_ask(3), uint32_t{'p'} + 4);
}

TEST_F(Wrapper, AHostFunctionTrapsWithoutSkippingDestructors) {
  const auto token = std::make_shared<int>();
  const std::string long_message(1000, 'x');
  imports.import_host_note = [&](plugin_Handle self, uint32_t address, uint32_t length) {
    const std::vector<std::shared_ptr<int>> held = {token};
    if (self.get_memory().read_bytes(address, length).value() == "plugin")
      throw smelt::Trap(long_message);
  };
  const plugin_Instance plugin = create();
  EXPECT_EQ(plugin.call_note(16, kPageSize).status(), SMELT_TRAP_MEMORY_BOUNDS);
  const smelt::Result<> refused = plugin.call_note(16, 6);
  EXPECT_EQ(refused.status(), SMELT_TRAP_HOST);
  EXPECT_EQ(refused.trap().message(), long_message);
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_TRUE(plugin.call_note(16, 5));
}

TEST_F(Wrapper, AHostsExceptionComesBackAsAValue) {
  imports.import_host_ask = [](plugin_Handle, uint32_t kind) -> uint32_t {
    if (kind == 0) throw std::out_of_range("no such thing");
    if (kind == 1) throw 7;
    throw std::range_error("");
  };
  const plugin_Instance plugin = create();
  const smelt::Result<uint32_t> first = plugin.call_ask(0);
  EXPECT_EQ(first.trap().message(), "no such thing");
  EXPECT_THROW(std::rethrow_exception(first.trap().cause()), std::out_of_range);
  EXPECT_THROW(std::rethrow_exception(plugin.call_ask(1).trap().cause()), int);
  EXPECT_THROW(std::rethrow_exception(plugin.call_ask(2).trap().cause()), std::range_error);
  EXPECT_FALSE(plugin.call_peek(kPageSize).trap().cause());
}

TEST_F(Wrapper, ImportsAreCheckedAndMayComeFromAResolver) {
  imports.import_host_ask = {};
  EXPECT_EQ(plugin_Instance::create(imports).trap().message(), R"(unknown import "host" "ask")");

  const char* signature = "I:i";
  imports.resolve = [&](const smelt_import& import) {
    if (std::string_view(import.name.bytes) != "ask") return smelt_extern{};
    uint32_t (*negate)(void*, uint32_t) = [](void*, uint32_t value) { return -value; };
    return smelt_extern{SMELT_FUNC, {{signature, reinterpret_cast<smelt_code>(negate)}}};
  };
  EXPECT_THAT(plugin_Instance::create(imports).trap().message(), HasSubstr("incompatible"));
  signature = "i:i";
  EXPECT_EQ(*create().call_ask(1), 0U);

  imports.wasi = nullptr;
  EXPECT_THAT(plugin_Instance::create(imports).trap().message(), HasSubstr("fd_read"));
}

TEST_F(Wrapper, LimitsApply) {
  EXPECT_EQ(plugin_Instance::create(imports, {.memory_bytes = kPageSize - 1}).status(),
            SMELT_ERROR_RESOURCES);
}

TEST_F(Wrapper, EachInstanceHasItsOwnWasi) {
  std::string output;
  std::string other_errors;
  wasi.set_input("one");
  wasi.on_output([&](std::string_view bytes) { output += bytes; });
  wasi.on_error_output([](std::string_view) { throw std::runtime_error("full"); });
  smelt::Wasi other_wasi;
  other_wasi.set_input("two");
  other_wasi.on_error_output([&](std::string_view bytes) { other_errors += bytes; });

  const plugin_Instance plugin = create();
  const plugin_Instance other = plugin_Instance::create(plain_imports(other_wasi)).value();
  EXPECT_EQ(*plugin.get_ready(), 1U);
  EXPECT_EQ(*plugin.call_echo(1), 0U);
  EXPECT_EQ(*other.call_echo(2), 0U);
  EXPECT_EQ(output, "one");
  EXPECT_EQ(other_errors, "two");

  wasi.set_input("more");
  EXPECT_EQ(*plugin.call_echo(2), 29U);  // EIO
  EXPECT_EQ(plugin.call_exit(3).status(), SMELT_EXITED);
  EXPECT_EQ(wasi.exit_code(), 3U);
}

TEST_F(Wrapper, InstancesThatShareAContextKeepTheirOwnMemories) {
  const plugin_Instance first = create();
  const plugin_Instance second = create();
  create();
  wasi.set_input("one");
  EXPECT_EQ(*first.call_echo(1), 0U);
  EXPECT_EQ(*first.get_memory().read_string(256), "one");
  EXPECT_EQ(*second.get_memory().read_string(256), "");
}

TEST_F(Wrapper, ANullFunctionIsMissing) {
  imports.import_host_note = static_cast<void (*)(plugin_Handle, uint32_t, uint32_t)>(nullptr);
  EXPECT_EQ(plugin_Instance::create(imports).status(), SMELT_ERROR_LINK);
}

void expect_abandoned(void* reference) {
  const auto call = [](void* func) {
    const smelt_func& callee = *static_cast<smelt_func*>(func);
    reinterpret_cast<void (*)(void*)>(callee.code)(callee.context);
  };
  EXPECT_EQ(smelt_protect(call, reference), SMELT_TRAP_NULL_FUNCTION);
  EXPECT_THAT(smelt_last_message(), HasSubstr("failed to start"));
}

TEST(Start, TheFunctionsOfAnInstanceThatFailsTrap) {
  smelt_table table;
  const smelt_table_type type = {.element = "r", .minimum = 1};
  ASSERT_EQ(smelt_table_init(&table, &type, nullptr), SMELT_OK);
  const auto refuse = [](starter_Handle) -> smelt::Result<uint32_t> {
    return smelt::Trap("not now");
  };
  EXPECT_EQ(starter_Instance::create({&table, refuse}).trap().message(), "not now");
  expect_abandoned(table.elements[0]);

  const starter_imports imports = {
      .import_host_table = &table,
      .import_host_begin = [](void*) -> uint32_t { smelt_raise(SMELT_TRAP_HOST, nullptr); }};
  starter_instance* instance = nullptr;
  EXPECT_EQ(starter_create(&imports, nullptr, &instance), SMELT_TRAP_HOST);
  EXPECT_EQ(instance, nullptr);
  expect_abandoned(table.elements[0]);
  smelt_table_release(&table);
}

TEST(Reuse, ANewMemoryHasNeitherTheContentsNorTheSizeOfAnOldOne) {
  const auto create = [] {
    return counter_Instance::create({[](counter_Handle, uint32_t value) { return value; }}).value();
  };
  for (int round = 0; round < 3; ++round) {
    const counter_Instance counter = create();
    EXPECT_EQ(*counter.call_add(0, 1), 8U);
    EXPECT_EQ(counter.call_add(kPageSize, 1).status(), SMELT_TRAP_MEMORY_BOUNDS);
    EXPECT_EQ(*counter.call_grow(2), 1U);
    for (const uint32_t at : {4U, kPageSize, 3 * kPageSize - 4}) {
      EXPECT_EQ(*counter.call_add(at, 5), 5U);
    }
  }
}

}  // namespace

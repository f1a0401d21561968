// A library's `_initialize` runs once, however its instance is made and whoever else calls it.
#include <gtest/gtest.h>
#include <smelt/wasi_cxx.h>

#include <string_view>

#include "eager.h"
#include "reactor.h"
#include "threaded.h"

namespace {

using std::uint32_t;

uint32_t never(void* /*context*/) { return 0; }

const smelt_export* initialize_export() {
  constexpr std::string_view kName = "_initialize";
  return smelt_find_export(&reactor_module, kName.data(), kName.size());
}

smelt_status call(smelt_func func) {
  return smelt_protect(reinterpret_cast<void (*)(void*)>(func.code), func.context);
}

reactor_Imports answering(uint32_t refuse) {
  return {.import_host_refuse = [refuse](reactor_Handle) { return refuse; }};
}

TEST(Initialize, CreateRunsItWithOrWithoutWasi) {
  const smelt::Wasi context;
  for (smelt_wasi* wasi : {static_cast<smelt_wasi*>(context), static_cast<smelt_wasi*>(nullptr)}) {
    const reactor_imports imports = {.import_host_refuse = never, .wasi = wasi};
    reactor_instance* reactor = nullptr;
    ASSERT_EQ(reactor_create(&imports, nullptr, &reactor), SMELT_OK);
    EXPECT_EQ(*reactor_get_runs(reactor), 1U);
    EXPECT_EQ(reactor_call__initialize(reactor), SMELT_OK);
    EXPECT_EQ(*reactor_get_runs(reactor), 1U);
    reactor_destroy(reactor);
  }
}

TEST(Initialize, TheGenericFunctionsRunItOnce) {
  const smelt_extern refuse = {SMELT_FUNC,
                               {{":i", reinterpret_cast<smelt_code>(never), nullptr, nullptr}}};
  smelt_instance* instance = nullptr;
  ASSERT_EQ(smelt_instance_create(&reactor_module, &refuse, nullptr, &instance), SMELT_OK);
  const uint32_t* runs = reactor_get_runs(reinterpret_cast<reactor_instance*>(instance));
  const smelt_func early = smelt_instance_export(instance, initialize_export()).as.func;
  EXPECT_EQ(*runs, 0U);
  ASSERT_EQ(smelt_instance_start(instance), SMELT_OK);
  EXPECT_EQ(*runs, 1U);

  smelt_value none{};
  const smelt_export copy = *initialize_export();
  EXPECT_EQ(smelt_invoke(instance, &copy, &none), SMELT_OK);
  EXPECT_EQ(call(early), SMELT_OK);
  EXPECT_EQ(call(smelt_instance_export(instance, initialize_export()).as.func), SMELT_OK);
  EXPECT_EQ(*runs, 1U);
  smelt_instance_destroy(instance);
}

TEST(Initialize, OtherWaysToTheSameFunctionStillRunIt) {
  const reactor_Instance reactor = reactor_Instance::create(answering(0)).value();
  EXPECT_TRUE(reactor.call_again());
  EXPECT_TRUE(reactor.call_through_table());
  EXPECT_EQ(*reactor.get_runs(), 3U);
}

TEST(Initialize, ACallFromWithinItDoesNothing) {
  const auto reenter = [](reactor_Handle self) { return self.call__initialize() ? 0U : 1U; };
  const reactor_Instance reactor =
      reactor_Instance::create({.import_host_refuse = reenter}).value();
  EXPECT_EQ(*reactor.get_runs(), 1U);
}

TEST(Initialize, ATrapInItFailsStartingAndLaterCalls) {
  EXPECT_EQ(reactor_Instance::create(answering(1)).status(), SMELT_TRAP_UNREACHABLE);
  const reactor_Instance reactor = reactor_Instance::allocate(answering(1)).value();
  EXPECT_EQ(reactor.start().status(), SMELT_TRAP_UNREACHABLE);
  EXPECT_EQ(reactor.call__initialize().status(), SMELT_TRAP_UNREACHABLE);
  EXPECT_EQ(*reactor.get_runs(), 1U);
}

TEST(Initialize, AHostCanMakeItAnOrdinaryExport) {
  const reactor_Instance reactor = reactor_Instance::allocate(answering(0)).value();
  smelt_instance_skip_initialize(reactor.generic());
  ASSERT_TRUE(reactor.start());
  EXPECT_EQ(*reactor.get_runs(), 0U);
  EXPECT_TRUE(reactor.call__initialize());
  EXPECT_TRUE(reactor.call__initialize());
  EXPECT_EQ(*reactor.get_runs(), 2U);
}

TEST(Initialize, AsTheStartFunctionItIsNotRepeated) {
  const smelt::Wasi wasi;
  const eager_Instance eager = eager_Instance::create({.wasi = wasi}).value();
  EXPECT_TRUE(eager.call__initialize());
  EXPECT_EQ(*eager.get_runs(), 1U);
  EXPECT_EQ(eager.call_exit(256).status(), SMELT_EXITED);
  EXPECT_EQ(wasi.exit_code(), 256U);
}

TEST(Initialize, RunsOnceForASharedMemory) {
  smelt_memory shared;
  ASSERT_EQ(smelt_memory_init(&shared, threaded_module.imports[0].item.memory, nullptr), SMELT_OK);
  const smelt::Memory memory = &shared;
  const threaded_Imports imports = {.import_host_memory = &shared};
  {
    ASSERT_TRUE(memory.write<uint32_t>(4, 1));
    EXPECT_FALSE(threaded_Instance::create(imports));  // which leaves it to the next one
    ASSERT_TRUE(memory.write<std::uint64_t>(0, 0));

    const threaded_Instance first = threaded_Instance::create(imports).value();
    const threaded_Instance second = threaded_Instance::create(imports).value();
    EXPECT_TRUE(first.call__initialize());
    EXPECT_EQ(*memory.read<uint32_t>(0), 1U);
    EXPECT_TRUE(second.call__initialize());
    EXPECT_EQ(*memory.read<uint32_t>(0), 2U);
  }
  smelt_memory_release(&shared);
}

}  // namespace

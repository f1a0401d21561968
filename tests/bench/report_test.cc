// Statistics, reports and comparisons, on made-up samples.
#include "bench/report/report.h"

#include <gmock/gmock.h>

#include "support/error.h"
#include "support/temp_dir.h"

namespace smelt::bench {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Cell timed(const std::vector<double>& times) {
  Cell cell;
  for (const double time : times) cell.samples.push_back({time});
  return cell;
}

Cell steady(double time) { return timed({time, time * 1.01, time}); }

// Four programs, which take native code 1, 2, 3 and 4 seconds.
Results example(double smelt_slowdown = 1.5, double machine = 1) {
  Results results = {.baseline = {"native", "native"},
                     .builds = {"old", "new"},
                     .runtimes = {{.name = "native", .native = true}, {"smelt"}, {"wasm2c"}},
                     .repetitions = 3};
  for (int i = 1; i <= 4; ++i) {
    const double time = i * machine;
    results.programs.push_back(
        {.group = "suite",
         .name = "p" + std::to_string(i),
         .iterations = 1,
         .cells = {{{"native", "native"}, steady(time)},
                   {{"smelt", "old"}, steady(time * 1.8)},
                   {{"smelt", "new"}, steady(time * smelt_slowdown)},
                   {{"wasm2c", "old"}, steady(time * 2)},
                   {{"wasm2c", "new"}, {{Status::Unsupported, "no opcode"}}}}});
  }
  return results;
}

// One module, with the samples of each runtime.
Results module_with(const std::vector<std::pair<std::string, Cell>>& cells) {
  Results results = {.builds = {"wasm"}, .programs = {{"app", "app"}}};
  for (const auto& [name, cell] : cells) {
    const bool native = name == "native";
    const Row row = {name, native ? "native" : "wasm"};
    if (results.runtimes.empty()) results.baseline = row;
    results.runtimes.push_back({.name = name, .native = native});
    results.programs[0].cells[row] = cell;
    results.repetitions = static_cast<unsigned>(cell.samples.size());
  }
  return results;
}

std::string verdict_of(const Results& results) { return make_report(results, {}).back().text; }

std::string text_of(const Results& results) { return render_text(make_report(results, {})); }

TEST(Statistics, TheMeanIsGeometricAndOfMinima) {
  const Cell base = timed({1, 5});
  const Cell twice = timed({9, 2});
  const Cell eightfold = timed({8, 8});
  const std::vector<CellRatio> ratios = {{&twice, &base}, {&eightfold, &base}};
  const Estimate mean = mean_ratio(ratios);
  EXPECT_DOUBLE_EQ(mean.value, 4);
  EXPECT_LT(mean.low(), 3);
  EXPECT_GT(mean.high(), 5);
  EXPECT_DOUBLE_EQ(coefficient_of_variation(timed({1, 2, 3})), 0.5);
}

TEST(Statistics, AMedianIgnoresOneFastSampleAndIsSaved) {
  Results results = example();
  const Row row = {"smelt", "new"};
  results.programs.resize(1);
  results.repetitions = 4;
  results.programs[0].cells = {{row, timed({5, 1, 9, 7})}};
  EXPECT_DOUBLE_EQ(time_of(results.programs[0].cells.at(row)), 1);
  use_medians(results);
  const TempDir directory;
  write_file(directory / "r.json", to_json(results));
  const Cell cell = read_results(directory / "r.json").programs[0].cells.at(row);
  EXPECT_DOUBLE_EQ(time_of(cell), 6);
  EXPECT_DOUBLE_EQ(mean_ratio(std::vector<CellRatio>{{&cell}}).value, 6);
}

TEST(Statistics, NoiseThatBothSidesShareCancels) {
  const Cell base = timed({1, 2, 3});
  const Cell twice = timed({2, 4, 6});
  const CellRatio ratio = {&twice, &base};
  EXPECT_NEAR(mean_ratio({&ratio, 1}).spread, 0, 1e-12);
}

TEST(Statistics, ProgramsMayHaveFewerSamples) {
  const Cell usual = timed({2, 2, 2, 2});
  const Cell slow = timed({8, 16});
  const Estimate mean = mean_ratio(std::vector<CellRatio>{{&slow}, {&usual}});
  EXPECT_DOUBLE_EQ(mean.value, 4);
  EXPECT_GT(mean.spread, 0.1);
}

TEST(Scores, AProgramThatOnePeerFailsCountsForTheOthers) {
  Results results = example();
  results.programs[0].cells[{"wasm2c", "old"}] = {{Status::WrongAnswer, "it lied"}};
  results.programs[0].cells[{"smelt", "new"}] = steady(1.5 * 16);
  const Scores scores(results, "suite");
  EXPECT_EQ(scores.covered().size(), 4);
  EXPECT_DOUBLE_EQ(scores.slowdown({"smelt", "new"}).value, 3);
  EXPECT_DOUBLE_EQ(scores.ratio({"smelt", "new"}, {"wasm2c", "old"}).value, 0.75);
  EXPECT_THAT(text_of(results),
              ContainsRegex("has no time for\n.*wasm2c +old +2.00 ±0.00 +0/3 +p1\n"));
  EXPECT_THAT(text_of(results), ContainsRegex("wasm2c +old +wrong answer +p1 +it lied\n"));
}

TEST(Scores, AnUncountedProgramIsNamedWithItsFigure) {
  Results results = example();
  results.programs[0].uncounted = "it is only memset";
  results.programs[0].cells[{"smelt", "new"}] = steady(0.03);
  EXPECT_DOUBLE_EQ(Scores(results, "suite").slowdown({"smelt", "new"}).value, 1.5);
  EXPECT_THAT(text_of(results), ContainsRegex("p1 +0.03 +0.01 +wasm2c +it is only memset\n"));
}

TEST(Scores, AProgramThatLacksABuildCountsWithTheNearest) {
  Results results = example();
  std::erase_if(results.programs[0].cells, [](auto& entry) { return entry.first.build == "new"; });
  results.programs[0].cells[{"smelt", "old"}] = steady(1.5 * 16);
  EXPECT_DOUBLE_EQ(Scores(results, "suite").slowdown({"smelt", "new"}).value, 3);
  EXPECT_THAT(text_of(results),
              ContainsRegex("Each program: new\n +program +native +smelt\n +p1 +1.00 s +-\n"));
}

TEST(Scores, OneUnsupportedProgramDoesNotCostAPeerItsBestBuild) {
  Results results = example();
  for (int i = 1; i < 4; ++i) results.programs[i].cells[{"wasm2c", "new"}] = steady((i + 1) / 8.0);
  EXPECT_DOUBLE_EQ(Scores(results, "suite").slowdown({"wasm2c", "new"}).value, 0.25);
}

TEST(Scores, ProgramsWithNoNativeBuildAreSetAgainstThePeers) {
  Results results = example();
  results.programs[3].cells.erase({"native", "native"});
  EXPECT_THAT(text_of(results), ContainsRegex("p4 +0.75 +wasm2c +native has no time for it\n"));
  results.programs[3].group = "alone";
  EXPECT_THAT(text_of(results), HasSubstr("Ratios here are to smelt on old, because native has"));
  EXPECT_THAT(text_of(results), ContainsRegex("alone +1 +new +wasm2c on old +0.75 ±0.00\n"));
}

TEST(Scores, ARuntimeThatFailsManyProgramsHasNoMean) {
  Results results = example();
  for (const int i : {0, 1}) results.programs[i].cells[{"wasm2c", "old"}] = {{Status::TimedOut}};
  EXPECT_EQ(Scores(results, "suite").covered().size(), 4);
  EXPECT_THAT(text_of(results), ContainsRegex("wasm2c +timed out +unsupported\n"));
}

TEST(Report, RanksByBestBuildAndSetsSmeltAgainstItsRival) {
  Results results = example();
  EXPECT_THAT(text_of(results), ContainsRegex("1 +native .*\n +2 +smelt +new +1.50 ±0.00 +0/4\n"
                                              " +3 +wasm2c +old +2.00"));
  EXPECT_THAT(text_of(results), ContainsRegex("smelt +old +1.80 ±0.00 +0.90 ±0.00 +0.90 ±0.00"));
  EXPECT_THAT(text_of(results), ContainsRegex("smelt +new +1.50 ±0.00 +0.75 ±0.00\n"));
  results.programs[2].cells[{"smelt", "old"}] = steady(9);
  EXPECT_THAT(text_of(results), ContainsRegex("! p3 1.50 +p. 0.75\n"));
}

TEST(Report, RanksAPeerByItsBestSetting) {
  Results results = example();
  results.runtimes.push_back({.name = "tuned", .peer = "wasm2c"});
  for (int i = 0; i < 4; ++i) results.programs[i].cells[{"tuned", "old"}] = steady((i + 1) * 1.875);
  EXPECT_THAT(Scores(results, "suite").ranking(),
              ElementsAre(Row{"native", "native"}, Row{"smelt", "new"}, Row{"tuned", "old"}));
  EXPECT_THAT(text_of(results), HasSubstr("wasm2c's best is tuned on old."));

  Results single = module_with({{"smelt", steady(1)}, {"wasm2c", steady(2)}, {"tuned", steady(3)}});
  single.runtimes[2].peer = "wasm2c";
  EXPECT_EQ(Scores(single, "app").ranking().size(), 2);
  EXPECT_THAT(text_of(single), ContainsRegex("tuned +3.00"));
}

TEST(Report, ShowsTiesInEveryFormat) {
  const Document document = make_report(module_with({{"native", steady(1)},
                                                     {"smelt", steady(2)},
                                                     {"close", steady(2.05)},
                                                     {"lucky", timed({4, 6, 6})},
                                                     {"unlucky", steady(6)},
                                                     {"last", steady(9)}}),
                                        {});
  EXPECT_THAT(render_text(document),
              ContainsRegex("1 +native.*2= +smelt.*2= +close.*4= +lucky.*4= +unlucky.*6 +last"));
  EXPECT_THAT(render_markdown(document), HasSubstr("| 2= | close |"));
  EXPECT_THAT(render_html(document), HasSubstr("<td>2=</td><td>close</td>"));
  EXPECT_THAT(render_html(document), HasSubstr(">tied at 2</text>"));
}

TEST(Verdict, OfOneModule) {
  EXPECT_EQ(
      verdict_of(module_with(
          {{"native", steady(1)}, {"smelt", steady(1.5)}, {"a", steady(3)}, {"b", steady(2)}})),
      "smelt is faster than the best peer, b (0.75 times its time), and is slower than native code "
      "(1.50 times its time).");
  EXPECT_EQ(verdict_of(module_with({{"smelt", steady(1)}, {"a", steady(1.03)}})),
            "smelt cannot be told apart from the best peer, a.");
  EXPECT_EQ(verdict_of(module_with({{"native", timed({1})}, {"smelt", timed({2})}})),
            "smelt took 2.00 times as long as native code, but one sample cannot tell a difference "
            "from noise.");
  EXPECT_THAT(verdict_of(module_with({{"smelt", steady(1)}})), HasSubstr("no peer and no native"));
  EXPECT_THAT(verdict_of(module_with({{"a", steady(1)}})), HasSubstr("smelt has no result"));
  EXPECT_THAT(verdict_of({}), HasSubstr("smelt has no result"));
}

TEST(Verdict, OfSuitesNamesTheGroupsAndTheWorstPrograms) {
  Results results = example();
  for (const int i : {2, 3}) results.programs[i].group = "other";
  results.programs[2].cells[{"wasm2c", "old"}] = steady(3 * 1.5 / 1.25);
  results.programs[3].cells[{"wasm2c", "old"}] = steady(4 * 1.5 * 1.25);
  EXPECT_EQ(verdict_of(results),
            "smelt is faster than the best peer on suite, and cannot be told apart from it on "
            "other; it is slower than native code on suite and other.");
  EXPECT_THAT(text_of(results),
              ContainsRegex("other +2 +new +1.50 ±0.00 +wasm2c on old +1.00 ±0.00\n"));
  EXPECT_THAT(text_of(results), ContainsRegex("other +p4 0.80 +p3 1.25 +p. 1.50\n"));
}

TEST(Report, SummarisesABuildThatEveryPeerCanRunToo) {
  EXPECT_THAT(text_of(example()), ContainsRegex("suite +4 +new +1.50 [^\n]*\n"
                                                " +suite +4 +old +1.80 ±0.00 +wasm2c +0.90 "));
}

TEST(Report, AddsUpTheCompilesOfManyModules) {
  Results results = example();
  for (int i = 0; i < 50; ++i) {
    results.compilations.push_back({{"smelt", "new"}, "m" + std::to_string(i), {1, 2, 1024}, 2});
  }
  EXPECT_THAT(text_of(results),
              ContainsRegex("50 modules +smelt +100 s +50.0 s +1.0 KiB +100 B\n"));
}

TEST(Report, MarksNoisyCells) {
  Results results = example();
  results.programs[1].cells[{"smelt", "old"}] = timed({6, 7, 8});
  EXPECT_THAT(text_of(results), ContainsRegex("p2 +2.00 s +~3.00 +2.00\n"));
  EXPECT_THAT(render_text(make_report(results, {.noise = 0.2})), Not(HasSubstr("~3.00")));
}

TEST(Report, OneSampleHasNoInterval) {
  Results results = example();
  results.repetitions = 1;
  for (ProgramResult& program : results.programs) {
    for (auto& [row, cell] : program.cells) cell.samples.resize(cell.verdict.ok() ? 1 : 0);
  }
  EXPECT_THAT(text_of(results), ContainsRegex("smelt +1.80 +1.50\n"));
  EXPECT_THAT(render_html(make_report(results, {})), Not(HasSubstr("nan")));
}

TEST(Report, NamesStayText) {
  const std::string name = "<script>x</script>|[a](b)\x1b[2J\n";
  Results results = example();
  results.context["processor"] = name;
  results.runtimes.push_back({name, name, name});
  for (ProgramResult& program : results.programs) {
    program.group = program.name = name;
    program.cells[{name, "old"}] = steady(1);
    program.cells[{name, "new"}] = {{Status::Failed, name}};
  }
  const Document document = make_report(results, {});
  EXPECT_THAT(render_text(document), Not(HasSubstr("\x1b")));
  EXPECT_THAT(render_html(document), Not(HasSubstr("<script")));
  EXPECT_THAT(render_html(document), HasSubstr("&lt;script&gt;x&lt;/script&gt;"));
  EXPECT_THAT(render_markdown(document), Not(HasSubstr("<script>")));
  EXPECT_THAT(render_markdown(document), HasSubstr(R"(\<script\>x\</script\>\|\[a\](b))"));
}

TEST(Compare, FindsChangesBeyondNoiseOnly) {
  const Comparison slower = compare_runs(example(1.5), example(1.8), {});
  EXPECT_TRUE(slower.regressed);
  EXPECT_THAT(render_text(slower.document),
              ContainsRegex("smelt +new +1.50 +1.80 +.20.0% +slower"));
  EXPECT_THAT(render_text(slower.document), ContainsRegex("p4 +smelt +new +1.50 +1.80"));
  EXPECT_FALSE(compare_runs(example(1.8), example(1.5), {}).regressed);
  EXPECT_FALSE(compare_runs(example(1.5), example(1.51), {}).regressed);
  EXPECT_FALSE(compare_runs(example(1.5), example(1.5, /*machine=*/3), {}).regressed);

  Results noisy = example();
  for (int i = 0; i < 4; ++i) {
    noisy.programs[i].cells[{"smelt", "new"}] =
        timed({1.7 * (i + 1), 3.0 * (i + 1), 4.0 * (i + 1)});
  }
  EXPECT_FALSE(compare_runs(example(1.5), noisy, {}).regressed);
}

TEST(Compare, ANewFailureOrNothingToCompareIsARegression) {
  Results broken = example();
  broken.programs[0].cells[{"smelt", "new"}] = {{Status::Failed}};
  EXPECT_TRUE(compare_runs(example(), broken, {}).regressed);
  EXPECT_FALSE(compare_runs(broken, example(), {}).regressed);
  EXPECT_TRUE(compare_runs({}, example(), {}).regressed);
}

TEST(ResultsFile, RoundTripsAndRefusesOtherFiles) {
  const TempDir work;
  const auto load = [&](std::string_view text) {
    write_file(work / "r.json", text);
    return read_results(work / "r.json");
  };
  const std::string json = to_json(example());
  EXPECT_EQ(to_json(load(json)), json);
  EXPECT_EQ(text_of(load(json)), text_of(example()));

  Results extended = example();
  extended.runtimes[2].peer = "another";
  extended.programs[0].uncounted = "a reason";
  extended.programs[0].stride = 2;
  for (auto& [row, cell] : extended.programs[0].cells)
    cell.samples.resize(cell.verdict.ok() ? 2 : 0);
  const Results loaded = load(to_json(extended));
  EXPECT_EQ(loaded.runtimes[2].peer, "another");
  EXPECT_EQ(loaded.programs[0].uncounted, "a reason");
  EXPECT_THAT(make_report(loaded, {})[0].text, HasSubstr("3 samples (2 for 1 slow program)"));
  extended.programs[0].stride = 0;

  Results uneven = example();
  uneven.programs[0].cells[{"smelt", "old"}].samples.pop_back();
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "r.json: not benchmark results"},
           {json.substr(0, json.size() / 2), "r.json: not benchmark results"},
           {"[1]", "r.json: not a file that"},
           {std::string(100000, '['), "r.json: nested too deeply"},
           {R"({"format": "smelt-bench", "version": 2})", "format version 2"},
           {to_json(extended), "the stride of p1 is zero"},
           {to_json(uneven), "the samples of p1 on smelt are damaged"}}) {
    EXPECT_THAT([&] { load(text); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace smelt::bench

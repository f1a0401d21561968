// Statistics, reports and comparisons, on made-up samples.
#include "bench/report/report.h"

#include <gmock/gmock.h>

#include "support/error.h"
#include "support/temp_dir.h"

namespace smelt::bench {
namespace {

using testing::ContainsRegex;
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

TEST(Statistics, NoiseThatBothSidesShareCancels) {
  const Cell base = timed({1, 2, 3});
  const Cell twice = timed({2, 4, 6});
  const CellRatio ratio = {&twice, &base};
  EXPECT_NEAR(mean_ratio({&ratio, 1}).spread, 0, 1e-12);
}

TEST(Scores, AProgramThatOneRuntimeFailsCountsForNone) {
  Results results = example();
  results.programs[0].cells[{"wasm2c", "old"}] = {{Status::WrongAnswer, "it lied"}};
  results.programs[0].cells[{"smelt", "new"}] = steady(1000);
  const Scores scores(results, "suite");
  EXPECT_EQ(scores.covered().size(), 3);
  EXPECT_DOUBLE_EQ(scores.slowdown({"smelt", "new"}).value, 1.5);
  EXPECT_THAT(text_of(results), ContainsRegex("wasm2c has no time for it +p1\n"));
  EXPECT_THAT(text_of(results), ContainsRegex("wasm2c +old +wrong answer +p1 +it lied\n"));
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

  Results uneven = example();
  uneven.programs[0].cells[{"smelt", "old"}].samples.pop_back();
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "r.json: not benchmark results"},
           {json.substr(0, json.size() / 2), "r.json: not benchmark results"},
           {"[1]", "r.json: not a file that"},
           {std::string(100000, '['), "r.json: nested too deeply"},
           {R"({"format": "smelt-bench", "version": 2})", "format version 2"},
           {to_json(uneven), "the samples of p1 on smelt are damaged"}}) {
    EXPECT_THAT([&] { load(text); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace smelt::bench

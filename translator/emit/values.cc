#include "translator/emit/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "translator/analysis/lifetimes.h"
#include "translator/emit/sites.h"

namespace smelt::emit {
namespace {

using ir::Index;
using ir::Op;
using ir::Value;

constexpr std::uint8_t kDeepestExpression = 12;
constexpr std::size_t kLongestExpression = 240;

std::string_view without_parentheses(std::string_view text) {
  if (!text.starts_with('(')) return text;
  int depth = 0;
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')' && --depth == 0) return text;
  }
  return text.substr(1, text.size() - 2);
}

}  // namespace

Values::Values(const ir::Module& module, const ir::Body& body, const analysis::LoopForest& loops,
               const Parts& parts, const Locals& locals, Statements& out)
    : module_(module),
      body_(body),
      parts_(parts),
      locals_(locals),
      out_(out),
      load_behind_(out.has_sites() && !module.source.rows.empty() ? body.size() : 0, ir::kNone),
      assignments_(body),
      uses_(body.use_counts()),
      needed_until_(analysis::needed_until(body, loops)),
      texts_(body.size()),
      depth_(body.size()) {}

std::string Values::take_text(Value value) {
  if (depth_[value] == 0) return texts_[value];
  operand_depth_ = std::max(operand_depth_, std::exchange(depth_[value], 0));
  return std::exchange(texts_[value], {});
}

std::string Values::take(Value value) {
  const bool is_int = depth_[value] != 0 && has(body_[value].op, ir::kCompares);
  return is_int ? "(u32)" + take_text(value) : take_text(value);
}

std::string Values::take_bare(Value value) {
  return std::string(without_parentheses(take_text(value)));
}

std::string Values::take_across_call(Value value) {
  const bool is_integer = body_[value].type == ir::Type::I32 || body_[value].type == ir::Type::I64;
  if (load_behind_.empty() || load_behind_[value] == ir::kNone ||
      load_behind_[value] < previous_site_ || !is_integer)
    return take_bare(value);
  return fmt::format("u{}_apart({})", 8 * size_of(body_[value].type), take_bare(value));
}

void Values::go_to(Index position) {
  if (has_pending_site_ && is_site(body_[position])) flush();
  out_.go_to(body_[position]);
  if (load_behind_.empty()) return;
  previous_site_ = last_site_;
  if (is_site(body_[position])) last_site_ = position;
  const auto is_from_load = [&](Value operand) { return load_behind_[operand] == last_site_; };
  if (last_site_ == position ? body_[position].op == Op::Load
                             : std::ranges::any_of(body_.args(position), is_from_load))
    load_behind_[position] = last_site_;
}

void Values::assign(Value value, const std::string& target, std::string_view text) {
  out_.add(fmt::format("{} = {};", target, without_parentheses(text)));
  texts_[value] = target;
}

std::string Values::lease(Value value, const std::string& type) {
  const bool is_shared = parts_.is_entered_between(value, needed_until_[value]);
  Pool& pool = (is_shared ? shared_pools_ : pools_)[type];
  if (pool.unused.empty()) {
    pool.all.push_back("t" + std::to_string(temporary_count_++));
    pool.unused.push_back(pool.all.back());
  }
  std::string name = std::move(pool.unused.back());
  pool.unused.pop_back();
  leases_.push({needed_until_[value], &pool, name});
  return is_shared ? "f->" + name : name;
}

// Only when nothing is pending, since a pending expression may still name a temporary.
void Values::end_leases(Index position) {
  for (; !leases_.empty() && leases_.top().until <= position; leases_.pop()) {
    leases_.top().pool->unused.push_back(leases_.top().name);
  }
}

void Values::flush() {
  for (const auto& [value, type] : pending_) {
    if (std::exchange(depth_[value], 0) == 0) continue;
    const std::string text = std::move(texts_[value]);
    assign(value, lease(value, type), text);
  }
  pending_.clear();
  has_pending_site_ = false;
  operand_depth_ = 0;
}

void Values::statement(Index position, std::string_view text) {
  flush();
  end_leases(position);
  if (!text.empty()) out_.add(text);
}

void Values::define(Value value, std::string_view type, std::string text) {
  const ir::Inst& inst = body_[value];
  // An explicit check has to come before the loads that it covers, which have none.
  const bool has_explicit_check =
      inst.op == Op::Load && inst.may_trap() && !module_.memories[inst.memory].guarded;
  const bool is_statement = has_any(inst.op, ir::kWrites | ir::kTraps) || has_explicit_check;
  if (uses_[value] == 0) {
    statement(value, (inst.op == Op::Call ? "" : "(void)") + text + ";");
    return;
  }
  if (uses_[value] == 1 && !is_statement && operand_depth_ < kDeepestExpression &&
      text.size() < kLongestExpression) {
    texts_[value] = std::move(text);
    depth_[value] = static_cast<std::uint8_t>(std::exchange(operand_depth_, 0) + 1);
    pending_.push_back({value, std::string(type)});
    has_pending_site_ |= out_.has_sites() && is_site(inst);
    return;
  }
  statement(value, "");
  const Index next = value + 1;
  if (body_[next].op == Op::Set && body_.arg(next, 0) == value &&
      !assignments_.any(body_[next].variable, next + 1, needed_until_[value] - 1)) {
    merged_set_ = next;
    assign(value, variable(body_[next].variable), text);
  } else {
    assign(value, lease(value, std::string(type)), text);
  }
}

void Values::define_get(Value value, std::string_view type) {
  const Index index = body_[value].variable;
  if (uses_[value] == 0 || !assignments_.any(index, value, needed_until_[value] - 1)) {
    texts_[value] = variable(index);
  } else {
    define(value, type, variable(index));
  }
}

std::string Values::take_temporaries() {
  std::string text = declare(pools_);
  for (auto& entry : pools_) entry.second = {};
  return text;
}

std::string Values::shared_temporaries() const { return declare(shared_pools_); }

std::string Values::declare(const Pools& pools) {
  constexpr std::size_t kPerLine = 16;
  std::string text;
  for (const auto& [type, pool] : pools) {
    for (std::size_t i = 0; i < pool.all.size(); ++i) {
      text += (i % kPerLine == 0 ? "  " + type + " " : ", ") + pool.all[i];
      if ((i + 1) % kPerLine == 0 || i + 1 == pool.all.size()) text += ";\n";
    }
  }
  return text;
}

}  // namespace smelt::emit

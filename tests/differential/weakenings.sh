# shellcheck shell=bash
# The patches that weaken.sh tries: weaken PASS THEME OLD NEW. OLD must be in exactly one place in
# the sources of translator/passes, and THEME is the one whose modules show that NEW is wrong. It may
# be a script instead.

weaken tables tables \
  'functions[position++] = item' \
  'if (functions[position++] == kNone) functions[position - 1] = item'
weaken simplify general \
  'loop->begin, loop->end)' 'loop->begin, get) || loop->end - get > 12'
weaken calls tables \
  'functions->size() == 1' '!functions->empty()'
weaken multiply products \
  'return rest.empty() && most < kWord' 'return most > 0 && most < kWord'
weaken bulk bulk \
  'std::ranges::rotate(pieces, pieces.end() - 1);' ';'
weaken frames frames \
  'out_.i64(region.size())' 'out_.i64(region.size() - 1)'
weaken bounds frames \
  'offset + inst.size > fact.extent' 'offset + inst.size > fact.extent + 1'
weaken sink products \
  '(is_store || body_[other].op == Op::Store) &&' 'is_store &&'
weaken forward frames \
  'aliases_.may_overlap(content.reach, reach)' \
  'content.reach.address.root == reach.address.root && aliases_.may_overlap(content.reach, reach)'
weaken carries products \
  'body.arg(sum, 0) == addend || body.arg(sum, 1) == addend' 'addend != kNone'
weaken loops loops \
  'static_cast<std::int64_t>(walk.extent))' 'static_cast<std::int64_t>(walk.extent) - 1)'
weaken loops loops \
  'check_steady_loads(ranges);' 'check_steady_loads({});'
weaken loops loops \
  'require(out_.op(Op::I64LeU, {above_least,' '(out_.op(Op::I64LeU, {above_least,'
weaken loops loops \
  'steps_[k].offset != model.offset + shift' 'false'
weaken loops vectors \
  'clash.least, clash.most);' 'clash.least, clash.least);'
weaken loops vectors \
  '? start : out_.v128({})' '? start : start'
weaken dispatch dispatch \
  'inst.op == Op::Label || inst.op == Op::Loop) constants' 'inst.op == Op::Loop) constants'
weaken casts tests/features/objects.wast \
  'flow_.dominates(fact.position, at_)' 'true'
weaken casts tests/features/objects.wast \
  '.entries == 1' '.entries >= 1'
weaken escapes tests/features/objects.wast \
  'size != 0)' 'size > 2)'

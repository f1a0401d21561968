// The Dart programs of the gc suite. `main` takes the arguments that guests/driver.c describes.
import 'dart:collection';

int mix(int hash, int value) => (hash * 31 + value) & 0x3fffffff;

class Numbers {
  int _state = 1;
  int next() => _state = (_state * 48271) % 0x7fffffff;
}

// ---- Many short-lived trees ----

class Tree {
  final Tree? left, right;
  Tree(this.left, this.right);

  factory Tree.ofDepth(int depth) =>
      depth == 0 ? Tree(null, null) : Tree(Tree.ofDepth(depth - 1), Tree.ofDepth(depth - 1));

  int get size => 1 + (left?.size ?? 0) + (right?.size ?? 0);
}

int trees() {
  final kept = Tree.ofDepth(15);
  var hash = 0;
  for (var depth = 4; depth <= 14; depth += 5) {
    for (var i = 0; i < 1 << (19 - depth); i++) {
      hash = mix(hash, Tree.ofDepth(depth).size);
    }
  }
  return mix(hash, kept.size);
}

// ---- The library's hash maps and splay trees ----

class Point {
  final int x, y;
  Point(this.x, this.y);

  @override
  bool operator ==(Object other) => other is Point && x == other.x && y == other.y;
  @override
  int get hashCode => x * 1021 + y;
}

int maps() {
  final numbers = Numbers();
  final counts = <Point, int>{};
  final groups = HashMap<int, List<int>>();
  final ordered = SplayTreeMap<int, Point>();
  for (var i = 0; i < 60000; i++) {
    final point = Point(numbers.next() % 200, numbers.next() % 100);
    counts.update(point, (count) => count + 1, ifAbsent: () => 1);
    groups.putIfAbsent(numbers.next() % 5000, () => []).add(i);
    ordered[numbers.next() % 4000] = point;
    if (i % 3 == 0) ordered.remove(numbers.next() % 4000);
  }
  var hash = counts.values.fold(0, mix);
  hash = groups.values.fold(hash, (sum, group) => sum + group.length * group.last);
  return ordered.values.fold(hash, (sum, point) => mix(sum, point.x));
}

// ---- Closures and lazy iterables ----

typedef Step = int Function(int);

Step compose(Step first, Step second) => (value) => second(first(value));

int closures() {
  var hash = 0;
  for (var round = 0; round < 300; round++) {
    final steps = [for (var k = 1; k <= 20; k++) (int value) => (value * k + round) & 0xffff];
    final all = steps.reduce(compose);
    final results = Iterable<int>.generate(400)
        .map(all)
        .where((value) => value % 3 != 0)
        .expand((value) => [value, value >> 1])
        .toList();
    results.sort((a, b) => (a ^ round).compareTo(b ^ round));
    hash = results.fold(hash, mix);
  }
  return hash;
}

// ---- A large heap that stays alive, and of which a part is replaced ----

class Record {
  final int key;
  final List<int> values;
  Record? neighbour;
  Record(this.key) : values = List.filled(key % 8, key);
}

final records = List.generate(1000000, Record.new);

int heap() {
  final numbers = Numbers();
  var hash = 0;
  for (var i = 0; i < 300000; i++) {
    final key = numbers.next() % records.length;
    records[key].neighbour = null;
    records[key] = Record(key)..neighbour = records[numbers.next() % records.length];
    hash = mix(hash, records[key].neighbour!.values.length);
  }
  return hash;
}

// ---- The driver ----

const programs = {
  'dart_trees': trees,
  'dart_maps': maps,
  'dart_closures': closures,
  'dart_heap': heap,
};

void measure(String name, int warmupMilliseconds, int count) {
  final iterate = programs[name]!;
  final digest = iterate();
  void again() {
    if (iterate() != digest) throw StateError('the answer changed');
  }

  final clock = Stopwatch()..start();
  while (clock.elapsedMilliseconds < warmupMilliseconds) {
    again();
  }
  clock.reset();
  for (var i = 0; i < count; i++) {
    again();
  }
  final nanoseconds = clock.elapsedMicroseconds * 1000;
  print('$name ${digest.toRadixString(16).padLeft(16, '0')} $nanoseconds');
}

void main(List<String> arguments) {
  if (arguments.isEmpty) programs.keys.forEach(print);
  for (var i = 1; i + 1 < arguments.length; i += 2) {
    measure(arguments[i], int.parse(arguments[0]), int.parse(arguments[i + 1]));
  }
}

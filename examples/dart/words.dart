// Counts the words of its arguments, and prints the commonest as JSON.
import 'dart:convert';

Future<void> main(List<String> arguments) async {
  final counts = <String, int>{};
  for (final word in arguments.join(' ').toLowerCase().split(' ')) {
    counts.update(word, (count) => count + 1, ifAbsent: () => 1);
  }
  final ranked = await Future.value(counts.entries.toList()..sort((a, b) => b.value - a.value));
  print(jsonEncode(Map.fromEntries(ranked.take(2))));
}

# What Ruby programs spend their time on: calls, blocks, objects, hashes, strings and patterns.
# Ruby's integers have 31 bits in WebAssembly before they become objects, so these stay small.

class Generator
  SYLLABLES = %w[ba ce di fo gu la me ni po ru sa te tion ing er ou].freeze

  def initialize = @state = 1
  def below(limit) = (@state = (@state * 75 + 74) % 65_537) % limit
  def word = Array.new(1 + below(3)) { SYLLABLES[below(SYLLABLES.size)] }.join
end

class Tree
  Node = Struct.new(:key, :left, :right)
  include Enumerable

  def <<(key) = tap { @root = insert(@root, key) }
  def each(&block) = walk(@root, &block)

  private

  def insert(node, key)
    return Node.new(key) unless node

    case key <=> node.key
    when -1 then node.left = insert(node.left, key)
    when 1 then node.right = insert(node.right, key)
    end
    node
  end

  def walk(node, &block)
    return unless node

    walk(node.left, &block)
    yield node.key
    walk(node.right, &block)
  end
end

def edit_distance(from, to)
  row = (0..to.size).to_a
  from.each_char.with_index(1) do |old, i|
    row = to.each_char.with_index.each_with_object([i]) do |(new, j), below|
      below << [row[j + 1] + 1, below[j] + 1, row[j] + (old == new ? 0 : 1)].min
    end
  end
  row.last
end

random = Generator.new
words = Array.new(60_000) { random.word }
log = words.each_slice(3).map { |a, b, c| "GET /#{a}/#{b}?q=#{c} #{200 + random.below(4) * 100}" }

puts words.tally.sort_by { |word, count| [-count, word] }.first(20).map { _1.join("=") }.join(" ")
puts words.first(30_000).each_with_object(Tree.new) { |word, tree| tree << word }.sum(&:size)
puts words.first(8000).each_cons(2).sum { |from, to| edit_distance(from, to) }
puts log.filter_map { |line| line[%r{\AGET /(\w+)/\w*ing\?.* [45]00\z}, 1] }.uniq.sort.join.sum
puts log.sum { |line| line.gsub(/[aeiou]+/) { |vowels| vowels.upcase }.sum % 100 }
$stdout.flush

# frozen_string_literal: true

# Documents as people type them for GitHub: nested lists with any indent and marker, and other blocks in and between
# them. Every word is used once, so that one in the wrong place shows.
class Generator
  LEAVES = %i[paragraph paragraph paragraph fence fence table heading rule].freeze

  # A tangled document may hold what has no mend: a fence inside both a list and a quote, or a table or a list that
  # CommonMark takes for more of the text above it.
  def initialize(seed, tangled: false)
    @tangled = tangled
    @random = Random.new(seed)
    @words = 0
  end

  def document
    "#{blocks(@random.rand(1..4), []).join("\n")}\n"
  end

  private

  def pick(*choices)
    choices.sample(random: @random)
  end

  def word
    "w#{@words += 1}"
  end

  # `nest` names the lists and quotes around them.
  def blocks(count, nest)
    Array.new(count) { block(nest) }.reduce { |above, below| above + gap_above(below) + below }
  end

  def gap_above(block)
    block.first.start_with?('|', '3') && !@tangled ? [''] : pick([''], [''], [])
  end

  def block(nest)
    kind = nest.size < 3 ? pick(:list, :list, :list, :quote, :leaf, :leaf, :leaf) : :leaf
    return send(kind, nest + [kind]) unless kind == :leaf

    send(pick(*(nest.uniq.size > 1 && !@tangled ? LEAVES - [:fence] : LEAVES)))
  end

  def paragraph
    Array.new(pick(1, 1, 1, 2)) { "#{word} #{pick(word, word, "`#{word}`", "**#{word}**", "[#{word}](https://a.example)")}" }
  end

  def fence
    marks = pick('```', '```', '~~~')
    [marks + pick('', 'js', 'js title="a"'), word, *pick([], ["  #{word}"], ['', word], ["- #{word}"]), marks]
  end

  def table
    ["| #{word} | #{word} |", '|---|---|', "| #{word} | #{pick(word, "`#{word} \\| #{word}`")} |", '']
  end

  def heading
    ["## #{word}"]
  end

  def rule
    ['***']
  end

  def quote(nest)
    blocks(pick(1, 1, 2), nest).map { |line| "> #{line}".rstrip }
  end

  def list(nest)
    first = pick(nil, nil, nil, 1, 1, 3)
    mark = first ? pick('.', '.', ')') : pick('-', '-', '*')
    gap = pick([], [], [''])
    items = Array.new(@random.rand(1..3)) { |nth| item("#{first && (first + nth)}#{mark} ", nest) }
    items.reduce { |above, below| above + gap + below }
  end

  def item(marker, nest)
    indent = ' ' * pick(marker.size, marker.size, 4)
    inside = pick(true, false, false) ? blocks(pick(1, 1, 2), nest) : []
    opening, *rest = paragraph + (inside.empty? ? [] : gap_above(inside)) + inside
    [marker + opening] + rest.map { |line| (indent + line).rstrip }
  end
end

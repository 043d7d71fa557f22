# frozen_string_literal: true

# Shows that Redcarpet reads what byline sends with the blocks, numbers and words that CommonMark finds in the source.
#
#   ruby tests/rendering/compare.rb BYLINE            the cases, and generated documents
#   ruby tests/rendering/compare.rb BYLINE FILE...    articles of your own

require_relative 'byline'
require_relative 'generator'
require_relative 'outline'

# `meant` is CommonMark for a source that uses an editor's own syntax.
Document = Struct.new(:name, :body, :meant)
# The rules that say that a block will not be as it was written.
WARNINGS = %w[layout heading html link formula].freeze

def verdict(document, answer)
  return :refused unless answer.sent
  return answer.sent.strip == document.body.strip ? :unchanged : :mended if difference(document, answer).nil?

  answer.problems.any? { |problem| WARNINGS.include?(problem['rule']) } ? :warned : :wrong
end

# The first block that differs: as CommonMark has it, and as DEV has it.
def difference(document, answer)
  pages = [Outline.on_github(document.meant || document.body), Outline.on_dev(answer.sent)]
  (0..pages.map(&:size).max).map { |nth| pages.map { |page| page[nth] } }.find { |wanted, found| wanted != found }
end

# Returns whether every verdict is an allowed one, and few enough documents have a warning in place of a mend.
def compare(title, byline, documents, allowed, most_warned: documents.size)
  verdicts = documents.zip(byline.answers(documents.map(&:body))).map do |document, answer|
    verdict(document, answer).tap { |found| explain(found, document, answer) unless allowed.include?(found) }
  end
  puts "#{title}: #{verdicts.tally.sort.map { |verdict, count| "#{count} #{verdict}" }.join(', ')}"
  (verdicts - allowed).empty? && verdicts.count(:warned) <= most_warned
end

def explain(verdict, document, answer)
  puts "== #{document.name} is #{verdict}: #{(answer.sent ? difference(document, answer) : answer.problems).inspect}"
  puts document.body, '-- is sent as', answer.sent if document.body.size < 1000
end

# Forem runs Redcarpet 3.6. Before that, any fence closed any other.
def cases
  rows = File.readlines("#{__dir__}/cases.jsonl").map { |line| JSON.parse(line) }
  rows.select! { |row| Gem::Version.new(Redcarpet::VERSION) >= Gem::Version.new(row.fetch('redcarpet', '0')) }
  rows.map { |row| Document.new(*row.values_at('name', 'markdown', 'meant')) }
end

def generated(seeds, tangled:)
  seeds.map { |seed| Document.new("seed #{seed}", Generator.new(seed, tangled: tangled).document) }
end

def articles(paths)
  paths.map { |path| Document.new(path, File.read(path).delete("\r").sub(/\A\W?(---|\+\+\+)\n.*?^\1\n/m, '')) }
end

byline = Byline.new(ARGV.shift)
right = %i[unchanged mended]
exit compare('articles', byline, articles(ARGV), right + %i[warned refused]) if ARGV.any?
exit [
  compare('cases', byline, cases, right + %i[warned refused], most_warned: 26),
  compare('generated', byline, generated(0...3000, tangled: false), right + [:warned], most_warned: 6),
  compare('tangled', byline, generated(0...1000, tangled: true), right + [:warned])
].all?

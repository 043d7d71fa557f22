# frozen_string_literal: true

require 'commonmarker'
require 'nokogiri'
require 'redcarpet'

# A page as a list of its blocks: where each stands, with which number, and which words it holds.
module Outline
  # Any other element only styles what is in it.
  BLOCKS = %w[blockquote ul ol li table tr td th h1 h2 h3 h4 h5 h6 p pre hr].freeze
  # These show nothing of what they hold, on DEV or on GitHub.
  UNSEEN = %w[script style iframe].freeze
  REDCARPET = %i[autolink no_intra_emphasis fenced_code_blocks lax_spacing strikethrough tables footnotes].freeze
  CODE = /\s*~~~.*?~~~|\s*```.*?```|``.+?``|`.+?`/m.freeze
  # The marks that Forem's Liquid takes out of the page again. Private characters keep them apart from the writer's.
  OPENING = "{% raw\u{e000} %}"
  CLOSING = "{% endraw\u{e000} %}"

  module_function

  def on_github(markdown)
    extensions = %i[table strikethrough tasklist autolink]
    of(CommonMarker.render_doc(markdown, %i[FOOTNOTES UNSAFE], extensions).to_html(:UNSAFE, extensions))
  end

  # Forem wraps what it takes for code in Liquid's raw tags, and then runs Redcarpet.
  def on_dev(markdown)
    wrapped = markdown.gsub(CODE) do |code|
      code.include?('```') ? "\n#{OPENING}\n#{code}\n#{CLOSING}\n" : "#{OPENING}#{code}#{CLOSING}"
    end
    renderer = Redcarpet::Render::HTML.new(hard_wrap: true)
    html = Redcarpet::Markdown.new(renderer, REDCARPET.to_h { |option| [option, true] }).render(wrapped)
    of(html.gsub(/#{Regexp.escape(OPENING)}|#{Regexp.escape(CLOSING)}/, ''))
  end

  def of(html)
    page = Nokogiri::HTML5.fragment(html)
    page.css('summary').each { |summary| summary.name = 'p' }
    page.css('.footnotes, .footnote-ref, sup[id^=fnref]').remove
    runs = [[[], +'']]
    read(page, [], runs)
    runs.filter_map { |place, text| entry(place, text) }
  end

  def read(node, place, runs)
    runs << [place, +''] if BLOCKS.include?(node.name)
    node.children.reject { |child| child.comment? || UNSEEN.include?(child.name) }.each do |child|
      %w[text br img].include?(child.name) ? add_text(child, place, runs) : read(child, place + labels(child), runs)
    end
  end

  def add_text(node, place, runs)
    runs << [place, +''] if runs.last.first != place
    runs.last.last << (node.text? ? node.text : " #{'image' if node.name == 'img'} ")
  end

  def labels(element)
    return BLOCKS & [element.name] unless %w[li td th tr].include?(element.name)

    before = element.xpath("preceding-sibling::#{element.name}").size
    ["#{element.name}#{before + (element.parent['start'] || 1).to_i}"]
  end

  # Whether a paragraph has its `p` differs between the two, and shows only as spacing.
  def entry(place, text)
    words = place.include?('pre') ? code_lines(text) : words(text)
    [(place - ['p']).join(' '), words] if !words.empty? || place.last == 'hr'
  end

  def code_lines(text)
    lines = text.gsub("\t", '    ').lines.map(&:rstrip).reject(&:empty?)
    margin = lines.map { |line| line[/ */].size }.min
    lines.map { |line| line[margin..].gsub(/(?<=\S) +/, ' ') }
  end

  # The tags of formulas and of details blocks stand for no words.
  def words(text)
    text.gsub(/\{% (?:(?:end)?(?:katex|raw)(?: inline)?|enddetails) %\}|\{% details/, ' ').downcase.scan(/[[:alnum:]]+/)
  end
end

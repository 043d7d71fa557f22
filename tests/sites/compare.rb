# frozen_string_literal: true

# Shows that byline would publish just the pages that Hugo and Jekyll serve, with the addresses that they give them.
#
#   ruby tests/sites/compare.rb BYLINE

require 'cgi'
require 'fileutils'
require 'uri'
require 'yaml'
require_relative '../rendering/byline'

# Each writes the site to `out`, where a page holds its title and its address.
BUILDS = {
  'hugo' => [%w[hugo --quiet --destination out], { 'layouts/_default/single.html' => "{{ .Title }}\n{{ .Permalink }}" }],
  'jekyll' => [%w[jekyll build --quiet --destination out],
               { '_layouts/single.html' => "{{ page.title }}\n{{ site.url }}{{ page.url }}" }]
}.freeze

# A page is titled by its path, and asks to be published.
def page(path, keys)
  keys = keys.gsub('NEXT', (Time.now.year + 2).to_s)
  "---\ntitle: #{path.to_json}\nlayout: single\n#{keys}\ndevto:\n  published: true\n---\n#{path}\n"
end

def write(folder, files)
  files.each do |path, text|
    FileUtils.mkdir_p(File.dirname("#{folder}/#{path}"))
    File.write("#{folder}/#{path}", text)
  end
end

def served(folder, titles)
  pages = Dir.glob("#{folder}/out/**/*.html").map { |file| CGI.unescapeHTML(File.read(file)).lines(chomp: true) }
  pages.select { |title, _| titles.include?(title) }.to_h.transform_values { |url| URI::DEFAULT_PARSER.unescape(url) }
end

def published(byline, folder)
  at_once = byline.fields(folder).reject { |fields| fields['published_at'] }
  at_once.to_h { |fields| [fields['title'], URI::DEFAULT_PARSER.unescape(fields['canonical_url'])] }
end

def addresses(byline, site)
  command, layouts = BUILDS.fetch(site['generator'])
  Dir.mktmpdir do |folder|
    write(folder, layouts.merge(site['files'], site['pages'].to_h { |path, keys| [path, page(path, keys)] }))
    ours = published(byline, folder)
    system({ 'TZ' => 'UTC' }, *command, chdir: folder, exception: true)
    [served(folder, site['pages']), ours]
  end
end

byline = Byline.new(ARGV.fetch(0))
results = YAML.safe_load(File.read("#{__dir__}/sites.yml")).map do |site|
  theirs, ours = addresses(byline, site)
  wrong = site['pages'].keys.reject { |path| theirs[path] == ours[path] }
  puts "#{site['generator']}: #{site['pages'].size} pages, #{theirs.size} served, #{wrong.size} wrong"
  wrong.each { |path| puts "  #{path}: served at #{theirs[path].inspect}, published with #{ours[path].inspect}" }
  wrong.empty? && !theirs.empty?
end
exit results.all?

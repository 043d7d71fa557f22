# frozen_string_literal: true

require 'json'
require 'open3'
require 'tmpdir'

# What the real binary would send for each body, as a new draft, and what it says about each.
class Byline
  Answer = Struct.new(:sent, :problems)

  def initialize(binary)
    @binary = File.expand_path(binary)
  end

  def answers(bodies)
    Dir.mktmpdir do |blog|
      paths = write(blog, bodies)
      report, plan = with_sandbox { |environment| plan(blog, environment) }
      sent = plan['steps']['writes'].to_h { |write, _| [write['file']['path'], body_of(write)] }
      problems = report['problems'].group_by { |problem| problem['path'] }
      paths.map { |path| Answer.new(sent[path], problems.fetch(path, [])) }
    end
  end

  # The fields of each write that a plan has for the site in `blog`, after `init`.
  def fields(blog)
    system('git', 'init', '--quiet', blog, exception: true)
    _, plan = with_sandbox do |environment|
      Open3.capture2(environment, @binary, 'init', chdir: blog)
      plan(blog, environment)
    end
    plan['steps']['writes'].map { |write, _| write['file']['state']['fields'] }
  end

  private

  def write(blog, bodies)
    system('git', 'init', '--quiet', blog, exception: true)
    Dir.mkdir("#{blog}/articles")
    bodies.each_with_index.map do |body, nth|
      File.write("#{blog}/articles/#{nth}.md", "---\ntitle: Document #{nth}\n---\n\n#{body}")
      "articles/#{nth}.md"
    end
  end

  def with_sandbox
    Open3.popen2(@binary, 'sandbox', '--no-rate-limits') do |_, output, process|
      yield output.gets.scan(/(\w+)=(\S+)/).to_h
    ensure
      Process.kill('TERM', process.pid)
    end
  end

  def plan(blog, environment)
    arguments = %w[plan --format json --allow-bulk --out plan.json]
    report, = Open3.capture2(environment, @binary, *arguments, chdir: blog)
    [JSON.parse(report), JSON.parse(File.read("#{blog}/plan.json"))]
  end

  def body_of(write)
    write['payload']['body_markdown'].sub(/\A---\n.*?^---\n/m, '')
  end
end

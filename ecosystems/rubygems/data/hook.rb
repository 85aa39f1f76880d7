# Preloaded into every Ruby process of a check. It appends a line to one file for each test and for
# what the process reached. It requires no gem, since the project may lock another version of any.
module UpwrightHook
  # Opened now, since tests fake the file system.
  REPORT = File.open("/upwright/reports/ruby", "ab")
  REPORT.sync = true
  ESCAPES = { "\\" => "\\\\", "\t" => "\\t", "\n" => "\\n", "\0" => "" }.freeze
  NAME = Module.instance_method(:name)

  def self.say(*fields)
    escaped = fields.map { |field| field.to_s.b[0, 4000].gsub(/[\\\t\n\0]/, ESCAPES) }
    REPORT.write("#{escaped.join("\t")}\n")
  end

  def self.test(status, file, name, error = nil)
    say(status, file && File.expand_path(file, FOLDER), name, error)
  end
  FOLDER = Dir.pwd

  # Plugins replace the reporters inside the run's own, which stays.
  module MinitestPlugins
    def init_plugins(options)
      super.tap { reporter&.extend(MinitestReporter)&.upwright_start(options) }
    end
  end

  module MinitestReporter
    def upwright_start(options)
      @upwright_fails_fast = options[:fail_fast]
      UpwrightHook.say("start", "minitest")
    end

    def record(result)
      status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
      suite = result.respond_to?(:klass) ? result.klass : result.class
      file = result.source_location&.first if result.respond_to?(:source_location)
      # A spec's tests are numbered in the order in which they are written.
      name = "#{suite}##{result.name.to_s.sub(/\Atest_\d{4}_/, "")}"
      UpwrightHook.test(status, file, name, result.failure&.message)
      UpwrightHook.say("partial") if status == "failed" && @upwright_fails_fast
      super
    end

    def report
      UpwrightHook.say("end")
      super
    end
  end

  # A run inside an example, as when a plugin tests itself, is none of the project's results.
  module RSpecReporter
    class << self
      attr_accessor :outermost
    end

    def start(count, *)
      unless RSpecReporter.outermost
        RSpecReporter.outermost = self
        @upwright_left = count
        UpwrightHook.say("start", "rspec")
      end
      super
    end

    { example_passed: "passed", example_failed: "failed", example_pending: "skipped" }.each do |event, status|
      define_method(event) do |example|
        if equal?(RSpecReporter.outermost)
          @upwright_left -= 1
          file = example.metadata[:rerun_file_path] || example.file_path
          UpwrightHook.test(RSpec.configuration.dry_run? ? "skipped" : status, file,
                            example.full_description, example.exception&.message)
        end
        super(example)
      end
    end

    def notify_non_example_exception(exception, context)
      if [nil, self].include?(RSpecReporter.outermost)
        UpwrightHook.test("around", nil, context.to_s.lines.first.to_s.chomp, exception.message)
      end
      super
    end

    # RSpec comes here even when an example calls `exit`.
    def finish
      if equal?(RSpecReporter.outermost)
        RSpecReporter.outermost = nil
        gave_up = @upwright_left > 0 && (failed_examples.any? || @non_example_exception_count.to_i > 0)
        UpwrightHook.say("partial") if gave_up
        UpwrightHook.say("end") if gave_up || @upwright_left <= 0
      end
      super
    end
  end

  TracePoint.new(:class) do |event|
    case NAME.bind(event.self).call
    when "Minitest" then event.self.singleton_class.prepend(MinitestPlugins)
    when "RSpec::Core::Reporter" then event.self.prepend(RSpecReporter)
    end
  end.enable

  load File.join(__dir__, "reach.rb") if File.exist?(File.join(__dir__, "watch"))
end

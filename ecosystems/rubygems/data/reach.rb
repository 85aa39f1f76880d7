# Says which watched gems the process loaded, and which probes it ran. Each line of `watch` is a
# gem's name, or a probe: its number, line and column, its statement's first and last line, its file.
module UpwrightHook
  Probe = Struct.new(:number, :place, :lines, :is_entered)
  GEMS = []
  PROBES = {}
  File.foreach(File.join(__dir__, "watch"), chomp: true, encoding: "UTF-8") do |entry|
    *numbers, name = entry.split("\t")
    number, line, column, first, last = numbers.map(&:to_i)
    next GEMS << name unless number

    (PROBES[name] ||= []) << Probe.new(number, [line, column], first..last, false)
  end

  # Ruby has one Coverage. The project's own tool gets from ours what it would have measured.
  module SharedCoverage
    def upwright_result
      method(:peek_result).super_method.call
    end

    def start(modes = nil, **named)
      @modes = modes || (named unless named.empty?)
      @earlier = upwright_result
      nil
    end
    alias setup start

    def resume; end

    def suspend; end

    def running?
      !@earlier.nil?
    end

    def peek_result
      raise "coverage measurement is not enabled" unless @earlier

      upwright_result.reject { |path, _| @earlier.key?(path) }.to_h do |path, all|
        all[:oneshot_lines] = (1..all[:lines].size).select { |line| all[:lines][line - 1].to_i > 0 }
        next [path, all[:lines]] unless @modes
        next [path, all.slice(:lines, :branches, :methods)] if @modes == :all

        [path, all.select { |mode, _| @modes[mode] }]
      end
    end

    def result(stop: true, **)
      peek_result.tap { @earlier = nil if stop }
    end
  end

  class << self
    def within?(place, bounds)
      (bounds[0, 2] <=> place) <= 0 && (place <=> bounds[2, 2]) < 0
    end

    # Each method and block of some compiled code with its bounds, the outer ones first.
    def bodies(code, found = [])
      code.each_child do |child|
        details = child.to_a
        found << [child, details[4][:code_location]] if %i[method block].include?(details[9])
        bodies(child, found)
      end
      found
    end

    # A line's count does not tell whether a method or a block that starts on it was entered.
    def watch_bodies(code, probes)
      all = bodies(code)
      inside = probes.group_by { |it| all.reverse_each.find { |_, bounds| within?(it.place, bounds) } }
      inside.each do |(body, _), held|
        next held.each { |probe| probe.is_entered = true } unless body

        TracePoint.new(:call, :b_call) do |point|
          held.each { |probe| probe.is_entered = true }
          point.disable
        end.enable(target: body)
      end
    end

    # An arm that is not written has the bounds of the whole, and so have both of `&.`.
    def in_idle_arm?(probe, branches)
      branches.any? do |whole, arms|
        arms.any? do |arm, count|
          counts = whole[0] == :"&." ? arm[0] == :then : arm[2, 4] != whole[2, 4]
          count == 0 && counts && within?(probe.place, arm[2, 4])
        end
      end
    end

    def ran?(probe, coverage)
      count = probe.lines.map { |line| coverage[:lines][line - 1] }.compact.first
      probe.is_entered && count.to_i > 0 && !in_idle_arm?(probe, coverage[:branches])
    end

    # A gem with no code, such as rails, is the gems that it pins to its own version.
    def loaded?(spec)
      return false unless spec

      folders = spec.full_require_paths.map { |folder| "#{folder}/" }
      return true if $LOADED_FEATURES.any? { |path| path.start_with?(*folders) }

      if spec.default_gem?
        return $LOADED_FEATURES.include?("#{RbConfig::CONFIG["rubylibdir"]}/#{spec.name.tr("-", "/")}.rb")
      end

      folders.none? { |folder| File.directory?(folder) } && spec.runtime_dependencies.any? do |need|
        need.requirement.to_s == "= #{spec.version}" && loaded?(Gem.loaded_specs[need.name])
      end
    end

    def tell_reach
      specs = defined?(Gem) ? Gem.loaded_specs.values_at(*GEMS) : []
      specs.each { |spec| say("loaded", "#{spec.name}@#{spec.version}") if loaded?(spec) }
      return if PROBES.empty?

      Coverage.upwright_result.slice(*PROBES.keys).each do |path, coverage|
        PROBES[path].each { |probe| say("ran", probe.number) if ran?(probe, coverage) }
      end
    end
  end

  unless PROBES.empty?
    require "coverage.so"
    Coverage.start(:all)
    Coverage.singleton_class.prepend(SharedCoverage)
    TracePoint.new(:script_compiled) do |event|
      code = event.instruction_sequence
      probes = PROBES[code.absolute_path] unless event.eval_script
      watch_bodies(code, probes) if probes
    end.enable
  end

  # The first handler runs last, and so after the tests.
  at_exit do
    tell_reach
  rescue StandardError
    nil # what is not told is not proved, and the check's result must stand
  end
end

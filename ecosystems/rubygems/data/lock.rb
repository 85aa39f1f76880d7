# lock.rb BEFORE [NAME VERSION]...: has Bundler lock each gem at that version, move as little else
# as it can, and take nothing else that was published after the moment BEFORE (0 for no bound).
# The `bundle` command can neither ask for one version nor leave the platforms alone.
gem "bundler", ENV.fetch("BUNDLER_VERSION")
require "bundler"
require "bundler/friendly_errors"

module Upwright
  BEFORE = Integer(ARGV.shift)
  TARGETS = ARGV.each_slice(2).to_h
  LOCKFILE = Bundler.default_lockfile
  ORIGINAL = LOCKFILE.exist? ? LOCKFILE.binread : nil
  CHECKSUMS = {}

  def self.parse(text)
    Bundler::LockfileParser.new(text)
  end

  def self.by_name(lock)
    lock.specs.to_h { |spec| [spec.name, spec] }
  end

  OLD = ORIGINAL ? by_name(parse(ORIGINAL)) : {}

  class << self
    attr_accessor :pins, :left_out
  end

  # Even a conservative update moves what an unlocked gem needs, so other versions are hidden.
  module Pins
    def search(*)
      super.reject do |spec|
        pin = Upwright.pins[spec.name]
        pin && spec.source.is_a?(Bundler::Source::Rubygems) && spec.version != pin
      end
    end
  end

  module SamePlatforms
    private def add_current_platform; end
  end

  # Notes the checksums on its way.
  module Cooldown
    def specs(*)
      super&.reject do |name, version, platform, _, details|
        details = details.to_h { |key, *values| [key, values.join(":")] }
        CHECKSUMS["#{name} (#{[version, *platform].join("-")})"] = details["checksum"]
        next false if [TARGETS[name], OLD[name]&.version.to_s].include?(version.to_s)

        moment = details["created_at"].to_s.scan(/\d+/).first(6)
        Upwright.left_out = true if BEFORE > 0 && moment.any? && Time.utc(*moment).to_i > BEFORE
      end
    end
  end

  class << self
    # The text of a lockfile that follows from the present one, once `unlocked` may move.
    def resolve(unlocked)
      kept = TARGETS.empty? ? {} : OLD.reject { |name, _| unlocked.include?(name) }
      self.pins = kept.transform_values(&:version).merge(TARGETS.transform_values { |it| Gem::Version.new(it) })
      unlock = unlocked.empty? ? {} : { gems: unlocked.dup, conservative: true }
      definition = Bundler::Definition.build(Bundler.default_gemfile, LOCKFILE, unlock)
      definition.resolve_remotely!
      definition.to_lock
    end

    def attempt(unlocked)
      resolve(unlocked)
    rescue Bundler::BundlerError => error
      raise unless error.class.name.match?(/VersionConflict|SolveFailure|GemNotFound/)
    end

    # What the project does not ask for by name, and all that a target needs.
    def movable
      own = OLD.values.select { |spec| spec.source.instance_of?(Bundler::Source::Path) }
      declared = parse(ORIGINAL).dependencies.keys + own.flat_map(&:dependencies).map(&:name)
      needed = TARGETS.keys
      needed.each { |name| needed.concat(OLD[name].dependencies.map(&:name) - needed) if OLD[name] }
      released = OLD.keys.select { |name| OLD[name].source.is_a?(Bundler::Source::Rubygems) }
      released & (OLD.keys - declared | needed)
    end

    def excludes?(spec, other)
      spec.dependencies.any? do |need|
        need.name == other.name && !need.requirement.satisfied_by?(other.version)
      end
    end

    # The gems that cannot stay as they are, going by a lockfile in which all could move.
    def forced(wide)
      moved = by_name(parse(wide))
      names = TARGETS.keys | (moved.keys - OLD.keys)
      names.each do |name|
        next unless (spec = moved[name])

        clashing = OLD.values.select { |old| excludes?(spec, old) || excludes?(old, spec) }
        names.concat(clashing.map(&:name) - names)
      end
      names & OLD.keys
    end

    def upgrade
      attempt(TARGETS.keys & OLD.keys) || begin
        wide = resolve(movable)
        attempt(forced(wide)) || wide
      end
    end

    def section(text, heading)
      text[/^#{heading}\n(?: .*\n?)*/]
    end

    # A Bundler older than this section drops it.
    def with_checksums(text, known)
      lines = text.scan(/^    (\S+ \(.*\))$/).flatten.sort.map do |entry|
        known[/^  #{Regexp.escape(entry)}.*\n/] ||
          "  #{entry}#{" sha256=#{CHECKSUMS[entry]}" if CHECKSUMS[entry]}\n"
      end
      text.sub(/^DEPENDENCIES\n(?: .*\n)*/) { |above| "#{above}\nCHECKSUMS\n#{lines.join}" }
    end

    # The toolchain's versions are the project's to choose.
    def restyle(text)
      original = ORIGINAL.dup.force_encoding(text.encoding).delete("\r")
      ["RUBY VERSION", "BUNDLED WITH"].each do |heading|
        kept = section(original, heading)
        text = text.sub(/\n#{heading}\n(?: .*\n)*/) { kept && "\n#{kept}" }
      end
      known = section(original, "CHECKSUMS")
      text = with_checksums(text, known) if known && !section(text, "CHECKSUMS")
      ORIGINAL.include?("\r\n") ? text.gsub("\n", "\r\n") : text
    end

    def refresh_vendored(text)
      LOCKFILE.binwrite(text)
      Bundler.settings.temporary(cache_all_platforms: true)
      Bundler.definition.resolve_remotely!
      Bundler.load.cache
    end

    def lock
      Bundler.ui = Bundler::UI::Shell.new
      Bundler.settings.temporary(frozen: false, deployment: false)
      Bundler.configure
      Bundler::Index.prepend(Pins)
      Bundler::Definition.prepend(SamePlatforms) if ORIGINAL
      Bundler::Fetcher::CompactIndex.prepend(Cooldown)
      text = ORIGINAL && TARGETS.any? ? upgrade : resolve([])
      refresh_vendored(text) if TARGETS.any? && File.directory?("vendor/cache")
      LOCKFILE.binwrite(ORIGINAL ? restyle(text) : text)
    rescue Bundler::BundlerError
      warn "upwright: younger versions were left out" if left_out
      raise
    end
  end
end

Bundler.with_friendly_errors { Upwright.lock }

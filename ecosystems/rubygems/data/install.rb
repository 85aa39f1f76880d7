# install.rb [update]: installs exactly what the lockfile holds. With `update`, it does so over the
# install of another lockfile, and fails where that might not equal a clean install.
gem "bundler", ENV.fetch("BUNDLER_VERSION")
require "bundler"

lock = Bundler::LockfileParser.new(Bundler.read_file(Bundler.default_lockfile))

if ARGV == ["update"]
  abort "a gem from git may have been built" if lock.sources.any?(Bundler::Source::Git)
  installed = Dir[Bundler.bundle_path.join("specifications/*.gemspec")].map do |path|
    Gem::Specification.load(path)
  end
  locked = lock.specs.to_h { |spec| [spec.name, spec.version] }
  stale = installed.reject { |spec| locked[spec.name] == spec.version }
  stale.each do |old|
    abort "#{old.name} was built for the other lockfile" if old.extensions.any?
    users = installed.select { |spec| spec.runtime_dependencies.any? { |it| it.name == old.name } }
    stale.concat(users - stale)
  end
  ENV["BUNDLE_CLEAN"] = "true"
end

# A lockfile made on another system gains this one, in the sandbox alone.
unless lock.platforms.any? { |it| it == Gem::Platform::RUBY || it === Gem::Platform.local }
  begin
    Bundler.definition.ensure_equivalent_gemfile_and_lockfile
  rescue Bundler::ProductionError => error
    abort error.message unless error.message.include?("platform")
  end
  thawed = Bundler.original_env.merge("BUNDLE_FROZEN" => "false")
  system(thawed, "bundle", "lock", "--add-platform", Gem::Platform.local.to_s) or exit 1
end

Bundler.reset!
ARGV.replace(["install"])
load Gem.bin_path("bundler", "bundle", Bundler::VERSION)

#include "tests/support/listing.h"

#define GEMFILE(text) UW_STRV("Gemfile", text)
#define SPEC(text) ("Gem::Specification.new do |s|\n" text "end\n")
#define SOURCE "source 'https://g.example'\n"
#define FROM " from=https://g.example"
#define GEMS(specs) "GEM\n  remote: https://g.example\n  specs:\n" specs
#define NEEDS(needs) "\nPLATFORMS\n  ruby\n\nDEPENDENCIES\n" needs
#define LOCKED(gemfile, specs, needs) \
    UW_STRV("Gemfile", SOURCE gemfile, "Gemfile.lock", GEMS(specs) NEEDS(needs))

static const UwListingCase cases[] = {
    {"/gemfile/spellings",
     GEMFILE("gem 'a'\ngem(\"b\", \"~> 1.0\", require: false) # gem 'x'\n"
             "gem 'c', '>= 1', '< 3'\ngem %q<d>.freeze,\n  ['= 2.0']\n=begin\ngem 'y'\n=end\n"
             "gem :e, '1.1'; gem 'f', :group => [:test]\n__END__\ngem 'z'\n"),
     "a -\nb - <~> 1.0>\nc - <>= 1', '< 3>\nd 2.0 <= 2.0>\ne 1.1 <1.1>\nf - dev\n"},
    {"/gemfile/groups-and-origins",
     GEMFILE("git_source(:forge) { |r| \"https://f.example/#{r}\" }\n"
             "group :development, :test do\n gem 'a'\n gem 'b', group: :production\nend\n"
             "gem 'c', github: 'o/c'\ngem 'd', path: '../d'\ngem 'e', forge: 'e'\n"
             "git 'https://f.example/r' do\n gem 'f'\nend\npath('x') { gem 'g' }\ngem 'h'\n"),
     "a - dev\nb -\nc - git\nd - path\ne - git\nf - git\ng - path\nh -\n"},
    {"/gemfile/sources",
     GEMFILE(SOURCE "gem 'a'\nsource 'https://p.example' do\n gem 'b'\nend\n"
                    "gem 'c', source: 'https://q.example'\ngem 'd'\n"),
     "a -" FROM "\nb - from=https://p.example\nc - from=https://q.example\nd -" FROM "\n"},
    {"/gemfile/variables-share-a-place",
     GEMFILE("v = '7.0.1'\n%w[a b].each { |n| gem \"x-#{n}\", v }\ngem 'c', \"~> #{v}\"\n"
             "{ 'd' => '1.0' }.each { |n, r| gem n, r }\n"),
     "x-a 7.0.1 <7.0.1>\nx-b 7.0.1 <7.0.1>\nc - <7.0.1>\nd 1.0 <1.0>\n"},
    {"/gemfile/the-environment-gives-its-default",
     GEMFILE("gem 'a', ENV.fetch('HOME', '~> 1.0')\ngem 'b', ENV['HOME'] || '2.0'\n"),
     "a - <~> 1.0>\nb 2.0 <2.0>\n"},
    {"/gemfile/every-branch",
     GEMFILE("if RUBY_VERSION < '3'\n gem 'a', '1.0'\nelse\n gem 'a', '2.0'\nend\n"
             "gem 'b' unless ENV['CI']\n"),
     "a 1.0 <1.0>\na 2.0 <2.0>\nb -\n"},
    {"/gemfile/included",
     UW_STRV("gems.rb", "eval_gemfile 'x/more.rb'\neval_gemfile 'own' if File.exist?('own')\n",
             "x/more.rb", "gem 'a', File.read(File.join(__dir__, 'V')).strip\n", "x/V", "1.2\n"),
     "a 1.2 <1.2> at=x/V\n"},
    {"/unreadable/requirement", GEMFILE("gem 'a', `cat V`\ngem 'b'\n"), "a -\nb -\n",
     "Gemfile: line 1: what it asks of a is known only by running it*"},
    {"/unreadable/variable-set-in-a-branch", GEMFILE("v = '1'\nv = '2' if x?\ngem 'a', v\n"),
     "a -\n", "Gemfile: line 3: what it asks of a*"},
    {"/unreadable/name", GEMFILE("Dir['*'].each { |n| gem n }\n"), "",
     "Gemfile: line 1: which gems `gem n` declares*"},
    {"/unreadable/name-before-a-requirement", GEMFILE("gem ENV['DB'], '1.0'\n"), "",
     "Gemfile: line 1: which gems*"},
    {"/unreadable/helper", GEMFILE("require 'x'\nplugins_from 'y'\n"), "",
     "Gemfile: line 2: which gems `plugins_from 'y'` declares*"},
    {"/unreadable/source", GEMFILE("source \"https://#{ENV['HOME']}@p.example\"\ngem 'a'\n"),
     "a -\n", "Gemfile: line 2: the source of a is known only by running it*"},
    {"/unreadable/settled-by-the-lockfile",
     LOCKED("gem 'a', pick\nplugins\n", "    a (1.0)\n    b (2.0)\n", "  a (~> 1.0)\n  b\n"),
     "a 1.0" FROM "\nb 2.0" FROM "\n"},
    {"/broken/syntax", GEMFILE("gem 'a', '1.0'\ngroup :x do )\n"), "a 1.0 <1.0>\n",
     "Gemfile: line 2: this is not Ruby*"},
    {"/broken/requirement", GEMFILE("gem 'a', '^1.0'\n"), "a - <^1.0>\n",
     "Gemfile: line 1: `^1.0` is not a requirement*"},
    {"/broken/circle", GEMFILE("eval_gemfile 'Gemfile'\n"), "", "Gemfile: *in a circle*"},
    {"/lock/platforms-and-transitive",
     LOCKED("gem 'a', '~> 1.0'\ngem 'w', platforms: :jruby\n",
            "    a (1.2-arm64-darwin)\n      b\n    a (1.2-x86_64-linux)\n      b\n    b (0.3)\n",
            "  a (~> 1.0)\n  w\n\nCHECKSUMS\n  b (0.3) sha256=00\n\nBUNDLED WITH\n   2.5.1\n"),
     "a 1.2 <~> 1.0>" FROM "\nw -" FROM "\nb 0.3 <0.3> transitive" FROM "\n"},
    {"/lock/branch-not-taken",
     LOCKED("if x?\n gem 'a', '~> 1.0'\nelse\n gem 'a', '~> 2.0'\nend\n", "    a (2.1)\n",
            "  a (~> 2.0)\n"),
     "a - <~> 1.0> follows" FROM "\na 2.1 <~> 2.0>" FROM "\n"},
    {"/lock/trains",
     LOCKED("gem 'a'\ngem 'c'\ngem 'r'\n",
            "    a (7.0)\n      b (= 7.0)\n      p (= 1.0)\n    b (7.0)\n      r (~> 2.0)\n"
            "    c (7.0)\n      b (= 7.0)\n    p (1.0)\n      r (< 9)\n    r (2.1)\n",
            "  a\n  c\n  r\n"),
     "a 7.0 train=c" FROM "\nc 7.0 train=c" FROM "\nr 2.1 limit=~> 2.0" FROM "\n"
     "b 7.0 <7.0> transitive train=c" FROM "\np 1.0 <1.0> transitive" FROM "\n"},
    {"/lock/alone", UW_STRV("gems.locked", GEMS("    a (1.0)\n    b (2.0)\n") NEEDS("  a\n")),
     "a 1.0" FROM "\nb 2.0 <2.0> transitive" FROM "\n"},
    {"/lock/outside-the-range", LOCKED("gem 'a', '~> 2.0'\n", "    a (1.0)\n", "  a\n"),
     "a 1.0 <~> 2.0>" FROM "\n", "Gemfile.lock: it locks a 1.0, which line 2 of Gemfile rules*"},
    {"/lock/lacks-a-gem", LOCKED("gem 'a'\n", "", ""), "a -" FROM "\n",
     "Gemfile.lock: it lacks a*bundle install*"},
    {"/lock/keeps-a-removed-gem", LOCKED("", "    a (1.0)\n", "  a\n"),
     "a 1.0 <1.0> transitive" FROM "\n",
     "Gemfile.lock: it asks for a 1.0, which nothing in Gemfile*"},
    {"/lock/merge-conflict", LOCKED("gem 'a'\n", "<<<<<<< HEAD\n    a (1.0)\n", "  a\n"),
     "a 1.0" FROM "\n", "Gemfile.lock: line 4: a merge conflict*"},
    {"/lock/cut-short", UW_STRV("Gemfile.lock", GEMS("    a (1.0)\n")),
     "a 1.0 <1.0> transitive" FROM "\n", "Gemfile.lock: it ends before its DEPENDENCIES*"},
    {"/gemspec/through-the-gemfile",
     UW_STRV("Gemfile", "gemspec\ngem 'b', git: 'https://f.example/b'\n", "me.gemspec",
             SPEC("s.name = 'me'\ns.version = Me::VERSION\ns.required_ruby_version = '>= 2.7'\n"
                  "s.add_dependency 'a', '~> 1.0'\ns.add_development_dependency('b')\n")),
     "Gemfile: floor=2.7\na - <~> 1.0>\nb - git dev\nb - git\n"},
    {"/gemspec/neighbours",
     UW_STRV("a/a.gemspec", SPEC("s.add_runtime_dependency 'b', A::VERSION\n"), "b/b.gemspec",
             SPEC("s.add_dependency 'c', '2.0'\n"), "vendor/bundle/x/x.gemspec", "broken ("),
     "b - workspace\nc 2.0 <2.0>\n"},
    {"/gemspec/handed-to-a-helper", UW_STRV("a.gemspec", SPEC("Shared.apply(s)\n")), "",
     "a.gemspec: line 2: which gems `Shared.apply(s)` declares*"},
    {"/gemspec/made-elsewhere", UW_STRV("a.gemspec", "require 'a'\nA.gemspec\n"), "",
     "a.gemspec: it has no Gem::Specification.new*"},
    {"/gemspec/of-a-path-gem",
     UW_STRV("Gemfile", (SOURCE "gem 'e', path: 'e'\n"), "e/e.gemspec",
             SPEC("s.add_dependency 'a', '>= 1'\n"), "Gemfile.lock",
             ("PATH\n  remote: e\n  specs:\n    e (0.1)\n      a (>= 1)\n\n" GEMS("    a (1.5)\n")
                  NEEDS("  e!\n"))),
     "e 0.1 path\na 1.5 <>= 1>" FROM "\n"},
    {"/floor/range", GEMFILE("ruby '>= 3.1', '< 4'\n"), "Gemfile: floor=3.1\n"},
    {"/floor/tool-versions",
     UW_STRV("Gemfile", "ruby file: '.tool-versions'\n", ".tool-versions",
             "nodejs 20.1.0\nruby 3.2.2\n"),
     "Gemfile: floor=3.2.2\n"},
    {"/floor/lockfile", LOCKED("ruby RUBY_VERSION\n", "", "\nRUBY VERSION\n   ruby 3.0.6p216\n"),
     "Gemfile: floor=3.0.6\n"},
    {"/floor/ruby-version", UW_STRV("Gemfile", "", ".ruby-version", "ruby-2.0.0-p648\n"),
     "Gemfile: floor=2.0.0\n"},
    {"/floor/another-engine", UW_STRV("Gemfile", "", ".ruby-version", "jruby-9.4.0.0\n"), ""},
};

UW_TEST_MAIN(cases, uw_test_check_listing)

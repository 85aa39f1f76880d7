"""What upgrading the gem `lib` hits. `#! RULE...` ends each line that is a site."""

import pytest

from support.cli import write
from support.gem_server import GemServer
from support.impact import found, marked

OLD = {
    "lib/lib.rb": """
module Lib
  LIMIT = 1
  STALE = 2
  Point = Struct.new(:x, :y)
  class Error < StandardError
    def code; end
  end
  class Timeout < Error; end
  class Settings
    attr_accessor :host, :port
  end
  class << self
    def connect = Client.new("")
    def settings
      @settings ||= Settings.new
    end
    def configure
      yield settings
    end
    def reset; end
    def load(text) = PARSERS.first.read(text)
  end
  module Text
    def shout; end
    def whisper; end
    module_function :shout, :whisper
  end
  module Helpers
    def self.included(base)
      base.extend ClassMethods
    end
    module ClassMethods
      def acts_up; end
    end
    def help; end
  end
  class Document
    def headline; end
    def body; end
  end
end
""",
    "lib/lib/client.rb": """
class Lib::Client
  extend Forwardable
  def_delegators :@socket, :rewind, :flush
  def initialize(url, verbose: false); end
  def get(path); end
  alias retrieve get
  def post(path, options = {}); end
  def put(path, retries: 0); end
  def patch(path, body = nil); end
  def head(path); end
  def ping; end
  def secret; end
  def chain = self
  def shut; end
  private
  def prepare; end
end
""",
    "lib/lib/client/extras.rb": "module Lib\n  class Client\n    def extra; end\n  end\nend\n",
    "lib/lib/old.rb": "class Widget\n  def self.build; end\nend\n",
}
NEW = {
    "CHANGELOG.md": "## 2.0.0\n\n- Renamed `shut` to `finish`.\n",
    "lib/lib.rb": """
module Lib
  STALE = 2
  deprecate_constant :STALE
  Point = Struct.new(:x)
  class Error < StandardError; end
  class Settings
    attr_accessor :host
    attr_reader :port
  end
  def self.connect = Client.new("")
  def self.settings
    @settings ||= Settings.new
  end
  def self.configure
    yield settings
  end
  def self.reset; end
  private_class_method :reset
  def self.load(text) = PARSERS.first.read(text)
  module Text
    module_function
    def shout; end
  end
  module Helpers
    module ClassMethods; end
  end
  class Document
    def body; end
  end
end
class Widget; end
""",
    "lib/lib/client.rb": """
module Lib
  class Client
    extend Forwardable
    extend Gem::Deprecate
    def_delegators :@socket, :flush
    def initialize(url); end
    def get(path); end
    def extra; end
    def post(path, json: nil); end
    def put(path, token:); end
    def patch(path); end
    def head(path); end
    deprecate :head, :get, 2030, 1
    def ping
      warn "ping is deprecated; use get"
    end
    def chain = self
    def finish; end
    private def secret; end
  end
end
""",
}


@pytest.fixture
def gems():
    with GemServer() as server:
        yield server


@pytest.fixture
def impact(upwright, repo, gems):
    def run(files, old=OLD, new=NEW, needs=None):
        gems.publish("lib", "1.0.0", old)
        gems.publish("lib", "2.0.0", new, needs)
        write(repo, {"Gemfile": f"source '{gems.url}'\ngem 'lib', '1.0.0'\n"} | files)
        return upwright("impact", "lib@2.0.0", repo, "--json").json

    return run


def expected(files):
    return marked({name: text.replace("#! ", "//! ") for name, text in files.items()})


USES = {
    "app/basic.rb": """require "lib"
require "lib/old" #! removed-module
require "lib/of_another_gem"
Lib::LIMIT #! removed-member
::Lib::STALE #! deprecated
Lib::Point.new(1).x
Lib::Point.new(1).y #! removed-member
Lib::Point.new(1, 2) #! removed-parameter
Lib.reset #! removed-member
Lib::Text.shout
Lib::Text.whisper #! removed-member
Widget.build #! removed-member
Lib.configure do |config|
  config.host = "a"
  config.port = 1 #! removed-member
end
Lib.settings.port
defined?(Lib::LIMIT)
"Lib::Timeout".constantize #! removed-member
begin
  client = Lib::Client.new("a", verbose: true) #! removed-parameter
  client.get("a")
  client.extra
  client.flush
  client.rewind #! removed-member
  client&.chain.retrieve("a") #! removed-member
  client.public_send(:retrieve, "a") #! removed-member
  client.tap { |same| same.secret } #! removed-member
  client.post("a", json: 1)
  client.post("a", form: 1) #! removed-option
  client.post("a", {json: 1}) #! removed-parameter
  client.put("a") #! required-option
  client.patch("a")
  client.patch("a", b: 1) #! removed-parameter
  client.head("a") #! deprecated
  puts "#{client.ping}" #! deprecated
  Lib.load("a").body
  Lib.load("a").headline #! removed-member
rescue Lib::Timeout #! removed-member
rescue Lib::Error => error
  error.message
  error.code #! removed-member
end
""",
    "app/classes.rb": """class Mine < Lib::Client
  def run
    prepare #! removed-member
    get("a")
    puts helper
  end
  def helper; end
  def patch(path)
    super(path, 1) #! removed-parameter
  end
  def secret = 1
  def rewind; end #! removed-override
end
class Mixed
  include Lib::Helpers
  acts_up #! removed-member
  attr_reader :client
  def initialize(client: Lib.connect)
    @client = client
    help #! removed-member
  end
  def run = @client.retrieve("a") #! removed-member
end
module Lib
  class Extra
    def limit = LIMIT #! removed-member
  end
end
SHARED = Lib.connect
""",
    "app/elsewhere.rb": """Mine.new("a").retrieve("a") #! removed-member
Mixed.new.client.secret #! removed-member
SHARED.secret #! removed-member
class Further < Mine
  def retrieve(path); end #! removed-override
end
""",
    "app/own.rb": "module App\n  class Widget\n    def self.build; end\n  end\nend\n",
    "app/shadow.rb": """module App
  Widget.build
  ::Widget.build #! removed-member
end
# Lib::LIMIT
"Lib::LIMIT"
Other::Lib::LIMIT
""",
    "spec/client_spec.rb": """RSpec.describe Lib::Client do
  let(:client) { described_class.new("a") }
  it "works" do
    client.secret #! removed-member
    allow(client).to receive(:retrieve).and_return(1) #! removed-member
    instance_double("Lib::Client", get: 1)
    instance_double(Lib::Client, retrieve: 1) #! removed-member
    double(retrieve: 1)
  end
end
""",
    "Rakefile": "task(:a) { Lib.reset } #! removed-member\n",
    "config.ru": "run Lib::LIMIT #! removed-member\n",
    "bin/tool": "#!/usr/bin/env ruby\nLib.reset #! removed-member\n",
    "app/view.html.erb": """<p>Lib::LIMIT <%% Lib::LIMIT %> <%# Lib::LIMIT %>
<% if true # comment %><%= Lib::LIMIT -%> #! removed-member
<% end %>
""",
    "vendor/bundle/a.rb": "Lib::LIMIT\n",
}


@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: "\ufeff" * ("bin/env" not in text)
        + text.replace("\n", "\r\n").replace("  ", "\t"),
    ],
    ids=["plain", "crlf-bom-tabs"],
)
def test_each_kind_of_change(impact, save):
    def saved(files):
        return {name: save(text) for name, text in files.items()}

    answer = impact(saved(USES), saved(OLD), saved(NEW))
    assert sorted(found(answer) ^ expected(USES)) == []
    assert answer["verdict"] == "affected"
    by_name = [site["symbol"] for site in answer["sites"] if site["resolved"] == "name"]
    assert by_name == ["Lib::Document.headline"]
    assert 'warn "ping is deprecated; use get"' in [
        site.get("quote") and site["quote"]["text"] for site in answer["sites"]
    ]


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"a.rb": "Lib.connect.get('a').to_h.each { |it| puts it.body }"}, "not_affected"),
        (
            {"a.rb": "require 'lib'\nraise Lib::Error, 'a' unless a.is_a?(Lib::Client)"},
            "not_affected",
        ),
        ({"a.rb": "library.retrieve"}, "not_applicable"),
        ({"a.rb": "Lib.connect", "b.rb": "def f(a) = a.retrieve(1)"}, "inconclusive"),
        ({"a.rb": "Lib.connect", "b.rb": "def f(a) = a.patch(1, 2)"}, "inconclusive"),
        ({"a.rb": "Lib.connect", "b.rb": "def f(a) = a.patch(1)\nFile.rewind"}, "not_affected"),
        ({"a.rb": "class A < Lib::Client; end\nA.new(1).secret"}, "inconclusive"),
        ({"a.rb": 'require "lib/#{name}"'}, "inconclusive"),
        ({"a.rb": "include Lib", "b.rb": "LIMIT"}, "affected"),
        ({"a.rb": "Lib.connect.send(name)"}, "inconclusive"),
        ({"a.rb": "Lib.const_get(name)"}, "inconclusive"),
        ({"a.rb": "use Lib::Client, 1"}, "inconclusive"),
        ({"a.rb": "Lib.connect.headline"}, "inconclusive"),
        ({"a.rb": "Lib.connect.of_another_gem\nLib::Test.new"}, "not_affected"),
        ({"a.rb": "Lib.connect", "config/en.yml": 'a: "Lib <%{count}s"'}, "not_affected"),
        ({"a.rb": "Lib.connect(\ndef"}, "inconclusive"),
        ({"a.haml": "= Lib.connect"}, "inconclusive"),
    ],
)
def test_verdicts(impact, files, verdict):
    assert impact(files)["verdict"] == verdict


@pytest.mark.parametrize(
    ("body", "more", "reason"),
    [
        ("def method_missing(*); end", {}, "method_missing"),
        ("NAMES.each { |name| define_method(name) {} }", {}, "computes the names"),
        ("class_eval CODE", {}, "evaluates a string"),
        ("def (", {}, "does not parse"),
        ("", {"ext/extconf.rb": "", "ext/a.c": 'rb_define_class("Lib", rb_cObject);'}, "native"),
    ],
)
def test_what_cannot_be_seen_is_open(impact, body, more, reason):
    old = {"lib/lib.rb": "class Lib\n  def run; end\nend\n"}
    answer = impact(
        {"a.rb": "Lib.new.run"}, old, {"lib/lib.rb": f"class Lib\n{body}\nend\n"} | more
    )
    assert answer["verdict"] == "inconclusive"
    assert reason in answer["gaps"][0]["reason"]


@pytest.mark.parametrize(
    ("gem", "use"),
    [
        ("class String\n%s\nend", "'a'.gone"),
        ("%s", "gone"),
        ("module Lib\nrefine(Array) do\n%s\nend\nend", "list.map(&:gone)"),
        ("module Lib::M\n%s\nend\non_load(:a) { extend Lib::M }", "class A < B\n gone\nend"),
        ("module Lib::M\n%s\nend\nOther::Base.send(:include, Lib::M)", "a.gone"),
        ("class Lib\n%s\ndef load(a) = instance_eval(File.read(a))\nend", "gone"),
    ],
)
@pytest.mark.parametrize("is_removed", [True, False])
def test_methods_that_need_no_constant(impact, gem, use, is_removed):
    old, new = (
        {"lib/lib.rb": gem % it} for it in ("def gone; end", "def gone; end" * (not is_removed))
    )
    answer = impact({"config/a.rb": use}, old, new)
    assert answer["verdict"] == ("check_by_hand" if is_removed else "not_affected")
    assert [site["resolved"] for site in answer["sites"]] == ["name"] * is_removed


def test_a_class_of_another_gem_stays_when_the_patch_goes(impact):
    old = {"lib/lib.rb": "module Other\n  class Base\n    def self.gone; end\n  end\nend"}
    files = {"a.rb": "Other::Base.find(1)\nOther::Base.gone #! removed-member"}
    assert found(impact(files, old, {"lib/lib.rb": ""})) == expected(files)


def test_what_moved_to_a_companion_gem_stays(impact, gems):
    gems.publish("lib-extra", "1.0.0", {"lib/lib/extra.rb": "module Lib\n  class A; end\nend"})
    files = {"a.rb": "Lib::A.new\nLib::B.new #! removed-member"}
    old = {"lib/lib.rb": "module Lib\n  class A; end\n  class B; end\nend"}
    answer = impact(files, old, {"lib/lib.rb": "module Lib; end"}, {"lib-extra": "~> 1.0"})
    assert found(answer) == expected(files)


def test_a_gem_without_code_is_inconclusive(impact):
    assert impact({"a.rb": "A.b"}, {"README": ""}, {"README": ""})["verdict"] == "inconclusive"


def test_a_rename_is_offered_for_a_sure_receiver_only(impact):
    sites = impact({"a.rb": "Lib.connect.shut\nLib.load('a').shut"})["sites"]
    assert [site["replacement"] for site in sites] == ["finish", "finish"]
    assert [site["resolved"] for site in sites] == ["type", "name"]


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("class Lib < Hash; end", "class Lib; end", "inconclusive"),
        (
            "class Lib; def store(a); end; end",
            "class Lib; def store(a)\nraise 'no'\nend; end",
            "affected",
        ),
        (
            "class Lib; def store(*all); end; class A; def store(a); end; end; end",
            "class Lib; def store(*all); end; class A; def store; end; end; end",
            "inconclusive",
        ),
        (
            "class Lib; delegate :store, to: :a; class A; def store(a); end; end; end",
            "class Lib; delegate :store, to: :a; class A; end; end",
            "inconclusive",
        ),
    ],
)
def test_a_method_that_only_seems_to_stay(impact, old, new, verdict):
    answer = impact({"a.rb": "Lib.new.store(1)"}, {"lib/lib.rb": old}, {"lib/lib.rb": new})
    assert answer["verdict"] == verdict


PROMISED = """module Lib
  class Error < StandardError; end
  class Slow < Error; end
  class Net < Timeout::Error; end
  class Other < StandardError; end
  class Lost < Other; end
  class Old; end
  def self.get(path, options = {}) = options[:wait] || options.fetch(:tries)
  def self.put(path, **options) = Request.run(options)
  def self.use(name) = require("lib/#{name}")
  def self.run(all) = [all[:wait], all[:proxy]]
end"""
UNPROMISED = (
    PROMISED.replace("Slow < Error", "Slow < RuntimeError")
    .replace("Timeout::Error", "IOError")
    .replace("class Lost < Other; end", "")
    .replace("class Old; end", "")
    .replace("options[:wait] || ", "")
    .replace(":proxy", ":via")
)


@pytest.fixture
def promised(impact):
    old = {"lib/lib.rb": PROMISED, "lib/lib/fast.rb": ""}
    return lambda files: impact(files, old, {"lib/lib.rb": UNPROMISED})


def test_ancestors_keys_and_symbols(promised):
    files = {
        "a.rb": """OPTIONS = { proxy: 1 }.freeze
begin
  Lib.get("a", wait: 1) #! lost-guarantee
  Lib.get("a", { wait: 1 }) #! lost-guarantee
  Lib.get("a", tries: 1, own: 2)
  Lib.put("a", wait: 1)
  Lib.put("a", proxy: 1) #! lost-guarantee
  Lib.run(OPTIONS) #! lost-guarantee
  Lib.use(:fast) #! lost-guarantee
  Lib.use(:own)
  own(:fast, proxy: 1)
rescue Lib::Error #! lost-guarantee
rescue Timeout::Error #! lost-guarantee
rescue Lib::Other, Lib::Slow, StandardError
  e.is_a?(Lib::Error) #! lost-guarantee
end"""
    }
    assert found(promised(files)) == expected(files)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("has_one :a, class_name: 'Lib::Old'", "inconclusive"),
        ("has_one :a, class_name: 'Lib::Slow', b: 'Lib::Unheard'", "not_affected"),
        ("def f(given) = Lib.get('a', given)", "inconclusive"),
    ],
)
def test_what_only_may_be_meant(promised, code, verdict):
    assert promised({"a.rb": code})["verdict"] == verdict


DYNAMIC = "class Lib\nNAMES.each { |name| define_method(name) {} }\nend"
EXTENSION = 'c = rb_define_class("Lib", rb_cObject); rb_define_method(c, "run", run, 0); f(1);'


@pytest.mark.parametrize(
    ("path", "was", "now", "verdict"),
    [
        ("lib/lib.rb", "class", "# more\nclass", "not_affected"),
        ("lib/lib.rb", "{} }", "{ |a| } }", "inconclusive"),
        ("lib/names.rb", "run", "start", "inconclusive"),
        ("lib/names.rb", "def gone; end", "", "inconclusive"),
        ("ext/a.c", "f(1)", "f(2)", "not_affected"),
        ("ext/a.c", "run, 0", "run, 1", "inconclusive"),
    ],
)
def test_what_is_open_and_made_of_the_same_text(impact, path, was, now, verdict):
    old = {"lib/lib.rb": DYNAMIC, "lib/names.rb": "class Lib; NAMES = %i[run]; def gone; end; end"}
    old |= {"ext/extconf.rb": "", "ext/a.c": EXTENSION}
    new = old | {path: old[path].replace(was, now)}
    assert impact({"a.rb": "Lib.new.run.gone"}, old, new)["verdict"] == verdict

"""A compact index of the gems that are installed on this machine, as RubyGems describes them."""

import re

from support.mirror.shelf import Shelf, run_client, scratch
from support.server import Response

INFO = """
specs = Gem::Specification.find_all_by_name(ARGV[0]).sort_by(&:version)
abort "no such gem" if specs.empty?
puts "---"
specs.each do |spec|
  needs = spec.runtime_dependencies.map { |d| "#{d.name}:#{d.requirement.as_list.join('&')}" }
  ruby = spec.required_ruby_version.as_list.join("&")
  puts "#{spec.version} #{needs.join(',')}|ruby:#{ruby},created_at:#{spec.date.strftime('%FT%TZ')}"
end
"""


def serve(path: str, shelf: Shelf) -> Response | None:
    """Nothing is kept, since asking is local and gems may be installed meanwhile."""
    address = re.fullmatch(r"info/(\w[\w.-]*)", path, re.ASCII)
    if not address:
        return None
    with scratch() as folder:
        return Response(run_client(["ruby", "-e", INFO, address[1]], folder, missing="no such gem"))

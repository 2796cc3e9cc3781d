# Psych sets an exception's message through CRuby's variable `mesg`.
require "yaml"
p YAML.unsafe_load(YAML.dump(KeyError.new("gone"))).message

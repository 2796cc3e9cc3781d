# Zeitwerk passes this name on.
p((Object.const_defined?("Foo-bar") rescue $!.name) == :"Foo-bar")

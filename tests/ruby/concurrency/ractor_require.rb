# A Ractor may load a library, although that sets constants and globals that only the main one may set.
# test: options --enable-gems -W:no-experimental
# test: standard-library
# test: once
folder = ENV.fetch("SCRATCH")
%w[Required Relative Lazy].each do |name|
  File.write("#{folder}/#{name}.rb", "$loaded = #{name}List = []\nmodule #{name}; IS_MAIN = Ractor.main?; end")
end
autoload :Lazy, "#{folder}/Lazy.rb"

ractor = Ractor.new(folder) do |place|
  loaded = [require("#{place}/Required"), require_relative("#{place}/Relative"), require("shellwords")]
  refusals = [-> { $loaded }, -> { require "absent" }].map do |attempt|
    attempt.call
  rescue Ractor::IsolationError, LoadError => error
    error.class
  end
  [loaded, Required::IS_MAIN, Lazy::IS_MAIN, Ractor.main?, refusals]
end
p ractor.value, require("shellwords"), require("tsort")

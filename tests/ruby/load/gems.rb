# test: options --enable-gems
# test: standard-library
# test: gc-stress 20000

# RubyGems must load as if this had not happened yet.
folders = $LOAD_PATH.dup
$LOAD_PATH.clear
p Array.new(2) { Thread.new { Gem::Version.new("1.2").to_s } }.map(&:value)
$LOAD_PATH.concat(folders)

p require("csv"), Gem.loaded_specs.key?("csv")
p File.identical?(RbConfig.ruby, "/proc/self/exe")
p File.join(*RbConfig::CONFIG.values_at("bindir", "RUBY_INSTALL_NAME")) == RbConfig.ruby

begin
  [].frist
rescue NoMethodError => error
  p error.corrections
end

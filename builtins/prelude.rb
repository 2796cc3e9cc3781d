# Unlike the other builtins this file has frames of its own, which IRB's debugger knows by the file's name.
class Binding
  # IRB replaces this method. It comes with Ruby, so a program may call it although its bundle leaves it out.
  def irb(...)
    begin
      require "irb"
    rescue LoadError
      raise unless defined?(Bundler) && defined?(Gem::BUNDLED_GEMS)

      Gem::BUNDLED_GEMS.force_activate("irb")
      require "irb"
    end
    irb(...)
  end
end

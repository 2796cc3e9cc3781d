# Every way out of a rescue or ensure clause restores $! and runs each ensure once.
def leave(how)
  tries = 0
  [1].each do
    while true
      begin
        raise "first" if (tries += 1) < 2
        break
      rescue
        case how
        when :break then break
        when :next then next
        when :retry then retry
        when :return then return
        when :throw then throw :out
        when :raise then raise "second"
        end
      ensure
        p [how, $!]
      end
    end
  end
end
%i[break next retry return throw raise].each do |how|
  catch(:out) { leave(how) rescue p $!.cause }
  p $!
end

def overridden
  while true
    begin
      return :lost
    ensure
      break
    end
  end
  :kept
end
p overridden
p lambda { begin; return 1; ensure; p :ensure; end }.call
p defined?(raise.foo), $!

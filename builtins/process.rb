module Process
  Tms = Struct.new(:utime, :stime, :cutime, :cstime)

  # The thread that `detach` returns.
  class Waiter < Thread
    class << self
      undef_method :new
    end

    def pid = self[:pid]
  end

  def self.detach(pid)
    pid = Primitive.io_to_int(pid)
    waiter = Waiter.start { Primitive.reap_child(pid) }
    waiter[:pid] = pid
    waiter
  end
end

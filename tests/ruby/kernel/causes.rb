# A cause is refused if it would close a circle, however long, and a frozen exception takes none.
# test: gc-stress 500
oldest = newest = RuntimeError.new
1100.times { newest = (raise "next", cause: newest rescue $!) }
p((raise oldest, cause: newest rescue $!), (raise RuntimeError.new.freeze, cause: oldest rescue $!.cause))

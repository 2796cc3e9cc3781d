# The name of the `Init_` function ends at the file name's first dot.
versioned = File.join(ENV.fetch("SCRATCH"), "optional_parts.1.0.so")
File.binwrite(versioned, File.binread($LOAD_PATH.resolve_feature_path("optional_parts").last))
p require(versioned)

p((register_views(Comparable) rescue $!), register_views(String))
p %w[C n C2 CC].map { first_item("\1\2\3\4", it) }
p jobs_run_by_sleeping, from_utf16("a\0b\0")
p String.method_defined?(:absent), String.instance_methods(false).include?(:absent)

reader, writer = IO.pipe
writer.autoclose = false
IO.for_fd(writer.fileno).close
p((wait_writable(writer) rescue $!.class), reader.read)

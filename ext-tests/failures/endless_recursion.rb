# The number of frames is the implementation's own, so the report is cut to its first line.
def descend = descend

at_exit { $!.set_backtrace($!.backtrace.first(1)) }
descend
# test: gc-stress 20000

at_exit { $!.set_backtrace($!.backtrace.last(1)) }
require "missing_symbol"

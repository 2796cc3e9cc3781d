require "free_at_exit"

NOTE = note("freed after the exit handlers")
at_exit { $stdout.syswrite "exit handler\n" }

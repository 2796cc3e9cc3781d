# test: balas-only
# Searches that make no progress by themselves still end.

p "abab".scan(/(?<=\Ka)/)
p "abab".gsub(/(?<=\Ka)/, "-")
p "ab".match(/(?:(a)|(?=(b)))*/)

# An internal encoding on the command line makes the standard streams convert.
# test: options -Eeuc-jp:utf-8
streams = [$stdin, $stdout, $stderr].map { [it.external_encoding, it.internal_encoding] }
p streams

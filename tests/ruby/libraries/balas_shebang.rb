#!/usr/bin/env balas -w
# encoding: iso-8859-1
# test: balas-only
# RubyGems writes this first line into the wrappers of executables.
p __ENCODING__, $VERBOSE, __LINE__

# test: options --enable-gems
# test: gc-stress 5000
# test: standard-library
load "../../examples/fiddle/main.rb"

# test: options --enable-gems
# test: gc-stress 20000
require "debug/frame_info"

def inner(depth) = [1].each { return DEBUGGER__.capture_frames(nil).first(4), DEBUGGER__.frame_depth - depth }
frames, depth = inner(DEBUGGER__.frame_depth)
p depth, frames.map { [it.location.label, it.frame_depth - frames.last.frame_depth] }
p frames.first.binding.local_variables, frames.first.iseq.label
labels = []
ObjectSpace.each_iseq { labels << it.label if it.path == __FILE__ }
p labels.include?("inner")

# What the `debug` gem's debug.so adds to it. The gem falls back on InstructionSequence#to_a for the rest.

require "debug/version"

module DEBUGGER__
  SO_VERSION = VERSION

  def self.frame_depth = Primitive.backtrace_depth

  def self.capture_frames(skipped_prefix)
    frames = Primitive.inspected_frames
    (1...frames.size).filter_map do |index|
      location, receiver, owner, binding, sequence = frames[index]
      path = sequence ? sequence.absolute_path : location.path
      next if skipped_prefix && path&.start_with?(skipped_prefix)

      FrameInfo.new(location, receiver, binding, sequence, owner, frames.size - index)
    end
  end
end

module ObjectSpace
  def self.count_iseq = Primitive.live_sequences.size

  def self.each_iseq
    Primitive.live_sequences.each { yield it }
    nil
  end
end

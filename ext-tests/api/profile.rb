require "profile"
require_relative "fixtures/show"

def list(rows) = rows.each { |*facts, path, absolute| p [*facts, path && File.basename(path), absolute && File.basename(absolute)] }

module Walks
  def walk(...) = Outer::Inner.climb(...)
end

module Outer
  class Inner
    include Walks

    def self.climb(start, limit)
      { a: 1 }.each_key do
        return frames(start, limit)
      end
    end

    define_method(:defined) { |start, limit| walk(start, limit) }
    alias stroll walk
  end
end

list [1, 2, 3, 4, 5].map { Outer::Inner.new.defined(0, 64) }.uniq.flatten(1)
p Outer::Inner.new.stroll(2, 3).map(&:first), frames(0, 0), frames(60, 4)

lone = Object.new
def lone.look = frames(1, 1)
p lone.look[0][0].sub(/0x\h+/, "0x")

class Body
  list frames(1, 1)
end

def wait(queue) = queue.deq
sleeper = Thread.new(queue = Queue.new) { wait(it) }
Thread.pass until sleeper.stop?
p thread_frames(sleeper).map { it.first(2) }.last(2), thread_frames(Thread.current).map(&:first)
queue << 1
p thread_frames(sleeper.join)

class Widget
  def self.make
    first = new
    second = allocate
    [first, second, first.dup]
  end
end

made = nil
seen = allocations(Widget) { made = Widget.make }
p seen.map(&:first) == made, seen.drop(1).map { it.drop(1) }, seen[0][1]
p allocations(Widget) { 1000.times { Widget.allocate } }.size

Dropped = Class.new
p frees(Dropped) { 1000.times { Dropped.new }; GC.start } > 900

phases, state = collections { GC.start }
p phases.delete("()").end_with?("SME"), phases.count("(") == phases.count(")"), state
show { mix_events {} }

has_run = false
p switches { Thread.new { has_run = true }; nil until has_run } > 0

def noop = nil
p hooked_calls { noop; Thread.new { noop }.join }

log, removed = lock_events { Thread.new { sleep 0.001 }.join; sleep 0.05 }
p log.match?(/\AB(WRS){2,}E\z/) || log, removed

module ObjectSpace
  def each_object(kind = Primitive.undefined)
    return Primitive.enumerator(self, :each_object, kind) unless defined?(yield)

    objects = Primitive.live_objects(kind)
    index = 0
    while index < Primitive.array_length(objects)
      yield Primitive.array_at(objects, index)
      index += 1
    end
    index
  end
  module_function :each_object
end

module GC
  class << self
    # Collections are always timed, so turning this off saves nothing.
    def measure_total_time = !@is_untimed

    def measure_total_time=(flag)
      @is_untimed = !flag
    end

    # Objects never move, so compacting only collects.
    def compact
      start
      latest_compact_info
    end

    def verify_compaction_references(toward: nil, double_heap: false, expand_heap: false) = compact
    def latest_compact_info = { considered: {}, moved: {}, moved_up: {}, moved_down: {} }
    def auto_compact = !!@auto_compact

    def auto_compact=(flag)
      @auto_compact = flag
    end

    # Like CRuby's collector, this one ignores the settings that it does not know.
    def config(given = nil, **settings)
      raise ArgumentError unless given.nil? || given.is_a?(Hash)

      settings = given || settings
      raise ArgumentError, 'Attempting to set read-only key "Implementation"' if settings.key?(:implementation)

      Primitive.allows_major_collections(!!settings[:rgengc_allow_full_mark]) if settings.key?(:rgengc_allow_full_mark)
      { rgengc_allow_full_mark: Primitive.allows_major_collections, implementation: +"balas" }
    end

    def latest_gc_info(wanted = nil)
      info = {
        major_by: (:oldgen if Primitive.was_major_collection), need_major_by: (:oldgen if Primitive.needs_major_collection),
        gc_by: Primitive.was_collection_requested ? :method : :newobj, have_finalizer: false, immediate_sweep: true, state: :none,
      }
      case wanted
      when nil then info
      when Symbol then info.fetch(wanted) { raise ArgumentError, "unknown key: #{wanted}" }
      when Hash then wanted.update(info)
      else raise TypeError, "non-hash or symbol given"
      end
    end
  end

  module Profiler
    def self.result
      rows = (raw_data || []).each_with_index.map do |record, index|
        format("%5d %20d %20d %20.3f\n", index + 1, record[:HEAP_USE_SIZE], record[:HEAP_TOTAL_OBJECTS], record[:GC_TIME] * 1000)
      end
      return +"" if rows.empty?

      "GC #{GC.count} invokes.\n#{format("%5s %20s %20s %20s", "Index", "Use Size(byte)", "Total Object", "GC Time(ms)")}\n#{rows.join}"
    end

    def self.report(out = $stdout)
      out << result
      nil
    end
  end
end

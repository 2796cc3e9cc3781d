# test: once
# A server can put major collections off, and run them between requests when one is needed.
GC.start
p GC.latest_gc_info.values_at(:gc_by, :need_major_by), GC.config(rgengc_allow_full_mark: false)[:rgengc_allow_full_mark]
majors = GC.stat(:major_gc_count)
kept = []
kept << Array.new(10_000) { it.to_s } until GC.latest_gc_info(:need_major_by)
20.times { kept << Array.new(10_000) { it.to_s } }
p GC.stat(:major_gc_count) - majors, GC.latest_gc_info(:gc_by)
GC.start
p GC.stat(:major_gc_count) - majors, GC.config({ rgengc_allow_full_mark: true })[:rgengc_allow_full_mark]
p GC.verify_internal_consistency

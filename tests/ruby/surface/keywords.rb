# Libraries test for these keywords before they use them, or replace the method.
{
  Array => %i[pack sample shuffle shuffle!], Dir => %i[initialize], Hash => %i[initialize], IO => %i[read_nonblock readline write_nonblock],
  Kernel => %i[Float Integer clone warn], Pathname => %i[mkpath], Ractor::Port => %i[<< send], String => %i[unpack unpack1],
  Queue => %i[deq pop shift], SizedQueue => %i[<< deq enq pop push shift], Time => %i[initialize], TracePoint => %i[enable],
  GC => %i[garbage_collect], ObjectSpace => %i[garbage_collect]
}.each { |mod, names| names.each { puts "#{mod}##{it} #{mod.instance_method(it).parameters}" } }

{
  Dir => %i[[] glob open], GC => %i[start], Kernel => %i[Float Integer warn], Marshal => %i[load restore], ObjectSpace => %i[garbage_collect],
  Ractor => %i[make_shareable new shareable_lambda shareable_proc], Time => %i[at now]
}.each { |mod, names| names.each { puts "#{mod}.#{it} #{mod.method(it).parameters}" } }

p Class.new(Time).method(:now).parameters, Class.new(Time) { def self.now(zone) = super }.method(:now).parameters

# Reflection, closures, exceptions, threads and files.

require_relative "../sweep"
require "tmpdir"

SETUP = <<~'RUBY'
  names = Array.new(n) { :"name#{it}" }; text = names.join("\n"); object = Widget.new(1, 2); call = object.method(:add); unbound = call.unbind; double = ->(v) { v * 2 }; pair = proc { |v, w| v }
  wide = Class.new(Widget) { names.each { |name| define_method(name) { 1 }; const_set(name.capitalize, 1) } }; full = Object.new.tap { |it| names.each { |name| it.instance_variable_set("@#{name}", 1) } }
  scope = object.scope; code = Array.new(n / 8) { "v = #{it} + 1" }.join("\n"); error = (raise "no" rescue $!); depth = n.clamp(..1000) / 8; ghost = Ghost.new
  mutex = Mutex.new; monitor = Monitor.new; queue = Queue.new; sized = SizedQueue.new(4); fiber = Fiber.new { loop { Fiber.yield 1 } }; keys = names.map(&:to_s); weak = ObjectSpace::WeakMap.new; weak_keys = ObjectSpace::WeakKeyMap.new
  keys.each { weak[it] = weak_keys[it] = it }; folder = File.join(SCRATCH, n.to_s); Dir.mkdir(folder); (n / 32 + 2).times { File.write("#{folder}/#{it}.txt", "") }
  path = "#{folder}/lines"; File.write(path, text); file = File.open(path); out = "#{folder}/out"; sink = File.open(out, "w"); null = File.open(File::NULL, "w"); reader, writer = IO.pipe; pathname = Pathname.new("/usr/lib/ruby/set.rb")
RUBY
SCRATCH = Dir.mktmpdir
at_exit { FileUtils.remove_entry(SCRATCH) }

module Greeting
  def greet = 1
end

class Widget
  LIMIT = 3
  @@count = 0
  attr_accessor :left, :right

  def initialize(left, right)
    @left = left
    @right = right
  end

  def add(v, w = 1) = v + w
  def named(v: 1, **rest) = v
  def scope(v = 1) = binding
  def nest(depth, &) = depth == 0 ? yield : nest(depth - 1, &)
  def find(items) = items.each { return it }
end

class Ghost
  def method_missing(name, *) = name == :boo ? 1 : super
  def respond_to_missing?(name, _) = name == :boo
end

class Failure < StandardError
  def initialize(message = "failed") = super
end

Sweep.run(SETUP, DATA.read)

__END__
object.clone.class  object.dup.freeze.class  object.clone(freeze: true).class  object.inspect.class  object.to_s.class  object.hash.class  Object.new.object_id.class  object.instance_variables  object.instance_variable_set(:@left, 1)  object.instance_variable_get("@left")  object.instance_variable_defined?(:@x)
full.instance_variables  full.dup.class  full.instance_variable_get(:@name7)  object.send(:add, 1)  object.send("add", 1)  object.public_send(:named, v: 2, w: 3)  object.instance_exec(1) { it }  object.instance_of?(Widget)  object.then { 1 }  ghost.boo  ghost.respond_to?(:boo)  object.respond_to?("add")
Object.new.extend(Greeting).greet  Object.new.singleton_class.class  Object.new.tap { it.define_singleton_method(:v) { 1 } }.v  object.singleton_methods  object.methods.class  object.public_methods(false).class  Array(object).size  Array(1..3)  String(1)  Hash(nil)  Widget.allocate.class
Widget.ancestors.first  Widget.instance_methods(false).size  wide.instance_methods(false).size  wide.constants.size  wide.const_get(:Name7)  Object.const_get("Widget::LIMIT")  Widget.const_defined?(:LIMIT)  Widget.const_defined?(:Missing)  Widget.const_source_location(:LIMIT).size  Widget.class_variable_get(:@@count)  Widget.class_variables
Widget.method_defined?(:add)  Widget.private_method_defined?(:add)  Widget.instance_method(:add).name  Widget.include?(Kernel)  Widget.included_modules.class  Widget <= Object  Widget === object  Widget.superclass  Widget.to_s  File::Stat.name  Ghost.subclasses  Module.nesting
Module.new.class  Class.new(Failure).class  Class.new { attr_accessor :v }.new.v  Class.new { include Comparable }.class  Class.new { prepend Greeting }.new.greet  Class.new { def v = 1 }.new.v  Module.new { define_method(:v) { 1 }; alias_method :w, :v; private :w }.class  Struct.new(:v, :w).class  Data.define(:v).class  wide.dup.class
call.call(1)  call.to_proc.call(1)  call.arity  call.parameters  call.owner  call.source_location.size  call.unbind.bind(object).name  unbound.bind_call(object, 1)  call == call  call.inspect.class  call.super_method  (call >> double).call(1)  call.curry(2)[1][2]  [1, 2].map(&call)  1.method(:+).call(2)
double.call(1)  (double << double).call(1)  double.arity  double.parameters  double.lambda?  double.dup.class  double.binding.class  double.source_location.size  pair.call([1, 2])  pair.curry[1][2]  lambda { n }.class  :size.to_proc.call("a")  proc { |*v, **w| v }.call(1, w: 2)
object.scope.class  scope.local_variable_get(:v)  scope.local_variable_set(:v, 1)  scope.local_variables  scope.local_variable_defined?(:w)  scope.receiver.class  scope.eval("v + 1")  eval(code, scope)  object.instance_eval("@left")  Class.new.class_eval("def v = 1")  defined?(Widget::LIMIT)  defined?(object.add)  __method__.class  block_given?  global_variables.class
(raise Failure rescue 0)  (raise ArgumentError, "no" rescue $!.message)  (object.nest(depth) { raise "no" } rescue 0)  (object.nest(depth) { raise "no" } rescue $!.backtrace.class)  ((raise "a" rescue raise "b") rescue $!.cause.message)  (object.missing rescue 0)  (nil.missing rescue $!.name)  (1 / 0 rescue 0)  ({}.fetch(:k) rescue $!.key)  (1 + nil rescue 0)
("a".freeze << "b" rescue 0)  (object.add rescue 0)  (File.open("#{folder}/none") rescue 0)  (raise error rescue 0)  (begin; raise "no"; ensure; n; end rescue 0)  Failure.new.class  Errno::ENOENT.new("x").message  error.full_message(highlight: false).class  error.inspect  error.dup.class  error.backtrace_locations[0].lineno.class
object.nest(depth) { caller.class }  object.nest(depth) { caller_locations(1, 1)[0].label }  object.nest(depth) { caller_locations.map(&:lineno).class }  catch { |tag| object.nest(depth) { throw tag, 1 } }  object.nest(depth) { break 1 }  object.find(names)  loop { raise StopIteration }
mutex.synchronize { 1 }  mutex.lock.unlock.class  mutex.try_lock && mutex.unlock.class  monitor.synchronize { 1 }  (queue << 1).pop  queue.pop(timeout: 0)  (sized << 1).pop  names.each { queue << it }.each { queue.pop }  ConditionVariable.new.signal.class  Thread.new { 1 }.value  Thread.current[:v] = 1  Thread.current[:v]
Thread.current.thread_variable_get(:v)  Thread.pass  Thread.list.size  Thread.handle_interrupt(Object => :never) { 1 }  Queue.new.then { |jobs| Thread.new { names.each { jobs << it }; jobs.close }; 1 while jobs.pop }  fiber.resume  Fiber[:v] = 1  Fiber[:v]  Fiber.current.class  Fiber.new { Fiber.yield }.tap(&:resume).resume
weak[keys[3]]  weak[keys[3]] = keys[3]  weak.key?(object)  weak.keys.size  weak.size  weak_keys[keys[3]]  weak_keys.getkey("name3")  ObjectSpace::WeakMap.new.tap { |map| keys.each { map[it] = it } }.size  GC.count.class  GC.stat(:count).class  ENV["HOME"]  ENV.fetch("NO_SUCH_NAME", 1)  ENV.to_h.class  Process.pid.class  Process.times.class  Signal.list.class
File.read(path)  File.binread(path, 8, 2)  File.readlines(path)  File.readlines(path, chomp: true)  File.foreach(path) { it }  File.open(path) { it.gets }  File.read(path, encoding: "ISO-8859-1:UTF-8")  File.open(path, "r:bom|utf-8", &:read)  File.write(out, text, 0)  File.open(out, "a") { 1 }  IO.copy_stream(path, null)
file.rewind && file.each_line { it }.class  file.rewind && (1 while file.gets)  file.rewind && (1 while file.getc)  file.rewind && (1 while file.getbyte)  file.rewind && file.each_char { it }.class  file.rewind && file.each_byte { it }.class  file.rewind && (1 while file.read(16))  file.rewind && file.gets(nil)  file.rewind && file.readpartial(64)  file.pread(8, 2)  file.seek(3) + file.pos  file.eof?  file.size
null.puts(keys)  null.puts("a")  null.print(1, "a")  null.write(text)  (null << "a" << 1).class  null.printf("%d\n", n)  null.putc(65)  keys.each { null.write(it, "\n") }  sink.rewind && sink.syswrite("a")  writer.write("a") + reader.readpartial(8).size  reader.read_nonblock(1, exception: false)  IO.select([reader], [writer], nil, 0).size  IO.pipe.each(&:close).size
File.exist?(path)  File.file?(path)  File.size(path)  File.stat(path).mtime.class  File.join("a", "b", "c.rb")  File.basename("/a/b/c.rb", ".*")  File.dirname("/a/b/c.rb")  File.extname("c.rb")  File.split("/a/b")  File.expand_path("../c", "/a/b")  File.absolute_path?("/a")  File.realpath(path).class  File.fnmatch?("**/*.{rb,c}", "a/b/c.rb", File::FNM_EXTGLOB | File::FNM_PATHNAME)
Dir.children(folder).size  Dir.each_child(folder) { it }  Dir.glob("*.txt", base: folder)  Dir["#{folder}/**/*.txt"].size  Dir.exist?(folder)  Dir.pwd.class  Dir.mkdir("#{folder}/new") + Dir.rmdir("#{folder}/new")  pathname + "../x"  pathname.join("a", "b")  pathname.cleanpath  pathname.parent  pathname.relative_path_from("/usr/bin")  pathname.each_filename.to_a  pathname.sub_ext(".c")  pathname.basename

# Compiled code does not trust the class of an object whose class can be replaced.
def hot = Array.new(12) { yield }.uniq

def errno_class(number) = SystemCallError.new(nil, number).class
p hot { errno_class(2) }

def reopened_class(io, other) = (io.fileno; io.reopen(other); io.class)
File.open(File::NULL) { |file| p hot { IO.pipe { |reader, _| reopened_class(reader, file) } } }

PIPE, _writer = IO.pipe
def file? = File === PIPE
p hot { file? }
PIPE.reopen(File.open(File::NULL))
p file?

# An instance's singleton class is not its class, though both answer the same methods.
class Plain; end
def make(kind) = kind.new
hot { make(Plain) }
p((make(Plain.new.singleton_class) rescue $!))

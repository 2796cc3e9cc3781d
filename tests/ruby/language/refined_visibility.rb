class Safe
  def open = :open
  private def code = :code
end

module Swapped
  refine Safe do
    public :code
    private def open = :hidden
  end
end

p((Safe.new.code rescue $!.class))
[1].each { using Swapped }
p Safe.new.code, (Safe.new.open rescue $!.class), (Safe.new.public_send(:open) rescue $!.class)

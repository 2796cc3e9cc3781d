class Account
  def withdraw(amount) = raise(ArgumentError, "cannot withdraw #{amount}")
end

at_exit { puts "handlers still run" }
begin
  [10].each { |amount| Account.new.withdraw(amount) }
rescue ArgumentError
  raise "transfer failed"
end

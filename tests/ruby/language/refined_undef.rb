# A method that a refinement undefines is missing from direct calls alone.
class Account
  def balance = 1
  def owner = :owner
end

class Ghost < Account
  def method_missing(name) = [:missing, name]
  def respond_to_missing?(*) = false
end

class Savings < Account
  def balance = 2
end

module Sealed
  refine(Account) { undef balance }
  refine(Integer) { undef_method :+ }
end

def outside(account) = account.balance

using Sealed

def attempt
  p yield
rescue NameError => error
  p [error.class, error.name]
end

[Account, Ghost, Savings].map(&:new).each do |account|
  attempt { account.balance }
  attempt { account.send(:balance) }
  attempt { account.public_send(:balance) }
  attempt { [account].map(&:balance) }
  attempt { account.method(:balance).call }
  attempt { account.class.instance_method(:balance).name }
  p [account.respond_to?(:balance), defined?(account.balance), account.owner, outside(account)]
end
attempt { 1 + 2 }

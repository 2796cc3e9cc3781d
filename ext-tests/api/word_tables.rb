require_relative "fixtures/check"

Checks.run "word_tables"

require "st_table"

p churn, caseless("content-TYPE"), caseless("content")

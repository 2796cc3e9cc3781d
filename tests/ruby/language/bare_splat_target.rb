def four = [1, 2, 3, 4]

*, last = four
p last
first, *, third, last = four
p [first, third, last]
(*, last), * = four, 0
p last
first, *, last = [1]
p [first, last]
proc { |(*, inner)| p inner }.call(four)
for *, inner in [four] do p inner end

for *all in [[1, 2], 3] do p all end
for * in [1] do p :turn end

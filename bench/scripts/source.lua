-- Source without end, which is held in the heap and in the compiler's Go memory; then a full heap.
local line = ("x = {1, 2, 3} "):rep(100)
assert(not load(function() return line end))
assert(not load(line:rep(12000)))
assert(not pcall(function()
  local t = {}
  for i = 1, math.maxinteger do t[i] = {i} end
end))
print("survived")

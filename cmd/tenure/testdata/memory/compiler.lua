-- Takes turns at filling the heap and at making the compiler fill Go's.
local source = ("do local x = {1, 2.5, 'three'} end\n"):rep(150000)
for _ = 1, 3 do
  load(source)
  assert(not pcall(function()
    local rows = {}
    for i = 1, math.maxinteger do rows[i] = ("x"):rep(1000) end
  end))
end
print("survived")

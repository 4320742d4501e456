-- Thins out many old objects, and then asks for more than any of the gaps between the rest can give.
local all = {}
for i = 1, 400000 do all[i] = {i} end
collectgarbage()
local sum = 0
for i = 1, #all do
  if i % 8 == 0 then sum = sum + all[i][1] else all[i] = false end
end
print(sum, #("x"):rep(40 << 20), #all)

-- Fills the heap with small objects, drops every other one, and then needs larger ones.
local rows, larger = {}, {}
assert(not pcall(function()
  while true do
    local row = {}
    rows[#rows + 1] = row
    for i = 1, 1000 do row[i] = {i} end
  end
end))
for r = 1, #rows do
  local row = rows[r]
  for i = 1, #row, 2 do row[i] = false end
end
for i = 1, 5000 do larger[i] = ("x"):rep(4000) .. i end
assert(rows[1][2][1] == 2 and larger[5000]:sub(-4) == "5000")
print("survived")
